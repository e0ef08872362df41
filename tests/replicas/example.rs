//! Runs `examples/replicas.rs`, built into this program so that it is never stale or missing.

use std::process::Command;

#[path = "../../examples/replicas.rs"]
mod replicas;

#[test]
fn the_example_shows_a_killed_run_taken_over() {
    const INSIDE: &str = "RUN_THE_EXAMPLE";
    if std::env::var(INSIDE).is_ok() {
        return replicas::main().unwrap();
    }
    let output = Command::new(std::env::current_exe().unwrap())
        .args([
            "--exact",
            "example::the_example_shows_a_killed_run_taken_over",
            "--nocapture",
            "--quiet",
        ])
        .env(INSIDE, "")
        .output()
        .unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(
        output.status.success(),
        "{text}{}",
        String::from_utf8_lossy(&output.stderr)
    );

    // Each line is `replica | due | what happened`.
    let rows: Vec<Vec<&str>> = text
        .lines()
        .map(|line| line.split(" | ").collect())
        .collect();
    let who_and_when = |what: &str| -> Vec<(&str, &str)> {
        rows.iter()
            .filter(|row| row.len() == 3 && row[2].starts_with(what))
            .map(|row| (row[0], row[1]))
            .collect()
    };
    let [(victim, due)] = who_and_when("is killed")[..] else {
        panic!("{text}")
    };
    assert!(
        who_and_when("reports")
            .iter()
            .any(|&(who, when)| who != victim && when == due),
        "{text}"
    );
    let mut sent = who_and_when("has sent");
    assert!(
        sent.iter().any(|&(who, when)| who != victim && when == due),
        "{text}"
    );
    sent.sort_by_key(|&(_, when)| when);
    assert!(
        sent.len() >= 5 && sent.windows(2).all(|pair| pair[0].1 != pair[1].1),
        "{text}"
    );
}

//! Checks the tables of expected answers in the folder that `CRON_ANSWERS` names.
//!
//! `CRON_ANSWERS=folder cargo test -p scheduling-time --test answers -- --ignored`

use std::path::Path;

use scheduling_time::{Cron, Timestamp, Zone};

/// Runs `check` on every row, and fails with all the rows that it found fault with.
fn check_rows(file: &str, check: impl Fn(&[&str]) -> Result<(), Box<dyn std::error::Error>>) {
    let folder = std::env::var_os("CRON_ANSWERS").expect("CRON_ANSWERS must name the folder");
    let path = Path::new(&folder).join(file);
    let table =
        std::fs::read_to_string(&path).unwrap_or_else(|e| panic!("{}: {e}", path.display()));
    let rows: Vec<Vec<&str>> = table
        .lines()
        .skip(1)
        .map(|row| row.split('\t').collect())
        .collect();
    assert!(!rows.is_empty(), "{file} has no rows");
    let wrong: Vec<String> = (rows.iter())
        .filter_map(|row| Some(format!("{row:?}: {}", check(row).err()?)))
        .collect();
    assert!(
        wrong.is_empty(),
        "{} of {} rows:\n{}",
        wrong.len(),
        rows.len(),
        wrong.join("\n")
    );
}

fn check_firings(file: &str) {
    check_rows(file, |row| {
        let (cron, zone): (Cron, Zone) = (row[0].parse()?, row[1].parse()?);
        let mut after: Timestamp = row[2].parse()?;
        for expected in row[3].split(' ') {
            let found = cron.next_after(after, &zone);
            after = expected.parse()?;
            if found != Some(after) {
                return Err(format!("expected {after}, found {found:?}").into());
            }
        }
        Ok(())
    });
}

#[test]
#[ignore = "needs CRON_ANSWERS"]
fn agrees_with_spring() {
    check_firings("spring.tsv");
}

#[test]
#[ignore = "needs CRON_ANSWERS"]
fn is_right_where_spring_is_not() {
    check_firings("beyond_spring.tsv");
}

#[test]
#[ignore = "needs CRON_ANSWERS"]
fn refuses_what_it_should() {
    check_rows("refused.tsv", |row| match row[0].parse::<Cron>() {
        Ok(cron) => Err(format!("accepted, as {}", cron.describe()).into()),
        Err(_) => Ok(()),
    });
}

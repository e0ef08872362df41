//! Three replicas share one job through a SQLite file. One is killed in the middle of a run, and
//! another takes that run over.
//!
//! ```sh
//! cargo run --example replicas --features sqlite
//! ```

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Sender};
use std::time::Duration;
use std::{env, thread};

use scheduling::{BoxError, Config, JobContext, runtime, scheduled, store};

/// By default a run that dies is only reported. Rerunning suits a job that can use `run.due()` as
/// its idempotency key.
#[scheduled(
    name = "send_invoices",
    cron = "* * * * * *",
    zone = "UTC",
    on_crash = "rerun"
)]
async fn send_invoices(run: JobContext) {
    let due = run.due().strftime("%T");
    println!("{due} | starts");
    run.sleep(Duration::from_millis(600)).await;
    println!("{due} | has sent the invoices");
}

/// What each replica runs: an ordinary application, with a store.
fn replica(url: &str) -> Result<(), BoxError> {
    let app = runtime::builder()
        .store("shop", store::connect(url).wait()?)
        .only(["send_invoices"])
        // The default is 30 s, which would be a long wait here.
        .config("lease = '3s'".parse::<Config>()?)
        .on_error(|failure| match failure.due {
            Some(due) => println!("{} | reports: {failure}", due.strftime("%T")),
            None => eprintln!("{failure}"),
        })
        .start()?;
    // The demonstration closes standard input to stop a replica.
    std::io::stdin().lines().count();
    app.shutdown().wait();
    Ok(())
}

/// Starts this program as a replica, and passes on what it prints.
fn spawn(number: usize, url: &str, lines: Sender<(usize, String)>) -> Result<Child, BoxError> {
    let mut process = Command::new(env::current_exe()?)
        .args(env::args().skip(1))
        .env("REPLICA_STORE", url)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let output = BufReader::new(process.stdout.take().ok_or("no output")?);
    thread::spawn(move || {
        output
            .lines()
            .map_while(Result::ok)
            .try_for_each(|line| lines.send((number, line)))
    });
    Ok(process)
}

pub(crate) fn main() -> Result<(), BoxError> {
    if let Ok(url) = env::var("REPLICA_STORE") {
        return replica(&url);
    }
    let folder = tempfile::tempdir()?;
    let url = format!("sqlite:{}", folder.path().join("jobs.db").display());
    let (sender, lines) = mpsc::channel();
    let mut replicas: Vec<Child> = (0..3)
        .map(|number| spawn(number, &url, sender.clone()))
        .collect::<Result<_, _>>()?;

    let (mut started, mut sent) = (0, 0);
    while sent < 6 {
        let (number, line) = lines.recv_timeout(Duration::from_secs(60))?;
        let Some((due, what)) = line.split_once(" | ") else {
            continue;
        };
        println!("replica {number} | {due} | {what}");
        sent += usize::from(what.starts_with("has sent"));
        started += usize::from(what == "starts");
        if what == "starts" && started == 3 {
            replicas[number].kill()?;
            println!("replica {number} | {due} | is killed; its lease has 3 s to run");
        }
    }
    replicas
        .iter_mut()
        .for_each(|replica| drop(replica.stdin.take()));
    for replica in &mut replicas {
        replica.wait()?;
    }
    Ok(())
}

//! The program that a replica runs. It prints what happens, as `> kind due number text`.

use std::env::var;
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use scheduling::time::Timestamp;
use scheduling::{
    BoxError, Config, Event, Job, JobContext, Scope, Trigger, runtime, scheduled, store,
};

pub(super) const URL: &str = "REPLICA_URL";
pub(super) const APP: &str = "REPLICA_APP";
pub(super) const CONFIG: &str = "REPLICA_CONFIG";
/// If set, runs go on until a line comes on standard input.
pub(super) const HOLD: &str = "REPLICA_HOLD";
/// The names of further hourly jobs, one on each line.
pub(super) const MORE_JOBS: &str = "REPLICA_MORE_JOBS";

static HOLDING: AtomicBool = AtomicBool::new(false);

#[scheduled(name = "invoice")]
async fn invoice(run: JobContext) -> Result<(), BoxError> {
    if Timestamp::now() < run.due() {
        return Err("started before it was due".into());
    }
    tell(
        "started",
        Some(run.due()),
        run.fence().ok_or("no fence")?,
        run.name(),
    );
    while HOLDING.load(Ordering::SeqCst) {
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    Ok(())
}

fn tell(kind: &str, due: Option<Timestamp>, number: u64, text: &str) {
    // The first newline ends whatever the test harness has begun to print.
    let due = due.map_or(0, |due| due.as_millisecond());
    let line = format!("\n> {kind} {due} {number} {text}\n");
    // One write, since standard error goes to the same pipe.
    std::io::stdout().write_all(line.as_bytes()).unwrap();
}

pub(super) async fn become_one_if_asked() {
    let Ok(url) = var(URL) else { return };
    HOLDING.store(var(HOLD).is_ok(), Ordering::SeqCst);
    std::thread::spawn(|| {
        std::io::stdin()
            .lines()
            .for_each(|_| HOLDING.store(false, Ordering::SeqCst));
        // The test has gone.
        std::process::abort();
    });
    let app = runtime::builder()
        .only(["invoice"])
        .config(var(CONFIG).unwrap().parse::<Config>().unwrap())
        .store(var(APP).unwrap(), store::connect(url).await.unwrap())
        .on_event(|event| match event {
            Event::Ended(run) => tell("ended", Some(run.due), 0, &format!("{:?}", run.outcome)),
            Event::Skipped {
                due, count, reason, ..
            } => tell("skipped", Some(*due), *count, reason.as_str()),
            _ => {}
        })
        .on_error(|failure| {
            let text = format!("{:?} {:?} {failure}", failure.origin, failure.outcome);
            tell("failure", failure.due, 0, &text);
        })
        .start()
        .unwrap();
    for name in var(MORE_JOBS).unwrap_or_default().lines() {
        let hourly = Trigger::fixed_rate(Duration::from_secs(3600));
        app.schedule(Job::new(name, hourly, invoice).scope(Scope::Cluster))
            .unwrap();
    }
    let stopped = app.run_until_signal();
    tell("ready", None, 0, "");
    stopped.await;
    std::process::exit(0);
}

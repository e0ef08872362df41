//! `cargo run --example isolation`
//!
//! Billing stays on time beside three bad neighbours: one blocks its thread for ten seconds, one
//! spins the CPU, and one panics. Each job has a pool of its own, so none can hold up another.

use std::time::{Duration, Instant};

use scheduling::{BoxError, JobContext, runtime, scheduled};

const LENGTH: Duration = Duration::from_secs(10);

#[scheduled(cron = "* * * * * *", zone = "UTC")]
fn billing(run: JobContext) {
    announce(&run);
}

#[scheduled(fixed_delay = "1h")]
async fn blocking_report(run: JobContext) {
    announce(&run);
    // The classic mistake: a blocking call in async code.
    std::thread::sleep(LENGTH);
}

#[scheduled(fixed_delay = "1h")]
fn spinning_report(run: JobContext) {
    announce(&run);
    let start = Instant::now();
    while start.elapsed() < LENGTH {
        std::hint::spin_loop();
    }
}

#[scheduled(fixed_rate = "4s")]
fn panicking_report(run: JobContext) {
    announce(&run);
    panic!("the template is missing");
}

fn announce(run: &JobContext) {
    let late = run.now().duration_since(run.due()).as_secs_f64() * 1000.0;
    let thread = std::thread::current();
    println!(
        "{:<16} {late:7.2} ms late, on {}",
        run.name(),
        thread.name().unwrap_or("?")
    );
}

fn main() -> Result<(), BoxError> {
    // The error handler shows each panic, so the default message would only repeat it.
    std::panic::set_hook(Box::new(|_| {}));
    let app = runtime::builder()
        .on_error(|failure| println!("  {failure}"))
        .start()?;
    std::thread::sleep(LENGTH);
    app.shutdown().wait();

    println!();
    for job in app.snapshot().jobs {
        let worst = job
            .history
            .iter()
            .map(|run| run.lateness())
            .max()
            .unwrap_or_default();
        println!(
            "{:<16} {:2} runs, {} failed, at most {worst:.2?} late",
            job.name, job.runs, job.failures
        );
    }
    Ok(())
}

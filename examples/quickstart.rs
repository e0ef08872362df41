//! `cargo run --example quickstart`
//!
//! A cron job in a named zone, and a task on a pool of its own. It ends after three seconds.

use std::time::Duration;

use scheduling::{BoxError, JobContext, async_task, runtime, scheduled};

#[scheduled(cron = "* * * * * *", zone = "Europe/Warsaw")]
fn tick(run: JobContext) -> Result<(), BoxError> {
    println!("tick: {}", run.due().in_tz("Europe/Warsaw")?);
    Ok(())
}

#[async_task(pool = "reports")]
fn build_report(id: u64) -> String {
    let thread = std::thread::current();
    format!("report {id}, built on {}", thread.name().unwrap_or("?"))
}

fn main() -> Result<(), BoxError> {
    let app = runtime::start()?;
    println!("{}", build_report(7).wait()?);

    // A service would call `app.run_until_signal()` instead.
    std::thread::sleep(Duration::from_secs(3));
    println!("stopped: {}", app.shutdown().wait());
    Ok(())
}

//! The library's `examples/quickstart.rs`, written with tokio-cron-scheduler, to time its build.

use std::error::Error;
use std::time::Duration;

use tokio_cron_scheduler::{Job, JobScheduler};

fn build_report(id: u64) -> String {
    let thread = std::thread::current();
    format!("report {id}, built on {}", thread.name().unwrap_or("?"))
}

fn main() -> Result<(), Box<dyn Error>> {
    tokio::runtime::Runtime::new()?.block_on(async {
        let mut scheduler = JobScheduler::new().await?;
        let zone = chrono_tz::Europe::Warsaw;
        let tick = Job::new_tz("* * * * * *", zone, |id, _| println!("tick: {id}"))?;
        scheduler.add(tick).await?;
        scheduler.start().await?;
        println!("{}", tokio::task::spawn_blocking(|| build_report(7)).await?);

        tokio::time::sleep(Duration::from_secs(3)).await;
        Ok(scheduler.shutdown().await?)
    })
}

//! A daily job renews subscriptions, with retries. Config changes its schedule with no rebuild.
//!
//! ```sh
//! cargo run --example subscriptions
//! SCHEDULING_CONFIG=examples/subscriptions.toml cargo run --example subscriptions
//! ```
//!
//! While it runs, edit the file and press Enter to reload it. Ctrl-C stops it.

use std::{io, thread};

use scheduling::{BoxError, JobContext, Runtime, runtime, scheduled};

#[scheduled(cron = "0 0 3 * * *", zone = "UTC", retries = 3, backoff = "1m")]
fn renew_subscriptions(run: JobContext) -> Result<(), BoxError> {
    // `due()` is the same in every attempt, so the provider can tell a retry from a new charge.
    let idempotency_key = format!("renewal-{}", run.due());
    charge(&idempotency_key, run.attempt())?;
    println!("renewed in attempt {}", run.attempt());
    Ok(())
}

/// Stands for a payment provider that answers only the third time.
fn charge(idempotency_key: &str, attempt: u32) -> io::Result<()> {
    println!("charging with the key {idempotency_key}");
    if attempt < 3 {
        Err(io::ErrorKind::TimedOut.into())
    } else {
        Ok(())
    }
}

fn main() -> Result<(), BoxError> {
    let app = runtime::start()?;
    let stopped = app.run_until_signal();
    show_schedule(&app);

    thread::spawn(move || {
        for _enter in io::stdin().lines().map_while(Result::ok) {
            match app.reload() {
                Ok(()) => show_schedule(&app),
                Err(error) => println!("nothing was changed: {error}"),
            }
        }
    });
    stopped.wait();
    Ok(())
}

fn show_schedule(app: &Runtime) {
    for job in app.snapshot().jobs {
        for trigger in job.triggers {
            println!("{} runs {}", job.name, trigger.describe());
        }
    }
}

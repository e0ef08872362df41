//! A slow report, and the three ways to take its result: not at all, awaited, and by callback.
//!
//! ```sh
//! cargo run --example reports
//! ```

use std::thread;
use std::time::Duration;

use scheduling::{BoxError, async_task, runtime};

#[async_task(pool = "reports")]
fn build_report(month: u32) -> Result<String, String> {
    thread::sleep(Duration::from_millis(300));
    match month {
        1..=12 => Ok(format!("the report for month {month}")),
        _ => Err(format!("there is no month {month}")),
    }
}

#[tokio::main]
async fn main() -> Result<(), BoxError> {
    let app = runtime::builder()
        .on_error(|failure| println!("error handler: {failure}"))
        .start()?;

    // Fire and forget. Nobody takes this error, so the error handler gets it.
    build_report(13);

    // Awaited. The first `?` is for the task (a panic, a full pool), the second for the body.
    let report = build_report(1).await??;
    println!("awaited: {report}");

    // By callback.
    build_report(2).on_complete(|result| match result {
        Ok(Ok(report)) => println!("callback: {report}"),
        Ok(Err(error)) => println!("callback: the body failed: {error}"),
        Err(error) => println!("callback: the task failed: {error}"),
    });

    // This waits for the tasks that are still running.
    app.shutdown().await;
    Ok(())
}

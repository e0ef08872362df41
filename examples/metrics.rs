//! Exports metrics for Prometheus.
//!
//! ```text
//! cargo run --example metrics --features metrics
//! curl http://127.0.0.1:9000/metrics
//! ```

use std::time::Duration;

use axum::routing::get;
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use scheduling::{BoxError, JobContext, State, runtime, scheduled};
use tokio::net::TcpListener;

#[scheduled(fixed_rate = "2s")]
async fn refresh_rates(run: JobContext) {
    run.sleep(Duration::from_millis(300)).await;
}

#[scheduled(cron = "*/10 * * * * *")]
fn upload_backup() -> Result<(), &'static str> {
    Err("the bucket is read-only")
}

/// The exporter holds every sample of a histogram until this, or a scrape, folds it into buckets.
#[scheduled(fixed_delay = "5s")]
fn fold_histograms(exporter: State<PrometheusHandle>) {
    exporter.run_upkeep();
}

#[tokio::main]
async fn main() -> Result<(), BoxError> {
    // Before `start`, so that each job's series are there before its first run.
    let exporter = PrometheusBuilder::new()
        .set_buckets(&[0.001, 0.01, 0.1, 1.0, 10.0, 60.0, 600.0, 3600.0])?
        .install_recorder()?;
    let app = runtime::builder().state(exporter.clone()).start()?;

    let web = axum::Router::new().route("/metrics", get(async move || exporter.render()));
    let listener = TcpListener::bind("127.0.0.1:9000").await?;
    println!("Serving http://{}/metrics", listener.local_addr()?);
    tokio::spawn(axum::serve(listener, web).into_future());
    app.run_until_signal().await;
    Ok(())
}

//! A small shop's jobs, live on the dashboard.
//!
//! ```text
//! cargo run --example dashboard --features admin
//! ```

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use scheduling::admin::{self, Auth};
use scheduling::{BoxError, Job, JobContext, PoolConfig, Trigger, async_task, runtime, scheduled};
use tokio::net::TcpListener;

#[scheduled(fixed_rate = "3s", pool = "billing")]
async fn charge_cards(run: JobContext) -> Result<(), &'static str> {
    run.sleep(millis(500, 1800)).await;
    if one_in(6) {
        Err("the payment gateway answered 502 Bad Gateway")
    } else {
        Ok(())
    }
}

#[scheduled(cron = "0 30 9 * * MON-FRI", zone = "Europe/Warsaw", pool = "billing")]
async fn send_invoices(run: JobContext) {
    run.sleep(millis(3000, 5000)).await;
}

#[scheduled(fixed_delay = "4s", pool = "billing", timeout = "5s")]
async fn reconcile_ledger(run: JobContext) {
    run.sleep(millis(2000, 6500)).await;
}

#[scheduled(fixed_rate = "1s", pool = "mail")]
fn flush_outbox() {
    std::thread::sleep(millis(80, 600));
}

#[scheduled(cron = "*/10 * * * * *", zone = "UTC", pool = "mail")]
async fn sync_newsletter(run: JobContext) -> Result<(), &'static str> {
    run.sleep(millis(1000, 2500)).await;
    Err("the list server's API key has expired")
}

#[scheduled(fixed_delay = "2s", pool = "search")]
async fn rebuild_index(run: JobContext) {
    run.sleep(millis(3000, 8000)).await;
}

/// Hands its pool more work than it has room for, so a queue builds up and drains.
#[scheduled(fixed_rate = "15s", pool = "images")]
async fn import_photos(run: JobContext) {
    for _ in 0..between(20, 40) {
        make_thumbnail();
        run.sleep(millis(30, 150)).await;
    }
}

#[async_task(pool = "images")]
fn make_thumbnail() {
    std::thread::sleep(millis(600, 1600));
}

#[tokio::main]
async fn main() -> Result<(), BoxError> {
    let app = runtime::builder()
        .pool("billing", PoolConfig::new().max_size(3))
        .pool("mail", PoolConfig::new().max_size(2))
        .pool("search", PoolConfig::new().max_size(2))
        .pool("images", PoolConfig::new().max_size(4).queue_capacity(100))
        .start()?;

    for shop in ["berlin", "lisbon"] {
        let trigger = Trigger::fixed_delay(Duration::from_secs(3));
        app.schedule(Job::new(
            format!("poll_stock/{shop}"),
            trigger,
            |run| async move {
                run.sleep(millis(300, 2500)).await;
                Ok(())
            },
        ))?;
    }

    let token = std::env::var("ADMIN_TOKEN").unwrap_or_else(|_| format!("{:016x}", random()));
    let admin = admin::router(app.clone(), Auth::token(&token));
    let web = axum::Router::new().nest_service("/admin", admin);
    let listener = TcpListener::bind("127.0.0.1:3000").await?;
    println!(
        "Open http://{}/admin and sign in with {token}",
        listener.local_addr()?
    );
    tokio::spawn(axum::serve(listener, web).into_future());
    app.run_until_signal().await;
    Ok(())
}

fn random() -> u64 {
    RandomState::new().hash_one(())
}

fn between(least: u64, most: u64) -> u64 {
    least + random() % (most - least + 1)
}

fn millis(least: u64, most: u64) -> Duration {
    Duration::from_millis(between(least, most))
}

fn one_in(tries: u64) -> bool {
    between(1, tries) == 1
}

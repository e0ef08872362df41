//! The application that `scripts/test-browser` drives. It prints its port, and serves until its
//! standard input closes. With the argument `large` it has 100,000 jobs on 300 pools.

use std::time::Duration;

use axum::Router;
use axum::response::Html;
use axum::routing::get;
use scheduling::admin::{self, Auth};
use scheduling::{BoxError, Job, Trigger, runtime, scheduled};

const DAY: Duration = Duration::from_secs(24 * 3600);
const MARKUP_NAME: &str = "<img src=x onerror=alert(1)>/\"it's\" 請求書";
const MARKUP_ERROR: &str = "</pre><script>alert(2)</script><b>bold</b>";

#[scheduled]
fn invoices() {}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), BoxError> {
    let app = runtime::builder().on_error(|_| ()).start()?;
    let tomorrow = || Trigger::custom(|clock| clock.now.checked_add(DAY).ok());
    for name in ["backup", ".."] {
        app.schedule(Job::blocking(name, tomorrow(), |_| Ok(())))?;
    }
    let markup = Job::blocking(MARKUP_NAME, tomorrow(), |_| Err(MARKUP_ERROR.into()));
    app.schedule(markup.pool("<i>pool</i>"))?;
    app.schedule(Job::new("endless", tomorrow(), |run| async move {
        run.cancelled().await;
        Ok(())
    }))?;
    if std::env::args().any(|argument| argument == "large") {
        let yearly = Trigger::cron("0 0 4 1 JUL *".parse()?, "UTC".parse()?);
        for number in 0..100_000 {
            let job = Job::blocking(format!("tenant-{number:05}"), yearly.clone(), |_| Ok(()));
            app.schedule(job.pool(format!("shard-{:03}", number % 300)))?;
        }
    }

    let web = Router::new()
        .nest_service(
            "/ops/jobs",
            admin::router(app.clone(), Auth::token("s3cret")),
        )
        .nest(
            "/open",
            admin::router(app.clone(), Auth::left_to_middleware()),
        )
        .route(
            "/blank",
            get(Html("<!doctype html><title>Another site</title>")),
        );
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    println!("{}", listener.local_addr()?.port());
    tokio::spawn(axum::serve(listener, web).into_future());
    tokio::task::spawn_blocking(|| std::io::stdin().lines().count()).await?;
    app.shutdown().await;
    Ok(())
}

//! A forum on axum. A reply returns at once while its notifications go out on a pool, a job purges
//! stale threads, and SIGTERM or Ctrl-C lets both finish.
//!
//! ```sh
//! cargo run --example forum        # or `-- 127.0.0.1:8080` for another address
//! curl -d 'Me too' 127.0.0.1:3000/threads/7/replies
//! ```

use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::{self, Path};
use axum::http::StatusCode;
use axum::{Router, routing};
use scheduling::{BoxError, PoolConfig, State, async_task, runtime, scheduled};
use tokio::net::TcpListener;
use tokio::sync::Mutex;
use tokio::time::sleep;

const FOLLOWERS: [&str; 2] = ["editors@example.com", "moderators@example.com"];
const STALE_AFTER: Duration = Duration::from_secs(60);
/// Stands for a mail server or a database that takes its time.
const SLOW_CALL: Duration = Duration::from_secs(1);

#[derive(Default)]
struct Forum {
    last_replies: Mutex<HashMap<u64, Instant>>,
}

async fn reply(
    extract::State(forum): extract::State<Arc<Forum>>,
    Path(thread): Path<u64>,
    text: String,
) -> (StatusCode, &'static str) {
    forum
        .last_replies
        .lock()
        .await
        .insert(thread, Instant::now());
    for follower in FOLLOWERS {
        // The task runs on when its handle is dropped, and a failure is logged.
        notify(follower, thread, text.clone());
    }
    (StatusCode::CREATED, "posted\n")
}

#[async_task(pool = "notifications")]
async fn notify(follower: &'static str, thread: u64, text: String) {
    sleep(SLOW_CALL).await;
    println!("told {follower} of {text:?} in thread {thread}");
}

#[scheduled(fixed_rate = "10s", initial_delay = "15s")]
async fn purge(forum: State<Forum>) {
    println!("purging stale threads");
    sleep(SLOW_CALL).await;
    let mut threads = forum.last_replies.lock().await;
    threads.retain(|_, last_reply| last_reply.elapsed() < STALE_AFTER);
    println!("purged; threads left: {}", threads.len());
}

#[tokio::main]
async fn main() -> Result<(), BoxError> {
    let address = std::env::args()
        .nth(1)
        .unwrap_or_else(|| "127.0.0.1:3000".to_owned());
    let listener = TcpListener::bind(address).await?;
    let stop = stop_signal()?;
    println!("listening on {}", listener.local_addr()?);

    let forum = Arc::new(Forum::default());
    let app = runtime::builder()
        .state(Arc::clone(&forum))
        .pool("notifications", PoolConfig::new().max_size(100))
        .start()?;

    // The server stops first, so that the tasks of its last requests are still accepted.
    let routes = Router::new().route("/threads/{thread}/replies", routing::post(reply));
    axum::serve(listener, routes.with_state(forum))
        .with_graceful_shutdown(stop)
        .await?;
    app.shutdown().await;
    println!("stopped");
    Ok(())
}

#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}

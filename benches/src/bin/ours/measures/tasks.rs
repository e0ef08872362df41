//! Calls of `#[async_task]` functions.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use scheduling::{PoolConfig, TaskError, async_task};
use scheduling_benches::Request;
use scheduling_benches::tasks::{self, Caller, mark, until_all_ran};

use super::{Measured, builder};

#[async_task]
fn plain(id: usize) -> u32 {
    mark(id)
}

#[async_task]
fn with_text(id: usize, text: String) -> u32 {
    tasks::digest(id, text)
}

#[async_task]
async fn ready(id: usize) -> u32 {
    mark(id)
}

#[async_task]
async fn suspends(id: usize) -> u32 {
    tasks::suspend(id).await
}

#[async_task(pool = "roomy")]
async fn naps(id: usize) -> u32 {
    tasks::nap(id).await
}

#[async_task(timeout = "30s")]
async fn with_timeout(id: usize) -> u32 {
    tasks::suspend(id).await
}

#[async_task(pool = "roomy", timeout = "1ms")]
async fn hangs() {
    std::future::pending::<()>().await;
}

#[async_task(pool = "roomy", retries = 1, backoff = "1ms")]
async fn fails_once(id: usize, has_failed: Arc<AtomicBool>) -> Result<u32, &'static str> {
    if has_failed.swap(true, Relaxed) {
        Ok(mark(id))
    } else {
        Err("try again")
    }
}

#[async_task]
fn waits_for_child(id: usize) -> u32 {
    plain(id).wait().expect("the child ends well")
}

/// Node `id` of a binary tree, which awaits its children.
#[async_task]
async fn node(id: usize, size: usize) {
    let children = [2 * id + 1, 2 * id + 2].map(|child| (child < size).then(|| node(child, size)));
    for child in children.into_iter().flatten() {
        child.await.expect("the child ends well");
    }
    mark(id);
}

/// Tasks that wait on a timer get a slot each, or the row would only measure the wait.
fn start(size: usize) -> Measured {
    let roomy = PoolConfig::new().max_size(size);
    builder().pool("roomy", roomy).start()?;
    Ok(())
}

pub fn submit(request: &Request) -> Measured {
    start(request.size)?;
    let caller = Caller::main();
    match &*request.kind {
        "fn" => caller.measure(request, plain),
        "text" => caller.measure(request, |id| with_text(id, tasks::text(id))),
        "ready" => caller.measure(request, ready),
        "suspends" => caller.measure(request, suspends),
        "naps" => caller.measure(request, naps),
        "timeout" => caller.measure(request, with_timeout),
        "nested" => caller.measure(request, waits_for_child),
        "retry" => caller.measure(request, |id| {
            let task = fails_once(id, Arc::default());
            async { task.await.map(|result| result.expect("the retry works")) }
        }),
        _ => request.unknown(),
    }
    Ok(())
}

pub fn tree(size: usize) -> Measured {
    start(size)?;
    until_all_ran(size, || node(0, size).wait().expect("the root ends well"));
    Ok(())
}

pub fn expire(size: usize) -> Measured {
    start(size)?;
    until_all_ran(size, || {
        let handles: Vec<_> = (0..size).map(|_| hangs()).collect();
        for (id, handle) in handles.into_iter().enumerate() {
            assert!(matches!(handle.wait(), Err(TaskError::TimedOut)));
            mark(id);
        }
    });
    Ok(())
}

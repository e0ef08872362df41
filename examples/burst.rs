//! A pool with core 3, max 30 and queue 100 takes a burst of 140 tasks, in both growth orders.
//!
//! ```sh
//! cargo run --example burst
//! ```

use std::sync::{Arc, RwLock};

use scheduling::{BoxError, Growth, PoolConfig, PoolHandle, TaskError, runtime};

fn main() -> Result<(), BoxError> {
    let sizes = PoolConfig::new()
        .core_size(3)
        .max_size(30)
        .queue_capacity(100);
    let app = runtime::builder()
        .only([]) // No annotated job is expected.
        .pool("eager", sizes.clone().growth(Growth::Eager))
        .pool("when_queue_full", sizes.growth(Growth::WhenQueueFull))
        .start()?;

    for name in ["eager", "when_queue_full"] {
        println!("growth = {name}");
        burst(&app.pool(name).ok_or("the pool is missing")?)?;
    }
    app.shutdown().wait();
    Ok(())
}

fn burst(pool: &PoolHandle) -> Result<(), TaskError> {
    // No task ends until the whole burst has been submitted.
    let gate = Arc::new(RwLock::new(()));
    let closed = gate.write();

    println!("  submitted  running  queued  rejected");
    let mut handles = Vec::new();
    for submitted in 1..=140 {
        let gate = Arc::clone(&gate);
        handles.push(pool.spawn_blocking(move || drop(gate.read())));
        if [3, 30, 103, 130, 140].contains(&submitted) {
            let load = pool.status();
            let (running, queued, rejected) = (load.running, load.queued, load.rejected);
            println!("  {submitted:9}  {running:7}  {queued:6}  {rejected:8}");
        }
    }
    drop(closed);

    let (mut done, mut rejected) = (0, 0);
    for handle in handles {
        match handle.wait() {
            Ok(()) => done += 1,
            Err(TaskError::Rejected { .. }) => rejected += 1,
            Err(other) => return Err(other),
        }
    }
    println!("  {done} done, {rejected} rejected");
    Ok(())
}

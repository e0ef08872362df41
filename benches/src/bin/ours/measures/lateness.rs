//! How late jobs start: alone, in a crowd, and beside a bad neighbour.

use std::thread;
use std::time::Duration;

use scheduling::{Job, JobContext, PoolConfig, Priority, Trigger, async_task, runtime, scheduled};
use scheduling_benches::{Request, crowd, idle, ticker};

use super::{Measured, builder};

/// The default `max_size`.
const THREADS: usize = 8;

#[scheduled(fixed_rate = "5100us")]
fn tick(run: JobContext) {
    ticker::tick(due(&run));
}

#[async_task(pool = "neighbour")]
async fn block(time: Duration) {
    thread::sleep(time);
}

#[async_task(pool = "background")]
fn spin() {
    loop {
        std::hint::black_box(());
    }
}

fn due(run: &JobContext) -> i64 {
    run.due().as_nanosecond() as i64
}

pub fn of_one_job(request: &Request) -> Measured {
    let app = runtime::builder()
        .only(["tick"])
        .pool("background", PoolConfig::new().priority(Priority::Low))
        .start()?;
    let block_for = |tasks, time| (0..tasks).for_each(|_| drop(block(time)));
    match &*request.kind {
        "" => {}
        "blocked" => block_for(THREADS * 2, Duration::from_secs(3600)),
        "flooded" => block_for(1_000_000, Duration::from_millis(1)),
        "spinning" => (0..THREADS).for_each(|_| drop(spin())),
        _ => request.unknown(),
    }
    ticker::measure(request.size, ticker::PERIOD);

    let busy = app.pools().iter().any(|pool| pool.running == THREADS);
    assert_eq!(busy, !request.kind.is_empty(), "the neighbour stays busy");
    Ok(())
}

pub fn of_a_crowd(request: &Request) -> Measured {
    let app = builder().start()?;
    let trigger = Trigger::cron(crowd::EVERY_SECOND.parse()?, idle::ZONE.parse()?);
    for id in 0..request.size {
        let (name, trigger) = (idle::name(id), trigger.clone());
        let fire = move |run: JobContext| {
            crowd::fire(id, due(&run));
            Ok(())
        };
        app.schedule(match &*request.kind {
            "async" => Job::new(name, trigger, move |run| async move { fire(run) }),
            "fn" => Job::blocking(name, trigger, fire),
            _ => request.unknown(),
        })?;
    }
    crowd::measure(request.size);
    Ok(())
}

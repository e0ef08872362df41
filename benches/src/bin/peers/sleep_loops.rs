//! A scheduler as people write it with tokio alone: a task for each job, which sleeps in a loop.

use std::hint::black_box;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use chrono_tz::Tz;
use cron::Schedule;
use scheduling_benches::process::{SECOND, until, wall_clock};
use scheduling_benches::tasks::Caller;
use scheduling_benches::{Request, crowd, idle, ticker};
use tokio::time::{Instant, sleep, sleep_until};

/// How many idle jobs have reached their first sleep.
static ASLEEP: AtomicUsize = AtomicUsize::new(0);

pub fn take(caller: &Caller, request: &Request) {
    let size = request.size;
    match (&*request.measure, &*request.kind) {
        ("ticker", _) => {
            caller.runtime.spawn(repeat(ticker::PERIOD, ticker::tick));
            ticker::measure(size, ticker::PERIOD);
        }
        ("crowd", _) => {
            for id in 0..size {
                let fire = move |due| crowd::fire(id, due);
                caller.runtime.spawn(repeat(Duration::from_secs(1), fire));
            }
            crowd::measure(size);
        }
        (_, "rate") => add(caller, request, |id| at_fixed_rate(idle::name(id), id)),
        (_, "cron") => {
            let zone: Tz = idle::ZONE.parse().expect("chrono-tz has the zone");
            let shared = |n| Arc::new(idle::expression(n).parse().expect("cron reads it"));
            let crons: Vec<_> = (0..idle::EXPRESSIONS).map(shared).collect();
            add(caller, request, move |id| {
                on_cron(idle::name(id), Arc::clone(&crons[id % crons.len()]), zone)
            });
        }
        _ => request.unknown(),
    }
}

/// Runs at each multiple of `period` on the wall clock. It reads no cron expression.
async fn repeat(period: Duration, body: impl Fn(i64)) {
    let period = period.as_nanos() as i64;
    let mut due = wall_clock() / period * period;
    loop {
        due += period;
        sleep(until(due)).await;
        body(due);
    }
}

fn add<Job: Future<Output = ()> + Send + 'static>(
    caller: &Caller,
    request: &Request,
    job: impl Fn(usize) -> Job + Send + 'static,
) {
    let size = request.size;
    idle::measure(request, || {
        caller.run(async move { (0..size).for_each(|id| drop(tokio::spawn(job(id)))) });
        while ASLEEP.load(Relaxed) < size {
            std::thread::sleep(Duration::from_micros(100));
        }
    });
}

async fn at_fixed_rate(name: String, id: usize) {
    let mut due = Instant::now();
    ASLEEP.fetch_add(1, Relaxed);
    loop {
        due += idle::period(id);
        sleep_until(due).await;
        black_box(&name);
    }
}

async fn on_cron(name: String, cron: Arc<Schedule>, zone: Tz) {
    loop {
        let due = cron.upcoming(zone).next().expect("it fires").timestamp();
        ASLEEP.fetch_add(1, Relaxed);
        sleep(until(due * SECOND)).await;
        black_box(&name);
    }
}

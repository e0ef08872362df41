//! The `tokio-cron-scheduler` crate.

use std::hint::black_box;

use chrono_tz::Tz;
use scheduling_benches::process::{SECOND, wall_clock};
use scheduling_benches::tasks::Caller;
use scheduling_benches::{Request, crowd, idle};
use tokio_cron_scheduler::{Job, JobScheduler};

const DEFAULT_CHANNEL_SIZE: usize = 200;

pub fn take(caller: &Caller, request: &Request) {
    let (size, is_crowd) = (request.size, request.measure == "crowd");
    // Its channels drop firings unless they can hold all that fall due together.
    let channel_size = DEFAULT_CHANNEL_SIZE + if is_crowd { 2 * size } else { 0 };
    let scheduler = caller.run(async move {
        let scheduler = JobScheduler::new_with_channel_size(channel_size).await?;
        scheduler.start().await.map(|()| scheduler)
    });
    let scheduler = scheduler.expect("it starts");
    let add_all = |job: fn(usize, Tz) -> Job| {
        let zone = idle::ZONE.parse().expect("chrono-tz has the zone");
        let scheduler = scheduler.clone();
        caller.run(async move {
            for id in 0..size {
                scheduler.add(job(id, zone)).await.expect("it is added");
            }
        });
    };
    match (&*request.measure, &*request.kind) {
        ("crowd", _) => {
            add_all(every_second);
            crowd::measure(size);
        }
        ("add" | "wake-ups", "cron") => idle::measure(request, || add_all(idle_job)),
        _ => request.unknown(),
    }
}

/// A run isn't told when it was due, so it counts from the latest whole second.
fn every_second(id: usize, zone: Tz) -> Job {
    let fire = move |_, _| crowd::fire(id, wall_clock() / SECOND * SECOND);
    Job::new_tz(crowd::EVERY_SECOND, zone, fire).expect("it is valid")
}

fn idle_job(id: usize, zone: Tz) -> Job {
    let (name, expression) = (idle::name(id), idle::expression(id % idle::EXPRESSIONS));
    Job::new_tz(expression, zone, move |_, _| _ = black_box(&name)).expect("it is valid")
}

//! The cost of a firing on the test clock.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use scheduling::{Job, Trigger};
use scheduling_benches::{Request, idle, time_each};

use super::{Measured, builder};

static RUNS: AtomicUsize = AtomicUsize::new(0);

/// Runs one job for `size` minutes, or `size` jobs, spread over the seconds, for two.
pub fn advance(request: &Request) -> Measured {
    let (jobs, minutes) = match &*request.kind {
        "firings" => (1, request.size),
        "jobs" => (request.size, 2),
        _ => request.unknown(),
    };
    let app = builder().start_test("2027-03-27T12:00:00.5Z".parse()?)?;
    for id in 0..jobs {
        let cron = format!("{} * * * * *", id % 60).parse()?;
        let trigger = Trigger::cron(cron, idle::ZONE.parse()?);
        app.schedule(Job::new(idle::name(id), trigger, |_| async {
            RUNS.fetch_add(1, Relaxed);
            Ok(())
        }))?;
    }
    let time = Duration::from_mins(minutes as u64);
    time_each(jobs * minutes, || app.advance(time).wait());
    assert_eq!(RUNS.load(Relaxed), jobs * minutes);
    Ok(())
}

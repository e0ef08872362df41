//! Jobs that are not due for hours.

use std::hint::black_box;

use scheduling::time::Zone;
use scheduling::{BoxError, Job, JobQuery, Runtime, Trigger};
use scheduling_benches::{Request, idle};

use super::{Measured, builder};

fn job(id: usize, trigger: Trigger) -> Job {
    Job::new(idle::name(id), trigger, move |_| async move {
        black_box(id);
        Ok(())
    })
}

fn at_fixed_rate(id: usize) -> Job {
    let period = idle::period(id);
    job(id, Trigger::fixed_rate(period)).initial_delay(period)
}

fn on_cron(n: usize, zone: &Zone) -> Trigger {
    let cron = idle::expression(n).parse().expect("it is valid");
    Trigger::cron(cron, zone.clone())
}

/// The triggers that cron jobs share.
pub fn cron_triggers() -> Result<Vec<Trigger>, BoxError> {
    let zone = idle::ZONE.parse()?;
    Ok((0..idle::EXPRESSIONS).map(|n| on_cron(n, &zone)).collect())
}

pub fn count_jobs(app: &Runtime) -> usize {
    app.jobs(&JobQuery::default()).total
}

/// Half of the jobs are cron jobs, and half run at a fixed rate.
pub fn start_with_jobs(size: usize) -> Result<Runtime, BoxError> {
    let (app, triggers) = (builder().start()?, cron_triggers()?);
    for id in 0..size {
        app.schedule(match id % 2 {
            0 => job(id, triggers[id / 2 % triggers.len()].clone()),
            _ => at_fixed_rate(id),
        })?;
    }
    Ok(app)
}

pub fn add(request: &Request) -> Measured {
    let (app, triggers, zone) = (builder().start()?, cron_triggers()?, idle::ZONE.parse()?);
    let make: &dyn Fn(usize) -> Job = match &*request.kind {
        "rate" => &at_fixed_rate,
        "cron" => &|id| job(id, triggers[id % triggers.len()].clone()),
        "own-cron" => &|id| job(id, on_cron(id, &zone)),
        _ => request.unknown(),
    };
    idle::measure(request, || {
        for id in 0..request.size {
            app.schedule(make(id)).expect("the job is accepted");
        }
    });
    assert_eq!(count_jobs(&app), request.size);
    Ok(())
}

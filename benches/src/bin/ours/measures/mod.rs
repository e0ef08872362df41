//! Every measurement of our side, through the attributes and the public API.

mod control;
mod idle;
mod lateness;
mod tasks;
mod virtual_time;

use scheduling::time::{Cron, Timestamp, Zone};
use scheduling::{BoxError, runtime};
use scheduling_benches::{Request, next_firing};

pub use idle::start_with_jobs;

type Measured = Result<(), BoxError>;

pub fn take(request: &Request) -> Measured {
    match &*request.measure {
        "forget" | "batches" | "round-trip" | "producers" => tasks::submit(request),
        "tree" => tasks::tree(request.size),
        "expire" => tasks::expire(request.size),
        "ticker" => lateness::of_one_job(request),
        "crowd" => lateness::of_a_crowd(request),
        "add" | "wake-ups" => idle::add(request),
        "next" => find_next_firings(request),
        "virtual-time" => virtual_time::advance(request),
        "reload" => control::reload(request),
        _ => control::steer(request),
    }
}

/// Default settings, with none of this binary's annotated jobs.
fn builder() -> runtime::Builder {
    runtime::builder().only([])
}

fn find_next_firings(request: &Request) -> Measured {
    let (zone, expression) = next_firing::zone_and_expression(request);
    let (zone, cron): (Zone, Cron) = (zone.parse()?, expression.parse()?);
    next_firing::measure(
        request,
        |second| Timestamp::from_second(second).expect("it is in range"),
        |start| cron.next_after(*start, &zone).expect("it fires again"),
        |instant| instant.as_second(),
    );
    Ok(())
}

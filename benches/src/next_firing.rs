//! Finding the next firing of a cron expression in a zone.

use std::hint::black_box;

use crate::{Request, elapsed, percentile, report, scramble, time_passes};

const START_OF_2027: i64 = 1_798_761_600;
const YEAR: i64 = 365 * 24 * 3600;

/// The zone and the expression in a request's kind, such as `UTC 0 0 12 * * *`.
pub fn zone_and_expression(request: &Request) -> (&str, &str) {
    let parts = request.kind.split_once(' ');
    parts.expect("the kind is a zone and an expression")
}

/// Times `next` from instants all over a year, which each side gets in its own type.
pub fn measure<Instant>(
    request: &Request,
    from_second: impl Fn(i64) -> Instant,
    next: impl Fn(&Instant) -> Instant,
    to_second: impl Fn(&Instant) -> i64,
) {
    let starts: Vec<Instant> = (0..request.size)
        .map(|n| from_second(START_OF_2027 + i64::from(scramble(n)) % YEAR))
        .collect();
    time_passes(9, starts.len(), || {
        elapsed(|| {
            for start in &starts {
                black_box(next(black_box(start)));
            }
        })
    });

    // Sides must nearly agree on this. It is a median, since their rules for clock changes differ.
    let wait = |start| (to_second(&next(start)) - to_second(start)) as f64;
    let mut waits: Vec<f64> = starts.iter().map(wait).collect();
    report("answer", percentile(&mut waits, 50));
}

//! The `cron` and `croner` crates.

use chrono::{DateTime, TimeZone};
use chrono_tz::Tz;
use croner::parser::{CronParser, Seconds};
use scheduling_benches::{Request, next_firing};

/// As Spring reads it: seconds come first, and both day fields must match.
fn croner(expression: &str) -> croner::Cron {
    let parser = CronParser::builder().seconds(Seconds::Required);
    let parsed = parser.dom_and_dow(true).build().parse(expression);
    parsed.expect("croner reads it")
}

pub fn find_next_firings(peer: &str, request: &Request) {
    let (zone, expression) = next_firing::zone_and_expression(request);
    let tz: Tz = zone.parse().expect("chrono-tz has the zone");
    let in_chrono = |second| tz.timestamp_opt(second, 0).unwrap();
    match peer {
        "cron" => {
            let cron: cron::Schedule = expression.parse().expect("cron reads it");
            let next = |start: &_| cron.after(start).next().expect("it fires");
            next_firing::measure(request, in_chrono, next, DateTime::timestamp);
        }
        "croner-chrono" => {
            let cron = croner(expression);
            let next = |start: &_| cron.find_next_occurrence(start, false).expect("it fires");
            next_firing::measure(request, in_chrono, next, DateTime::timestamp);
        }
        "croner-jiff" => {
            let cron = croner(expression);
            next_firing::measure(
                request,
                |second| {
                    let instant = jiff::Timestamp::from_second(second).expect("it is in range");
                    instant.in_tz(zone).expect("jiff has the zone")
                },
                |start| cron.find_next_occurrence(start, false).expect("it fires"),
                |zoned| zoned.timestamp().as_second(),
            );
        }
        _ => request.unknown(),
    }
}

//! Cron expressions, zones and durations, through the public API.

mod brute_force;
#[cfg(feature = "chrono")]
mod chrono_feature;
mod clock_changes;
mod cron_crate;
mod describe;
mod dialect;
mod durations;
mod extremes;
mod generate;
mod host_zone;
mod refusals;
mod suggestions;
mod zones;

use scheduling_time::{Cron, Timestamp, Zone};

fn cron(expression: &str) -> Cron {
    expression.parse().unwrap_or_else(|error| panic!("{error}"))
}

fn zone(name: &str) -> Zone {
    name.parse().unwrap()
}

fn at(instant: &str) -> Timestamp {
    instant.parse().unwrap()
}

/// Checks the firings that follow `after`, one by one.
#[track_caller]
fn assert_fires(expression: &str, zone_name: &str, after: &str, expected: &[&str]) {
    let (cron, zone) = (cron(expression), zone(zone_name));
    let mut after = at(after);
    for firing in expected {
        assert_eq!(
            cron.next_after(after, &zone),
            Some(at(firing)),
            "{cron} after {after}"
        );
        after = at(firing);
    }
}

//! Five replicas and a store in seeded, simulated time, with every fault that the protocol allows for.

mod jobs;
mod ledger;
mod reload;
mod store;
mod world;

use std::time::Duration;

use self::store::Guard;
use self::world::World;
use super::record::mix;

struct Random(u64);

impl Random {
    fn below(&mut self, limit: u64) -> u64 {
        self.0 = self.0.wrapping_add(1);
        mix(self.0) % limit
    }

    fn one_in(&mut self, chances: u64) -> bool {
        self.below(chances) == 0
    }

    fn millis(&mut self, limit: u64) -> Duration {
        Duration::from_micros(self.below(limit * 1000))
    }
}

fn minutes(count: u64) -> Duration {
    Duration::from_secs(60 * count)
}

fn simulate(seeds: std::ops::Range<u64>, length: Duration) -> ledger::Totals {
    let mut totals = ledger::Totals::default();
    let mut faults = Vec::new();
    for seed in seeds {
        let outcome = World::new(seed, None).run(length, &mut totals);
        faults.extend(outcome.err().map(|fault| format!("seed {seed}: {fault}")));
    }
    assert!(faults.is_empty(), "{faults:#?}");
    println!("{totals:#?}");
    assert!(totals.run > totals.firings / 4, "{totals:?}");
    assert!(
        totals.skipped > 0 && totals.abandoned > 0 && totals.cancelled > 0,
        "{totals:?}"
    );
    totals
}

#[test]
fn no_firing_is_doubled_or_lost() {
    assert!(simulate(0..2, minutes(10)).firings > 3000);
}

#[test]
#[ignore = "takes minutes; run it with --release"]
fn no_firing_in_a_million_is_doubled_or_lost() {
    assert!(simulate(100..240, minutes(40)).firings > 1_000_000);
}

#[test]
fn each_guard_is_missed_when_it_is_removed() {
    for (guard, symptom) in [
        (Guard::SwapIfUnchanged, "twice"),
        (Guard::LaterThanTheLast, "twice"),
        (Guard::LeaseHasEnded, "at once"),
        (Guard::DueByTheStore, "early"),
    ] {
        let outcome = World::new(1, Some(guard)).run(minutes(5), &mut ledger::Totals::default());
        assert!(
            outcome.as_ref().is_err_and(|fault| fault.contains(symptom)),
            "{guard:?}: {outcome:?}"
        );
    }
}

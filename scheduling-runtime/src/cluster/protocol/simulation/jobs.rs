//! The simulated jobs: every kind of trigger, under random policies.

use std::time::Duration;

use scheduling_time::Zone;

use super::Random;
use super::ledger::Ledger;
use crate::cluster::protocol::Spec;
use crate::policy::{Misfire, OnCrash, Overlap, Policy};
use crate::trigger::Trigger;

/// A job as two releases define it. A replica boots with either.
pub(super) fn job(id: u64, random: &mut Random) -> ([Spec; 2], Ledger) {
    let seconds = [1, 2, 3, 5, 10][random.below(5) as usize];
    let cron = |text: String| Trigger::cron(text.parse().unwrap(), Zone::utc());
    let every = |seconds| cron(format!("*/{seconds} * * * * *"));
    let period = Duration::from_secs(seconds);
    let unchanged = |triggers: Vec<Trigger>| [triggers.clone(), triggers];
    let (releases, period) = match id {
        0 => (unchanged(vec![Trigger::fixed_delay(period)]), None),
        // The firings are the same, but a replica can't know that, or count those that it replaces.
        1 => (
            [
                vec![every(seconds)],
                vec![cron(format!("0/{seconds} * * * * ?"))],
            ],
            None,
        ),
        2 | 3 => (
            [
                vec![every(seconds)],
                vec![every(seconds), every(seconds * 2)],
            ],
            Some(period),
        ),
        4..8 => (unchanged(vec![every(seconds)]), Some(period)),
        _ => (unchanged(vec![Trigger::fixed_rate(period)]), Some(period)),
    };
    let policy = Policy {
        overlap: [None, Some(Overlap::Skip), Some(Overlap::Wait)][random.below(3) as usize],
        misfire: [Misfire::RunOnce, Misfire::Skip, Misfire::RunAll][random.below(3) as usize],
        on_crash: [OnCrash::Report, OnCrash::Rerun][random.below(2) as usize],
        jitter: Duration::from_millis(400 * random.below(2)),
        ..Policy::DEFAULT
    };
    let mut ledger = Ledger::default();
    (ledger.period, ledger.reruns) = (period, policy.on_crash == OnCrash::Rerun);
    (
        releases.map(|triggers| Spec {
            name: id.to_string().into(),
            edition: 0,
            triggers,
            is_new_schedule: true,
            policy,
        }),
        ledger,
    )
}

//! A trigger that a reload switches off and on, which a test runtime has no file to show.

use std::time::Duration;

use scheduling_time::{Timestamp, Zone};

use super::store::Store;
use crate::cluster::protocol::store_clock::Shift;
use crate::cluster::protocol::{Action, Machine, Settings, Spec};
use crate::policy::Policy;
use crate::report::event::SkipReason;
use crate::trigger::Trigger;

#[test]
fn a_trigger_that_was_reloaded_away_catches_nothing_up() {
    let mut store = Store {
        records: Default::default(),
        without: None,
    };
    let mut machine = Machine::new(Settings {
        app: "app".into(),
        replica: "only".into(),
        lease: Duration::from_secs(30),
        seed: 1,
    });
    let daily = Trigger::cron("0 0 3 * * *".parse().unwrap(), Zone::utc());
    let mut skips = Vec::new();
    for (day, triggers) in [(0, vec![daily.clone()]), (0, vec![]), (7, vec![daily])] {
        let now = Duration::from_hours(24 * day);
        let time = Timestamp::UNIX_EPOCH.plus(now);
        let spec = Spec {
            name: "job".into(),
            edition: 0,
            triggers,
            is_new_schedule: true,
            policy: Policy::DEFAULT,
        };
        machine.define(spec, now, now);
        let mut actions = machine.poll(now);
        while let Some(action) = actions.pop() {
            match action {
                Action::Call(id, call) => {
                    machine.answered(id, Ok(store.serve(call, time, time)), now, now);
                    actions.extend(machine.poll(now));
                }
                Action::Skipped(_, skip) => skips.push((skip.count, skip.reason)),
                Action::Start { due, .. } => panic!("{due} was caught up"),
                _ => {}
            }
        }
    }
    assert_eq!(skips, [(7, SkipReason::Stopped)]);
}

//! A job's triggers, read against the cursors in its record.

use std::time::Duration;

use scheduling_time::Timestamp;

use super::record::{Cursor, JobRecord, NEVER, stable_hash};
use super::store_clock::{Shift, TICK};
use crate::catch_up::missed_cron;
use crate::policy::Overlap;
use crate::sorted::sort_by;
use crate::trigger::{Cadence, Trigger};

/// Firings of several triggers are counted instant by instant up to here, and then per trigger.
const EXACT_COUNT: u64 = 1000;

/// One replica's schedule for a job, in the order of the record's cursors.
#[derive(Debug)]
pub(super) struct Timetable {
    triggers: Vec<Entry>,
    /// How many triggers there were, with repeats.
    given: usize,
}

#[derive(Debug)]
struct Entry {
    id: u64,
    /// Among the triggers as they were given.
    place: usize,
    trigger: Trigger,
}

/// Firings that the cursors were moved past.
#[derive(Clone, Copy, Debug)]
pub(super) struct Passed {
    pub(super) first: Timestamp,
    pub(super) last: Timestamp,
    pub(super) count: u64,
}

impl Timetable {
    pub(super) fn new(triggers: &[Trigger]) -> Self {
        let entry = |(place, trigger): (usize, &Trigger)| Entry {
            id: identify(trigger),
            place,
            trigger: trigger.clone(),
        };
        let key = |entry: &Entry| (entry.id, entry.trigger.initial_delay);
        let entries = triggers.iter().enumerate().map(entry).collect();
        let mut entries = sort_by(entries, |a, b| key(a).cmp(&key(b)));
        entries.dedup_by_key(|entry| entry.id);
        Self {
            triggers: entries,
            given: triggers.len(),
        }
    }

    /// Whether the record's schedule is this one. All that reads cursors needs it to be.
    pub(super) fn is_in_force(&self, record: &JobRecord) -> bool {
        let stored = record.cursors.iter().map(|cursor| cursor.trigger);
        self.triggers.iter().map(|entry| entry.id).eq(stored)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.triggers.is_empty()
    }

    /// The instants of the `at` triggers that the record lacks.
    pub(super) fn new_instants(&self, record: &JobRecord) -> Vec<Timestamp> {
        let is_new = |id| record.cursors.iter().all(|cursor| cursor.trigger != id);
        let instant = |entry: &Entry| match entry.trigger.cadence {
            Cadence::At(instant) if is_new(entry.id) => Some(instant),
            _ => None,
        };
        self.triggers.iter().filter_map(instant).collect()
    }

    /// How long after the job is added this replica claims no firing.
    pub(super) fn initial_delay(&self) -> Duration {
        self.triggers
            .iter()
            .map(|entry| entry.trigger.initial_delay)
            .min()
            .unwrap_or_default()
    }

    /// Puts this schedule in force, as of when the job was `added` or the old schedule was last
    /// served, whichever is later. Returns the last firing that a dropped trigger left unclaimed.
    pub(super) fn install(
        &self,
        record: &mut JobRecord,
        added: Timestamp,
        now: Timestamp,
    ) -> Option<Timestamp> {
        let mut old = std::mem::take(&mut record.cursors);
        for Entry { id, trigger, .. } in &self.triggers {
            let kept = old.iter().position(|cursor| cursor.trigger == *id);
            let kept = kept.map(|place| old.swap_remove(place));
            let cursor = kept.unwrap_or_else(|| first_cursor(*id, trigger, record, added));
            record.cursors.push(cursor);
        }
        let unclaimed = old.iter().filter_map(|cursor| cursor.next);
        unclaimed
            .filter(|due| !record.paused && (record.resumed..=now).contains(due))
            .filter(|due| !record.ran_early(*due))
            .max()
    }

    /// The first firing that is not dealt with.
    pub(super) fn next(&self, record: &JobRecord) -> Option<Timestamp> {
        self.dues(record).map(|(_, due)| due).min()
    }

    /// The first firing that a paused job could have, if it were resumed at any time after `seen`.
    /// One that fires at the resume itself has no instant to tell.
    pub(super) fn next_if_resumed(&self, record: &JobRecord, seen: Timestamp) -> Option<Timestamp> {
        let resumed = seen.plus(TICK);
        let record = JobRecord {
            resumed,
            ..record.clone()
        };
        let dues = self.dues(&record).map(|(_, due)| due);
        dues.filter(|due| *due > resumed).min()
    }

    /// A trigger that counts time waits one period from `now`, if it would wait longer even from
    /// `horizon`. Only a clock that has gone back leaves it so.
    pub(super) fn pull_in(&self, record: &mut JobRecord, now: Timestamp, horizon: Timestamp) {
        for (Entry { trigger, .. }, cursor) in self.triggers.iter().zip(&mut record.cursors) {
            let wait = match trigger.cadence {
                Cadence::FixedRate(period) | Cadence::FixedDelay(period) => period,
                Cadence::Once => Duration::ZERO,
                Cadence::Cron(..) | Cadence::At(_) | Cadence::Custom(_) => continue,
            };
            if cursor.next > Some(horizon.plus(wait.max(trigger.initial_delay))) {
                cursor.next = Some(now.plus(wait));
            }
        }
    }

    /// Whether a firing before `limit` comes from a trigger that waits for a running job.
    pub(super) fn waits_before(&self, record: &JobRecord, limit: Timestamp) -> bool {
        let mut dues = self.dues(record);
        dues.any(|(trigger, due)| due < limit && trigger.default_overlap() == Overlap::Wait)
    }

    /// The overlap policy of a `run_now`, in a job that states none.
    pub(super) fn default_overlap(&self) -> Overlap {
        let waits = self
            .triggers
            .iter()
            .any(|entry| entry.trigger.default_overlap() == Overlap::Wait);
        if waits { Overlap::Wait } else { Overlap::Skip }
    }

    /// The next firing of each trigger, in the order in which they were given.
    pub(super) fn next_of_each(&self, record: &JobRecord) -> Vec<Option<Timestamp>> {
        let mut next = vec![None; self.given];
        for (entry, cursor) in self.triggers.iter().zip(&record.cursors) {
            next[entry.place] = due(&entry.trigger, cursor, record);
        }
        next
    }

    /// Whether it is made of single firings, and so takes the place of any that it replaces.
    pub(super) fn fires_once(&self) -> bool {
        self.triggers
            .iter()
            .all(|entry| matches!(entry.trigger.cadence, Cadence::At(_) | Cadence::Once))
    }

    /// Moves the cursors past every firing up to `limit`. Triggers that fire together fire once.
    pub(super) fn pass(&self, record: &mut JobRecord, limit: Timestamp) -> Option<Passed> {
        let first = self.next(record).filter(|first| *first <= limit)?;
        let mut passed = Passed {
            first,
            last: first,
            count: 0,
        };
        while let Some(due) = self.next(record).filter(|due| *due <= limit) {
            let one_instant = self.triggers.len() > 1 && passed.count < EXACT_COUNT;
            let (last, count) =
                self.pass_each(record, if one_instant { due } else { limit }, limit);
            passed.last = last;
            passed.count = passed
                .count
                .saturating_add(if one_instant { 1 } else { count });
        }
        record.latest = record.latest.max(passed.last);
        Some(passed)
    }

    /// Passes each trigger's firings up to `through`. A fixed delay starts again from `limit`.
    fn pass_each(
        &self,
        record: &mut JobRecord,
        through: Timestamp,
        limit: Timestamp,
    ) -> (Timestamp, u64) {
        let (mut last_of_all, mut total) = (NEVER, 0u64);
        for (place, Entry { trigger, .. }) in self.triggers.iter().enumerate() {
            let due = due(trigger, &record.cursors[place], record);
            let Some(due) = due.filter(|due| *due <= through) else {
                continue;
            };
            let (last, count, next) = match &trigger.cadence {
                Cadence::Cron(cron, zone) if due == through => (due, 1, cron.next_after(due, zone)),
                Cadence::Cron(cron, zone) => {
                    let missed = missed_cron(cron, zone, due, through);
                    (missed.last, missed.count, cron.next_after(through, zone))
                }
                Cadence::FixedRate(period) => {
                    let (last, periods) = last_on_grid(due, *period, through);
                    (last, periods.saturating_add(1), later(last, *period))
                }
                Cadence::FixedDelay(delay) => (due, 1, later(limit, *delay)),
                Cadence::At(_) | Cadence::Once | Cadence::Custom(_) => (due, 1, None),
            };
            record.cursors[place] = Cursor {
                passed: through,
                next,
                ..record.cursors[place]
            };
            last_of_all = last_of_all.max(last);
            total = total.saturating_add(count);
        }
        (last_of_all, total)
    }

    /// Brings each cursor's `next` up to date, for replicas that lack the trigger.
    pub(super) fn publish(&self, record: &mut JobRecord) {
        for (place, Entry { trigger, .. }) in self.triggers.iter().enumerate() {
            if let Some(due) = due(trigger, &record.cursors[place], record) {
                record.cursors[place].next = Some(due);
            }
        }
    }

    fn dues<'a>(&'a self, record: &'a JobRecord) -> impl Iterator<Item = (&'a Trigger, Timestamp)> {
        let pairs = self.triggers.iter().zip(&record.cursors);
        pairs.filter_map(|(Entry { trigger, .. }, cursor)| {
            Some((trigger, due(trigger, cursor, record)?))
        })
    }
}

/// What replicas compare to learn whether they have the same trigger. It is part of the format.
fn identify(trigger: &Trigger) -> u64 {
    let text = match &trigger.cadence {
        Cadence::Cron(cron, zone) => format!("cron {cron} {zone}"),
        Cadence::FixedRate(period) => format!("fixed_rate {}", period.as_nanos()),
        Cadence::FixedDelay(delay) => format!("fixed_delay {}", delay.as_nanos()),
        Cadence::At(instant) => format!("at {}", instant.as_nanosecond()),
        Cadence::Once | Cadence::Custom(_) => "once".to_owned(),
    };
    stable_hash(text.as_bytes())
}

fn first_cursor(id: u64, trigger: &Trigger, record: &JobRecord, added: Timestamp) -> Cursor {
    let held_until = added.plus(trigger.initial_delay);
    let start = held_until.max(record.served).max(record.latest.plus(TICK));
    let passed = if trigger.initial_delay.is_zero() {
        start
    } else {
        start.minus(TICK)
    };
    let next = match &trigger.cadence {
        Cadence::Cron(cron, zone) => cron.next_after(passed, zone),
        // A changed period counts from the last run, or each deploy would bring an extra one.
        Cadence::FixedRate(period) => Some(start.max(record.latest.plus(*period))),
        Cadence::FixedDelay(_) | Cadence::Once => Some(start),
        Cadence::At(instant) => Some(*instant).filter(|instant| *instant > record.latest),
        Cadence::Custom(_) => None,
    };
    Cursor {
        trigger: id,
        passed,
        next,
    }
}

/// One trigger's first firing that is not dealt with.
fn due(trigger: &Trigger, cursor: &Cursor, record: &JobRecord) -> Option<Timestamp> {
    let next = cursor.next?;
    match &trigger.cadence {
        Cadence::Cron(cron, zone) => cron.next_after(cursor.passed.max(record.resumed), zone),
        Cadence::FixedRate(period) if next < record.resumed => later(
            last_on_grid(next, *period, record.resumed.minus(TICK)).0,
            *period,
        ),
        Cadence::FixedDelay(_) if record.claim.is_some() => None,
        Cadence::FixedDelay(delay) => {
            let due = later(record.ended, *delay)?.max(next);
            if due < record.resumed {
                later(record.resumed, *delay)
            } else {
                Some(due)
            }
        }
        _ => Some(next.max(record.resumed)),
    }
}

/// `None` past the end of time.
fn later(instant: Timestamp, by: Duration) -> Option<Timestamp> {
    instant.checked_add(by.max(TICK)).ok()
}

/// The last of `first`, `first + period` and so on up to `limit`, and how many periods on it is.
fn last_on_grid(first: Timestamp, period: Duration, limit: Timestamp) -> (Timestamp, u64) {
    let (span, period) = (limit.after(first).as_nanos(), period.max(TICK).as_nanos());
    let last = limit.minus(Duration::from_nanos_u128(span % period));
    (last, u64::try_from(span / period).unwrap_or(u64::MAX))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn trigger_identities_never_change() {
        let cron = Trigger::cron(
            "0 0 9 * * MON".parse().unwrap(),
            "europe/warsaw".parse().unwrap(),
        );
        assert_eq!(
            identify(&cron),
            stable_hash(b"cron 0 0 9 * * MON Europe/Warsaw")
        );
        assert_eq!(
            identify(&Trigger::fixed_rate(Duration::from_secs(60))),
            0x7d98_7e37_2ae7_0830
        );
    }
}

//! The account of one job's firings, kept apart from the protocol's own.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use scheduling_time::Timestamp;

use crate::cluster::protocol::action::Skip;
use crate::cluster::protocol::store_clock::Shift;

#[derive(Debug, Default)]
pub(super) struct Totals {
    pub(super) firings: u64,
    pub(super) run: u64,
    pub(super) skipped: u64,
    /// Skipped by policy, by a replica that died before it could say so.
    pub(super) skipped_unreported: u64,
    pub(super) paused: u64,
    /// Reported as abandoned before they had started.
    pub(super) unstarted: u64,
    pub(super) abandoned: u64,
    pub(super) cancelled: u64,
}

#[derive(Default)]
pub(super) struct Ledger {
    /// The time from one firing to the next, unless that depends on the runs.
    pub(super) period: Option<Duration>,
    pub(super) reruns: bool,
    /// The first firing, as the record had it when it was made.
    pub(super) first: Option<Timestamp>,
    pub(super) pauses: Vec<(Timestamp, Timestamp)>,
    pub(super) unreported: Vec<Skip>,
    starts: BTreeMap<Timestamp, u32>,
    /// How often each run was reported as abandoned or cancelled.
    cut_short: BTreeMap<Timestamp, u32>,
    ended: BTreeSet<Timestamp>,
    skips: Vec<Skip>,
    fences: BTreeSet<u64>,
    abandoned: u64,
    cancelled: u64,
}

impl Ledger {
    pub(super) fn start(
        &mut self,
        due: Timestamp,
        fence: u64,
        now: Timestamp,
    ) -> Result<(), String> {
        if due > now {
            return Err(format!("{due} started early, at {now}"));
        }
        let starts = self.starts.entry(due).or_default();
        let allowed = if self.reruns {
            self.cut_short.get(&due).copied().unwrap_or(0)
        } else {
            0
        };
        if *starts > allowed || !self.fences.insert(fence) {
            return Err(format!("{due} or fence {fence} was claimed twice"));
        }
        *starts += 1;
        Ok(())
    }

    pub(super) fn end(&mut self, due: Timestamp, cancelled: bool) {
        if cancelled {
            self.cancelled += 1;
            *self.cut_short.entry(due).or_default() += 1;
        } else {
            self.ended.insert(due);
        }
    }

    pub(super) fn abandon(&mut self, due: Timestamp) {
        self.abandoned += 1;
        *self.cut_short.entry(due).or_default() += 1;
    }

    pub(super) fn skip(&mut self, skip: Skip) {
        self.skips.push(skip);
    }

    /// Checks that every run and firing up to `until` is accounted for, and that the job still runs.
    pub(super) fn close(&self, until: Timestamp, totals: &mut Totals) -> Result<(), String> {
        totals.abandoned += self.abandoned;
        totals.cancelled += self.cancelled;
        for due in self
            .starts
            .keys()
            .chain(self.cut_short.keys())
            .filter(|due| **due <= until)
        {
            let excused = !self.reruns && self.cut_short.contains_key(due);
            let dropped_by_pause = || {
                self.skips
                    .iter()
                    .chain(&self.unreported)
                    .any(|skip| skip.first == *due)
            };
            if !self.ended.contains(due) && !excused && !dropped_by_pause() {
                return Err(format!(
                    "the run due {due} never ended, and is not made up for"
                ));
            }
        }
        if self.starts.range(until..).next().is_none() {
            return Err(format!("nothing ran after {until}"));
        }
        let Some((first, period)) = self.first.zip(self.period) else {
            return Ok(());
        };
        let firings = |first| {
            std::iter::successors(Some(first), move |due: &Timestamp| Some(due.plus(period)))
        };
        let covered = |skips: &[Skip]| -> BTreeSet<_> {
            skips
                .iter()
                .flat_map(|skip| firings(skip.first).take(skip.count as usize))
                .collect()
        };
        let (skipped, unreported) = (covered(&self.skips), covered(&self.unreported));
        for due in firings(first).take_while(|due| *due <= until) {
            totals.firings += 1;
            let total = if self.starts.contains_key(&due) {
                &mut totals.run
            } else if self.cut_short.contains_key(&due) {
                &mut totals.unstarted
            } else if skipped.contains(&due) {
                &mut totals.skipped
            } else if self
                .pauses
                .iter()
                .any(|(from, to)| (*from..=*to).contains(&due))
            {
                &mut totals.paused
            } else if unreported.contains(&due) {
                &mut totals.skipped_unreported
            } else {
                return Err(format!("the firing due {due} is lost"));
            };
            *total += 1;
        }
        Ok(())
    }
}

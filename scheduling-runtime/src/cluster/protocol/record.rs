//! All that the replicas share about one job.

use std::sync::Arc;
use std::time::Duration;

use scheduling_time::Timestamp;

use super::store_clock::{NOTABLE_STEP, Shift};
use crate::status::Outcome;

/// Stands for an event that has not happened, and compares as long ago.
pub(super) const NEVER: Timestamp = Timestamp::MIN;

/// The request of a run that no `run_now` waits for.
pub(super) const UNREQUESTED: u64 = 0;

const RUNS_KEPT: usize = 4;

/// One job's record.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct JobRecord {
    /// The number of the last claim.
    pub(super) fence: u64,
    /// The last firing that was run or passed over, under any schedule.
    pub(super) latest: Timestamp,
    /// The last write by a replica that has the schedule in force.
    pub(super) served: Timestamp,
    /// When a replica with another schedule asked whether anyone still has this one.
    pub(super) challenged: Option<Timestamp>,
    /// When a replica that had the job switched it off. Any replica that has it clears this.
    pub(super) withdrawn: Option<Timestamp>,
    pub(super) paused: bool,
    /// The last pause's end. Nothing before it was missed.
    pub(super) resumed: Timestamp,
    /// Firings from here to the end of the last run follow `overlap`.
    pub(super) busy_from: Timestamp,
    /// The end of the last run.
    pub(super) ended: Timestamp,
    /// The schedule in force, ordered by trigger.
    pub(super) cursors: Vec<Cursor>,
    /// A stretch in which no firing has run, for cron to return to if the store's clock does.
    pub(super) unrun: Option<Span>,
    /// Stretches that were dealt with while the store's clock was ahead, the nearest last.
    pub(super) early: Vec<Span>,
    /// Runs that start as soon as the job is free, in order.
    pub(super) owed: Vec<Owed>,
    pub(super) claim: Option<Claim>,
    /// The last runs, oldest first.
    pub(super) runs: Vec<PastRun>,
}

/// How far one trigger has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Cursor {
    /// A hash of the trigger's text.
    pub(super) trigger: u64,
    /// Firings up to here are dealt with. Cron counts from it, by the zone rules of the day.
    pub(super) passed: Timestamp,
    /// The next firing, which even a replica that lacks the trigger can read.
    pub(super) next: Option<Timestamp>,
}

/// A stretch of time, with both its ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Span {
    pub(super) first: Timestamp,
    pub(super) last: Timestamp,
}

impl Span {
    /// If a step ahead made this stretch, its correction lands within it until then.
    fn of_use_until(self) -> Timestamp {
        if self.first == NEVER {
            return self.last;
        }
        self.last.plus(self.last.after(self.first))
    }
}

/// A run that is promised, and not yet claimed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Owed {
    pub(super) due: Timestamp,
    /// The `run_now` that waits for it.
    pub(super) request: u64,
}

/// One replica's right to run a firing, or to report that another abandoned it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Claim {
    /// Random for each job of each process, so that a restarted replica is a stranger.
    pub(super) holder: u64,
    /// The replica whose run it is.
    pub(super) replica: Arc<str>,
    pub(super) run: Owed,
    pub(super) started: Timestamp,
    pub(super) lease_end: Timestamp,
    /// The holder only reports the run. If it dies first, the next survivor does.
    pub(super) abandoned: bool,
}

/// A run that has ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct PastRun {
    pub(super) fence: u64,
    pub(super) run: Owed,
    pub(super) started: Timestamp,
    pub(super) duration: Duration,
    pub(super) attempts: u32,
    pub(super) outcome: Outcome,
    pub(super) replica: Arc<str>,
    pub(super) error: Option<Arc<str>>,
}

impl JobRecord {
    pub(super) const BLANK: Self = Self {
        fence: 0,
        latest: NEVER,
        served: NEVER,
        challenged: None,
        withdrawn: None,
        paused: false,
        resumed: NEVER,
        busy_from: NEVER,
        ended: NEVER,
        cursors: Vec::new(),
        unrun: None,
        early: Vec::new(),
        owed: Vec::new(),
        claim: None,
        runs: Vec::new(),
    };

    /// Whether the run that `request` asked for is owed or claimed.
    pub(super) fn promises(&self, request: u64) -> bool {
        let claimed = self.claim.iter().map(|claim| &claim.run);
        self.owed
            .iter()
            .chain(claimed)
            .any(|run| run.request == request)
    }

    /// The first firing that is not dealt with, as the schedule in force has published it.
    pub(super) fn first_firing(&self) -> Option<Timestamp> {
        self.cursors
            .iter()
            .filter_map(|cursor| cursor.next)
            .filter(|due| *due >= self.resumed)
            .min()
    }

    /// Whether there were triggers, and none will fire again.
    pub(super) fn is_spent(&self) -> bool {
        !self.cursors.is_empty() && self.cursors.iter().all(|cursor| cursor.next.is_none())
    }

    /// Whether something is still to run, and no replica has said that it switched the job off.
    pub(super) fn can_be_withdrawn(&self) -> bool {
        let fires = self.cursors.iter().any(|cursor| cursor.next.is_some());
        self.withdrawn.is_none() && (fires || !self.owed.is_empty())
    }

    /// Whether it tells of events well after `now`, so that the store's clock must have gone back.
    pub(super) fn is_ahead_of(&self, now: Timestamp) -> bool {
        let started = self.claim.as_ref().map(|claim| claim.started);
        let marks = [started, self.challenged, self.withdrawn]
            .into_iter()
            .flatten();
        let past = self.served.max(self.resumed).max(self.ended);
        marks.fold(past, Timestamp::max).after(now) > NOTABLE_STEP
    }

    pub(super) fn ran_early(&self, due: Timestamp) -> bool {
        let mut spans = self.early.iter();
        spans.any(|early| (early.first..=early.last).contains(&due))
    }

    /// Keeps this stretch of skipped firings, if it is of more use than the last.
    pub(super) fn note_unrun(&mut self, skipped: Span) {
        let outlasts = |kept: Span| skipped.of_use_until() > kept.of_use_until();
        if skipped.first <= skipped.last && self.unrun.is_none_or(outlasts) {
            self.unrun = Some(skipped);
        }
    }

    pub(super) fn run_for(&self, request: u64) -> Option<&PastRun> {
        self.runs.iter().find(|past| past.run.request == request)
    }

    pub(super) fn remember(&mut self, run: PastRun) {
        self.runs
            .drain(..self.runs.len().saturating_sub(RUNS_KEPT - 1));
        self.runs.push(run);
    }
}

/// FNV-1a with a final mix. Stored records and every replica's jitter depend on it staying as it is.
pub(super) fn stable_hash(bytes: &[u8]) -> u64 {
    let fold = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x0100_0000_01b3);
    mix(bytes.iter().fold(0xcbf2_9ce4_8422_2325, fold))
}

/// One step of SplitMix64.
pub(super) fn mix(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}

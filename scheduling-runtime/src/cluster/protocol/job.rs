//! One job on this replica: what it last saw of the record, and what it does about that.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use scheduling_time::Timestamp;

use super::action::{Action, Skip, Spec};
use super::format::{self, Unreadable};
use super::record::{JobRecord, NEVER, PastRun};
use super::request::Request;
use super::store_clock::{Shift, StoreTime};
use super::timetable::Timetable;
use crate::error::{Error, ErrorKind};
use crate::status::{Outcome, RunRecord};
use crate::store::{Record, Swap};

/// Unanswered swaps are remembered only for their reports, and a later one repeats those.
const DOUBTS_KEPT: usize = 8;

pub(super) struct Job {
    pub(super) spec: Spec,
    pub(super) timetable: Timetable,
    /// Of the application and the name; the same on every replica.
    pub(super) hash: u64,
    /// Marks our claims.
    pub(super) holder: u64,
    /// When it got its schedule, by the monotonic clock.
    pub(super) added: Duration,
    /// Its schedule is new, and has not been seen in force yet.
    pub(super) installs: bool,
    /// It claims nothing more, and is forgotten once it owes the store nothing.
    pub(super) leaving: bool,
    /// It had a schedule and was switched off, which the record does not say yet.
    pub(super) withdraws: bool,

    pub(super) record: JobRecord,
    /// The version of `record`; 0 while the store has none.
    pub(super) version: u64,
    pub(super) seen_at: Timestamp,
    /// The store may have a newer record.
    pub(super) stale: bool,
    /// The store lacks what `record` holds.
    pub(super) unsaved: bool,
    pub(super) unreadable: Option<Unreadable>,
    pub(super) in_call: bool,
    pub(super) sent: Option<Write>,
    /// Swaps of `version` that got no answer, and may still land.
    pub(super) doubts: Vec<Write>,

    /// Our last claim that was acted on.
    pub(super) last_fence: u64,
    pub(super) run: Option<Run>,
    pub(super) requests: VecDeque<Request>,
    pub(super) told_spent: bool,
    pub(super) told_outlook: bool,
}

/// A record on its way to the store.
pub(super) struct Write {
    record: JobRecord,
    pub(super) skips: Vec<Skip>,
}

/// Our latest claim, from when it is acted on until it is released.
pub(super) struct Run {
    pub(super) request: u64,
    pub(super) cancelled: bool,
    pub(super) ending: Option<Ending>,
}

pub(super) enum Ending {
    /// It never started, and is handed back.
    Returned,
    /// It ended at this monotonic reading. It was `interrupted` by a lost lease or by shutdown.
    Ran {
        run: Box<RunRecord>,
        at: Duration,
        interrupted: bool,
    },
}

impl Job {
    pub(super) fn new(spec: Spec, hash: u64, holder: u64, added: Duration) -> Self {
        Self {
            timetable: Timetable::new(&spec.triggers),
            spec,
            hash,
            holder,
            added,
            installs: true,
            leaving: false,
            withdraws: false,
            record: JobRecord::BLANK,
            version: 0,
            seen_at: NEVER,
            stale: true,
            unsaved: false,
            unreadable: None,
            in_call: false,
            sent: None,
            doubts: Vec::new(),
            last_fence: 0,
            run: None,
            requests: VecDeque::new(),
            told_spent: false,
            told_outlook: false,
        }
    }

    /// Takes another spec. A job that is added again before it is forgotten keeps its claim.
    pub(super) fn redefine(&mut self, spec: Spec, now: Duration) {
        if spec.is_new_schedule {
            self.withdraw();
            self.withdraws &= spec.triggers.is_empty();
            self.timetable = Timetable::new(&spec.triggers);
            (self.added, self.installs) = (now, true);
        }
        (self.spec, self.leaving, self.stale) = (spec, false, true);
        (self.told_spent, self.told_outlook) = (false, false);
    }

    /// Only a replica that had a schedule can tell that it ends. One that starts without may be a
    /// web server beside a worker that is down.
    pub(super) fn withdraw(&mut self) {
        self.withdraws |= !self.timetable.is_empty();
    }

    /// Whether its one firing was moved by another replica, and has happened.
    pub(super) fn is_replaced(&self) -> bool {
        let stands_by = !self.installs && !self.timetable.is_in_force(&self.record);
        stands_by
            && !self.timetable.is_empty()
            && self.timetable.fires_once()
            && self.record.is_spent()
    }

    pub(super) fn name(&self) -> Arc<str> {
        self.spec.name.clone()
    }

    /// Whether the record's claim is ours, and either new or the one of `run`.
    pub(super) fn holds_claim(&self) -> bool {
        let current = self.record.fence == self.last_fence && self.run.is_some();
        let ours = self
            .record
            .claim
            .as_ref()
            .is_some_and(|claim| claim.holder == self.holder);
        ours && (current || self.record.fence > self.last_fence)
    }

    /// When it got its schedule, by the store's clock.
    pub(super) fn added_at(&self, time: StoreTime) -> Timestamp {
        time.at(self.added).earliest
    }

    /// This replica claims no firing before its own initial delay has passed.
    pub(super) fn held_until(&self, time: StoreTime) -> Timestamp {
        self.added_at(time).plus(self.timetable.initial_delay())
    }

    pub(super) fn is_running(&self) -> bool {
        self.run.as_ref().is_some_and(|run| run.ending.is_none())
    }

    /// Whether this replica may take a claim. A body that outlives its lease still keeps it from that.
    pub(super) fn is_free(&self) -> bool {
        !self.leaving && !self.is_running()
    }

    /// Whether a job that is leaving owes the store nothing.
    pub(super) fn can_be_forgotten(&self) -> bool {
        let writing = self.sent.is_some() || !self.doubts.is_empty();
        let withdraws =
            self.withdraws && self.unreadable.is_none() && self.record.can_be_withdrawn();
        self.leaving && !writing && !withdraws && self.run.is_none() && !self.holds_claim()
    }

    pub(super) fn send(&mut self, record: JobRecord, skips: Vec<Skip>) -> Swap {
        let data = format::encode(&record);
        self.sent = Some(Write { record, skips });
        Swap {
            key: self.spec.name.to_string(),
            expected: self.version,
            data,
        }
    }

    /// Takes the answer to our swap: `None` if there was none.
    pub(super) fn swapped(&mut self, written: Option<bool>, now: Timestamp, out: &mut Vec<Action>) {
        let Some(write) = self.sent.take() else {
            return;
        };
        self.stale |= written != Some(true);
        match written {
            Some(true) => {
                self.doubts.clear();
                self.report(&write.skips, out);
                self.version = self.version.saturating_add(1);
                (self.seen_at, self.unsaved) = (now, false);
                self.adopt(write.record, out);
            }
            Some(false) => {}
            None => {
                self.doubts
                    .drain(..self.doubts.len().saturating_sub(DOUBTS_KEPT - 1));
                self.doubts.push(write);
            }
        }
    }

    pub(super) fn read(&mut self, found: Option<Record>, now: Timestamp, out: &mut Vec<Action>) {
        let version = found.as_ref().map_or(0, |record| record.version);
        let known = std::mem::replace(&mut self.version, version);
        self.seen_at = now;
        let mut record = match found.map_or(Ok(JobRecord::BLANK), |it| format::decode(&it.data)) {
            Ok(record) => record,
            Err(fault) => return self.refuse(fault, out),
        };
        let repaired = self.unreadable.take().is_some();
        if repaired && version == 0 {
            // What ran while it was unreadable is unknown, so nothing counts as missed.
            (record.served, self.installs) = (now, true);
        }
        if known == 0 && record.is_ahead_of(now) {
            let name = &self.spec.name;
            let fault = format!(
                "the record of job `{name}` was written at a time that the store's clock has not \
                 reached; the job follows the clock back, but repeats no cron firing"
            );
            out.push(Action::Fault(fault.into()));
        }
        let lost_writes = !repaired && version < known && record.served < self.record.served;
        if lost_writes {
            let name = &self.spec.name;
            let fault = format!(
                "the record of job `{name}` went back from version {known} to {version}, so the \
                 store has lost writes; restoring it from this replica's copy"
            );
            out.push(Action::Fault(fault.into()));
            self.doubts.clear();
        }
        if lost_writes || (self.unsaved && !repaired && version == known) {
            self.unsaved = true;
            return;
        }
        if version != known {
            let doubts = std::mem::take(&mut self.doubts);
            // Once the record has moved on, a report too many is better than one too few.
            let landed =
                |write: &&Write| version != known.saturating_add(1) || write.record == record;
            if let Some(write) = doubts.iter().rev().find(landed) {
                self.report(&write.skips, out);
            }
        }
        self.unsaved = version == 0;
        self.adopt(record, out);
    }

    fn refuse(&mut self, fault: Unreadable, out: &mut Vec<Action>) {
        self.doubts.clear();
        self.record.claim = None;
        if self.unreadable.replace(fault) != Some(fault) {
            self.told_outlook = false;
            out.push(Action::Fault(self.unreadable_error(fault).into()));
        }
    }

    pub(super) fn unreadable_error(&self, fault: Unreadable) -> Error {
        let name = &self.spec.name;
        Error::new(
            ErrorKind::Store,
            format!("job `{name}` can't run: its record {fault}"),
        )
    }

    fn report(&self, skips: &[Skip], out: &mut Vec<Action>) {
        out.extend(skips.iter().map(|skip| Action::Skipped(self.name(), *skip)));
    }

    /// Takes `record` as the current one, and tells what is new in it.
    fn adopt(&mut self, record: JobRecord, out: &mut Vec<Action>) {
        let old = std::mem::replace(&mut self.record, record);
        self.told_outlook = false;
        self.withdraws &= self.record.withdrawn.is_none();
        let last_known = old.runs.last().map_or(0, |past| past.fence);
        for past in self
            .record
            .runs
            .iter()
            .filter(|past| past.fence > last_known)
        {
            let ours = past.fence == self.last_fence;
            if !ours {
                out.push(Action::RanElsewhere(self.run_record(past)));
            }
        }
        if self.installs || old.paused != self.record.paused {
            out.push(Action::Paused(self.name(), self.record.paused));
        }
        if self.timetable.is_in_force(&self.record) {
            self.installs = false;
        } else if !self.installs && !self.timetable.is_empty() && self.timetable.is_in_force(&old) {
            out.push(Action::Superseded(self.name()));
        }
    }

    pub(super) fn run_record(&self, past: &PastRun) -> RunRecord {
        RunRecord {
            job: self.spec.name.clone(),
            pool: Arc::default(),
            due: past.run.due,
            started: past.started,
            duration: past.duration,
            attempts: past.attempts,
            outcome: past.outcome,
            error: past.error.clone(),
            replica: Some(past.replica.clone()),
        }
    }

    /// The run of our claim, if that claim is only there to report it.
    pub(super) fn abandoned_run(&self) -> Option<RunRecord> {
        let claim = self.record.claim.as_ref().filter(|claim| claim.abandoned)?;
        let replica = &claim.replica;
        let error = format!("replica `{replica}` stopped renewing its lease before the run ended");
        Some(self.run_record(&PastRun {
            fence: self.record.fence,
            run: claim.run,
            started: claim.started,
            duration: self.record.ended.after(claim.started),
            attempts: 1,
            outcome: Outcome::Abandoned,
            replica: Arc::clone(replica),
            error: Some(error.into()),
        }))
    }

    pub(super) fn is_releasing(&self) -> bool {
        self.holds_claim() && self.run.as_ref().is_some_and(|run| run.ending.is_some())
    }
}

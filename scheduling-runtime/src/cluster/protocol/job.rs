//! One job on this replica: what it last saw of the record, and what it does about that.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use scheduling_time::Timestamp;

use super::action::{Action, Command, Skip, Spec, Ticket};
use super::format::{self, Unreadable};
use super::record::{JobRecord, NEVER, PastRun, UNREQUESTED};
use super::store_clock::{Shift, StoreTime};
use super::timetable::Timetable;
use crate::error::{Error, ErrorKind};
use crate::policy::Overlap;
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
    skips: Vec<Skip>,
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

/// A command that has no answer yet.
pub(super) struct Request {
    pub(super) ticket: Ticket,
    pub(super) command: Command,
    /// Marks the run that a `RunNow` waits for.
    pub(super) id: u64,
    pub(super) stage: Stage,
    pub(super) failed_calls: u8,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    /// It waits for earlier commands, and for a fresh record.
    Queued,
    Writing,
    /// Its run is promised in the record.
    Promised,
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
    pub(super) fn redefine(&mut self, spec: Spec, now: Duration, out: &mut Vec<Action>) {
        if self.leaving || self.spec.triggers != spec.triggers {
            self.timetable = Timetable::new(&spec.triggers);
            (self.added, self.installs) = (now, true);
        }
        if self.leaving && self.record.paused {
            out.push(Action::Paused(self.name(), true));
        }
        (self.spec, self.leaving, self.stale) = (spec, false, true);
        (self.told_spent, self.told_outlook) = (false, false);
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

    /// This replica claims no firing before its own initial delay has passed.
    pub(super) fn held_until(&self, time: StoreTime) -> Timestamp {
        time.at(self.added)
            .earliest
            .plus(self.timetable.initial_delay())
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
        self.leaving && !writing && self.run.is_none() && !self.holds_claim()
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
                (self.version, self.seen_at, self.unsaved) = (self.version + 1, now, false);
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
        let record = match found.map_or(Ok(JobRecord::BLANK), |it| format::decode(&it.data)) {
            Ok(record) => record,
            Err(fault) => return self.refuse(fault, out),
        };
        if self.unreadable.take().is_some() {
            (self.record, self.installs) = (JobRecord::BLANK, true);
        }
        let lost_writes = version < known && record.served < self.record.served;
        if lost_writes {
            let name = &self.spec.name;
            let fault = format!(
                "the record of job `{name}` went back from version {known} to {version}, so the \
                 store has lost writes; restoring it from this replica's copy"
            );
            out.push(Action::Fault(fault.into()));
            self.doubts.clear();
        }
        if lost_writes || (self.unsaved && version == known) {
            self.unsaved = true;
            return;
        }
        if version != known {
            let doubts = std::mem::take(&mut self.doubts);
            // Once the record has moved on, a report too many is better than one too few.
            let landed = |write: &&Write| version != known + 1 || write.record == record;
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

    fn unreadable_error(&self, fault: Unreadable) -> Error {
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
        self.told_outlook &= old == self.record;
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
        if old.paused != self.record.paused {
            out.push(Action::Paused(self.name(), self.record.paused));
        }
        if self.timetable.is_in_force(&self.record) {
            self.installs = false;
        } else if !self.installs && self.timetable.is_in_force(&old) {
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

    /// Answers the requests for a run that has just ended here.
    pub(super) fn answer_run(&mut self, request: u64, run: &RunRecord, out: &mut Vec<Action>) {
        for waiting in self.take_requests(|it| it.id == request) {
            out.push(Action::Answer(waiting.ticket, Ok(Some(run.clone()))));
        }
    }

    pub(super) fn fail_requests(
        &mut self,
        which: impl Fn(&Request) -> bool,
        error: &Error,
        out: &mut Vec<Action>,
    ) {
        let failed = self.take_requests(which).into_iter();
        out.extend(failed.map(|request| Action::Answer(request.ticket, Err(error.clone()))));
    }

    fn take_requests(&mut self, which: impl Fn(&Request) -> bool) -> VecDeque<Request> {
        let (taken, kept) = std::mem::take(&mut self.requests)
            .into_iter()
            .partition(which);
        self.requests = kept;
        taken
    }

    /// Moves each request on as far as a fresh record allows. One writes at a time, in order.
    pub(super) fn advance_requests(&mut self, out: &mut Vec<Action>) {
        let mut one_writes = false;
        for mut request in std::mem::take(&mut self.requests) {
            let before = request.stage;
            let waits = one_writes && before == Stage::Queued;
            match if waits {
                None
            } else {
                self.advance(&mut request)
            } {
                Some(answer) => out.push(Action::Answer(request.ticket, answer)),
                None => {
                    if request.stage == Stage::Promised && before != Stage::Promised {
                        out.push(Action::Accepted(request.ticket));
                    }
                    one_writes |= request.stage == Stage::Writing;
                    self.requests.push_back(request);
                }
            }
        }
    }

    fn advance(&self, request: &mut Request) -> Option<Result<Option<RunRecord>, Error>> {
        let (record, name) = (&self.record, &self.spec.name);
        if let Some(fault) = self.unreadable {
            return Some(Err(self.unreadable_error(fault)));
        }
        if request.command != Command::RunNow {
            request.stage = Stage::Writing;
            let settled = self.doubts.is_empty() && !self.unsaved;
            return (settled && record.paused == (request.command == Command::Pause))
                .then_some(Ok(None));
        }
        if let Some(past) = record.run_for(request.id) {
            return Some(Ok(Some(self.run_record(past))));
        }
        let runs_here = self
            .run
            .as_ref()
            .is_some_and(|run| run.request == request.id);
        if runs_here || record.promises(request.id) {
            request.stage = Stage::Promised;
            return None;
        }
        if request.stage == Stage::Promised {
            let cause = format!(
                "job `{name}` ran on another replica, but later runs have replaced its record"
            );
            return Some(Err(Error::new(ErrorKind::Gone, cause)));
        }
        let overlap = self
            .spec
            .policy
            .overlap
            .unwrap_or_else(|| self.timetable.default_overlap());
        let running = record.claim.as_ref().filter(|_| overlap != Overlap::Wait);
        if let Some(claim) = running.filter(|_| self.doubts.is_empty() && !self.is_releasing()) {
            let cause = format!(
                "job `{name}` is already running on replica `{}`",
                claim.replica
            );
            return Some(Err(Error::new(ErrorKind::AlreadyRunning, cause)));
        }
        request.stage = Stage::Writing;
        if let Some(waiting) = record.owed.last().filter(|run| run.request != UNREQUESTED) {
            (request.id, request.stage) = (waiting.request, Stage::Promised);
        }
        None
    }

    pub(super) fn is_releasing(&self) -> bool {
        self.holds_claim() && self.run.as_ref().is_some_and(|run| run.ending.is_some())
    }
}

//! When a job's requests are answered, and how.

use std::collections::VecDeque;

use super::action::{Action, Command};
use super::job::Job;
use super::record::UNREQUESTED;
use super::request::{Request, Stage};
use crate::error::{Error, ErrorKind};
use crate::policy::Overlap;
use crate::status::RunRecord;

impl Job {
    /// Answers the requests for a run that has just ended here.
    pub(super) fn answer_run(&mut self, request: u64, run: &RunRecord, out: &mut Vec<Action>) {
        for waiting in self.take_requests(|it| it.id == request) {
            out.push(Action::Answer(waiting.ticket, Ok(Some(run.clone()))));
        }
    }

    /// Stops claiming, and fails every request but those for the run that is going on.
    pub(super) fn leave(&mut self, error: &Error, out: &mut Vec<Action>) {
        self.leaving = true;
        let run = self.run.as_ref().filter(|_| self.is_running());
        let running = run.map(|run| run.request);
        self.fail_requests(|request| Some(request.id) != running, error, out);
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
}

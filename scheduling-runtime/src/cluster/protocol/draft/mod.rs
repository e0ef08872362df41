//! The rules: from a job's record and the time, the record that should replace it.

mod claims;
mod clock_steps;
mod firings;
mod schedule;

use std::sync::Arc;
use std::time::Duration;

use scheduling_time::Timestamp;

use super::action::{Command, Skip};
use super::job::Job;
use super::record::{JobRecord, Owed, Span, UNREQUESTED};
use super::request::{Request, Stage};
use super::store_clock::StoreTime;
use crate::report::event::SkipReason;

/// This replica, at one moment.
pub(super) struct Here<'a> {
    pub(super) replica: &'a Arc<str>,
    pub(super) lease: Duration,
    pub(super) time: StoreTime,
    /// Until then no replica is taken for dead, since an outage may have kept it from writing.
    pub(super) grace_end: Timestamp,
    /// How long a live replica may take to answer a challenge.
    pub(super) patience: Duration,
}

/// A job's next record, and what to report once it is written.
pub(super) struct Draft<'a> {
    job: &'a Job,
    here: &'a Here<'a>,
    now: Timestamp,
    pub(super) record: JobRecord,
    pub(super) skips: Vec<Skip>,
    /// When the same record will give another draft.
    pub(super) wake: Timestamp,
}

impl<'a> Draft<'a> {
    pub(super) fn new(job: &'a Job, here: &'a Here<'a>) -> Self {
        let (now, record) = (here.time.earliest, job.record.clone());
        let mut draft = Self {
            job,
            here,
            now,
            record,
            skips: Vec::new(),
            wake: Timestamp::MAX,
        };
        draft.follow_step_back();
        draft.tend_claim();
        draft.settle_schedule();
        draft.align_cursors();
        draft.settle_overlaps();
        if !job.leaving {
            job.requests.iter().for_each(|request| draft.obey(request));
            draft.claim_next();
        }
        draft
    }

    /// Adds what is worth writing, but is no reason to write.
    pub(super) fn finish(mut self) -> (JobRecord, Vec<Skip>) {
        if self.in_force() && !self.job.timetable.is_empty() {
            self.job.timetable.publish(&mut self.record);
            if !self.job.leaving {
                self.record.served = self.record.served.max(self.now);
            }
        }
        (self.record, self.skips)
    }

    fn in_force(&self) -> bool {
        self.job.timetable.is_in_force(&self.record)
    }

    /// Whether `instant` has come. If not, the job wakes then.
    fn reached(&mut self, instant: Timestamp) -> bool {
        if instant > self.now {
            self.wake = self.wake.min(instant);
        }
        instant <= self.now
    }

    fn skip(&mut self, first: Timestamp, count: u64, reason: SkipReason) {
        if count > 0 {
            self.skips.push(Skip {
                first,
                count,
                reason,
            });
        }
    }

    fn skip_through(&mut self, limit: Timestamp, reason: SkipReason) {
        if let Some(passed) = self.job.timetable.pass(&mut self.record, limit) {
            self.skip(passed.first, passed.count, reason);
            self.record.note_unrun(Span {
                first: passed.first,
                last: passed.last,
            });
        }
    }

    fn obey(&mut self, request: &Request) {
        if request.stage != Stage::Writing {
            return;
        }
        match request.command {
            Command::Pause if !self.record.paused => {
                self.stop_through(self.now);
                self.record.paused = true;
            }
            Command::Resume if self.record.paused => {
                (self.record.paused, self.record.resumed) = (false, self.now);
            }
            // A run that already waits its turn serves the request too.
            Command::RunNow => match self.record.owed.last_mut() {
                Some(waiting) if waiting.request == UNREQUESTED => waiting.request = request.id,
                Some(_) => {}
                None => self.record.owed.push(Owed {
                    due: self.now,
                    request: request.id,
                }),
            },
            Command::Pause | Command::Resume => {}
        }
    }

    /// Reports what was waiting to run at `limit`, and won't now. A run that was asked for stays.
    fn stop_through(&mut self, limit: Timestamp) {
        self.drop_owed();
        if self.in_force() {
            self.skip_through(limit, SkipReason::Stopped);
        } else if let Some(first) = self.record.first_firing().filter(|due| *due <= limit) {
            // Without the triggers, the ones after it can't be counted.
            self.skip(first, 1, SkipReason::Stopped);
        }
    }

    fn drop_owed(&mut self) {
        let owed = std::mem::take(&mut self.record.owed);
        let (dropped, kept) = owed.into_iter().partition(|run| run.request == UNREQUESTED);
        self.record.owed = kept;
        Vec::into_iter(dropped).for_each(|run| self.skip(run.due, 1, SkipReason::Stopped));
    }
}

//! The rules: from a job's record and the time, the record that should replace it.

use std::sync::Arc;
use std::time::Duration;

use scheduling_time::Timestamp;

use super::action::{Command, Skip};
use super::job::{Ending, Job};
use super::record::{Claim, JobRecord, NEVER, Owed, PastRun, UNREQUESTED, mix};
use super::request::{Request, Stage};
use super::store_clock::{Shift, StoreTime};
use super::timetable::TICK;
use crate::policy::{MISFIRE_AFTER, Misfire, OnCrash, Overlap};
use crate::report::event::SkipReason;
use crate::status::Outcome;

/// A firing is called an overlap this long after it is due, so that a run which ends at that very
/// instant has always ended first.
const OVERLAP_AFTER: Duration = Duration::from_millis(1);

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
        draft.tend_claim();
        if !job.leaving {
            draft.settle_schedule();
        }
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

    fn lease_end(&self) -> Timestamp {
        self.here.time.latest().plus(self.here.lease)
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
        }
    }

    /// Renews or releases our claim, or takes over a dead replica's in order to report it.
    fn tend_claim(&mut self) {
        let ours = self.job.holds_claim();
        let Some(mut claim) = self.record.claim.take() else {
            return;
        };
        if !ours {
            if self.job.is_free() && self.reached(claim.lease_end.max(self.here.grace_end)) {
                if !claim.abandoned {
                    self.record.ended = claim.lease_end;
                }
                return self.put_claim(Claim {
                    abandoned: true,
                    ..claim
                });
            }
        } else if let Some(ending) = self.job.run.as_ref().and_then(|run| run.ending.as_ref()) {
            return self.release(&claim, ending);
        } else if self.reached(
            claim
                .lease_end
                .minus(self.here.lease / 3 * 2 + self.here.time.doubt),
        ) {
            claim.lease_end = self.lease_end();
            if self.job.run.is_none() {
                // It has not started yet, so what fell due meanwhile overlapped nothing.
                (claim.started, self.record.busy_from) = (self.now, self.now);
            }
        }
        self.record.claim = Some(claim);
    }

    fn release(&mut self, claim: &Claim, ending: &Ending) {
        let Ending::Ran {
            run,
            at,
            interrupted,
        } = ending
        else {
            return self.record.owed.insert(0, claim.run);
        };
        let (mut started, mut duration) = (run.started, run.duration);
        if !claim.abandoned {
            self.record.ended = self.here.time.at(*at).earliest.max(claim.run.due);
            started = self.record.ended.minus(duration).max(claim.run.due);
        }
        duration = Duration::from_micros(u64::try_from(duration.as_micros()).unwrap_or(u64::MAX));
        self.record.remember(PastRun {
            fence: self.record.fence,
            run: claim.run,
            started,
            duration,
            attempts: run.attempts,
            outcome: run.outcome,
            replica: claim.replica.clone(),
            error: run
                .error
                .as_deref()
                .map(|text| text[..text.floor_char_boundary(256)].into()),
        });
        let cut_short = claim.abandoned || (*interrupted && run.outcome == Outcome::Cancelled);
        if cut_short && self.job.spec.policy.on_crash == OnCrash::Rerun {
            self.record.owed.insert(
                0,
                Owed {
                    request: UNREQUESTED,
                    ..claim.run
                },
            );
        }
    }

    /// One schedule is in force. A replica installs its own once, when it gets it. After that it
    /// takes the job back only if no replica answers its challenge.
    fn settle_schedule(&mut self) {
        if self.job.timetable.is_empty() {
            // A replica whose trigger is switched off must not switch off the others'.
            return;
        }
        if self.in_force() {
            self.record.challenged = None;
            return;
        }
        let takes_over = match self.record.challenged {
            _ if self.job.installs => true,
            Some(asked) => self.reached(asked.max(self.here.grace_end).plus(self.here.patience)),
            None => {
                if self.reached(self.record.served.plus(self.here.lease)) {
                    self.record.challenged = Some(self.now);
                }
                false
            }
        };
        if takes_over {
            self.install();
        }
    }

    fn install(&mut self) {
        let timetable = &self.job.timetable;
        let added = self.here.time.at(self.job.added).earliest;
        self.record.challenged = None;
        for instant in timetable.outrun_instants(&self.record) {
            self.skip(instant, 1, SkipReason::Misfire);
        }
        let Some(missed) = timetable.install(&mut self.record, added, self.now) else {
            return;
        };
        // The old schedule was in force when this fell due, so it is run or reported.
        let own = timetable.next(&self.record).filter(|due| *due <= self.now);
        let slept =
            self.now.after(missed) > MISFIRE_AFTER.saturating_add(self.job.spec.policy.jitter);
        let dropped =
            timetable.fires_once() || (slept && self.job.spec.policy.misfire == Misfire::Skip);
        let claimed_until = self
            .record
            .claim
            .as_ref()
            .map_or(NEVER, |claim| claim.lease_end);
        if missed < claimed_until.max(self.record.ended) {
            self.skip(missed, 1, SkipReason::Overlap);
        } else if own.is_none() && !dropped && self.record.owed.is_empty() {
            self.record.owed.push(Owed {
                due: missed,
                request: UNREQUESTED,
            });
            self.record.latest = self.record.latest.max(missed);
        } else if own != Some(missed) {
            self.skip(missed, 1, SkipReason::Misfire);
        }
    }

    /// Applies `overlap` to the firings that fell due during our run, or during the last one.
    fn settle_overlaps(&mut self) {
        let timetable = &self.job.timetable;
        let running = match &self.record.claim {
            Some(claim) if self.job.holds_claim() && !claim.abandoned => true,
            Some(_) => return,
            None => false,
        };
        if self.record.paused || !self.in_force() {
            return;
        }
        // What was due before the run began is a backlog, and follows `misfire` afterwards.
        let first = timetable
            .next(&self.record)
            .filter(|due| *due >= self.record.busy_from);
        let Some(first) = first else { return };
        let busy_until = match running {
            true if self.reached(first.plus(OVERLAP_AFTER)) => self.now,
            false if first < self.record.ended => self.record.ended,
            _ => return,
        };
        let waits = match self.job.spec.policy.overlap {
            Some(overlap) => overlap == Overlap::Wait,
            None => timetable.waits_before(&self.record, busy_until),
        };
        if waits && self.record.owed.is_empty() {
            timetable.pass(&mut self.record, first);
            self.record.owed.push(Owed {
                due: first,
                request: UNREQUESTED,
            });
        }
        let reason = if waits {
            SkipReason::Merged
        } else {
            SkipReason::Overlap
        };
        self.skip_through(busy_until.minus(TICK), reason);
    }

    fn obey(&mut self, request: &Request) {
        if request.stage != Stage::Writing {
            return;
        }
        match request.command {
            Command::Pause if !self.record.paused => {
                let owed = std::mem::take(&mut self.record.owed);
                let (dropped, kept) = owed.into_iter().partition(|run| run.request == UNREQUESTED);
                self.record.owed = kept;
                Vec::into_iter(dropped).for_each(|run| self.skip(run.due, 1, SkipReason::Stopped));
                if self.in_force() {
                    self.skip_through(self.now, SkipReason::Stopped);
                } else if let Some(first) =
                    self.record.first_firing().filter(|due| *due <= self.now)
                {
                    // Without the triggers, the ones after it can't be counted.
                    self.skip(first, 1, SkipReason::Stopped);
                }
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

    fn claim_next(&mut self) {
        if self.record.claim.is_some() || !self.job.is_free() {
            return;
        }
        let paused = self.record.paused;
        let owed = self
            .record
            .owed
            .iter()
            .position(|run| !paused || run.request != UNREQUESTED);
        let (run, busy_from) = match owed {
            Some(place) => (self.record.owed.remove(place), self.now),
            None => {
                let Some(due) = self.take_firing() else {
                    return;
                };
                let backlog = self.job.spec.policy.misfire == Misfire::RunAll;
                (
                    Owed {
                        due,
                        request: UNREQUESTED,
                    },
                    if backlog { self.now } else { due },
                )
            }
        };
        self.record.busy_from = busy_from;
        self.put_claim(Claim {
            holder: self.job.holder,
            replica: self.here.replica.clone(),
            run,
            started: self.now,
            lease_end: self.now,
            abandoned: false,
        });
    }

    fn put_claim(&mut self, claim: Claim) {
        self.record.fence = self.record.fence.max(self.job.last_fence) + 1;
        let (holder, lease_end) = (self.job.holder, self.lease_end());
        self.record.claim = Some(Claim {
            holder,
            lease_end,
            ..claim
        });
    }

    /// Moves the cursors past the firing to run now, and past those that `misfire` drops.
    fn take_firing(&mut self) -> Option<Timestamp> {
        let (timetable, policy) = (&self.job.timetable, &self.job.spec.policy);
        if self.record.paused || !self.in_force() {
            return None;
        }
        let first = timetable.next(&self.record)?;
        let start = first
            .plus(self.jitter(first))
            .max(self.job.held_until(self.here.time));
        if !self.reached(start) {
            return None;
        }
        let slept = self.now.after(first.plus(self.jitter(first))) > MISFIRE_AFTER;
        match policy.misfire {
            Misfire::RunOnce if slept => {
                let passed = timetable.pass(&mut self.record, self.now)?;
                self.skip(passed.first, passed.count - 1, SkipReason::Misfire);
                Some(passed.last)
            }
            Misfire::Skip if slept => {
                let too_old = self
                    .now
                    .minus(MISFIRE_AFTER.saturating_add(policy.jitter))
                    .minus(TICK);
                self.skip_through(too_old.max(first), SkipReason::Misfire);
                None
            }
            _ => timetable.pass(&mut self.record, first).map(|_| first),
        }
    }

    /// The same on every replica, or the least of their draws would always win.
    fn jitter(&self, due: Timestamp) -> Duration {
        let draw = mix(self.job.hash ^ due.as_nanosecond() as u64);
        let most = self.job.spec.policy.jitter.as_nanos();
        Duration::from_nanos_u128(u128::from(draw).checked_rem(most).unwrap_or(0))
    }
}

//! Which firing runs, and which ones `overlap` and `misfire` pass over.

use std::time::Duration;

use scheduling_time::Timestamp;

use super::Draft;
use crate::cluster::protocol::record::{Owed, Span, UNREQUESTED, mix};
use crate::cluster::protocol::store_clock::{Shift, TICK};
use crate::policy::{MISFIRE_AFTER, Misfire, Overlap};
use crate::report::event::SkipReason;

/// A firing is called an overlap this long after it is due, so that a run which ends at that very
/// instant has always ended first.
const OVERLAP_AFTER: Duration = Duration::from_millis(1);

impl Draft<'_> {
    /// Applies `overlap` to the firings that fell due during our run, or during the last one.
    pub(super) fn settle_overlaps(&mut self) {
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

    /// Moves the cursors past the firing to run now, and past those that `misfire` drops.
    pub(super) fn take_firing(&mut self) -> Option<Timestamp> {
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
                self.record.note_unrun(Span {
                    first: passed.first,
                    last: passed.last.minus(TICK),
                });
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

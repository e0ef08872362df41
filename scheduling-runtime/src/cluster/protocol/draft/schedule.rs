//! Which schedule is in force, and from when.

use super::Draft;
use crate::cluster::protocol::record::{NEVER, Owed, Span, UNREQUESTED};
use crate::cluster::protocol::store_clock::Shift;
use crate::policy::{MISFIRE_AFTER, Misfire};
use crate::report::event::SkipReason;

impl Draft<'_> {
    /// One schedule is in force. A replica installs its own once, when it gets it. After that it
    /// takes the job back only if no replica answers its challenge.
    pub(super) fn settle_schedule(&mut self) {
        if self.job.withdraws && self.record.can_be_withdrawn() {
            self.record.withdrawn = Some(self.now);
        }
        if self.job.leaving || self.job.timetable.is_empty() {
            // A replica whose trigger is switched off must not switch off the others'.
            return;
        }
        self.end_withdrawal();
        if self.in_force() {
            self.record.challenged = None;
            return;
        }
        let takes_over = match self.record.challenged {
            _ if self.job.installs => true,
            _ if self.job.is_replaced() => false,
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

    /// A replica that had the job all along shows that it was never off everywhere. If none has,
    /// the time until it came back counts as a pause.
    fn end_withdrawal(&mut self) {
        let added = self.job.added_at(self.here.time);
        let withdrawn = self.record.withdrawn.take();
        if withdrawn.is_none_or(|at| added <= at) || self.record.paused {
            return;
        }
        if !self.job.timetable.fires_once() {
            self.stop_through(added);
            self.record.resumed = self.record.resumed.max(added);
        } else if !self.in_force() {
            self.drop_owed();
        }
    }

    fn install(&mut self) {
        let timetable = &self.job.timetable;
        let added = self.job.added_at(self.here.time);
        self.record.challenged = None;
        if self.record.cursors.is_empty() {
            self.record.unrun = Some(Span {
                first: NEVER,
                last: added,
            });
        }
        for instant in timetable.new_instants(&self.record) {
            if instant < self.record.latest {
                self.skip(instant, 1, SkipReason::Misfire);
            }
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
}

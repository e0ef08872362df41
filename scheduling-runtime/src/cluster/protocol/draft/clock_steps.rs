//! Following the store's clock back, with no long silence and no cron firing run twice.
//!
//! A step ahead passes over a stretch of firings, which the record keeps as `unrun`. After the
//! correction, cron goes back to that stretch and no further. What was dealt with beyond it is kept
//! as `early`, and is left out when its time really comes.

use scheduling_time::Timestamp;

use super::Draft;
use crate::cluster::protocol::record::Span;
use crate::cluster::protocol::store_clock::{NOTABLE_STEP, Shift, TICK};
use crate::report::event::SkipReason;

/// With this many stretches still to come, cron sits a further step out.
const EARLY_KEPT: usize = 16;

impl Draft<'_> {
    /// Brings a record that was written in the future back to now.
    pub(super) fn follow_step_back(&mut self) {
        if !self.record.is_ahead_of(self.here.time.latest()) {
            return;
        }
        let (now, lease_end, record) = (self.now, self.lease_end(), &mut self.record);
        let past = [
            &mut record.served,
            &mut record.resumed,
            &mut record.busy_from,
            &mut record.ended,
        ];
        let marks = record.challenged.iter_mut().chain(&mut record.withdrawn);
        for instant in past.into_iter().chain(marks) {
            *instant = now.min(*instant);
        }
        if let Some(claim) = &mut record.claim {
            claim.started = claim.started.min(now);
            claim.lease_end = claim.lease_end.min(lease_end);
        }
        if record.early.len() < EARLY_KEPT {
            self.rewind_cursors();
        }
    }

    fn rewind_cursors(&mut self) {
        let (now, record) = (self.now, &mut self.record);
        let passed = record.cursors.iter().map(|cursor| cursor.passed);
        let last = passed.fold(record.latest, Timestamp::max);
        let (back_to, first) = match record.unrun.take().filter(|unrun| unrun.last > now) {
            Some(unrun) => (now.max(unrun.first.minus(TICK)), unrun.last.plus(TICK)),
            None => (now.max(record.latest), last),
        };
        if back_to < last {
            let place = record.early.partition_point(|early| early.first > first);
            record.early.insert(place, Span { first, last });
            record.latest = record.latest.min(back_to);
            for cursor in &mut record.cursors {
                cursor.passed = cursor.passed.min(back_to);
            }
        }
    }

    /// Moves the cursors over firings that ran early, and pulls in those that were left far ahead.
    pub(super) fn align_cursors(&mut self) {
        if !self.in_force() {
            return;
        }
        let horizon = self.here.time.latest().plus(NOTABLE_STEP);
        self.job
            .timetable
            .pull_in(&mut self.record, self.now, horizon);
        while let Some(&early) = self.record.early.last()
            && self.reached(early.first)
        {
            self.record.early.pop();
            if !self.record.paused {
                // Later firings have run, so these are no longer the latest that were missed.
                self.skip_through(early.first.minus(TICK), SkipReason::Misfire);
            }
            self.record.latest = self.record.latest.max(early.last);
            for cursor in &mut self.record.cursors {
                cursor.passed = cursor.passed.max(early.last);
            }
        }
    }
}

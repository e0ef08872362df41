//! The thread that keeps time for the scheduler.

use std::io;
use std::sync::Arc;

use super::Engine;
use crate::clock::LOOK_UP_EVERY;
use crate::nanos::{self, Nanos, SECOND};
use crate::report::metrics;
use crate::sync::thread;
use crate::threads;

/// Firings per hold of the lock. The first of a crowd start while the rest are still being fired.
const BATCH: usize = 256;

const SAMPLE_POOLS_EVERY: Nanos = 5 * SECOND;

impl Engine {
    pub(crate) fn start_timer(self: &Arc<Self>) -> io::Result<()> {
        let engine = Arc::clone(self);
        threads::spawn(threads::named("scheduling-timer"), move || {
            engine.keep_time()
        })
    }

    fn keep_time(&self) {
        threads::start_keeping_time();
        self.timer.get_or_init(thread::current);
        let mut sample_at = 0;
        while !self.is_stopping() {
            let wake_at = self.fire_due();
            let now = self.group.clock.mono();
            if metrics::ENABLED && now >= sample_at {
                sample_at = now + SAMPLE_POOLS_EVERY;
                let group = Arc::clone(&self.group);
                self.group
                    .hooks
                    .off_the_clock(move || metrics::pools(&group.statuses()));
            }
            match wake_at.or(metrics::ENABLED.then_some(sample_at)) {
                Some(at) => thread::park_timeout(nanos::to_duration(at - now).min(LOOK_UP_EVERY)),
                None => thread::park(),
            }
        }
    }

    /// Starts all that is due, and gives the monotonic instant at which more will be.
    pub(super) fn fire_due(&self) -> Option<Nanos> {
        loop {
            let (more, next) = self.change(|board, now, _| {
                if self.is_stopping() {
                    return None;
                }
                let more = board.scheduler.tick(now, BATCH);
                // This thread has seen it.
                board.scheduler.take_moved_sooner();
                Some((
                    more,
                    board
                        .scheduler
                        .time_to_next(now)
                        .map(|wait| now.mono.saturating_add(wait)),
                ))
            })?;
            if !more {
                return next;
            }
        }
    }

    /// Starts what is due at this instant, and nothing that falls due meanwhile.
    pub(super) fn fire_due_once(&self) {
        self.change(|board, now, _| !self.is_stopping() && board.scheduler.tick(now, usize::MAX));
    }

    pub(super) fn next_firing(&self) -> Option<Nanos> {
        let now = self.group.clock.now();
        let wait = self
            .board
            .lock()
            .scheduler
            .time_to_next(now)
            .filter(|_| !self.is_stopping())?;
        Some(now.mono.saturating_add(wait))
    }
}

//! The thread that keeps time for the scheduler.

use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use super::Engine;
use super::history::Past;
use super::run::RunTask;
use super::sleeper::Sleeper;

use crate::nanos::{Nanos, Now, SECOND};
use crate::report::metrics;
use crate::sync::{self, Apart, Mutex, thread};
use crate::threads;

/// Firings per hold of the lock. The first of a crowd start while the rest are still being fired.
const BATCH: usize = 256;

const SAMPLE_POOLS_EVERY: Nanos = 5 * SECOND;

const GATHER_ENDS_FOR: Duration = Duration::from_micros(100);

/// The runs that have ended while the timer is busy with a crowd; `None` while it is not.
pub(super) type LeftToTimer = Apart<Mutex<Option<Vec<(Arc<RunTask>, Past)>>>>;

enum Fired {
    All { next: Option<Nanos> },
    Some { of_instant: Now },
}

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
        let (mut sample_at, mut sleeper) = (0, Sleeper::default());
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
                Some(at) => sleeper.sleep_until(&self.group.clock, at),
                None => thread::park(),
            }
        }
    }

    /// Starts all that is due, and gives the monotonic instant at which more will be.
    pub(super) fn fire_due(&self) -> Option<Nanos> {
        loop {
            match self.fire_batch(None)? {
                Fired::All { next } => return next,
                Fired::Some { of_instant } => self.fire_crowd(of_instant),
            }
        }
    }

    /// `None` once shutdown has begun.
    fn fire_batch(&self, instant: Option<Now>) -> Option<Fired> {
        self.change(|board, now, _| {
            if self.is_stopping() {
                return None;
            }
            board.scheduler.notice_steps(now);
            // After a step back, the crowd is no longer due.
            let of_instant = instant
                .filter(|instant| instant.wall <= now.wall)
                .unwrap_or(now);
            let more = board.scheduler.tick(of_instant, BATCH);
            // This thread has seen it.
            board.scheduler.take_moved_sooner();
            let next = board
                .scheduler
                .time_to_next(now)
                .map(|wait| now.mono.saturating_add(wait));
            Some(if more {
                Fired::Some { of_instant }
            } else {
                Fired::All { next }
            })
        })
    }

    /// A crowd starts sooner if its pool's threads don't queue for the board after each run. So
    /// they leave the ends of runs to this thread, which records them when the crowd is fired.
    /// It fires nothing later than `instant` before that, so no run that is over seems to overlap.
    fn fire_crowd(&self, instant: Now) {
        self.launching.fetch_add(1, SeqCst);
        *self.left_to_timer.0.lock() = Some(Vec::new());
        while let Some(Fired::Some { .. }) = self.fire_batch(Some(instant)) {}
        let mut ends = Vec::new();
        loop {
            let is_needed = self
                .next_firing()
                .is_some_and(|next| next <= self.group.clock.mono());
            let mut left = self.left_to_timer.0.lock();
            let goes_on = !is_needed && left.as_ref().is_some_and(|left| !left.is_empty());
            ends = std::mem::replace(&mut *left, goes_on.then_some(ends)).unwrap_or_default();
            drop(left);
            let mut rest = ends.drain(..);
            while rest.len() > 0 {
                self.change(|board, now, effects| {
                    rest.by_ref()
                        .take(BATCH)
                        .for_each(|(run, past)| board.end(&run.owner, past, now, effects));
                });
            }
            drop(rest);
            if !goes_on {
                break;
            }
            sync::nap(GATHER_ENDS_FOR);
        }
        self.launching.fetch_sub(1, SeqCst);
    }

    pub(super) fn end_or_leave_to_timer(&self, run: &Arc<RunTask>, past: Past) {
        if let Some(left) = &mut *self.left_to_timer.0.lock() {
            return left.push((Arc::clone(run), past));
        }
        self.change(|board, now, effects| board.end(&run.owner, past, now, effects));
    }

    /// Starts what is due at this instant, and nothing that falls due meanwhile.
    pub(super) fn fire_due_once(&self) {
        self.change(|board, now, _| {
            board.scheduler.notice_steps(now);
            !self.is_stopping() && board.scheduler.tick(now, usize::MAX)
        });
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

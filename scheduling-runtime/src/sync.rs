//! Locks, atomics and threads: the standard library's, or shuttle's when the hand-offs are modelled.

use std::sync::PoisonError;
use std::time::{Duration, Instant};

#[cfg(scheduling_model)]
use shuttle as base;
#[cfg(not(scheduling_model))]
use std as base;

pub(crate) use base::sync::{MutexGuard, atomic};
pub(crate) use base::{thread, thread_local};

/// Whether this is a build for the model, which has no timeouts, no spinning and no I/O.
pub(crate) const MODELLED: bool = cfg!(scheduling_model);

/// A mutex without poisoning: users' code runs under `catch_unwind`, and never half-way through
/// a change of ours.
#[derive(Default)]
pub(crate) struct Mutex<T>(base::sync::Mutex<T>);

impl<T> Mutex<T> {
    pub(crate) const fn new(value: T) -> Self {
        Self(base::sync::Mutex::new(value))
    }

    #[inline]
    pub(crate) fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Parks for a short time that the caller counts on to end.
pub(crate) fn nap(time: Duration) {
    if MODELLED {
        thread::yield_now()
    } else {
        thread::park_timeout(time)
    }
}

/// Paces a loop that waits for other threads to come to rest: quick at first, then frugal.
#[derive(Default)]
pub(crate) struct Patience(u32);

impl Patience {
    pub(crate) fn pause(&mut self) {
        self.0 = self.0.saturating_add(1);
        match self.0 {
            ..200 => thread::yield_now(),
            200..300 => nap(Duration::from_micros(50)),
            _ => nap(Duration::from_millis(1)),
        }
    }
}

/// Waits until `is_done`, or for `limit` of real time.
pub(crate) fn wait_for(limit: Duration, is_done: impl Fn() -> bool) {
    let (start, mut patience) = (Instant::now(), Patience::default());
    while !is_done() && start.elapsed() < limit {
        patience.pause();
    }
}

/// Whether some pools are all quiet at once. `turns` gives their count of turns if each was quiet
/// when it was looked at. It is read twice, since work in one pool may wake work in another that
/// was already looked at.
pub(crate) fn are_quiet(turns: impl Fn() -> Option<u64>) -> bool {
    turns().is_some_and(|first| turns() == Some(first))
}

/// Keeps a value on cache lines of its own.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct Apart<T>(pub(crate) T);

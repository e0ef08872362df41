//! How busy a pool has been.

use std::time::{Duration, Instant};

const WINDOW: Duration = Duration::from_secs(5);

pub(super) struct Meter {
    running: usize,
    latest: Reading,
    /// The share is taken from the older of these.
    marks: [Reading; 2],
}

#[derive(Clone, Copy)]
struct Reading {
    at: Instant,
    busy: Duration,
}

impl Meter {
    pub(super) fn new() -> Self {
        let start = Reading {
            at: Instant::now(),
            busy: Duration::ZERO,
        };
        Self {
            running: 0,
            latest: start,
            marks: [start; 2],
        }
    }

    /// Reads the clock only on a change, so tasks that follow one another cost nothing.
    #[inline]
    pub(super) fn note(&mut self, running: usize) {
        if running != self.running {
            self.catch_up();
            self.running = running;
        }
    }

    fn catch_up(&mut self) {
        let at = Instant::now();
        let spent = (at - self.latest.at).saturating_mul(self.running as u32);
        self.latest = Reading {
            at,
            busy: self.latest.busy.saturating_add(spent),
        };
    }

    /// The busy time so far, and the recent share of `size` slots.
    pub(super) fn read(&mut self, size: usize) -> (Duration, f64) {
        self.catch_up();
        let Reading { at, busy } = self.latest;
        if at - self.marks[1].at >= WINDOW {
            self.marks = [self.marks[1], self.latest];
        }
        let offered = (at - self.marks[0].at).as_secs_f64() * size as f64;
        let used = (busy - self.marks[0].busy).as_secs_f64();
        (
            busy,
            if offered > 0.0 {
                (used / offered).min(1.0)
            } else {
                0.0
            },
        )
    }
}

//! Wakes the timer on time.
//!
//! A thread wakes tens of microseconds after it asked to, and fairly steadily so. The timer asks
//! for that much less. It learns the median, so it spins only for the difference, half of the time.

use crate::clock::{Clock, LOOK_UP_EVERY};
use crate::nanos::{self, Nanos};
use crate::sync::thread;

const STEP: Nanos = 2_000;
const MOST_EARLY: Nanos = 100_000;

#[derive(Default)]
pub(super) struct Sleeper {
    early: Nanos,
}

impl Sleeper {
    /// It may end sooner: when it is unparked, or to look at the clocks.
    pub(super) fn sleep_until(&mut self, clock: &Clock, at: Nanos) {
        let alarm = at.saturating_sub(self.early);
        let wait = nanos::to_duration(alarm.saturating_sub(clock.mono()));
        if !wait.is_zero() {
            thread::park_timeout(wait.min(LOOK_UP_EVERY));
            let now = clock.mono();
            if now < alarm {
                return;
            }
            self.early = (self.early + if now > at { STEP } else { -STEP }).clamp(0, MOST_EARLY);
        }
        while clock.mono() < at {
            std::hint::spin_loop();
        }
    }
}

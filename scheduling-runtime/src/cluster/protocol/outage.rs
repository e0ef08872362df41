//! A store that fails: when to try it again, and when it is back.

use std::time::Duration;

const FIRST_PAUSE: Duration = Duration::from_millis(25);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);

/// From the first failed call until the store does all that is asked of it again.
pub(super) struct Outage {
    pub(super) began: Duration,
    pub(super) error: String,
    /// No call is made before this.
    pub(super) retry_at: Duration,
    /// Whether a call has succeeded since the last failure. Until then nothing is written, since a
    /// claim that lands long after it was sent can only be reported as abandoned.
    pub(super) answers: bool,
    /// Reads alone don't end an outage of writes.
    pub(super) of_writes: bool,
    pause: Duration,
}

impl Outage {
    pub(super) fn new(now: Duration) -> Self {
        let (error, pause) = (String::new(), Duration::ZERO);
        Self {
            began: now,
            error,
            retry_at: now,
            answers: false,
            of_writes: false,
            pause,
        }
    }

    pub(super) fn failed(&mut self, error: String, write: bool, lease: Duration, now: Duration) {
        self.error = error;
        self.answers = false;
        self.of_writes |= write;
        self.retry_at = now + self.pause;
        self.pause = (self.pause * 2)
            .max(FIRST_PAUSE)
            .min(LONGEST_PAUSE.min(lease / 10));
    }
}

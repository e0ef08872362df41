//! The store's clock, as worked out from its answers and this host's monotonic clock.

use std::time::Duration;

use scheduling_time::Timestamp;

/// The least step of time.
pub(super) const TICK: Duration = Duration::from_nanos(1);

/// Stores may round their time down to this.
const RESOLUTION: Duration = Duration::from_millis(1);

/// Two clocks are taken to drift apart by at most one part in this many.
const DRIFT: u32 = 2000;

/// A step back of the store's clock by more than this is reported and followed. A smaller one is
/// sat out.
pub(super) const NOTABLE_STEP: Duration = Duration::from_secs(60);

/// Arithmetic that stops at the ends of time.
pub(super) trait Shift {
    fn plus(self, duration: Duration) -> Timestamp;
    fn minus(self, duration: Duration) -> Timestamp;
    fn after(self, earlier: Timestamp) -> Duration;
}

impl Shift for Timestamp {
    fn plus(self, duration: Duration) -> Timestamp {
        self.checked_add(duration).unwrap_or(Timestamp::MAX)
    }

    fn minus(self, duration: Duration) -> Timestamp {
        self.checked_sub(duration).unwrap_or(Timestamp::MIN)
    }

    fn after(self, earlier: Timestamp) -> Duration {
        self.duration_since(earlier).try_into().unwrap_or_default()
    }
}

/// The store's time at one monotonic reading: from `earliest` to `earliest + doubt`.
///
/// A firing is due, and another's lease has ended, only by the earliest that it can be. Our own
/// lease ends by the latest.
#[derive(Clone, Copy, Debug)]
pub(super) struct StoreTime {
    pub(super) earliest: Timestamp,
    pub(super) doubt: Duration,
    pub(super) monotonic: Duration,
}

impl StoreTime {
    /// From a call that was answered with `told`, somewhere between `sent` and `received`.
    pub(super) fn told(told: Timestamp, sent: Duration, received: Duration) -> Self {
        let doubt = received.saturating_sub(sent) + RESOLUTION;
        Self {
            earliest: told,
            doubt,
            monotonic: received,
        }
    }

    /// Narrows a new reading by an older one, so that one slow answer costs no accuracy.
    /// If they disagree a clock was stepped, and the new one stands alone.
    pub(super) fn narrowed_by(self, older: Self) -> Self {
        let drift = self.monotonic.saturating_sub(older.monotonic) / DRIFT;
        let older = older.at(self.monotonic);
        let earliest = self.earliest.max(older.earliest.minus(drift));
        let latest = self.latest().min(older.latest().plus(drift));
        if earliest > latest {
            return self;
        }
        Self {
            earliest,
            doubt: latest.after(earliest),
            ..self
        }
    }

    pub(super) fn latest(self) -> Timestamp {
        self.earliest.plus(self.doubt)
    }

    /// The same clock at another monotonic reading.
    pub(super) fn at(self, monotonic: Duration) -> Self {
        let earliest = match monotonic.checked_sub(self.monotonic) {
            Some(ahead) => self.earliest.plus(ahead),
            None => self.earliest.minus(self.monotonic - monotonic),
        };
        Self {
            earliest,
            monotonic,
            ..self
        }
    }

    /// The monotonic reading at which `instant` has surely come.
    pub(super) fn monotonic_at(self, instant: Timestamp) -> Duration {
        let ahead = self.monotonic.saturating_add(instant.after(self.earliest));
        ahead.saturating_sub(self.earliest.after(instant))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn told(told: i64, sent: u64, received: u64) -> StoreTime {
        let told = Timestamp::from_millisecond(told).unwrap();
        StoreTime::told(
            told,
            Duration::from_millis(sent),
            Duration::from_millis(received),
        )
    }

    #[test]
    fn a_slow_answer_costs_no_accuracy() {
        let time = told(51_000, 1000, 4000).narrowed_by(told(50_000, 0, 0));
        assert_eq!(time.earliest.as_millisecond(), 53_998);
        assert!(time.doubt <= Duration::from_millis(3));
    }

    #[test]
    fn a_step_either_way_is_followed_at_once() {
        for stepped in [10_000, 90_000] {
            let time = told(stepped, 1000, 1002).narrowed_by(told(50_000, 0, 0));
            assert_eq!(time.earliest.as_millisecond(), stepped);
        }
    }
}

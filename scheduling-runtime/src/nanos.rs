//! Time as plain nanoseconds, which is how schedules are kept: from 1678 to 2262 on the wall clock.

use std::time::Duration;

use scheduling_time::Timestamp;

/// An instant on either clock, or a length of time.
pub(crate) type Nanos = i64;

pub(crate) const SECOND: Nanos = 1_000_000_000;

/// Where sums saturate: an instant that never comes.
pub(crate) const NEVER: Nanos = Nanos::MAX;

/// Both clocks at one moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Now {
    /// Since the Unix epoch. It may step either way.
    pub(crate) wall: Nanos,
    /// Since some moment before the process began. It never goes back.
    pub(crate) mono: Nanos,
}

pub(crate) fn of_duration(duration: Duration) -> Nanos {
    duration.as_nanos().try_into().unwrap_or(NEVER)
}

pub(crate) fn to_duration(nanos: Nanos) -> Duration {
    Duration::from_nanos(nanos.try_into().unwrap_or(0))
}

pub(crate) fn of_timestamp(instant: Timestamp) -> Nanos {
    instant
        .as_nanosecond()
        .clamp(Nanos::MIN.into(), NEVER.into()) as Nanos
}

pub(crate) fn to_timestamp(wall: Nanos) -> Timestamp {
    Timestamp::new(wall / SECOND, (wall % SECOND) as i32).unwrap_or(Timestamp::MAX)
}

//! When a job falls due.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use scheduling_time::{Cron, Timestamp, Zone, format_duration};

use crate::policy::Overlap;

/// When a job falls due.
///
/// ```
/// use scheduling::Trigger;
///
/// let at_ten = Trigger::cron("0 0 10 * * *".parse()?, "Asia/Tokyo".parse()?);
/// assert_eq!(at_ten.to_string(), "0 0 10 * * *");
/// # Ok::<(), scheduling::BoxError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Trigger {
    pub(crate) cadence: Cadence,
    /// No firing comes sooner than this after the job is added.
    pub(crate) initial_delay: Duration,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Cadence {
    Cron(Cron, Zone),
    FixedRate(Duration),
    FixedDelay(Duration),
    At(Timestamp),
    /// Once, when the initial delay has passed.
    Once,
    Custom(CustomTrigger),
}

/// What a [custom trigger](Trigger::custom) knows when it picks the next firing.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TriggerContext {
    /// The runtime's clock.
    pub now: Timestamp,
    /// When the last firing was due; `None` before the first.
    pub last_due: Option<Timestamp>,
    /// When the last run started.
    pub last_start: Option<Timestamp>,
    /// When the last run ended.
    pub last_end: Option<Timestamp>,
}

type PickNext = dyn Fn(&TriggerContext) -> Option<Timestamp> + Send + Sync;

#[derive(Clone)]
pub(crate) struct CustomTrigger(pub(crate) Arc<PickNext>);

impl Trigger {
    /// Fires when the wall clock in `zone` matches `cron`.
    pub fn cron(cron: Cron, zone: Zone) -> Self {
        Self::new(Cadence::Cron(cron, zone))
    }

    /// Fires at once, and then every `period` by the monotonic clock, without drift.
    pub fn fixed_rate(period: Duration) -> Self {
        Self::new(Cadence::FixedRate(period))
    }

    /// Fires at once, and then `delay` after the end of each run.
    pub fn fixed_delay(delay: Duration) -> Self {
        Self::new(Cadence::FixedDelay(delay))
    }

    /// Fires once. An instant that has passed fires at once.
    pub fn at(instant: Timestamp) -> Self {
        Self::new(Cadence::At(instant))
    }

    /// Asks `next` for the first firing, and for the next one after each has ended.
    /// `None` ends the schedule.
    pub fn custom(
        next: impl Fn(&TriggerContext) -> Option<Timestamp> + Send + Sync + 'static,
    ) -> Self {
        Self::new(Cadence::Custom(CustomTrigger(Arc::new(next))))
    }

    pub(crate) fn new(cadence: Cadence) -> Self {
        Self {
            cadence,
            initial_delay: Duration::ZERO,
        }
    }

    /// The overlap policy of a job that states none.
    pub(crate) fn default_overlap(&self) -> Overlap {
        match self.cadence {
            Cadence::FixedRate(_) => Overlap::Wait,
            _ => Overlap::Skip,
        }
    }

    /// The schedule in plain English, without its zone.
    pub fn describe(&self) -> String {
        match &self.cadence {
            Cadence::Cron(cron, _) => cron.describe(),
            Cadence::FixedRate(period) => format!("every {}", format_duration(*period)),
            Cadence::FixedDelay(delay) => {
                format!("{} after each run ends", format_duration(*delay))
            }
            Cadence::At(instant) => format!("once, at {instant}"),
            Cadence::Once => format!("once, {} after start", format_duration(self.initial_delay)),
            Cadence::Custom(_) => "as its custom trigger decides".to_owned(),
        }
    }

    /// The zone of a cron trigger.
    pub fn zone(&self) -> Option<&Zone> {
        match &self.cadence {
            Cadence::Cron(_, zone) => Some(zone),
            _ => None,
        }
    }
}

/// The schedule as it is written: the cron expression, or the key and its value.
impl fmt::Display for Trigger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.cadence {
            Cadence::Cron(cron, _) => cron.fmt(f),
            Cadence::FixedRate(period) => write!(f, "fixed_rate {}", format_duration(*period)),
            Cadence::FixedDelay(delay) => write!(f, "fixed_delay {}", format_duration(*delay)),
            Cadence::At(instant) => write!(f, "at {instant}"),
            Cadence::Once => write!(f, "initial_delay {}", format_duration(self.initial_delay)),
            Cadence::Custom(_) => f.write_str("custom"),
        }
    }
}

impl fmt::Debug for CustomTrigger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

impl std::hash::Hash for CustomTrigger {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).addr().hash(state);
    }
}

impl Eq for CustomTrigger {}

impl PartialEq for CustomTrigger {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

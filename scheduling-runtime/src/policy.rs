//! What happens around a job's runs: overlap, misfire, attempts and scope.

use std::time::Duration;

/// What to do when a job falls due while it is still running.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Overlap {
    /// Drop the firing, and report it. The default, except for `fixed_rate`.
    Skip,
    /// One run follows as soon as this one ends; further firings merge into it.
    /// The default for `fixed_rate`.
    Wait,
    /// Start another run beside it.
    Allow,
}

/// What to do with firings that were slept through: in a suspend, a clock step or cluster downtime.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Misfire {
    /// Run the latest of them, and report the others.
    #[default]
    RunOnce,
    /// Run none, and report them.
    Skip,
    /// Run each, oldest first, one after the other.
    RunAll,
}

/// Whether a job runs on every replica, or once among them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scope {
    /// On every replica.
    Node,
    /// Once across the replicas that share a store.
    Cluster,
}

/// What a surviving replica does with a run whose replica died.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum OnCrash {
    /// Report the run as abandoned.
    #[default]
    Report,
    /// Report it, and run it again with the same `due()`.
    Rerun,
}

/// A firing that is met later than this was slept through, and follows [`Misfire`].
pub(crate) const MISFIRE_AFTER: Duration = Duration::from_secs(5);

/// The most bytes in the name of a job, a pool or an application.
pub(crate) const MAX_NAME_BYTES: usize = 200;

/// The most triggers of a cluster job, so that its record fits.
pub(crate) const MAX_TRIGGERS: usize = 500;

/// Backoff stops doubling here, unless the first delay is longer still.
const MAX_BACKOFF: Duration = Duration::from_secs(3600);

/// How long a body may take, and how often it is tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Attempts {
    pub(crate) timeout: Option<Duration>,
    pub(crate) retries: u32,
    pub(crate) backoff: Duration,
}

impl Attempts {
    pub(crate) const ONE: Self = Self {
        timeout: None,
        retries: 0,
        backoff: Duration::from_secs(1),
    };

    /// The delay after the failed attempt of this number, counted from 1.
    pub(crate) fn delay_after(&self, attempt: u32) -> Duration {
        let doubled = self
            .backoff
            .saturating_mul(2u32.saturating_pow(attempt.saturating_sub(1)));
        doubled.min(MAX_BACKOFF.max(self.backoff))
    }
}

/// All of one job's policies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Policy {
    /// `None` leaves it to the trigger that fired.
    pub(crate) overlap: Option<Overlap>,
    pub(crate) misfire: Misfire,
    /// Each start is held back by a random time below this.
    pub(crate) jitter: Duration,
    pub(crate) attempts: Attempts,
    pub(crate) scope: Scope,
    pub(crate) on_crash: OnCrash,
}

impl Policy {
    pub(crate) const DEFAULT: Self = Self {
        overlap: None,
        misfire: Misfire::RunOnce,
        jitter: Duration::ZERO,
        attempts: Attempts::ONE,
        scope: Scope::Node,
        on_crash: OnCrash::Report,
    };
}

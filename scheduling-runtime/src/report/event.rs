//! What the `on_event` and `on_error` hooks are told.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use scheduling_time::Timestamp;

use crate::error::BoxError;
use crate::status::{Outcome, RunRecord};

/// Something that happened to a job.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// A run's first attempt began.
    #[non_exhaustive]
    Started {
        /// The job's name.
        job: Arc<str>,
        /// When the run was due.
        due: Timestamp,
    },
    /// An attempt failed, and another will follow.
    #[non_exhaustive]
    Retrying {
        /// The name of the job or task.
        name: Arc<str>,
        /// The number of the failed attempt, from 1.
        attempt: u32,
        /// The wait before the next one.
        delay: Duration,
        /// Why it failed.
        error: String,
    },
    /// A run ended, well or not.
    Ended(RunRecord),
    /// Firings got no run of their own.
    #[non_exhaustive]
    Skipped {
        /// The job's name.
        job: Arc<str>,
        /// When the first of them was due.
        due: Timestamp,
        /// How many. Missed cron firings are counted up to 10,000.
        count: u64,
        /// Why.
        reason: SkipReason,
    },
    /// The job of this name was paused.
    Paused(Arc<str>),
    /// The job of this name was resumed.
    Resumed(Arc<str>),
    /// The job of this name got a new schedule.
    Rescheduled(Arc<str>),
    /// The job of this name was cancelled, or has no firing left. Its name is free.
    Removed(Arc<str>),
    /// Config was read again, and applied.
    Reloaded,
}

/// Why a firing got no run of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SkipReason {
    /// The job was still running, under `overlap = "skip"`.
    Overlap,
    /// Another run was already waiting, under `overlap = "wait"`.
    Merged,
    /// It was slept through.
    Misfire,
    /// It was waiting for its turn when the job was paused, cancelled or shut down.
    Stopped,
}

impl SkipReason {
    /// Its name in snake case, as logs and metrics give it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Overlap => "overlap",
            Self::Merged => "merged",
            Self::Misfire => "misfire",
            Self::Stopped => "stopped",
        }
    }
}

/// A failure that no caller collected.
#[derive(Debug)]
#[non_exhaustive]
pub struct Failure {
    /// What failed.
    pub origin: Origin,
    /// The name of the job, the task or the hook; for the store, the application's.
    pub name: Arc<str>,
    /// How it ended.
    pub outcome: Outcome,
    /// For a job, when the run was due.
    pub due: Option<Timestamp>,
    /// The body's own error, which can be downcast, or else a [`TaskError`](crate::TaskError)
    /// or the store's error.
    pub error: BoxError,
}

/// What a [`Failure`] came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Origin {
    /// A run of a job.
    Job,
    /// A task.
    Task,
    /// A listener, a callback or a custom trigger.
    Hook,
    /// The store.
    Store,
}

impl Origin {
    /// Its name in snake case, as logs and metrics give it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Job => "job",
            Self::Task => "task",
            Self::Hook => "hook",
            Self::Store => "store",
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let error = super::text::with_causes(&*self.error);
        write!(
            f,
            "{} `{}` failed: {error}",
            self.origin.as_str(),
            self.name
        )
    }
}

//! The state of jobs and pools, as plain data.

use std::sync::Arc;
use std::time::Duration;

use scheduling_time::Timestamp;

use crate::policy::Scope;
use crate::trigger::Trigger;

/// Every status at one moment.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Snapshot {
    /// When it was taken, by the runtime's clock.
    pub at: Timestamp,
    /// Every job, by name.
    pub jobs: Vec<JobStatus>,
    /// Every pool, by name.
    pub pools: Vec<PoolStatus>,
}

/// One job's schedule and recent past.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct JobStatus {
    /// Its name.
    pub name: Arc<str>,
    /// The pool that it runs on.
    pub pool: Arc<str>,
    /// Its triggers; none if it runs only on request.
    pub triggers: Vec<Trigger>,
    /// Whether it runs once across replicas.
    pub scope: Scope,
    /// Whether it is switched off by `enabled = false` or its `profile`.
    pub disabled: bool,
    /// Whether it is paused.
    pub paused: bool,
    /// Its runs that are queued or running on this replica.
    pub running: u32,
    /// Its next firings, as far as they are known: at most three.
    pub next_runs: Vec<Timestamp>,
    /// How long a firing has been waiting to start, if that is over a minute.
    pub overdue: Option<Duration>,
    /// Its latest runs, newest first: 32 for an annotated job, 4 for one added at run time.
    pub history: Vec<RunRecord>,
    /// When a run last ended well.
    pub last_success: Option<Timestamp>,
    /// How many runs have ended on this replica.
    pub runs: u64,
    /// How many of those failed.
    pub failures: u64,
    /// How many firings were skipped or merged.
    pub skips: u64,
}

/// A run that has ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RunRecord {
    /// The job's name.
    pub job: Arc<str>,
    /// The pool that it ran on.
    pub pool: Arc<str>,
    /// When it was due.
    pub due: Timestamp,
    /// When its first attempt started; for a run that never started, when it ended.
    pub started: Timestamp,
    /// From the start of its first attempt to the end of its last.
    pub duration: Duration,
    /// How many attempts it took.
    pub attempts: u32,
    /// How it ended.
    pub outcome: Outcome,
    /// The error with its causes, cut at 4 KiB.
    pub error: Option<Arc<str>>,
    /// For a cluster job, the replica that ran it.
    pub replica: Option<Arc<str>>,
}

impl RunRecord {
    /// How long after it was due it started.
    pub fn lateness(&self) -> Duration {
        self.started
            .duration_since(self.due)
            .try_into()
            .unwrap_or_default()
    }
}

/// How a run or a task ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Outcome {
    /// The body returned, with no error.
    Succeeded,
    /// The body returned an error.
    Failed,
    /// The body panicked.
    Panicked,
    /// It outlasted its `timeout`.
    TimedOut,
    /// It was stopped by `cancel()`, a lost lease or shutdown.
    Cancelled,
    /// It never started: its pool was full, or had no thread.
    Rejected,
    /// Its replica died while running it.
    Abandoned,
}

impl Outcome {
    /// Its name in snake case, as logs, metrics and the HTTP API give it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Succeeded => "succeeded",
            Self::Failed => "failed",
            Self::Panicked => "panicked",
            Self::TimedOut => "timed_out",
            Self::Cancelled => "cancelled",
            Self::Rejected => "rejected",
            Self::Abandoned => "abandoned",
        }
    }
}

/// One pool's load.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PoolStatus {
    /// Its name.
    pub name: Arc<str>,
    /// How many tasks may run at once.
    pub max_size: usize,
    /// How many threads stay when it is idle.
    pub core_size: usize,
    /// How many tasks may wait.
    pub queue_capacity: usize,
    /// Its live threads.
    pub threads: usize,
    /// Tasks that have started and not ended.
    pub running: usize,
    /// Tasks that wait to start.
    pub queued: usize,
    /// Tasks that have run to their end, well or not.
    pub completed: u64,
    /// Tasks that it had no room for.
    pub rejected: u64,
    /// The time that tasks have spent running, summed.
    pub busy_time: Duration,
    /// The share of `max_size` that was in use lately, from 0 to 1: over the last 5 to 10 seconds
    /// if the status is read that often, else since it was last read.
    pub busy_share: f64,
}

/// Which jobs [`Runtime::jobs`](crate::Runtime::jobs) lists.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct JobQuery {
    /// Only jobs whose name holds this text, in any letter case.
    pub search: Option<String>,
    /// Only jobs on this pool.
    pub pool: Option<String>,
    /// Only jobs in this state.
    pub state: Option<JobFilter>,
    /// How many matches to pass over. Annotated jobs come first, and then all go by name.
    pub offset: usize,
    /// The most jobs to list. The default is 100.
    pub limit: usize,
}

impl Default for JobQuery {
    fn default() -> Self {
        Self {
            search: None,
            pool: None,
            state: None,
            offset: 0,
            limit: 100,
        }
    }
}

/// A state to list jobs by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum JobFilter {
    /// A run is queued or running.
    Running,
    /// It is paused.
    Paused,
    /// Its last run did not succeed.
    Failing,
    /// A firing has waited over a minute to start.
    Overdue,
}

/// One page of jobs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct JobPage {
    /// How many jobs match, on all pages.
    pub total: usize,
    /// The jobs on this page.
    pub jobs: Vec<JobStatus>,
}

/// Whether jobs can run on time.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Health {
    /// The jobs with a firing that has waited over a minute to start.
    pub overdue: Vec<Arc<str>>,
    /// The store's latest error, while it is down.
    pub store_error: Option<String>,
    /// Whether shutdown has begun.
    pub stopping: bool,
}

impl Health {
    /// Whether nothing is wrong.
    pub fn is_ok(&self) -> bool {
        self.overdue.is_empty() && self.store_error.is_none() && !self.stopping
    }
}

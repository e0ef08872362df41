//! The handle to a runtime that has started.

use std::fmt;
use std::sync::Arc;

use scheduling_time::Timestamp;

use super::job_handle::JobHandle;
use super::pool_handle::PoolHandle;
use super::process;
use crate::engine::{Engine, ShutdownReport};
use crate::error::Error;
use crate::job::Job;
use crate::pending::Pending;
use crate::report::log;
use crate::status::{Health, JobPage, JobQuery, PoolStatus, RunRecord, Snapshot};

/// A runtime that has started. It is cheap to clone, and dropping it stops nothing.
///
/// ```no_run
/// let app = scheduling::runtime::start()?;
/// let report = app.run_until_signal().wait();
/// println!("{report}");
/// # Ok::<(), scheduling::Error>(())
/// ```
#[derive(Clone)]
pub struct Runtime(pub(crate) Arc<Engine>);

impl Runtime {
    /// Adds a job. When its last firing has run, or it is cancelled, its name is free again.
    ///
    /// # Errors
    ///
    /// If the name is taken, a setting is invalid, or shutdown has begun.
    pub fn schedule(&self, job: Job) -> Result<JobHandle, Error> {
        self.0.schedule(job).map(|job| JobHandle {
            engine: Arc::clone(&self.0),
            job,
        })
    }

    /// The job of this name. An annotated job's name matches in any letter case, with `-` or `_`.
    pub fn job(&self, name: &str) -> Option<JobHandle> {
        self.0.job_named_like(name).map(|job| JobHandle {
            engine: Arc::clone(&self.0),
            job,
        })
    }

    /// The pool of this name. A job's own pool has the job's name.
    pub fn pool(&self, name: &str) -> Option<PoolHandle> {
        self.0.pool(name).map(PoolHandle)
    }

    /// The time on the runtime's clock, which is virtual in tests.
    pub fn now(&self) -> Timestamp {
        self.0.group.clock.timestamp()
    }

    /// The status of every job and pool.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot {
            at: self.now(),
            jobs: self.0.statuses(),
            pools: self.pools(),
        }
    }

    /// One page of the jobs that match. With many jobs this costs far less than a snapshot.
    pub fn jobs(&self, query: &JobQuery) -> JobPage {
        self.0.page(query)
    }

    /// The status of every pool, by name.
    pub fn pools(&self) -> Vec<PoolStatus> {
        self.0.group.statuses()
    }

    /// The latest 2,048 runs of all jobs, in the order that they ended.
    pub fn recent_runs(&self) -> Vec<RunRecord> {
        self.0.recent_runs()
    }

    /// Whether jobs can run on time.
    pub fn health(&self) -> Health {
        self.0.health()
    }

    /// Reads config and the environment again, and applies what has changed. Pauses stay.
    ///
    /// # Errors
    ///
    /// With every mistake, and then nothing has changed.
    pub fn reload(&self) -> Result<(), Error> {
        self.0.reload()
    }

    /// Stops the triggers and sets the runs' flags at once. Accepted tasks, and the tasks that they
    /// submit, get `shutdown_timeout` to finish; the rest is cancelled, and named in the report.
    pub fn shutdown(&self) -> Pending<ShutdownReport> {
        self.0.shut_down();
        self.0.stopped()
    }

    /// Shuts down at SIGINT or SIGTERM, and at a second one stops waiting for work. It also ends
    /// if [`shutdown`](Self::shutdown) is called elsewhere.
    ///
    /// As with `tokio::signal`, both signals stay caught for the rest of the process's life.
    #[must_use = "await it or `.wait()` for it, or `main` goes on"]
    pub fn run_until_signal(&self) -> Pending<ShutdownReport> {
        if let Err(error) = process::shut_down_on_signal(&self.0) {
            log::warning(&format!(
                "signals can't be caught, so one will end the process at once: {error}"
            ));
        }
        self.0.stopped()
    }
}

impl fmt::Debug for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runtime").finish_non_exhaustive()
    }
}

//! Steering one job.

use std::fmt;
use std::sync::Arc;

use crate::engine::{Engine, JobRef};
use crate::error::Error;
use crate::pending::Pending;
use crate::status::{JobStatus, RunRecord};
use crate::trigger::Trigger;

/// Steers one job. Dropping it changes nothing.
///
/// Its calls fail if the job has finished, was cancelled or is switched off, if shutdown has
/// begun, or, for a cluster job, if the store can't be reached.
///
/// ```standalone_crate
/// use scheduling::{Outcome, runtime, scheduled};
///
/// #[scheduled(cron = "0 0 3 1 * *", zone = "UTC")]
/// fn invoice() {}
///
/// let app = runtime::start()?;
/// let job = app.job("invoice").ok_or("no such job")?;
/// let run = job.run_now().wait()?.ended().wait()?;
/// assert_eq!(run.outcome, Outcome::Succeeded);
/// # Ok::<(), scheduling::BoxError>(())
/// ```
#[derive(Clone)]
pub struct JobHandle {
    pub(super) engine: Arc<Engine>,
    pub(super) job: JobRef,
}

/// A run that was asked for, and has been accepted.
#[derive(Debug)]
pub struct StartedRun(Pending<Result<RunRecord, Error>>);

impl StartedRun {
    /// Yields the run's record when it has ended, well or not. It fails if the run was waiting for
    /// an earlier one, and the job was paused or stopped meanwhile.
    pub fn ended(self) -> Pending<Result<RunRecord, Error>> {
        self.0
    }
}

impl JobHandle {
    /// The job's name.
    pub fn name(&self) -> &str {
        &self.job.name
    }

    /// Stops its triggers. A run goes on to its end.
    pub fn pause(&self) -> Pending<Result<(), Error>> {
        self.engine.set_paused(&self.job, true)
    }

    /// Starts its triggers again. Repeating ones don't catch up on the pause.
    pub fn resume(&self) -> Pending<Result<(), Error>> {
        self.engine.set_paused(&self.job, false)
    }

    /// Runs it now, even if it is paused. If it is running, its overlap policy decides: under
    /// `skip` this fails with [`ErrorKind::AlreadyRunning`](crate::ErrorKind::AlreadyRunning).
    pub fn run_now(&self) -> Pending<Result<StartedRun, Error>> {
        let accepted = self.engine.run_now(&self.job);
        Pending::new(async { accepted.await.map(StartedRun) })
    }

    /// Replaces all its triggers with this one, which counts from now.
    ///
    /// # Errors
    ///
    /// If the trigger is invalid, or the job is gone.
    pub fn reschedule(&self, trigger: Trigger) -> Result<(), Error> {
        self.engine.reschedule(&self.job, trigger)
    }

    /// Removes the job from this runtime, frees its name, and cancels its runs.
    pub fn cancel(&self) {
        self.engine.cancel(&self.job);
    }

    /// `None` once the job has finished or was cancelled.
    pub fn status(&self) -> Option<JobStatus> {
        self.engine.status(&self.job)
    }
}

impl fmt::Debug for JobHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("JobHandle").field(&self.name()).finish()
    }
}

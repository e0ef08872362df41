//! A job that is made at run time.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crate::context::JobContext;
use crate::error::{BoxError, Error};
use crate::policy::{Misfire, OnCrash, Overlap, Policy, Scope};
use crate::registry::{DeclaredBody, JobFuture};
use crate::trigger::Trigger;

/// A job for [`Runtime::schedule`](crate::Runtime::schedule). Its methods are the keys of
/// `#[scheduled]`. It runs on the `default` pool and on this node, unless it says otherwise.
///
/// ```standalone_crate
/// use std::time::Duration;
/// use scheduling::{Job, Trigger, runtime};
///
/// let app = runtime::start()?;
/// let at_ten = Trigger::cron("0 0 10 * * *".parse()?, "Asia/Tokyo".parse()?);
/// let remind = Job::new("remind-7", at_ten, |run| async move {
///     println!("reminding for {}", run.due());
///     Ok(())
/// });
/// app.schedule(remind.retries(3).timeout(Duration::from_secs(30)))?;
/// # Ok::<(), scheduling::BoxError>(())
/// ```
#[must_use = "a job runs only when it is given to `schedule`"]
pub struct Job {
    pub(crate) body: Arc<dyn JobBody>,
    pub(crate) trigger: Trigger,
    pub(crate) more_triggers: Vec<Trigger>,
    pub(crate) initial_delay: Duration,
    pub(crate) pool: Option<String>,
    pub(crate) profile: Option<String>,
    pub(crate) policy: Policy,
}

impl Job {
    /// A job with an async body. The closure is cloned for each attempt.
    pub fn new<F>(
        name: impl AsRef<str>,
        trigger: Trigger,
        body: impl FnOnce(JobContext) -> F + Clone + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<(), BoxError>> + Send + 'static,
    {
        let call = move |run| Called::Future(Box::pin(body.clone()(run)));
        Self::of(
            Arc::new(Named::<_, false> {
                name: name.as_ref().into(),
                call,
            }),
            trigger,
        )
    }

    /// A job whose body may block its thread. The closure is cloned for each attempt.
    pub fn blocking(
        name: impl AsRef<str>,
        trigger: Trigger,
        body: impl FnOnce(JobContext) -> Result<(), BoxError> + Clone + Send + Sync + 'static,
    ) -> Self {
        let call = move |run| Called::Returned(body.clone()(run));
        Self::of(
            Arc::new(Named::<_, true> {
                name: name.as_ref().into(),
                call,
            }),
            trigger,
        )
    }

    fn of(body: Arc<dyn JobBody>, trigger: Trigger) -> Self {
        let (more_triggers, initial_delay) = (Vec::new(), Duration::ZERO);
        Self {
            body,
            trigger,
            more_triggers,
            initial_delay,
            pool: None,
            profile: None,
            policy: Policy::DEFAULT,
        }
    }

    /// Adds another trigger. All of a job's triggers share one overlap guard.
    pub fn trigger(mut self, trigger: Trigger) -> Self {
        self.more_triggers.push(trigger);
        self
    }

    /// Holds back the first run.
    pub fn initial_delay(mut self, delay: Duration) -> Self {
        self.initial_delay = delay;
        self
    }

    /// The pool that it runs on. One that nobody declared gets the default settings.
    pub fn pool(mut self, name: impl Into<String>) -> Self {
        self.pool = Some(name.into());
        self
    }

    /// What to do when it falls due while it is still running.
    pub fn overlap(mut self, overlap: Overlap) -> Self {
        self.policy.overlap = Some(overlap);
        self
    }

    /// What to do with firings that were slept through.
    pub fn misfire(mut self, misfire: Misfire) -> Self {
        self.policy.misfire = misfire;
        self
    }

    /// How long each attempt may take.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.policy.attempts.timeout = Some(timeout);
        self
    }

    /// How many more attempts follow an error, a panic or a timeout.
    pub fn retries(mut self, retries: u32) -> Self {
        self.policy.attempts.retries = retries;
        self
    }

    /// The delay before the first retry, 1 s by default. It doubles, up to an hour.
    pub fn backoff(mut self, backoff: Duration) -> Self {
        self.policy.attempts.backoff = backoff;
        self
    }

    /// Holds each start back by a random time below this, and never past the next firing.
    pub fn jitter(mut self, jitter: Duration) -> Self {
        self.policy.jitter = jitter;
        self
    }

    /// Switches it off unless this profile is active when it is added; `"!test"` negates.
    pub fn profile(mut self, profile: impl Into<String>) -> Self {
        self.profile = Some(profile.into());
        self
    }

    /// Whether it runs on this node, or once across the replicas that add a job of this name.
    pub fn scope(mut self, scope: Scope) -> Self {
        self.policy.scope = scope;
        self
    }

    /// For a cluster job, what a survivor does with a run whose replica died.
    pub fn on_crash(mut self, on_crash: OnCrash) -> Self {
        self.policy.on_crash = on_crash;
        self
    }
}

impl fmt::Debug for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Job")
            .field("name", self.body.name())
            .field("trigger", &self.trigger)
            .finish_non_exhaustive()
    }
}

/// A job's name and function. Its address is the job's identity, as names are used again.
pub(crate) trait JobBody: Send + Sync {
    fn name(&self) -> &Arc<str>;

    fn blocks(&self) -> bool;

    fn call(&self, run: JobContext) -> Called;
}

pub(crate) enum Called {
    Returned(Result<(), BoxError>),
    Future(JobFuture),
}

struct Named<C, const BLOCKS: bool> {
    name: Arc<str>,
    call: C,
}

impl<C: Fn(JobContext) -> Called + Send + Sync, const BLOCKS: bool> JobBody for Named<C, BLOCKS> {
    fn name(&self) -> &Arc<str> {
        &self.name
    }

    fn blocks(&self) -> bool {
        BLOCKS
    }

    fn call(&self, run: JobContext) -> Called {
        (self.call)(run)
    }
}

pub(crate) fn declared_body(name: &str, body: DeclaredBody) -> Arc<dyn JobBody> {
    let name = name.into();
    match body {
        DeclaredBody::Blocking(call) => Arc::new(Named::<_, true> {
            name,
            call: move |run| Called::Returned(call(run)),
        }),
        DeclaredBody::Async(call) => Arc::new(Named::<_, false> {
            name,
            call: move |run| Called::Future(call(run)),
        }),
    }
}

/// Stands in for a job's body after shutdown.
pub(crate) fn retired_body(body: &Arc<dyn JobBody>) -> Arc<dyn JobBody> {
    let call = |_| Called::Returned(Err(Error::shut_down().into()));
    Arc::new(Named::<_, true> {
        name: Arc::clone(body.name()),
        call,
    })
}

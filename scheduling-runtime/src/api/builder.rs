//! Gathers what a runtime starts with.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use scheduling_time::{Timestamp, Zone};

use super::process;
use super::runtime::Runtime;
use super::test_runtime::TestRuntime;
use crate::config::Config;
use crate::engine::Parts;
use crate::engine::timeline::Timeline;
use crate::error::Error;
use crate::pool::settings::PoolConfig;
use crate::report::event::{Event, Failure};
use crate::store::Store;

/// Starts every annotated job, and the pools, with no state or hook.
///
/// ```standalone_crate
/// use scheduling::{runtime, scheduled};
///
/// #[scheduled(cron = "0 0 12 * * MON-FRI", zone = "Europe/Warsaw")]
/// fn lunch() {
///     println!("time for lunch");
/// }
///
/// let app = runtime::start()?;
/// assert!(app.job("lunch").is_some());
/// # Ok::<(), scheduling::Error>(())
/// ```
///
/// # Errors
///
/// As [`Builder::start`].
pub fn start() -> Result<Runtime, Error> {
    builder().start()
}

/// Begins a runtime that needs state, pools, hooks or a store.
///
/// ```standalone_crate
/// use scheduling::{PoolConfig, runtime};
///
/// let app = runtime::builder()
///     .pool("reports", PoolConfig::new().max_size(4))
///     .on_error(|failure| eprintln!("{failure}"))
///     .start()?;
/// # Ok::<(), scheduling::Error>(())
/// ```
pub fn builder() -> Builder {
    Builder(Parts::default())
}

/// A runtime that has not started. Config overrides what is set here, and this overrides attributes.
#[must_use = "nothing runs until `start` is called"]
pub struct Builder(Parts);

impl Builder {
    /// Shares a value with the jobs that take a [`State<T>`](crate::State), or are methods of `T`.
    /// An `Arc<T>` serves for `T` too. A second value of a type replaces the first.
    pub fn state<T: Send + Sync + 'static>(mut self, value: T) -> Self {
        self.0.states.insert(value);
        self.0.inputs.states = self.0.states.types();
        self
    }

    /// Declares a pool.
    pub fn pool(mut self, name: impl Into<String>, config: PoolConfig) -> Self {
        self.0.inputs.pools.push((name.into(), config));
        self
    }

    /// Uses this config, and reads no file.
    pub fn config(mut self, config: Config) -> Self {
        self.0.inputs.config = Some(config);
        self
    }

    /// The zone of cron triggers that state none. The default is the host's.
    pub fn zone(mut self, zone: Zone) -> Self {
        self.0.inputs.zone = Some(zone);
        self
    }

    /// The active profiles.
    pub fn profiles(mut self, profiles: impl IntoIterator<Item: Into<String>>) -> Self {
        self.0.inputs.profiles = Some(profiles.into_iter().map(Into::into).collect());
        self
    }

    /// How long a shutdown waits for accepted work. The default is 30 s.
    pub fn shutdown_timeout(mut self, timeout: Duration) -> Self {
        self.0.inputs.shutdown_timeout = Some(timeout);
        self
    }

    /// Starts these annotated jobs and no other. A name that no job has fails the start.
    pub fn only<'a>(mut self, jobs: impl IntoIterator<Item = &'a str>) -> Self {
        self.0
            .inputs
            .only
            .get_or_insert_default()
            .extend(jobs.into_iter().map(str::to_owned));
        self
    }

    /// Fails the start unless these jobs are found. The linker drops the jobs of a crate that the
    /// binary never names; `use my_jobs as _;` keeps them.
    pub fn require<'a>(mut self, jobs: impl IntoIterator<Item = &'a str>) -> Self {
        self.0
            .inputs
            .require
            .extend(jobs.into_iter().map(str::to_owned));
        self
    }

    /// Runs each annotated job once across all the replicas that share `store` and `app`.
    /// `app` keeps applications apart in one database.
    pub fn store(mut self, app: impl Into<String>, store: impl Store) -> Self {
        self.0.inputs.store_app = Some(app.into());
        self.0.store = Some(Arc::new(store));
        self
    }

    /// Adds a handler for each failure that no caller collects. Handlers run one at a time, on a
    /// thread of their own. A `tracing` subscriber gets each failure as well.
    pub fn on_error(mut self, handler: impl Fn(&Failure) + Send + Sync + 'static) -> Self {
        self.0.hooks.on_error.push(Arc::new(handler));
        self
    }

    /// Adds a listener. Listeners get events in order, on a thread of their own.
    pub fn on_event(mut self, listener: impl Fn(&Event) + Send + Sync + 'static) -> Self {
        self.0.hooks.on_event.push(Arc::new(listener));
        self
    }

    /// Carries context from a task's caller to its body.
    ///
    /// `capture` runs on the caller's thread; for a job, on its pool. `scope` runs around a `fn`
    /// body, and around each poll of an async one, and must call its second argument.
    ///
    /// ```
    /// tokio::task_local! {
    ///     static TENANT: u32;
    /// }
    ///
    /// let builder = scheduling::runtime::builder().decorator(
    ///     || TENANT.try_get().ok(),
    ///     |tenant, body| match tenant {
    ///         Some(tenant) => TENANT.sync_scope(*tenant, body),
    ///         None => body(),
    ///     },
    /// );
    /// ```
    pub fn decorator<C: Send + 'static>(
        mut self,
        capture: impl Fn() -> C + Send + Sync + 'static,
        scope: impl Fn(&C, &mut dyn FnMut()) + Send + Sync + 'static,
    ) -> Self {
        let scope = Arc::new(scope);
        self.0.hooks.decorators.push(Arc::new(move || {
            let (context, scope) = (capture(), Arc::clone(&scope));
            Box::new(move |body| scope(&context, body))
        }));
        self
    }

    /// Checks everything, and starts on the real clock. It needs no tokio runtime.
    ///
    /// # Errors
    ///
    /// With every mistake in the attributes, this builder and config; or if another runtime is
    /// running in this process.
    pub fn start(mut self) -> Result<Runtime, Error> {
        self.0.inputs.reads_outside = true;
        process::start(self.0).map(Runtime)
    }

    /// Starts in virtual time, with the wall clock at `now`. It reads no file and no environment,
    /// and the host's zone counts as UTC.
    ///
    /// # Errors
    ///
    /// With every mistake in the attributes, this builder and its config.
    pub fn start_test(self, now: Timestamp) -> Result<TestRuntime, Error> {
        TestRuntime::start(self.0, Timeline::new(), now)
    }

    /// Starts another replica in the virtual time of `other`. Advancing either advances both.
    ///
    /// # Errors
    ///
    /// As [`start_test`](Self::start_test).
    pub fn start_test_beside(self, other: &TestRuntime) -> Result<TestRuntime, Error> {
        TestRuntime::start(self.0, Arc::clone(&other.timeline), other.now())
    }
}

impl fmt::Debug for Builder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder").finish_non_exhaustive()
    }
}

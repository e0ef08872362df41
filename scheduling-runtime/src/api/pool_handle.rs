//! Using one pool directly.

use std::fmt;
use std::future::poll_fn;
use std::sync::Arc;

use crate::error::{BoxError, Error};
use crate::pending::Pending;
use crate::pool::Pool;

use crate::pool::settings::PoolConfig;
use crate::registry::{Source, TaskSite};
use crate::status::PoolStatus;
use crate::task::call::call_on;
use crate::task::cell::Blocking;
use crate::task::handle::TaskHandle;
use crate::task::verdict::{ErrIntoBox, NeverFails, Verdict};

static SPAWN: TaskSite = TaskSite::new(
    "spawn",
    Source {
        file: file!(),
        line: line!(),
    },
    &[],
);

/// Runs closures and futures on one pool, as `#[async_task]` runs functions.
///
/// ```standalone_crate
/// let app = scheduling::runtime::start()?;
/// let pool = app.pool("default").ok_or("no such pool")?;
/// assert_eq!(pool.spawn_blocking(|| 6 * 7).wait()?, 42);
/// # Ok::<(), scheduling::BoxError>(())
/// ```
#[derive(Clone)]
pub struct PoolHandle(pub(crate) Arc<Pool>);

impl PoolHandle {
    /// Runs a future.
    pub fn spawn<T: Send + 'static>(
        &self,
        future: impl Future<Output = T> + Send + 'static,
    ) -> TaskHandle<T> {
        self.submit::<NeverFails, _>(false, future)
    }

    /// Runs a closure that may block.
    pub fn spawn_blocking<T: Send + 'static>(
        &self,
        body: impl FnOnce() -> T + Send + 'static,
    ) -> TaskHandle<T> {
        self.submit::<NeverFails, _>(true, Blocking::new(body))
    }

    /// Like [`spawn`](Self::spawn), and an `Err` that nobody collects goes to the error handler.
    pub fn try_spawn<T: Send + 'static, E: Into<BoxError> + Send + 'static>(
        &self,
        future: impl Future<Output = Result<T, E>> + Send + 'static,
    ) -> TaskHandle<Result<T, E>> {
        self.submit::<ErrIntoBox, _>(false, future)
    }

    /// Like [`spawn_blocking`](Self::spawn_blocking), and an `Err` that nobody collects goes to the
    /// error handler.
    pub fn try_spawn_blocking<T: Send + 'static, E: Into<BoxError> + Send + 'static>(
        &self,
        body: impl FnOnce() -> Result<T, E> + Send + 'static,
    ) -> TaskHandle<Result<T, E>> {
        self.submit::<ErrIntoBox, _>(true, Blocking::new(body))
    }

    #[inline]
    fn submit<V: Verdict<F::Output>, F: Future<Output: Send> + Send + 'static>(
        &self,
        blocks: bool,
        body: F,
    ) -> TaskHandle<F::Output> {
        call_on::<V, F>(&SPAWN, &self.0, blocks, body)
    }

    /// Ends when the pool has room for a task. It reserves nothing, so submit at once.
    pub fn ready(&self) -> Pending<()> {
        let pool = Arc::clone(&self.0);
        Pending::new(poll_fn(move |context| pool.poll_room(context)))
    }

    /// Sets `max_size`, and lowers `core_size` to it if need be. Running tasks go on.
    ///
    /// # Errors
    ///
    /// If no pool can have that size.
    pub fn resize(&self, max_size: usize) -> Result<(), Error> {
        let mistakes = PoolConfig::new().max_size(max_size).mistakes().into_iter();
        Error::check(
            mistakes
                .map(|(_, cause)| format!("pool `{}`: {cause}", self.0.name))
                .collect(),
        )?;
        self.0.configure(|config| {
            (config.max_size, config.core_size) = (max_size, config.core_size.min(max_size))
        });
        Ok(())
    }

    /// Its load now.
    pub fn status(&self) -> PoolStatus {
        self.0.status()
    }
}

impl fmt::Debug for PoolHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("PoolHandle").field(&self.0.name).finish()
    }
}

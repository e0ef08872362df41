//! The handle that a task call returns.

use std::fmt;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use super::delivery::{Callback, Collect, failure};
use crate::error::TaskError;
use crate::pending::block_on;
use crate::pool::hooks::shielded;
use crate::pool::work::{WorkRef, flag};
use crate::pool::{Admission, Pool, current};
use crate::report::log;

/// A task that was submitted. `.await` it or [`wait`](TaskHandle::wait) for it, to get its value.
///
/// Dropping it lets the task run on. A failure that nobody collects goes to the error handler.
///
/// ```standalone_crate
/// use scheduling::{async_task, runtime};
///
/// #[async_task(pool = "sums")]
/// fn add(a: u32, b: u32) -> u32 {
///     a + b
/// }
///
/// runtime::start()?;
/// assert_eq!(add(2, 3).wait()?, 5);
/// # Ok::<(), scheduling::BoxError>(())
/// ```
pub struct TaskHandle<T>(Inner<T>);

enum Inner<T> {
    Live(Live<T>),
    /// No runtime took the call.
    Refused(Box<(&'static str, TaskError)>),
    Collected,
}

struct Live<T> {
    task: Arc<dyn Collect<T>>,
    pool: Arc<Pool>,
    /// See [`Admission::IfAwaited`].
    is_unadmitted: bool,
    /// The id of the work that is known to wait for it.
    watched_by: usize,
}

impl<T> Live<T> {
    fn work(&self) -> WorkRef {
        self.task.clone()
    }

    fn note_wait(&mut self) {
        if std::mem::take(&mut self.is_unadmitted) {
            self.pool.admit(&self.work());
        }
        let waiter = current::work_id();
        if waiter != self.watched_by {
            self.end_wait();
            self.watched_by = if self.pool.watch(&self.work()) {
                waiter
            } else {
                0
            };
        }
    }

    #[inline]
    fn end_wait(&mut self) {
        if std::mem::take(&mut self.watched_by) != 0 {
            self.pool.unwatch(self.task.head());
        }
    }

    #[inline]
    fn reject_if_unadmitted(&self) {
        if self.is_unadmitted {
            self.pool.reject(&self.work());
        }
    }
}

impl<T> TaskHandle<T> {
    #[inline]
    pub(super) fn submit(task: Arc<dyn Collect<T>>, pool: Arc<Pool>) -> Self {
        let admission = pool.submit(task.clone());
        let mut live = Live {
            task,
            pool,
            is_unadmitted: admission == Admission::IfAwaited,
            watched_by: 0,
        };
        if admission == Admission::RanHere && !live.task.has_result(None) {
            live.note_wait();
            block_on(poll_fn(|context| {
                if live.task.has_result(Some(context.waker())) {
                    Poll::Ready(())
                } else {
                    Poll::Pending
                }
            }));
            live.end_wait();
        }
        Self(Inner::Live(live))
    }

    /// For a task that fails before it is submitted.
    pub(super) fn failed(task: Arc<dyn Collect<T>>, pool: Arc<Pool>, error: TaskError) -> Self {
        let live = Live {
            task,
            pool,
            is_unadmitted: false,
            watched_by: 0,
        };
        live.pool.withdraw(&live.work(), error);
        Self(Inner::Live(live))
    }

    pub(super) fn refused(name: &'static str, error: TaskError) -> Self {
        Self(Inner::Refused(Box::new((name, error))))
    }

    /// Blocks this thread until the task has ended.
    ///
    /// # Errors
    ///
    /// If the task gave no value. A body's own `Err` is a value.
    pub fn wait(self) -> Result<T, TaskError> {
        let mut handle = self;
        if let Inner::Live(live) = &handle.0
            && let Poll::Ready(result) = live.task.poll_result(None)
        {
            handle.collected();
            return result;
        }
        block_on(handle)
    }

    /// Stops the task, unless it has ended. The handle then yields [`TaskError::Cancelled`].
    ///
    /// A queued task never starts, and an async body is dropped at its next await. A `fn` body that
    /// has started can't be stopped: it keeps its place in the pool until it returns.
    pub fn cancel(&self) {
        if let Inner::Live(live) = &self.0 {
            live.pool.stop(&live.work(), flag::CANCELLED);
        }
    }

    /// Whether the result is ready.
    pub fn is_finished(&self) -> bool {
        let Inner::Live(live) = &self.0 else {
            return true;
        };
        live.reject_if_unadmitted();
        live.task.has_result(None)
    }

    /// Calls `callback` with the result, on a thread that no pool needs.
    pub fn on_complete(mut self, callback: impl FnOnce(Result<T, TaskError>) + Send + 'static) {
        self.detach(Some(Box::new(callback)));
    }

    #[inline]
    fn collected(&mut self) {
        if let Inner::Live(mut live) = std::mem::replace(&mut self.0, Inner::Collected) {
            live.end_wait();
        }
    }

    #[inline]
    fn detach(&mut self, callback: Option<Callback<T>>) {
        match std::mem::replace(&mut self.0, Inner::Collected) {
            Inner::Live(mut live) => {
                live.end_wait();
                live.reject_if_unadmitted();
                live.task.detach(&live.pool, callback);
            }
            Inner::Refused(refusal) => match (callback, *refusal) {
                (Some(callback), (_, error)) => callback(Err(error)),
                (None, (name, error)) => log_refusal(name, error),
            },
            Inner::Collected => {}
        }
    }
}

fn log_refusal(name: &str, error: TaskError) {
    shielded(|| log::failure(&failure(name.into(), error.outcome(), error.into()), true));
}

impl<T> Unpin for TaskHandle<T> {}

impl<T> Future for TaskHandle<T> {
    type Output = Result<T, TaskError>;

    /// # Panics
    ///
    /// If it is polled again after it gave its result.
    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let polled = match &mut self.0 {
            Inner::Live(live) => {
                let polled = live.task.poll_result(Some(context.waker()));
                if polled.is_pending() {
                    live.note_wait();
                }
                polled
            }
            Inner::Refused(refusal) => Poll::Ready(Err(refusal.1.clone())),
            Inner::Collected => panic!("a `TaskHandle` was polled after it gave its result"),
        };
        if polled.is_ready() {
            self.collected();
        }
        polled
    }
}

impl<T> Drop for TaskHandle<T> {
    #[inline]
    fn drop(&mut self) {
        self.detach(None);
    }
}

impl<T> fmt::Debug for TaskHandle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TaskHandle").finish_non_exhaustive()
    }
}

//! The handle that a task call returns.

use std::cell::Cell;
use std::fmt;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker, ready};
use std::time::{Duration, Instant};

use super::delivery::{Callback, Collect, failure};
use crate::error::TaskError;
use crate::pending::block_on;
use crate::pool::hooks::shielded;
use crate::pool::work::{WorkRef, flag, phase};
use crate::pool::{Admission, Pool, current};
use crate::report::log;

/// A caller who collects a batch catches up with the pool again and again. Waking it each time
/// would cost the pool's thread more than this wait, in which that thread gets well ahead.
const LET_THE_POOL_GAIN: Duration = Duration::from_micros(5);

thread_local! {
    /// Whether the last result that this thread collected was there without a wait.
    static IN_A_BATCH: Cell<bool> = const { Cell::new(false) };
}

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
pub struct TaskHandle<T> {
    /// `None` if no runtime took the call, and once the result is collected.
    live: Option<Live<T>>,
    rare: Option<Box<Rare>>,
    has_waited: bool,
}

struct Live<T> {
    task: Arc<dyn Collect<T>>,
    pool: Arc<Pool>,
}

/// What most handles do without.
#[derive(Default)]
struct Rare {
    /// The task's name, and why no runtime took it.
    refusal: Option<(&'static str, TaskError)>,
    /// See [`Admission::IfAwaited`].
    is_unadmitted: bool,
    /// The id of the work that is known to wait for it.
    watched_by: Option<usize>,
}

impl<T> Live<T> {
    fn work(&self) -> WorkRef {
        self.task.clone()
    }
}

impl<T> TaskHandle<T> {
    #[inline(always)]
    pub(super) fn submit(task: Arc<dyn Collect<T>>, work: WorkRef, pool: Arc<Pool>) -> Self {
        let admission = pool.submit(work);
        let handle = Self {
            live: Some(Live { task, pool }),
            rare: None,
            has_waited: false,
        };
        if admission == Admission::Decided {
            handle
        } else {
            handle.follow_up(admission)
        }
    }

    #[cold]
    fn follow_up(mut self, admission: Admission) -> Self {
        if admission == Admission::IfAwaited {
            self.rare.get_or_insert_default().is_unadmitted = true;
        } else if !self.is_finished() {
            self.note_wait();
            block_on(poll_fn(|context| match &self.live {
                Some(live) if !live.task.has_result(Some(context.waker())) => Poll::Pending,
                _ => Poll::Ready(()),
            }));
            self.end_wait();
        }
        self
    }

    #[cold]
    pub(super) fn refused(name: &'static str, error: TaskError) -> Self {
        Self {
            live: None,
            rare: Some(Box::new(Rare {
                refusal: Some((name, error)),
                ..Rare::default()
            })),
            has_waited: false,
        }
    }

    fn note_wait(&mut self) {
        self.has_waited = true;
        let waiter = Some(current::work_id()).filter(|id| *id != 0);
        if self.rare.as_ref().map_or(waiter.is_none(), |rare| {
            rare.watched_by == waiter && !rare.is_unadmitted
        }) {
            return;
        }
        self.end_wait();
        let (Some(live), rare) = (&self.live, self.rare.get_or_insert_default()) else {
            return;
        };
        if std::mem::take(&mut rare.is_unadmitted) {
            live.pool.admit(&live.work());
        }
        rare.watched_by = waiter.filter(|_| live.pool.watch(&live.work()));
    }

    #[inline]
    fn end_wait(&mut self) {
        if let (Some(live), Some(rare)) = (&self.live, &mut self.rare)
            && rare.watched_by.take().is_some()
        {
            live.pool.unwatch(live.task.head());
        }
    }

    /// Blocks this thread until the task has ended.
    ///
    /// # Errors
    ///
    /// If the task gave no value. A body's own `Err` is a value.
    pub fn wait(mut self) -> Result<T, TaskError> {
        match self.collect(None) {
            Poll::Ready(result) => result,
            Poll::Pending => block_on(self),
        }
    }

    /// Stops the task, unless it has ended. The handle then yields [`TaskError::Cancelled`].
    ///
    /// A queued task never starts, and an async body is dropped at its next await. A `fn` body that
    /// has started can't be stopped: it keeps its place in the pool until it returns.
    pub fn cancel(&self) {
        if let Some(live) = &self.live {
            live.pool.stop(&live.work(), flag::CANCELLED);
        }
    }

    /// Whether the result is ready.
    pub fn is_finished(&self) -> bool {
        self.reject_if_unadmitted();
        self.live
            .as_ref()
            .is_none_or(|live| live.task.has_result(None))
    }

    /// Calls `callback` with the result, on a thread that no pool needs.
    pub fn on_complete(mut self, callback: impl FnOnce(Result<T, TaskError>) + Send + 'static) {
        self.detach(Some(Box::new(callback)));
    }

    fn reject_if_unadmitted(&self) {
        if let (Some(live), Some(rare)) = (&self.live, &self.rare)
            && rare.is_unadmitted
        {
            live.pool.reject(&live.work());
        }
    }

    #[inline]
    fn collect(&mut self, waker: Option<&Waker>) -> Poll<Result<T, TaskError>> {
        let Some(live) = &self.live else {
            let refusal = self.rare.take().and_then(|rare| rare.refusal);
            return Poll::Ready(Err(refusal
                .expect("a `TaskHandle` was polled after it gave its result")
                .1));
        };
        if live.task.head().phase() != phase::DONE && IN_A_BATCH.replace(false) {
            let start = Instant::now();
            while start.elapsed() < LET_THE_POOL_GAIN {
                std::hint::spin_loop();
            }
        }
        let result = ready!(live.task.poll_result(waker));
        IN_A_BATCH.set(!self.has_waited);
        self.end_wait();
        (self.live, self.rare) = (None, None);
        Poll::Ready(result)
    }

    fn detach(&mut self, callback: Option<Callback<T>>) {
        self.end_wait();
        self.reject_if_unadmitted();
        match (
            self.live.take(),
            self.rare.take().and_then(|rare| rare.refusal),
            callback,
        ) {
            (Some(live), _, callback) => live.task.detach(&live.pool, callback),
            (None, Some((_, error)), Some(callback)) => callback(Err(error)),
            (None, Some((name, error)), None) => log_refusal(name, error),
            (None, None, _) => {}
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
        let polled = self.collect(Some(context.waker()));
        if polled.is_pending() {
            self.note_wait();
        }
        polled
    }
}

impl<T> Drop for TaskHandle<T> {
    #[inline]
    fn drop(&mut self) {
        if self.rare.is_some()
            || self
                .live
                .as_ref()
                .is_some_and(|live| !live.task.head().let_go())
        {
            self.detach(None);
        }
    }
}

impl<T> fmt::Debug for TaskHandle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TaskHandle").finish_non_exhaustive()
    }
}

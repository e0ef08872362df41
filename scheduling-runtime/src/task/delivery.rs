//! How a task's result reaches its handle, its callback, or the error handler.

use std::any::Any;
use std::marker::PhantomData;
use std::sync::Arc;
use std::task::{Poll, Waker};

use super::cell::{Owner, Task};
use super::verdict::Verdict;
use crate::error::{BoxError, TaskError};
use crate::pool::Pool;
use crate::pool::work::{Head, Work, flag};
use crate::registry::TaskSite;
use crate::report::event::{Failure, Origin};
use crate::status::Outcome;
use crate::sync::Mutex;

pub(super) type Callback<T> = Box<dyn FnOnce(Result<T, TaskError>) + Send>;

/// Makes a body anew for each attempt.
pub(super) type Again<F> = Box<dyn FnMut() -> F + Send>;

enum Slot<T> {
    Awaited(Option<Waker>),
    CalledBack(Callback<T>),
    Value(T),
    Error(Box<TaskError>),
    Delivered,
}

impl<T> Slot<T> {
    #[inline]
    fn take_result(&mut self) -> Option<Result<T, TaskError>> {
        if !matches!(self, Self::Value(_) | Self::Error(_)) {
            return None;
        }
        match std::mem::replace(self, Self::Delivered) {
            Self::Value(value) => Some(Ok(value)),
            Self::Error(error) => Some(Err(*error)),
            _ => None,
        }
    }
}

pub(super) struct Delivery<T, V> {
    site: &'static TaskSite,
    slot: Mutex<Slot<T>>,
    verdict: PhantomData<fn(V)>,
}

/// A task, as its handle sees it.
pub(super) trait Collect<T>: Work {
    /// Takes the result, or leaves the waker if there is one.
    fn poll_result(&self, waker: Option<&Waker>) -> Poll<Result<T, TaskError>>;

    /// Like `poll_result`, but the result stays.
    fn has_result(&self, waker: Option<&Waker>) -> bool;

    /// The handle is gone: the result goes to `callback`, or else to nobody.
    fn detach(&self, pool: &Arc<Pool>, callback: Option<Callback<T>>);
}

impl<T: Send + 'static, V: Verdict<T>> Delivery<T, V> {
    #[inline]
    pub(super) fn new(site: &'static TaskSite) -> Self {
        Self {
            site,
            slot: Mutex::new(Slot::Awaited(None)),
            verdict: PhantomData,
        }
    }

    /// The first result counts. A later one is from a `fn` that outlived its timeout or `cancel`.
    #[inline]
    fn deliver(&self, head: &Head, pool: &Arc<Pool>, result: Result<T, TaskError>) {
        let mut slot = self.slot.lock();
        match &mut *slot {
            Slot::Awaited(waker) if !head.has(flag::UNWANTED) => {
                let waker = waker.take();
                *slot = result.map_or_else(|error| Slot::Error(Box::new(error)), Slot::Value);
                drop(slot);
                waker.into_iter().for_each(Waker::wake);
            }
            Slot::Awaited(_) | Slot::CalledBack(_) => {
                let callback = match std::mem::replace(&mut *slot, Slot::Delivered) {
                    Slot::CalledBack(callback) => Some(callback),
                    _ => None,
                };
                drop(slot);
                self.hand_on(pool, result, callback);
            }
            Slot::Value(_) | Slot::Error(_) | Slot::Delivered => {
                drop(slot);
                if matches!(result, Ok(_) | Err(TaskError::Panicked(_))) {
                    self.hand_on(pool, result, None);
                }
            }
        }
    }

    #[inline(always)]
    fn hand_on(
        &self,
        pool: &Arc<Pool>,
        result: Result<T, TaskError>,
        callback: Option<Callback<T>>,
    ) {
        match (callback, result) {
            (Some(callback), result) => pool
                .group
                .hooks
                .call_back("on_complete", move || callback(result)),
            (None, Err(error)) => report(pool, self.site, error.outcome(), error.into()),
            (None, Ok(value)) => {
                if let Some(error) = V::into_error(value) {
                    report(pool, self.site, Outcome::Failed, error);
                }
            }
        }
    }
}

pub(super) fn failure(name: Arc<str>, outcome: Outcome, error: BoxError) -> Failure {
    Failure {
        origin: Origin::Task,
        name,
        outcome,
        due: None,
        error,
    }
}

fn report(pool: &Pool, site: &TaskSite, outcome: Outcome, error: BoxError) {
    // Whoever cancelled it knows.
    if outcome == Outcome::Cancelled && error.downcast_ref() == Some(&TaskError::Cancelled) {
        return;
    }
    let name = if site.index().is_some() {
        site.name.into()
    } else {
        format!("{}::{}", pool.name, site.name).into()
    };
    pool.group.hooks.report(failure(name, outcome, error));
}

impl<F, V> Owner<F> for Delivery<F::Output, V>
where
    F: Future<Output: Send> + 'static,
    V: Verdict<F::Output>,
{
    fn name(&self) -> Arc<str> {
        self.site.name.into()
    }

    fn make_body(_: &Arc<Task<F, Self>>, _: u32, again: Option<&mut dyn Any>) -> Option<F> {
        again?.downcast_mut::<Again<F>>().map(|again| again())
    }

    fn failed(output: &F::Output) -> bool {
        V::failed(output)
    }

    fn into_error(output: F::Output) -> Option<BoxError> {
        V::into_error(output)
    }

    fn interrupt(&self, head: &Head, pool: &Arc<Pool>, verdict: Option<TaskError>) {
        if let Some(error) = verdict {
            self.deliver(head, pool, Err(error));
        }
    }

    #[inline]
    fn end(
        task: &Arc<Task<F, Self>>,
        pool: &Arc<Pool>,
        result: Result<F::Output, TaskError>,
        _: u32,
    ) {
        match result {
            // A value that nobody takes goes the same way whatever the slot holds.
            Ok(value) if task.head.has(flag::UNWANTED) => task.owner.hand_on(pool, Ok(value), None),
            result => task.owner.deliver(&task.head, pool, result),
        }
    }
}

impl<F, V> Collect<F::Output> for Task<F, Delivery<F::Output, V>>
where
    F: Future<Output: Send> + Send + 'static,
    V: Verdict<F::Output>,
{
    fn poll_result(&self, waker: Option<&Waker>) -> Poll<Result<F::Output, TaskError>> {
        let mut slot = self.owner.slot.lock();
        slot.take_result().map_or_else(
            || (leave_waker(&mut slot, waker), Poll::Pending).1,
            Poll::Ready,
        )
    }

    fn has_result(&self, waker: Option<&Waker>) -> bool {
        !leave_waker(&mut self.owner.slot.lock(), waker)
    }

    fn detach(&self, pool: &Arc<Pool>, callback: Option<Callback<F::Output>>) {
        let mut slot = self.owner.slot.lock();
        if let Some(result) = slot.take_result() {
            drop(slot);
            self.owner.hand_on(pool, result, callback);
        } else if matches!(*slot, Slot::Awaited(_)) {
            if callback.is_none() {
                self.head.set(flag::UNWANTED);
            }
            let _waker = std::mem::replace(
                &mut *slot,
                callback.map_or(Slot::Awaited(None), Slot::CalledBack),
            );
            drop(slot);
        }
    }
}

/// Whether the result is still to come.
fn leave_waker<T>(slot: &mut Slot<T>, waker: Option<&Waker>) -> bool {
    let Slot::Awaited(left) = slot else {
        return false;
    };
    if let Some(waker) =
        waker.filter(|waker| !left.as_ref().is_some_and(|left| left.will_wake(waker)))
    {
        *left = Some(waker.clone());
    }
    true
}

//! Turns a call of an `#[async_task]` function into a task on its pool.

use std::sync::Arc;

use tracing::Span;
use tracing::level_filters::LevelFilter;

use super::attempt::{Extras, MaybeExtras};
use super::cell::{Blocking, Task};
use super::delivery::{Again, Delivery};
use super::handle::TaskHandle;
use super::verdict::Verdict;
use crate::error::TaskError;
use crate::policy::Attempts;
use crate::pool::group::Route;
use crate::pool::{Pool, route};
use crate::registry::TaskSite;

/// Submits a `fn` body.
#[inline]
pub fn call_fn<V: Verdict<T>, T: Send + 'static>(
    site: &'static TaskSite,
    _: V,
    body: impl FnOnce() -> T + Send + 'static,
) -> TaskHandle<T> {
    // With one type for all bodies, a debug build compiles the task's code once per output type.
    #[cfg(debug_assertions)]
    let body: Box<dyn FnOnce() -> T + Send> = Box::new(body);
    call::<V, _>(site, route::find(site), true, Blocking::new(body))
}

/// Submits an `async fn` body.
#[inline]
pub fn call_future<V: Verdict<T>, T: Send + 'static>(
    site: &'static TaskSite,
    _: V,
    body: impl Future<Output = T> + Send + 'static,
) -> TaskHandle<T> {
    #[cfg(debug_assertions)]
    let body: std::pin::Pin<Box<dyn Future<Output = T> + Send>> = Box::pin(body);
    call::<V, _>(site, route::find(site), false, body)
}

/// Submits a `fn` body that may be tried again.
pub fn call_fn_again<V: Verdict<T>, T: Send + 'static>(
    site: &'static TaskSite,
    _: V,
    body: impl FnOnce() -> T + Clone + Send + 'static,
) -> TaskHandle<T> {
    call_again::<V, _>(site, true, Box::new(move || Blocking::new(body.clone())))
}

/// Submits an `async fn` body that may be tried again.
pub fn call_future_again<
    V: Verdict<T>,
    T: Send + 'static,
    F: Future<Output = T> + Send + 'static,
>(
    site: &'static TaskSite,
    _: V,
    body: impl FnOnce() -> F + Clone + Send + 'static,
) -> TaskHandle<T> {
    call_again::<V, _>(site, false, Box::new(move || body.clone()()))
}

#[inline]
pub(crate) fn call<V, F>(
    site: &'static TaskSite,
    route: Result<Route, TaskError>,
    blocks: bool,
    body: F,
) -> TaskHandle<F::Output>
where
    F: Future<Output: Send> + Send + 'static,
    V: Verdict<F::Output>,
{
    match route {
        Ok(Route { pool, attempts }) => {
            // A body that can't be made anew has one attempt.
            let attempts = attempts.map_or(Attempts::ONE, |attempts| Attempts {
                retries: 0,
                ..*attempts
            });
            let extras = Extras::capture(&pool, span(site, &pool), &attempts);
            submit::<V, F>(site, pool, blocks, Some(body), extras)
        }
        Err(error) => TaskHandle::refused(site.name, error),
    }
}

fn call_again<V, F>(site: &'static TaskSite, blocks: bool, again: Again<F>) -> TaskHandle<F::Output>
where
    F: Future<Output: Send> + Send + 'static,
    V: Verdict<F::Output>,
{
    match route::find(site) {
        Ok(Route { pool, attempts }) => {
            let attempts = attempts.map_or(Attempts::ONE, |attempts| *attempts);
            let extras =
                Extras::capture_in_full(&pool, span(site, &pool), attempts).map(|mut extras| {
                    extras.again = Some(Box::new(again));
                    Some(extras)
                });
            submit::<V, F>(site, pool, blocks, None, extras)
        }
        Err(error) => TaskHandle::refused(site.name, error),
    }
}

#[inline]
fn submit<V, F>(
    site: &'static TaskSite,
    pool: Arc<Pool>,
    blocks: bool,
    body: Option<F>,
    extras: Result<MaybeExtras, TaskError>,
) -> TaskHandle<F::Output>
where
    F: Future<Output: Send> + Send + 'static,
    V: Verdict<F::Output>,
{
    let (extras, error) = extras.map_or_else(|error| (None, Some(error)), |extras| (extras, None));
    let task = Task::new(blocks, Delivery::<F::Output, V>::new(site), body, extras);
    match error {
        None => TaskHandle::submit(task, pool),
        Some(error) => TaskHandle::failed(task, pool, error),
    }
}

#[inline]
fn span(site: &TaskSite, pool: &Pool) -> Span {
    if LevelFilter::current() == LevelFilter::OFF {
        Span::none()
    } else {
        child_span(site, pool)
    }
}

/// Where the task's own span is filtered out, its body still runs in the caller's.
fn child_span(site: &TaskSite, pool: &Pool) -> Span {
    tracing::info_span!(target: "scheduling", "task", name = site.name, pool = &*pool.name)
        .or_current()
}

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
    submit::<V, _>(site, prepare(site), true, Some(Blocking::new(body)))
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
    submit::<V, _>(site, prepare(site), false, Some(body))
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

/// Submits a body to a given pool.
#[inline]
pub(crate) fn call_on<V, F>(
    site: &'static TaskSite,
    pool: &Arc<Pool>,
    blocks: bool,
    body: F,
) -> TaskHandle<F::Output>
where
    F: Future<Output: Send> + Send + 'static,
    V: Verdict<F::Output>,
{
    let extras = Extras::capture(pool, span(site, pool), &Attempts::ONE);
    submit::<V, F>(site, (Some(Arc::clone(pool)), extras), blocks, Some(body))
}

fn call_again<V, F>(site: &'static TaskSite, blocks: bool, again: Again<F>) -> TaskHandle<F::Output>
where
    F: Future<Output: Send> + Send + 'static,
    V: Verdict<F::Output>,
{
    let prepared = route::find(site.index()).map_or((None, None), |Route { pool, attempts }| {
        let attempts = attempts.map_or(Attempts::ONE, |attempts| *attempts);
        let mut extras = Extras::capture_in_full(&pool, span(site, &pool), attempts);
        extras.again = Some(Box::new(again));
        (Some(pool), Some(extras))
    });
    submit::<V, F>(site, prepared, blocks, None)
}

/// The task's pool, if a runtime takes it, and its extras. The pair fits in registers.
type Prepared = (Option<Arc<Pool>>, MaybeExtras);

#[inline]
fn prepare(site: &TaskSite) -> Prepared {
    match route::find_plain(site.index()) {
        Some(pool) if LevelFilter::current() == LevelFilter::OFF && !pool.group.hooks.decorates => {
            (Some(pool), None)
        }
        _ => prepare_in_full(site),
    }
}

fn prepare_in_full(site: &TaskSite) -> Prepared {
    route::find(site.index()).map_or((None, None), |Route { pool, attempts }| {
        // A body that can't be made anew has one attempt.
        let attempts = attempts.map_or(Attempts::ONE, |attempts| Attempts {
            retries: 0,
            ..*attempts
        });
        let extras = Extras::capture(&pool, span(site, &pool), &attempts);
        (Some(pool), extras)
    })
}

#[inline(always)]
fn submit<V, F>(
    site: &'static TaskSite,
    (pool, extras): Prepared,
    blocks: bool,
    body: Option<F>,
) -> TaskHandle<F::Output>
where
    F: Future<Output: Send> + Send + 'static,
    V: Verdict<F::Output>,
{
    let Some(pool) = pool else {
        return TaskHandle::refused(
            site.name,
            route::find(site.index())
                .err()
                .unwrap_or(TaskError::NotStarted),
        );
    };
    let task = Task::new(blocks, Delivery::<F::Output, V>::new(site), body, extras);
    TaskHandle::submit(task.clone(), task, pool)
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

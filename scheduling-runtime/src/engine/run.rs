//! One run of a job, as work for its pool.

use std::any::Any;
use std::pin::Pin;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicI64};
use std::sync::{Arc, Weak};
use std::task::{Context, Poll, Waker};

use scheduling_time::Timestamp;
use tracing::Span;
use tracing::level_filters::LevelFilter;

use super::history::Past;
use crate::clock::Clock;
use crate::context::{JobContext, Run};
use crate::error::{BoxError, TaskError};
use crate::job::{Called, JobBody};
use crate::nanos::{self, NEVER, Nanos, Now};
use crate::policy::Policy;
use crate::pool::Pool;
use crate::pool::hooks::shielded;
use crate::pool::work::{Head, WorkRef, flag};
use crate::registry::JobFuture;
use crate::report::event::{Event, Failure, Origin};
use crate::report::text::with_causes;
use crate::scheduler::JobId;
use crate::state::States;
use crate::status::Outcome;
use crate::sync::Mutex;
use crate::task::attempt::{Extras, MaybeExtras};
use crate::task::cell::{Owner, Task};
use crate::trigger::Trigger;

/// Takes the end of each run.
pub(super) trait Supervisor: Send + Sync {
    fn run_ended(&self, run: &Arc<RunTask>, past: Past);
}

/// What all the jobs of a runtime share.
pub(super) struct Commons {
    pub(super) states: Mutex<States>,
    pub(super) stopping: AtomicBool,
    pub(super) supervisor: Weak<dyn Supervisor>,
}

/// How a job runs. Jobs that are alike share one.
pub(super) struct Setup {
    pub(super) pool: Arc<Pool>,
    pub(super) policy: Policy,
    /// Whether it came from an attribute.
    pub(super) declared: bool,
    pub(super) disabled: bool,
    /// The triggers of an annotated job that is switched off.
    pub(super) dormant: Vec<Trigger>,
    pub(super) commons: Arc<Commons>,
}

pub(super) type RunTask = Task<Attempt, JobRun>;

pub(super) struct JobRun {
    pub(super) id: JobId,
    pub(super) name: Arc<str>,
    pub(super) setup: Arc<Setup>,
    due: Nanos,
    pub(super) queued: Now,
    /// By the monotonic clock; [`NEVER`] until it has started.
    started: AtomicI64,
    /// Let go at the end of the run, so that whoever frees the run later runs no user's destructor.
    body: Mutex<Option<Arc<dyn JobBody>>>,
    rare: Mutex<Option<Box<Rare>>>,
}

/// What most runs do without.
#[derive(Default)]
struct Rare {
    fence: Option<u64>,
    /// Those who wait in `cancelled()`.
    wakers: Vec<Waker>,
    /// Why it was cancelled, unless that was at the application's wish.
    cause: Option<String>,
    /// The end that was reported while a `fn` body went on.
    verdict: Option<TaskError>,
    has_ended: bool,
}

impl JobRun {
    pub(super) fn task(
        id: JobId,
        body: &Arc<dyn JobBody>,
        setup: &Arc<Setup>,
        due: Nanos,
        fence: Option<u64>,
        now: Now,
    ) -> Arc<RunTask> {
        let run = Self {
            id,
            name: Arc::clone(body.name()),
            body: Mutex::new(Some(Arc::clone(body))),
            setup: Arc::clone(setup),
            due,
            started: AtomicI64::new(NEVER),
            queued: now,
            rare: Mutex::new(fence.map(|fence| {
                Box::new(Rare {
                    fence: Some(fence),
                    ..Rare::default()
                })
            })),
        };
        Task::new(body.blocks(), run, None, None)
    }

    /// Tells runs apart for as long as they live.
    pub(super) fn key(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    pub(super) fn has_started(&self) -> bool {
        self.started.load(Relaxed) != NEVER
    }

    pub(super) fn fence(&self) -> Option<u64> {
        self.rare.lock().as_ref()?.fence
    }

    /// Stops the run. With a `cause`, that is a failure.
    pub(super) fn cancel(task: &Arc<RunTask>, cause: Option<String>) {
        task.owner.rare.lock().get_or_insert_default().cause = cause;
        task.owner
            .setup
            .pool
            .stop(&(task.clone() as WorkRef), flag::CANCELLED);
    }

    fn span(&self) -> Span {
        if LevelFilter::current() == LevelFilter::OFF {
            return Span::none();
        }
        let (name, pool, due) = (
            &*self.name,
            &*self.setup.pool.name,
            nanos::to_timestamp(self.due),
        );
        tracing::info_span!(target: "scheduling", parent: None, "job", name, pool, %due, fence = self.fence())
    }

    fn report(&self, outcome: Outcome, error: BoxError) {
        let (name, due) = (Arc::clone(&self.name), Some(nanos::to_timestamp(self.due)));
        self.setup.pool.group.hooks.report(Failure {
            origin: Origin::Job,
            name,
            outcome,
            due,
            error,
        });
    }

    /// Reports an end that the body did not choose, unless the application asked for it.
    fn report_stop(&self, error: &TaskError, cause: Option<&str>) {
        match (error, cause) {
            (TaskError::Cancelled, None) => {}
            (TaskError::Cancelled, Some(cause)) => self.report(Outcome::Cancelled, cause.into()),
            _ => self.report(error.outcome(), error.clone().into()),
        }
    }

    /// Reports the failure, if this is one, and gives the outcome with its text.
    fn judge(
        &self,
        result: Result<Result<(), BoxError>, TaskError>,
    ) -> (Outcome, Option<Arc<str>>) {
        let (mut verdict, mut cause, mut wakers) = (None, None, Vec::new());
        if let Some(rare) = &mut *self.rare.lock() {
            rare.has_ended = true;
            // The wakers may hold this very run.
            (verdict, cause, wakers) = (
                rare.verdict.take(),
                rare.cause.take(),
                std::mem::take(&mut rare.wakers),
            );
        }
        drop(wakers);
        let own_end = match result {
            Ok(Ok(())) => (Outcome::Succeeded, None),
            Ok(Err(error)) => {
                let text = with_causes(&*error).into();
                self.report(Outcome::Failed, error);
                (Outcome::Failed, Some(text))
            }
            Err(error) => {
                if verdict.is_none() || matches!(error, TaskError::Panicked(_)) {
                    self.report_stop(&error, cause.as_deref());
                }
                verdict.get_or_insert(error);
                (Outcome::Failed, None)
            }
        };
        verdict.map_or(own_end, |error| {
            let text = cause
                .filter(|_| error == TaskError::Cancelled)
                .unwrap_or_else(|| with_causes(&error));
            (error.outcome(), Some(text.into()))
        })
    }
}

/// One attempt of a job's body.
pub(super) enum Attempt {
    Ended(Option<Result<(), BoxError>>),
    Async(JobFuture),
}

impl Future for Attempt {
    type Output = Result<(), BoxError>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        match &mut *self {
            Self::Ended(result) => result.take().map_or(Poll::Pending, Poll::Ready),
            Self::Async(future) => future.as_mut().poll(context),
        }
    }
}

impl Owner<Attempt> for JobRun {
    fn name(&self) -> Arc<str> {
        Arc::clone(&self.name)
    }

    fn prepare(&self, pool: &Arc<Pool>) -> MaybeExtras {
        self.started.store(pool.group.clock.mono(), Relaxed);
        pool.group.hooks.emit(|| Event::Started {
            job: Owner::name(self),
            due: nanos::to_timestamp(self.due),
        });
        let mut span = Span::none();
        shielded(|| span = self.span());
        Extras::capture(pool, span, &self.setup.policy.attempts)
    }

    fn make_body(task: &Arc<RunTask>, number: u32, _: Option<&mut dyn Any>) -> Option<Attempt> {
        let body = task.owner.body.lock().clone()?;
        Some(match body.call(JobContext::of(task.clone(), number)) {
            Called::Returned(result) => Attempt::Ended(Some(result)),
            Called::Future(future) => Attempt::Async(future),
        })
    }

    fn failed(output: &Result<(), BoxError>) -> bool {
        output.is_err()
    }

    fn into_error(output: Result<(), BoxError>) -> Option<BoxError> {
        output.err()
    }

    fn interrupt(&self, _: &Head, _: &Arc<Pool>, verdict: Option<TaskError>) {
        let mut rare = self.rare.lock();
        let state = rare.get_or_insert_default();
        let wakers = std::mem::take(&mut state.wakers);
        let verdict = verdict.filter(|_| state.verdict.is_none() && !state.has_ended);
        let cause = state.cause.clone();
        state.verdict = state.verdict.take().or(verdict.clone());
        drop(rare);
        verdict.inspect(|error| self.report_stop(error, cause.as_deref()));
        wakers.into_iter().for_each(Waker::wake);
    }

    fn end(
        task: &Arc<RunTask>,
        pool: &Arc<Pool>,
        result: Result<Result<(), BoxError>, TaskError>,
        attempts: u32,
    ) {
        let (run, clock) = (&task.owner, &pool.group.clock);
        let mut past = Past {
            due: run.due,
            attempts,
            ..Past::default()
        };
        (past.started, past.duration, past.attempts) = match run.started.load(Relaxed) {
            NEVER => (clock.wall(), 0, 0),
            started => (
                run.queued.wall + (started - run.queued.mono),
                clock.mono() - started,
                attempts,
            ),
        };
        // An error's `Display` is a user's code, and the schedule must go on whatever it does.
        let mut judged = (Outcome::Failed, None);
        shielded(|| judged = run.judge(result));
        past.set_end(judged.0, judged.1, None);
        let body = run.body.lock().take();
        shielded(|| drop(body));
        if let Some(supervisor) = run.setup.commons.supervisor.upgrade() {
            supervisor.run_ended(task, past);
        }
    }
}

impl Run for RunTask {
    fn job(&self) -> &str {
        &self.owner.name
    }

    fn due(&self) -> Timestamp {
        nanos::to_timestamp(self.owner.due)
    }

    fn clock(&self) -> Option<&Clock> {
        Some(&self.owner.setup.pool.group.clock)
    }

    fn fence(&self) -> Option<u64> {
        self.owner.fence()
    }

    fn states(&self) -> Option<&Mutex<States>> {
        Some(&self.owner.setup.commons.states)
    }

    fn is_cancelled(&self, attempt: u32, waker: Option<&Waker>) -> bool {
        if let Some(waker) = waker {
            let mut rare = self.owner.rare.lock();
            let Rare {
                wakers, has_ended, ..
            } = &mut **rare.get_or_insert_default();
            if !*has_ended
                && !wakers
                    .iter()
                    .rev()
                    .take(8)
                    .any(|left| left.will_wake(waker))
            {
                wakers.push(waker.clone());
            }
        }
        self.head.stopped().is_some()
            || self.head.timed_out.load(SeqCst) >= attempt
            || self.owner.setup.commons.stopping.load(SeqCst)
    }
}

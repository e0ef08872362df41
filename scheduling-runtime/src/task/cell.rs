//! A body, its pool's bookkeeping and its owner's, in one allocation.
//!
//! That takes an `unsafe` step, pinning the body in place. It is sound because:
//!
//! 1. A `Task` is made only by [`Task::new`], inside an `Arc`, and nothing takes it out of there.
//! 2. `Stage::body` is private to this file, and is reached only through [`Stage::project`].
//! 3. Neither type implements `Drop`, so the body is dropped where it lies.
#![allow(unsafe_code)]

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};

use super::attempt::{self, Extras, MaybeExtras};
use crate::error::{BoxError, TaskError};
use crate::pool::hooks::shielded;
use crate::pool::work::{Head, Turn, Work, WorkRef, flag};
use crate::pool::{Pool, current};
use crate::sync::Mutex;

/// Whoever started a body, and takes its result.
pub(crate) trait Owner<F: Future>: Send + Sync + Sized + 'static {
    fn name(&self) -> Arc<str>;

    /// Called on the pool, before the first attempt of a task that was made with nothing.
    fn prepare(&self, _pool: &Arc<Pool>) -> MaybeExtras {
        None
    }

    /// The body for the attempt of this number. `again` is what the extras were given for that.
    fn make_body(
        task: &Arc<Task<F, Self>>,
        number: u32,
        again: Option<&mut dyn std::any::Any>,
    ) -> Option<F>;

    fn failed(output: &F::Output) -> bool;

    fn into_error(output: F::Output) -> Option<BoxError>;

    /// See [`Work::interrupt`].
    fn interrupt(&self, head: &Head, pool: &Arc<Pool>, verdict: Option<TaskError>);

    /// Called once, after the body is dropped.
    fn end(
        task: &Arc<Task<F, Self>>,
        pool: &Arc<Pool>,
        result: Result<F::Output, TaskError>,
        attempts: u32,
    );
}

pub(crate) struct Task<F, O> {
    pub(crate) head: Head,
    pub(crate) owner: O,
    stage: Mutex<Stage<F>>,
}

struct Stage<F> {
    body: Option<F>,
    extras: MaybeExtras,
}

impl<F> Stage<F> {
    #[inline]
    fn project(&mut self) -> (Pin<&mut Option<F>>, &mut MaybeExtras) {
        // SAFETY: the body never moves; see the invariants at the top.
        (
            unsafe { Pin::new_unchecked(&mut self.body) },
            &mut self.extras,
        )
    }
}

impl<F, O> Task<F, O>
where
    F: Future + Send + 'static,
    O: Owner<F>,
{
    #[inline(always)]
    pub(crate) fn new(blocks: bool, owner: O, body: Option<F>, extras: MaybeExtras) -> Arc<Self> {
        let head = Head::new(blocks, current::lineage());
        // `Arc::new` would build it on the stack and copy it, which is a tenth of a task's cost.
        let place = Arc::<Self>::new_uninit();
        let task = Self {
            head,
            owner,
            stage: Mutex::new(Stage { body, extras }),
        };
        // SAFETY: this is the only reference to a fresh allocation of the right type, and it is
        // written in full before it is taken as initialised.
        unsafe {
            Arc::as_ptr(&place).cast::<Self>().cast_mut().write(task);
            place.assume_init()
        }
    }

    /// Gives the body one turn. `None` if it is pending.
    #[inline(always)]
    fn poll(
        self: &Arc<Self>,
        pool: &Arc<Pool>,
        stage: &mut Stage<F>,
    ) -> Option<Result<F::Output, TaskError>> {
        let (mut body, extras) = stage.project();
        if body.is_none() && extras.is_none() && self.head.stopped().is_none() {
            *extras = self.owner.prepare(pool);
        }
        let mut again = None;
        let mut number = 1;
        if let Some(extras) = extras {
            extras.begin(pool, &|| Arc::clone(self) as WorkRef);
            (number, again) = (extras.number(), extras.again.take());
        }
        let own_waker = (!self.head.has(flag::BLOCKS)).then(|| Waker::from(Arc::clone(self)));
        let mut context = Context::from_waker(own_waker.as_ref().unwrap_or(Waker::noop()));
        let mut output = None;
        let turn = attempt::run_turn(&self.head, extras, || {
            if body.is_none() {
                body.set(O::make_body(
                    self,
                    number,
                    again.as_deref_mut().map(|again| again as _),
                ));
            }
            if let Some(Poll::Ready(ready)) = body
                .as_mut()
                .as_pin_mut()
                .map(|body| body.poll(&mut context))
            {
                output = Some(ready);
            }
        });
        if let Some(extras) = extras {
            extras.again = again;
        }
        if turn.is_ok() && output.is_none() {
            return None;
        }
        shielded(|| body.set(None));
        match turn {
            Ok(()) => output.map(Ok),
            Err(error) => {
                shielded(|| drop(output));
                Some(Err(error))
            }
        }
    }

    #[inline(always)]
    fn finish(
        self: &Arc<Self>,
        pool: &Arc<Pool>,
        result: Result<F::Output, TaskError>,
        extras: MaybeExtras,
    ) {
        shielded(|| {
            let (_in_span, attempts) = extras.map_or((None, 1), Extras::close);
            O::end(self, pool, result, attempts);
        });
    }
}

impl<F, O> Work for Task<F, O>
where
    F: Future + Send + 'static,
    O: Owner<F>,
{
    #[inline]
    fn head(&self) -> &Head {
        &self.head
    }

    fn name(&self) -> Arc<str> {
        self.owner.name()
    }

    fn turn(self: Arc<Self>, pool: &Arc<Pool>) -> Turn {
        let mut stage = self.stage.lock();
        let Some(result) = self.poll(pool, &mut stage) else {
            drop(stage);
            return self.head.suspend(pool);
        };
        let retries = |extras: &&mut Extras| {
            extras.may_retry(&self.head) && result.as_ref().map_or(true, O::failed)
        };
        if let Some(extras) = stage.extras.as_deref_mut().filter(retries) {
            let mut error = None;
            shielded(|| error = result.map_or_else(|error| Some(error.into()), O::into_error));
            let work: WorkRef = self.clone();
            let alarm_is_set = extras.back_off(
                pool,
                work.clone(),
                &error.unwrap_or_else(|| "failed".into()),
            );
            drop(stage);
            return attempt::after_backing_off(pool, &work, alarm_is_set);
        }
        let extras = stage.extras.take();
        drop(stage);
        pool.ending(&self.head);
        self.finish(pool, result, extras);
        Turn::Ended
    }

    fn refuse(self: Arc<Self>, pool: &Arc<Pool>, error: TaskError) {
        let mut stage = self.stage.lock();
        let (mut body, extras) = stage.project();
        let extras = extras.take();
        shielded(|| body.set(None));
        drop(stage);
        self.finish(pool, Err(error), extras);
    }

    fn interrupt(&self, pool: &Arc<Pool>, verdict: Option<TaskError>) {
        self.owner.interrupt(&self.head, pool, verdict);
    }
}

impl<F, O> Wake for Task<F, O>
where
    F: Future + Send + 'static,
    O: Owner<F>,
{
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        if let Some(pool) = self.head.wake() {
            pool.resume(self.clone());
        }
    }
}

/// A `fn` body, as a future that is ready when it is first polled.
pub(crate) struct Blocking<C>(Option<C>);

impl<C> Blocking<C> {
    pub(crate) fn new(call: C) -> Self {
        Self(Some(call))
    }
}

impl<C> Unpin for Blocking<C> {}

impl<T, C: FnOnce() -> T> Future for Blocking<C> {
    type Output = T;

    #[inline]
    fn poll(mut self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<T> {
        self.0
            .take()
            .map_or(Poll::Pending, |call| Poll::Ready(call()))
    }
}

//! What surrounds each turn of a body: its span, decorators, panic capture, timeout and retries.
//!
//! Nothing here is generic, so an application compiles it once, however many tasks it has.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use tracing::Span;
use tracing::span::EnteredSpan;

use crate::clock::{Alarm, Urgency};
use crate::error::{BoxError, TaskError};
use crate::policy::Attempts;
use crate::pool::Pool;
use crate::pool::hooks::{Decoration, shielded};
use crate::pool::work::{Head, Turn, WorkRef, flag};
use crate::report::event::Event;
use crate::report::log;
use crate::report::text::{panic_message, with_causes};
use crate::sync::atomic::Ordering::SeqCst;

/// What only some bodies have. The others don't pay for it.
pub(crate) struct Extras {
    span: Span,
    /// If a decorator panicked, the body must not run: it would be in the wrong context.
    decorations: Result<Vec<Decoration>, TaskError>,
    attempts: Attempts,
    /// The number of the latest attempt, from 1.
    number: u32,
    in_attempt: bool,
    /// The attempt's timeout, or the end of the backoff.
    alarm: Option<Alarm>,
    /// Makes a task's body anew.
    pub(super) again: Option<Box<dyn Any + Send>>,
}

pub(crate) type MaybeExtras = Option<Box<Extras>>;

impl Extras {
    /// `None` if the body needs none.
    #[inline]
    pub(crate) fn capture(pool: &Pool, span: Span, attempts: &Attempts) -> MaybeExtras {
        let is_plain = attempts.timeout.is_none() && attempts.retries == 0 && span.is_none();
        (!is_plain || pool.group.hooks.decorates)
            .then(|| Self::capture_in_full(pool, span, *attempts))
    }

    /// Captures the decorators' context on this thread.
    pub(super) fn capture_in_full(pool: &Pool, span: Span, attempts: Attempts) -> Box<Self> {
        let hooks = &pool.group.hooks;
        let capture = || {
            hooks
                .user()
                .decorators
                .iter()
                .map(|capture| capture())
                .collect()
        };
        let decorations = if hooks.decorates {
            guard(capture)
        } else {
            Ok(Vec::new())
        };
        Box::new(Self {
            span,
            decorations,
            attempts,
            number: 0,
            in_attempt: false,
            alarm: None,
            again: None,
        })
    }

    pub(super) fn number(&self) -> u32 {
        self.number
    }

    /// Lets the timeout and the arguments go, before the result is known. Gives the span, entered for
    /// the report, and the number of attempts.
    pub(super) fn close(mut self: Box<Self>) -> (Option<EnteredSpan>, u32) {
        let closed = (
            Some(std::mem::replace(&mut self.span, Span::none()).entered()),
            self.number,
        );
        shielded(|| drop(self));
        closed
    }

    pub(super) fn may_retry(&self, head: &Head) -> bool {
        self.number <= self.attempts.retries
            && self.number < u32::MAX
            && self.decorations.is_ok()
            && head.stopped().is_none()
    }

    pub(super) fn begin(&mut self, pool: &Arc<Pool>, work: &dyn Fn() -> WorkRef) {
        if self.in_attempt {
            return;
        }
        self.in_attempt = true;
        self.number += 1;
        let (number, is_last) = (self.number, self.number > self.attempts.retries);
        self.alarm = self.attempts.timeout.and_then(|timeout| {
            let (clock, pool, work) = (&pool.group.clock, Arc::clone(pool), work());
            if clock.is_virtual() {
                work.head().set(flag::TIMED);
                work.head().clear(flag::HUNG);
            }
            clock.alarm(clock.after(timeout), Urgency::Exact, move || {
                time_out(&pool, &work, number, is_last)
            })
        });
    }

    /// Gives up the slot, and queues the work again when its backoff is over. False if
    /// the alarm for that rang too soon to do it.
    pub(super) fn back_off(&mut self, pool: &Arc<Pool>, work: WorkRef, error: &BoxError) -> bool {
        let (attempt, delay) = (self.number, self.attempts.delay_after(self.number));
        shielded(|| {
            let (name, error) = (work.name(), with_causes(&**error));
            self.span
                .in_scope(|| log::retrying(&name, attempt, delay, &error));
            pool.group.hooks.emit(|| Event::Retrying {
                name,
                attempt,
                delay,
                error,
            });
        });
        self.in_attempt = false;
        let (clock, home, later) = (&pool.group.clock, Arc::clone(pool), Arc::clone(&work));
        // The alarm comes first, since a test's clock moves on as soon as the work is at rest.
        self.alarm = clock.alarm(clock.after(delay), Urgency::Exact, move || {
            home.retry(&later)
        });
        pool.back_off(work.head());
        self.alarm.as_ref().is_some_and(Alarm::is_set)
    }
}

/// Finishes a turn that ended in [`Extras::back_off`], once the body's lock is released.
pub(super) fn after_backing_off(pool: &Arc<Pool>, work: &WorkRef, alarm_is_set: bool) -> Turn {
    if let Some(error) = work.head().stopped() {
        pool.withdraw(work, error);
    } else if !alarm_is_set {
        pool.retry(work);
    }
    Turn::BackedOff
}

fn time_out(pool: &Arc<Pool>, work: &WorkRef, attempt: u32, is_last: bool) {
    work.head().timed_out.fetch_max(attempt, SeqCst);
    let is_on_a_thread = pool.interrupt(work, is_last.then_some(TaskError::TimedOut));
    if is_on_a_thread && !is_last {
        let warning = format!(
            "`{}` timed out in attempt {attempt}; the next one waits for it to return",
            work.name()
        );
        pool.group
            .hooks
            .off_the_clock(move || log::warning(&warning));
    }
}

#[inline(always)]
fn guard<T>(body: impl FnOnce() -> T) -> Result<T, TaskError> {
    catch_unwind(AssertUnwindSafe(body)).map_err(panicked)
}

#[cold]
fn panicked(panic: Box<dyn Any + Send>) -> TaskError {
    let message = panic_message(&*panic);
    shielded(|| drop(panic));
    TaskError::Panicked(message)
}

/// Calls `poll` once, unless the attempt is over. An error ends the attempt.
#[inline(always)]
pub(super) fn run_turn(
    head: &Head,
    extras: &mut MaybeExtras,
    mut poll: impl FnMut(),
) -> Result<(), TaskError> {
    if let Some(error) = head.stopped() {
        return Err(error);
    }
    match extras {
        None => guard(poll),
        Some(extras) => run_turn_in_full(head, extras, &mut poll),
    }
}

fn run_turn_in_full(head: &Head, extras: &Extras, poll: &mut dyn FnMut()) -> Result<(), TaskError> {
    let has_timed_out = || head.timed_out.load(SeqCst) >= extras.number;
    if has_timed_out() && !head.has(flag::BLOCKS) {
        return Err(TaskError::TimedOut);
    }
    let decorations = extras.decorations.as_ref().map_err(TaskError::clone)?;
    let mut outcome = None;
    let mut poll_once = || _ = outcome.get_or_insert_with(|| guard(&mut *poll));
    let decorated = guard(|| {
        extras
            .span
            .in_scope(|| decorate(decorations, &mut poll_once))
    });
    match (outcome, decorated) {
        (None, Err(panic)) => Err(panic),
        (None, Ok(())) => Err(TaskError::Panicked(
            "a decorator did not run the body".to_owned(),
        )),
        // A `fn` that watches its flag returns early, with its work undone.
        (Some(Ok(())), _)
            if head.has(flag::BLOCKS) && has_timed_out() && extras.may_retry(head) =>
        {
            Err(TaskError::TimedOut)
        }
        // What the body did stands, whatever a decorator did afterwards.
        (Some(outcome), _) => outcome,
    }
}

fn decorate(decorations: &[Decoration], poll: &mut dyn FnMut()) {
    match decorations {
        [] => poll(),
        [outer, inner @ ..] => outer(&mut || decorate(inner, poll)),
    }
}

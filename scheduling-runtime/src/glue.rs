//! The traits that let generated code call a user's function without knowing its types.

use std::any::type_name;
use std::fmt::{Debug, Display};
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::Arc;

use crate::__private::{ErrIntoBox, NeverFails, Verdict, state};
use crate::error::BoxError;
use crate::registry::{JobFuture, StateNeed};
use crate::{JobContext, State, TaskHandle};

/// A type that a job can take.
#[diagnostic::on_unimplemented(
    message = "a job can't take `{Self}`, since the scheduler has none to pass",
    label = "not `State<T>` or `JobContext`",
    note = "take `State<T>` by value, and give the `T` to `runtime::builder().state(..)`"
)]
pub trait JobParameter: Sized {
    /// What `start` must find among the state.
    fn need() -> Option<StateNeed>;

    /// The argument for this run.
    ///
    /// # Errors
    ///
    /// If the state is missing.
    fn take(run: &JobContext) -> Result<Self, BoxError>;
}

#[diagnostic::do_not_recommend]
impl JobParameter for JobContext {
    fn need() -> Option<StateNeed> {
        None
    }

    fn take(run: &JobContext) -> Result<Self, BoxError> {
        Ok(run.clone())
    }
}

#[diagnostic::do_not_recommend]
impl<T: Send + Sync + 'static> JobParameter for State<T> {
    fn need() -> Option<StateNeed> {
        Some(StateNeed::of::<T>())
    }

    fn take(run: &JobContext) -> Result<Self, BoxError> {
        state(run)
    }
}

/// The `self` of a scheduled method.
pub struct Receiver<T>(PhantomData<T>);

impl<T: Send + Sync + 'static> Receiver<T> {
    /// What `start` must find among the state.
    pub fn need() -> Option<StateNeed> {
        State::<T>::need()
    }

    /// The value given to `builder.state`.
    ///
    /// # Errors
    ///
    /// If there is none.
    pub fn take(run: &JobContext) -> Result<Arc<T>, BoxError> {
        state(run).map(State::into_arc)
    }
}

/// A type that a job can return.
#[diagnostic::on_unimplemented(
    message = "a job can't return `{Self}`",
    label = "not `()`, or a `Result` whose error converts into `scheduling::BoxError`",
    note = "`anyhow::Error`, `String` and any `Error + Send + Sync` convert; `Box<dyn Error>` does not",
    note = "to run a future, write `async fn`"
)]
pub trait JobOutput {
    /// Whether the run failed, and why.
    ///
    /// # Errors
    ///
    /// If the job returned one.
    fn into_result(self) -> Result<(), BoxError>;
}

#[diagnostic::do_not_recommend]
impl JobOutput for () {
    fn into_result(self) -> Result<(), BoxError> {
        Ok(())
    }
}

#[diagnostic::do_not_recommend]
impl<T, E: Into<BoxError>> JobOutput for Result<T, E> {
    fn into_result(self) -> Result<(), BoxError> {
        self.map(drop).map_err(Into::into)
    }
}

/// Boxes one attempt of an async job.
pub fn job_future(
    attempt: impl Future<Output = Result<(), BoxError>> + Send + 'static,
) -> JobFuture {
    Box::pin(attempt)
}

/// Gives its type to a task that has already been refused with a compile error.
pub fn refused<T>(_: impl Future<Output = T>) -> TaskHandle<T> {
    unreachable!("only generated beside a compile error")
}

/// The verdict on a `Result` whose error can only be displayed.
pub struct ErrDisplay;

/// The verdict on a `Result` whose error is only `Debug`.
pub struct ErrDebug;

/// The verdict on a `Result` whose error can't be printed at all.
pub struct ErrOpaque;

macro_rules! verdict_in_words {
    ($verdict:ty, $bound:path, $words:expr) => {
        impl<T, E: $bound> Verdict<Result<T, E>> for $verdict {
            fn failed(output: &Result<T, E>) -> bool {
                output.is_err()
            }

            fn into_error(output: Result<T, E>) -> Option<BoxError> {
                output.err().map($words).map(BoxError::from)
            }
        }
    };
}

verdict_in_words!(ErrDisplay, Display, |error| error.to_string());
verdict_in_words!(ErrDebug, Debug, |error| format!("{error:?}"));
verdict_in_words!(ErrOpaque, Sized, |_| format!(
    "an error of type `{}`",
    type_name::<E>()
));

/// Offers the verdict `V` on a task's output `T`, and derefs to the next best.
///
/// A method call follows `Deref` until it finds a type whose bounds hold, so `.verdict()` yields
/// the first verdict that fits. That goes by the type itself, whatever alias it was written under.
pub struct Probe<T, V, Next> {
    output: PhantomData<fn() -> T>,
    verdict: fn() -> V,
    next: Next,
}

impl<T, V, Next> Probe<T, V, Next> {
    #[inline]
    fn new(verdict: fn() -> V, next: Next) -> Self {
        Self {
            output: PhantomData,
            verdict,
            next,
        }
    }
}

impl<T, V: Verdict<T>, Next> Probe<T, V, Next> {
    /// The verdict to pass to the runtime.
    #[inline]
    pub fn verdict(&self) -> V {
        (self.verdict)()
    }
}

impl<T, V, Next> Deref for Probe<T, V, Next> {
    type Target = Next;

    #[inline]
    fn deref(&self) -> &Next {
        &self.next
    }
}

/// Every verdict, from the one that keeps most of an error to the one for no error.
type Verdicts<T> = Probe<
    T,
    ErrIntoBox,
    Probe<T, ErrDisplay, Probe<T, ErrDebug, Probe<T, ErrOpaque, Probe<T, NeverFails, ()>>>>,
>;

#[inline]
fn verdicts<T>() -> Verdicts<T> {
    let opaque = Probe::new(|| ErrOpaque, Probe::new(|| NeverFails, ()));
    Probe::new(
        || ErrIntoBox,
        Probe::new(|| ErrDisplay, Probe::new(|| ErrDebug, opaque)),
    )
}

/// Probes what a closure returns.
#[inline]
pub fn probe_fn<T>(_: &impl FnOnce() -> T) -> Verdicts<T> {
    verdicts()
}

/// Probes what a future yields.
#[inline]
pub fn probe_future<T>(_: &impl Future<Output = T>) -> Verdicts<T> {
    verdicts()
}

/// Probes what the future of a closure yields.
#[inline]
pub fn probe_future_fn<F: Future>(_: &impl FnOnce() -> F) -> Verdicts<F::Output> {
    verdicts()
}

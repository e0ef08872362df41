//! What a job's body knows about its run.

use std::fmt;
use std::future::poll_fn;
use std::sync::{Arc, LazyLock};
use std::task::{Poll, Waker};
use std::time::Duration;

use scheduling_time::Timestamp;

use crate::clock::{Clock, Urgency};
use crate::error::BoxError;
use crate::pending::Pending;
use crate::sleep::Sleep;
use crate::state::{State, States};
use crate::sync::Mutex;

/// The run that a job's body is in.
///
/// ```
/// use std::time::Duration;
/// use scheduling::{JobContext, scheduled};
///
/// #[scheduled(cron = "0 0 3 * * *", zone = "UTC", timeout = "1h")]
/// async fn export(run: JobContext) {
///     for page in 0..100 {
///         if run.is_cancelled() {
///             return;
///         }
///         println!("page {page} of the export for {}", run.due());
///         run.sleep(Duration::from_secs(1)).await;
///     }
/// }
/// ```
#[derive(Clone)]
pub struct JobContext {
    run: Arc<dyn Run>,
    attempt: u32,
}

pub(crate) trait Run: Send + Sync {
    fn job(&self) -> &str;

    fn due(&self) -> Timestamp;

    fn clock(&self) -> Option<&Clock>;

    fn fence(&self) -> Option<u64> {
        None
    }

    fn states(&self) -> Option<&Mutex<States>> {
        None
    }

    /// If it is not, `waker` is woken when that may have changed.
    fn is_cancelled(&self, _attempt: u32, _waker: Option<&Waker>) -> bool {
        false
    }
}

struct ByHand(String, Timestamp);

impl Run for ByHand {
    fn job(&self) -> &str {
        &self.0
    }

    fn due(&self) -> Timestamp {
        self.1
    }

    fn clock(&self) -> Option<&Clock> {
        static CLOCK: LazyLock<Option<Clock>> = LazyLock::new(|| Clock::real().ok());
        CLOCK.as_ref()
    }
}

impl JobContext {
    /// Makes one by hand, to call a job's function directly. It is in its first attempt, is never
    /// cancelled, and uses the system's clock.
    pub fn new(name: impl Into<String>, due: Timestamp) -> Self {
        Self::of(Arc::new(ByHand(name.into(), due)), 1)
    }

    pub(crate) fn of(run: Arc<dyn Run>, attempt: u32) -> Self {
        Self { run, attempt }
    }

    /// The job's name.
    pub fn name(&self) -> &str {
        self.run.job()
    }

    /// When this run was due. It is the same in every attempt, so it serves as an idempotency key.
    pub fn due(&self) -> Timestamp {
        self.run.due()
    }

    /// The number of this attempt, from 1.
    pub fn attempt(&self) -> u32 {
        self.attempt
    }

    /// For a cluster job, the number of this run's claim. It rises with each claim, so a system
    /// that remembers the highest can refuse a replica that has lost its lease.
    pub fn fence(&self) -> Option<u64> {
        self.run.fence()
    }

    /// Whether the body should stop: on a timeout, `cancel()`, a lost lease, or shutdown.
    pub fn is_cancelled(&self) -> bool {
        self.run.is_cancelled(self.attempt, None)
    }

    /// Ends when [`is_cancelled`](Self::is_cancelled) becomes true.
    pub fn cancelled(&self) -> Pending<()> {
        let Self { run, attempt } = self.clone();
        Pending::new(poll_fn(move |context| {
            if run.is_cancelled(attempt, Some(context.waker())) {
                Poll::Ready(())
            } else {
                Poll::Pending
            }
        }))
    }

    /// The time on the runtime's clock, which is virtual in tests.
    pub fn now(&self) -> Timestamp {
        self.run
            .clock()
            .map_or_else(Timestamp::now, Clock::timestamp)
    }

    /// Sleeps on the runtime's clock, which is virtual in tests.
    pub fn sleep(&self, duration: Duration) -> Pending<()> {
        match self.run.clock() {
            Some(clock) => Pending::new(Sleep::until(clock, clock.after(duration), Urgency::Exact)),
            None => Pending::new(async move { std::thread::sleep(duration) }),
        }
    }
}

impl fmt::Debug for JobContext {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("JobContext");
        fields
            .field("name", &self.name())
            .field("due", &self.due())
            .field("attempt", &self.attempt)
            .finish()
    }
}

/// The `T` that was given to `builder.state`.
///
/// # Errors
///
/// If there is none: `start` has checked that there is, but shutdown lets go of it.
pub fn state<T: Send + Sync + 'static>(run: &JobContext) -> Result<State<T>, BoxError> {
    let missing = || format!("no state of type `{}`", std::any::type_name::<T>()).into();
    run.run
        .states()
        .and_then(|states| states.lock().get())
        .ok_or_else(missing)
}

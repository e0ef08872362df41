//! The runtime in virtual time.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use scheduling_time::Timestamp;
use tokio::sync::oneshot::{self, error::TryRecvError};

use super::runtime::Runtime;
use crate::engine::timeline::Timeline;
use crate::engine::{Engine, Parts};
use crate::error::{Error, ErrorKind};
use crate::nanos::{self, NEVER, Nanos};
use crate::pending::{Pending, block_on};
use crate::pool::route::{self, EnterGuard, Entered};
use crate::sync::Mutex;
use crate::{plan, threads};

/// A runtime whose clock moves only when the test says so. It stops when it is dropped.
///
/// Any number can live in one process. Task calls from the thread that started it, from its jobs,
/// and from their children go to it.
///
/// ```standalone_crate
/// use std::time::Duration;
/// use scheduling::{runtime, scheduled};
///
/// #[scheduled(cron = "0 0 12 * * *", zone = "Europe/Warsaw")]
/// fn send_mail() {}
///
/// let app = runtime::builder().only(["send_mail"]).start_test("2023-04-12T11:59:57+02:00".parse()?)?;
/// app.advance(Duration::from_secs(5)).wait();
/// assert_eq!(app.snapshot().jobs[0].runs, 1);
/// # Ok::<(), scheduling::BoxError>(())
/// ```
#[must_use = "it stops when it is dropped"]
pub struct TestRuntime {
    runtime: Runtime,
    pub(super) timeline: Arc<Timeline>,
    /// Hangs up when the latest `advance` or `jump` is over, so that they happen in order.
    previous_move: Mutex<Option<oneshot::Receiver<()>>>,
    _entered: Entered,
}

impl TestRuntime {
    pub(super) fn start(
        parts: Parts,
        timeline: Arc<Timeline>,
        now: Timestamp,
    ) -> Result<Self, Error> {
        let wall = nanos::of_timestamp(now);
        if wall == NEVER || wall == Nanos::MIN {
            return Err(Error::new(
                ErrorKind::Invalid,
                format!("{now} is outside the clock's years, 1678 to 2261"),
            ));
        }
        let plan = plan::make(&parts.inputs)?;
        let engine = Engine::new(
            parts,
            plan,
            timeline.clock_at(wall),
            Some(Arc::clone(&timeline)),
        )?;
        timeline.join(&engine);
        let entered = route::enter(&engine.group, false);
        Ok(Self {
            runtime: Runtime(engine),
            timeline,
            previous_move: Mutex::default(),
            _entered: entered,
        })
    }

    /// Passes `time`, and runs all that falls due, in order, the end included. It is done when
    /// every run and task has ended or waits in [`JobContext::sleep`](crate::JobContext::sleep),
    /// and the hooks have been told. A body with a `timeout` that does neither for two real seconds
    /// is taken to hang, and time goes on to its timeout.
    ///
    /// # Panics
    ///
    /// When waited for, if work does neither within the [real-time limit](Self::set_stuck_limit).
    /// The message names it.
    #[must_use = "await it or `.wait()` for it"]
    pub fn advance(&self, time: Duration) -> Pending<()> {
        self.pass(time, None)
    }

    /// Passes `time` as for a process that was stopped: nothing of this runtime happens until the
    /// end, and then its misfire policies apply.
    ///
    /// # Panics
    ///
    /// As [`advance`](Self::advance).
    #[must_use = "await it or `.wait()` for it"]
    pub fn jump(&self, time: Duration) -> Pending<()> {
        self.pass(time, Some(Arc::clone(&self.runtime.0)))
    }

    /// Steps this runtime's wall clock alone, as an operator or NTP would, and runs what that
    /// makes due.
    ///
    /// # Panics
    ///
    /// As [`advance`](Self::advance).
    pub fn set_wall_clock(&self, now: Timestamp) -> Pending<()> {
        let clock = self.runtime.0.group.clock.clone();
        self.previous_move
            .lock()
            .take_if(|previous| previous.try_recv() == Err(TryRecvError::Closed));
        if self.previous_move.lock().is_none() {
            clock.set_virtual_wall(nanos::of_timestamp(now));
        }
        self.drive(move |timeline| {
            clock.set_virtual_wall(nanos::of_timestamp(now));
            timeline.advance(Duration::ZERO, None)
        })
    }

    /// Sets how much real time `advance` gives work that makes no headway. The default is 10 s.
    pub fn set_stuck_limit(&self, limit: Duration) {
        self.timeline.set_patience(limit);
    }

    /// Ends this runtime as the death of its process would: its runs stop where they are, and
    /// neither its store nor its hooks are told. Runtimes beside it go on.
    pub fn crash(self) {
        self.runtime.0.crash();
    }

    /// Sends this thread's task calls to this runtime.
    pub fn enter(&self) -> EnterGuard {
        route::enter(&self.runtime.0.group, false).into()
    }

    fn pass(&self, time: Duration, frozen: Option<Arc<Engine>>) -> Pending<()> {
        self.drive(move |timeline| timeline.advance(time, frozen.as_ref()))
    }

    /// Time moves on a thread of its own, as jobs may need the test's executor, for a mock server say.
    fn drive(
        &self,
        action: impl FnOnce(&Timeline) -> Result<(), String> + Send + 'static,
    ) -> Pending<()> {
        let (done, outcome) =
            Pending::channel(|| Err("no thread could move virtual time".to_owned()));
        let (in_progress, this_move) = oneshot::channel::<()>();
        let previous = self.previous_move.lock().replace(this_move);
        let timeline = Arc::clone(&self.timeline);
        // A failure drops `done`, and so is told to whoever waits.
        let _ = threads::spawn(threads::named("scheduling-test-clock"), move || {
            threads::start_keeping_time();
            let _ = previous.map(block_on);
            let outcome = action(&timeline);
            drop(in_progress);
            let _ = done.send(outcome);
        });
        Pending::new(async { outcome.await.unwrap_or_else(|stall| panic!("{stall}")) })
    }
}

impl Deref for TestRuntime {
    type Target = Runtime;

    fn deref(&self) -> &Runtime {
        &self.runtime
    }
}

impl Drop for TestRuntime {
    fn drop(&mut self) {
        self.runtime.0.stop_now();
    }
}

impl fmt::Debug for TestRuntime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TestRuntime")
            .field("now", &self.now())
            .finish_non_exhaustive()
    }
}

//! What belongs to the whole process: its one runtime, its signals, and its exit.

use std::future::poll_fn;
use std::io;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError};
use std::task::{Context, Poll};

use crate::clock::Clock;
use crate::engine::{Engine, Parts};
use crate::error::{Error, ErrorKind};
use crate::pending::Pending;
use crate::pool::{current, route};
use crate::report::log;
use crate::{os, plan};

static STARTED: Mutex<Option<Arc<Engine>>> = Mutex::new(None);

fn started() -> MutexGuard<'static, Option<Arc<Engine>>> {
    STARTED.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn start(parts: Parts) -> Result<Arc<Engine>, Error> {
    let mut started = started();
    if started.as_ref().is_some_and(|engine| !engine.has_stopped()) {
        let cause = "a runtime is running in this process already; in tests, use `start_test`";
        return Err(Error::new(ErrorKind::AlreadyStarted, cause));
    }
    let no_thread = |error| {
        Error::new(
            ErrorKind::Exhausted,
            format!("no thread could be started to keep time: {error}"),
        )
    };
    let plan = plan::make(&parts.inputs)?;
    let engine = Engine::new(parts, plan, Clock::real().map_err(no_thread)?, None)?;
    route::set_global(&engine.group);

    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        if !os::at_exit(drain_at_exit) {
            log::warning(
                "the exit hook could not be set, so call `shutdown` before the process exits",
            );
        }
    });
    let _previous = started.replace(Arc::clone(&engine));
    drop(started);
    // Last, as a first run may call `exit`.
    engine
        .start_timer()
        .map_err(no_thread)
        .inspect_err(|_| engine.stop_now())?;
    Ok(engine)
}

/// The exiting thread has lost its thread-locals, so all the work is done on a fresh one.
extern "C" fn drain_at_exit() {
    // The lock is held if `exit` was called during `start`.
    let Some(engine) = STARTED.try_lock().ok().and_then(|started| started.clone()) else {
        return;
    };
    if engine.has_stopped() {
        return;
    }
    let exiting = current::all_work_ids();
    let drain = move || {
        exiting.into_iter().for_each(|work| engine.abandon(work));
        engine.shut_down();
        engine.stopped().wait();
    };
    if std::thread::Builder::new()
        .name("scheduling-exit".to_owned())
        .spawn(drain)
        .map(|thread| thread.join())
        .is_err()
    {
        log::to_stderr("no thread could be started to finish the work in hand, so it is lost");
    }
}

/// Shuts down at the first signal, and stops waiting for work at the second. It returns once
/// the signals are caught.
pub(super) fn shut_down_on_signal(engine: &Arc<Engine>) -> io::Result<()> {
    let (engine, (listening, is_listening)) = (Arc::clone(engine), Pending::channel(|| false));
    let listener = Pending::spawn(async move {
        let mut signals = Signals::new()?;
        let _ = listening.send(true);
        let (mut report, mut is_first) = (engine.report(), true);
        poll_fn(|context| {
            while signals.poll(context).is_ready() {
                if std::mem::take(&mut is_first) {
                    engine.shut_down()
                } else {
                    engine.hurry()
                }
            }
            Pin::new(&mut report).poll(context).map(|_| Ok(()))
        })
        .await
    });
    if is_listening.wait() {
        Ok(())
    } else {
        listener.wait()
    }
}

#[cfg(unix)]
struct Signals([tokio::signal::unix::Signal; 2]);

#[cfg(windows)]
struct Signals([tokio::signal::windows::CtrlC; 1]);

impl Signals {
    #[cfg(unix)]
    fn new() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Self([
            signal(SignalKind::interrupt())?,
            signal(SignalKind::terminate())?,
        ]))
    }

    #[cfg(windows)]
    fn new() -> io::Result<Self> {
        Ok(Self([tokio::signal::windows::ctrl_c()?]))
    }

    fn poll(&mut self, context: &mut Context<'_>) -> Poll<()> {
        if self
            .0
            .iter_mut()
            .any(|signal| signal.poll_recv(context).is_ready())
        {
            Poll::Ready(())
        } else {
            Poll::Pending
        }
    }
}

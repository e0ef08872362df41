//! Starting threads, and what kind of thread this one is.

use std::cell::Cell;
use std::io;
use std::sync::{Arc, OnceLock, mpsc};

use crate::os;
use crate::sync::thread::Builder;

std::thread_local! {
    static KEEPS_TIME: Cell<bool> = const { Cell::new(false) };

}

type Request = Box<dyn FnOnce() + Send>;

/// A thread inherits its parent's priority and may not raise it, so low-priority threads have
/// this one start theirs.
static NURSERY: OnceLock<mpsc::Sender<Request>> = OnceLock::new();

pub(crate) fn named(name: &str) -> Builder {
    Builder::new().name(name.to_owned())
}

/// Starts a detached thread of normal priority.
pub(crate) fn spawn(builder: Builder, main: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let start = move || builder.spawn(main).map(drop);
    let Some(nursery) = NURSERY.get().filter(|_| os::has_low_priority()) else {
        return start();
    };
    let answer = Arc::new(OnceLock::new());
    let answered = Arc::clone(&answer);
    nursery
        .send(Box::new(move || drop(answered.set(start()))))
        .map_err(|_| io::Error::other("the nursery is gone"))?;
    answer
        .wait()
        .as_ref()
        .copied()
        .map_err(|error| io::Error::new(error.kind(), error.to_string()))
}

/// Makes this thread yield to others. It keeps its priority if the nursery can't be started.
pub(crate) fn lower_priority() {
    if NURSERY.get().is_none() {
        let (sender, requests) = mpsc::channel::<Request>();
        let serve = move || requests.into_iter().for_each(|start| start());
        if named("scheduling-nursery").spawn(serve).is_err() {
            return;
        }
        let _ = NURSERY.set(sender);
    }

    os::lower_priority();
}

/// Marks this thread as one on which no user's code may run.
pub(crate) fn start_keeping_time() {
    KEEPS_TIME.set(true);
    os::sharpen_timers();
}

pub(crate) fn keeps_time() -> bool {
    KEEPS_TIME.get()
}

//! The small tokio runtime that serves a pool's sockets, timers and `tokio::spawn`.
//!
//! The pool's threads only enter it, so it goes on while they are blocked.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use tokio::runtime::{Builder, Handle, Runtime};

use super::group::Group;
use super::route;
use crate::report::text::panic_message;
use crate::sync::Mutex;
use crate::threads;

/// Made on first use.
#[derive(Default)]
pub(super) struct IoSlot {
    state: Mutex<State>,
    /// Hooks must run when descriptors run out: that is when an alert matters most.
    pub(super) is_optional: bool,
}

#[derive(Default)]
enum State {
    #[default]
    Unmade,
    Running(Runtime),
    Stopped,
}

impl IoSlot {
    pub(super) fn optional() -> Self {
        Self {
            state: Mutex::default(),
            is_optional: true,
        }
    }

    pub(super) fn handle(
        &self,
        group: &Arc<Group>,
        pool: &str,
        low_priority: bool,
    ) -> io::Result<Handle> {
        let mut state = self.state.lock();
        match &*state {
            State::Unmade => {}
            State::Running(runtime) => return Ok(runtime.handle().clone()),
            State::Stopped => return Err(io::Error::other("the runtime has shut down")),
        }
        let group = Arc::downgrade(group);
        let mut builder = Builder::new_multi_thread();
        builder
            .worker_threads(1)
            .enable_all()
            .thread_name(format!("{pool}-io"))
            .on_thread_start(move || {
                group.upgrade().iter().for_each(route::adopt_thread);
                if low_priority {
                    threads::lower_priority();
                }
            });
        // tokio panics when it can't start its thread.
        let built = catch_unwind(AssertUnwindSafe(|| builder.build()));
        let runtime = built.map_err(|panic| io::Error::other(panic_message(&*panic)))??;
        let handle = runtime.handle().clone();
        *state = State::Running(runtime);
        Ok(handle)
    }

    pub(super) fn stop(&self) {
        let state = std::mem::replace(&mut *self.state.lock(), State::Stopped);
        if let State::Running(runtime) = state {
            runtime.shutdown_background();
        }
    }
}

/// A plain drop would block, and panics in async code.
impl Drop for IoSlot {
    fn drop(&mut self) {
        self.stop();
    }
}

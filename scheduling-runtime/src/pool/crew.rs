//! A pool's threads: who is working, who is idle, and who is about to look for work.

use std::sync::Arc;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use crate::sync::atomic::AtomicBool;
use crate::sync::atomic::Ordering::Relaxed;
use crate::sync::thread::{self, Thread};

/// Turns shorter than this are over before a second thread would have got the lock.
const TINY_TURN: Duration = Duration::from_nanos(1000);
/// Turns shorter than this don't block, so threads beyond the cores would add nothing.
const SHORT_TURN: Duration = Duration::from_micros(10);
const WATCH_SHORT_TURNS: Duration = Duration::from_micros(200);
/// Async turns that make no headway for this long are taken to be blocking their threads.
const WATCH_ASYNC_TURNS: Duration = Duration::from_millis(1);

static CORES: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));

pub(super) struct Member {
    pub(super) thread: Thread,
    /// Whether it was called since it last went idle. Changed only under the pool's lock.
    called: AtomicBool,
}

impl Member {
    pub(super) fn this_thread() -> Arc<Self> {
        Arc::new(Self {
            thread: thread::current(),
            called: AtomicBool::new(false),
        })
    }

    pub(super) fn was_called(&self) -> bool {
        self.called.load(Relaxed)
    }
}

/// What to do, outside the lock, to bring one more thread to the work.
pub(super) enum Call {
    Wake(Arc<Member>),
    /// Start the thread of this number.
    Hire(u64),
}

/// The count of turns at one moment.
#[derive(Clone, Copy)]
pub(super) struct Pace {
    pub(super) turns: u64,
    pub(super) at: Instant,
}

#[derive(Default)]
pub(super) struct Crew {
    pub(super) threads: usize,
    hired: u64,
    /// Threads in a turn, and those of them in a turn of a `fn` body.
    pub(super) active: usize,
    pub(super) active_blocking: usize,
    /// Threads that were called, and have not yet taken the lock.
    pub(super) coming: usize,
    pub(super) called_at: Option<Pace>,
    pub(super) spinning: bool,
    /// An idle thread that wakes by itself to see that the active ones are getting on.
    pub(super) watcher: Option<Arc<Member>>,
    /// The last to go idle is the first called, so that spare threads reach their keep-alive.
    idle: Vec<Arc<Member>>,
}

impl Crew {
    /// Whether some thread will look for work soon, without being called.
    #[inline]
    pub(super) fn is_alert(&self) -> bool {
        self.spinning || self.coming > 0 || (self.watcher.is_some() && self.active > 0)
    }

    pub(super) fn call(&mut self, turns: u64) -> Call {
        self.coming += 1;
        self.called_at = (self.active > 0).then(|| Pace {
            turns,
            at: Instant::now(),
        });
        match self.watcher.take().or_else(|| self.idle.pop()) {
            Some(member) => {
                member.called.store(true, Relaxed);
                Call::Wake(member)
            }
            None => {
                self.threads += 1;
                self.hired += 1;
                Call::Hire(self.hired)
            }
        }
    }

    pub(super) fn go_idle(&mut self, member: &Arc<Member>, watching: bool) {
        member.called.store(false, Relaxed);
        if watching {
            self.watcher = Some(Arc::clone(member))
        } else {
            self.idle.push(Arc::clone(member))
        }
    }

    pub(super) fn leave_idle(&mut self, member: &Arc<Member>) {
        if member.was_called() {
            self.coming -= 1;
        } else if self
            .watcher
            .take_if(|watcher| Arc::ptr_eq(watcher, member))
            .is_none()
        {
            self.idle.retain(|idle| !Arc::ptr_eq(idle, member));
        }
    }

    /// Has the idle threads look at the pool's settings again.
    pub(super) fn rouse(&self) {
        self.idle.iter().for_each(|member| member.thread.unpark());
    }

    /// How long a spare thread should stand by, if joining the active ones would only be in
    /// their way. `watched` means that it has stood by since `since`.
    pub(super) fn time_to_watch(
        &self,
        since: Pace,
        turns: u64,
        watched: bool,
        async_next: bool,
    ) -> Option<Duration> {
        if self.active == 0 {
            return None;
        }
        let turns = turns - since.turns;
        let quick = if self.active < *CORES {
            TINY_TURN
        } else {
            SHORT_TURN
        };
        let thread_time = since.at.elapsed().as_nanos() * self.active as u128;
        if turns >= 8 && thread_time < quick.as_nanos() * u128::from(turns) {
            return Some(WATCH_SHORT_TURNS);
        }
        let cores_are_polling = self.active - self.active_blocking >= *CORES;
        (async_next && cores_are_polling && (turns > 0 || !watched)).then_some(WATCH_ASYNC_TURNS)
    }
}

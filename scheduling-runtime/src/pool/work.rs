//! What a pool runs, and the state that the pool keeps inside it.
//!
//! ```text
//! New → Queued → Running ⇄ Suspended → Scheduled → Running → Done
//!         ↑         ↓
//!         └──── Backoff
//! ```
//!
//! Work holds one of its pool's slots from its start until `Done` or `Backoff`. `Queued` and
//! `Backoff` are left only under the pool's lock; the other steps are atomic.

use std::sync::{Arc, OnceLock};

use super::Pool;
use crate::error::TaskError;
use crate::os;
use crate::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use crate::sync::atomic::{AtomicU8, AtomicU16, AtomicU32};

pub(crate) trait Work: Send + Sync {
    fn head(&self) -> &Head;

    fn name(&self) -> Arc<str>;

    /// Runs it until it ends or must wait. It calls [`Pool::ending`] before it makes its end known.
    fn turn(self: Arc<Self>, pool: &Arc<Pool>) -> Turn;

    /// Ends work that holds no slot, and that the pool has given up.
    fn refuse(self: Arc<Self>, pool: &Arc<Pool>, error: TaskError);

    /// Tells started work that it should stop. With a `verdict`, it is on a thread and may not
    /// notice for long, so its end is to be made known now.
    fn interrupt(&self, _pool: &Arc<Pool>, _verdict: Option<TaskError>) {}
}

pub(crate) type WorkRef = Arc<dyn Work>;

/// Work goes back and forth between cores, and waiting for its cache lines costs more than all
/// else that is done with it. So they are asked for this many places ahead.
pub(super) const PREFETCH_AHEAD: usize = 6;

#[inline]
pub(super) fn prefetch(work: Option<&WorkRef>) {
    if let Some(work) = work {
        // The counts of its `Arc` lie just before it.
        let start = Arc::as_ptr(work).cast::<u8>().wrapping_sub(16);
        [0, 64, 120]
            .into_iter()
            .for_each(|offset| os::prefetch(start.wrapping_add(offset)));
    }
}

/// How a turn ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Turn {
    Ended,
    /// It will be woken.
    Suspended,
    /// It was woken during the turn.
    Yielded,
    /// It gave up its slot through [`Pool::back_off`].
    BackedOff,
}

pub(crate) mod phase {
    pub(crate) const NEW: u8 = 0;
    pub(crate) const QUEUED: u8 = 1;
    pub(crate) const RUNNING: u8 = 2;
    pub(crate) const WOKEN: u8 = 3;
    pub(crate) const SUSPENDED: u8 = 4;
    pub(crate) const SCHEDULED: u8 = 5;
    pub(crate) const BACKOFF: u8 = 6;
    pub(crate) const DONE: u8 = 7;
}

pub(crate) mod flag {
    /// Its body is a `fn`.
    pub(crate) const BLOCKS: u16 = 1;
    /// It waits for other work or is waited for, so its end changes the graph of waits.
    pub(crate) const IN_GRAPH: u16 = 1 << 1;
    /// Its thread is blocked in a `.wait()` of ours.
    pub(crate) const PARKED: u16 = 1 << 2;
    /// Neither a shutdown nor the virtual clock waits for it.
    pub(crate) const EXCUSED: u16 = 1 << 3;
    /// It runs on its caller's thread, and holds no slot.
    pub(crate) const GUEST: u16 = 1 << 4;
    /// Its caller is blocked until the pool has room for it.
    pub(crate) const HOLDS_CALLER: u16 = 1 << 5;
    /// Its handle is gone, and nobody takes its result.
    pub(crate) const UNWANTED: u16 = 1 << 6;
    /// Its attempt has a timeout.
    pub(crate) const TIMED: u16 = 1 << 7;
    /// It seems to hang, so the virtual clock goes on to its timeout.
    pub(crate) const HUNG: u16 = 1 << 8;
    pub(crate) const CANCELLED: u16 = 1 << 9;
    pub(crate) const SHUT_DOWN: u16 = 1 << 10;
}

pub(crate) struct Head {
    phase: AtomicU8,
    flags: AtomicU16,
    /// How many things on the virtual clock it is waiting for.
    pub(super) rests: AtomicU16,
    /// The bits of the pools whose bodies led to this work.
    pub(super) lineage: u16,
    /// Its place among the pool's started work.
    pub(super) seat: AtomicU32,
    /// The number of its latest attempt that timed out.
    pub(crate) timed_out: AtomicU32,
    /// Where a wake-up takes it. Set when it first suspends, to spare other work the cost.
    home: OnceLock<Arc<Pool>>,
}

impl Head {
    #[inline]
    pub(crate) fn new(blocks: bool, lineage: u16) -> Self {
        Self {
            phase: AtomicU8::new(phase::NEW),
            flags: AtomicU16::new(if blocks { flag::BLOCKS } else { 0 }),
            rests: AtomicU16::new(0),
            lineage,
            seat: AtomicU32::new(0),
            timed_out: AtomicU32::new(0),
            home: OnceLock::new(),
        }
    }

    /// Tells work apart for as long as it lives.
    #[inline]
    pub(crate) fn id(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    #[inline]
    pub(crate) fn phase(&self) -> u8 {
        self.phase.load(SeqCst)
    }

    #[inline]
    pub(super) fn set_phase(&self, phase: u8) {
        self.phase.store(phase, Release);
    }

    /// Ordered with the flags, so that whoever sets one either sees this phase or is seen.
    #[inline]
    pub(super) fn publish_phase(&self, phase: u8) {
        self.phase.store(phase, SeqCst);
    }

    #[inline]
    pub(crate) fn has(&self, flags: u16) -> bool {
        self.flags.load(SeqCst) & flags != 0
    }

    #[inline]
    pub(crate) fn set(&self, flag: u16) {
        self.flags.fetch_or(flag, SeqCst);
    }

    pub(crate) fn clear(&self, flag: u16) {
        self.flags.fetch_and(!flag, SeqCst);
    }

    #[inline]
    pub(super) fn seat(&self) -> usize {
        self.seat.load(Relaxed) as usize
    }

    /// Says that nobody takes its result. True if whoever delivers one is sure to see that, since
    /// its end and an interruption both change the phase first.
    #[inline]
    pub(crate) fn let_go(&self) -> bool {
        self.set(flag::UNWANTED);
        matches!(self.phase(), phase::QUEUED | phase::RUNNING)
            && !self.has(flag::CANCELLED | flag::SHUT_DOWN)
            && self.timed_out.load(SeqCst) == 0
    }

    /// Why it must stop for good, if it must.
    #[inline]
    pub(crate) fn stopped(&self) -> Option<TaskError> {
        if !self.has(flag::CANCELLED | flag::SHUT_DOWN) {
            return None;
        }
        Some(if self.has(flag::CANCELLED) {
            TaskError::Cancelled
        } else {
            TaskError::ShutDown
        })
    }

    /// Ends a turn whose body is pending.
    pub(crate) fn suspend(&self, pool: &Arc<Pool>) -> Turn {
        // A guest's waker may sit in its caller's executor, which is about to block. So the pool
        // polls it once more.
        if self.phase() == phase::RUNNING && !self.has(flag::GUEST) {
            self.home.get_or_init(|| Arc::clone(pool));
            if self
                .phase
                .compare_exchange(phase::RUNNING, phase::SUSPENDED, AcqRel, Acquire)
                .is_ok()
            {
                return Turn::Suspended;
            }
        }
        Turn::Yielded
    }

    /// Notes a wake-up. If it gives a pool, the caller must [`Pool::resume`] the work there.
    pub(crate) fn wake(&self) -> Option<&Arc<Pool>> {
        // It always writes, so that what the waker did before is seen by the next turn.
        let woken = self.phase.fetch_update(SeqCst, SeqCst, |now| match now {
            phase::RUNNING => Some(phase::WOKEN),
            phase::SUSPENDED => Some(phase::SCHEDULED),
            other => Some(other),
        });
        self.home.get().filter(|_| woken == Ok(phase::SUSPENDED))
    }

    /// Begins the turn of work that was woken.
    #[inline]
    pub(super) fn run_again(&self) {
        self.phase.swap(phase::RUNNING, SeqCst);
    }

    /// Whether only the virtual clock can move this started work on.
    pub(super) fn is_at_rest(&self) -> bool {
        let waits = self.rests.load(SeqCst) > 0;
        match self.phase() {
            _ if self.has(flag::EXCUSED) => true,
            phase::BACKOFF => true,
            phase::SUSPENDED => waits || self.has(flag::HUNG),
            phase::RUNNING | phase::WOKEN if self.has(flag::HUNG) && self.has(flag::BLOCKS) => true,
            phase::RUNNING | phase::WOKEN => {
                self.has(flag::GUEST) || waits && self.has(flag::PARKED)
            }
            _ => false,
        }
    }
}

//! How work gets into a pool, and what happens when the pool is full.

use std::sync::Arc;
use std::task::{Context, Poll};

use super::settings::WhenFull;
use super::work::{Turn, WorkRef, flag, phase};
use super::{Guard, Pool, Stage, State, current, route};
use crate::error::TaskError;
use crate::sync::atomic::Ordering::SeqCst;
use crate::sync::thread;

/// How far beyond its capacity a pool that may lose nothing queues runs, since the scheduler can
/// neither wait nor run them.
const RUNS_BEYOND_CAPACITY: usize = 1_000_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Admission {
    /// It is queued, or has been refused and knows it.
    Decided,
    /// The pool is full, perhaps of the very bodies that will wait for this work. It is to be
    /// [admitted](Pool::admit) if it is waited for, and [rejected](Pool::reject) if its handle is let
    /// go. If room comes first, it takes that.
    IfAwaited,
    /// The caller ran its first turn, and is to wait for the rest.
    RanHere,
}

impl Pool {
    #[inline]
    pub(crate) fn submit(self: &Arc<Self>, work: WorkRef) -> Admission {
        match self.inbox.0.put(work) {
            Ok(()) => Admission::Decided,
            Err(work) => self.submit_under_lock(work),
        }
    }

    fn submit_under_lock(self: &Arc<Self>, work: WorkRef) -> Admission {
        let mut state = self.lock_all();
        let is_shut = match state.stage {
            Stage::Open => false,
            Stage::Draining => !route::is_own_thread(&self.group),
            Stage::Closed => true,
        };
        if is_shut {
            self.settle(state);
            self.give_up(&work, TaskError::ShutDown);
        } else if state.slots.make_room(self.ended.0.load(SeqCst)) {
            state.slots.enqueue(work);
            self.settle(state);
        } else {
            return self.submit_when_full(state, work);
        }
        Admission::Decided
    }

    fn submit_when_full(self: &Arc<Self>, mut state: Guard<'_>, work: WorkRef) -> Admission {
        match state.slots.config.when_full {
            WhenFull::Wait => self.hold_caller(state, &work),
            WhenFull::CallerRuns => {
                self.run_as_guest(state, work);
                return Admission::RanHere;
            }
            WhenFull::Reject | WhenFull::DiscardOldest => match discard_oldest(&mut state) {
                Some(oldest) => {
                    state.slots.enqueue(work);
                    self.settle(state);
                    self.give_up(&oldest, self.rejection());
                }
                None if work.head().lineage & self.bit != 0 => {
                    state.unadmitted.push_back(work);
                    self.settle(state);
                    return Admission::IfAwaited;
                }
                None => {
                    self.settle(state);
                    self.reject(&work);
                }
            },
        }
        Admission::Decided
    }

    fn hold_caller(self: &Arc<Self>, mut state: Guard<'_>, work: &WorkRef) {
        work.head().set(flag::HOLDS_CALLER);
        state.slots.enqueue(Arc::clone(work));
        state
            .held_callers
            .push_back((Arc::clone(work), thread::current()));
        self.settle(state);
        self.watch(work);
        while work.head().has(flag::HOLDS_CALLER) {
            current::park();
        }
        self.group.waits.unwatch(work.head());
    }

    fn run_as_guest(self: &Arc<Self>, mut state: Guard<'_>, work: WorkRef) {
        let head = work.head();
        head.set(flag::GUEST);
        head.set_phase(phase::RUNNING);
        state.slots.seat(&work);
        self.settle(state);
        let io = self.io_handle(false).ok().flatten();
        let turn = {
            let _entered = io.as_ref().map(|io| io.enter());
            let _routed = route::enter(&self.group, true);
            current::as_guest(head, || Arc::clone(&work).turn(self))
        };
        let mut state = self.lock();
        match turn {
            Turn::Ended => drop(state.slots.seated.try_remove(head.seat())),
            Turn::Yielded | Turn::Suspended => {
                head.clear(flag::GUEST);
                state.slots.running += 1;
                state.slots.resumed.push_back(Arc::clone(&work));
            }
            Turn::BackedOff => {}
        }
        self.settle(state);
    }

    /// Queues work beyond the capacity.
    pub(crate) fn admit(self: &Arc<Self>, work: &WorkRef) {
        let mut state = self.lock_all();
        if work.head().phase() == phase::NEW {
            state.slots.enqueue(Arc::clone(work));
        }
        self.settle(state);
    }

    /// Refuses work that was not admitted.
    pub(crate) fn reject(self: &Arc<Self>, work: &WorkRef) {
        let mut state = self.lock();
        if work.head().phase() == phase::NEW {
            work.head().publish_phase(phase::DONE);
            state.slots.rejected += 1;
            state.unadmitted.pop_back_if(|last| Arc::ptr_eq(last, work));
            drop(state);
            self.give_up(work, self.rejection());
        }
    }

    /// Hands over work for a caller that may neither wait nor run it, under one hold of the lock.
    pub(crate) fn submit_all(self: &Arc<Self>, all: impl IntoIterator<Item = WorkRef>) {
        let mut refused = Vec::new();
        let mut state = self.lock_all();
        let ended = self.ended.0.load(SeqCst);
        let loses_nothing = matches!(
            state.slots.config.when_full,
            WhenFull::Wait | WhenFull::CallerRuns
        );
        let ceiling = state
            .slots
            .config
            .queue_capacity
            .saturating_add(RUNS_BEYOND_CAPACITY);
        for work in all {
            if work.head().phase() != phase::NEW {
                // Cancelled on its way here. Whoever did that still holds it.
            } else if state.stage == Stage::Closed {
                work.head().publish_phase(phase::DONE);
                refused.push((work, TaskError::ShutDown));
            } else if state.slots.make_room(ended)
                || (loses_nothing && state.slots.queued() < ceiling)
            {
                state.slots.enqueue(work);
            } else if let Some(oldest) = discard_oldest(&mut state) {
                state.slots.enqueue(work);
                refused.push((oldest, self.rejection()));
            } else {
                state.slots.rejected += 1;
                work.head().publish_phase(phase::DONE);
                refused.push((work, self.rejection()));
            }
        }
        self.settle(state);
        self.give_up_all(refused);
    }

    pub(crate) fn poll_room(self: &Arc<Self>, context: &Context<'_>) -> Poll<()> {
        let mut state = self.lock_all();
        let has_room = self.has_room(&state);
        if !has_room
            && !state
                .awaiting_room
                .last()
                .is_some_and(|last| last.will_wake(context.waker()))
        {
            state.awaiting_room.push(context.waker().clone());
        }
        self.settle(state);
        if has_room {
            Poll::Ready(())
        } else {
            Poll::Pending
        }
    }

    fn rejection(&self) -> TaskError {
        TaskError::Rejected {
            pool: self.name.to_string(),
        }
    }
}

fn discard_oldest(State { slots, .. }: &mut State) -> Option<WorkRef> {
    if slots.config.when_full != WhenFull::DiscardOldest || slots.config.queue_capacity == 0 {
        return None;
    }
    let oldest = slots.pop_queued()?;
    oldest.head().publish_phase(phase::DONE);
    slots.rejected += 1;
    Some(oldest)
}

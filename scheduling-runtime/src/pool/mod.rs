//! A pool: its own threads and its own bounded queue.
//!
//! All decisions are made under one lock, and every hold of it that changes anything ends in
//! [`Pool::settle`], which keeps these invariants:
//!
//! 1. If any work could have a turn, a thread is alert: it will look without being called.
//! 2. The inbox is open only while a thread is alert, or all slots are held. So work that is put
//!    there, without the main lock, is found.
//! 3. The inbox is open for no more work than the queue has room for.
//!
//! No user's code runs under either lock. Work that has ended holds none of a user's values, so it
//! may be freed anywhere.

mod admit;
mod control;
mod crew;
pub(crate) mod current;
pub(crate) mod group;
pub(crate) mod hooks;
mod inbox;
mod io;
mod meter;
pub(crate) mod route;
pub(crate) mod settings;
mod slots;
mod waits;
pub(crate) mod work;
mod worker;

use std::collections::VecDeque;
use std::sync::Arc;
use std::task::Waker;

pub(crate) use admit::Admission;
use crew::{Call, Crew};
use group::Group;
use inbox::Inbox;
use io::IoSlot;
use meter::Meter;
use settings::PoolConfig;
use slots::Slots;
use work::{WorkRef, flag, phase};

use crate::sync::atomic::AtomicU64;
use crate::sync::atomic::Ordering::SeqCst;
use crate::sync::thread::Thread;
use crate::sync::{Apart, Mutex, MutexGuard};

pub(crate) struct Pool {
    pub(crate) name: Arc<str>,
    pub(crate) group: Arc<Group>,
    /// Stands for this pool in a lineage. Pools that share a bit are only treated more kindly.
    bit: u16,
    io: Arc<IoSlot>,
    state: Apart<Mutex<State>>,
    /// How much work has ended. It runs ahead of `Slots::released`.
    ended: Apart<AtomicU64>,
    inbox: Apart<Inbox>,
}

struct State {
    slots: Slots,
    crew: Crew,
    meter: Meter,
    stage: Stage,
    inbox_is_open: bool,
    /// Callers whose work is queued beyond the capacity, oldest first.
    held_callers: VecDeque<(WorkRef, Thread)>,
    /// See [`Admission::IfAwaited`]. It may hold work that has been decided since.
    unadmitted: VecDeque<WorkRef>,
    /// Callers of `ready()`.
    awaiting_room: Vec<Waker>,
    /// Whether the last thread that was called for could not start.
    short_of_threads: bool,
}

impl State {
    #[inline]
    fn wants_room(&self) -> bool {
        !(self.held_callers.is_empty()
            && self.unadmitted.is_empty()
            && self.awaiting_room.is_empty())
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stage {
    Open,
    /// Only the runtime's own threads may submit.
    Draining,
    Closed,
}

type Guard<'a> = MutexGuard<'a, State>;

impl Pool {
    fn new(
        name: Arc<str>,
        config: PoolConfig,
        group: Arc<Group>,
        bit: u16,
        io: Arc<IoSlot>,
    ) -> Arc<Self> {
        let state = State {
            slots: Slots::new(config),
            crew: Crew::default(),
            meter: Meter::new(),
            stage: Stage::Open,
            inbox_is_open: false,
            held_callers: VecDeque::new(),
            unadmitted: VecDeque::new(),
            awaiting_room: Vec::new(),
            short_of_threads: false,
        };
        let state = Apart(Mutex::new(state));
        let (ended, inbox) = Default::default();
        Arc::new(Self {
            name,
            group,
            bit,
            io,
            state,
            ended,
            inbox,
        })
    }

    #[inline]
    fn lock(&self) -> Guard<'_> {
        self.state.0.lock()
    }

    /// The lock, with all queued work in the queue.
    fn lock_all(&self) -> Guard<'_> {
        let mut state = self.lock();
        if state.inbox_is_open {
            self.collect(&mut state, false);
        }
        state
    }

    /// Moves the inbox's work to the queue, and leaves the inbox open or closed.
    fn collect(&self, state: &mut State, open: bool) {
        state.inbox_is_open = open && state.stage == Stage::Open;
        let slots = &mut state.slots;
        let capacity = if state.inbox_is_open {
            slots.config.queue_capacity
        } else {
            0
        };
        let room = capacity.saturating_sub(slots.queued());
        self.inbox.0.empty_into(&mut slots.queue, room);
    }

    /// Restores the invariants, and releases the lock.
    #[inline]
    fn settle(self: &Arc<Self>, mut state: Guard<'_>) {
        let running = state.slots.running;
        state.meter.note(running);
        let is_watched = state.crew.is_alert() && !state.crew.spinning;

        if !(is_watched && state.inbox_is_open && !state.wants_room()) {
            self.settle_in_full(state);
        }
    }

    fn settle_in_full(self: &Arc<Self>, mut state: Guard<'_>) {
        let mut wakers = Vec::new();
        if state.wants_room() {
            self.collect(&mut state, false);
            self.share_out_room(&mut state, &mut wakers);
        }
        let unattended = |state: &State| !state.crew.is_alert() && !state.slots.is_saturated();
        if state.inbox_is_open && unattended(&state) && !state.slots.wants_a_thread() {
            self.collect(&mut state, false);
        }
        let mut call = None;
        if state.slots.wants_a_thread() {
            if !state.crew.is_alert() {
                let turns = state.slots.turns;
                call = Some(state.crew.call(turns));
            } else if state.crew.spinning {
                self.inbox.0.ring();
            }
        }
        if !state.inbox_is_open && !unattended(&state) && state.stage == Stage::Open {
            self.collect(&mut state, true);
        }

        drop(state);
        match call {
            Some(Call::Wake(member)) => member.thread.unpark(),
            Some(Call::Hire(number)) => self.hire(number),
            None => {}
        }
        wakers.into_iter().for_each(Waker::wake);
    }

    /// Lets go of the callers for whom there is now room.
    fn share_out_room(&self, state: &mut State, wakers: &mut Vec<Waker>) {
        let State {
            slots,
            held_callers,
            unadmitted,
            ..
        } = state;
        let ended = self.ended.0.load(SeqCst);
        let let_go = |(work, caller): &(WorkRef, Thread)| {
            work.head().clear(flag::HOLDS_CALLER);
            caller.unpark();
        };
        held_callers
            .retain(|held| held.0.head().phase() == phase::QUEUED || (let_go(held), false).1);
        while slots.fits(
            (slots.queued() + 1).saturating_sub(held_callers.len()),
            ended,
        ) {
            let Some(held) = held_callers.pop_front() else {
                break;
            };
            let_go(&held);
        }
        let is_decided = |work: &WorkRef| work.head().phase() != phase::NEW;
        while let Some(work) =
            unadmitted.pop_front_if(|work| is_decided(work) || slots.make_room(ended))
        {
            if !is_decided(&work) {
                slots.enqueue(work);
            }
        }
        if self.has_room(state) {
            *wakers = std::mem::take(&mut state.awaiting_room);
        }
    }

    fn has_room(&self, State { slots, stage, .. }: &State) -> bool {
        *stage == Stage::Closed
            || slots.limit < slots.config.max_size
            || slots.fits(slots.queued() + 1, self.ended.0.load(SeqCst))
    }
}

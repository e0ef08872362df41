//! The life of one of a pool's threads.

use std::future::poll_fn;
use std::sync::Arc;
use std::task::Poll;
use std::time::{Duration, Instant};

use tokio::runtime::Handle;

use super::crew::{Member, Pace};
use super::settings::Priority;

use super::work::{Turn, WorkRef, flag, phase};
use super::{Guard, Pool, Stage, current, route};
use crate::error::TaskError;
use crate::report::log;

use crate::sync::{self, MODELLED, thread};
use crate::threads;

/// A thread that runs dry spins for this long, but only if work has lately come that soon.
const SPIN: Duration = Duration::from_micros(40);
/// It looks this often, so that a caller can put several tasks in the inbox undisturbed.
const LOOK_EVERY: Duration = Duration::from_micros(2);

/// In a stream of tasks it leaves the caller alone for longer, as each look takes cache lines from it.
const FIRST_LOOK_IN_A_STREAM: Duration = Duration::from_micros(10);
const TURNS_PER_ROUND: u64 = 64;
/// In bytes.
const LARGEST_HANDED_BACK: usize = 512;

struct Worker<'a> {
    pool: &'a Arc<Pool>,
    member: Arc<Member>,
    spinning_pays: bool,
    /// Its own turns: all, and those since it last ran dry.
    turns: u64,
    streak: u64,
    /// The pool's pace when it last asked whether it is needed.
    pace: Pace,
    /// Work that has ended, on its way back to the callers.
    spent: Vec<WorkRef>,
}

impl Pool {
    pub(super) fn hire(self: &Arc<Self>, number: u64) {
        let config = self.config();
        let prefix = config
            .thread_name_prefix
            .unwrap_or_else(|| format!("{}-", self.name));
        let mut builder = threads::named(&format!("{prefix}{number}"));
        if let Some(bytes) = config.stack_size {
            builder = builder.stack_size(bytes);
        }
        let pool = Arc::clone(self);
        if let Err(error) = threads::spawn(builder, move || {
            pool.serve(config.priority == Priority::Low)
        }) {
            self.do_without_thread(&format!("no thread could be started: {error}"));
        }
    }

    pub(super) fn io_handle(&self, low_priority: bool) -> std::io::Result<Option<Handle>> {
        (!MODELLED)
            .then(|| self.io.handle(&self.group, &self.name, low_priority))
            .transpose()
    }

    fn serve(self: &Arc<Self>, low_priority: bool) {
        let io = match self.io_handle(low_priority) {
            Ok(io) => io,
            Err(_) if self.io.is_optional || self.lock().stage == Stage::Closed => None,
            Err(error) => {
                return self.do_without_thread(&format!("no I/O driver could be made: {error}"));
            }
        };
        if low_priority {
            threads::lower_priority();
        }
        let _entered = io.as_ref().map(Handle::enter);
        route::adopt_thread(&self.group);
        current::serve(self);
        Worker {
            pool: self,
            member: Member::this_thread(),
            spinning_pays: false,
            turns: 0,
            streak: 0,
            pace: Pace {
                turns: 0,
                at: Instant::now(),
            },
            spent: Vec::new(),
        }
        .run(io.as_ref());
    }

    /// Queued work stays for the threads that there are. But it fails if there is none, or if a
    /// body waits for it, since that body may be on the only thread.
    fn do_without_thread(self: &Arc<Self>, cause: &str) {
        let awaited = self.group.waits.awaited_in(self);
        let mut state = self.lock_all();
        state.crew.threads -= 1;
        state.crew.coming -= 1;
        let is_news = !std::mem::replace(&mut state.short_of_threads, true);
        let is_deserted = state.crew.threads == 0;
        // Any other thread that is not in a turn will take the work.
        let all_are_busy = state.crew.threads == state.crew.active;
        let slots = &mut state.slots;
        let mut lost: Vec<WorkRef> = awaited
            .into_iter()
            .filter(|work| all_are_busy && slots.withdraw(work))
            .collect();
        if is_deserted {
            lost.extend(std::iter::from_fn(|| slots.pop_queued()));
        }
        for work in std::mem::take(&mut slots.resumed) {
            if is_deserted || (all_are_busy && work.head().has(flag::IN_GRAPH | flag::BLOCKS)) {
                slots.running -= 1;
                lost.extend(slots.seated.try_remove(work.head().seat()));
            } else {
                slots.resumed.push_back(work);
            }
        }
        lost.iter()
            .for_each(|work| work.head().publish_phase(phase::DONE));
        if state.slots.wants_a_thread() && all_are_busy {
            // Settling would call for a thread again. The next turn to end will do that.
            drop(state);
        } else {
            self.settle(state);
        }
        let error = TaskError::Exhausted(format!("pool `{}`: {cause}", self.name));
        if is_news && lost.is_empty() && !self.group.hooks.is_log_pool(self) {
            let warning = error.to_string();
            self.group
                .hooks
                .off_the_clock(move || log::warning(&warning));
        }
        self.give_up_all(lost.into_iter().map(|work| (work, error.clone())).collect());
    }
}

impl<'a> Worker<'a> {
    fn run(&mut self, io: Option<&Handle>) {
        let mut state = self.pool.lock();
        state.crew.coming -= 1;
        state.short_of_threads = false;
        let called_at = state.crew.called_at;
        let mut next = self.find(state, called_at);
        while let Some(work) = next {
            next = match io.filter(|_| !work.head().has(flag::BLOCKS)) {
                Some(io) => {
                    let mut first = Some(work);
                    io.block_on(poll_fn(|_| {
                        Poll::Ready(self.poll_while_budget_lasts(first.take()))
                    }))
                }
                None => self.turn(work),
            };
        }
    }

    /// Only `block_on` grants tokio's cooperative budget, and entering it costs more than a short
    /// turn, so turns share one. `fn` bodies stay outside, where they may call `block_on` themselves.
    fn poll_while_budget_lasts(&mut self, mut next: Option<WorkRef>) -> Option<WorkRef> {
        loop {
            next = self.turn(next?);
            if next.as_ref()?.head().has(flag::BLOCKS) || !tokio::task::coop::has_budget_remaining()
            {
                return next;
            }
        }
    }

    /// Gives `work` a turn, and finds the next. `None` ends the thread.
    #[inline]
    fn turn(&mut self, work: WorkRef) -> Option<WorkRef> {
        let head = work.head();
        let (seat, blocks) = (head.seat(), head.has(flag::BLOCKS));
        current::begin_turn(head, self.pool);
        let turn: Turn = work.turn(self.pool);
        current::end_turn();
        let mut state = self.pool.lock();
        state.crew.active -= 1;
        state.crew.active_blocking -= usize::from(blocks);
        let ended = state.slots.end_turn(seat, turn);
        self.spent.extend(ended.filter(|work| {
            Arc::strong_count(work) == 1 && size_of_val(&**work) <= LARGEST_HANDED_BACK
        }));
        self.turns += 1;
        self.streak += 1;
        if self.turns.is_multiple_of(TURNS_PER_ROUND) {
            return self.end_round(state);
        }
        match self.take(state) {
            Ok(work) => Some(work),
            Err(state) => self.find(state, None),
        }
    }

    /// Hands back what has ended, and stands by if other threads get on as well without this one.
    /// Going through `find` also looks in the inbox, which work that keeps yielding would hide.
    #[inline(never)]
    fn end_round(&mut self, state: Guard<'a>) -> Option<WorkRef> {
        self.pool.inbox.0.hand_back(&mut self.spent);
        let turns = state.slots.turns;
        let since = std::mem::replace(
            &mut self.pace,
            Pace {
                turns,
                at: Instant::now(),
            },
        );
        let others_get_on = turns - since.turns >= TURNS_PER_ROUND + TURNS_PER_ROUND / 4;
        self.find(state, Some(since).filter(|_| others_get_on))
    }

    #[inline(always)]
    fn take(&self, mut state: Guard<'a>) -> Result<WorkRef, Guard<'a>> {
        let Some(work) = state.slots.take() else {
            return Err(state);
        };
        state.crew.active += 1;
        state.crew.active_blocking += usize::from(work.head().has(flag::BLOCKS));
        self.pool.settle(state);
        Ok(work)
    }

    /// Waits for work. `pace` is given if this thread comes to help others.
    fn find(&mut self, mut state: Guard<'a>, mut pace: Option<Pace>) -> Option<WorkRef> {
        let mut may_spin = self.spinning_pays && !MODELLED;
        let mut watched = false;
        loop {
            if may_spin && !state.crew.spinning && !state.slots.wants_a_thread() && pace.is_none() {
                may_spin = false;
                state = self.spin(state);
            }
            if state.inbox_is_open && state.slots.queued() == 0 {
                self.pool.collect(&mut state, true);
            }
            let turns = state.slots.turns;
            let async_next = state.slots.wants_a_thread() && state.slots.only_async_is_next();
            if let Some(time) = pace
                .take()
                .and_then(|since| state.crew.time_to_watch(since, turns, watched, async_next))
            {
                let since = Pace {
                    turns,
                    at: Instant::now(),
                };
                state = if state.crew.watcher.is_some() {
                    self.idle(state)?
                } else {
                    self.watch(state, time)
                };
                watched = !self.member.was_called();
                pace = if watched {
                    Some(since)
                } else {
                    state.crew.called_at
                };
                continue;
            }
            state = match self.take(state) {
                Ok(work) => return Some(work),
                Err(state) => self.idle(state)?,
            };
            (pace, watched) = (state.crew.called_at, false);
        }
    }

    fn spin(&mut self, mut state: Guard<'a>) -> Guard<'a> {
        state.crew.spinning = true;
        self.pool.settle(state);
        let start = Instant::now();
        let mut look_at = if std::mem::take(&mut self.streak) > 2 {
            FIRST_LOOK_IN_A_STREAM
        } else {
            LOOK_EVERY
        };
        while look_at < SPIN {
            std::hint::spin_loop();
            if start.elapsed() >= look_at {
                if self.pool.inbox.0.has_rung() {
                    break;
                }
                look_at += LOOK_EVERY;
            }
        }
        let mut state = self.pool.lock();
        state.crew.spinning = false;
        state
    }

    fn watch(&self, mut state: Guard<'a>, time: Duration) -> Guard<'a> {
        state.crew.go_idle(&self.member, true);
        self.pool.settle(state);
        sync::nap(time);
        let mut state = self.pool.lock();
        state.crew.leave_idle(&self.member);
        state
    }

    /// Parks until this thread is called. `None` if it should end instead.
    fn idle(&mut self, mut state: Guard<'a>) -> Option<Guard<'a>> {
        state.crew.go_idle(&self.member, false);
        let is_last = state.crew.active == 0;
        if is_last {
            state.slots.trim();
        }
        let mut time_left = self.time_to_stay(&state, Duration::ZERO);
        self.pool.settle(state);
        self.spent.clear();
        if is_last {
            self.pool.inbox.0.trim();
        }
        let start = Instant::now();
        loop {
            match time_left {
                None => thread::park(),
                Some(Duration::ZERO) => {}
                Some(time) => thread::park_timeout(time),
            }
            let mut state = self.pool.lock();
            let idle_for = start.elapsed();
            if self.member.was_called() {
                state.crew.leave_idle(&self.member);
                self.spinning_pays = idle_for < SPIN;
                return Some(state);
            }
            time_left = self.time_to_stay(&state, idle_for);
            if time_left == Some(Duration::ZERO) {
                state.crew.leave_idle(&self.member);
                state.crew.threads -= 1;
                let threads = state.crew.threads;
                state.slots.fit_limit(threads);
                self.pool.settle(state);
                return None;
            }
        }
    }

    /// How much longer an idle thread stays; `None` is for ever.
    fn time_to_stay(&self, state: &Guard<'a>, idle_for: Duration) -> Option<Duration> {
        let config = &state.slots.config;
        if state.stage == Stage::Closed || state.crew.threads > config.max_size {
            return Some(Duration::ZERO);
        }
        (state.crew.threads > config.core_size).then(|| config.keep_alive.saturating_sub(idle_for))
    }
}

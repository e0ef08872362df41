//! What happens to work once it is in a pool, and to the pool itself: waking, stopping, resizing.

use std::sync::Arc;

use super::settings::PoolConfig;
use super::work::{Head, WorkRef, flag, phase};
use super::{Pool, Stage};
use crate::error::TaskError;
use crate::status::PoolStatus;
use crate::sync::atomic::Ordering::SeqCst;

impl Pool {
    /// Gives a turn to work that [`Head::wake`] has scheduled.
    pub(crate) fn resume(self: &Arc<Self>, work: WorkRef) {
        let mut state = self.lock();
        state.slots.resumed.push_back(work);
        self.settle(state);
    }

    /// Marks the end of running work.
    #[inline]
    pub(crate) fn ending(&self, head: &Head) {
        if !head.has(flag::GUEST) {
            self.ended.0.fetch_add(1, SeqCst);
        }
        self.mark_done(head);
    }

    #[inline]
    fn mark_done(&self, head: &Head) {
        head.publish_phase(phase::DONE);
        if head.has(flag::IN_GRAPH) {
            self.group.waits.forget(head);
        }
    }

    /// Frees the slot of running work until [`Pool::retry`].
    pub(crate) fn back_off(self: &Arc<Self>, head: &Head) {
        let mut state = self.lock();
        state.slots.running -= usize::from(!head.has(flag::GUEST));
        head.clear(flag::GUEST);
        head.publish_phase(phase::BACKOFF);
        self.settle(state);
    }

    pub(crate) fn retry(self: &Arc<Self>, work: &WorkRef) {
        let mut state = self.lock_all();
        if work.head().phase() == phase::BACKOFF {
            state.slots.retry(Arc::clone(work));
        }
        self.settle(state);
        if work.head().has(flag::IN_GRAPH) {
            self.group.waits.review();
        }
    }

    /// Notes that the body on this thread, if there is one, waits for `work`.
    pub(crate) fn watch(self: &Arc<Self>, work: &WorkRef) -> bool {
        let watched = self.group.waits.watch(work, self);
        let state = self.lock();
        if watched && state.short_of_threads {
            // Tries again, and fails the wait rather than let it hang.
            self.settle(state);
        }
        watched
    }

    pub(crate) fn unwatch(&self, head: &Head) {
        self.group.waits.unwatch(head);
    }

    /// Starts queued work beyond the limit.
    pub(super) fn lend(self: &Arc<Self>, work: &WorkRef) {
        let mut state = self.lock_all();
        if work.head().phase() == phase::QUEUED {
            state.slots.lend(work);
        }
        self.settle(state);
    }

    /// Stops work for good. `why` is [`flag::CANCELLED`] or [`flag::SHUT_DOWN`].
    pub(crate) fn stop(self: &Arc<Self>, work: &WorkRef, why: u16) {
        work.head().set(why);
        let error = work.head().stopped().unwrap_or(TaskError::Cancelled);
        if !self.withdraw(work, error.clone()) {
            self.interrupt(work, Some(error));
        }
    }

    /// Has started work look at its flags, and tells whether it is on a thread, where it can't.
    /// `verdict` is how it ends, if this stops it for good.
    pub(crate) fn interrupt(self: &Arc<Self>, work: &WorkRef, verdict: Option<TaskError>) -> bool {
        let was_suspended = work.head().wake().is_some();
        let is_on_a_thread = !was_suspended && work.head().phase() == phase::WOKEN;
        work.interrupt(self, verdict.filter(|_| is_on_a_thread));
        if was_suspended {
            self.resume(Arc::clone(work));
        }
        is_on_a_thread
    }

    /// Ends `work` with `error` if it holds no slot.
    pub(crate) fn withdraw(self: &Arc<Self>, work: &WorkRef, error: TaskError) -> bool {
        let mut state = self.lock_all();
        let withdrawn = state.slots.withdraw(work);
        self.settle(state);
        if withdrawn {
            self.give_up(work, error);
        }
        withdrawn
    }

    pub(super) fn give_up(self: &Arc<Self>, work: &WorkRef, error: TaskError) {
        self.mark_done(work.head());
        Arc::clone(work).refuse(self, error);
    }

    pub(super) fn give_up_all(self: &Arc<Self>, refused: Vec<(WorkRef, TaskError)>) {
        if refused.is_empty() {
            return;
        }
        let pool = Arc::clone(self);
        let give_up = move || {
            refused
                .into_iter()
                .for_each(|(work, error)| pool.give_up(&work, error))
        };
        if self.group.hooks.is_log_pool(self) {
            give_up()
        } else {
            self.group.hooks.off_the_clock(give_up)
        }
    }

    pub(crate) fn config(&self) -> PoolConfig {
        self.lock().slots.config.clone()
    }

    pub(super) fn limit(&self) -> usize {
        self.lock().slots.limit
    }

    pub(crate) fn configure(self: &Arc<Self>, change: impl FnOnce(&mut PoolConfig)) {
        let mut state = self.lock_all();
        change(&mut state.slots.config);
        let threads = state.crew.threads;
        state.slots.fit_limit(threads);
        state.crew.rouse();
        self.settle(state);
        self.group.waits.review();
    }

    pub(crate) fn status(self: &Arc<Self>) -> PoolStatus {
        let mut state = self.lock_all();
        let PoolConfig {
            max_size,
            core_size,
            queue_capacity,
            ..
        } = state.slots.config;
        let (busy_time, busy_share) = state.meter.read(max_size);
        let completed = self.ended.0.load(SeqCst);
        let slots = &state.slots;
        let holding = slots.running - (completed - slots.released) as usize;
        // Work that has a free slot, and only waits for a thread to wake, is as good as running.
        let starting = slots.queued().min(slots.limit.saturating_sub(holding));
        let status = PoolStatus {
            name: Arc::clone(&self.name),
            max_size,
            core_size,
            queue_capacity,
            threads: state.crew.threads,
            running: holding + starting,
            queued: slots.queued() - starting,
            completed,
            rejected: slots.rejected,
            busy_time,
            busy_share,
        };
        self.settle(state);
        status
    }

    pub(crate) fn set_stage(self: &Arc<Self>, stage: Stage) {
        let mut state = self.lock_all();
        state.stage = state.stage.max(stage);
        state.crew.rouse();
        self.settle(state);
    }

    /// Its count of turns, if it has nothing to start and all its started work is `quiet`.
    pub(super) fn turns_if(
        self: &Arc<Self>,
        may_queue: bool,
        quiet: impl Fn(&Head) -> bool,
    ) -> Option<u64> {
        let state = self.lock_all();
        let slots = &state.slots;
        let is_quiet = !slots.wants_a_thread()
            && (may_queue || slots.queued() == 0)
            && slots.seated.iter().all(|(_, work)| quiet(work.head()));
        let turns = is_quiet.then_some(slots.turns);
        self.settle(state);
        turns
    }

    /// All the work that has started and not ended.
    pub(crate) fn started_work(&self) -> Vec<WorkRef> {
        let state = self.lock();
        let unfinished = state
            .slots
            .seated
            .iter()
            .filter(|(_, work)| work.head().phase() != phase::DONE);
        unfinished.map(|(_, work)| Arc::clone(work)).collect()
    }

    /// Takes out all queued work, for the caller to give up.
    pub(super) fn take_queued(self: &Arc<Self>) -> Vec<WorkRef> {
        let mut state = self.lock_all();
        let mut queued: Vec<WorkRef> = std::iter::from_fn(|| state.slots.pop_queued()).collect();
        queued.extend(
            state
                .unadmitted
                .drain(..)
                .filter(|work| work.head().phase() == phase::NEW),
        );
        queued
            .iter()
            .for_each(|work| work.head().publish_phase(phase::DONE));
        self.settle(state);
        queued
    }
}

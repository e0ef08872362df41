//! A pool's queue and slots: which work may start, and when. It knows no thread and no lock.

use std::collections::VecDeque;
use std::sync::Arc;

use slab::Slab;

use super::settings::{Growth, PoolConfig};
use super::work::{PREFETCH_AHEAD, Turn, WorkRef, flag, phase, prefetch};
use crate::sync::atomic::Ordering::Relaxed;

pub(super) struct Slots {
    pub(super) config: PoolConfig,
    /// How much work may hold a slot now.
    pub(super) limit: usize,
    /// Work that waits for a slot, and stale entries of work that was withdrawn or lent one.
    pub(super) queue: VecDeque<WorkRef>,
    stale: usize,

    /// Work that holds a slot, and wants a turn.
    pub(super) resumed: VecDeque<WorkRef>,
    /// Work that has started and not ended.
    pub(super) seated: Slab<WorkRef>,

    pub(super) running: usize,
    /// Slots given back by work that ended.
    pub(super) released: u64,
    pub(super) turns: u64,
    pub(super) rejected: u64,
}

impl Slots {
    pub(super) fn new(config: PoolConfig) -> Self {
        let mut slots = Self {
            config,
            limit: 0,
            queue: VecDeque::new(),
            stale: 0,

            resumed: VecDeque::new(),
            seated: Slab::new(),

            running: 0,
            released: 0,
            turns: 0,
            rejected: 0,
        };
        slots.fit_limit(0);
        slots
    }

    /// Sets the limit from the settings. A pool that grew on a full queue keeps that size for as
    /// long as it keeps the `threads`.
    pub(super) fn fit_limit(&mut self, threads: usize) {
        let PoolConfig {
            max_size,
            core_size,
            growth,
            ..
        } = self.config;
        self.limit = match growth {
            Growth::Eager => max_size,
            Growth::WhenQueueFull => self
                .limit
                .min(threads.max(self.running))
                .max(core_size)
                .clamp(1, max_size),
        };
    }

    #[inline]
    pub(super) fn queued(&self) -> usize {
        self.queue.len() - self.stale
    }

    /// Whether `load` units of work fit into the slots and the queue, given how many have `ended`.
    /// Work that has ended counts as gone even before its thread comes back for more, so that
    /// whoever saw it end finds its place free.
    pub(super) fn fits(&self, queued: usize, ended: u64) -> bool {
        let running = self
            .running
            .saturating_sub((ended - self.released) as usize);
        queued + running.min(self.limit) <= self.config.queue_capacity.saturating_add(self.limit)
    }

    /// Makes room for one more if it can, by growing if it must.
    pub(super) fn make_room(&mut self, ended: u64) -> bool {
        if self.fits(self.queued() + 1, ended) {
            return true;
        }
        let grows = self.limit < self.config.max_size;
        self.limit += usize::from(grows);
        grows
    }

    pub(super) fn enqueue(&mut self, work: WorkRef) {
        work.head().set_phase(phase::QUEUED);
        self.queue.push_back(work);
    }

    #[inline]
    pub(super) fn is_saturated(&self) -> bool {
        self.running >= self.limit
    }

    #[inline]
    fn can_start(&self) -> bool {
        self.queued() > 0 && !self.is_saturated()
    }

    #[inline]
    pub(super) fn wants_a_thread(&self) -> bool {
        !self.resumed.is_empty() || self.can_start()
    }

    /// Whether all that the next turn could go to is async.
    pub(super) fn only_async_is_next(&self) -> bool {
        let starting = self.queue.front().filter(|_| self.can_start());
        self.resumed
            .front()
            .into_iter()
            .chain(starting)
            .all(|work| !work.head().has(flag::BLOCKS))
    }

    /// Picks the work for the next turn. Started and waiting work alternate, so that neither can
    /// starve the other.
    #[inline]
    pub(super) fn take(&mut self) -> Option<WorkRef> {
        let work = if self.can_start() && (self.resumed.is_empty() || self.turns.is_multiple_of(2))
        {
            prefetch(self.queue.get(PREFETCH_AHEAD));
            let work = self.pop_queued()?;
            let head = work.head();
            head.set_phase(phase::RUNNING);
            self.running += 1;
            head.seat
                .store(self.seated.insert(Arc::clone(&work)) as u32, Relaxed);
            work
        } else {
            let work = self.resumed.pop_front()?;
            work.head().run_again();
            work
        };
        self.turns += 1;
        Some(work)
    }

    #[inline]
    pub(super) fn pop_queued(&mut self) -> Option<WorkRef> {
        loop {
            let work = self.queue.pop_front()?;
            if self.stale == 0 || work.head().phase() == phase::QUEUED {
                return Some(work);
            }
            self.stale -= 1;
        }
    }

    #[inline]
    pub(super) fn seat(&mut self, work: &WorkRef) {
        let seat = self.seated.insert(Arc::clone(work));
        work.head().seat.store(seat as u32, Relaxed);
    }

    /// Gives back work that has ended, for the caller to drop outside the lock.
    #[inline]
    pub(super) fn end_turn(&mut self, seat: usize, turn: Turn) -> Option<WorkRef> {
        match turn {
            Turn::Ended => {
                self.running -= 1;
                self.released += 1;
                return self.seated.try_remove(seat);
            }
            Turn::Yielded => self.resumed.extend(self.seated.get(seat).cloned()),
            Turn::Suspended | Turn::BackedOff => {}
        }
        None
    }

    /// Gives queued work a slot beyond the limit.
    pub(super) fn lend(&mut self, work: &WorkRef) {
        work.head().set_phase(phase::SCHEDULED);
        self.note_stale();
        self.running += 1;
        self.seat(work);
        self.resumed.push_back(Arc::clone(work));
    }

    /// Takes out work that holds no slot, if it is such.
    pub(super) fn withdraw(&mut self, work: &WorkRef) -> bool {
        let was = work.head().phase();
        if !matches!(was, phase::NEW | phase::QUEUED | phase::BACKOFF) {
            return false;
        }
        work.head().publish_phase(phase::DONE);
        match was {
            phase::QUEUED => self.note_stale(),
            phase::BACKOFF => drop(self.seated.try_remove(work.head().seat())),
            _ => {}
        }
        true
    }

    /// Queues work again after its backoff.
    pub(super) fn retry(&mut self, work: WorkRef) {
        self.seated.try_remove(work.head().seat());
        // If it was lent its first slot, its stale entry must not come back to life.
        if self.stale > 0 && work.head().has(flag::IN_GRAPH) {
            self.sweep();
        }
        self.enqueue(work);
    }

    fn note_stale(&mut self) {
        self.stale += 1;
        if self.stale > 64 && self.stale > self.queue.len() / 2 {
            self.sweep();
        }
    }

    fn sweep(&mut self) {
        self.queue
            .retain(|work| work.head().phase() == phase::QUEUED);
        self.stale = 0;
    }

    /// Gives back the memory of a burst that is over.
    pub(super) fn trim(&mut self) {
        if self.queued() == 0 {
            self.sweep();
            self.queue.shrink_to(KEPT_CAPACITY);
        }
        if self.seated.is_empty() && self.seated.capacity() > KEPT_CAPACITY {
            self.seated = Slab::new();
            self.resumed.shrink_to(KEPT_CAPACITY);
        }
    }
}

pub(super) const KEPT_CAPACITY: usize = 4096;

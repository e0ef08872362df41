//! Lets callers and a pool's threads pass work in batches, without meeting at the pool's lock.

use std::collections::VecDeque;

use super::slots::KEPT_CAPACITY;
use super::work::{PREFETCH_AHEAD, WorkRef, phase, prefetch};
use crate::os;
use crate::sync::atomic::AtomicBool;
use crate::sync::atomic::Ordering::Relaxed;
use crate::sync::{Apart, Mutex};

#[derive(Default)]
pub(super) struct Inbox {
    trays: Mutex<Trays>,
    /// Tells a spinning thread to look. Nothing depends on it but speed.
    bell: Apart<AtomicBool>,
}

#[derive(Default)]
struct Trays {
    work: Vec<WorkRef>,
    /// How much more it takes. With none, it is closed.
    room: usize,
    /// Work that has ended, for callers to free: one for each task that they submit. Allocators are
    /// far quicker at giving a thread back what it has just freed itself.
    spent: Vec<WorkRef>,
}

impl Inbox {
    /// Gives the work back if there is no room.
    #[inline]
    pub(super) fn put(&self, work: WorkRef) -> Result<(), WorkRef> {
        let mut trays = self.trays.lock();
        if trays.room == 0 {
            return Err(work);
        }
        trays.room -= 1;
        work.head().set_phase(phase::QUEUED);
        trays.work.push(work);
        os::prefetch(trays.work.as_ptr_range().end.wrapping_add(16).cast());
        let is_first = trays.work.len() == 1;
        let _spent = trays.spent.pop();
        prefetch(trays.spent.iter().nth_back(PREFETCH_AHEAD));
        drop(trays);
        if is_first {
            self.ring();
        }
        Ok(())
    }

    /// Moves all its work to `queue`. That work counts against `room`, and the rest is left open.
    pub(super) fn empty_into(&self, queue: &mut VecDeque<WorkRef>, room: usize) {
        let mut trays = self.trays.lock();
        trays.room = room.saturating_sub(trays.work.len());
        if queue.is_empty() {
            let taken = std::mem::replace(&mut trays.work, std::mem::take(queue).into());
            drop(trays);
            *queue = taken.into();
            queue
                .iter()
                .take(PREFETCH_AHEAD)
                .for_each(|work| prefetch(Some(work)));
        } else {
            queue.extend(trays.work.drain(..));
        }
    }

    /// Takes the work that has ended, unless callers have stopped freeing it.
    pub(super) fn hand_back(&self, spent: &mut Vec<WorkRef>) {
        let mut trays = self.trays.lock();
        if trays.spent.len() < KEPT_CAPACITY {
            trays.spent.append(spent);
        }
        drop(trays);
        spent.clear();
    }

    /// Gives back the memory of a burst that is over.
    pub(super) fn trim(&self) {
        let mut trays = self.trays.lock();
        trays.work.shrink_to(KEPT_CAPACITY);
        let _spent = std::mem::take(&mut trays.spent);
        drop(trays);
    }

    pub(super) fn ring(&self) {
        self.bell.0.store(true, Relaxed);
    }

    pub(super) fn has_rung(&self) -> bool {
        self.bell.0.load(Relaxed) && self.bell.0.swap(false, Relaxed)
    }
}

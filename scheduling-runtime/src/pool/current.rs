//! The work that this thread is running, if any.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use scheduling_time::Timestamp;

use super::Pool;
use super::work::{Head, WorkRef, flag};
use crate::sync::atomic::Ordering::SeqCst;
use crate::sync::{thread, thread_local};

#[derive(Clone, Copy)]
struct Running {
    seat: usize,
    /// The work's lineage, and its own pool's bit.
    lineage: u16,
}

thread_local! {
    static POOL: RefCell<Option<Arc<Pool>>> = const { RefCell::new(None) };
    static RUNNING: Cell<Option<Running>> = const { Cell::new(None) };
    // It has no destructor, so it can still be read while the process exits.
    static WORK_ID: Cell<usize> = const { Cell::new(0) };
    static GUEST_ID: Cell<usize> = const { Cell::new(0) };
}

pub(super) fn serve(pool: &Arc<Pool>) {
    POOL.with(|current| current.replace(Some(Arc::clone(pool))));
}

#[inline]
pub(super) fn begin_turn(head: &Head, pool: &Pool) {
    RUNNING.with(|running| {
        running.set(Some(Running {
            seat: head.seat(),
            lineage: head.lineage | pool.bit,
        }))
    });
    WORK_ID.with(|id| id.set(head.id()));
}

#[inline]
pub(super) fn end_turn() {
    RUNNING.with(|running| running.set(None));
    WORK_ID.with(|id| id.set(0));
}

/// The lineage of work that is made on this thread now.
#[inline]
pub(crate) fn lineage() -> u16 {
    RUNNING.with(Cell::get).map_or(0, |running| running.lineage)
}

/// The id of the running work, or 0.
pub(crate) fn work_id() -> usize {
    WORK_ID.with(Cell::get)
}

/// The ids of the running work, and of the guest that it or this thread is running.
pub(crate) fn all_work_ids() -> [usize; 2] {
    [work_id(), GUEST_ID.with(Cell::get)]
}

pub(super) fn as_guest<T>(head: &Head, turn: impl FnOnce() -> T) -> T {
    let outer = GUEST_ID.with(|id| id.replace(head.id()));
    let result = turn();
    GUEST_ID.with(|id| id.set(outer));
    result
}

pub(super) fn work() -> Option<(WorkRef, Arc<Pool>)> {
    let running = RUNNING.with(Cell::get)?;
    let pool = POOL.try_with(|pool| pool.borrow().clone()).ok()??;
    let work = Arc::clone(pool.lock().slots.seated.get(running.seat)?);
    Some((work, pool))
}

/// The shared virtual time, on a thread of a test runtime's pool.
pub(crate) fn test_time() -> Option<Timestamp> {
    POOL.try_with(|pool| pool.borrow().as_ref()?.group.clock.test_time())
        .ok()?
}

fn work_in_virtual_time() -> Option<WorkRef> {
    RUNNING.with(Cell::get)?;
    let is_virtual = |pool: &RefCell<Option<Arc<Pool>>>| {
        pool.borrow()
            .as_ref()
            .is_some_and(|pool| pool.group.clock.is_virtual())
    };
    POOL.try_with(is_virtual)
        .ok()?
        .then(work)?
        .map(|(work, _)| work)
}

/// Parks this thread, in a way that lets the virtual clock move if its work is at rest.
pub(crate) fn park() {
    let work = work_in_virtual_time();
    work.iter().for_each(|work| work.head().set(flag::PARKED));
    thread::park();
    work.iter().for_each(|work| work.head().clear(flag::PARKED));
}

/// Says that the running work waits for something that virtual time brings about. Whoever ends
/// that wait drops this before waking the work, so the work never seems at rest when it is not.
pub(crate) struct Rest(Option<WorkRef>);

impl Rest {
    pub(crate) fn begin() -> Self {
        let work = work_in_virtual_time();
        work.iter()
            .for_each(|work| _ = work.head().rests.fetch_add(1, SeqCst));
        Self(work)
    }
}

impl Drop for Rest {
    fn drop(&mut self) {
        self.0
            .iter()
            .for_each(|work| _ = work.head().rests.fetch_sub(1, SeqCst));
    }
}

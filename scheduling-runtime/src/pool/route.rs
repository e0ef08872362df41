//! Which runtime, and which of its pools, a task call on this thread goes to.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, PoisonError, RwLock};

use super::Pool;
use super::group::{Group, Route};
use crate::error::TaskError;
use crate::sync::thread_local;

/// A task's place among the routes; `None` for one that was not registered.
type TaskIndex = Option<usize>;

/// Rises whenever any route changes, which voids every thread's copy.
static EDITION: AtomicU64 = AtomicU64::new(1);

/// The runtime that `start` made last.
static GLOBAL: RwLock<Option<Arc<Group>>> = RwLock::new(None);

#[derive(Default)]
struct Local {
    /// The runtimes that this thread has entered; calls go to the last.
    entered: Vec<Entry>,
    serial: u64,
    copy: Option<(u64, Arc<[Route]>)>,
}

struct Entry {
    serial: u64,
    group: Arc<Group>,
    /// Whether the thread works for that runtime, and so may submit while it drains.
    is_own: bool,
}

thread_local! {
    static LOCAL: RefCell<Local> = RefCell::default();
}

/// While it lives, task calls on this thread go to one test runtime.
#[must_use = "task calls go to the runtime only while this lives"]
#[derive(Debug)]
pub struct EnterGuard {
    _entered: Entered,
    _stays_on_its_thread: PhantomData<*const ()>,
}

/// Like [`EnterGuard`], but it may be dropped on another thread, where that does nothing.
#[derive(Debug)]
pub(crate) struct Entered {
    group: usize,
    serial: u64,
}

impl From<Entered> for EnterGuard {
    fn from(entered: Entered) -> Self {
        Self {
            _entered: entered,
            _stays_on_its_thread: PhantomData,
        }
    }
}

pub(crate) fn enter(group: &Arc<Group>, is_own: bool) -> Entered {
    let serial = LOCAL.try_with(|local| {
        let local = &mut *local.borrow_mut();
        local.serial += 1;
        local.entered.push(Entry {
            serial: local.serial,
            group: Arc::clone(group),
            is_own,
        });
        local.copy = None;
        local.serial
    });
    Entered {
        group: Arc::as_ptr(group).addr(),
        serial: serial.unwrap_or(0),
    }
}

impl Drop for Entered {
    fn drop(&mut self) {
        let is_mine = |entry: &mut Entry| {
            entry.serial == self.serial && Arc::as_ptr(&entry.group).addr() == self.group
        };
        // What is taken out is dropped after the borrow, as that may run users' destructors.
        let _left = LOCAL.try_with(|local| {
            let local = &mut *local.borrow_mut();
            (
                local.entered.extract_if(.., is_mine).next(),
                local.copy.take(),
            )
        });
    }
}

pub(super) fn adopt_thread(group: &Arc<Group>) {
    std::mem::forget(enter(group, true));
}

pub(super) fn is_own_thread(group: &Arc<Group>) -> bool {
    let works_for = |entry: &Entry| entry.is_own && Arc::ptr_eq(&entry.group, group);
    LOCAL
        .try_with(|local| local.borrow().entered.iter().any(works_for))
        .unwrap_or(false)
}

pub(crate) fn set_global(group: &Arc<Group>) {
    let _previous = GLOBAL
        .write()
        .unwrap_or_else(PoisonError::into_inner)
        .replace(Arc::clone(group));
    void_copies();
}

pub(super) fn void_copies() {
    EDITION.fetch_add(1, Release);
}

/// Where a call of this task goes.
pub(crate) fn find(task: TaskIndex) -> Result<Route, TaskError> {
    let edition = EDITION.load(Acquire);
    from_copy(task, edition, |route| Some(route.clone()))
        .map_or_else(|| find_afresh(task, edition), Ok)
}

/// The pool of a task with one attempt and no timeout, if this thread knows it already.
#[inline]
pub(crate) fn find_plain(task: TaskIndex) -> Option<Arc<Pool>> {
    from_copy(task, EDITION.load(Acquire), |route| {
        route.attempts.is_none().then(|| Arc::clone(&route.pool))
    })
}

#[inline]
fn from_copy<T>(
    task: TaskIndex,
    edition: u64,
    pick: impl FnOnce(&Route) -> Option<T>,
) -> Option<T> {
    let look = |local: &RefCell<Local>| match &local.borrow().copy {
        Some((copied, routes)) if *copied == edition => pick(routes.get(task?)?),
        _ => None,
    };
    LOCAL.try_with(look).ok()?
}

#[cold]
fn find_afresh(task: TaskIndex, edition: u64) -> Result<Route, TaskError> {
    let entered = LOCAL.try_with(|local| {
        local
            .borrow()
            .entered
            .last()
            .map(|entry| Arc::clone(&entry.group))
    });
    let global = || {
        GLOBAL
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
    };
    let group = entered
        .ok()
        .flatten()
        .or_else(global)
        .ok_or(TaskError::NotStarted)?;
    let routes = group.routes().ok_or(TaskError::ShutDown)?;
    let route = task.and_then(|index| routes.get(index).cloned());
    let _previous = LOCAL.try_with(|local| local.borrow_mut().copy.replace((edition, routes)));
    route.ok_or(TaskError::NotStarted)
}

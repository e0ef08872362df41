//! Delivers failures, events and callbacks, each kind on threads of its own, so that a slow or
//! panicking hook harms nothing else.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::Pool;
use super::settings::{PoolConfig, WhenFull};
use super::work::{Head, Turn, Work, WorkRef};
use crate::error::TaskError;
use crate::report::event::{Event, Failure, Origin};
use crate::report::text::panic_message;
use crate::report::{log, metrics};
use crate::status::Outcome;
use crate::sync::Mutex;
use crate::threads;

/// Wraps each turn of one body in the context that was captured for it.
pub(crate) type Decoration = Box<dyn Fn(&mut dyn FnMut()) + Send>;

type Hook<T> = Arc<dyn Fn(&T) + Send + Sync>;

#[derive(Clone, Default)]
pub(crate) struct UserHooks {
    pub(crate) on_error: Vec<Hook<Failure>>,
    pub(crate) on_event: Vec<Hook<Event>>,
    pub(crate) decorators: Vec<Arc<dyn Fn() -> Decoration + Send + Sync>>,
}

pub(crate) struct Hooks {
    /// Let go at the end, as a hook may hold the runtime itself.
    user: Mutex<Arc<UserHooks>>,
    listens: bool,
    pub(crate) decorates: bool,
    lanes: Mutex<Option<[Arc<Pool>; 4]>>,
    warned_of_lost_events: AtomicBool,
}

#[derive(Clone, Copy)]
enum Lane {
    Log,
    Errors,
    Events,
    Callbacks,
}

impl Hooks {
    pub(super) fn new(user: UserHooks) -> Self {
        Self {
            listens: !user.on_event.is_empty(),
            decorates: !user.decorators.is_empty(),
            user: Mutex::new(Arc::new(user)),
            lanes: Mutex::new(None),
            warned_of_lost_events: AtomicBool::new(false),
        }
    }

    pub(super) fn open(&self, add_pool: impl Fn(&str, PoolConfig) -> Arc<Pool>) {
        let in_order = PoolConfig::new()
            .max_size(1)
            .core_size(0)
            .when_full(WhenFull::Reject);
        *self.lanes.lock() = Some([
            add_pool("scheduling-log", in_order.clone()),
            add_pool(
                "scheduling-errors",
                in_order.clone().queue_capacity(100_000),
            ),
            add_pool("scheduling-events", in_order.clone()),
            add_pool("scheduling-callbacks", in_order.max_size(64)),
        ]);
    }

    pub(crate) fn close(&self) {
        let _lanes = self.lanes.lock().take();
    }

    pub(super) fn forget_users(&self) {
        let user = std::mem::take(&mut *self.user.lock());
        shielded(|| drop(user));
    }

    pub(crate) fn user(&self) -> Arc<UserHooks> {
        Arc::clone(&self.user.lock())
    }

    /// Whether this is the lane of the error handlers or of the listeners.
    pub(super) fn is_in_order(&self, pool: &Arc<Pool>) -> bool {
        [Lane::Errors, Lane::Events]
            .into_iter()
            .filter_map(|lane| self.lane(lane))
            .any(|lane| Arc::ptr_eq(&lane, pool))
    }

    fn lane(&self, lane: Lane) -> Option<Arc<Pool>> {
        self.lanes
            .lock()
            .as_ref()
            .map(|lanes| Arc::clone(&lanes[lane as usize]))
    }

    pub(super) fn pools(&self) -> Vec<Arc<Pool>> {
        self.lanes.lock().iter().flatten().cloned().collect()
    }

    pub(super) fn callback_pool(&self) -> Option<Arc<Pool>> {
        self.lane(Lane::Callbacks)
    }

    pub(super) fn is_log_pool(&self, pool: &Arc<Pool>) -> bool {
        self.lane(Lane::Log)
            .is_none_or(|log| Arc::ptr_eq(&log, pool))
    }

    /// `errand` is given the lane's pool; or `None`, and some other thread, if the lane can't take it.
    fn send(&self, lane: Lane, errand: impl FnOnce(Option<&Arc<Pool>>) + Send + 'static) {
        let Some(pool) = self.lane(lane) else {
            return shielded(|| errand(None));
        };
        let errand: WorkRef = Arc::new(Errand {
            head: Head::new(true, 0),
            lane,
            run: Mutex::new(Some(errand)),
        });
        pool.submit(errand);
    }

    /// Runs `action`, which may log or drop a user's value: here, unless this thread keeps time.
    pub(crate) fn off_the_clock(&self, action: impl FnOnce() + Send + 'static) {
        if threads::keeps_time() {
            self.send(Lane::Log, |_| action())
        } else {
            shielded(action)
        }
    }

    /// Runs a user's code that belongs to no pool. A panic in it is reported under `name`.
    pub(crate) fn call_back(&self, name: &'static str, callback: impl FnOnce() + Send + 'static) {
        self.send(Lane::Callbacks, move |pool| {
            if let Some(failure) = panic_of(name, callback) {
                match pool {
                    Some(pool) => pool.group.hooks.report(failure),
                    None => log::failure(&failure, true),
                }
            }
        });
    }

    /// Logs a failure, and gives it to the error handlers.
    pub(crate) fn report(&self, failure: Failure) {
        if threads::keeps_time() {
            return self.send(Lane::Log, |pool| match pool {
                Some(pool) => pool.group.hooks.report(failure),
                None => log::failure(&failure, true),
            });
        }
        let unhandled = self.user().on_error.is_empty();
        shielded(|| {
            metrics::failure(&failure);
            log::failure(&failure, unhandled);
        });
        if unhandled {
            return;
        }
        self.send(Lane::Errors, move |pool| {
            let Some(pool) = pool else {
                return log::undelivered(&failure);
            };
            for handler in &pool.group.hooks.user().on_error {
                if let Some(panic) = panic_of("on_error", || handler(&failure)) {
                    log::undelivered(&failure);
                    log::failure(&panic, true);
                }
            }
        });
    }

    #[inline]
    pub(crate) fn emit(&self, event: impl FnOnce() -> Event) {
        if self.listens {
            self.deliver(event());
        }
    }

    fn deliver(&self, event: Event) {
        let Some(lane) = self.lane(Lane::Events) else {
            return;
        };
        self.send(Lane::Events, move |pool| {
            let hooks = &lane.group.hooks;
            if pool.is_some() {
                let user = hooks.user();
                let panics = user
                    .on_event
                    .iter()
                    .filter_map(|listener| panic_of("on_event", || listener(&event)));
                panics.for_each(|panic| hooks.report(panic));
            } else if !hooks.warned_of_lost_events.swap(true, Relaxed) {
                hooks.off_the_clock(|| {
                    log::warning("an `on_event` listener can't keep up, so it misses events")
                });
            }
        });
    }
}

/// Runs what may call a user's subscriber, formatter or destructor. The panic hook has shown a
/// panic in there already, and trying to log it could panic again.
#[inline(always)]
pub(crate) fn shielded(action: impl FnOnce()) {
    if let Err(panic) = catch_unwind(AssertUnwindSafe(action)) {
        discard(panic);
    }
}

/// Dropping a panic's payload may panic too.
#[cold]
fn discard(panic: Box<dyn std::any::Any + Send>) {
    std::mem::forget(catch_unwind(AssertUnwindSafe(|| drop(panic))));
}

/// Runs a user's hook, and gives its panic as a failure.
pub(crate) fn panic_of(name: &str, hook: impl FnOnce()) -> Option<Failure> {
    let panic = catch_unwind(AssertUnwindSafe(hook)).err()?;
    let error = TaskError::Panicked(panic_message(&*panic)).into();
    Some(Failure {
        origin: Origin::Hook,
        name: name.into(),
        outcome: Outcome::Panicked,
        due: None,
        error,
    })
}

struct Errand<F> {
    head: Head,
    lane: Lane,
    run: Mutex<Option<F>>,
}

impl<F: FnOnce(Option<&Arc<Pool>>) + Send> Errand<F> {
    fn run(&self, pool: Option<&Arc<Pool>>) {
        let run = self.run.lock().take();
        shielded(|| run.into_iter().for_each(|run| run(pool)));
    }
}

impl<F: FnOnce(Option<&Arc<Pool>>) + Send> Work for Errand<F> {
    fn head(&self) -> &Head {
        &self.head
    }

    fn name(&self) -> Arc<str> {
        ["a log line", "on_error", "on_event", "a callback"][self.lane as usize].into()
    }

    fn turn(self: Arc<Self>, pool: &Arc<Pool>) -> Turn {
        self.run(Some(pool));
        pool.ending(&self.head);
        Turn::Ended
    }

    fn refuse(self: Arc<Self>, _pool: &Arc<Pool>, _error: TaskError) {
        self.run(None);
    }
}

//! Joins the scheduler to the clock, the pools and the store.

mod apply;
mod board;
mod cluster_link;
mod control;
mod custom;
mod history;
mod inspect;
mod run;
mod shutdown;
mod sleeper;
pub(crate) mod timeline;
mod timer;

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, OnceLock, Weak};

use board::{Board, Effects, Notice};
use cluster_link::ClusterLink;
pub(crate) use control::JobRef;
use history::Past;
use run::{Commons, RunTask, Supervisor};
pub use shutdown::ShutdownReport;
use timeline::Timeline;

use crate::clock::Clock;
use crate::error::Error;

use crate::nanos::{self, Now};
use crate::plan::{Inputs, Plan};
use crate::pool::group::Group;
use crate::pool::hooks::{UserHooks, shielded};
use crate::pool::work::WorkRef;
use crate::report::event::Event;
use crate::report::{log, metrics};
use crate::scheduler::Scheduler;
use crate::state::States;
use crate::store::Store;
use crate::sync::Mutex;
use crate::sync::thread::Thread;

pub(crate) struct Engine {
    pub(crate) group: Arc<Group>,
    this: Weak<Self>,
    commons: Arc<Commons>,
    board: Mutex<Board>,
    /// Batches of runs that are on their way between the board and their pools.
    launching: AtomicUsize,
    timer: OnceLock<Thread>,
    left_to_timer: timer::LeftToTimer,
    cluster: OnceLock<ClusterLink>,
    inputs: Inputs,
    plan: Mutex<Arc<Plan>>,
    reloading: Mutex<()>,
    ending: shutdown::Ending,
    /// Set in a test, whose clock is virtual.
    timeline: Option<Arc<Timeline>>,
}

/// What the builder has gathered.
#[derive(Default)]
pub(crate) struct Parts {
    pub(crate) inputs: Inputs,
    pub(crate) states: States,
    pub(crate) hooks: UserHooks,
    pub(crate) store: Option<Arc<dyn Store>>,
}

impl Engine {
    /// Nothing fires until [`Engine::start_timer`] is called, or the timeline is advanced.
    pub(crate) fn new(
        parts: Parts,
        plan: Plan,
        clock: Clock,
        timeline: Option<Arc<Timeline>>,
    ) -> Result<Arc<Self>, Error> {
        let Parts {
            inputs,
            states,
            hooks,
            store,
        } = parts;
        // A test's jitter is the same in every run.
        let seed = if clock.is_virtual() {
            0
        } else {
            fastrand::u64(..)
        };
        let plan = Arc::new(plan);
        let engine = Arc::new_cyclic(|engine: &Weak<Self>| Self {
            this: engine.clone(),
            commons: Arc::new(Commons {
                states: Mutex::new(states),
                stopping: AtomicBool::new(false),
                supervisor: engine.clone(),
            }),
            board: Mutex::new(Board::new(Scheduler::new(clock.now(), seed))),
            group: Group::new(clock, hooks),
            launching: AtomicUsize::new(0),
            timer: OnceLock::new(),
            left_to_timer: Default::default(),
            cluster: OnceLock::new(),
            inputs,
            plan: Mutex::new(Arc::clone(&plan)),
            reloading: Mutex::default(),
            ending: shutdown::Ending::default(),
            timeline,
        });
        if let (Some(store), Some(app)) = (store, &engine.inputs.store_app) {
            engine
                .cluster
                .get_or_init(|| ClusterLink::start(&engine, app, store, plan.lease));
        }
        engine
            .apply(None, &plan)
            .inspect_err(|_| engine.group.dissolve())?;
        Ok(engine)
    }

    fn is_stopping(&self) -> bool {
        self.commons.stopping.load(SeqCst)
    }

    /// Changes the board, and then does what follows from that.
    fn change<T>(&self, change: impl FnOnce(&mut Board, Now, &mut Effects) -> T) -> T {
        let mut effects = Effects::default();
        let mut board = self.board.lock();
        // Read under the lock, so that the scheduler never sees time go back.
        let now = self.group.clock.now();
        let result = change(&mut board, now, &mut effects);
        board.act(now, &mut effects);
        if !effects.launches.is_empty() {
            self.launching.fetch_add(1, SeqCst);
        }
        drop(board);
        self.carry_out(effects);
        result
    }

    #[inline]
    fn carry_out(
        &self,
        Effects {
            launches,
            notices,
            wake_timer,
        }: Effects,
    ) {
        if !launches.is_empty() {
            let mut runs = launches.into_iter().peekable();
            while let Some(pool) = runs.peek().map(|run| Arc::clone(&run.owner.setup.pool)) {
                let same_pool = std::iter::from_fn(|| {
                    runs.next_if(|run| Arc::ptr_eq(&run.owner.setup.pool, &pool))
                });
                pool.submit_all(same_pool.map(|run| run as WorkRef));
            }
            self.launching.fetch_sub(1, SeqCst);
        }
        if wake_timer {
            self.timer.get().inspect(|timer| timer.unpark());
        }
        if !notices.is_empty()
            && let Some(engine) = self.this.upgrade()
        {
            self.group.hooks.off_the_clock(move || {
                notices
                    .into_iter()
                    .for_each(|notice| shielded(|| engine.announce(notice)))
            });
        }
    }

    fn announce(self: &Arc<Self>, notice: Notice) {
        let hooks = &self.group.hooks;
        match notice {
            Notice::Skipped {
                job,
                declared,
                due,
                count,
                reason,
            } => {
                let due = nanos::to_timestamp(due);
                hooks.emit(|| Event::Skipped {
                    job: Arc::clone(&job),
                    due,
                    count,
                    reason,
                });
                metrics::skipped(&job, declared, count, reason);
                log::skipped(&job, due, count, reason);
            }
            Notice::Ask { id, body, question } => self.ask_soon(id, body, question),
            Notice::Followed(followers, record) => followers
                .into_iter()
                .for_each(|follower| drop(follower.send(Ok(record.clone())))),
            Notice::Removed(entry) => hooks.emit(|| Event::Removed(Arc::clone(entry.body.name()))),
            Notice::Event(event) => hooks.emit(|| event),
            Notice::Drop(value) => drop(value),
        }
    }
}

impl Supervisor for Engine {
    fn run_ended(&self, task: &Arc<RunTask>, mut past: Past) {
        let run = &task.owner;
        let claim = self
            .cluster
            .get()
            .and_then(|cluster| run.fence().map(|_| cluster));
        if let Some(cluster) = claim {
            past.set_replica(Some(cluster.replica()));
        }
        let hooks = &self.group.hooks;
        let record = || past.record(&run.name, &run.setup.pool.name);
        // Before the board hears of it, so that listeners are told of this run before the next.
        hooks.emit(|| Event::Ended(record()));
        if metrics::ENABLED || log::shows_runs() {
            let (record, declared) = (record(), run.setup.declared);
            hooks.off_the_clock(move || {
                metrics::run_ended(&record, declared);
                log::run_ended(&record);
            });
        }
        match claim {
            Some(cluster) => {
                self.change(|board, now, effects| board.end(run, past.clone(), now, effects));
                cluster.run_ended(record(), run.has_started());
            }
            None => self.end_or_leave_to_timer(task, past),
        }
    }
}

//! All the pools of one runtime, and what they share.

use std::sync::Arc;
use std::time::Duration;

use super::hooks::{Hooks, UserHooks};
use super::io::IoSlot;
use super::settings::{PoolConfig, Priority};
use super::waits::Waits;
use super::work::{Head, WorkRef, flag};
use super::{Pool, Stage, route};
use crate::clock::Clock;
use crate::error::TaskError;
use crate::policy::Attempts;
use crate::sorted::SortedMap;
use crate::status::PoolStatus;
use crate::sync::{Mutex, are_quiet, wait_for};

/// An I/O runtime takes a thread and up to four descriptors. So past this many jobs' own pools,
/// a new one shares the runtime of an earlier one.
const MAX_JOB_IO_RUNTIMES: usize = 64;

const TIME_TO_END_A_TURN: Duration = Duration::from_millis(250);

pub(crate) struct Group {
    pub(crate) clock: Clock,
    pub(crate) hooks: Hooks,
    pub(super) waits: Waits,
    members: Mutex<Members>,
}

/// Where one task's calls go.
#[derive(Clone)]
pub(crate) struct Route {
    pub(crate) pool: Arc<Pool>,
    /// `None` for a single attempt with no timeout.
    pub(crate) attempts: Option<Arc<Attempts>>,
}

/// Emptied at the end, since each pool holds the group.
#[derive(Default)]
struct Members {
    named: SortedMap<Arc<str>, Arc<Pool>>,
    internal: Vec<Arc<Pool>>,
    job_io: Vec<Arc<IoSlot>>,
    routes: Option<Arc<[Route]>>,
}

/// The work that a shutdown could not wait for.
#[derive(Default)]
pub(crate) struct Unfinished {
    pub(crate) started: Vec<Arc<str>>,
    pub(crate) queued: Vec<Arc<str>>,
}

impl Group {
    pub(crate) fn new(clock: Clock, user: UserHooks) -> Arc<Self> {
        let group = Arc::new(Self {
            clock,
            hooks: Hooks::new(user),
            waits: Waits::default(),
            members: Mutex::default(),
        });
        let io = Arc::new(IoSlot::optional());
        group
            .hooks
            .open(|name, config| group.add_internal_on(name, config, Arc::clone(&io)));
        group
    }

    /// Adds a pool, or gives an existing one these settings. `own` marks one job's own pool.
    pub(crate) fn declare(
        self: &Arc<Self>,
        name: &str,
        config: &PoolConfig,
        own: bool,
    ) -> Arc<Pool> {
        if let Some(pool) = self.pool(name) {
            pool.configure(|current| current.clone_from(config));
            return pool;
        }
        let mut members = self.members.lock();
        let number = members.named.values().count();
        // A low-priority pool's I/O thread is low too, so no other pool may depend on it.
        let own = own && config.priority == Priority::Normal;
        let io = if own && members.job_io.len() == MAX_JOB_IO_RUNTIMES {
            Arc::clone(&members.job_io[number % MAX_JOB_IO_RUNTIMES])
        } else {
            let io = Arc::<IoSlot>::default();
            members.job_io.extend(own.then(|| Arc::clone(&io)));
            io
        };
        let pool = Pool::new(
            name.into(),
            config.clone(),
            Arc::clone(self),
            1 << (number % 16),
            io,
        );
        members
            .named
            .insert(Arc::clone(&pool.name), Arc::clone(&pool));
        pool
    }

    /// Adds a pool for the runtime's own work. It is not listed, and outlives the others.
    pub(crate) fn add_internal(self: &Arc<Self>, name: &str, config: PoolConfig) -> Arc<Pool> {
        self.add_internal_on(name, config, Arc::default())
    }

    fn add_internal_on(
        self: &Arc<Self>,
        name: &str,
        config: PoolConfig,
        io: Arc<IoSlot>,
    ) -> Arc<Pool> {
        let pool = Pool::new(name.into(), config, Arc::clone(self), 0, io);
        self.members.lock().internal.push(Arc::clone(&pool));
        pool
    }

    pub(crate) fn pool(&self, name: &str) -> Option<Arc<Pool>> {
        self.members.lock().named.get(name).cloned()
    }

    pub(crate) fn pools(&self) -> Vec<Arc<Pool>> {
        self.members.lock().named.values().cloned().collect()
    }

    pub(crate) fn statuses(&self) -> Vec<PoolStatus> {
        self.pools().iter().map(Pool::status).collect()
    }

    fn all_pools(&self) -> Vec<Arc<Pool>> {
        let members = self.members.lock();
        members
            .named
            .values()
            .chain(&members.internal)
            .cloned()
            .collect()
    }

    pub(super) fn routes(&self) -> Option<Arc<[Route]>> {
        self.members.lock().routes.clone()
    }

    pub(crate) fn set_routes(&self, routes: Arc<[Route]>) {
        self.members.lock().routes = Some(routes);
        route::void_copies();
    }

    /// A count that changes with every turn, if only virtual time can move any work on.
    /// Two equal readings mean that this was so in all pools at once.
    pub(crate) fn turns_at_rest(&self) -> Option<u64> {
        self.all_pools()
            .iter()
            .map(|pool| pool.turns_if(true, Head::is_at_rest))
            .sum()
    }

    /// The work that keeps [`Group::turns_at_rest`] from being `Some`.
    pub(crate) fn restless_work(&self) -> Vec<Arc<str>> {
        started_in(&self.all_pools())
            .filter(|work| !work.head().is_at_rest())
            .map(|work| work.name())
            .collect()
    }

    /// Whether the users' pools and callbacks have all run dry.
    pub(crate) fn is_drained(&self) -> bool {
        let mut pools = self.pools();
        pools.extend(self.hooks.callback_pool());
        are_drained(&pools)
    }

    /// Whether every report has been delivered.
    pub(crate) fn has_reported_all(&self) -> bool {
        are_drained(&self.hooks.pools())
    }

    pub(crate) fn begin_draining(&self) {
        self.pools()
            .iter()
            .for_each(|pool| pool.set_stage(Stage::Draining));
    }

    /// Lets a shutdown go on without the work of this id, and the queue behind it too.
    pub(crate) fn excuse(&self, id: usize) -> Option<(WorkRef, Arc<Pool>)> {
        self.all_pools().into_iter().find_map(|pool| {
            let work = pool
                .started_work()
                .into_iter()
                .find(|work| work.head().id() == id)?;
            let is_new = !work.head().has(flag::EXCUSED);
            work.head().set(flag::EXCUSED);
            if self.hooks.is_in_order(&pool) {
                // A hook that exits would exit again for the next report, which is logged instead.
                stop_all(std::slice::from_ref(&pool), flag::SHUT_DOWN);
            } else if is_new {
                pool.configure(|config| {
                    (config.max_size, config.core_size) =
                        (config.max_size + 1, config.core_size + 1)
                });
            }
            Some((work, pool))
        })
    }

    /// Lets the virtual clock move on without the hooks that are running now, and without the
    /// bodies that have a timeout to run into.
    pub(crate) fn leave_hung_work_behind(&self) {
        started_in(&self.hooks.pools()).for_each(|work| work.head().set(flag::EXCUSED));
        let pools = self.pools();
        let timed = started_in(&pools)
            .filter(|work| work.head().has(flag::TIMED) && !work.head().is_at_rest());
        timed.for_each(|work| work.head().set(flag::HUNG));
    }

    /// The test may have let such a body go since.
    pub(crate) fn wait_for_hung_bodies_again(&self) {
        started_in(&self.pools()).for_each(|work| work.head().clear(flag::HUNG));
    }

    /// How much work has ended, in all pools.
    pub(crate) fn progress(&self) -> u64 {
        self.all_pools()
            .iter()
            .map(|pool| pool.status().completed)
            .sum()
    }

    /// Closes the users' pools, and stops all that is left in them. `why` is as for [`Pool::stop`].
    pub(crate) fn close_pools(&self, why: u16) -> Unfinished {
        stop_all(&self.pools(), why)
    }

    /// Ends all threads and I/O runtimes. A body that is still blocked keeps its thread.
    pub(crate) fn dissolve(&self) {
        let pools = self.all_pools();
        self.hooks.close();
        stop_all(&pools, flag::SHUT_DOWN);
        // An async body that is in a turn would panic on a tokio timer that has stopped.
        let may_poll = |work: WorkRef| !work.head().has(flag::BLOCKS | flag::EXCUSED);
        wait_for(TIME_TO_END_A_TURN, || !started_in(&pools).any(may_poll));
        self.hooks.forget_users();
        let _members = std::mem::take(&mut *self.members.lock());
        route::void_copies();
        self.clock.close();
        pools.iter().for_each(|pool| pool.io.stop());
    }
}

fn started_in(pools: &[Arc<Pool>]) -> impl Iterator<Item = WorkRef> {
    pools.iter().flat_map(|pool| pool.started_work())
}

fn are_drained(pools: &[Arc<Pool>]) -> bool {
    are_quiet(|| {
        pools
            .iter()
            .map(|pool| pool.turns_if(false, |head| head.has(flag::EXCUSED)))
            .sum()
    })
}

fn stop_all(pools: &[Arc<Pool>], why: u16) -> Unfinished {
    pools.iter().for_each(|pool| pool.set_stage(Stage::Closed));
    // All is listed before any is stopped, as one's end may end those that wait for it.
    let listed: Vec<_> = pools
        .iter()
        .map(|pool| (pool, pool.take_queued(), pool.started_work()))
        .collect();
    let mut unfinished = Unfinished::default();
    for (pool, queued, started) in listed {
        for work in started
            .iter()
            .filter(|work| !work.head().has(flag::EXCUSED))
        {
            unfinished.started.push(work.name());
            pool.stop(work, why);
        }
        for work in queued {
            unfinished.queued.push(work.name());
            pool.give_up(
                &work,
                if why == flag::CANCELLED {
                    TaskError::Cancelled
                } else {
                    TaskError::ShutDown
                },
            );
        }
    }
    unfinished
}

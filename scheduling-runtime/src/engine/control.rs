//! Adding jobs and steering them.

use std::sync::{Arc, Weak};
use std::time::Duration;

use scheduling_time::did_you_mean;

use super::Engine;
use super::board::{Board, Effects, Entry};
use super::cluster_link::ClusterLink;
use super::run::{JobRun, Setup};
use crate::error::{Error, ErrorKind};
use crate::job::{Job, JobBody};
use crate::nanos::{self, Now};
use crate::pending::Pending;
use crate::plan::{self, DEFAULT_POOL};
use crate::policy::{MAX_TRIGGERS, Overlap, Policy, Scope};
use crate::pool::Pool;
use crate::pool::settings::PoolConfig;
use crate::pool::work::flag;
use crate::report::event::Event;
use crate::scheduler::{JobId, Request};
use crate::status::RunRecord;
use crate::trigger::{Cadence, Trigger};

const SETUPS_SHARED: usize = 16;

/// One job, and never a later one of the same name.
#[derive(Clone)]
pub(crate) struct JobRef {
    pub(super) id: JobId,
    pub(super) body: Weak<dyn JobBody>,
    pub(crate) name: Arc<str>,
}

pub(super) type RunEnd = Pending<Result<RunRecord, Error>>;

impl JobRef {
    fn new(id: JobId, body: &Arc<dyn JobBody>) -> Self {
        Self {
            id,
            body: Arc::downgrade(body),
            name: Arc::clone(body.name()),
        }
    }

    fn error(&self, kind: ErrorKind, what: &str) -> Error {
        Error::new(kind, format!("job `{}` {what}", self.name))
    }
}

impl Engine {
    pub(crate) fn job(&self, name: &str) -> Option<JobRef> {
        let board = self.board.lock();
        let id = board.find(name)?;
        Some(JobRef::new(id, &board.entry(id)?.body))
    }

    /// Failing an exact match, an annotated job's name matches as it does in config.
    pub(crate) fn job_named_like(&self, name: &str) -> Option<JobRef> {
        self.job(name).or_else(|| {
            let (plan, key) = (Arc::clone(&self.plan.lock()), plan::name_key(name));
            self.job(
                &plan
                    .jobs
                    .iter()
                    .find(|job| plan::name_key(&job.name) == key)?
                    .name,
            )
        })
    }

    /// The pool of this name, whatever its letter case.
    pub(crate) fn pool(&self, name: &str) -> Option<Arc<Pool>> {
        let alike = || {
            self.group
                .pools()
                .into_iter()
                .find(|pool| plan::name_key(&pool.name) == plan::name_key(name))
        };
        self.group.pool(name).or_else(alike)
    }

    pub(crate) fn schedule(&self, job: Job) -> Result<JobRef, Error> {
        let Job {
            body,
            trigger,
            more_triggers,
            initial_delay,
            pool,
            profile,
            policy,
        } = job;
        let invalid = |cause: String| {
            Error::new(
                ErrorKind::Invalid,
                format!("job `{}`: {cause}", body.name()),
            )
        };
        plan::check_name("job", body.name())
            .map_err(|cause| Error::new(ErrorKind::Invalid, cause))?;
        self.check_policy(&policy).map_err(invalid)?;
        if policy.scope == Scope::Cluster && more_triggers.len() >= MAX_TRIGGERS {
            return Err(invalid(format!(
                "a cluster job can have at most {MAX_TRIGGERS} triggers"
            )));
        }
        std::iter::once(&trigger)
            .chain(&more_triggers)
            .try_for_each(|trigger| check_trigger(trigger, &policy))
            .map_err(invalid)?;
        let disabled = match profile {
            Some(profile) => {
                !plan::evaluate_profile(&profile, &self.plan.lock().profiles).map_err(invalid)?
            }
            None => false,
        };
        let pool = pool.as_deref().unwrap_or(DEFAULT_POOL);
        let triggers = std::iter::once(trigger)
            .chain(more_triggers)
            .filter(|_| !disabled);
        // Borrowed, so that triggers which are not taken are dropped outside the lock.
        let mut triggers = triggers.map(|trigger| Trigger {
            initial_delay,
            ..trigger
        });
        self.change(|board, now, _| {
            if self.is_stopping() {
                return Err(Error::shut_down());
            }
            let setup = self
                .shared_setup(board, pool, policy, disabled)
                .map_err(invalid)?;
            self.add(board, &body, setup, &mut triggers, now)
        })
    }

    pub(super) fn add(
        &self,
        board: &mut Board,
        body: &Arc<dyn JobBody>,
        setup: Arc<Setup>,
        triggers: impl DoubleEndedIterator<Item = Trigger>,
        now: Now,
    ) -> Result<JobRef, Error> {
        let (policy, declared, cluster) = (setup.policy, setup.declared, self.cluster_of(&setup));
        let transient = !declared && !setup.disabled && cluster.is_none();
        let Some(id) = board.insert(body, setup, transient) else {
            return Err(Error::new(
                ErrorKind::NameTaken,
                format!("there is a job named `{}` already", body.name()),
            ));
        };
        match cluster {
            Some(cluster) => cluster.add(body.name(), triggers.collect(), policy, declared),
            None => {
                board
                    .scheduler
                    .set_triggers(id, triggers, nanos::of_duration(policy.jitter), now)
            }
        }
        Ok(JobRef::new(id, body))
    }

    /// The link that keeps this job's time, if the scheduler does not.
    pub(super) fn cluster_of(&self, setup: &Setup) -> Option<&ClusterLink> {
        self.cluster
            .get()
            .filter(|_| setup.policy.scope == Scope::Cluster && !setup.disabled)
    }

    fn shared_setup(
        &self,
        board: &mut Board,
        pool: &str,
        policy: Policy,
        disabled: bool,
    ) -> Result<Arc<Setup>, String> {
        let is_alike = |setup: &&Arc<Setup>| {
            setup.policy == policy && setup.disabled == disabled && *setup.pool.name == *pool
        };
        if let Some(setup) = board.setups.iter().rev().find(is_alike) {
            return Ok(Arc::clone(setup));
        }
        let pool = self.pool(pool).map_or_else(|| self.new_pool(pool), Ok)?;
        let setup = Arc::new(Setup {
            pool,
            policy,
            declared: false,
            disabled,
            dormant: Vec::new(),
            commons: Arc::clone(&self.commons),
        });
        if board.setups.len() == SETUPS_SHARED {
            board.setups.remove(0);
        }
        board.setups.push(Arc::clone(&setup));
        Ok(setup)
    }

    fn new_pool(&self, name: &str) -> Result<Arc<Pool>, String> {
        plan::check_name("pool", name)?;
        // Only declared pools count, so that `tenant-1` and `tenant-2` can both be made here.
        let plan = self.plan.lock();
        if let Some(near) = did_you_mean(
            name,
            plan.pools
                .iter()
                .filter(|pool| !pool.own)
                .map(|pool| &*pool.name),
        ) {
            return Err(format!(
                "no pool is named `{name}`; did you mean `{near}`? If not, declare it with `builder.pool`"
            ));
        }
        Ok(self.group.declare(name, &PoolConfig::new(), true))
    }

    fn check_policy(&self, policy: &Policy) -> Result<(), String> {
        let is_cluster = policy.scope == Scope::Cluster;
        let mistake = if policy.attempts.timeout == Some(Duration::ZERO) {
            "a timeout of zero would stop every run"
        } else if is_cluster && self.cluster.get().is_none() {
            "cluster scope needs a store; give one to `builder.store`"
        } else if is_cluster && policy.overlap == Some(Overlap::Allow) {
            "a cluster job can't allow overlap"
        } else {
            return Ok(());
        };
        Err(mistake.to_owned())
    }

    /// Changes one job, unless it is gone or switched off.
    fn steer<T>(
        &self,
        job: &JobRef,
        change: impl FnOnce(&mut Board, Arc<Setup>, Now, &mut Effects) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.change(
            |board, now, effects| match board.entry_of(job.id, job.body.as_ptr()) {
                _ if self.is_stopping() => Err(Error::shut_down()),
                None => Err(job.error(ErrorKind::Gone, "has finished or was cancelled")),
                Some(Entry { setup, .. }) if setup.disabled => {
                    Err(job.error(ErrorKind::Gone, "is switched off"))
                }
                Some(Entry { setup, .. }) => {
                    let setup = Arc::clone(setup);
                    change(board, setup, now, effects)
                }
            },
        )
    }

    pub(crate) fn set_paused(&self, job: &JobRef, paused: bool) -> Pending<Result<(), Error>> {
        let steered = self.steer(job, |board, setup, now, _| {
            Ok(match self.cluster_of(&setup) {
                Some(cluster) => cluster.set_paused(&job.name, paused),
                None => {
                    self.pause_here(board, job.id, paused, now);
                    Pending::ready(Ok(()))
                }
            })
        });
        steered.unwrap_or_else(|error| Pending::ready(Err(error)))
    }

    pub(super) fn pause_here(&self, board: &mut Board, id: JobId, paused: bool, now: Now) {
        if board.scheduler.is_paused(id) == paused {
            return;
        }
        if paused {
            board.scheduler.pause(id, now)
        } else {
            board.scheduler.resume(id, now)
        }
        let name = board.entry(id).map(|entry| Arc::clone(entry.body.name()));
        board.events.extend(name.map(if paused {
            Event::Paused
        } else {
            Event::Resumed
        }));
    }

    pub(crate) fn run_now(&self, job: &JobRef) -> Pending<Result<RunEnd, Error>> {
        let steered = self.steer(job, |board, setup, now, effects| {
            if let Some(cluster) = self.cluster_of(&setup) {
                return Ok(cluster.run_now(&job.name));
            }
            let dropped = job.error(
                ErrorKind::Gone,
                "was paused or stopped before this run's turn came",
            );
            let (follower, end) = Pending::channel(|| Err(dropped));
            match board.scheduler.run_now(job.id, now) {
                Request::Refused => {
                    return Err(job.error(ErrorKind::AlreadyRunning, "is running already"));
                }
                Request::Waiting => {
                    let followers = board.next_followers.entry(job.id).or_default();
                    if followers.len() == followers.capacity() {
                        followers.retain(|follower| !follower.is_closed());
                    }
                    followers.push(follower);
                }
                Request::Started => {
                    board.act(now, effects);
                    if let Some(run) = effects.launches.last() {
                        board.follow(&run.owner, follower);
                    }
                }
            }
            Ok(Pending::ready(Ok(end)))
        });
        steered.unwrap_or_else(|error| Pending::ready(Err(error)))
    }

    pub(crate) fn reschedule(&self, job: &JobRef, trigger: Trigger) -> Result<(), Error> {
        self.steer(job, |board, setup, now, _| {
            check_trigger(&trigger, &setup.policy).map_err(|cause| {
                job.error(ErrorKind::Invalid, &format!("can't take it: {cause}"))
            })?;
            match self.cluster_of(&setup) {
                Some(cluster) => {
                    cluster.update(&job.name, Some(vec![trigger.clone()]), setup.policy)
                }
                None => board.scheduler.set_triggers(
                    job.id,
                    [trigger.clone()].into_iter(),
                    nanos::of_duration(setup.policy.jitter),
                    now,
                ),
            }
            board.events.push(Event::Rescheduled(Arc::clone(&job.name)));
            Ok(())
        })
    }

    pub(crate) fn cancel(&self, job: &JobRef) {
        let runs = self.change(|board, now, effects| {
            let setup = Arc::clone(&board.entry_of(job.id, job.body.as_ptr())?.setup);
            self.cluster_of(&setup)
                .inspect(|cluster| cluster.remove(&job.name));
            Some(board.remove(job.id, now, effects))
        });
        // All are marked first, as the end of one frees a slot for the next.
        runs.iter()
            .flatten()
            .for_each(|run| run.head.set(flag::CANCELLED));
        runs.iter()
            .flatten()
            .for_each(|run| JobRun::cancel(run, None));
    }
}

fn check_trigger(trigger: &Trigger, policy: &Policy) -> Result<(), String> {
    match trigger.cadence {
        Cadence::FixedRate(Duration::ZERO) | Cadence::FixedDelay(Duration::ZERO) => {
            Err("a period of zero would run without end".to_owned())
        }
        Cadence::Custom(_) if policy.scope == Scope::Cluster => Err(
            "replicas can't agree on a custom trigger; use node scope, or `Trigger::at`".to_owned(),
        ),
        _ => Ok(()),
    }
}

//! Puts a plan in force: the first, or one from a reload.

use std::collections::HashMap;
use std::sync::Arc;

use super::Engine;
use super::board::{Board, Effects};
use super::run::Setup;
use crate::error::Error;
use crate::job::declared_body;
use crate::nanos::{self, Now};
use crate::plan::{self, JobPlan, Plan};
use crate::policy::Attempts;
use crate::pool::Pool;
use crate::pool::group::Route;
use crate::pool::hooks::shielded;
use crate::pool::settings::PoolConfig;
use crate::report::event::Event;
use crate::report::{log, metrics};

type JobsByName<'a> = HashMap<&'a str, &'a JobPlan>;

impl Engine {
    pub(crate) fn reload(&self) -> Result<(), Error> {
        let _one_at_a_time = self.reloading.lock();
        let plan = Arc::new(plan::make(&self.inputs)?);
        let old = Arc::clone(&self.plan.lock());
        if old.lease != plan.lease {
            Error::check(vec!["`lease` changes only at a restart".to_owned()])?;
        }
        self.apply(Some(&old), &plan)?;
        *self.plan.lock() = plan;
        self.group.hooks.emit(|| Event::Reloaded);
        Ok(())
    }

    /// Changes only what differs from `old`, so that what was done at run time stays.
    pub(super) fn apply(&self, old: Option<&Plan>, plan: &Plan) -> Result<(), Error> {
        let mut gone: JobsByName<'_> = old
            .iter()
            .flat_map(|old| &old.jobs)
            .map(|job| (&*job.name, job))
            .collect();
        let pairs = plan.jobs.iter().map(|job| (gone.remove(&*job.name), job));
        let changed: Vec<_> = pairs
            .filter(|(old, job)| !old.is_some_and(|old| is_same(old, job)))
            .collect();
        self.change(|board, now, effects| {
            if self.is_stopping() {
                return Err(Error::shut_down());
            }
            Error::check(
                changed
                    .iter()
                    .filter_map(|(old, job)| obstacle(board, *old, job))
                    .collect(),
            )?;
            for pool in plan
                .pools
                .iter()
                .filter(|pool| self.group.pool(&pool.name).is_none())
            {
                self.group.declare(&pool.name, &pool.config, pool.own);
            }
            self.route_tasks(plan);
            gone.keys()
                .for_each(|name| self.retire(board, name, now, effects));
            changed
                .iter()
                .try_for_each(|(old, job)| self.apply_job(board, *old, job, now, effects))
        })?;
        old.inspect(|old| self.configure_pools(old, plan));
        shielded(|| {
            plan.warnings
                .iter()
                .filter(|warning| old.is_none_or(|old| !old.warnings.contains(warning)))
                .for_each(|warning| log::warning(warning));
            for status in changed
                .iter()
                .filter_map(|(_, job)| self.status(&self.job(&job.name)?))
            {
                log::scheduled(&status);
                if !status.disabled {
                    metrics::job_declared(&status.name);
                }
            }
        });
        Ok(())
    }

    fn configure_pools(&self, old: &Plan, plan: &Plan) {
        let configs = |plan: &Plan| -> HashMap<_, _> {
            plan.pools
                .iter()
                .map(|pool| (pool.name.clone(), pool.config.clone()))
                .collect()
        };
        let (before, after) = (configs(old), configs(plan));
        for name in before
            .keys()
            .chain(after.keys())
            .filter(|name| before.get(*name) != after.get(*name))
        {
            self.group
                .declare(name, &after.get(name).cloned().unwrap_or_default(), false);
        }
    }

    fn route_tasks(&self, plan: &Plan) {
        let route = |task: &plan::TaskPlan| Route {
            pool: self.planned_pool(&task.pool),
            attempts: (task.attempts != Attempts::ONE).then(|| Arc::new(task.attempts)),
        };
        self.group
            .set_routes(plan.tasks.iter().map(route).collect());
    }

    fn planned_pool(&self, name: &str) -> Arc<Pool> {
        self.group
            .pool(name)
            .unwrap_or_else(|| self.group.declare(name, &PoolConfig::new(), false))
    }

    fn apply_job(
        &self,
        board: &mut Board,
        old: Option<&JobPlan>,
        job: &JobPlan,
        now: Now,
        effects: &mut Effects,
    ) -> Result<(), Error> {
        let pool = self.planned_pool(&job.pool);
        let commons = Arc::clone(&self.commons);
        let setup = Arc::new(Setup {
            pool,
            policy: job.policy,
            declared: true,
            disabled: !job.enabled,
            dormant: if job.enabled {
                Vec::new()
            } else {
                job.triggers.clone()
            },
            commons,
        });
        let triggers = if job.enabled { &job.triggers[..] } else { &[] };
        let Some(old) = old else {
            let body = declared_body(&job.name, job.declared.body);
            return self
                .add(board, &body, setup, triggers.iter().cloned(), now)
                .map(drop);
        };
        // One that the application cancelled stays cancelled.
        let Some(id) = board.find(&job.name) else {
            return Ok(());
        };
        let Some(entry) = board.entry_mut(id).filter(|entry| entry.setup.declared) else {
            return Ok(());
        };
        let before = std::mem::replace(&mut entry.setup, Arc::clone(&setup));
        let name = Arc::clone(entry.body.name());
        board.scheduler.set_policy(id, &job.policy);
        let has_new_triggers = old.enabled != job.enabled || old.triggers != job.triggers;
        let jitter = nanos::of_duration(job.policy.jitter);
        match (self.cluster_of(&before), self.cluster_of(&setup)) {
            (None, Some(cluster)) => cluster.add(&name, triggers.to_vec(), job.policy, true),
            (Some(cluster), Some(_)) => cluster.update(
                &name,
                has_new_triggers.then(|| triggers.to_vec()),
                job.policy,
            ),
            (cluster, None) => {
                cluster.inspect(|cluster| cluster.remove(&name));
                // Triggers that were set at run time stay, unless config has new ones.
                if has_new_triggers {
                    board.scheduler.update_triggers(id, triggers, jitter, now)
                } else {
                    board.scheduler.set_jitter(id, jitter)
                }
            }
        }
        board
            .events
            .extend(has_new_triggers.then_some(Event::Rescheduled(name)));
        if !job.enabled {
            board.scheduler.drop_waiting_runs(id, now);
        }
        board.act(now, effects);
        Ok(())
    }

    /// Removes a declared job whose name has changed. A run of it goes on to its end.
    fn retire(&self, board: &mut Board, name: &str, now: Now, effects: &mut Effects) {
        let Some((id, entry)) = board.find(name).and_then(|id| Some((id, board.entry(id)?))) else {
            return;
        };
        if entry.setup.declared {
            self.cluster_of(&entry.setup)
                .inspect(|cluster| cluster.remove(entry.body.name()));
            board.remove(id, now, effects);
        }
    }
}

fn is_same(old: &JobPlan, new: &JobPlan) -> bool {
    std::ptr::eq(old.declared, new.declared)
        && (old.enabled, &old.triggers, &old.pool, old.policy)
            == (new.enabled, &new.triggers, &new.pool, new.policy)
}

/// Why a running runtime can't take this change, if it can't.
fn obstacle(board: &Board, old: Option<&JobPlan>, job: &JobPlan) -> Option<String> {
    let name = &job.name;
    match old {
        Some(old) if !std::ptr::eq(old.declared, job.declared) => Some(format!(
            "job `{name}` changes to the function at {} only at a restart",
            job.declared.source
        )),
        Some(old) if old.enabled && job.enabled && old.policy.scope != job.policy.scope => Some(
            format!("job `{name}` changes its `scope` only at a restart"),
        ),
        None if board.find(name).is_some() => Some(format!(
            "job `{name}` has the name of one that was added at run time"
        )),
        _ => None,
    }
}

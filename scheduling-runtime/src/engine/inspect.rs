//! Reading the state of jobs, without holding up the timer.

use std::sync::Arc;
use std::time::Duration;

use super::board::{Board, Entry};
use super::history::Activity;
use super::run::Setup;
use super::{Engine, JobRef};
use crate::nanos::{self, NEVER, Nanos, Now, SECOND};
use crate::scheduler::JobId;
use crate::scheduler::rules::following;
use crate::sorted::sort_by;
use crate::status::{Health, JobFilter, JobPage, JobQuery, JobStatus, Outcome, RunRecord};
use crate::sync::thread;
use crate::trigger::Trigger;

const OVERDUE_AFTER: Nanos = 60 * SECOND;
const NEXT_RUNS: usize = 3;
/// Jobs read per hold of the lock.
const BATCH: usize = 512;

/// What is copied under the lock, to make a status from afterwards.
struct Glance {
    name: Arc<str>,
    setup: Arc<Setup>,
    activity: Option<Box<Activity>>,
    triggers: Vec<(Trigger, Option<Nanos>)>,
    paused: bool,
    running: u32,
    overdue: Option<Duration>,
}

impl Engine {
    pub(crate) fn status(&self, job: &JobRef) -> Option<JobStatus> {
        let mut board = self.board.lock();
        if !(self.is_stopping() && board.find(&job.name) == Some(job.id)) {
            board.entry_of(job.id, job.body.as_ptr())?;
        }
        let glance = self.glance(&board, job.id, board.entry(job.id)?, self.group.clock.now());
        drop(board);
        Some(glance.into_status())
    }

    pub(crate) fn statuses(&self) -> Vec<JobStatus> {
        let glances = self.gather(|board, id, entry, now| Some(self.glance(board, id, entry, now)));
        let glances = sort_by(glances, |a, b| a.name.cmp(&b.name));
        glances.into_iter().map(Glance::into_status).collect()
    }

    pub(crate) fn page(&self, query: &JobQuery) -> JobPage {
        let mut found = self.gather(|board, id, entry, now| {
            let is_in_state = query
                .state
                .is_none_or(|state| self.is_in_state(board, id, entry, state, now));
            let is_in_pool = query
                .pool
                .as_ref()
                .is_none_or(|pool| **pool == *entry.setup.pool.name);
            (is_in_state && is_in_pool)
                .then(|| (!entry.setup.declared, Arc::clone(entry.body.name())))
        });
        if let Some(search) = query.search.as_deref().map(str::to_lowercase) {
            found.retain(|(_, name)| name.to_lowercase().contains(&search));
        }
        let total = found.len();
        let end = query.offset.saturating_add(query.limit);
        if end < total {
            found.select_nth_unstable(end);
            found.truncate(end);
        }
        let found = sort_by(found, Ord::cmp);
        let jobs = found
            .iter()
            .skip(query.offset)
            .filter_map(|(_, name)| self.status(&self.job(name)?));
        JobPage {
            total,
            jobs: jobs.collect(),
        }
    }

    pub(crate) fn recent_runs(&self) -> Vec<RunRecord> {
        let recent = self.board.lock().recent.clone();
        recent.records()
    }

    pub(crate) fn health(&self) -> Health {
        let overdue = self.gather(|board, id, entry, now| {
            self.overdue(board, id, entry, now)
                .map(|_| Arc::clone(entry.body.name()))
        });
        let store_error = self.cluster.get().and_then(|cluster| cluster.store_error());
        Health {
            overdue,
            store_error,
            stopping: self.is_stopping(),
        }
    }

    fn gather<T>(&self, pick: impl Fn(&Board, JobId, &Entry, Now) -> Option<T>) -> Vec<T> {
        let (mut picked, mut start) = (Vec::new(), 0);
        loop {
            picked.reserve(BATCH);
            let board = self.board.lock();
            let now = self.group.clock.now();
            let end = board.entries.len().min(start + BATCH);
            picked.extend(
                (start..end)
                    .map(|id| id as JobId)
                    .filter_map(|id| pick(&board, id, board.entry(id)?, now)),
            );
            if end == board.entries.len() {
                return picked;
            }
            drop(board);
            start = end;
            // The lock is not fair, and the timer may be waiting for it.
            thread::yield_now();
        }
    }

    fn is_in_state(
        &self,
        board: &Board,
        id: JobId,
        entry: &Entry,
        state: JobFilter,
        now: Now,
    ) -> bool {
        match state {
            JobFilter::Running => board.scheduler.running(id) > 0,
            JobFilter::Paused => board.scheduler.is_paused(id),
            JobFilter::Failing => {
                let last = entry
                    .activity
                    .as_ref()
                    .and_then(|activity| activity.last.as_ref());
                last.is_some_and(|last| last.outcome() != Outcome::Succeeded)
            }
            JobFilter::Overdue => self.overdue(board, id, entry, now).is_some(),
        }
    }

    fn overdue(&self, board: &Board, id: JobId, entry: &Entry, now: Now) -> Option<Duration> {
        let queued = board.runs(id).filter(|run| !run.owner.has_started());
        let queued = queued.map(|run| now.mono.saturating_sub(run.owner.queued.mono));
        let unclaimed = self
            .cluster_of(&entry.setup)
            .map(|cluster| cluster.longest_wait(entry.body.name()));
        let wait = queued
            .chain(unclaimed)
            .fold(board.scheduler.longest_wait(id, now), Nanos::max);
        (wait > OVERDUE_AFTER && !self.is_stopping()).then(|| nanos::to_duration(wait))
    }

    fn glance(&self, board: &Board, id: JobId, entry: &Entry, now: Now) -> Glance {
        let name = entry.body.name();
        Glance {
            name: Arc::clone(name),
            setup: Arc::clone(&entry.setup),
            activity: entry.activity.clone(),
            triggers: match self.cluster_of(&entry.setup) {
                Some(cluster) => cluster.triggers(name),
                None => board.scheduler.triggers(id, now).collect(),
            },
            paused: board.scheduler.is_paused(id),
            running: board.scheduler.running(id),
            overdue: self.overdue(board, id, entry, now),
        }
    }
}

impl Glance {
    fn into_status(self) -> JobStatus {
        let Self {
            name,
            setup,
            activity,
            triggers,
            paused,
            running,
            overdue,
        } = self;
        let mut next_runs = Vec::new();
        for (trigger, first) in triggers.iter().filter(|_| !paused) {
            let firings = std::iter::successors(*first, |due| Some(following(trigger, *due)));
            next_runs.extend(
                firings
                    .take_while(|due| *due != NEVER)
                    .take(NEXT_RUNS)
                    .map(nanos::to_timestamp),
            );
        }
        let mut next_runs = sort_by(next_runs, Ord::cmp);
        next_runs.truncate(NEXT_RUNS);
        let activity = activity.map_or_else(Activity::default, |activity| *activity);
        JobStatus {
            history: activity
                .newest_first()
                .map(|past| past.record(&name, &setup.pool.name))
                .collect(),
            name,
            pool: Arc::clone(&setup.pool.name),
            triggers: triggers
                .into_iter()
                .map(|(trigger, _)| trigger)
                .chain(setup.dormant.iter().cloned())
                .collect(),
            scope: setup.policy.scope,
            disabled: setup.disabled,
            paused,
            running,
            next_runs,
            overdue,
            last_success: activity.last_success.map(nanos::to_timestamp),
            runs: activity.runs,
            failures: activity.failures,
            skips: activity.skips,
        }
    }
}

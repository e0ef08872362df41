//! What the protocol asks of the engine.

use std::sync::{Arc, Weak};

use scheduling_time::Timestamp;

use crate::cluster::driver::{Host, store_failure};
use crate::cluster::protocol::Action;
use crate::engine::Engine;
use crate::engine::history::Past;
use crate::engine::run::JobRun;
use crate::nanos;
use crate::report::event::{Event, Failure, Origin};
use crate::report::{log, metrics};
use crate::status::{Outcome, RunRecord};

const LEASE_LOST: &str = "cancelled, since its lease could not be renewed in time";

pub(super) struct EngineHost {
    pub(super) engine: Weak<Engine>,
    pub(super) app: Arc<str>,
}

impl Host for EngineHost {
    fn start(&self, mut claims: Vec<(Arc<str>, Timestamp, u64)>) -> Vec<Arc<str>> {
        if let Some(engine) = self.engine.upgrade() {
            engine.change(|board, now, effects| {
                claims.retain(|(job, due, fence)| {
                    // Since the claim, it may have been switched off, or a node job may have its name.
                    let is_shared = |id: &_| {
                        let entry = board.entry(*id);
                        entry.is_some_and(|entry| engine.cluster_of(&entry.setup).is_some())
                    };
                    let Some(id) = board
                        .find(job)
                        .filter(|id| is_shared(id) && !engine.is_stopping())
                    else {
                        return true;
                    };
                    board.scheduler.count_run(id);
                    effects.launches.extend(board.start(
                        id,
                        nanos::of_timestamp(*due),
                        Some(*fence),
                        Vec::new(),
                        now,
                    ));
                    false
                });
            });
        }
        claims.into_iter().map(|(job, ..)| job).collect()
    }

    fn name_pool(&self, run: &mut RunRecord) {
        let Some(engine) = self.engine.upgrade().filter(|_| run.pool.is_empty()) else {
            return;
        };
        let board = engine.board.lock();
        if let Some(entry) = board.find(&run.job).and_then(|id| board.entry(id)) {
            run.pool = Arc::clone(&entry.setup.pool.name);
        }
    }

    fn act(&self, action: Action) {
        let Some(engine) = self.engine.upgrade() else {
            return;
        };
        let hooks = &engine.group.hooks;
        match action {
            Action::Cancel(job) => engine.cancel_claimed(&job),
            Action::Skipped(job, skip) => engine.change(|board, _, effects| {
                if let Some(id) = board.find(&job) {
                    board.skip(
                        id,
                        nanos::of_timestamp(skip.first),
                        skip.count,
                        skip.reason,
                        effects,
                    );
                }
            }),
            Action::Abandoned(mut run) => {
                self.name_pool(&mut run);
                engine.report_abandoned(run);
            }
            Action::RanElsewhere(run) => _ = engine.note_foreign_run(&run),
            Action::Paused(job, paused) => engine.change(|board, now, _| {
                if let Some(id) = board.find(&job) {
                    engine.pause_here(board, id, paused, now);
                }
            }),
            Action::Superseded(job) => hooks.off_the_clock(move || {
                log::warning(&format!(
                    "job `{job}` has another schedule on another replica, so this one stands by"
                ));
            }),
            Action::Spent { job, edition } => {
                engine.finish(&job, edition);
                hooks.off_the_clock(move || tracing::info!(target: "scheduling", job = &*job, "job has no firing left in the cluster"));
            }
            Action::Outlook {
                job,
                edition,
                outlook,
            } => {
                let Some(cluster) = engine.cluster.get() else {
                    return;
                };
                let mut jobs = cluster.jobs.lock();
                if let Some(linked) = jobs
                    .by_name
                    .get_mut(&job)
                    .filter(|linked| linked.edition == edition)
                {
                    linked.outlook = outlook;
                }
            }
            Action::Fault(error) => hooks.report(store_failure(Arc::clone(&self.app), error)),
            Action::Recovered => {
                hooks.off_the_clock(|| tracing::info!(target: "scheduling", "the store is back"))
            }
            Action::Call(..) | Action::Start { .. } | Action::Accepted(_) | Action::Answer(..) => {}
        }
    }
}

impl Engine {
    fn cancel_claimed(&self, job: &str) {
        let board = self.board.lock();
        let runs: Vec<_> = board
            .find(job)
            .into_iter()
            .flat_map(|id| board.runs(id))
            .cloned()
            .collect();
        drop(board);
        runs.iter()
            .for_each(|run| JobRun::cancel(run, Some(LEASE_LOST.to_owned())));
    }

    /// Adds another replica's run to the job's history, and tells whether the job is declared.
    fn note_foreign_run(&self, run: &RunRecord) -> Option<bool> {
        let (past, mut board) = (Past::of(run), self.board.lock());
        let id = board.find(&run.job)?;
        let entry = board.entry_mut(id)?;
        let (declared, pool) = (entry.setup.declared, Arc::clone(&entry.setup.pool.name));
        entry
            .activity
            .get_or_insert_default()
            .remember(past.clone(), declared);
        board.recent.remember(&run.job, &pool, past);
        Some(declared)
    }

    fn report_abandoned(&self, run: RunRecord) {
        let (hooks, declared) = (&self.group.hooks, self.note_foreign_run(&run) == Some(true));
        hooks.emit(|| Event::Ended(run.clone()));
        hooks.report(Failure {
            origin: Origin::Job,
            name: Arc::clone(&run.job),
            outcome: Outcome::Abandoned,
            due: Some(run.due),
            error: run.error.as_deref().unwrap_or_default().into(),
        });
        hooks.off_the_clock(move || metrics::run_ended(&run, declared));
    }

    /// Frees the name of an added job that has no firing left, unless it has a new schedule by now.
    fn finish(&self, job: &Arc<str>, edition: u64) {
        let Some(cluster) = self.cluster.get() else {
            return;
        };
        self.change(|board, now, effects| {
            let is_spent = |linked: &super::Linked| linked.edition == edition && !linked.declared;
            if cluster.jobs.lock().by_name.get(job).is_some_and(is_spent) {
                cluster.remove(job);
                board.find(job).map(|id| board.remove(id, now, effects));
            }
        });
    }
}

//! Connects the engine to the cluster protocol.
//!
//! The engine calls the methods of [`ClusterLink`] with the board's lock held, unless one says
//! otherwise. So they are quick, and none calls the engine back.

use std::sync::Arc;
use std::time::Duration;

use super::Engine;
use super::control::RunEnd;
use super::history::Past;
use super::run::JobRun;
use crate::error::{Error, ErrorKind};
use crate::nanos::Nanos;
use crate::pending::Pending;
use crate::policy::Policy;
use crate::report::event::SkipReason;
use crate::status::RunRecord;
use crate::store::Store;
use crate::trigger::Trigger;

pub(super) struct ClusterLink;

impl ClusterLink {
    /// No lock is held, and no job has been added yet.
    pub(super) fn start(
        _engine: &Arc<Engine>,
        _app: &str,
        _store: Arc<dyn Store>,
        _lease: Duration,
    ) -> Self {
        Self
    }

    pub(super) fn replica(&self) -> Arc<str> {
        "".into()
    }

    /// One that is not `declared` is to be [finished](Engine::finish) after its last firing.
    pub(super) fn add(
        &self,
        _job: &Arc<str>,
        _triggers: Vec<Trigger>,
        _policy: Policy,
        _declared: bool,
    ) {
    }

    /// `None` keeps the triggers.
    pub(super) fn update(&self, _job: &Arc<str>, _triggers: Option<Vec<Trigger>>, _policy: Policy) {
    }

    /// A run of it may still end afterwards.
    pub(super) fn remove(&self, _job: &Arc<str>) {}

    pub(super) fn set_paused(&self, _job: &Arc<str>, _paused: bool) -> Pending<Result<(), Error>> {
        Pending::ready(Err(Error::new(ErrorKind::Store, "not connected")))
    }

    pub(super) fn run_now(&self, _job: &Arc<str>) -> Pending<Result<RunEnd, Error>> {
        Pending::ready(Err(Error::new(ErrorKind::Store, "not connected")))
    }

    /// No lock is held. Unless it `started`, the body was never called.
    pub(super) fn run_ended(&self, _run: RunRecord, _fence: u64, _started: bool) {}

    /// Each with its next firing, by the wall.
    pub(super) fn triggers(&self, _job: &Arc<str>) -> Vec<(Trigger, Option<Nanos>)> {
        Vec::new()
    }

    /// How long a firing has been due and unclaimed.
    pub(super) fn longest_wait(&self, _job: &Arc<str>) -> Nanos {
        0
    }

    /// No lock is held.
    pub(super) fn store_error(&self) -> Option<String> {
        None
    }

    /// Shutdown has begun: claim no more, and go on renewing.
    pub(super) fn stop_claiming(&self) {}

    /// No lock is held. Shutdown polls this once the pools are closed, for a few seconds at most,
    /// and then drops the driver with the internal pools.
    pub(super) fn has_released_all(&self) -> bool {
        true
    }
}

/// What the protocol asks of the engine.
impl Engine {
    /// Queues claimed runs: job, due and fence. Gives back those that this node no longer takes.
    fn start_claimed(
        &self,
        mut claims: Vec<(Arc<str>, Nanos, u64)>,
    ) -> Vec<(Arc<str>, Nanos, u64)> {
        self.change(|board, now, effects| {
            claims.retain(|(job, due, fence)| {
                let Some(id) = board.find(job).filter(|_| !self.is_stopping()) else {
                    return true;
                };
                board.scheduler.count_run(id);
                effects
                    .launches
                    .extend(board.start(id, *due, Some(*fence), Vec::new(), now));
                false
            });
        });
        claims
    }

    fn cancel_claimed(&self, job: &str, cause: &str) {
        let board = self.board.lock();
        let runs: Vec<_> = board
            .find(job)
            .into_iter()
            .flat_map(|id| board.runs(id))
            .cloned()
            .collect();
        drop(board);
        runs.iter()
            .for_each(|run| JobRun::cancel(run, Some(cause.to_owned())));
    }

    fn note_skipped(&self, job: &str, due: Nanos, count: u64, reason: SkipReason) {
        self.change(|board, _, effects| {
            board
                .find(job)
                .map(|id| board.skip(id, due, count, reason, effects))
        });
    }

    /// Adds another replica's run to the job's history, and gives it with this node's pool.
    fn note_foreign_run(&self, run: &RunRecord) -> Option<RunRecord> {
        let (past, mut board) = (Past::of(run), self.board.lock());
        let id = board.find(&run.job)?;
        let entry = board.entry_mut(id)?;
        entry
            .activity
            .get_or_insert_default()
            .remember(past.clone(), entry.setup.declared);
        let record = past.record(entry.body.name(), &entry.setup.pool.name);
        board.recent.remember(&record.job, &record.pool, past);
        Some(record)
    }

    fn note_paused(&self, job: &str, paused: bool) {
        self.change(|board, now, _| {
            board
                .find(job)
                .map(|id| self.pause_here(board, id, paused, now))
        });
    }

    /// Frees the name of a job that has no firing left.
    fn finish(&self, job: &str) {
        self.change(|board, now, effects| board.find(job).map(|id| board.remove(id, now, effects)));
    }
}

//! The runs that have ended, kept small: a million jobs may each have some.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::nanos::{self, Nanos};
use crate::status::{Outcome, RunRecord};

const KEPT_IF_DECLARED: usize = 32;
const KEPT_IF_ADDED: usize = 4;
const KEPT_OF_ALL_JOBS: usize = 2048;

#[derive(Clone, Default)]
pub(super) struct Past {
    pub(super) due: Nanos,
    pub(super) started: Nanos,
    pub(super) duration: Nanos,
    pub(super) attempts: u32,
    /// `None` for a success on this node.
    pub(super) detail: Option<Arc<Detail>>,
}

pub(super) struct Detail {
    outcome: Outcome,
    error: Option<Arc<str>>,
    replica: Option<Arc<str>>,
}

impl Past {
    pub(super) fn of(record: &RunRecord) -> Self {
        let mut past = Self {
            due: nanos::of_timestamp(record.due),
            started: nanos::of_timestamp(record.started),
            duration: nanos::of_duration(record.duration),
            attempts: record.attempts,
            detail: None,
        };
        past.set_end(record.outcome, record.error.clone(), record.replica.clone());
        past
    }

    pub(super) fn set_end(
        &mut self,
        outcome: Outcome,
        error: Option<Arc<str>>,
        replica: Option<Arc<str>>,
    ) {
        let is_plain = outcome == Outcome::Succeeded && replica.is_none();
        self.detail = (!is_plain).then(|| {
            Arc::new(Detail {
                outcome,
                error,
                replica,
            })
        });
    }

    pub(super) fn set_replica(&mut self, replica: Option<Arc<str>>) {
        self.set_end(
            self.outcome(),
            self.detail.as_ref().and_then(|detail| detail.error.clone()),
            replica,
        );
    }

    pub(super) fn outcome(&self) -> Outcome {
        self.detail
            .as_ref()
            .map_or(Outcome::Succeeded, |detail| detail.outcome)
    }

    pub(super) fn record(&self, job: &Arc<str>, pool: &Arc<str>) -> RunRecord {
        RunRecord {
            job: Arc::clone(job),
            pool: Arc::clone(pool),
            due: nanos::to_timestamp(self.due),
            started: nanos::to_timestamp(self.started),
            duration: nanos::to_duration(self.duration),
            attempts: self.attempts,
            outcome: self.outcome(),
            error: self.detail.as_ref().and_then(|detail| detail.error.clone()),
            replica: self
                .detail
                .as_ref()
                .and_then(|detail| detail.replica.clone()),
        }
    }
}

/// One job's counts and latest runs. A job has none until it first falls due.
#[derive(Clone, Default)]
pub(super) struct Activity {
    pub(super) runs: u64,
    pub(super) failures: u64,
    pub(super) skips: u64,
    pub(super) last_success: Option<Nanos>,
    pub(super) last: Option<Past>,
    /// Oldest first.
    earlier: Vec<Past>,
}

impl Activity {
    pub(super) fn remember(&mut self, past: Past, declared: bool) {
        if past.outcome() == Outcome::Succeeded {
            self.last_success = self
                .last_success
                .max(Some(past.started.saturating_add(past.duration)));
        }
        let Some(previous) = self.last.replace(past) else {
            return;
        };
        let kept = if declared {
            KEPT_IF_DECLARED
        } else {
            KEPT_IF_ADDED
        } - 1;
        if self.earlier.len() == kept {
            self.earlier.remove(0);
        }
        self.earlier.reserve_exact(kept - self.earlier.len());
        self.earlier.push(previous);
    }

    pub(super) fn newest_first(&self) -> impl Iterator<Item = &Past> {
        self.last.iter().chain(self.earlier.iter().rev())
    }
}

/// The latest runs of all jobs: each with the names of its job and its pool.
#[derive(Clone, Default)]
pub(super) struct Recent(VecDeque<(Arc<str>, Arc<str>, Past)>);

impl Recent {
    pub(super) fn remember(&mut self, job: &Arc<str>, pool: &Arc<str>, past: Past) {
        if self.0.len() == KEPT_OF_ALL_JOBS {
            self.0.pop_front();
        }
        self.0.push_back((Arc::clone(job), Arc::clone(pool), past));
    }

    pub(super) fn records(&self) -> Vec<RunRecord> {
        self.0
            .iter()
            .map(|(job, pool, past)| past.record(job, pool))
            .collect()
    }
}

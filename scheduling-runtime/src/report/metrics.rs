//! Metrics, under the `metrics` feature. None of these is called on a thread that keeps time.

use crate::report::event::{Failure, SkipReason};
use crate::status::{PoolStatus, RunRecord};

/// Whether the runtime calls [`run_ended`] and [`pools`] at all.
pub(crate) const ENABLED: bool = false;

/// `declared` is false for a job that was added at run time.
pub(crate) fn run_ended(_run: &RunRecord, _declared: bool) {}

pub(crate) fn skipped(_job: &str, _declared: bool, _count: u64, _reason: SkipReason) {}

/// A failure that goes to the error handler.
pub(crate) fn failure(_failure: &Failure) {}

/// An annotated job that is switched on, at start and after a reload.
pub(crate) fn job_declared(_job: &str) {}

/// Every pool: at start, and then every five seconds.
pub(crate) fn pools(_pools: &[PoolStatus]) {}

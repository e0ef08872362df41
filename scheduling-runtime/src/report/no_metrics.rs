//! Stands in for `metrics.rs` while the `metrics` feature is off.

use crate::report::event::{Failure, SkipReason};
use crate::status::{PoolStatus, RunRecord};

pub(crate) const ENABLED: bool = false;

pub(crate) fn run_ended(_run: &RunRecord, _declared: bool) {}

pub(crate) fn skipped(_job: &str, _declared: bool, _count: u64, _reason: SkipReason) {}

pub(crate) fn failure(_failure: &Failure) {}

pub(crate) fn job_declared(_job: &str) {}

pub(crate) fn pools(_pools: &[PoolStatus]) {}

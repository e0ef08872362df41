//! Log lines. What must not go unseen goes to standard error when no subscriber would show it.

use scheduling_time::Timestamp;

use super::event::{Failure, SkipReason};
use super::text::{one_line, with_causes};
use crate::policy::Scope;
use crate::status::{JobStatus, RunRecord};

/// False with no subscriber, and with a filter that names only the application's own crates.
fn is_heard() -> bool {
    tracing::event_enabled!(target: "scheduling", tracing::Level::ERROR)
}

pub(crate) fn to_stderr(text: &str) {
    // It panics on a closed pipe. But unlike a plain write, a test harness captures it.
    let _ = std::panic::catch_unwind(|| eprintln!("scheduling: {}", one_line(text)));
}

/// `unhandled` means that no error handler will see it.
pub(crate) fn failure(failure: &Failure, unhandled: bool) {
    if is_heard() {
        tracing::error!(
            target: "scheduling",
            origin = failure.origin.as_str(),
            name = &*failure.name,
            outcome = failure.outcome.as_str(),
            due = failure.due.map(tracing::field::display),
            error = one_line(&with_causes(&*failure.error)),
            "{} failed",
            failure.origin.as_str(),
        );
    } else if unhandled {
        to_stderr(&failure.to_string());
    }
}

/// For a failure that was left to an error handler, which then did not take it.
pub(crate) fn undelivered(failure: &Failure) {
    if !is_heard() {
        to_stderr(&failure.to_string());
    }
}

pub(crate) fn warning(text: &str) {
    if is_heard() {
        tracing::warn!(target: "scheduling", "{}", one_line(text));
    } else {
        to_stderr(text);
    }
}

pub(crate) fn skipped(job: &str, due: Timestamp, count: u64, reason: SkipReason) {
    let reason = reason.as_str();
    if is_heard() {
        tracing::warn!(target: "scheduling", job, %due, count, reason, "firing skipped");
    } else {
        to_stderr(&format!("job `{job}` skipped {count} from {due}: {reason}"));
    }
}

pub(crate) fn retrying(name: &str, attempt: u32, delay: std::time::Duration, error: &str) {
    tracing::warn!(target: "scheduling", name, attempt, ?delay, error = one_line(error), "attempt failed; retrying");
}

/// Whether any subscriber may want [`run_ended`].
#[inline]
pub(crate) fn shows_runs() -> bool {
    tracing::level_filters::LevelFilter::current() >= tracing::Level::DEBUG
}

pub(crate) fn run_ended(run: &RunRecord) {
    let (job, outcome, lateness) = (&*run.job, run.outcome.as_str(), run.lateness());
    tracing::debug!(target: "scheduling", job, outcome, ?lateness, duration = ?run.duration, run.attempts, "run ended");
}

pub(crate) fn scheduled(job: &JobStatus) {
    let (name, pool) = (&*job.name, &*job.pool);
    if job.disabled {
        return tracing::info!(target: "scheduling", job = name, "job is switched off");
    }
    let schedule = job
        .triggers
        .iter()
        .map(|trigger| trigger.describe())
        .collect::<Vec<_>>()
        .join("; ");
    let schedule = if schedule.is_empty() {
        "on request only"
    } else {
        &schedule
    };
    let zone = job
        .triggers
        .iter()
        .find_map(|trigger| trigger.zone())
        .map(tracing::field::display);
    let next = job.next_runs.first().map(tracing::field::display);
    tracing::info!(target: "scheduling", job = name, schedule, zone, pool, next, scope = if job.scope == Scope::Cluster { "cluster" } else { "node" }, "job scheduled");
}

//! Metrics, through the `metrics` crate. None of these is called on a thread that keeps time.
//!
//! A job's label is `name`, since Prometheus keeps `job` for the scrape target.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use metrics::{SharedString, Unit, counter, gauge, histogram};

use crate::report::event::{Failure, Origin, SkipReason};
use crate::status::{Outcome, PoolStatus, RunRecord};

/// Whether the runtime calls [`run_ended`] and [`pools`] at all.
pub(crate) const ENABLED: bool = true;

const RUNS: &str = "scheduling_job_runs_total";
const SKIPS: &str = "scheduling_job_skips_total";
const DURATION: &str = "scheduling_job_duration_seconds";
const LATENESS: &str = "scheduling_job_lateness_seconds";
const LAST_SUCCESS: &str = "scheduling_job_last_success_timestamp_seconds";
const FAILURES: &str = "scheduling_failures_total";

/// A name, its help text, and how to read it from a pool.
type PoolMetric<T> = (&'static str, &'static str, fn(&PoolStatus) -> T);

const POOL_GAUGES: [PoolMetric<usize>; 5] = [
    ("scheduling_pool_threads", "Live threads.", |pool| {
        pool.threads
    }),
    (
        "scheduling_pool_running",
        "Tasks that have started and not ended.",
        |pool| pool.running,
    ),
    (
        "scheduling_pool_queued",
        "Tasks that wait to start.",
        |pool| pool.queued,
    ),
    (
        "scheduling_pool_max_size",
        "Tasks that may run at once.",
        |pool| pool.max_size,
    ),
    (
        "scheduling_pool_queue_capacity",
        "Tasks that may wait.",
        |pool| pool.queue_capacity,
    ),
];

const POOL_COUNTERS: [PoolMetric<u64>; 3] = [
    (
        "scheduling_pool_completed_total",
        "Tasks that ran to their end.",
        |pool| pool.completed,
    ),
    (
        "scheduling_pool_rejected_total",
        "Tasks that found no room.",
        |pool| pool.rejected,
    ),
    (
        "scheduling_pool_busy_seconds_total",
        "Time that tasks spent running, summed.",
        |pool| pool.busy_time.as_secs(),
    ),
];

/// Jobs added at run time share this label, as there is no bound on their names.
const DYNAMIC_JOBS: &str = "(dynamic)";

/// Such jobs can name new pools too, so the pools after this many are summed under one label.
const MAX_LABELLED_POOLS: usize = 1000;
const OTHER_POOLS: &str = "(other)";

/// It is per process, as the recorder is.
static LABELLED_POOLS: Mutex<BTreeSet<Arc<str>>> = Mutex::new(BTreeSet::new());

/// `declared` is false for a job that was added at run time.
pub(crate) fn run_ended(run: &RunRecord, declared: bool) {
    let name: SharedString = if declared {
        run.job.clone().into()
    } else {
        DYNAMIC_JOBS.into()
    };
    counter!(RUNS, "name" => name.clone(), "outcome" => run.outcome.as_str()).increment(1);
    // These have no true start or end, and their zeros would flatter the histograms.
    if run.attempts == 0 || matches!(run.outcome, Outcome::Rejected | Outcome::Abandoned) {
        return;
    }
    histogram!(DURATION, "name" => name.clone()).record(run.duration);
    histogram!(LATENESS, "name" => name.clone()).record(run.lateness());
    if run.outcome == Outcome::Succeeded {
        let ended = run.started.as_millisecond() as f64 / 1e3 + run.duration.as_secs_f64();
        gauge!(LAST_SUCCESS, "name" => name).set(ended);
    }
}

pub(crate) fn skipped(job: &str, declared: bool, count: u64, reason: SkipReason) {
    let name = if declared { job } else { DYNAMIC_JOBS };
    counter!(SKIPS, "name" => name.to_owned(), "reason" => reason.as_str()).increment(count);
}

/// A failure that goes to the error handler.
pub(crate) fn failure(failure: &Failure) {
    counter!(FAILURES, "origin" => failure.origin.as_str()).increment(1);
}

/// An annotated job that is switched on, at start and after a reload.
///
/// Its series start at zero, since Prometheus sees no increase in a counter that is born at one.
pub(crate) fn job_declared(job: &str) {
    use Outcome::{Abandoned, Cancelled, Failed, Panicked, Rejected, Succeeded, TimedOut};
    use SkipReason::{Merged, Misfire, Overlap, Stopped};

    for outcome in [
        Succeeded, Failed, Panicked, TimedOut, Cancelled, Rejected, Abandoned,
    ] {
        counter!(RUNS, "name" => job.to_owned(), "outcome" => outcome.as_str()).increment(0);
    }
    for reason in [Overlap, Merged, Misfire, Stopped] {
        skipped(job, true, 0, reason);
    }
    gauge!(LAST_SUCCESS, "name" => job.to_owned()).increment(0);
}

/// Every pool: at start, and then every five seconds.
pub(crate) fn pools(pools: &[PoolStatus]) {
    // Each time, since the recorder may be installed after the runtime starts.
    announce();
    let (labelled, others): (Vec<_>, Vec<_>) = {
        let mut names = LABELLED_POOLS
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        pools.iter().partition(|pool| {
            names.contains(&pool.name)
                || (names.len() < MAX_LABELLED_POOLS && names.insert(pool.name.clone()))
        })
    };
    for pool in labelled {
        record_pools(pool.name.clone().into(), &[pool]);
    }
    if !others.is_empty() {
        record_pools(OTHER_POOLS.into(), &others);
    }
}

fn record_pools(label: SharedString, pools: &[&PoolStatus]) {
    for (name, _, read) in POOL_GAUGES {
        let sum: f64 = pools.iter().map(|pool| read(pool) as f64).sum();
        gauge!(name, "pool" => label.clone()).set(sum);
    }
    for (name, _, read) in POOL_COUNTERS {
        counter!(name, "pool" => label.clone()).absolute(pools.iter().map(|pool| read(pool)).sum());
    }
}

/// Gives the help texts, and starts the series that belong to no annotated job.
fn announce() {
    metrics::describe_counter!(RUNS, "Runs that have ended, by outcome.");
    metrics::describe_counter!(SKIPS, "Firings that got no run of their own, by reason.");
    metrics::describe_counter!(FAILURES, "Failures that no caller collected, by origin.");
    metrics::describe_histogram!(DURATION, Unit::Seconds, "How long runs took, with retries.");
    metrics::describe_histogram!(LATENESS, Unit::Seconds, "How long after due runs started.");
    metrics::describe_gauge!(
        LAST_SUCCESS,
        Unit::Seconds,
        "When a run last ended well, or 0."
    );
    for (name, help, _) in POOL_GAUGES {
        metrics::describe_gauge!(name, help);
    }
    for (name, help, _) in POOL_COUNTERS {
        metrics::describe_counter!(name, help);
    }
    for origin in [Origin::Job, Origin::Task, Origin::Hook, Origin::Store] {
        counter!(FAILURES, "origin" => origin.as_str()).increment(0);
    }
    job_declared(DYNAMIC_JOBS);
}

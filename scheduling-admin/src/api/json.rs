//! Statuses as JSON. Instants are RFC 3339 in UTC, and lengths of time are seconds.

use scheduling_runtime::{Health, JobStatus, PoolStatus, RunRecord, Scope, Trigger};
use scheduling_time::Timestamp;
use serde_json::{Value, json};

/// A probe's answer stays small, however many jobs are stuck.
const MAX_OVERDUE_NAMES: usize = 20;

pub(super) fn job(job: &JobStatus) -> Value {
    json!({
        "name": &*job.name,
        "pool": &*job.pool,
        "triggers": Value::from_iter(job.triggers.iter().map(trigger)),
        "scope": match job.scope {
            Scope::Node => "node",
            Scope::Cluster => "cluster",
        },
        "disabled": job.disabled,
        "paused": job.paused,
        "running": job.running,
        "next_runs": Value::from_iter(job.next_runs.iter().map(Timestamp::to_string)),
        "overdue_seconds": job.overdue.map(|waited| waited.as_secs_f64()),
        "last_run": job.history.first().map(run),
        "last_success": job.last_success.map(|at| at.to_string()),
        "recent_outcomes": Value::from_iter(job.history.iter().map(|run| run.outcome.as_str())),
        "runs": job.runs,
        "failures": job.failures,
        "skips": job.skips,
    })
}

fn trigger(trigger: &Trigger) -> Value {
    json!({
        "schedule": trigger.to_string(),
        "description": trigger.describe(),
        "zone": trigger.zone().map(ToString::to_string),
    })
}

pub(super) fn run(run: &RunRecord) -> Value {
    json!({
        "job": &*run.job,
        "pool": &*run.pool,
        "due": run.due.to_string(),
        "started": run.started.to_string(),
        "lateness_seconds": run.lateness().as_secs_f64(),
        "duration_seconds": run.duration.as_secs_f64(),
        "attempts": run.attempts,
        "outcome": run.outcome.as_str(),
        "error": run.error.as_deref(),
        "replica": run.replica.as_deref(),
    })
}

pub(super) fn pool(pool: &PoolStatus) -> Value {
    json!({
        "name": &*pool.name,
        "max_size": pool.max_size,
        "core_size": pool.core_size,
        "queue_capacity": pool.queue_capacity,
        "threads": pool.threads,
        "running": pool.running,
        "queued": pool.queued,
        "completed": pool.completed,
        "rejected": pool.rejected,
        "busy_seconds": pool.busy_time.as_secs_f64(),
        "busy_share": pool.busy_share,
    })
}

pub(super) fn health(health: &Health) -> Value {
    let overdue = health
        .overdue
        .iter()
        .take(MAX_OVERDUE_NAMES)
        .map(|name| &**name);
    let mut json = json!({
        "ok": health.is_ok(),
        "overdue": Value::from_iter(overdue),
        "store_error": health.store_error,
        "stopping": health.stopping,
    });
    if !health.is_ok() {
        json["code"] = "unhealthy".into();
        json["error"] = what_is_wrong(health).into();
    }
    json
}

fn what_is_wrong(health: &Health) -> String {
    let overdue = match &health.overdue[..] {
        [] => None,
        [only] => Some(format!("job `{only}` is overdue")),
        many => Some(format!("{} jobs are overdue", many.len())),
    };
    let store = health
        .store_error
        .as_ref()
        .map(|error| format!("the store is down: {error}"));
    let stopping = health.stopping.then(|| "shutdown has begun".to_owned());
    Vec::from_iter([overdue, store, stopping].into_iter().flatten()).join("; ")
}

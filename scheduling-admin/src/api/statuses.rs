//! The requests that read.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use scheduling_runtime::{JobFilter, JobQuery, Outcome, PoolStatus, Runtime};
use serde_json::{Value, json};

use super::blocking::blocking;
use super::input::{JobRequest, Options, Page, status_of};
use super::json;
use crate::refusal::Refusal;

pub(super) type Answer = Result<Json<Value>, Refusal>;

const STATES: [(&str, JobFilter); 4] = [
    ("running", JobFilter::Running),
    ("paused", JobFilter::Paused),
    ("failing", JobFilter::Failing),
    ("overdue", JobFilter::Overdue),
];

/// Takes any query, since monitors add their own keys to defeat caches.
pub(super) async fn health(
    State(app): State<Runtime>,
) -> Result<(StatusCode, Json<Value>), Refusal> {
    let health = blocking(move || app.health()).await?;
    let status = if health.is_ok() {
        StatusCode::OK
    } else {
        StatusCode::SERVICE_UNAVAILABLE
    };
    Ok((status, Json(json::health(&health))))
}

pub(super) async fn summary(State(app): State<Runtime>, options: Options) -> Answer {
    options.finish()?;
    blocking(move || {
        let count = |state| {
            let mut query = JobQuery::default();
            (query.state, query.limit) = (state, 0);
            app.jobs(&query).total
        };
        let mut summary = json!({
            "now": app.now().to_string(),
            "jobs": count(None),
            "health": json::health(&app.health()),
        });
        for (key, state) in STATES {
            summary[key] = count(Some(state)).into();
        }
        Json(summary)
    })
    .await
}

pub(super) async fn jobs(State(app): State<Runtime>, mut options: Options) -> Answer {
    let mut query = JobQuery::default();
    query.search = options.text("search");
    query.pool = options.text("pool");
    query.state = options.parsed(
        "state",
        "`running`, `paused`, `failing` or `overdue`",
        |text| {
            STATES
                .iter()
                .find(|(name, _)| name.eq_ignore_ascii_case(text))
                .map(|&(_, state)| state)
        },
    )?;
    let page = options.page()?;
    (query.offset, query.limit) = (page.offset, page.limit);
    options.finish()?;
    blocking(move || {
        let found = app.jobs(&query);
        list(
            &app,
            page,
            found.total,
            "jobs",
            found.jobs.iter().map(json::job),
        )
    })
    .await
}

pub(super) async fn job(
    State(app): State<Runtime>,
    JobRequest(job, options): JobRequest,
) -> Answer {
    options.finish()?;
    let status = status_of(&job)?;
    let mut answer = json::job(&status);
    answer["history"] = status.history.iter().map(json::run).collect();
    answer["now"] = app.now().to_string().into();
    Ok(Json(answer))
}

pub(super) async fn pools(State(app): State<Runtime>, mut options: Options) -> Answer {
    let (search, page) = (options.text("search"), options.page()?);
    options.finish()?;
    blocking(move || {
        let pools = find_pools(&app, search);
        list(
            &app,
            page,
            pools.len(),
            "pools",
            page.of(&pools).map(json::pool),
        )
    })
    .await
}

pub(super) async fn runs(State(app): State<Runtime>, mut options: Options) -> Answer {
    let (job, pool) = (options.text("job"), options.text("pool"));
    let (only_failed, page) = (options.flag("failed")?, options.page()?);
    options.finish()?;
    blocking(move || {
        let mut runs = app.recent_runs();
        runs.retain(|run| {
            job.as_deref().is_none_or(|job| job == &*run.job)
                && pool.as_deref().is_none_or(|pool| pool == &*run.pool)
                && !(only_failed && run.outcome == Outcome::Succeeded)
        });
        runs.reverse();
        list(
            &app,
            page,
            runs.len(),
            "runs",
            page.of(&runs).map(json::run),
        )
    })
    .await
}

/// The pools whose name holds `search`, in any letter case.
pub(super) fn find_pools(app: &Runtime, search: Option<String>) -> Vec<PoolStatus> {
    let search = search.unwrap_or_default().to_lowercase();
    let mut pools = app.pools();
    pools.retain(|pool| pool.name.to_lowercase().contains(&search));
    pools
}

/// One page of a list, with its items under `key`.
pub(super) fn list(
    app: &Runtime,
    page: Page,
    total: usize,
    key: &str,
    items: impl Iterator<Item = Value>,
) -> Json<Value> {
    let now = app.now().to_string();
    let mut list =
        json!({ "now": now, "total": total, "offset": page.offset, "limit": page.limit });
    list[key] = items.collect();
    Json(list)
}

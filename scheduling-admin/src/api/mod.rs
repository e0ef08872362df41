//! The JSON API.

mod actions;
mod activity;
mod blocking;
mod input;
mod json;
mod statuses;

use axum::Router;
use axum::routing::{any, get, post};
use scheduling_runtime::Runtime;

use crate::load::LoadHistory;
use crate::refusal::Refusal;

pub(crate) fn routes(app: Runtime) -> Router {
    let activity = get(activity::show).with_state((app.clone(), LoadHistory::watch(app.clone())));
    let mut router = Router::new();
    // A name in the query survives what a path does not: `..`, and proxies that decode `%2F`.
    for job in ["/api/jobs/{job_name}", "/api/job"] {
        router = router
            .route(job, get(statuses::job))
            .route(&format!("{job}/run"), post(actions::run))
            .route(&format!("{job}/pause"), post(actions::pause))
            .route(&format!("{job}/resume"), post(actions::resume));
    }
    router
        .route("/health", get(statuses::health))
        .route("/api/jobs", get(statuses::jobs))
        .route("/api/pools", get(statuses::pools))
        .route("/api/runs", get(statuses::runs))
        .route("/api/summary", get(statuses::summary))
        .route("/api/activity", activity)
        .route("/api/reload", post(actions::reload))
        .route("/api/{*unknown_path}", any(unknown_path))
        .with_state(app)
}

async fn unknown_path() -> Refusal {
    Refusal::not_found("no such path; if a job's name holds `/`, write that as `%2F`")
}

//! The requests that act.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use scheduling_runtime::{Outcome, Runtime};
use serde_json::{Value, json};

use super::blocking::blocking;
use super::input::{JobRequest, Options, status_of};
use super::json;
use super::statuses::Answer;
use crate::refusal::Refusal;

/// Not a 5xx, which `curl --retry` and proxies would answer by running the job again.
const RUN_FAILED: StatusCode = StatusCode::FAILED_DEPENDENCY;

pub(super) async fn run(
    JobRequest(job, mut options): JobRequest,
) -> Result<(StatusCode, Json<Value>), Refusal> {
    let wait = options.flag("wait")?;
    options.finish()?;
    let name = job.name();
    tracing::info!(target: "scheduling", job = name, "run requested over HTTP");
    let started = job.run_now().await?;
    if !wait {
        return Ok((StatusCode::ACCEPTED, Json(json!({ "job": name }))));
    }
    let run = match started.ended().await {
        Ok(run) => run,
        Err(error) => {
            let cause = format!("the run was accepted, and then stopped: {error}");
            return Err(Refusal::new(RUN_FAILED, "run_stopped", cause));
        }
    };
    let mut answer = json::run(&run);
    if run.outcome == Outcome::Succeeded {
        return Ok((StatusCode::OK, Json(answer)));
    }
    answer["code"] = "run_failed".into();
    answer["error"] = run.error.as_deref().unwrap_or(run.outcome.as_str()).into();
    Ok((RUN_FAILED, Json(answer)))
}

pub(super) async fn pause(JobRequest(job, options): JobRequest) -> Answer {
    options.finish()?;
    job.pause().await?;
    Ok(Json(json::job(&status_of(&job)?)))
}

pub(super) async fn resume(JobRequest(job, options): JobRequest) -> Answer {
    options.finish()?;
    job.resume().await?;
    Ok(Json(json::job(&status_of(&job)?)))
}

pub(super) async fn reload(State(app): State<Runtime>, options: Options) -> Answer {
    options.finish()?;
    blocking(move || app.reload()).await??;
    Ok(Json(json!({ "reloaded": true })))
}

//! What the dashboard's charts draw: for the busiest pools, their load and runs in a window of time.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use scheduling_runtime::{PoolStatus, RunRecord, Runtime};
use scheduling_time::{Timestamp, parse_duration};
use serde_json::{Value, json};

use super::blocking::blocking;
use super::input::Options;
use super::json;
use super::statuses::{Answer, find_pools, list};
use crate::load::{KEPT, LoadHistory, Sample};

const DEFAULT_WINDOW: Duration = Duration::from_secs(60);

/// How many runs [`Runtime::recent_runs`] keeps.
const RECENT_RUNS: usize = 2048;

struct Lane<'a> {
    pool: PoolStatus,
    load: Vec<Sample>,
    runs: Vec<&'a RunRecord>,
    mean_busy_share: f32,
}

pub(super) async fn show(
    State((app, history)): State<(Runtime, Arc<LoadHistory>)>,
    mut options: Options,
) -> Answer {
    let window = options.parsed("window", "a length of time up to `15m`", |text| {
        parse_duration(text).ok().filter(|&window| window <= KEPT)
    })?;
    let (search, page) = (options.text("search"), options.page()?);
    options.finish()?;
    blocking(move || {
        let since = app.now().checked_sub(window.unwrap_or(DEFAULT_WINDOW));
        let since = since.unwrap_or(Timestamp::MIN);
        let runs = app.recent_runs();
        let lanes = lanes(find_pools(&app, search), &runs, &history, since);
        let mut answer = list(
            &app,
            page,
            lanes.len(),
            "pools",
            page.of(&lanes).map(Lane::to_json),
        );
        // Without this, a stretch whose runs are forgotten would look idle.
        let oldest = runs.first().filter(|_| runs.len() >= RECENT_RUNS);
        answer["runs_kept_since"] = oldest.map(|run| ended(run).to_string()).into();
        answer
    })
    .await
}

/// Pools with a queue come first, and then the busier ones.
fn lanes<'a>(
    pools: Vec<PoolStatus>,
    runs: &'a [RunRecord],
    history: &LoadHistory,
    since: Timestamp,
) -> Vec<Lane<'a>> {
    let mut runs_by_pool = HashMap::<_, Vec<_>>::new();
    for run in runs.iter().filter(|run| ended(run) >= since) {
        runs_by_pool.entry(&*run.pool).or_default().push(run);
    }
    let mut lanes = Vec::from_iter(pools.into_iter().map(|pool| {
        let load = history.samples(&pool.name, since);
        let busy: f32 = load.iter().map(|sample| sample.busy_share).sum();
        Lane {
            runs: runs_by_pool.remove(&*pool.name).unwrap_or_default(),
            mean_busy_share: busy / load.len().max(1) as f32,
            load,
            pool,
        }
    }));
    let rank = |lane: &Lane| {
        (
            lane.pool.queued > 0,
            !lane.runs.is_empty() || lane.pool.running > 0,
        )
    };
    lanes.sort_by(|a, b| {
        rank(b)
            .cmp(&rank(a))
            .then(b.mean_busy_share.total_cmp(&a.mean_busy_share))
    });
    lanes
}

fn ended(run: &RunRecord) -> Timestamp {
    run.started
        .checked_add(run.duration)
        .unwrap_or(Timestamp::MAX)
}

impl Lane<'_> {
    /// Points and runs are arrays, with Unix milliseconds, since they are fetched every second.
    fn to_json(&self) -> Value {
        let point = |sample: &Sample| {
            let share = (f64::from(sample.busy_share) * 1000.0).round() / 1000.0;
            json!([sample.at.as_millisecond(), share, sample.queued])
        };
        let run = |run: &&RunRecord| {
            let seconds = run.duration.as_secs_f64();
            json!([
                run.started.as_millisecond(),
                seconds,
                run.outcome.as_str(),
                &*run.job
            ])
        };
        let mut lane = json::pool(&self.pool);
        lane["load"] = self.load.iter().map(point).collect();
        lane["runs"] = self.runs.iter().map(run).collect();
        lane
    }
}

//! Metrics, as Prometheus reads them. The recorder is global, so each test has names of its own.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use scheduling::time::Timestamp;
use scheduling::{Job, JobContext, PoolConfig, TestRuntime, Trigger, runtime, scheduled};

const MINUTE: Duration = Duration::from_secs(60);
const START: Timestamp = Timestamp::constant(1_800_000_000, 0);

static EXPORTER: LazyLock<PrometheusHandle> =
    LazyLock::new(|| PrometheusBuilder::new().install_recorder().unwrap());

fn builder(jobs: &[&str]) -> runtime::Builder {
    LazyLock::force(&EXPORTER);
    runtime::builder()
        .only(jobs.iter().copied())
        .on_error(|_| ())
}

fn start(jobs: &[&str]) -> TestRuntime {
    builder(jobs).start_test(START).unwrap()
}

fn value(series: &str) -> Option<f64> {
    let prefix = format!("scheduling_{series} ");
    EXPORTER
        .render()
        .lines()
        .find_map(|line| line.strip_prefix(&prefix)?.parse().ok())
}

#[scheduled(fixed_rate = "1m", initial_delay = "1m")]
async fn flaky(run: JobContext) -> Result<(), &'static str> {
    run.sleep(Duration::from_secs(2)).await;
    if run.due() == START + MINUTE {
        Ok(())
    } else {
        Err("down")
    }
}

#[test]
fn a_jobs_series_start_at_zero_and_follow_its_runs() {
    let app = start(&["flaky"]);
    let series = [
        r#"job_runs_total{name="flaky",outcome="succeeded"}"#,
        r#"job_runs_total{name="flaky",outcome="failed"}"#,
        r#"job_last_success_timestamp_seconds{name="flaky"}"#,
    ];
    assert_eq!(series.map(value), [Some(0.0); 3]);

    app.advance(3 * MINUTE + Duration::from_secs(2)).wait();
    app.reload().unwrap();
    assert_eq!(series.map(value), [1.0, 2.0, 1_800_000_062.0].map(Some));
    assert_eq!(
        value(r#"job_duration_seconds_sum{name="flaky"}"#),
        Some(6.0)
    );
    assert_eq!(
        value(r#"job_lateness_seconds_count{name="flaky"}"#),
        Some(3.0)
    );
    assert_eq!(value(r#"failures_total{origin="job"}"#), Some(2.0));
}

#[scheduled(name = "say \"slow\"", fixed_rate = "1m", overlap = "skip")]
async fn slow(run: JobContext) {
    run.sleep(10 * MINUTE).await;
}

#[test]
fn skips_are_counted_by_reason() {
    let app = start(&["say \"slow\""]);
    app.advance(3 * MINUTE).wait();
    assert_eq!(
        value(r#"job_skips_total{name="say \"slow\"",reason="overlap"}"#),
        Some(3.0)
    );
}

#[test]
fn jobs_added_at_run_time_share_one_label() {
    let app = start(&[]);
    for number in 0..100 {
        let job = Job::blocking(format!("order-{number}"), Trigger::at(START), |_| Ok(()));
        app.schedule(job).unwrap();
    }
    app.advance(MINUTE).wait();
    assert_eq!(
        value(r#"job_runs_total{name="(dynamic)",outcome="succeeded"}"#),
        Some(100.0)
    );
    assert!(!EXPORTER.render().contains("order-"));
}

/// Pools are sampled on the real clock alone.
#[test]
fn pools_past_a_thousand_share_one_label() {
    let three_slots = PoolConfig::new().max_size(3);
    let app = (0..1010)
        .fold(builder(&[]), |all, number| {
            all.pool(format!("a{number:04}"), three_slots.clone())
        })
        .start()
        .unwrap();
    let give_up = Instant::now() + MINUTE;
    while value(r#"pool_rejected_total{pool="(other)"}"#).is_none() {
        assert!(Instant::now() < give_up, "the pools were never sampled");
    }
    let slots: usize = app.pools().iter().map(|pool| pool.max_size).sum();
    assert_eq!(value(r#"pool_max_size{pool="a0999"}"#), Some(3.0));
    assert_eq!(
        value(r#"pool_max_size{pool="(other)"}"#),
        Some(slots as f64 - 3000.0)
    );
    assert_eq!(
        EXPORTER
            .render()
            .matches("\nscheduling_pool_queued{")
            .count(),
        1001
    );
    app.shutdown().wait();
}

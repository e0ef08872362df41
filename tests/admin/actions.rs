use std::pin::pin;
use std::task::{Context, Waker};
use std::time::Duration;

use scheduling::{Job, Trigger};

use crate::client::{Admin, HOUR, at_noon};

#[tokio::test]
async fn run_answers_before_the_run_ends_and_refuses_an_overlap() {
    let admin = Admin::new();
    admin.add_slow(at_noon());
    assert_eq!(
        admin.post("/api/jobs/slow/run").await.json(202)["job"],
        "slow"
    );
    admin
        .post("/api/jobs/slow/run?wait")
        .await
        .refused(409, "already_running");
    assert_eq!(admin.runs("slow").await, 0);
    admin.app.advance(HOUR).await;
    assert_eq!(admin.runs("slow").await, 1);
}

#[tokio::test]
async fn with_wait_the_status_tells_the_outcome() {
    let admin = Admin::new();
    for wait in ["wait", "wait=true", "wait=True", "wait=1"] {
        let run = admin
            .post(&format!("/api/jobs/good/run?{wait}"))
            .await
            .json(200);
        assert_eq!(run["outcome"], "succeeded");
    }
    let failed = admin.post("/api/jobs/bad/run?wait").await;
    assert_eq!(failed.refused(424, "run_failed"), "no \"paper\"");

    admin
        .app
        .schedule(Job::blocking("panics", at_noon(), |_| panic!("jammed")))
        .unwrap();
    assert_eq!(
        admin.post("/api/jobs/panics/run?wait").await.json(424)["outcome"],
        "panicked"
    );
}

#[tokio::test]
async fn a_run_goes_on_when_its_caller_hangs_up() {
    let admin = Admin::new();
    admin.add_slow(at_noon());
    {
        let call = pin!(admin.post("/api/jobs/slow/run?wait"));
        assert!(
            call.poll(&mut Context::from_waker(Waker::noop()))
                .is_pending()
        );
    }
    admin.app.advance(HOUR).await;
    assert_eq!(
        admin.get("/api/jobs/slow").await.json(200)["last_run"]["outcome"],
        "succeeded"
    );
}

#[tokio::test]
async fn pause_holds_firings_back_until_resume() {
    let admin = Admin::new();
    for _twice in 0..2 {
        assert_eq!(
            admin.post("/api/jobs/good/pause").await.json(200)["paused"],
            true
        );
    }
    admin.app.advance(3 * HOUR).await;
    assert_eq!(admin.runs("good").await, 0);
    assert_eq!(
        admin.post("/api/jobs/good/resume").await.json(200)["paused"],
        false
    );
    admin.app.advance(24 * HOUR).await;
    assert_eq!(admin.runs("good").await, 1);
}

#[tokio::test]
async fn health_fails_while_a_job_is_overdue() {
    let admin = Admin::new();
    admin.add_slow(Trigger::fixed_rate(Duration::from_secs(60)));
    assert_eq!(admin.get("/health?nocache=1").await.json(200)["ok"], true);
    admin.app.advance(HOUR / 2).await;
    let reply = admin.get("/health").await;
    assert_eq!(reply.refused(503, "unhealthy"), "job `slow` is overdue");
    assert_eq!(reply.json(503)["overdue"][0], "slow");
}

#[tokio::test]
async fn after_shutdown_nothing_runs_and_health_fails() {
    let admin = Admin::new();
    admin.app.shutdown().await;
    admin
        .post("/api/jobs/good/run")
        .await
        .refused(503, "shut_down");
    assert_eq!(
        admin.get("/health").await.refused(503, "unhealthy"),
        "shutdown has begun"
    );
}

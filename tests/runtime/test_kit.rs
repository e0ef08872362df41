//! Virtual time itself.

use std::thread;
use std::time::Duration;

use scheduling::{Job, JobContext, TaskError, Trigger, async_task};

use crate::support::{App, Gate, Log, cron, hours, secs};

#[async_task(pool = "kit")]
async fn nap(run: Option<JobContext>) {
    if let Some(run) = run {
        run.sleep(secs(10)).await;
    }
}

fn completed(app: &App) -> u64 {
    app.pool("kit").unwrap().status().completed
}

#[test]
fn a_year_of_a_daily_job_runs_each_day() {
    let app = App::new();
    let starts = app.starts_of(cron("0 30 2 * * *", "Europe/Warsaw"));
    app.pass(hours(24 * 365));
    assert_eq!(starts.all().len(), 365);
}

#[test]
fn calls_go_to_the_runtime_of_their_own_thread() {
    let count = |calls| {
        let app = App::new();
        (0..calls).for_each(|_| nap(None).wait().unwrap());
        completed(&app)
    };
    let tests = [10, 20, 30].map(|calls| thread::spawn(move || count(calls)));
    assert_eq!(tests.map(|test| test.join().unwrap()), [10, 20, 30]);
}

#[test]
fn another_thread_must_enter() {
    let app = App::new();
    let results = thread::scope(|scope| {
        let calls = scope.spawn(|| {
            let before = nap(None).wait();
            let entered = app.enter();
            let inside = nap(None).wait();
            drop(entered);
            [before, inside, nap(None).wait()]
        });
        calls.join().unwrap()
    });
    assert_eq!(
        results,
        [
            Err(TaskError::NotStarted),
            Ok(()),
            Err(TaskError::NotStarted)
        ]
    );
}

#[test]
fn a_jobs_children_and_tokio_children_go_to_its_runtime_and_sleep_on_its_clock() {
    let (app, ends) = (App::new(), Log::new());
    let log = ends.clone();
    let job = Job::new("job", Trigger::at(app.now()), move |run| async move {
        tokio::spawn(async { nap(None).await }).await??;
        nap(Some(run.clone())).await?;
        log.push(run.now());
        Ok(())
    });
    app.schedule(job).unwrap();
    app.pass(secs(60));
    assert_eq!((ends.seconds(), completed(&app)), (vec![10], 2));
}

#[tokio::test]
async fn a_job_can_use_a_server_on_the_tests_own_executor() {
    let app = App::new();
    let (ask, mut asked) =
        tokio::sync::mpsc::unbounded_channel::<tokio::sync::oneshot::Sender<()>>();
    tokio::spawn(async move { asked.recv().await.map(|answer| answer.send(())) });
    let job = Job::new(
        "job",
        Trigger::at(app.now() + secs(1)),
        move |_| async move {
            let (answer, answered) = tokio::sync::oneshot::channel();
            ask.send(answer)?;
            Ok(answered.await?)
        },
    );
    app.schedule(job).unwrap();
    app.advance(secs(1)).await;
    assert_eq!(app.recent_runs()[0].error, None);
}

#[test]
fn advance_names_a_job_that_is_stuck() {
    let (app, gate) = (App::new(), Gate::default());
    let pass = gate.passer();
    let job = app
        .schedule(Job::blocking(
            "stuck-job",
            cron("@yearly", "UTC"),
            move |_| {
                pass();
                Ok(())
            },
        ))
        .unwrap();
    job.run_now().wait().unwrap();
    gate.await_arrivals(1);
    app.set_stuck_limit(Duration::from_millis(100));
    let panic =
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| app.pass(secs(1)))).unwrap_err();
    gate.open();
    assert!(
        panic
            .downcast_ref::<String>()
            .unwrap()
            .contains("`stuck-job`")
    );
}

#[test]
fn a_context_made_by_hand_is_usable() {
    let run = JobContext::new("by hand", crate::support::at(crate::support::NOON));
    run.sleep(Duration::from_millis(1)).wait();
    assert_eq!(
        (run.name(), run.attempt(), run.is_cancelled(), run.fence()),
        ("by hand", 1, false, None)
    );
}

#[async_task(pool = "kit", timeout = "5s")]
async fn hangs() {
    std::future::pending::<()>().await;
}

#[test]
fn a_body_that_hangs_runs_into_its_timeout() {
    let app = App::new();
    let task = hangs();
    app.pass(secs(5));
    assert_eq!(task.wait(), Err(TaskError::TimedOut));
}

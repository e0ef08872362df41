//! Errors, panics, timeouts, retries and cancelling.

use std::future::pending;
use std::time::Duration;

use scheduling::{Event, Job, JobContext, Outcome, PoolConfig, TaskError, Trigger, async_task};

use crate::support::{App, Canary, Gate, Log, hours, secs, yearly};

#[test]
fn a_panic_or_an_error_is_reported_and_the_next_run_happens() {
    for trigger in [Trigger::fixed_rate(secs(1)), Trigger::fixed_delay(secs(1))] {
        let (app, runs) = (App::new(), Log::new());
        let job = Job::blocking("job", trigger, move |_| {
            runs.push(());
            match runs.all().len() {
                1 => panic!("boom"),
                2 => Err("no paper".into()),
                _ => Ok(()),
            }
        });
        let job = app.schedule(job).unwrap();
        app.pass(secs(2));
        let outcomes: Vec<_> = job
            .status()
            .unwrap()
            .history
            .iter()
            .map(|run| run.outcome)
            .collect();
        assert_eq!(
            outcomes,
            [Outcome::Succeeded, Outcome::Failed, Outcome::Panicked]
        );
        assert_eq!(
            app.reported(),
            [
                "job `job` failed: panicked: boom",
                "job `job` failed: no paper"
            ]
        );
    }
}

#[test]
fn backoff_doubles_and_only_the_last_failure_reaches_the_handler() {
    let (app, starts) = (App::new(), Log::new());
    let log = starts.clone();
    let job = Job::new("job", yearly(), move |run| async move {
        log.push(run.now());
        Err(format!("attempt {}", run.attempt()).into())
    });
    let run = app
        .schedule(job.retries(3).backoff(secs(10)))
        .unwrap()
        .run_now()
        .wait()
        .unwrap();
    app.pass(hours(1));
    assert_eq!(starts.seconds(), [0, 10, 30, 70]);
    assert_eq!(run.ended().wait().unwrap().attempts, 4);
    assert_eq!(app.reported(), ["job `job` failed: attempt 4"]);
    assert_eq!(
        app.events
            .all()
            .iter()
            .filter(|event| matches!(event, Event::Retrying { .. }))
            .count(),
        3
    );
}

#[test]
fn a_backoff_frees_the_slot_and_keeps_the_overlap_guard() {
    let (app, pool) = App::with_pool(PoolConfig::new().max_size(1));
    let job = Job::blocking("job", yearly(), |_| Err("down".into()));
    let job = app
        .schedule(job.pool("work").retries(1).backoff(hours(1)))
        .unwrap();
    job.run_now().wait().unwrap();
    app.pass(secs(1));
    assert_eq!(pool.spawn_blocking(|| 7).wait(), Ok(7));
    assert!(job.run_now().wait().is_err());
}

#[test]
fn a_timeout_drops_an_async_body_in_each_attempt() {
    let (app, log) = (App::new(), Log::new());
    let drops = log.clone();
    let job = Job::new("job", yearly(), move |run| async move {
        let _canary = Canary(drops);
        assert!(!run.is_cancelled());
        run.sleep(hours(1)).await;
        Ok(())
    });
    let run = app
        .schedule(job.timeout(secs(5)).retries(1))
        .unwrap()
        .run_now()
        .wait()
        .unwrap();
    app.pass(secs(11));
    let run = run.ended().wait().unwrap();
    assert_eq!(
        (run.outcome, run.attempts, run.duration),
        (Outcome::TimedOut, 2, secs(11))
    );
    assert_eq!(log.all(), ["dropped"; 2]);
    assert_eq!(app.reported(), ["job `job` failed: timed out"]);
}

#[test]
fn a_blocking_body_that_times_out_is_reported_at_once_and_keeps_its_guard() {
    let (app, flags) = (App::new(), Log::new());
    let log = flags.clone();
    let job = Job::blocking("job", yearly(), move |run| {
        run.sleep(secs(60)).wait();
        log.push(run.is_cancelled());
        Ok(())
    });
    let job = app.schedule(job.timeout(secs(5))).unwrap();
    let run = job.run_now().wait().unwrap();
    app.pass(secs(5));
    assert_eq!(app.reported(), ["job `job` failed: timed out"]);
    assert!(job.run_now().wait().is_err());
    app.pass(secs(55));
    assert_eq!(run.ended().wait().unwrap().outcome, Outcome::TimedOut);
    assert_eq!((flags.all(), app.reported().len()), (vec![true], 1));
}

#[test]
fn no_retry_starts_before_a_blocking_body_returns() {
    let (app, starts) = (App::new(), Log::new());
    let log = starts.clone();
    let job = Job::blocking("job", yearly(), move |run| {
        log.push(run.now());
        run.sleep(secs(if run.attempt() == 1 { 60 } else { 1 }))
            .wait();
        Ok(())
    });
    let run = app
        .schedule(job.timeout(secs(5)).retries(1))
        .unwrap()
        .run_now()
        .wait()
        .unwrap();
    app.pass(secs(100));
    assert_eq!(starts.seconds(), [0, 61]);
    assert_eq!(run.ended().wait().unwrap().outcome, Outcome::Succeeded);
}

#[async_task(retries = 2, backoff = "1s")]
async fn flaky(attempts: Log<()>) -> Result<usize, String> {
    attempts.push(());
    Some(attempts.all().len())
        .filter(|count| *count == 3)
        .ok_or_else(|| "not yet".to_owned())
}

#[async_task(timeout = "5s")]
fn slow(run: JobContext) -> Result<(), String> {
    run.sleep(secs(60)).wait();
    Err("late and wrong".to_owned())
}

#[test]
fn a_task_is_retried_with_clones_of_its_arguments() {
    let app = App::new();
    let task = flaky(Log::new());
    app.pass(secs(2));
    assert!(!task.is_finished());
    app.pass(secs(1));
    assert_eq!(task.wait(), Ok(Ok(3)));
}

#[test]
fn a_blocking_task_resolves_at_its_timeout_and_its_late_error_is_not_lost() {
    let (app, results) = (App::new(), Log::new());
    let log = results.clone();
    let job = Job::new("job", yearly(), move |run| async move {
        log.push((slow(run.clone()).await, run.now()));
        Ok(())
    });
    app.schedule(job).unwrap().run_now().wait().unwrap();
    let start = app.now();
    app.pass(secs(60));
    assert_eq!(results.all(), [(Err(TaskError::TimedOut), start + secs(5))]);
    assert_eq!(app.reported(), ["task `slow` failed: late and wrong"]);
}

#[test]
fn cancelling_during_a_backoff_resolves_at_once() {
    let (app, attempts) = (App::new(), Log::new());
    let task = flaky(attempts.clone());
    app.pass(Duration::ZERO);
    task.cancel();
    assert_eq!(task.wait(), Err(TaskError::Cancelled));
    app.pass(hours(1));
    assert_eq!(attempts.all().len(), 1);
}

#[test]
fn cancelling_stops_a_queued_task_and_frees_its_place() {
    let (app, pool) = App::with_pool(PoolConfig::new().max_size(1).queue_capacity(1));
    let (gate, log) = (Gate::default(), Log::new());
    let blocker = pool.spawn_blocking(gate.passer());
    gate.await_arrivals(1);
    let canary = Canary(log.clone());
    let queued = pool.spawn_blocking(move || canary.0.push("ran"));
    queued.cancel();
    assert_eq!(
        (queued.wait(), log.all()),
        (Err(TaskError::Cancelled), vec!["dropped"])
    );
    let next = pool.spawn_blocking(|| 7);
    gate.open();
    assert_eq!((blocker.wait(), next.wait()), (Ok(()), Ok(7)));
    assert_eq!(app.reported(), [""; 0]);
}

#[test]
fn cancelling_stops_an_async_body_that_never_waits_for_long() {
    let (_app, pool) = App::with_pool(PoolConfig::new().max_size(1));
    let (started, has_started) = std::sync::mpsc::channel();
    let busy = pool.spawn(async move {
        let (sender, mut receiver) = tokio::sync::mpsc::unbounded_channel();
        started.send(()).unwrap();
        while sender.send(()).is_ok() {
            receiver.recv().await;
        }
    });
    has_started.recv().unwrap();
    busy.cancel();
    assert_eq!(busy.wait(), Err(TaskError::Cancelled));
    assert_eq!(pool.spawn(async { 7 }).wait(), Ok(7));
}

#[test]
fn cancelling_drops_a_suspended_body() {
    let (_app, pool) = App::with_pool(PoolConfig::new().max_size(1));
    let log = Log::new();
    let canary = Canary(log.clone());
    let task = pool.spawn(async move { (canary, pending::<()>().await).1 });
    task.cancel();
    assert_eq!(task.wait(), Err(TaskError::Cancelled));
    pool.spawn(async {}).wait().unwrap();
    assert_eq!(log.all(), ["dropped"]);
}

#[test]
fn a_failure_that_nobody_collects_is_reported_once() {
    let (app, pool) = App::with_pool(PoolConfig::new().max_size(1));
    drop(pool.try_spawn_blocking(|| Err::<(), _>("dropped early")));
    let late = pool.try_spawn(async { Err::<(), _>("dropped late") });
    let collected = pool.try_spawn(async { Err::<(), _>("collected") });
    assert_eq!(collected.wait(), Ok(Err("collected")));
    drop(late);
    assert_eq!(
        app.reported(),
        [
            "task `work::spawn` failed: dropped early",
            "task `work::spawn` failed: dropped late"
        ]
    );
}

#[test]
fn a_destructor_that_panics_does_not_end_the_pool() {
    struct Bomb;
    impl Drop for Bomb {
        fn drop(&mut self) {
            panic!("in a destructor");
        }
    }
    let (_app, pool) = App::with_pool(PoolConfig::new().max_size(1));
    let gate = Gate::default();
    let pass = gate.passer();
    drop(pool.spawn_blocking(move || (pass(), Bomb)));
    gate.open();
    assert_eq!(pool.spawn_blocking(|| 7).wait(), Ok(7));
}

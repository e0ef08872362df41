//! Graceful shutdown. Signals and exit are tested in child processes.

use std::time::Duration;

use scheduling::{
    ErrorKind, Job, Outcome, PoolConfig, Runtime, TaskError, Trigger, async_task, runtime,
};

use crate::support::{App, Gate, Log, NOON, at, cron, hours, secs, yearly};

#[async_task(pool = "mail")]
fn send(log: Log<&'static str>) {
    log.push("sent");
}

#[test]
fn with_the_next_firing_hours_away_it_returns_at_once() {
    let app = App::new();
    app.starts_of(cron("0 0 18 * * *", "UTC"));
    assert!(app.shutdown().wait().is_clean());
    assert_eq!(app.now(), at(NOON));
}

#[test]
fn a_run_sees_its_flag_and_is_left_to_finish() {
    let (app, flags) = (App::new(), Log::new());
    let log = flags.clone();
    let job = Job::new("job", Trigger::fixed_rate(secs(1)), move |run| async move {
        run.sleep(secs(10)).await;
        run.cancelled().await;
        log.push(run.is_cancelled());
        Ok(())
    });
    let job = app.schedule(job).unwrap();
    app.pass(secs(0));
    assert!(app.shutdown().wait().is_clean());
    assert_eq!(
        (flags.all(), job.status().unwrap().history[0].outcome),
        (vec![true], Outcome::Succeeded)
    );
}

#[test]
fn a_run_that_waits_for_its_flag_is_woken() {
    let (app, gate) = (App::new(), Gate::default());
    gate.open();
    let pass = gate.passer();
    let job = Job::blocking("job", yearly(), move |run| {
        pass();
        run.cancelled().wait();
        Ok(())
    });
    app.schedule(job).unwrap().run_now().wait().unwrap();
    gate.await_arrivals(1);
    assert!(app.shutdown().wait().is_clean());
}

#[test]
fn past_the_timeout_a_run_is_cancelled_and_named_and_each_queued_handle_resolves() {
    let (app, pool) = App::with_pool(PoolConfig::new().max_size(1));
    app.add(Trigger::at(app.now()), hours(1), |job| job.pool("work"));
    app.pass(secs(0));
    let queued: Vec<_> = (0..3).map(|_| pool.spawn(async {})).collect();
    let report = app.shutdown().wait();
    assert_eq!(
        report.to_string(),
        "cancelled: `job` (1); never started: `spawn` (3)"
    );
    assert_eq!(app.now(), at(NOON) + secs(30));
    assert!(
        queued
            .into_iter()
            .all(|task| task.wait() == Err(TaskError::ShutDown))
    );
    assert_eq!(
        app.failures.all(),
        ["job `job` failed: stopped by shutdown"]
    );
    assert_eq!(app.shutdown().wait(), report);
}

#[test]
fn a_blocked_body_does_not_hold_shutdown_past_the_timeout() {
    let app = App::starting(NOON, runtime::builder().shutdown_timeout(Duration::ZERO));
    let gate = Gate::default();
    let task = app.pool("default").unwrap().spawn_blocking(gate.passer());
    gate.await_arrivals(1);
    assert_eq!(app.shutdown().wait().cancelled, ["spawn"]);
    assert_eq!(task.wait(), Err(TaskError::ShutDown));
    gate.open();
}

#[test]
fn a_draining_task_may_submit_another_and_an_outsider_may_not() {
    let (app, gate, log) = (App::new(), Gate::default(), Log::new());
    let (pass, child_log) = (gate.passer(), log.clone());
    drop(
        app.pool("default")
            .unwrap()
            .spawn_blocking(move || (pass(), drop(send(child_log)))),
    );
    let stopping = app.shutdown();
    assert_eq!(send(log.clone()).wait(), Err(TaskError::ShutDown));
    assert_eq!(
        app.schedule(Job::blocking("late", yearly(), |_| Ok(())))
            .unwrap_err()
            .kind(),
        ErrorKind::ShutDown
    );
    gate.open();
    assert!(stopping.wait().is_clean());
    assert_eq!(
        (log.all(), send(log.clone()).wait()),
        (vec!["sent"], Err(TaskError::ShutDown))
    );
}

#[test]
fn a_task_can_wait_for_the_shutdown_that_it_began() {
    let (app, pool) = App::with_pool(PoolConfig::new().max_size(1));
    let (runtime, gate) = (Runtime::clone(&app), Gate::default());
    let pass = gate.passer();
    let stopper = pool.spawn_blocking(move || (pass(), runtime.shutdown().wait()).1);
    let behind = pool.spawn_blocking(|| 7);
    gate.open();
    assert!(stopper.wait().unwrap().is_clean());
    assert_eq!(behind.wait(), Ok(7));
}

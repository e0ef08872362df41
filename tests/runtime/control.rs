//! Steering jobs at run time.

use std::sync::Arc;
use std::time::Duration;

use scheduling::{ErrorKind, Event, Job, Outcome, Overlap, PoolConfig, Scope, SkipReason, Trigger};

use crate::support::{App, Canary, Log, cron, hours, secs, yearly};

fn idle(name: &str, trigger: Trigger) -> Job {
    Job::blocking(name, trigger, |_| Ok(()))
}

#[test]
fn a_pause_is_not_caught_up_on() {
    let cases = [
        (cron("*/10 * * * * *", "UTC"), 3620),
        (Trigger::fixed_rate(secs(10)), 3620),
        (Trigger::fixed_delay(secs(10)), 3625),
    ];
    for (trigger, next) in cases {
        let app = App::new();
        let (job, starts) = app.add(trigger, Duration::ZERO, |job| job);
        app.pass(secs(15));
        job.pause().wait().unwrap();
        app.pass(hours(1));
        assert!(
            job.status()
                .is_some_and(|status| status.paused && status.next_runs.is_empty())
        );
        job.resume().wait().unwrap();
        app.pass(secs(10));
        assert!(
            starts.seconds().ends_with(&[10, next]),
            "{:?}",
            starts.seconds()
        );
        assert_eq!(job.status().unwrap().skips, 0);
    }
}

#[test]
fn a_one_shot_that_a_pause_passed_over_runs_at_the_resume() {
    let app = App::new();
    let (job, starts) = app.add(Trigger::at(app.now() + secs(5)), Duration::ZERO, |job| job);
    job.pause().wait().unwrap();
    app.pass(secs(60));
    job.resume().wait().unwrap();
    app.pass(secs(1));
    assert_eq!(starts.seconds(), [60]);
}

#[test]
fn run_now_follows_the_overlap_policy_and_ignores_a_pause() {
    for (overlap, expected) in [
        (Overlap::Skip, vec![0]),
        (Overlap::Wait, vec![0, 5]),
        (Overlap::Allow, vec![0, 0]),
    ] {
        let app = App::new();
        let (job, starts) = app.add(yearly(), secs(5), |job| job.overlap(overlap));
        job.pause().wait().unwrap();
        job.run_now().wait().unwrap();
        let second = job.run_now().wait();
        app.pass(secs(10));
        assert_eq!(starts.seconds(), expected);
        match second {
            Ok(run) => assert_eq!(run.ended().wait().unwrap().started, starts.all()[1]),
            Err(error) => assert_eq!(error.kind(), ErrorKind::AlreadyRunning),
        }
    }
}

#[test]
fn a_waiting_run_that_a_pause_drops_is_reported() {
    let app = App::new();
    let (job, _) = app.add(yearly(), secs(5), |job| job.overlap(Overlap::Wait));
    job.run_now().wait().unwrap();
    let waiting = job.run_now().wait().unwrap();
    job.pause().wait().unwrap();
    assert_eq!(waiting.ended().wait().unwrap_err().kind(), ErrorKind::Gone);
    app.pass(secs(10));
    assert_eq!(app.skipped(SkipReason::Stopped), 1);
}

#[test]
fn a_new_trigger_counts_from_now_and_keeps_the_overlap_guard() {
    let app = App::new();
    let (job, starts) = app.add(Trigger::fixed_delay(hours(1)), secs(5), |job| job);
    app.pass(secs(2));
    job.reschedule(Trigger::fixed_rate(secs(10))).unwrap();
    app.pass(secs(20));
    assert_eq!(starts.seconds(), [0, 5, 12, 22]);
}

#[test]
fn a_finished_one_shot_frees_its_name_and_its_closure() {
    let (app, log) = (App::new(), Log::new());
    let canary = Arc::new(Canary(log.clone()));
    let job = app
        .schedule(Job::blocking(
            "once",
            Trigger::at(app.now() + secs(1)),
            move |_| {
                canary.0.push("ran");
                Ok(())
            },
        ))
        .unwrap();
    assert_eq!(
        app.schedule(idle("once", yearly())).unwrap_err().kind(),
        ErrorKind::NameTaken
    );
    app.pass(secs(1));
    assert_eq!(log.all(), ["ran", "dropped"]);
    assert!(app.job("once").is_none());

    let second = app.schedule(idle("once", yearly())).unwrap();
    job.cancel();
    assert_eq!(job.pause().wait().unwrap_err().kind(), ErrorKind::Gone);
    assert!(second.status().is_some_and(|status| !status.paused));
}

#[test]
fn cancelling_a_job_stops_its_runs_and_is_no_failure() {
    let app = App::new();
    let (job, starts) = app.add(Trigger::fixed_rate(secs(1)), hours(1), |job| {
        job.overlap(Overlap::Allow)
    });
    app.pass(secs(9));
    job.cancel();
    app.pass(secs(9));
    let outcomes: Vec<_> = app.recent_runs().iter().map(|run| run.outcome).collect();
    assert_eq!(
        (starts.all().len(), outcomes),
        (8, vec![Outcome::Cancelled; 10])
    );
    assert!(app.job("job").is_none() && app.reported().is_empty());
    assert!(
        app.events
            .all()
            .iter()
            .any(|event| matches!(event, Event::Removed(name) if &**name == "job"))
    );
}

#[test]
fn a_job_can_steer_itself() {
    let (app, runs) = (App::new(), Log::new());
    let (runtime, log) = (scheduling::Runtime::clone(&app), runs.clone());
    let job = Job::blocking("job", Trigger::fixed_rate(secs(1)), move |run| {
        log.push(run.now());
        if log.all().len() == 3 {
            runtime.job(run.name()).unwrap().cancel();
        }
        Ok(())
    });
    app.schedule(job).unwrap();
    app.pass(secs(10));
    assert_eq!(runs.seconds(), [0, 1, 2]);
}

#[test]
fn a_bad_job_is_refused_with_its_cause() {
    let (app, _) = App::with_pool(PoolConfig::new());
    for (job, cause) in [
        (idle("", yearly()), "name"),
        (idle(&"x".repeat(201), yearly()), "200"),
        (idle("a\nb", yearly()), "control"),
        (
            idle("job", Trigger::fixed_rate(Duration::ZERO)),
            "period of zero",
        ),
        (
            idle("job", yearly()).timeout(Duration::ZERO),
            "timeout of zero",
        ),
        (idle("job", yearly()).scope(Scope::Cluster), "needs a store"),
        (idle("job", yearly()).pool("wrok"), "did you mean `work`"),
    ] {
        let error = app.schedule(job).unwrap_err();
        assert!(
            error.kind() == ErrorKind::Invalid && error.to_string().contains(cause),
            "{error}"
        );
    }
    assert!(app.snapshot().jobs.is_empty());
}

#[test]
fn a_job_of_another_profile_is_listed_and_never_runs() {
    let app = App::new();
    let (job, starts) = app.add(Trigger::fixed_rate(secs(1)), Duration::ZERO, |job| {
        job.profile("prod")
    });
    app.pass(secs(5));
    assert!(starts.all().is_empty() && job.status().unwrap().disabled);
    assert!(
        job.run_now()
            .wait()
            .unwrap_err()
            .to_string()
            .contains("switched off")
    );
}

//! The system refuses threads or descriptors: work fails aloud, nothing hangs, and all recovers.

use std::fmt::Debug;
use std::sync::mpsc;

use scheduling::{ErrorKind, Job, Outcome, Runtime, TaskError, Trigger};

use crate::child::{alone, say, scenario};
use crate::support::{
    MILLISECOND, builder, next, run_once, start, start_watched, task, until, until_stopping,
};
use crate::system::Limit;

#[track_caller]
fn assert_exhausted<T: Debug>(result: Result<T, TaskError>) {
    assert!(matches!(result, Err(TaskError::Exhausted(_))), "{result:?}");
}

fn sleep_on(app: &Runtime, pool: &str) -> Result<(), TaskError> {
    app.pool(pool)
        .unwrap()
        .spawn(async { tokio::time::sleep(MILLISECOND).await })
        .wait()
}

#[test]
fn with_no_thread_a_start_fails_and_a_later_one_works() {
    alone(|| {
        let limit = Limit::no_more_threads();
        assert_eq!(builder().start().unwrap_err().kind(), ErrorKind::Exhausted);
        assert!(task(|| ()).wait().is_err());
        drop(limit);
        sleep_on(&start(), "work").unwrap();
    });
}

#[test]
fn with_no_descriptor_a_start_or_its_first_task_fails_and_then_all_works() {
    alone(|| {
        let limit = Limit::no_more_descriptors();
        let started = builder().start();
        match &started {
            Ok(app) => assert_exhausted(sleep_on(app, "work")),
            Err(error) => assert!(error.to_string().contains("Too many open files"), "{error}"),
        }
        drop(limit);
        sleep_on(&started.unwrap_or_else(|_| start()), "work").unwrap();
    });
}

fn tasks_fail_aloud_and_recover(exhaust: fn() -> Limit) {
    scenario(
        || {
            let app = start();
            let (limit, pool) = (exhaust(), app.pool("work").unwrap());
            let handles: Vec<_> = (0..100).map(|_| pool.spawn(async {})).collect();
            handles
                .into_iter()
                .for_each(|handle| assert_exhausted(handle.wait()));
            let (tell, told) = mpsc::channel();
            pool.spawn(async {})
                .on_complete(move |result| tell.send(result).unwrap());
            assert_exhausted(next(&told));
            let uncollected = pool.spawn(async {});
            until(|| uncollected.is_finished());
            drop((uncollected, limit));
            sleep_on(&app, "work").unwrap();
            assert!(app.shutdown().wait().is_clean());
        },
        |child| {
            _ = child
                .exits_with(0)
                .check(|output| output.stderr.contains("spawn` failed: could not run"))
        },
    );
}

#[test]
fn with_no_thread_tasks_fail_aloud_and_recover() {
    tasks_fail_aloud_and_recover(Limit::no_more_threads);
}

#[test]
fn with_no_descriptor_tasks_fail_aloud_and_recover() {
    tasks_fail_aloud_and_recover(Limit::no_more_descriptors);
}

fn runs_fail_aloud_and_the_schedule_goes_on(exhaust: fn() -> Limit) {
    scenario(
        || {
            let app = start();
            let limit = exhaust();
            let poll = Job::new("poll", Trigger::fixed_delay(MILLISECOND), |_| async {
                Ok(())
            });
            let job = app.schedule(poll).unwrap();
            until(|| job.status().unwrap().failures >= 3);
            assert_eq!(job.status().unwrap().history[0].outcome, Outcome::Rejected);
            drop(limit);
            until(|| job.status().unwrap().last_success.is_some());
        },
        |child| {
            _ = child
                .exits_with(0)
                .check(|output| output.stderr.contains("job `poll` failed: could not run"))
        },
    );
}

#[test]
fn with_no_thread_runs_fail_aloud_and_the_schedule_goes_on() {
    runs_fail_aloud_and_the_schedule_goes_on(Limit::no_more_threads);
}

#[test]
fn with_no_descriptor_runs_fail_aloud_and_the_schedule_goes_on() {
    runs_fail_aloud_and_the_schedule_goes_on(Limit::no_more_descriptors);
}

#[test]
fn with_no_descriptor_the_error_handler_is_still_told() {
    alone(|| {
        let (app, failures) = start_watched(builder());
        sleep_on(&app, "default").unwrap();
        let _limit = Limit::no_more_descriptors();
        run_once(&app, "export", |_| {
            Ok(std::fs::File::open("/dev/null").map(drop)?)
        });
        assert!(next(&failures).contains("Too many open files"));
    });
}

#[test]
fn a_pool_that_cannot_grow_gets_through_its_queue_with_the_thread_that_it_has() {
    alone(|| {
        start();
        task(|| ()).wait().unwrap();
        let _limit = Limit::no_more_threads();
        let (open, gate) = mpsc::channel();
        let first = task(move || next(&gate));
        let rest: Vec<_> = (0..1000).map(|number| task(move || number)).collect();
        open.send(()).unwrap();
        first.wait().unwrap();
        assert!(
            rest.into_iter()
                .map(|handle| handle.wait().unwrap())
                .eq(0..1000)
        );
    });
}

#[test]
fn a_wait_for_a_task_that_can_get_no_thread_fails() {
    alone(|| {
        let app = start();
        let (work, other) = (app.pool("work").unwrap(), app.pool("default").unwrap());
        let outer = task(move || {
            let limit = Limit::no_more_threads();
            assert_exhausted(task(|| ()).wait());
            assert_exhausted(work.spawn(async {}).wait());
            assert_exhausted(other.spawn(async {}).wait());
            drop(limit);
            task(|| 7).wait()
        });
        assert_eq!(outer.wait(), Ok(Ok(7)));
    });
}

#[test]
fn a_wait_that_leads_back_to_a_pool_with_no_spare_thread_fails() {
    alone(|| {
        let app = start();
        let other = app.pool("default").unwrap();
        other.spawn_blocking(|| ()).wait().unwrap();
        let outer = task(move || {
            let _limit = Limit::no_more_threads();
            other.spawn_blocking(|| task(|| ()).wait()).wait()
        });
        assert_exhausted(outer.wait().unwrap().unwrap());
    });
}

#[test]
fn an_await_in_a_pool_with_no_spare_thread_ends() {
    alone(|| {
        let app = start();
        let pool = app.pool("work").unwrap();
        let inner = pool.clone();
        let outer = pool.spawn(async move {
            let _limit = Limit::no_more_threads();
            inner.spawn(async { 7 }).await
        });
        let inner = outer.wait().unwrap();
        assert!(
            matches!(inner, Ok(7) | Err(TaskError::Exhausted(_))),
            "{inner:?}"
        );
    });
}

#[test]
fn with_no_thread_a_shutdown_still_drains() {
    alone(|| {
        let app = start();
        sleep_on(&app, "work").unwrap();
        let _limit = Limit::no_more_threads();
        let handles: Vec<_> = (0..100).map(|_| task(|| ())).collect();
        assert!(app.shutdown().wait().is_clean());
        assert!(handles.into_iter().all(|handle| handle.wait().is_ok()));
    });
}

#[test]
fn with_no_thread_an_exit_finishes_the_work_or_says_that_it_is_lost() {
    scenario(
        || {
            let app = start();
            task(|| ()).wait().unwrap();
            let _limit = Limit::no_more_threads();
            task(move || (until_stopping(&app), say("finished")));
            std::process::exit(3);
        },
        |child| {
            _ = child
                .exits_with(3)
                .check(|output| output.said("finished") || output.stderr.contains("lost"))
        },
    );
}

#[test]
fn with_no_descriptor_it_says_that_signals_cannot_be_caught() {
    scenario(
        || {
            let app = start();
            let _limit = Limit::no_more_descriptors();
            let stopped = app.run_until_signal();
            app.shutdown().wait();
            assert!(stopped.wait().is_clean());
        },
        |child| {
            _ = child
                .exits_with(0)
                .check(|output| output.stderr.contains("signals can't be caught"))
        },
    );
}

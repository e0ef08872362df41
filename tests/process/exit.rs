//! The exit hook: accepted work finishes even if nobody calls `shutdown`.
//!
//! A subscriber is set throughout, since logging from an exiting thread aborts.

use std::process::exit;
use std::sync::{Arc, Barrier};

use scheduling::runtime::Builder;
use scheduling::{Job, PoolConfig, Runtime, Trigger, WhenFull};

use crate::child::{say, scenario};
use crate::support::{
    MILLISECOND, block_for_ever, builder, run_once, set_subscriber, task, until, until_stopping,
};

/// Calls `leave` while a task is in hand that can finish only during the drain.
fn drains(builder: Builder, code: i32, leave: impl FnOnce(Runtime)) {
    scenario(
        || {
            set_subscriber();
            tracing::info_span!("main").in_scope(|| tracing::info!("this thread has logged"));
            let app = builder.start().unwrap();
            let (inner, pool) = (app.clone(), app.pool("default").unwrap());
            pool.spawn_blocking(move || {
                until_stopping(&inner);
                tracing::info!("draining");
                inner.pool("default").unwrap().spawn(async {
                    tokio::time::sleep(MILLISECOND).await;
                    say("finished");
                });
            });
            leave(app);
            if code != 0 {
                block_for_ever();
            }
        },
        |child| {
            _ = child
                .exits_with(code)
                .check(|output| output.said("finished"))
        },
    );
}

fn work_pool(config: PoolConfig) -> Builder {
    builder().pool("work", config.max_size(1))
}

#[test]
fn when_main_returns() {
    drains(builder(), 0, drop);
}

#[test]
fn when_main_exits() {
    drains(builder(), 3, |_| exit(3));
}

#[test]
fn when_an_async_main_exits() {
    drains(builder(), 3, |_| {
        tokio::runtime::Runtime::new()
            .unwrap()
            .block_on(async { exit(3) })
    });
}

#[test]
fn when_a_task_exits() {
    drains(builder(), 3, |_| drop(task(|| exit(3))));
}

#[test]
fn when_an_async_task_exits() {
    drains(builder(), 3, |app| {
        drop(app.pool("work").unwrap().spawn(async { exit(3) }))
    });
}

#[test]
fn when_a_task_exits_with_others_queued_behind_it() {
    scenario(
        || {
            work_pool(PoolConfig::new()).start().unwrap();
            let queued = Arc::new(Barrier::new(2));
            let inner = Arc::clone(&queued);
            task(move || {
                inner.wait();
                exit(3)
            });
            task(|| say("finished"));
            queued.wait();
            block_for_ever();
        },
        |child| _ = child.exits_with(3).check(|output| output.said("finished")),
    );
}

#[test]
fn when_a_nested_task_exits() {
    // In a pool of one, the inner task starts only once the outer one waits for it.
    drains(work_pool(PoolConfig::new()), 3, |_| {
        drop(task(|| task(|| exit(3)).wait()))
    });
}

#[test]
fn when_a_nested_task_exits_before_it_is_waited_for() {
    drains(builder(), 3, |app| {
        task(move || {
            let inner = task(|| exit(3));
            until_stopping(&app);
            inner.wait()
        });
    });
}

#[test]
fn when_a_task_exits_on_its_caller_s_thread() {
    let config = PoolConfig::new()
        .queue_capacity(0)
        .when_full(WhenFull::CallerRuns);
    drains(work_pool(config), 3, |app| {
        task(move || until_stopping(&app));
        task(|| exit(3));
    });
}

/// The standard library parks the second for ever, and nothing tells it from a body that blocks.
#[test]
fn when_two_tasks_exit_the_timeout_ends_the_wait_for_the_second() {
    scenario(
        || {
            let app = builder()
                .shutdown_timeout(50 * MILLISECOND)
                .start()
                .unwrap();
            task(move || {
                task(|| exit(3));
                until_stopping(&app);
                exit(4)
            });
            block_for_ever();
        },
        |child| {
            _ = child
                .exits_with(3)
                .check(|output| output.stderr.contains("`task` (1)"))
        },
    );
}

#[test]
fn when_a_job_exits() {
    drains(builder(), 3, |app| {
        drop(run_once(&app, "fatal", |_| exit(3)))
    });
}

#[test]
fn when_the_error_handler_exits() {
    drains(builder().on_error(|_| exit(3)), 3, |app| {
        drop(run_once(&app, "fatal", |_| Err("no".into())))
    });
}

#[test]
fn when_the_error_handler_exits_with_another_failure_to_come() {
    drains(builder().on_error(|_| exit(3)), 3, |app| {
        let inner = app.clone();
        task(move || {
            run_once(&inner, "fatal", |_| Err("no".into()));
            until_stopping(&inner);
            panic!("and another");
        });
    });
}

#[test]
fn when_a_callback_exits() {
    drains(builder(), 3, |_| task(|| ()).on_complete(|_| exit(3)));
}

#[test]
fn when_a_task_exits_during_a_shutdown() {
    drains(builder(), 3, |app| {
        let inner = app.clone();
        task(move || {
            until_stopping(&inner);
            exit(3)
        });
        app.shutdown().wait();
    });
}

#[test]
fn work_that_outlasts_the_timeout_is_named() {
    scenario(
        || {
            let app = builder()
                .shutdown_timeout(50 * MILLISECOND)
                .start()
                .unwrap();
            let job = run_once(&app, "stuck", |_| {
                block_for_ever();
                Ok(())
            });
            until(|| job.status().is_some_and(|status| status.running == 1));
        },
        |child| {
            _ = child
                .exits_with(0)
                .check(|output| output.stderr.contains("`stuck` (1)"))
        },
    );
}

#[test]
fn a_firing_that_is_due_as_main_returns_runs_or_is_reported() {
    const JOBS: usize = 200;
    scenario(
        || {
            let app = builder().start().unwrap();
            let now = app.now();
            for number in 0..JOBS {
                let mail = Job::blocking(format!("mail-{number}"), Trigger::at(now), |_| {
                    say("sent");
                    Ok(())
                });
                app.schedule(mail).unwrap();
            }
            exit(0);
        },
        |child| {
            child.exits_with(0).check(|output| {
                output.stdout.matches("> sent").count() + output.stderr.matches("skipped 1").count()
                    == JOBS
            });
        },
    );
}

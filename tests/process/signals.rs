//! `run_until_signal`.

use std::sync::mpsc;

use libc::{SIGINT, SIGTERM};
use scheduling::{PoolConfig, TaskError};

use crate::child::{Child, alone, await_parent, say, scenario};
use crate::support::{MILLISECOND, block_for_ever, builder, next, run_once, start, task};

fn serve_with_a_run_that_ends_when_told() {
    let app = start();
    let stopped = app.run_until_signal();
    run_once(&app, "invoice", |run| {
        say("running");
        run.cancelled().wait();
        say("asked to stop");
        await_parent();
        task(|| say("finished")).wait()?;
        Ok(())
    });
    let tokio_main = tokio::runtime::Runtime::new().unwrap();
    say(&tokio_main.block_on(stopped).to_string());
}

fn interrupt(child: &Child, signal: i32) {
    child.hears("running");
    child.signal(signal);
    child.hears("asked to stop");
}

fn the_run_finishes_after(signal: i32) {
    scenario(serve_with_a_run_that_ends_when_told, |child| {
        interrupt(&child, signal);
        child.let_go();
        child
            .exits_with(0)
            .check(|output| output.said("finished") && output.said("all work finished"));
    });
}

#[test]
fn a_run_finishes_after_sigterm() {
    the_run_finishes_after(SIGTERM);
}

#[test]
fn a_run_finishes_after_sigint() {
    the_run_finishes_after(SIGINT);
}

#[test]
fn a_second_signal_ends_the_wait_and_names_the_run() {
    scenario(serve_with_a_run_that_ends_when_told, |child| {
        interrupt(&child, SIGINT);
        child.signal(SIGINT);
        child
            .exits_with(0)
            .check(|output| output.said("cancelled: `invoice` (1); never started: none"))
            .check(|output| output.stderr.contains("invoice"));
    });
}

#[test]
fn past_the_timeout_work_is_cancelled_and_named_and_every_handle_resolves() {
    scenario(
        || {
            let builder = builder().pool("work", PoolConfig::new().max_size(1));
            let app = builder.shutdown_timeout(50 * MILLISECOND).start().unwrap();
            let (begin, begun) = mpsc::channel();
            let stuck = task(move || {
                begin.send(()).unwrap();
                block_for_ever();
            });
            let handles = [stuck, task(|| ()), task(|| ())];
            next(&begun);
            let stopped = app.run_until_signal();
            say("running");
            say(&stopped.wait().to_string());
            assert_eq!(
                handles.map(|handle| handle.wait()),
                [const { Err(TaskError::ShutDown) }; 3]
            );
        },
        |child| {
            child.hears("running");
            child.signal(SIGTERM);
            child
                .exits_with(0)
                .check(|output| output.said("cancelled: `task` (1); never started: `task` (2)"));
        },
    );
}

#[test]
fn a_shutdown_from_a_job_ends_the_wait_for_a_signal() {
    alone(|| {
        let app = start();
        let stopped = app.run_until_signal();
        let inner = app.clone();
        run_once(&app, "last", move |_| {
            inner.shutdown().wait();
            Ok(())
        });
        assert!(stopped.wait().is_clean());
    });
}

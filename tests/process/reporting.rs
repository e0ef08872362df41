//! Where a failure shows when nobody collects it.

use std::sync::{Arc, Barrier};

use scheduling::runtime::Builder;
use scheduling::{BoxError, async_task};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::child::{Child, Output, scenario};
use crate::support::{builder, run_once, set_subscriber, task, until};

#[async_task(pool = "work")]
fn export(handle_is_gone: Arc<Barrier>) -> Result<(), BoxError> {
    handle_is_gone.wait();
    Err("the disk is full".into())
}

fn fail_a_job_and_a_task(builder: Builder) {
    let app = builder.start().unwrap();
    let job = run_once(&app, "invoice", |_| Err("the bank said no".into()));
    let handle_is_gone = Arc::new(Barrier::new(2));
    tracing::info_span!("request").in_scope(|| drop(export(Arc::clone(&handle_is_gone))));
    handle_is_gone.wait();
    until(|| job.status().is_none());
    app.shutdown().wait();
}

fn both_reach_standard_error(child: Child) {
    let once = |text| move |output: &Output| output.stderr.matches(text).count() == 1;
    child
        .exits_with(0)
        .check(once("job `invoice` failed: the bank said no"))
        .check(once("task `export` failed: the disk is full"));
}

fn has_line(output: &Output, parts: &[&str]) -> bool {
    let in_order = |line: &str| {
        parts
            .iter()
            .try_fold(line, |rest, part| Some(rest.split_once(part)?.1))
            .is_some()
    };
    output.stdout.lines().any(in_order)
}

#[test]
fn with_no_subscriber_it_reaches_standard_error() {
    scenario(
        || fail_a_job_and_a_task(builder()),
        both_reach_standard_error,
    );
}

#[test]
fn with_a_subscriber_that_filters_it_out_it_reaches_standard_error() {
    let inside = || {
        let only_mine = Targets::new().with_target("my_app", Level::DEBUG);
        tracing_subscriber::registry()
            .with(only_mine)
            .with(tracing_subscriber::fmt::layer())
            .init();
        fail_a_job_and_a_task(builder());
    };
    scenario(inside, both_reach_standard_error);
}

#[test]
fn with_a_handler_that_panics_it_reaches_standard_error() {
    let inside = || fail_a_job_and_a_task(builder().on_error(|_| panic!("the pager is down")));
    scenario(inside, both_reach_standard_error);
}

#[test]
fn with_a_subscriber_it_is_logged_inside_the_span_of_its_run() {
    scenario(
        || {
            set_subscriber();
            fail_a_job_and_a_task(builder());
        },
        |child| {
            child
                .exits_with(0)
                .check(|output| {
                    has_line(output, &["ERROR job{name=\"invoice\"", "the bank said no"])
                })
                .check(|output| {
                    has_line(
                        output,
                        &["ERROR request:task{name=\"export\"", "the disk is full"],
                    )
                })
                .check(|output| output.stderr.is_empty());
        },
    );
}

#[test]
fn a_task_s_span_is_a_child_of_its_caller_s() {
    scenario(
        || {
            set_subscriber();
            let app = builder().start().unwrap();
            let job = run_once(&app, "invoice", |_| {
                Ok(task(|| task(|| tracing::info!("innermost")).wait()).wait()??)
            });
            until(|| job.status().is_none());
            task(|| tracing::info!("unrelated")).wait().unwrap();
        },
        |child| {
            child
                .exits_with(0)
                .check(|output| has_line(output, &["INFO job{", "}:task{", "}:task{", "innermost"]))
                .check(|output| has_line(output, &["INFO task{", "unrelated"]));
        },
    );
}

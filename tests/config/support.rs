//! Starts runtimes from TOML text, and runs tests in processes of their own.

use std::process::Command;

use scheduling::runtime::{self, Builder};
use scheduling::{Error, ErrorKind, JobStatus, PoolStatus, Runtime, TestRuntime};

pub(crate) fn configured(toml: &str) -> Builder {
    runtime::builder().config(toml.parse().unwrap())
}

/// Starts at midnight UTC, on Monday 4 January 2027.
pub(crate) fn try_start(builder: Builder) -> Result<TestRuntime, Error> {
    builder.start_test("2027-01-04T00:00:00Z".parse().unwrap())
}

pub(crate) fn start(toml: &str) -> TestRuntime {
    try_start(configured(toml)).unwrap()
}

/// Asserts that `result` is a refusal that says each of `parts`, and gives its text.
#[track_caller]
pub(crate) fn assert_refused<T>(result: Result<T, Error>, parts: &[&str]) -> String {
    let Err(error) = result else {
        panic!("no error, where one with {parts:?} was expected")
    };
    assert_eq!(error.kind(), ErrorKind::Invalid);
    let message = error.to_string();
    for part in parts {
        assert!(message.contains(part), "expected {part:?} in:\n{message}");
    }
    message
}

#[track_caller]
pub(crate) fn assert_config_refused(toml: &str, parts: &[&str]) -> String {
    let started = toml
        .parse()
        .and_then(|config| try_start(runtime::builder().config(config)));
    assert_refused(started, parts)
}

pub(crate) fn status(app: &Runtime, job: &str) -> JobStatus {
    app.job(job).unwrap().status().unwrap()
}

/// A job's triggers as they are written, each with its zone.
pub(crate) fn triggers(app: &Runtime, job: &str) -> Vec<String> {
    let triggers = status(app, job).triggers;
    let written = triggers.iter().map(|trigger| match trigger.zone() {
        Some(zone) => format!("{trigger} in {zone}"),
        None => trigger.to_string(),
    });
    written.collect()
}

pub(crate) fn next_run(app: &Runtime, job: &str) -> Option<String> {
    status(app, job).next_runs.first().map(ToString::to_string)
}

pub(crate) fn pool(app: &Runtime, name: &str) -> PoolStatus {
    app.pool(name).unwrap().status()
}

/// Runs the calling test again in a new process, which has these variables and an empty working
/// directory, and calls `body` there. That process ends with the test; this one gets what the
/// other wrote to standard error.
pub(crate) fn in_own_process(variables: &[(&str, &str)], body: impl FnOnce()) -> String {
    const CHILD: &str = "CONFIG_TEST_CHILD";
    const PASSED: &str = "the child's body has passed";
    if std::env::var_os(CHILD).is_some() {
        body();
        println!("{PASSED}");
        std::process::exit(0);
    }
    let test = std::thread::current().name().unwrap().to_owned();
    let folder = tempfile::tempdir().unwrap();
    let output = Command::new(std::env::current_exe().unwrap())
        .args([&test, "--exact", "--nocapture"])
        .current_dir(&folder)
        .env_remove("SCHEDULING_CONFIG")
        .envs([(CHILD, "1"), ("TZ", "UTC")])
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
    let passed = String::from_utf8_lossy(&output.stdout).contains(PASSED);
    assert!(passed && output.status.success(), "{stderr}");
    stderr
}

pub(crate) fn save(contents: impl AsRef<[u8]>) {
    std::fs::write("scheduling.toml", contents).unwrap();
}

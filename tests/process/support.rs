//! What the scenarios share.

use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use scheduling::runtime::{self, Builder};
use scheduling::{BoxError, Job, JobContext, JobHandle, Runtime, Trigger, async_task};

pub(crate) const MILLISECOND: Duration = Duration::from_millis(1);
pub(crate) const HOUR: Duration = Duration::from_secs(3600);

/// What has not happened by then, even on a loaded machine, never will.
pub(crate) const PATIENCE: Duration = Duration::from_secs(60);

/// A builder with no annotated job. A shutdown that waits in vain outlasts the test's patience.
pub(crate) fn builder() -> Builder {
    runtime::builder().only([]).shutdown_timeout(HOUR)
}

pub(crate) fn start() -> Runtime {
    builder().start().unwrap()
}

/// Starts with a handler that passes on each failure's text.
pub(crate) fn start_watched(builder: Builder) -> (Runtime, Receiver<String>) {
    let (report, failures) = mpsc::channel();
    let builder = builder.on_error(move |failure| drop(report.send(failure.to_string())));
    (builder.start().unwrap(), failures)
}

#[async_task(pool = "work")]
pub(crate) fn task<T: Send + 'static>(body: impl FnOnce() -> T + Send + 'static) -> T {
    body()
}

/// Adds a job that runs once, now.
pub(crate) fn run_once(
    app: &Runtime,
    name: &str,
    body: impl FnOnce(JobContext) -> Result<(), BoxError> + Clone + Send + Sync + 'static,
) -> JobHandle {
    app.schedule(Job::blocking(name, Trigger::at(app.now()), body))
        .unwrap()
}

pub(crate) fn comes_true(mut condition: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !condition() {
        if start.elapsed() > PATIENCE {
            return false;
        }
        std::thread::sleep(MILLISECOND);
    }
    true
}

#[track_caller]
pub(crate) fn until(condition: impl FnMut() -> bool) {
    assert!(comes_true(condition), "the condition never came true");
}

pub(crate) fn until_stopping(app: &Runtime) {
    until(|| app.health().stopping);
}

#[track_caller]
pub(crate) fn next<T>(values: &Receiver<T>) -> T {
    values.recv_timeout(PATIENCE).unwrap()
}

pub(crate) fn thread_name() -> String {
    std::thread::current().name().unwrap_or_default().to_owned()
}

pub(crate) fn block_for_ever() {
    loop {
        std::thread::park();
    }
}

/// Prints events to standard output, with their spans.
pub(crate) fn set_subscriber() {
    tracing_subscriber::fmt().without_time().init();
}

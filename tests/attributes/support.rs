//! A runtime in virtual time, and a log for its jobs to write to.

use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use scheduling::runtime::{self, Builder};
use scheduling::time::Timestamp;
use scheduling::{Failure, JobContext, TestRuntime};

/// A Monday, three seconds before noon in Warsaw.
const START: &str = "2027-01-04T11:59:57+01:00";

fn start_time() -> Timestamp {
    START.parse().unwrap()
}

#[derive(Clone, Default)]
pub(crate) struct Log(Arc<Mutex<Vec<String>>>);

impl Log {
    pub(crate) fn push(&self, line: impl Into<String>) {
        self.0.lock().unwrap().push(line.into());
    }

    /// Notes the job's name, and the seconds since the start.
    pub(crate) fn ran(&self, run: &JobContext) {
        self.push(format!(
            "{}@{}",
            run.name(),
            run.now().as_second() - start_time().as_second()
        ));
    }

    pub(crate) fn lines(&self) -> Vec<String> {
        self.0.lock().unwrap().clone()
    }
}

pub(crate) struct Rig {
    pub(crate) app: TestRuntime,
    pub(crate) log: Log,
    failures: mpsc::Receiver<String>,
}

impl Rig {
    /// Runs these jobs, with a `Log` as state.
    pub(crate) fn jobs(names: &[&str]) -> Self {
        Self::with(names, |builder, _| builder)
    }

    pub(crate) fn tasks() -> Self {
        Self::jobs(&[])
    }

    pub(crate) fn with(names: &[&str], more: impl FnOnce(Builder, Log) -> Builder) -> Self {
        Self::try_with(names, more).unwrap()
    }

    pub(crate) fn try_with(
        names: &[&str],
        more: impl FnOnce(Builder, Log) -> Builder,
    ) -> Result<Self, scheduling::Error> {
        let (log, (report, failures)) = (Log::default(), mpsc::channel());
        let on_error = move |failure: &Failure| drop(report.send(failure.to_string()));
        let builder = runtime::builder()
            .state(log.clone())
            .only(names.iter().copied())
            .on_error(on_error);
        let app = more(builder, log.clone()).start_test(start_time())?;
        Ok(Self { app, log, failures })
    }

    /// Passes time, and returns the whole log.
    pub(crate) fn after(&self, seconds: u64) -> Vec<String> {
        self.app.advance(Duration::from_secs(seconds)).wait();
        self.log.lines()
    }

    /// As `after`, for lines whose order is open.
    pub(crate) fn sorted_after(&self, seconds: u64) -> Vec<String> {
        let mut lines = self.after(seconds);
        lines.sort();
        lines
    }

    pub(crate) fn next_failure(&self) -> String {
        self.failures
            .recv_timeout(Duration::from_mins(1))
            .expect("no failure was reported")
    }
}

/// The pool of the calling thread.
pub(crate) fn pool() -> String {
    let thread = std::thread::current();
    thread
        .name()
        .and_then(|name| name.rsplit_once('-'))
        .expect("not a pool's thread")
        .0
        .to_owned()
}

use std::ops::Deref;
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use scheduling::runtime::{self, Builder};
use scheduling::time::Timestamp;
use scheduling::{
    Event, Job, JobContext, JobHandle, PoolConfig, PoolHandle, SkipReason, TestRuntime, Trigger,
};

pub(crate) const NOON: &str = "2024-06-03T12:00:00Z";

pub(crate) const fn secs(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

pub(crate) const fn hours(hours: u64) -> Duration {
    secs(hours * 3600)
}

pub(crate) fn at(text: &str) -> Timestamp {
    text.parse().unwrap()
}

pub(crate) fn cron(expression: &str, zone: &str) -> Trigger {
    Trigger::cron(expression.parse().unwrap(), zone.parse().unwrap())
}

/// A trigger for a job that only `run_now` starts.
pub(crate) fn yearly() -> Trigger {
    cron("@yearly", "UTC")
}

/// A list that bodies and hooks add to.
pub(crate) struct Log<T>(Arc<Mutex<Vec<T>>>);

impl<T: Clone> Log<T> {
    pub(crate) fn new() -> Self {
        Self(Arc::default())
    }

    pub(crate) fn push(&self, item: T) {
        self.0.lock().unwrap().push(item);
    }

    pub(crate) fn all(&self) -> Vec<T> {
        self.0.lock().unwrap().clone()
    }
}

impl<T> Clone for Log<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl Log<Timestamp> {
    /// Each instant, in seconds after [`NOON`].
    pub(crate) fn seconds(&self) -> Vec<i64> {
        self.all()
            .iter()
            .map(|instant| instant.as_second() - at(NOON).as_second())
            .collect()
    }
}

/// Holds threads until it is opened, and counts them.
#[derive(Clone, Default)]
pub(crate) struct Gate(Arc<(Mutex<(usize, bool)>, Condvar)>);

impl Gate {
    pub(crate) fn pass(&self) {
        self.0.0.lock().unwrap().0 += 1;
        self.0.1.notify_all();
        self.wait_until(|(_, open)| *open);
    }

    pub(crate) fn passer(&self) -> impl FnOnce() + Clone + Send + Sync + 'static {
        let gate = self.clone();
        move || gate.pass()
    }

    pub(crate) fn await_arrivals(&self, count: usize) {
        self.wait_until(|(arrived, _)| *arrived >= count);
    }

    pub(crate) fn arrivals(&self) -> usize {
        self.0.0.lock().unwrap().0
    }

    pub(crate) fn open(&self) {
        self.0.0.lock().unwrap().1 = true;
        self.0.1.notify_all();
    }

    fn wait_until(&self, is_done: impl Fn(&(usize, bool)) -> bool) {
        let waited = self
            .0
            .1
            .wait_timeout_while(self.0.0.lock().unwrap(), secs(60), |state| !is_done(state));
        let timed_out = waited.unwrap().1.timed_out();
        assert!(!timed_out, "the gate was waited on for a minute");
    }
}

/// A test runtime that keeps what its hooks are told.
pub(crate) struct App {
    runtime: TestRuntime,
    pub(crate) failures: Log<String>,
    pub(crate) events: Log<Event>,
}

impl App {
    pub(crate) fn new() -> Self {
        Self::starting(NOON, runtime::builder())
    }

    /// With one pool, named `work`.
    pub(crate) fn with_pool(config: PoolConfig) -> (Self, PoolHandle) {
        let app = Self::starting(NOON, runtime::builder().pool("work", config));
        let pool = app.pool("work").unwrap();
        (app, pool)
    }

    pub(crate) fn starting(now: &str, builder: Builder) -> Self {
        let (failures, events) = (Log::new(), Log::new());
        let (failed, happened) = (failures.clone(), events.clone());
        let builder = builder
            .only([])
            .on_error(move |failure| failed.push(failure.to_string()));
        let runtime = builder
            .on_event(move |event| happened.push(event.clone()))
            .start_test(at(now))
            .unwrap();
        Self {
            runtime,
            failures,
            events,
        }
    }

    pub(crate) fn pass(&self, time: Duration) {
        self.advance(time).wait();
    }

    /// Adds a job named `job` whose runs take `length`, and gives the instants at which they start.
    pub(crate) fn add(
        &self,
        trigger: Trigger,
        length: Duration,
        adjust: impl FnOnce(Job) -> Job,
    ) -> (JobHandle, Log<Timestamp>) {
        let starts = Log::new();
        let log = starts.clone();
        let job = Job::new("job", trigger, move |run: JobContext| async move {
            assert!(run.now() >= run.due(), "started before it was due");
            log.push(run.now());
            run.sleep(length).await;
            Ok(())
        });
        (self.schedule(adjust(job)).unwrap(), starts)
    }

    pub(crate) fn starts_of(&self, trigger: Trigger) -> Log<Timestamp> {
        self.add(trigger, Duration::ZERO, |job| job).1
    }

    pub(crate) fn skipped(&self, wanted: SkipReason) -> u64 {
        let counts = self
            .events
            .all()
            .into_iter()
            .filter_map(|event| match event {
                Event::Skipped { count, reason, .. } if reason == wanted => Some(count),
                _ => None,
            });
        counts.sum()
    }

    /// The failures so far, once the handler has had them all.
    pub(crate) fn reported(&self) -> Vec<String> {
        self.pass(Duration::ZERO);
        self.failures.all()
    }
}

impl Deref for App {
    type Target = TestRuntime;

    fn deref(&self) -> &TestRuntime {
        &self.runtime
    }
}

/// Says when it is dropped.
pub(crate) struct Canary(pub(crate) Log<&'static str>);

impl Drop for Canary {
    fn drop(&mut self) {
        self.0.push("dropped");
    }
}

//! Replicas that write all they do into one log.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use scheduling::runtime::{self, Builder, TestRuntime};
use scheduling::store::{Answer, MemoryStore, Record, Store, StoreFuture, Swap};
use scheduling::time::{Timestamp, Zone};
use scheduling::{Event, Job, JobHandle, Origin, Outcome, Scope, SkipReason, Trigger};

pub(crate) const MINUTE: u64 = 60;
pub(crate) const HOUR: u64 = 60 * MINUTE;
pub(crate) const DAY: u64 = 24 * HOUR;

/// Tests count in seconds from this midnight.
const ORIGIN: &str = "2027-03-01T00:00:00Z";

pub(crate) fn secs(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

pub(crate) fn at(seconds: u64) -> Timestamp {
    ORIGIN.parse::<Timestamp>().unwrap() + secs(seconds)
}

pub(crate) fn second_of(instant: Timestamp) -> u64 {
    instant.duration_since(at(0)).as_secs().try_into().unwrap()
}

pub(crate) fn cron(expression: &str) -> Trigger {
    Trigger::cron(expression.parse().unwrap(), Zone::utc())
}

pub(crate) fn minutely() -> Trigger {
    cron("0 * * * * *")
}

pub(crate) fn pass(app: &TestRuntime, seconds: u64) {
    app.advance(secs(seconds)).wait();
}

/// Adds a cluster job, and lets it reach the store.
pub(crate) fn add(app: &TestRuntime, job: Job) -> JobHandle {
    let handle = app.schedule(job.scope(Scope::Cluster)).unwrap();
    pass(app, 0);
    handle
}

#[derive(Clone, Default)]
pub(crate) struct Rig {
    pub(crate) store: MemoryStore,
    log: Arc<Mutex<Log>>,
}

#[derive(Clone, Default)]
pub(crate) struct Log {
    /// When each run was due, and when it started by its replica's clock.
    pub(crate) starts: Vec<(u64, u64)>,
    pub(crate) fences: Vec<u64>,
    pub(crate) ends: Vec<(u64, Outcome)>,
    pub(crate) skips: Vec<(u64, u64, SkipReason)>,
    pub(crate) failures: Vec<(Origin, Outcome, String)>,
}

impl Rig {
    pub(crate) fn builder(&self, store: impl Store) -> Builder {
        let (events, failures) = (self.log.clone(), self.log.clone());
        let on_event = move |event: &Event| match event {
            Event::Ended(run) => events
                .lock()
                .unwrap()
                .ends
                .push((second_of(run.due), run.outcome)),
            Event::Skipped {
                due, count, reason, ..
            } => {
                events
                    .lock()
                    .unwrap()
                    .skips
                    .push((second_of(*due), *count, *reason));
            }
            _ => {}
        };
        runtime::builder()
            .only([])
            .store("shop", store)
            .on_event(on_event)
            .on_error(move |failure| {
                failures.lock().unwrap().failures.push((
                    failure.origin,
                    failure.outcome,
                    failure.to_string(),
                ));
            })
    }

    pub(crate) fn start(&self, second: u64) -> TestRuntime {
        self.builder(self.store.clone())
            .start_test(at(second))
            .unwrap()
    }

    pub(crate) fn beside(&self, other: &TestRuntime) -> TestRuntime {
        self.builder(self.store.clone())
            .start_test_beside(other)
            .unwrap()
    }

    /// Replicas from second 0, each with the same job.
    pub(crate) fn replicas<const N: usize>(
        &self,
        job: impl Fn() -> Job,
    ) -> ([TestRuntime; N], [JobHandle; N]) {
        let mut apps = vec![self.start(0)];
        while apps.len() < N {
            apps.push(self.beside(&apps[0]));
        }
        let jobs = std::array::from_fn(|place| add(&apps[place], job()));
        (apps.try_into().unwrap(), jobs)
    }

    /// A job called `job`, whose runs take this many seconds.
    pub(crate) fn job(&self, trigger: Trigger, seconds: u64) -> Job {
        self.named("job", trigger, seconds)
    }

    pub(crate) fn named(&self, name: &str, trigger: Trigger, seconds: u64) -> Job {
        let log = self.log.clone();
        Job::new(name, trigger, move |run| async move {
            log.lock()
                .unwrap()
                .starts
                .push((second_of(run.due()), second_of(run.now())));
            log.lock().unwrap().fences.extend(run.fence());
            run.sleep(secs(seconds)).await;
            Ok(())
        })
    }

    pub(crate) fn log(&self) -> Log {
        self.log.lock().unwrap().clone()
    }

    pub(crate) fn dues(&self) -> Vec<u64> {
        self.log().starts.iter().map(|(due, _)| *due).collect()
    }

    pub(crate) fn failures(&self) -> Vec<(Origin, Outcome)> {
        self.log()
            .failures
            .iter()
            .map(|(origin, outcome, _)| (*origin, *outcome))
            .collect()
    }
}

/// A store that counts its calls, and spoils swaps on request.
#[derive(Clone)]
pub(crate) struct Tap {
    store: MemoryStore,
    pub(crate) state: Arc<Mutex<TapState>>,
}

#[derive(Default)]
pub(crate) struct TapState {
    pub(crate) calls: usize,
    pub(crate) records: usize,
    /// This many swaps are written, and then fail.
    pub(crate) answers_to_lose: u32,
    /// The next swap is written, and the store goes down before it answers.
    pub(crate) fail_after_swap: bool,
    pub(crate) read_only: bool,
    /// How many seconds its clock is ahead, or behind.
    pub(crate) ahead: i64,
    /// The store's records are these, as after a failover that lost all of them.
    pub(crate) failover: Option<MemoryStore>,
}

impl Tap {
    pub(crate) fn on(store: &MemoryStore) -> Self {
        Self {
            store: store.clone(),
            state: Arc::default(),
        }
    }

    fn skew<T>(&self, mut answer: Answer<T>) -> Answer<T> {
        let ahead = self.state.lock().unwrap().ahead;
        let by = secs(ahead.unsigned_abs());
        answer.now = if ahead < 0 {
            answer.now - by
        } else {
            answer.now + by
        };
        answer
    }

    /// Counts a call, and gives the store that serves it.
    fn count(&self, records: usize) -> MemoryStore {
        let mut state = self.state.lock().unwrap();
        state.calls += 1;
        state.records += records;
        state.failover.as_ref().unwrap_or(&self.store).clone()
    }
}

impl Store for Tap {
    fn read<'a>(
        &'a self,
        app: &'a str,
        keys: &'a [String],
    ) -> StoreFuture<'a, Vec<Option<Record>>> {
        let store = self.count(keys.len());
        Box::pin(async move { store.read(app, keys).await.map(|answer| self.skew(answer)) })
    }

    fn swap<'a>(&'a self, app: &'a str, swaps: &'a [Swap]) -> StoreFuture<'a, Vec<bool>> {
        let store = self.count(swaps.len());
        Box::pin(async move {
            if self.state.lock().unwrap().read_only {
                return Err("read-only".into());
            }
            let answer = store.swap(app, swaps).await.map(|answer| self.skew(answer));
            let mut state = self.state.lock().unwrap();
            if std::mem::take(&mut state.fail_after_swap) {
                store.fail();
                state.answers_to_lose += 1;
            }
            let to_lose = &mut state.answers_to_lose;
            let Some(rest) = to_lose.checked_sub(1) else {
                return answer;
            };
            *to_lose = rest;
            Err("connection reset".into())
        })
    }
}

/// The answer of a [`MemoryStore`], which needs no executor.
pub(crate) fn at_once<T>(mut call: StoreFuture<'_, T>) -> T {
    let mut context = std::task::Context::from_waker(std::task::Waker::noop());
    match call.as_mut().poll(&mut context) {
        std::task::Poll::Ready(Ok(Answer { items, .. })) => items,
        _ => panic!("the store is not up"),
    }
}

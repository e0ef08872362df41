//! Calls the store under test, checks the shape of each answer, and keeps its times.

use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use scheduling_runtime::BoxError;
use scheduling_runtime::store::{Record, Store, StoreFuture, Swap};
use scheduling_time::Timestamp;

#[derive(Clone)]
pub(super) struct Probe {
    store: Arc<dyn Store>,
    /// New for each check, so that one database can take any number of them.
    pub(super) app: String,
    /// Each time that the store told, and when it arrived.
    times: Arc<Mutex<Vec<(Timestamp, Instant)>>>,
}

impl Probe {
    pub(super) fn new(store: impl Store) -> Self {
        let app = format!("conformance-{:016x}", RandomState::new().hash_one(()));
        Self {
            store: Arc::new(store),
            app,
            times: Arc::default(),
        }
    }

    /// The same store, for the application whose name is longer by `suffix`.
    pub(super) fn neighbour(&self, suffix: &str) -> Self {
        Self {
            app: format!("{}{suffix}", self.app),
            ..self.clone()
        }
    }

    pub(super) async fn read(&self, keys: &[String]) -> Result<Vec<Option<Record>>, BoxError> {
        self.items(self.store.read(&self.app, keys), keys.len())
            .await
    }

    pub(super) async fn swap(&self, swaps: &[Swap]) -> Result<Vec<bool>, BoxError> {
        self.items(self.store.swap(&self.app, swaps), swaps.len())
            .await
    }

    /// The version of each key: 0 if it has no record.
    pub(super) async fn versions(&self, keys: &[String]) -> Result<Vec<u64>, BoxError> {
        let records = self.read(keys).await?;
        Ok(records
            .iter()
            .map(|record| record.as_ref().map_or(0, |record| record.version))
            .collect())
    }

    /// Makes swaps that nobody races with, and checks the answer and the records against a model.
    pub(super) async fn swap_and_verify(
        &self,
        swaps: &[Swap],
        wins: &[bool],
    ) -> Result<(), BoxError> {
        let keys: Vec<String> = swaps.iter().map(|swap| swap.key.clone()).collect();
        let before = self.read(&keys).await?;
        let written = self.swap(swaps).await?;
        let after = self.read(&keys).await?;
        for (
            place,
            Swap {
                key,
                expected,
                data,
            },
        ) in swaps.iter().enumerate()
        {
            let (old, new) = (&before[place], &after[place]);
            let case = || {
                format!(
                    "swapping {key:?} from version {expected}, which held {}",
                    describe(old)
                )
            };
            if written[place] != wins[place] {
                return Err(format!("{}, answered {}", case(), written[place]).into());
            }
            let right = if wins[place] {
                Some(Record {
                    version: expected + 1,
                    data: data.clone(),
                })
            } else {
                old.clone()
            };
            if *new != right {
                return Err(format!(
                    "{}, left {} and not {}",
                    case(),
                    describe(new),
                    describe(&right)
                )
                .into());
            }
        }
        Ok(())
    }

    /// Judges every time that the store has told. A clock that stands still is a test's, and passes.
    pub(super) async fn check_clock(&self) -> Result<(), BoxError> {
        const SLACK_SECONDS: f64 = 60.0;
        self.read(&[]).await?;
        let times = self.times();
        let (first, started) = times[0];
        for (time, arrived) in times.iter() {
            let moved = time.duration_since(first).as_secs_f64();
            if moved < -SLACK_SECONDS || moved > (*arrived - started).as_secs_f64() + SLACK_SECONDS
            {
                return Err(format!("it told {first}, and soon after {time}").into());
            }
        }
        let moves = times.iter().any(|(time, _)| *time != first);
        if moves && times.iter().all(|(time, _)| time.subsec_nanosecond() == 0) {
            return Err("it tells only whole seconds".into());
        }
        Ok(())
    }

    async fn items<T>(
        &self,
        call: StoreFuture<'_, Vec<T>>,
        count: usize,
    ) -> Result<Vec<T>, BoxError> {
        let answer = call.await?;
        self.times().push((answer.now, Instant::now()));
        if answer.items.len() != count {
            return Err(format!(
                "a call with {count} records got {} items",
                answer.items.len()
            )
            .into());
        }
        Ok(answer.items)
    }

    fn times(&self) -> MutexGuard<'_, Vec<(Timestamp, Instant)>> {
        self.times.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) fn swap(key: &str, expected: u64, data: impl Into<Vec<u8>>) -> Swap {
    Swap {
        key: key.to_owned(),
        expected,
        data: data.into(),
    }
}

pub(super) fn keys(prefix: &str, count: usize) -> Vec<String> {
    (0..count).map(|n| format!("{prefix}-{n}")).collect()
}

pub(super) fn describe(record: &Option<Record>) -> String {
    let Some(Record { version, data }) = record else {
        return "nothing".to_owned();
    };
    format!(
        "version {version} with {} bytes (\"{}\")",
        data.len(),
        data[..data.len().min(24)].escape_ascii()
    )
}

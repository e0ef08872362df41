//! A store for tests.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use scheduling_time::Timestamp;

use crate::error::BoxError;
use crate::pool::current;
use crate::store::{Answer, Record, Store, StoreFuture, Swap};
use crate::sync::Mutex;

/// A [`Store`] in this process's memory, for testing several replicas with no server.
///
/// Under a test runtime it tells the virtual time, which `set_wall_clock` does not step. Anywhere
/// else it tells the system's. Clones share the records, and fail and recover together.
///
/// ```standalone_crate
/// use scheduling::store::MemoryStore;
/// use scheduling::{runtime, scheduled};
/// use std::time::Duration;
///
/// #[scheduled(name = "sync", fixed_rate = "1m")]
/// fn sync() {}
///
/// let store = MemoryStore::new();
/// store.fail();
/// let app = runtime::builder().store("shop", store.clone()).only(["sync"]);
/// let app = app.start_test("2027-03-01T09:00:00Z".parse()?)?;
/// app.advance(Duration::from_secs(10)).wait();
/// assert!(app.health().store_error.is_some());
///
/// store.restore();
/// app.advance(Duration::from_secs(10)).wait();
/// assert_eq!(app.snapshot().jobs[0].runs, 1);
/// # Ok::<(), scheduling::BoxError>(())
/// ```
#[derive(Clone, Default)]
pub struct MemoryStore {
    records: Arc<Mutex<Records>>,
    line: Arc<Mutex<Line>>,
}

/// By application, and then by key.
type Records = HashMap<String, HashMap<String, Record>>;

#[derive(Clone, Copy, Debug, Default)]
enum Line {
    #[default]
    Up,
    Failing,
    Hanging,
}

impl MemoryStore {
    /// An empty store.
    pub fn new() -> Self {
        Self::default()
    }

    /// Another way to the same records, which fails and recovers by itself. Give each replica its
    /// own in order to cut one off.
    pub fn connection(&self) -> Self {
        Self {
            records: Arc::clone(&self.records),
            line: Arc::default(),
        }
    }

    /// Makes every call fail at once, until [`restore`](Self::restore).
    pub fn fail(&self) {
        *self.line.lock() = Line::Failing;
    }

    /// Leaves every call without an answer, until [`restore`](Self::restore). Those calls never end.
    pub fn hang(&self) {
        *self.line.lock() = Line::Hanging;
    }

    /// Makes new calls work again.
    pub fn restore(&self) {
        *self.line.lock() = Line::Up;
    }

    async fn serve<T>(
        &self,
        app: &str,
        call: impl FnOnce(&mut HashMap<String, Record>) -> T,
    ) -> Result<Answer<T>, BoxError> {
        let line = *self.line.lock();
        match line {
            Line::Up => {}
            Line::Failing => return Err("the memory store is down".into()),
            Line::Hanging => std::future::pending().await,
        }
        let now = current::test_time().unwrap_or_else(Timestamp::now);
        Ok(Answer {
            now,
            items: call(self.records.lock().entry(app.to_owned()).or_default()),
        })
    }
}

impl Store for MemoryStore {
    fn read<'a>(
        &'a self,
        app: &'a str,
        keys: &'a [String],
    ) -> StoreFuture<'a, Vec<Option<Record>>> {
        Box::pin(self.serve(app, |records| {
            keys.iter().map(|key| records.get(key).cloned()).collect()
        }))
    }

    fn swap<'a>(&'a self, app: &'a str, swaps: &'a [Swap]) -> StoreFuture<'a, Vec<bool>> {
        Box::pin(self.serve(app, |records| {
            swaps.iter().map(|swap| apply(records, swap)).collect()
        }))
    }
}

fn apply(records: &mut HashMap<String, Record>, swap: &Swap) -> bool {
    let unchanged = records.get(&swap.key).map_or(0, |record| record.version) == swap.expected;
    if unchanged {
        records.insert(
            swap.key.clone(),
            Record {
                version: swap.expected + 1,
                data: swap.data.clone(),
            },
        );
    }
    unchanged
}

impl fmt::Debug for MemoryStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MemoryStore")
            .field("line", &*self.line.lock())
            .finish_non_exhaustive()
    }
}

//! The one public type that stands for every database.

use std::fmt;
use std::sync::Arc;

use scheduling_runtime::store::{Record, Store, StoreFuture, Swap};

/// A [`Store`] on SQLite, PostgreSQL, MySQL, MariaDB or Redis.
///
/// It comes from [`connect`](crate::connect()), or `from` a reference to the application's own
/// `sqlx` pool or `redis` client. Either way it opens a few connections of its own, so a lease is
/// renewed even while the application's pool is exhausted or its runtime is blocked.
///
/// ```no_run
/// # #[cfg(feature = "postgres")]
/// # fn example(pool: scheduling::store::sqlx::PgPool) {
/// let store = scheduling::store::DatabaseStore::from(&pool);
/// # }
/// ```
#[derive(Clone)]
pub struct DatabaseStore {
    /// Says which database this is, with no secret.
    label: Arc<str>,
    store: Arc<dyn Store>,
}

impl DatabaseStore {
    #[cfg(feature = "_driver")]
    pub(crate) fn new(label: String, driver: impl crate::connections::Driver) -> Self {
        Self {
            label: label.into(),
            store: Arc::new(crate::connections::Connections::new(driver)),
        }
    }

    pub(crate) fn label(&self) -> &str {
        &self.label
    }

    fn labelled<'a, T: 'a>(&'a self, call: StoreFuture<'a, T>) -> StoreFuture<'a, T> {
        Box::pin(async move {
            call.await
                .map_err(|cause| format!("{}: {cause}", self.label).into())
        })
    }
}

impl Store for DatabaseStore {
    fn read<'a>(
        &'a self,
        app: &'a str,
        keys: &'a [String],
    ) -> StoreFuture<'a, Vec<Option<Record>>> {
        self.labelled(self.store.read(app, keys))
    }

    fn swap<'a>(&'a self, app: &'a str, swaps: &'a [Swap]) -> StoreFuture<'a, Vec<bool>> {
        self.labelled(self.store.swap(app, swaps))
    }
}

impl fmt::Debug for DatabaseStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("DatabaseStore").field(&self.label).finish()
    }
}

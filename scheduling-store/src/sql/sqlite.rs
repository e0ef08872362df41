//! SQLite: a file that the processes of one host share.

use std::collections::HashSet;
use std::path;
use std::time::Duration;

use scheduling_runtime::BoxError;
use scheduling_runtime::store::Swap;
use sqlx::error::DatabaseError;
use sqlx::sqlite::{SqliteConnectOptions, SqliteRow};
use sqlx::{Executor, Row, Sqlite, SqliteConnection, SqlitePool};

use super::{Dialect, Source, expected, hex, list};
use crate::database::DatabaseStore;
use crate::error::ConnectError;

const CLOCK: &str = "SELECT CAST(round(unixepoch('subsec') * 1000) AS INTEGER) * 1000";

/// SQLite's code for "another connection holds the lock".
const BUSY: &str = "5";

pub(crate) fn open(url: &str) -> Result<DatabaseStore, ConnectError> {
    let mut options: SqliteConnectOptions = url.parse().map_err(ConnectError::bad_url)?;
    let file = options.get_filename().to_owned();
    if !file.to_string_lossy().starts_with("file:") {
        // Later connections must find the same file, even if the working directory has changed.
        let file = path::absolute(file).map_err(|_| {
            ConnectError::bad_url("it names no file; write one, as in `sqlite:jobs.db`")
        })?;
        options = options.filename(file);
    }
    // With room for a whole answer, the write lock never waits for rows to be collected.
    let options = options.create_if_missing(true).row_buffer_size(1024);
    Ok(DatabaseStore::new(
        label(&options),
        Source::<Sqlite>::Url(options),
    ))
}

/// Opens the pool's file as the pool does, with its options and its `after_connect` hook.
impl From<&SqlitePool> for DatabaseStore {
    fn from(pool: &SqlitePool) -> Self {
        Self::new(label(&pool.connect_options()), Source::Pool(pool.clone()))
    }
}

fn label(options: &SqliteConnectOptions) -> String {
    format!("SQLite at {}", options.get_filename().display())
}

impl Dialect for Sqlite {
    /// There is one writer at a time, and a queue here is quicker than SQLite's sleep and retry.
    const MAX_CONNECTIONS: usize = 1;

    const CREATE_TABLE: &str = include_str!("sqlite.sql");

    fn is_missing_table(error: &dyn DatabaseError) -> bool {
        error.message().starts_with("no such table")
    }

    async fn set_up(connection: &mut SqliteConnection) -> Result<(), BoxError> {
        // `EXTRA` makes a commit outlast a power cut in every journal mode.
        let facts = "PRAGMA synchronous = EXTRA;
            SELECT file, page_count FROM pragma_database_list, pragma_page_count WHERE name = 'main'";
        let facts = connection.fetch_one(facts).await?;
        if facts.try_get::<&str, _>(0)?.is_empty() {
            return Err(
                "a database in memory is lost with its connections, and no other process sees it; \
                 name a file, or in tests use `MemoryStore`"
                    .into(),
            );
        }
        // The journal mode stays with the file, so that of the application's own is left alone.
        if facts.try_get::<i64, _>(1)? == 0 {
            use_write_ahead_log(connection).await?;
        }
        Ok(())
    }

    fn read_sql(app: &str, keys: &[String]) -> String {
        let (app, names) = (
            hex(app),
            list(keys.iter().map(|key| format!("x'{}'", hex(key)))),
        );
        format!(
            "{CLOCK};
            SELECT name, version, data FROM scheduling_records WHERE app = x'{app}' AND name IN ({names})"
        )
    }

    fn swap_sql(app: &str, swaps: &[Swap]) -> String {
        let app = hex(app);
        let wanted = list(swaps.iter().map(|swap| {
            format!(
                "(x'{}',{},x'{}')",
                hex(&swap.key),
                expected(swap),
                hex(&swap.data)
            )
        }));
        // One statement, which holds the write lock from its first read to its commit.
        format!(
            "{CLOCK};
            WITH wanted (name, expected, data) AS (VALUES {wanted})
            INSERT INTO scheduling_records (app, name, version, data)
            SELECT x'{app}', name, expected + 1, data FROM wanted
            WHERE expected = coalesce((
                SELECT version FROM scheduling_records WHERE app = x'{app}' AND name = wanted.name
            ), 0)
            ON CONFLICT (app, name) DO UPDATE SET version = excluded.version, data = excluded.data
            RETURNING name"
        )
    }

    fn written(rows: &[SqliteRow], swaps: &[Swap]) -> Result<Vec<bool>, sqlx::Error> {
        let names: HashSet<&[u8]> = rows
            .iter()
            .map(|row| row.try_get(0))
            .collect::<Result<_, _>>()?;
        Ok(swaps
            .iter()
            .map(|swap| names.contains(swap.key.as_bytes()))
            .collect())
    }
}

/// SQLite does not wait for the lock that this needs, so replicas that start together try again.
async fn use_write_ahead_log(connection: &mut SqliteConnection) -> Result<(), sqlx::Error> {
    loop {
        match connection.execute("PRAGMA journal_mode = WAL").await {
            Err(sqlx::Error::Database(error)) if error.code().as_deref() == Some(BUSY) => {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
            result => return result.map(drop),
        }
    }
}

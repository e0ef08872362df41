//! PostgreSQL. The statements of one request form one transaction, and no setting outlives it, so
//! a pooler in transaction mode changes nothing.

use scheduling_runtime::store::Swap;
use sqlx::error::DatabaseError;
use sqlx::postgres::{PgConnectOptions, PgRow};
use sqlx::{PgPool, Postgres, Row};

use super::{Dialect, Source, expected, hex, list};
use crate::database::DatabaseStore;
use crate::error::ConnectError;

/// A stricter default isolation would turn a lost race into an error. The server does not notice
/// that a client has gone while it waits for a lock, so without a limit such sessions pile up.
const SETTINGS: &str =
    "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '5s'";

const CLOCK: &str = "SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint";

pub(crate) fn open(url: &str) -> Result<DatabaseStore, ConnectError> {
    let options = url.parse().map_err(ConnectError::bad_url)?;
    Ok(DatabaseStore::new(
        label(&options),
        Source::<Postgres>::Url(options),
    ))
}

/// Connects as the pool does, with its current options and its `after_connect` hook.
impl From<&PgPool> for DatabaseStore {
    fn from(pool: &PgPool) -> Self {
        Self::new(label(&pool.connect_options()), Source::Pool(pool.clone()))
    }
}

fn label(options: &PgConnectOptions) -> String {
    match options.get_socket() {
        Some(socket) => format!("PostgreSQL at {}", socket.display()),
        None => format!(
            "PostgreSQL at {}:{}",
            options.get_host(),
            options.get_port()
        ),
    }
}

impl Dialect for Postgres {
    const CREATE_TABLE: &str = include_str!("postgres.sql");

    fn is_missing_table(error: &dyn DatabaseError) -> bool {
        error.code().as_deref() == Some("42P01")
    }

    fn read_sql(app: &str, keys: &[String]) -> String {
        if keys.is_empty() {
            return CLOCK.to_owned();
        }
        let (app, names) = (hex(app), list(keys.iter().map(hex)));
        // `LIMIT` keeps this one look-up for each key, even on a table that has no statistics yet.
        format!(
            "{SETTINGS}; SET LOCAL bytea_output = hex; {CLOCK};
            SELECT found.* FROM unnest('{{{names}}}'::text[]) AS wanted (name), LATERAL (
                SELECT name, version, data FROM scheduling_records
                WHERE app = decode('{app}', 'hex') AND name = decode(wanted.name, 'hex') LIMIT 1
            ) AS found"
        )
    }

    fn swap_sql(app: &str, swaps: &[Swap]) -> String {
        let app = hex(app);
        let names = list(swaps.iter().map(|swap| hex(&swap.key)));
        let versions = list(swaps.iter().map(expected));
        let data = list(swaps.iter().map(|swap| format!("\"{}\"", hex(&swap.data))));
        // - A claim that a crash could undo would let its firing run twice: `synchronous_commit`.
        // - The first version test passes over lost races without locking; the second decides.
        // - Rows are locked in the order of their names, so batches can't deadlock.
        // - Rows are sent before the commit, so the answer is one short string, which the socket
        //   takes even if the client is frozen.
        format!(
            "{SETTINGS};
            {CLOCK}, CASE current_setting('synchronous_commit')
                WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END;
            WITH wanted AS (
                SELECT decode(name, 'hex') AS name, expected, data, place
                FROM unnest('{{{names}}}'::text[], '{{{versions}}}'::bigint[], '{{{data}}}'::text[])
                    WITH ORDINALITY AS batch (name, expected, data, place)
            ), written AS (
                INSERT INTO scheduling_records AS stored (app, name, version, data)
                SELECT decode('{app}', 'hex'), name, expected + 1, decode(data, 'hex') FROM wanted
                WHERE expected = coalesce((
                    SELECT version FROM scheduling_records
                    WHERE app = decode('{app}', 'hex') AND name = wanted.name
                ), 0)
                ORDER BY name
                ON CONFLICT (app, name) DO UPDATE SET version = excluded.version, data = excluded.data
                WHERE stored.version = excluded.version - 1
                RETURNING name
            )
            SELECT string_agg((name IN (SELECT name FROM written))::int::text, '' ORDER BY place)
            FROM wanted"
        )
    }

    fn written(rows: &[PgRow], _: &[Swap]) -> Result<Vec<bool>, sqlx::Error> {
        let digits: &str = rows.first().ok_or(sqlx::Error::RowNotFound)?.try_get(0)?;
        Ok(digits.bytes().map(|digit| digit == b'1').collect())
    }
}

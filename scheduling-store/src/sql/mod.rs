//! What the SQL databases share.
//!
//! Each call is one request of plain SQL, which has committed by the time that it is answered. So
//! it takes one round trip, no lock waits on the client, and there is no prepared statement for a
//! pooler to lose. Names and data appear in it only as hexadecimal, which no encoding, collation or
//! quoting mode can misread.

#[cfg(feature = "mysql")]
pub(crate) mod mysql;
#[cfg(feature = "postgres")]
pub(crate) mod postgres;
#[cfg(feature = "sqlite")]
pub(crate) mod sqlite;

use std::collections::HashMap;
use std::fmt::{self, Write};
use std::sync::Arc;

use scheduling_runtime::BoxError;
use scheduling_runtime::store::{Answer, Record, Swap};
use scheduling_time::Timestamp;
use sqlx::error::DatabaseError;
use sqlx::{
    AssertSqlSafe, ColumnIndex, ConnectOptions, Connection, Database, Decode, Executor, Pool, Row,
    Type,
};

use crate::connections::Driver;

type Options<DB> = <<DB as Database>::Connection as Connection>::Options;

/// The SQL of one database. The first row of every answer is the time, in Unix microseconds.
trait Dialect: Database {
    const MAX_CONNECTIONS: usize = 4;

    const CREATE_TABLE: &str;

    fn is_missing_table(error: &dyn DatabaseError) -> bool;

    /// Readies a new connection.
    fn set_up(_: &mut Self::Connection) -> impl Future<Output = Result<(), BoxError>> + Send {
        async { Ok(()) }
    }

    /// Yields the time, then the name, version and data of each record that exists.
    fn read_sql(app: &str, keys: &[String]) -> String;

    /// Yields the time, then the rows that `written` reads.
    fn swap_sql(app: &str, swaps: &[Swap]) -> String;

    fn written(rows: &[Self::Row], swaps: &[Swap]) -> Result<Vec<bool>, sqlx::Error>;
}

/// Where connections come from.
enum Source<DB: Database> {
    Url(Options<DB>),
    Pool(Pool<DB>),
}

impl<DB: Dialect> Driver for Source<DB>
where
    for<'c> &'c mut DB::Connection: Executor<'c, Database = DB>,
    for<'r> i64: Decode<'r, DB> + Type<DB>,
    for<'r> Vec<u8>: Decode<'r, DB> + Type<DB>,
    usize: ColumnIndex<DB::Row>,
{
    type Connection = DB::Connection;

    const MAX_CONNECTIONS: usize = DB::MAX_CONNECTIONS;

    async fn open(&self) -> Result<DB::Connection, BoxError> {
        // A slow statement would be logged whole, and can be megabytes long.
        let quiet = |options: &Options<DB>| options.clone().disable_statement_logging();
        let mut connection = match self {
            Self::Url(options) => quiet(options).connect().await?,
            // Only a pool can run the `after_connect` hook, so a copy of it opens the connection.
            // The options are read each time, as the application may have renewed its password.
            Self::Pool(pool) => {
                let copy = pool
                    .options()
                    .clone()
                    .min_connections(0)
                    .idle_timeout(None)
                    .max_lifetime(None);
                copy.connect_lazy_with(quiet(&pool.connect_options()))
                    .acquire()
                    .await?
                    .detach()
            }
        };
        DB::set_up(&mut connection).await?;
        Ok(connection)
    }

    async fn read(
        connection: &mut DB::Connection,
        app: &str,
        keys: &[String],
    ) -> Result<Answer<Vec<Option<Record>>>, BoxError> {
        let Answer { now, items: rows } = ask::<DB>(connection, DB::read_sql(app, keys)).await?;
        let mut found = HashMap::with_capacity(rows.len());
        for row in &rows {
            let version = u64::try_from(row.try_get::<i64, _>(1)?)?;
            let data = row.try_get(2)?;
            found.insert(row.try_get::<Vec<u8>, _>(0)?, Record { version, data });
        }
        Ok(Answer {
            now,
            items: keys
                .iter()
                .map(|key| found.remove(key.as_bytes()))
                .collect(),
        })
    }

    async fn swap(
        connection: &mut DB::Connection,
        app: &str,
        swaps: &[Swap],
    ) -> Result<Answer<Vec<bool>>, BoxError> {
        let Answer { now, items: rows } = ask::<DB>(connection, DB::swap_sql(app, swaps)).await?;
        Ok(Answer {
            now,
            items: DB::written(&rows, swaps)?,
        })
    }
}

/// Runs `sql`, making the table only if the database says that it is missing.
async fn ask<DB: Dialect>(
    connection: &mut DB::Connection,
    sql: String,
) -> Result<Answer<Vec<DB::Row>>, BoxError>
where
    for<'c> &'c mut DB::Connection: Executor<'c, Database = DB>,
    for<'r> i64: Decode<'r, DB> + Type<DB>,
    usize: ColumnIndex<DB::Row>,
{
    let sql = Arc::new(sql);
    let request = || AssertSqlSafe(Arc::clone(&sql));
    let lacks_table = |result: &Result<_, sqlx::Error>| matches!(result, Err(sqlx::Error::Database(error)) if DB::is_missing_table(&**error));
    let mut result = connection.fetch_all(request()).await;
    if lacks_table(&result) {
        // This can fail because another replica is making the table, so the retry is the judge.
        let made = connection.execute(DB::CREATE_TABLE).await;
        result = connection.fetch_all(request()).await;
        if let (true, Err(cause)) = (lacks_table(&result), made) {
            let table = DB::CREATE_TABLE;
            return Err(format!(
                "could not make the table ({cause}); have its owner run:\n{table}"
            )
            .into());
        }
    }
    let mut rows = result?.into_iter();
    let clock = rows.next().ok_or("the database did not tell the time")?;
    Ok(Answer {
        now: Timestamp::from_microsecond(clock.try_get(0)?)?,
        items: rows.collect(),
    })
}

/// The version that a swap expects, kept where adding 1 fits a signed column.
fn expected(swap: &Swap) -> i64 {
    i64::try_from(swap.expected)
        .unwrap_or(i64::MAX)
        .min(i64::MAX - 1)
}

fn hex(bytes: impl AsRef<[u8]>) -> String {
    const DIGITS: &[u8; 16] = b"0123456789abcdef";
    let bytes = bytes.as_ref();
    let mut text = String::with_capacity(bytes.len() * 2);
    for byte in bytes {
        text.push(char::from(DIGITS[usize::from(byte >> 4)]));
        text.push(char::from(DIGITS[usize::from(byte & 15)]));
    }
    text
}

/// The items, with commas between them.
fn list(items: impl IntoIterator<Item: fmt::Display>) -> String {
    let mut text = String::new();
    for item in items {
        // Writing to a `String` can't fail.
        let _ = write!(text, "{item},");
    }
    text.pop();
    text
}

//! MySQL and MariaDB.
//!
//! An `UPDATE` can't tell which rows it changed, so a swap locks its rows, reads their versions and
//! then writes. A row of version 0 is only something to lock, and stands for no record.

use scheduling_runtime::BoxError;
use scheduling_runtime::store::Swap;
use sqlx::error::DatabaseError;
use sqlx::mysql::{MySqlConnectOptions, MySqlRow};
use sqlx::{Executor, MySql, MySqlConnection, MySqlPool, Row};

use super::{Dialect, Source, expected, hex, list};
use crate::database::DatabaseStore;
use crate::error::ConnectError;

/// Undoes any default of the server that would change a result. The server does not notice that a
/// client has gone while it waits for a lock, so without limits such sessions pile up.
const SETTINGS: &str = "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED;
    SET autocommit = 1, completion_type = 0, sql_select_limit = 18446744073709551615,
        innodb_lock_wait_timeout = 5, lock_wait_timeout = 5";

const CLOCK: &str = "SELECT TIMESTAMPDIFF(MICROSECOND, '1970-01-01 00:00:00', UTC_TIMESTAMP(6))";

pub(crate) fn open(url: &str) -> Result<DatabaseStore, ConnectError> {
    let options: MySqlConnectOptions = url.parse().map_err(ConnectError::bad_url)?;
    if options.get_database().is_none() {
        return Err(ConnectError::bad_url(
            "it names no database; end it with one, as in `mysql://host/shop`",
        ));
    }
    Ok(DatabaseStore::new(
        label(&options),
        Source::<MySql>::Url(options),
    ))
}

/// Connects as the pool does, with its current options and its `after_connect` hook.
impl From<&MySqlPool> for DatabaseStore {
    fn from(pool: &MySqlPool) -> Self {
        Self::new(label(&pool.connect_options()), Source::Pool(pool.clone()))
    }
}

fn label(options: &MySqlConnectOptions) -> String {
    match options.get_socket() {
        Some(socket) => format!("MySQL at {}", socket.display()),
        None => format!("MySQL at {}:{}", options.get_host(), options.get_port()),
    }
}

impl Dialect for MySql {
    const CREATE_TABLE: &str = include_str!("mysql.sql");

    fn is_missing_table(error: &dyn DatabaseError) -> bool {
        error.code().as_deref() == Some("42S02")
    }

    async fn set_up(connection: &mut MySqlConnection) -> Result<(), BoxError> {
        connection.execute(SETTINGS).await?;
        Ok(())
    }

    fn read_sql(app: &str, keys: &[String]) -> String {
        if keys.is_empty() {
            return CLOCK.to_owned();
        }
        let (app, names) = (
            hex(app),
            list(keys.iter().map(|key| format!("x'{}'", hex(key)))),
        );
        format!(
            "{CLOCK};
            SELECT name, version, data FROM scheduling_records
            WHERE app = x'{app}' AND name IN ({names}) AND version > 0"
        )
    }

    fn swap_sql(app: &str, swaps: &[Swap]) -> String {
        let app = hex(app);
        let sorted = || by_name(swaps).into_iter().map(|place| &swaps[place]);
        let names = list(sorted().map(|swap| format!("x'{}'", hex(&swap.key))));
        let blanks = list(sorted().map(|swap| format!("(x'{app}',x'{}',0,'-')", hex(&swap.key))));
        let records = list(sorted().map(|swap| {
            format!(
                "(x'{app}',x'{}',{},x'{}')",
                hex(&swap.key),
                expected(swap) + 1,
                hex(&swap.data)
            )
        }));
        // - Rows are locked in the order of their names, so batches can't deadlock.
        // - Only versions are sent before the commit: little enough for the socket to take even if
        //   the client is frozen.
        // - An error skips the rest and leaves the transaction open. If the client is too frozen
        //   to hang up, `wait_timeout` has the server do so.
        format!(
            "{CLOCK};
            SET wait_timeout = 2;
            START TRANSACTION;
            INSERT INTO scheduling_records (app, name, version, data) VALUES {blanks}
            ON DUPLICATE KEY UPDATE version = version;
            SELECT version FROM scheduling_records WHERE app = x'{app}' AND name IN ({names}) ORDER BY name;
            INSERT INTO scheduling_records (app, name, version, data) VALUES {records}
            ON DUPLICATE KEY UPDATE
                data = IF(version + 1 = VALUES(version), VALUES(data), data),
                version = IF(version + 1 = VALUES(version), VALUES(version), version);
            COMMIT;
            SET wait_timeout = DEFAULT"
        )
    }

    fn written(rows: &[MySqlRow], swaps: &[Swap]) -> Result<Vec<bool>, sqlx::Error> {
        if rows.len() != swaps.len() {
            return Err(sqlx::Error::RowNotFound);
        }
        let mut written = vec![false; swaps.len()];
        for (row, place) in rows.iter().zip(by_name(swaps)) {
            written[place] = row.try_get::<i64, _>(0)? == expected(&swaps[place]);
        }
        Ok(written)
    }
}

/// The places of the swaps, in the order in which the server sorts their names.
fn by_name(swaps: &[Swap]) -> Vec<usize> {
    let mut places: Vec<usize> = (0..swaps.len()).collect();
    places.sort_unstable_by_key(|&place| &swaps[place].key);
    places
}

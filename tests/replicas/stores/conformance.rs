//! Every store passes the public suite, and the suite catches stores that are wrong.

use std::collections::HashMap;
use std::sync::Mutex;

use scheduling::store::conformance::check;
use scheduling::store::{Answer, MemoryStore, Record, Store, StoreFuture, Swap, connect};
use scheduling::time::Timestamp;

use super::swaps;
use crate::support::{Database, Kind};

test_on!(passes: all);
async fn passes(kind: Kind) {
    let database = Database::new(kind).await;
    check(database.store().await).await.unwrap();
}

#[test]
fn the_memory_store_passes() {
    check(MemoryStore::new()).wait().unwrap();
}

#[tokio::test]
#[ignore = "needs scripts/test-servers"]
async fn postgres_passes_whatever_its_encoding_and_defaults() {
    let database = Database::new(Kind::Postgres).await;
    let name = format!("{}_latin", database.name);
    database
        .sql(&format!(
            "CREATE DATABASE {name} ENCODING 'LATIN1' TEMPLATE template0"
        ))
        .await;
    for setting in [
        "default_transaction_isolation = serializable",
        "standard_conforming_strings = off",
        "bytea_output = escape",
        "synchronous_commit = off",
    ] {
        database
            .sql(&format!("ALTER DATABASE {name} SET {setting}"))
            .await;
    }
    check(connect(format!("{}_latin", database.url)).await.unwrap())
        .await
        .unwrap();
}

#[tokio::test]
#[ignore = "needs scripts/test-servers"]
async fn mysql_passes_whatever_its_charset_and_defaults() {
    use scheduling::store::sqlx::{Executor, mysql::MySqlPoolOptions};

    let database = Database::new(Kind::Mysql).await;
    database
        .sql("ALTER DATABASE CHARACTER SET latin1 COLLATE latin1_german2_ci")
        .await;
    let settings = "SET SESSION TRANSACTION ISOLATION LEVEL SERIALIZABLE;
        SET autocommit = 0, sql_select_limit = 10, sql_safe_updates = 1, time_zone = '-09:30',
            sql_mode = 'ANSI,TRADITIONAL,NO_BACKSLASH_ESCAPES'";
    let pool = MySqlPoolOptions::new()
        .after_connect(move |connection, _| {
            Box::pin(async move { connection.execute(settings).await.map(drop) })
        })
        .connect_lazy(&format!("{}?charset=latin1", database.url));
    let store = scheduling::store::DatabaseStore::from(&pool.unwrap());
    assert_tells_utc(&store, &database.name).await;
    check(store).await.unwrap();
}

// The servers' own zone is over twelve hours from UTC.
test_on!(tells_utc: all);
async fn tells_utc(kind: Kind) {
    let database = Database::new(kind).await;
    assert_tells_utc(&database.store().await, &database.name).await;
}

async fn assert_tells_utc(store: &impl Store, app: &str) {
    let before = Timestamp::now().as_millisecond();
    let times = [
        store.read(app, &[]).await.unwrap().now,
        store.read(app, &["job".to_owned()]).await.unwrap().now,
        store.swap(app, &swaps(["job"], 0)).await.unwrap().now,
    ];
    let during = before..=Timestamp::now().as_millisecond();
    assert!(
        times
            .iter()
            .all(|time| during.contains(&time.as_millisecond())),
        "{times:?} {during:?}"
    );
}

#[derive(Clone, Copy, PartialEq)]
enum Flaw {
    IgnoresCase,
    JoinsAppAndKey,
    CutsData,
    SortsAnswers,
    ChecksThenWrites,
    TellsLocalTimeInSwaps,
}

struct Flawed(Flaw, Mutex<HashMap<String, Record>>);

impl Flawed {
    fn place(&self, app: &str, key: &str) -> String {
        match self.0 {
            Flaw::IgnoresCase => format!("{app}\0{}", key.to_lowercase()),
            Flaw::JoinsAppAndKey => format!("{app}:{key}"),
            _ => format!("{app}\0{key}"),
        }
    }

    fn get(&self, app: &str, key: &str) -> Option<Record> {
        self.1.lock().unwrap().get(&self.place(app, key)).cloned()
    }
}

impl Store for Flawed {
    fn read<'a>(
        &'a self,
        app: &'a str,
        keys: &'a [String],
    ) -> StoreFuture<'a, Vec<Option<Record>>> {
        let items = keys.iter().map(|key| self.get(app, key)).collect();
        Box::pin(async {
            Ok(Answer {
                now: Timestamp::now(),
                items,
            })
        })
    }

    fn swap<'a>(&'a self, app: &'a str, swaps: &'a [Swap]) -> StoreFuture<'a, Vec<bool>> {
        Box::pin(async move {
            let version = |swap: &Swap| self.get(app, &swap.key).map_or(0, |record| record.version);
            let mut items: Vec<bool> = swaps
                .iter()
                .map(|swap| version(swap) == swap.expected)
                .collect();
            if self.0 == Flaw::ChecksThenWrites {
                tokio::task::yield_now().await;
            }
            for (swap, _) in swaps.iter().zip(&items).filter(|(_, won)| **won) {
                let mut record = Record {
                    version: swap.expected + 1,
                    data: swap.data.clone(),
                };
                record.data.truncate(if self.0 == Flaw::CutsData {
                    65_535
                } else {
                    usize::MAX
                });
                self.1
                    .lock()
                    .unwrap()
                    .insert(self.place(app, &swap.key), record);
            }
            if self.0 == Flaw::SortsAnswers {
                items.sort_unstable();
            }
            let offset = if self.0 == Flaw::TellsLocalTimeInSwaps {
                3600
            } else {
                0
            };
            Ok(Answer {
                now: Timestamp::now() + std::time::Duration::from_secs(offset),
                items,
            })
        })
    }
}

#[test]
fn the_suite_names_each_flaw() {
    for (flaw, rule) in [
        (Flaw::IgnoresCase, "names are compared byte for byte"),
        (Flaw::JoinsAppAndKey, "names are compared byte for byte"),
        (Flaw::CutsData, "data comes back intact"),
        (Flaw::SortsAnswers, "a full batch is answered in order"),
        (Flaw::ChecksThenWrites, "one of several racing swaps wins"),
        (Flaw::TellsLocalTimeInSwaps, "the clock is fine and steady"),
    ] {
        let violations = check(Flawed(flaw, Mutex::default()))
            .wait()
            .expect_err(rule)
            .to_string();
        assert!(violations.contains(rule), "{violations}");
        assert!(
            !violations.contains("only the expected version"),
            "{violations}"
        );
    }
}

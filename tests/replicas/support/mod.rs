mod database;
mod proxy;

use std::time::{Duration, Instant};

pub(crate) use database::{Database, Kind, PASSWORD, server_file};
pub(crate) use proxy::Proxy;

/// Only a failing test waits this long.
pub(crate) const PATIENCE: Duration = Duration::from_secs(90);

/// Makes a test of `async fn $test(Kind)` for each of the databases.
macro_rules! test_on {
    ($test:ident: all) => { test_on!($test: sqlite, postgres, pgbouncer, mysql, redis); };
    ($test:ident: servers) => { test_on!($test: postgres, pgbouncer, mysql, redis); };
    ($test:ident: $($kind:ident),+) => { mod $test { $(test_on!(@ $test $kind);)+ } };
    (@ $test:ident sqlite) => { test_on!(@ $test sqlite Sqlite); };
    (@ $test:ident postgres) => { test_on!(@ $test postgres Postgres ignore); };
    (@ $test:ident pgbouncer) => { test_on!(@ $test pgbouncer Pgbouncer ignore); };
    (@ $test:ident mysql) => { test_on!(@ $test mysql Mysql ignore); };
    (@ $test:ident redis) => { test_on!(@ $test redis Redis ignore); };
    (@ $test:ident $name:ident $kind:ident $($ignore:ident)?) => {
        #[tokio::test]
        $(#[$ignore = "needs scripts/test-servers"])?
        async fn $name() {
            super::$test($crate::support::Kind::$kind).await;
        }
    };
}

/// Asks until there is an answer.
pub(crate) async fn until<T>(what: &str, mut ask: impl AsyncFnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(answer) = ask().await {
            return answer;
        }
        assert!(started.elapsed() < PATIENCE, "gave up waiting until {what}");
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

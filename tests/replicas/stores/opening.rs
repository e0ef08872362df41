//! From a URL, from the application's pool, and over TLS.

use std::thread;

use scheduling::store::sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use scheduling::store::sqlx::{self, Executor, pool::PoolOptions};
use scheduling::store::{DatabaseStore, Store, connect, redis};

use super::{assert_works, version};
use crate::support::{Database, Kind, server_file};

fn new_runtime() -> tokio::runtime::Runtime {
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap()
}

test_on!(works_when_earlier_runtimes_are_blocked_or_gone: all);
async fn works_when_earlier_runtimes_are_blocked_or_gone(kind: Kind) {
    let database = Database::new(kind).await;
    let (app, store) = (&database.name, database.store().await);
    assert_works(&store, app, "on the test's runtime").await;
    // The test's runtime is blocked throughout.
    thread::scope(|scope| {
        scope.spawn(|| {
            new_runtime().block_on(assert_works(&store, app, "on one that ends"));
            let from_plain_code = connect(&database.url).wait().unwrap();
            new_runtime().block_on(assert_works(
                &from_plain_code,
                app,
                "connected without tokio",
            ));
        });
    });
    assert_works(&store, app, "back again").await;
}

test_on!(works_while_the_applications_pool_is_exhausted: sqlite, postgres, pgbouncer, mysql);
async fn works_while_the_applications_pool_is_exhausted(kind: Kind) {
    async fn exhaust<DB: sqlx::Database>(url: &str) -> (DatabaseStore, Box<dyn Send>)
    where
        DatabaseStore: for<'a> From<&'a sqlx::Pool<DB>>,
    {
        let pool = PoolOptions::<DB>::new()
            .max_connections(1)
            .connect(url)
            .await
            .unwrap();
        (
            DatabaseStore::from(&pool),
            Box::new(pool.acquire().await.unwrap()),
        )
    }
    let database = Database::new(kind).await;
    let (store, _only_connection) = match kind {
        Kind::Sqlite => exhaust::<sqlx::Sqlite>(&format!("{}?mode=rwc", database.url)).await,
        Kind::Mysql => exhaust::<sqlx::MySql>(&database.url).await,
        _ => exhaust::<sqlx::Postgres>(&database.url).await,
    };
    assert_works(&store, "shop", "job").await;
    assert_eq!(
        version(&database.store().await, "shop", "job").await,
        Some(1)
    );
}

#[tokio::test]
#[ignore = "needs scripts/test-servers"]
async fn follows_the_pools_hook_and_its_renewed_password() {
    let database = Database::new(Kind::Postgres).await;
    database.sql("CREATE SCHEMA jobs").await;
    let options: PgConnectOptions = database.url.parse().unwrap();
    let pool = PgPoolOptions::new()
        .after_connect(|connection, _| {
            Box::pin(async { connection.execute("SET search_path = jobs").await.map(drop) })
        })
        .connect_lazy_with(options.clone().password("expired"));
    let store = DatabaseStore::from(&pool);
    assert!(
        store
            .read("shop", &[])
            .await
            .unwrap_err()
            .to_string()
            .contains("password authentication failed")
    );

    pool.set_connect_options(options);
    assert_works(&store, "shop", "job").await;
    database.sql("SELECT FROM jobs.scheduling_records").await;
}

test_on!(tls_verifies_the_server: postgres, mysql);
async fn tls_verifies_the_server(kind: Kind) {
    let database = Database::new(kind).await;
    let mode = if kind == Kind::Mysql {
        "ssl-mode=verify_identity"
    } else {
        "sslmode=verify-full"
    };
    let trust = format!("ssl-ca={}", server_file("ca.crt").display());

    let store = connect(format!("{}?{mode}&{trust}", database.tls_url()))
        .await
        .unwrap();
    assert_works(&store, "shop", "job").await;

    let stranger = connect(format!("{}?{mode}", database.tls_url()))
        .await
        .unwrap_err()
        .to_string();
    assert!(stranger.contains("UnknownIssuer"), "{stranger}");
    let misnamed = connect(format!("{}?{mode}&{trust}", database.url))
        .await
        .unwrap_err()
        .to_string();
    assert!(misnamed.contains("not valid for name"), "{misnamed}");
}

#[tokio::test]
#[ignore = "needs scripts/test-servers"]
async fn redis_tls_verifies_the_server() {
    let database = Database::new(Kind::Redis).await;
    let root_cert = Some(std::fs::read(server_file("ca.crt")).unwrap());
    let certificates = redis::TlsCertificates {
        client_tls: None,
        root_cert,
    };
    let client = redis::Client::build_with_tls(database.tls_url(), certificates).unwrap();
    assert_works(&DatabaseStore::from(&client), &database.name, "job").await;

    let stranger = connect(database.tls_url()).await.unwrap_err().to_string();
    assert!(stranger.contains("UnknownIssuer"), "{stranger}");
}

#[test]
fn a_url_that_cannot_serve_says_why() {
    let folder = tempfile::tempdir().unwrap();
    let text = folder.path().join("notes.txt");
    std::fs::write(&text, "These are somebody's notes, and no database.").unwrap();
    for (url, cause) in [
        ("", "must start with `sqlite:`"),
        ("jobs.db", "must start with `sqlite:`"),
        ("sqlite:", "names no file"),
        ("sqlite::memory:", "MemoryStore"),
        ("sqlite:jobs.db?mode=memory", "MemoryStore"),
        ("sqlite:jobs.db?journal=wal", "`journal`"),
        (
            &format!("sqlite:{}/absent/jobs.db", folder.path().display()),
            "absent/jobs.db",
        ),
        (&format!("sqlite:{}", text.display()), "not a database"),
    ] {
        let error = connect(url).wait().expect_err(url).to_string();
        assert!(error.contains(cause), "{url}: {error}");
    }
    assert!(
        std::fs::read_to_string(text)
            .unwrap()
            .starts_with("These are")
    );
}

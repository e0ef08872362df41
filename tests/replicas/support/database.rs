//! A place of its own for each test, on SQLite or on a server of `scripts/test-servers`.

use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::process::Command;

use scheduling::store::sqlx::{self, AssertSqlSafe, Connection, Executor};
use scheduling::store::{DatabaseStore, connect};
use tempfile::TempDir;

/// That of every server.
pub(crate) const PASSWORD: &str = "throwaway-secret";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Sqlite,
    Postgres,
    Pgbouncer,
    Mysql,
    Redis,
}

impl Kind {
    fn server(self) -> String {
        match self {
            Self::Pgbouncer => "postgres".to_owned(),
            other => format!("{other:?}").to_lowercase(),
        }
    }
}

pub(crate) struct Database {
    kind: Kind,
    pub(crate) url: String,
    /// The database's name. Tests use it as the application's too, which keeps them apart on Redis.
    pub(crate) name: String,
    _folder: TempDir,
    /// Shared by the tests that use a server, and held alone by one that crashes it.
    _server_lock: Option<File>,
}

impl Database {
    pub(crate) async fn new(kind: Kind) -> Self {
        Self::make(kind, File::lock_shared).await
    }

    /// One whose server may be crashed.
    pub(crate) async fn alone(kind: Kind) -> Self {
        Self::make(kind, File::lock).await
    }

    async fn make(kind: Kind, lock: fn(&File) -> std::io::Result<()>) -> Self {
        let name = format!("t{:016x}", RandomState::new().hash_one(()));
        let folder = TempDir::new().unwrap();
        let (url, server_lock) = if kind == Kind::Sqlite {
            (format!("sqlite:{}/jobs.db", folder.path().display()), None)
        } else {
            let file = File::create(server_file(&format!("{}.lock", kind.server()))).unwrap();
            lock(&file).unwrap();
            (variable(&format!("{kind:?}")), Some(file))
        };
        let mut database = Self {
            kind,
            url,
            name,
            _folder: folder,
            _server_lock: server_lock,
        };
        if !matches!(kind, Kind::Sqlite | Kind::Redis) {
            // pgbouncer pauses for a moment after its server has crashed.
            let create = format!("CREATE DATABASE {}", database.name);
            super::until("a database is made", async || {
                database.try_sql(&create).await.ok()
            })
            .await;
            database.url = format!(
                "{}/{}",
                database.url.rsplit_once('/').unwrap().0,
                database.name
            );
        }
        database
    }

    pub(crate) async fn store(&self) -> DatabaseStore {
        connect(&self.url).await.unwrap()
    }

    pub(crate) async fn sql(&self, sql: &str) {
        self.try_sql(sql).await.expect(sql);
    }

    /// Runs `sql` in a session that stays open until the result is dropped.
    pub(crate) async fn try_sql(&self, sql: &str) -> Result<Box<dyn Send>, sqlx::Error> {
        let sql = AssertSqlSafe(sql);
        macro_rules! session {
            ($connection:ty, $url:expr) => {{
                let mut connection = <$connection>::connect($url).await?;
                connection.execute(sql).await?;
                Ok(Box::new(connection))
            }};
        }
        match self.kind {
            Kind::Sqlite => session!(sqlx::SqliteConnection, &format!("{}?mode=rwc", self.url)),
            Kind::Postgres | Kind::Pgbouncer => session!(sqlx::PgConnection, &self.url),
            Kind::Mysql => session!(sqlx::MySqlConnection, &self.url),
            Kind::Redis => panic!("Redis has no SQL"),
        }
    }

    /// The URL by the name in the server's certificate, and for Redis on its TLS port.
    pub(crate) fn tls_url(&self) -> String {
        match self.kind {
            Kind::Redis => variable("redis_tls"),
            _ => self.url.replace("127.0.0.1", "localhost"),
        }
    }

    /// Kills the server, and returns when it is up again.
    pub(crate) fn crash(&self) {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/test-servers");
        assert!(
            Command::new(script)
                .args(["--crash", &self.kind.server()])
                .status()
                .unwrap()
                .success()
        );
    }
}

pub(crate) fn server_file(name: &str) -> PathBuf {
    PathBuf::from(variable("servers")).join(name)
}

fn variable(name: &str) -> String {
    let name = format!("SCHEDULING_TEST_{}", name.to_uppercase());
    std::env::var(&name).unwrap_or_else(|_| panic!("{name} is not set: run scripts/test-servers"))
}

//! Who makes the table, and when.

use scheduling::store::connect;

use super::assert_works;
use crate::support::{Database, Kind, PASSWORD};

/// The SQL that the manual gives for this database.
fn documented_sql(kind: Kind) -> &'static str {
    let (heading, source) = match kind {
        Kind::Sqlite => (
            "SQLite:",
            include_str!("../../../scheduling-store/src/sql/sqlite.sql"),
        ),
        Kind::Mysql => (
            "MySQL and MariaDB:",
            include_str!("../../../scheduling-store/src/sql/mysql.sql"),
        ),
        _ => (
            "PostgreSQL:",
            include_str!("../../../scheduling-store/src/sql/postgres.sql"),
        ),
    };
    let manual = include_str!("../../../docs/stores.md");
    let (_, rest) = manual
        .split_once(&format!("{heading}\n\n```sql\n"))
        .unwrap();
    let (sql, _) = rest.split_once("```").unwrap();
    assert!(
        sql.starts_with(source),
        "the manual's SQL is not the store's:\n{sql}"
    );
    sql
}

#[test]
fn the_manual_has_the_sql_that_the_stores_run() {
    for kind in [Kind::Sqlite, Kind::Postgres, Kind::Mysql] {
        documented_sql(kind);
    }
}

test_on!(replicas_that_start_together_all_find_the_table: sqlite, postgres, pgbouncer, mysql);
async fn replicas_that_start_together_all_find_the_table(kind: Kind) {
    for _ in 0..3 {
        let database = Database::new(kind).await;
        let starting: Vec<_> = (0..6).map(|_| connect(&database.url)).collect();
        for (replica, store) in starting.into_iter().enumerate() {
            assert_works(&store.await.unwrap(), "shop", &replica.to_string()).await;
        }
    }
}

test_on!(a_user_who_may_not_run_ddl_needs_only_the_manuals_sql: postgres, mysql);
async fn a_user_who_may_not_run_ddl_needs_only_the_manuals_sql(kind: Kind) {
    let database = Database::new(kind).await;
    let user = &database.name;
    let make_user = match kind {
        Kind::Mysql => format!(
            "CREATE USER {user} IDENTIFIED BY '{PASSWORD}'; GRANT SELECT ON {user}.* TO {user}"
        ),
        _ => format!(
            "CREATE USER {user} PASSWORD '{PASSWORD}'; REVOKE CREATE ON SCHEMA public FROM PUBLIC"
        ),
    };
    database.sql(&make_user).await;
    let url = database
        .url
        .replace("//postgres:", &format!("//{user}:"))
        .replace("//admin:", &format!("//{user}:"));

    let refusal = connect(&url).await.unwrap_err().to_string();
    assert!(
        refusal.contains("denied") && refusal.contains("CREATE TABLE IF NOT EXISTS"),
        "{refusal}"
    );

    database
        .sql(&documented_sql(kind).replace("TO shop", &format!("TO {user}")))
        .await;
    assert_works(&connect(&url).await.unwrap(), "shop", "job").await;
}

#[tokio::test]
async fn only_a_new_sqlite_file_gets_a_write_ahead_log() {
    let (new, existing) = (
        Database::new(Kind::Sqlite).await,
        Database::new(Kind::Sqlite).await,
    );
    existing.sql("CREATE TABLE invoices (id)").await;
    // Byte 18 of the header is 2 with a write-ahead log, and 1 without.
    for (database, format) in [(new, 2), (existing, 1)] {
        assert_works(&database.store().await, "shop", "job").await;
        assert_eq!(
            std::fs::read(database.url.trim_start_matches("sqlite:")).unwrap()[18],
            format
        );
    }
}

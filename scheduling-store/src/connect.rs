//! From a URL to a store that is known to work.

use std::time::Duration;

use scheduling_runtime::Pending;
use scheduling_runtime::store::Store;

use crate::database::DatabaseStore;
use crate::error::ConnectError;
use crate::url;

const PATIENCE: Duration = Duration::from_secs(30);

/// Opens the database at `url`, and makes its table if there is none.
///
/// | feature | URL |
/// |---|---|
/// | `sqlite` | `sqlite:jobs.db` |
/// | `postgres` | `postgres://user:password@host/database` |
/// | `mysql` | `mysql://user:password@host/database`, also for MariaDB |
/// | `redis` | `redis://:password@host`, or `rediss://` for TLS |
///
/// ```no_run
/// # fn main() -> Result<(), scheduling::BoxError> {
/// // In async code, `.await` takes the place of `.wait()`.
/// let store = scheduling::store::connect("postgres://shop@localhost/shop").wait()?;
/// # Ok(()) }
/// ```
///
/// # Errors
///
/// If the URL is invalid or its feature is off, the database refuses or takes over 30 seconds to
/// answer, or the table is missing and can't be made.
pub fn connect(url: impl AsRef<str>) -> Pending<Result<DatabaseStore, ConnectError>> {
    let url = url.as_ref().to_owned();
    Pending::spawn(async move {
        // A twin takes the test, so that its connection closes with the runtime that polls this.
        let twin = open(&url, OPENERS)?;
        let key = ["connect".to_owned()];
        tokio::time::timeout(PATIENCE, twin.read("scheduling", &key))
            .await
            .map_err(|_| ConnectError::new(format!("{}: no answer in {PATIENCE:?}", twin.label())))?
            .map_err(ConnectError::new)?;
        open(&url, OPENERS)
    })
}

type Opener = fn(&str) -> Result<DatabaseStore, ConnectError>;

const OPENERS: &[(&str, Opener)] = &[
    #[cfg(feature = "mysql")]
    ("mysql", crate::sql::mysql::open),
    #[cfg(feature = "postgres")]
    ("postgres", crate::sql::postgres::open),
    #[cfg(feature = "redis")]
    ("redis", crate::redis_driver::open),
    #[cfg(feature = "sqlite")]
    ("sqlite", crate::sql::sqlite::open),
];

fn open(url: &str, openers: &[(&str, Opener)]) -> Result<DatabaseStore, ConnectError> {
    let (url::Kind { feature, .. }, url) = url::parse(url)?;
    let (_, open) = openers
        .iter()
        .find(|(name, _)| name == feature)
        .ok_or_else(|| {
            ConnectError::new(format!(
                "this store URL needs the `{feature}` feature: \
             run `cargo add scheduling-framework --features {feature}`"
            ))
        })?;
    open(&url)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_url_whose_feature_is_off_names_the_feature() {
        for (url, advice) in [
            ("sqlite:jobs.db", "--features sqlite"),
            ("postgresql://u:hunter2@db/shop", "--features postgres"),
            ("mariadb://u:hunter2@db/shop", "--features mysql"),
            ("rediss://:hunter2@cache", "--features redis"),
        ] {
            let error = super::open(url, &[]).unwrap_err().to_string();
            assert!(
                error.contains(advice) && !error.contains("hunter2"),
                "{error}"
            );
        }
    }
}

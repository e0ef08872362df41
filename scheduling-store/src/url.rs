//! Finds the database that a URL names, and refuses a URL that its driver would misread.
//!
//! No message quotes text that could be part of a password.

use crate::error::ConnectError;

/// A kind of database, as URLs and features name it.
pub(crate) struct Kind {
    pub(crate) feature: &'static str,
    schemes: &'static [&'static str],
    /// What the driver reads. It would ignore any other parameter, even one that asks for TLS, and
    /// may log its value. `None` where the URL is a path, whose parameters the driver checks.
    parameters: Option<&'static str>,
}

static KINDS: [Kind; 4] = [
    Kind {
        feature: "sqlite",
        schemes: &["sqlite"],
        parameters: None,
    },
    Kind {
        feature: "postgres",
        schemes: &["postgres", "postgresql"],
        parameters: Some(
            "sslmode ssl-mode sslrootcert ssl-root-cert ssl-ca sslcert ssl-cert sslkey ssl-key host \
             hostaddr port dbname user password application_name options statement-cache-capacity",
        ),
    },
    Kind {
        feature: "mysql",
        schemes: &["mysql", "mariadb"],
        parameters: Some(
            "ssl-mode sslmode ssl-ca sslca ssl-cert sslcert ssl-key sslkey tls-sni-servername socket \
             charset collation timezone time-zone statement-cache-capacity",
        ),
    },
    Kind {
        feature: "redis",
        schemes: &[
            "redis",
            "rediss",
            "valkey",
            "valkeys",
            "redis+unix",
            "valkey+unix",
        ],
        parameters: Some("protocol"),
    },
];

/// A Redis socket's URL has no other place for these.
const REDIS_SOCKET_PARAMETERS: &str = "db user pass protocol";

const ENCODING_HINT: &str =
    "in a password, write `/` as %2F, `?` as %3F, `#` as %23 and `@` as %40";

/// The URL's kind, and the URL as its driver reads it.
pub(crate) fn parse(url: &str) -> Result<(&'static Kind, String), ConnectError> {
    let url = url.trim_start_matches('\u{feff}').trim();
    let url = url.strip_prefix("jdbc:").unwrap_or(url);
    let (scheme, rest) = url.split_once(':').unwrap_or_default();
    let scheme = scheme.to_ascii_lowercase();
    let kind = KINDS.iter().find(|kind| kind.schemes.contains(&&*scheme)).ok_or_else(|| {
        ConnectError::bad_url(
            "it must start with `sqlite:`, `postgres://`, `mysql://`, `redis://` or `rediss://`",
        )
    })?;
    match kind.parameters {
        Some(_) if scheme.ends_with("+unix") => check_server(rest, REDIS_SOCKET_PARAMETERS),
        Some(known) => check_server(rest, known),
        None => Ok(()),
    }
    .map_err(ConnectError::bad_url)?;
    Ok((kind, format!("{scheme}:{rest}")))
}

/// Checks what follows the scheme in a server's URL.
fn check_server(rest: &str, known: &str) -> Result<(), String> {
    let rest = rest
        .strip_prefix("//")
        .ok_or("`//` must follow the scheme")?;
    let (location, query) = rest.split_once('?').unwrap_or((rest, ""));
    let (_, path) = location.split_once('/').unwrap_or_default();
    let is_known = |name: &str| {
        known
            .split(' ')
            .any(|known| known == name || (known == "options" && name.starts_with("options[")))
    };
    let unknown = query
        .split('&')
        .map(|pair| pair.split_once('=').map_or(pair, |(name, _)| name))
        .find(|name| !name.is_empty() && !is_known(name));

    // A bare `/`, `?` or `#` in a password ends the host early, and the rest of it would be sent
    // to the wrong server as a database name, or quoted in an error.
    if rest.contains('#') || path.contains('@') || (unknown.is_some() && query.contains('@')) {
        return Err(format!("it has a misplaced `@` or `#`; {ENCODING_HINT}"));
    }
    let Some(unknown) = unknown else {
        return Ok(());
    };
    let known = known.replace(' ', ", ");
    if query.split('&').any(|pair| pair.starts_with("pass")) {
        return Err(format!(
            "it has an unknown parameter, or a password whose `&` is not written as %26; \
             the known ones are: {known}"
        ));
    }
    Err(format!(
        "parameter `{unknown}` is not supported; remove it, or use one of: {known}"
    ))
}

#[cfg(test)]
mod tests {
    use super::parse;

    fn refusal(url: &str) -> String {
        parse(url).err().expect(url).to_string()
    }

    #[test]
    fn a_url_as_people_save_it_is_the_clean_one() {
        for url in [
            "postgresql://u:p@db/shop",
            " postgresql://u:p@db/shop\r\n",
            "\u{feff}PostgreSQL://u:p@db/shop",
            "jdbc:postgresql://u:p@db/shop",
        ] {
            let (kind, clean) = parse(url).unwrap();
            assert_eq!(
                (kind.feature, &*clean),
                ("postgres", "postgresql://u:p@db/shop")
            );
        }
    }

    #[test]
    fn every_form_that_a_driver_reads_is_accepted() {
        for (url, feature) in [
            ("sqlite:a@b#c.db", "sqlite"),
            (
                "postgres://db/shop?user=me@corp&password=p%26q&options[search_path]=jobs",
                "postgres",
            ),
            ("postgres:///shop?host=/run/postgresql", "postgres"),
            (
                "mariadb://u:p@ss@[::1]:3306/shop?ssl-mode=required",
                "mysql",
            ),
            ("rediss://:p@cache/2", "redis"),
            ("redis+unix:///run/redis.sock?db=2&pass=p", "redis"),
        ] {
            assert_eq!(parse(url).expect(url).0.feature, feature);
        }
    }

    #[test]
    fn a_parameter_that_the_driver_would_ignore_is_named() {
        assert!(refusal("mysql://db/shop?useSSL=true").contains("`useSSL` is not supported"));
        assert!(refusal("redis://cache?db=2").contains("`db` is not supported"));
    }

    #[test]
    fn no_refusal_quotes_a_password() {
        for url in [
            "hunter2",
            "hunter2:hunter2@db",
            "postgres:u:hunter2@db",
            "postgres://u:12/hunter2@db/shop",
            "postgres://u:12?hunter2@db/shop",
            "postgres://u:12?hunter2=x&y@db/shop",
            "mysql://u:p@ss/hunter2@db/shop",
            "redis://:12#hunter2@cache",
            "postgres://db/shop?password=a&hunter2",
            "postgres://db/shop?sslpassword=hunter2",
        ] {
            assert!(!refusal(url).contains("hunter2"), "{url}");
        }
    }
}

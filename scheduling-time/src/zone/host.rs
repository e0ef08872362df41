//! Finds the zone that the host is set to.

use std::path::Path;

use jiff::tz::TimeZone;

use super::names::{self, Found};
use super::{MAX_BYTES, ZoneRules};
use crate::error::ParseError;
use crate::text::tidy;

const LOCALTIME: &str = "/etc/localtime";

pub(super) fn find(rules: ZoneRules) -> Result<Found, ParseError> {
    let Some(variable) = std::env::var_os("TZ") else {
        return match TimeZone::try_system() {
            Ok(time_zone) => Ok(under_rules(time_zone, LOCALTIME, rules)),
            Err(_) if cfg!(unix) && !Path::new(LOCALTIME).exists() => Ok(names::utc()),
            Err(error) => Err(ParseError::new(format!(
                "can't read the host's zone ({error}); name one, as in TZ=Europe/Warsaw"
            ))),
        };
    };
    let variable = variable.to_string_lossy();
    let variable = tidy(&variable, "TZ variable", MAX_BYTES)?;
    let name = variable.strip_prefix(':').unwrap_or(&variable);
    if name.is_empty() {
        return Ok(names::utc());
    }
    if let Some(found) = names::in_database(name, rules) {
        return Ok(found);
    }
    // What is left is a path or a POSIX rule, in which `GMT+8` lies west of Greenwich.
    match TimeZone::try_system() {
        Ok(time_zone) if !time_zone.is_unknown() => Ok(under_rules(time_zone, &variable, rules)),
        _ => Err(ParseError::new(format!(
            "the TZ variable holds an {}",
            names::unknown(name, rules)
        ))),
    }
}

/// A zone with no IANA name keeps the host's rules, and is named for where they came from.
fn under_rules(time_zone: TimeZone, source: &str, rules: ZoneRules) -> Found {
    time_zone
        .iana_name()
        .and_then(|name| names::in_database(name, rules))
        .unwrap_or_else(|| (format!("TZ={source}"), time_zone))
}

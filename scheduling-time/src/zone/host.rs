//! Finds the zone that the host is set to.

use std::path::Path;

use jiff::Timestamp;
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
        .filter(|(_, named)| !is_mislabelled(&time_zone, named))
        .unwrap_or_else(|| (format!("TZ={source}"), time_zone))
}

/// Mounting a host's `/etc/localtime` into a container follows the image's link, and so puts the
/// host's rules in a file named `Etc/UTC`. A zone that never changes can't just be out of date.
fn is_mislabelled(host: &TimeZone, named: &TimeZone) -> bool {
    let now = Timestamp::now();
    named.preceding(now).next().is_none() && host.to_offset(now) != named.to_offset(now)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A version 1 TZif file (RFC 8536) with one offset and no clock changes.
    fn zone_file(name: &str, offset: i32) -> TimeZone {
        let mut file = b"TZif".to_vec();
        file.resize(36, 0);
        file.extend([1, 4, offset].map(i32::to_be_bytes).as_flattened());
        file.extend(b"\0\0ABC\0");
        TimeZone::tzif(name, &file).unwrap()
    }

    #[test]
    fn a_file_is_trusted_over_its_name_only_if_the_name_cannot_be_right() {
        for (name, offset, expected) in [
            ("Etc/UTC", 0, ("Etc/UTC", 0)),
            ("Etc/UTC", 3600, ("TZ=/etc/localtime", 3600)),
            ("Asia/Tokyo", 3600, ("Asia/Tokyo", 32_400)),
        ] {
            let (name, rules) = under_rules(zone_file(name, offset), LOCALTIME, ZoneRules::Bundled);
            assert_eq!(
                (&*name, rules.to_offset(Timestamp::UNIX_EPOCH).seconds()),
                expected
            );
        }
    }
}

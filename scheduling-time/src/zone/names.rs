//! Reads the name of a zone.

use jiff::tz::{Offset, TimeZone, TimeZoneDatabase};

use super::ZoneRules;
use crate::error::ParseError;
use crate::suggest::did_you_mean;
use crate::text::{number, strip_prefix_any_case};

/// A zone's canonical name, and its rules.
pub(super) type Found = (String, TimeZone);

/// The widest offset that Java's `ZoneOffset` allows.
const MAX_FIXED_SECONDS: u32 = 18 * 3600;

pub(super) fn find(name: &str, rules: ZoneRules) -> Result<Found, ParseError> {
    let prefixes = ["UTC", "GMT", "UT"].into_iter();
    let unprefixed = prefixes
        .filter_map(|prefix| strip_prefix_any_case(name, prefix))
        .next()
        .map_or(name, str::trim_start);
    if unprefixed.starts_with(['+', '-']) {
        return fixed(unprefixed).ok_or_else(|| {
            ParseError::new(format!(
                "zone `{name}` is not an offset from -18:00 to +18:00; write one like \"+05:30\" or \"GMT-8\""
            ))
        });
    }
    if name.eq_ignore_ascii_case("Z") || name.eq_ignore_ascii_case("UT") {
        return Ok(utc());
    }
    in_database(name, rules).ok_or_else(|| ParseError::new(unknown(name, rules)))
}

pub(super) fn utc() -> Found {
    ("UTC".to_owned(), TimeZone::UTC)
}

pub(super) fn in_database(name: &str, rules: ZoneRules) -> Option<Found> {
    let time_zone = database(rules).get(name).ok()?;
    // jiff's `Etc/Unknown` has no IANA name, and must not pass for UTC.
    Some((time_zone.iana_name()?.to_owned(), time_zone))
}

fn database(rules: ZoneRules) -> TimeZoneDatabase {
    match rules {
        ZoneRules::Bundled => TimeZoneDatabase::bundled(),
        ZoneRules::System => jiff::tz::db().clone(),
    }
}

/// Reads a sign and then `h`, `hh`, `hmm`, `hhmm`, `hhmmss`, `h:mm`, `hh:mm` or `hh:mm:ss`.
fn fixed(offset: &str) -> Option<Found> {
    let (sign, digits) = offset.split_at_checked(1)?;
    let parts: Vec<&str> = match digits.len() {
        _ if digits.contains(':') => digits.split(':').collect(),
        length @ (3 | 4) => vec![digits.get(..length - 2)?, digits.get(length - 2..)?],
        6 => vec![digits.get(..2)?, digits.get(2..4)?, digits.get(4..)?],
        _ => vec![digits],
    };
    let sixtieths = |index: usize| match parts.get(index) {
        Some(part) => number(part).filter(|&value| part.len() == 2 && value < 60),
        None => Some(0),
    };
    if parts.len() > 3 || parts[0].len() > 2 {
        return None;
    }
    let (hours, minutes, seconds) = (number(parts[0])?, sixtieths(1)?, sixtieths(2)?);
    let total = hours * 3600 + minutes * 60 + seconds;
    let name = match (total, seconds) {
        (0, _) => return Some(utc()),
        _ if total > MAX_FIXED_SECONDS => return None,
        (_, 0) => format!("{sign}{hours:02}:{minutes:02}"),
        _ => format!("{sign}{hours:02}:{minutes:02}:{seconds:02}"),
    };
    let east = total.cast_signed() * if sign == "-" { -1 } else { 1 };
    Some((name, TimeZone::fixed(Offset::from_seconds(east).ok()?)))
}

/// The message for a name that the database lacks.
pub(super) fn unknown(name: &str, rules: ZoneRules) -> String {
    const ADVICE: &str = r#"write an IANA name like "Europe/Warsaw", or an offset like "+05:30""#;
    if name.is_empty() {
        return format!("the zone is empty; {ADVICE}");
    }
    match likely_meant(name, rules) {
        Some(meant) => format!("unknown zone `{name}`; did you mean `{meant}`?"),
        None => format!("unknown zone `{name}`; {ADVICE}"),
    }
}

fn likely_meant(name: &str, rules: ZoneRules) -> Option<String> {
    // Abbreviations such as PST, IST and CEST are one letter from zones that lie hours away.
    if name.len() <= 4 && name.ends_with(['T', 't']) {
        return None;
    }
    let database = database(rules);
    let known: Vec<String> = database.available().map(|name| name.to_string()).collect();
    let known = || known.iter().map(String::as_str);
    let same_city = |meant: &str| known().find(|zone| city(zone).eq_ignore_ascii_case(meant));
    same_city(city(name))
        .or_else(|| did_you_mean(name, known()))
        .or_else(|| same_city(did_you_mean(city(name), known().map(city))?))
        .map(str::to_owned)
}

fn city(name: &str) -> &str {
    name.rsplit_once('/').map_or(name, |(_, city)| city)
}

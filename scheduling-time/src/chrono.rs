//! Instants and zones from `chrono` and `chrono-tz`.

use chrono::{DateTime, Utc};
use jiff::Timestamp;

use crate::error::ParseError;
use crate::zone::Zone;

/// The instant of a `chrono::DateTime` in any zone. A leap second counts as the last nanosecond
/// before it.
///
/// # Errors
///
/// The instant is outside the years -9999 to 9999.
///
/// ```
/// let instant = chrono::DateTime::parse_from_rfc3339("2027-01-04T12:00:00+01:00").unwrap();
/// let timestamp = scheduling_time::from_chrono(&instant)?;
/// assert_eq!(timestamp.to_string(), "2027-01-04T11:00:00Z");
/// # Ok::<(), scheduling_time::ParseError>(())
/// ```
pub fn from_chrono<Tz: chrono::TimeZone>(instant: &DateTime<Tz>) -> Result<Timestamp, ParseError> {
    let nanosecond = instant.timestamp_subsec_nanos().min(999_999_999);
    Timestamp::new(instant.timestamp(), nanosecond.cast_signed()).map_err(|_| {
        ParseError::new(format!(
            "instant `{instant:?}` is outside the years -9999 to 9999"
        ))
    })
}

/// An instant as a `chrono::DateTime`.
///
/// ```
/// let instant = scheduling_time::to_chrono("2027-01-04T12:00:00+01:00".parse()?);
/// assert_eq!(instant.to_string(), "2027-01-04 11:00:00 UTC");
/// # Ok::<(), scheduling_time::jiff::Error>(())
/// ```
pub fn to_chrono(instant: Timestamp) -> DateTime<Utc> {
    // chrono reaches 262,000 years each way, so the sum can't overflow.
    DateTime::UNIX_EPOCH
        + chrono::TimeDelta::seconds(instant.as_second())
        + chrono::TimeDelta::nanoseconds(instant.subsec_nanosecond().into())
}

/// Takes only the name: the rules are the bundled ones, which are newer than `chrono-tz`'s.
///
/// Fails if the bundled database no longer has that name.
///
/// ```
/// let zone = scheduling_time::Zone::try_from(chrono_tz::Europe::Warsaw)?;
/// assert_eq!(zone.to_string(), "Europe/Warsaw");
/// # Ok::<(), scheduling_time::ParseError>(())
/// ```
impl TryFrom<chrono_tz::Tz> for Zone {
    type Error = ParseError;

    fn try_from(zone: chrono_tz::Tz) -> Result<Self, ParseError> {
        zone.name().parse()
    }
}

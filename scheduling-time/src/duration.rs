//! Reads and writes lengths of time.

use std::time::Duration;

use crate::error::ParseError;
use crate::suggest::did_you_mean;
use crate::text::tidy;

const MAX_BYTES: usize = 128;

const SECOND: u128 = 1_000_000_000;
const MINUTE: u128 = 60 * SECOND;
const HOUR: u128 = 60 * MINUTE;
const DAY: u128 = 24 * HOUR;
const WEEK: u128 = 7 * DAY;
const HUNDRED_YEARS: u128 = 36_525 * DAY;

/// Each unit in nanoseconds, largest first, with its symbol and then its other spellings.
const UNITS: [(u128, &[&str]); 8] = [
    (WEEK, &["w", "week", "weeks"]),
    (DAY, &["d", "day", "days"]),
    (HOUR, &["h", "hr", "hrs", "hour", "hours"]),
    (MINUTE, &["m", "min", "mins", "minute", "minutes"]),
    (SECOND, &["s", "sec", "secs", "second", "seconds"]),
    (1_000_000, &["ms", "millis", "millisecond", "milliseconds"]),
    (
        1_000,
        &["us", "µs", "μs", "micros", "microsecond", "microseconds"],
    ),
    (1, &["ns", "nanos", "nanosecond", "nanoseconds"]),
];

const CALENDAR_UNITS: [&str; 8] = ["mo", "month", "months", "y", "yr", "yrs", "year", "years"];
const EXAMPLES: &str = r#""500ms", "5s", "1h 30m", "2d" or "PT48H""#;

/// Reads a duration such as `500ms`, `1h 30m`, `1.5 hours` or ISO 8601's `PT48H`.
///
/// The units are `w`, `d`, `h`, `m`, `s`, `ms`, `us` and `ns`, or their English names. A day is
/// always 24 hours. Zero is allowed, and the maximum is 100 years (`36525d`).
///
/// # Errors
///
/// A number with no unit, a negative duration, months or years, a unit given twice, a fraction of
/// a nanosecond, more than 100 years, or more than 128 bytes of text.
///
/// ```
/// use std::time::Duration;
/// use scheduling_time::parse_duration;
///
/// assert_eq!(parse_duration("1h 30m"), Ok(Duration::from_secs(5400)));
/// assert_eq!(parse_duration("PT0.5S"), Ok(Duration::from_millis(500)));
/// assert!(parse_duration("30").is_err());
/// ```
pub fn parse_duration(text: &str) -> Result<Duration, ParseError> {
    let text = tidy(text, "duration", MAX_BYTES)?;
    let nanos = match text.strip_prefix(['P', 'p']) {
        Some(rest) => iso_8601(&text, rest)?,
        None => with_units(&text)?,
    };
    if nanos > HUNDRED_YEARS {
        return Err(ParseError::new(format!(
            "duration `{text}` is longer than the maximum, 100 years (\"36525d\")"
        )));
    }
    Ok(Duration::from_nanos_u128(nanos))
}

/// Writes a duration exactly, in the form that [`parse_duration`] reads.
///
/// ```
/// use std::time::Duration;
/// use scheduling_time::format_duration;
///
/// assert_eq!(format_duration(Duration::from_secs(5400)), "1h 30m");
/// assert_eq!(format_duration(Duration::from_millis(1500)), "1s 500ms");
/// assert_eq!(format_duration(Duration::ZERO), "0s");
/// ```
pub fn format_duration(duration: Duration) -> String {
    let mut rest = duration.as_nanos();
    if rest == 0 {
        return "0s".to_owned();
    }
    let mut parts = Vec::new();
    for (size, names) in UNITS {
        // "30d" is clearer than "4w 2d".
        if size != WEEK && rest >= size {
            parts.push(format!("{}{}", rest / size, names[0]));
            rest %= size;
        }
    }
    parts.join(" ")
}

fn with_units(text: &str) -> Result<u128, ParseError> {
    let mut sum = Sum::new(text);
    let mut rest = text;
    loop {
        let (amount, after) = split_while(rest, |c| c.is_ascii_digit() || c == '.');
        let (unit, after) = split_while(after.trim_start(), char::is_alphabetic);
        if !is_decimal(amount) || (unit.is_empty() && !after.is_empty()) {
            return Err(malformed(text));
        }
        if unit.is_empty() {
            return Err(ParseError::new(missing_unit(text, amount)));
        }
        sum.add(amount, unit_size(unit).map_err(ParseError::new)?)?;
        if after.is_empty() {
            return Ok(sum.nanos);
        }
        rest = after.strip_prefix(", ").unwrap_or(after.trim_start());
    }
}

fn iso_8601(text: &str, after_p: &str) -> Result<u128, ParseError> {
    let (date, time) = after_p.split_once(['T', 't']).unwrap_or((after_p, ""));
    if after_p.is_empty() || after_p.ends_with(['T', 't']) {
        return Err(malformed(text));
    }
    let mut sum = Sum::new(text);
    for (mut rest, is_time) in [(date, false), (time, true)] {
        while !rest.is_empty() {
            let (amount, after) = split_while(rest, |c| c.is_ascii_digit() || c == '.');
            let mut after = after.chars();
            let size = match (after.next().map(|c| c.to_ascii_uppercase()), is_time) {
                _ if !is_decimal(amount) => return Err(malformed(text)),
                (Some('W'), false) => WEEK,
                (Some('D'), false) => DAY,
                (Some('H'), true) => HOUR,
                (Some('M'), true) => MINUTE,
                (Some('S'), true) => SECOND,
                (Some('Y' | 'M'), false) => {
                    return Err(ParseError::new(format!(
                        "`{text}` counts months or years, which vary in length; \
                         give days (\"P30D\"), or put minutes after a `T` (\"PT{amount}M\")"
                    )));
                }
                (Some('H' | 'S'), false) | (Some('D'), true) => {
                    return Err(ParseError::new(format!(
                        "`{text}` needs a `T` after any days and before any hours, minutes and \
                         seconds, as in \"P1DT12H\" or \"PT30S\""
                    )));
                }
                _ => return Err(malformed(text)),
            };
            sum.add(amount, size)?;
            rest = after.as_str();
        }
    }
    Ok(sum.nanos)
}

/// The total of the terms read so far. It saturates, far above the maximum duration.
struct Sum<'a> {
    text: &'a str,
    nanos: u128,
    last_unit: u128,
}

impl<'a> Sum<'a> {
    fn new(text: &'a str) -> Self {
        Self {
            text,
            nanos: 0,
            last_unit: u128::MAX,
        }
    }

    fn add(&mut self, amount: &str, unit: u128) -> Result<(), ParseError> {
        let text = self.text;
        if unit >= self.last_unit {
            return Err(ParseError::new(format!(
                "duration `{text}` must give each unit once, from the largest to the smallest"
            )));
        }
        self.last_unit = unit;

        let (whole, fraction) = amount.split_once('.').unwrap_or((amount, ""));
        let digit = |byte: u8| u128::from(byte - b'0');
        let whole = whole.bytes().fold(0_u128, |total, byte| {
            total.saturating_mul(10).saturating_add(digit(byte))
        });
        // Working from the last digit keeps the arithmetic exact, however many there are.
        let fraction = fraction.bytes().rev().try_fold(0, |nanos, byte| {
            let tenfold = nanos + digit(byte) * unit;
            tenfold.is_multiple_of(10).then_some(tenfold / 10)
        });
        let fraction = fraction.ok_or_else(|| {
            ParseError::new(format!(
                "duration `{text}` is not a whole number of nanoseconds"
            ))
        })?;
        let term = whole.saturating_mul(unit).saturating_add(fraction);
        self.nanos = self.nanos.saturating_add(term);
        Ok(())
    }
}

fn unit_size(unit: &str) -> Result<u128, String> {
    let is_unit = |name: &&str| name.eq_ignore_ascii_case(unit);
    if unit == "M" {
        return Err("unit `M` could mean minutes or months; write `m` for minutes".to_owned());
    }
    if let Some((size, _)) = UNITS.iter().find(|(_, names)| names.iter().any(is_unit)) {
        return Ok(*size);
    }
    if CALENDAR_UNITS.iter().any(is_unit) {
        return Err(format!(
            "unit `{unit}` varies in length; give days (\"30d\"), or use a cron expression"
        ));
    }
    let names = UNITS.iter().flat_map(|(_, names)| names.iter().copied());
    Err(match did_you_mean(unit, names) {
        Some(name) => format!("unknown unit `{unit}`; did you mean `{name}`?"),
        None => format!("unknown unit `{unit}`; the units are w, d, h, m, s, ms, us and ns"),
    })
}

fn missing_unit(text: &str, amount: &str) -> String {
    if text == amount {
        format!(
            "duration `{text}` has no unit; write \"{text}s\" for seconds or \"{text}ms\" for milliseconds"
        )
    } else {
        format!(
            "`{amount}` in duration `{text}` has no unit; give each number one, as in \"1h 30m\""
        )
    }
}

fn malformed(text: &str) -> ParseError {
    ParseError::new(if text.is_empty() {
        format!("the duration is empty; write one like {EXAMPLES}")
    } else if text.starts_with('-') {
        format!("duration `{text}` is negative; it must be zero or more")
    } else {
        format!("`{text}` is not a duration; write one like {EXAMPLES}")
    })
}

/// Whether a run of digits and dots is a number.
fn is_decimal(amount: &str) -> bool {
    !matches!(amount, "" | ".") && amount.matches('.').count() <= 1
}

fn split_while(text: &str, keep: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !keep(c)).unwrap_or(text.len()))
}

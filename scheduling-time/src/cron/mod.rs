//! Cron expressions in Spring's dialect.
//!
//! Text becomes [`fields::Fields`], the values that each field allows. Those compile to a
//! [`matcher::Matcher`], which searches local time and knows nothing of zones; `firing` maps its
//! answers to instants.

mod bits;
mod calendar;
mod describe;
mod field;
mod fields;
mod firing;
mod matcher;
mod parse;
#[cfg(feature = "chrono")]
mod schedule;

use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::str::FromStr;
use std::sync::Arc;

use jiff::Timestamp;

use self::matcher::Matcher;
use crate::error::ParseError;
use crate::zone::Zone;

/// A cron expression in Spring's dialect: `second minute hour day month weekday`.
///
/// Each field is a list of values, ranges and steps. Both day fields must match, and 0 and 7 are
/// Sunday. `?`, `L`, `L-n`, `nW`, `LW`, `dL`, `d#n` and macros such as `@daily` are understood.
///
/// Parsing refuses an expression that can never fire, a step larger than its field, and text
/// longer than 1,024 bytes. Two values are equal if they are written alike, apart from spacing and
/// letter case. Clones share their data.
///
/// ```
/// use scheduling_time::Cron;
///
/// let cron: Cron = "0 0  18 ? * fri#3".parse()?;
/// assert_eq!(cron.to_string(), "0 0 18 ? * FRI#3");
/// assert!("0 0 0 30 FEB *".parse::<Cron>().is_err());
/// # Ok::<(), scheduling_time::ParseError>(())
/// ```
#[derive(Clone)]
pub struct Cron(Arc<Compiled>);

struct Compiled {
    text: Box<str>,
    text_hash: u64,
    matcher: Matcher,
}

impl Cron {
    fn new(text: String, matcher: Matcher) -> Self {
        let mut hasher = DefaultHasher::new();
        hasher.write(text.as_bytes());
        Self(Arc::new(Compiled {
            text: text.into(),
            text_hash: hasher.finish(),
            matcher,
        }))
    }

    /// The first firing strictly later than `after`, or `None` if there is none before the end of
    /// the year 9999.
    ///
    /// When the clocks change, an expression that matches all 24 hours follows real time. Any
    /// other fires in the first pass of a repeated time only, and once at the end of a gap for
    /// all the times that the gap skipped.
    ///
    /// ```
    /// use scheduling_time::{Cron, Zone};
    ///
    /// // Zurich's clocks jump from 02:00 to 03:00 that night.
    /// let (cron, zone): (Cron, Zone) = ("0 30 2 * * *".parse()?, "Europe/Zurich".parse()?);
    /// let next = cron.next_after("2022-03-27T00:00:00+01:00".parse()?, &zone);
    /// assert_eq!(next, Some("2022-03-27T03:00:00+02:00".parse()?));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn next_after(&self, after: Timestamp, zone: &Zone) -> Option<Timestamp> {
        // Before 1970, `as_second` rounds up.
        let second = after.as_second() - i64::from(after.subsec_nanosecond() < 0);
        let firing = firing::first_from(&self.0.matcher, zone.periods(), second + 1)?;
        Timestamp::from_second(firing).ok()
    }

    /// The schedule in plain English, as a phrase that can follow "runs".
    ///
    /// ```
    /// let cron: scheduling_time::Cron = "0 30 9 LW * *".parse()?;
    /// assert_eq!(cron.describe(), "at 09:30, on the last weekday of the month");
    /// # Ok::<(), scheduling_time::ParseError>(())
    /// ```
    pub fn describe(&self) -> String {
        describe::describe(self.0.matcher.fields())
    }
}

impl FromStr for Cron {
    type Err = ParseError;

    fn from_str(expression: &str) -> Result<Self, ParseError> {
        let (text, matcher) = parse::parse(expression)?;
        Ok(Self::new(text, matcher))
    }
}

impl PartialEq for Cron {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.text == other.0.text
    }
}

impl Eq for Cron {}

impl Hash for Cron {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.text_hash);
    }
}

impl fmt::Display for Cron {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.text)
    }
}

impl fmt::Debug for Cron {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Cron").field(&self.0.text).finish()
    }
}

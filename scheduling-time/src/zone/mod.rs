//! Time zones: finding one by name, and its offset from UTC at any instant.

mod host;
mod names;
mod periods;

use std::collections::BTreeMap;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;
use std::sync::{OnceLock, PoisonError, RwLock};

use jiff::tz::TimeZone;

pub(crate) use self::periods::{MAX_OFFSET, Periods};
use crate::error::ParseError;
use crate::text::tidy;

const MAX_BYTES: usize = 128;

/// Where the rules of named zones come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum ZoneRules {
    /// The IANA database compiled into the program: the same on every machine, and refreshed by
    /// `cargo update`.
    #[default]
    Bundled,
    /// The host's zone files, read once for each zone. A host with none gets the bundled rules.
    System,
}

/// A time zone: an IANA name in any letter case, or a fixed offset such as `+05:30` or `GMT+8`.
///
/// A zone is loaded once and kept for the life of the process, so cloning, comparing and hashing
/// cost as much as for a pointer. Zones are equal if their names and [`ZoneRules`] are.
///
/// ```
/// use scheduling_time::Zone;
///
/// assert_eq!("europe/warsaw".parse::<Zone>()?.to_string(), "Europe/Warsaw");
/// assert_eq!("GMT+8".parse::<Zone>()?.to_string(), "+08:00");
/// # Ok::<(), scheduling_time::ParseError>(())
/// ```
#[derive(Clone)]
pub struct Zone(&'static Loaded);

struct Loaded {
    name: Box<str>,
    periods: Periods,
}

/// The zones loaded so far, by name. Only real zones enter, so it can't grow without bound.
type Shelf = RwLock<BTreeMap<&'static str, Zone>>;

impl Zone {
    /// Coordinated Universal Time.
    pub fn utc() -> Self {
        static UTC: OnceLock<Zone> = OnceLock::new();
        UTC.get_or_init(|| Self::load("UTC", TimeZone::UTC)).clone()
    }

    /// The zone that `TZ` names or, without it, the one that the operating system is set to.
    /// A host with neither, such as an empty container, is in UTC.
    ///
    /// # Errors
    ///
    /// `TZ` is set to an unknown zone, or the host's setting can't be read.
    ///
    /// ```no_run
    /// use scheduling_time::{Zone, ZoneRules};
    ///
    /// println!("this machine is in {}", Zone::host(ZoneRules::Bundled)?);
    /// # Ok::<(), scheduling_time::ParseError>(())
    /// ```
    pub fn host(rules: ZoneRules) -> Result<Self, ParseError> {
        let (name, time_zone) = host::find(rules)?;
        Ok(Self::shared(&name, time_zone, rules))
    }

    /// Like `name.parse()`, which uses the bundled rules, but with a choice of rules.
    ///
    /// # Errors
    ///
    /// The name is unknown or longer than 128 bytes, or the offset is beyond 18 hours.
    ///
    /// ```
    /// use scheduling_time::{Zone, ZoneRules};
    ///
    /// let zone = Zone::with_rules("Asia/Tokyo", ZoneRules::System)?;
    /// assert_eq!(zone.to_string(), "Asia/Tokyo");
    /// # Ok::<(), scheduling_time::ParseError>(())
    /// ```
    pub fn with_rules(name: &str, rules: ZoneRules) -> Result<Self, ParseError> {
        let name = tidy(name, "zone", MAX_BYTES)?;
        if let Some(zone) = Self::already_loaded(&name, rules) {
            return Ok(zone);
        }
        let (name, time_zone) = names::find(&name, rules)?;
        Ok(Self::shared(&name, time_zone, rules))
    }

    /// The zone as jiff knows it, for showing an instant in local time.
    ///
    /// ```
    /// use scheduling_time::{Timestamp, Zone};
    ///
    /// let zone: Zone = "Asia/Tokyo".parse()?;
    /// assert_eq!(zone.time_zone().to_datetime(Timestamp::UNIX_EPOCH).hour(), 9);
    /// # Ok::<(), scheduling_time::ParseError>(())
    /// ```
    pub fn time_zone(&self) -> &TimeZone {
        self.0.periods.time_zone()
    }

    #[inline]
    pub(crate) fn periods(&self) -> &Periods {
        &self.0.periods
    }

    fn shelf(rules: ZoneRules) -> &'static Shelf {
        static SHELVES: [Shelf; 2] = [const { RwLock::new(BTreeMap::new()) }; 2];
        &SHELVES[rules as usize]
    }

    fn already_loaded(name: &str, rules: ZoneRules) -> Option<Self> {
        let shelf = Self::shelf(rules)
            .read()
            .unwrap_or_else(PoisonError::into_inner);
        shelf.get(name).cloned()
    }

    fn shared(name: &str, time_zone: TimeZone, rules: ZoneRules) -> Self {
        let mut shelf = Self::shelf(rules)
            .write()
            .unwrap_or_else(PoisonError::into_inner);
        if let Some(zone) = shelf.get(name) {
            return zone.clone();
        }
        let zone = match name {
            "UTC" => Self::utc(),
            _ => Self::load(name, time_zone),
        };
        shelf.insert(&zone.0.name, zone.clone());
        zone
    }

    fn load(name: &str, time_zone: TimeZone) -> Self {
        Self(Box::leak(Box::new(Loaded {
            name: name.into(),
            periods: Periods::new(time_zone),
        })))
    }
}

impl FromStr for Zone {
    type Err = ParseError;

    fn from_str(name: &str) -> Result<Self, ParseError> {
        Self::with_rules(name, ZoneRules::Bundled)
    }
}

impl PartialEq for Zone {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Zone {}

impl Hash for Zone {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl fmt::Display for Zone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.name)
    }
}

impl fmt::Debug for Zone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Zone").field(&self.0.name).finish()
    }
}

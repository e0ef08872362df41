//! Cron expressions, zones and durations for scheduling-framework.
//!
//! The macros check literals with these parsers at compile time and the runtime reads config with
//! them, so the two always agree.
//!
//! ```
//! use scheduling_time::{Cron, Zone};
//!
//! let cron: Cron = "0 0 12 * * MON-FRI".parse()?;
//! let zone: Zone = "Europe/Warsaw".parse()?;
//! let next = cron.next_after("2027-01-02T00:00:00Z".parse()?, &zone);
//!
//! assert_eq!(next, Some("2027-01-04T12:00:00+01:00".parse()?));
//! assert_eq!(cron.describe(), "at 12:00, on Monday to Friday");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(feature = "chrono")]
mod chrono;
mod cron;
mod duration;
mod error;
mod suggest;
mod text;
mod zone;

pub use jiff;
pub use jiff::Timestamp;

#[cfg(feature = "chrono")]
pub use crate::chrono::{from_chrono, to_chrono};
pub use crate::cron::Cron;
pub use crate::duration::{format_duration, parse_duration};
pub use crate::error::ParseError;
pub use crate::suggest::did_you_mean;
pub use crate::zone::{Zone, ZoneRules};

pub mod placeholder;
pub mod profile;

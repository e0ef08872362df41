//! Config: from a file, the environment or the application, to [`Layer`]s of known keys.
//!
//! Values stay text here, each with the place where it was written. The plan gives them meaning.

mod layer;
mod mistakes;
mod names;
mod outside;
mod tree;

use std::str::FromStr;

use serde_core::{Deserialize, Deserializer};

use crate::error::Error;

pub(crate) use layer::{Layer, Section, Setting, TOP_KEYS};
pub(crate) use mistakes::{Mistakes, near_miss, quoted};
pub(crate) use names::{check_name, name_key, var_key, word_key};
pub(crate) use outside::{Environment, read_file};

/// What `scheduling.toml` would hold, for an application that keeps it elsewhere.
///
/// Parse it from TOML text, or make it a field of the application's own settings, in any format
/// that serde reads and that describes itself (TOML, YAML, JSON). Given to `builder.config`, it
/// takes the place of the file, and the environment still overrides it. `start` checks its keys
/// and values.
///
/// ```
/// use scheduling::Config;
///
/// let config: Config = r#"
///     zone = "Europe/Warsaw"
///
///     [pools.reports]
///     max_size = 16
/// "#
/// .parse()?;
/// let builder = scheduling::runtime::builder().config(config);
/// # Ok::<(), scheduling::BoxError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Config {
    entries: Vec<tree::Entry>,
}

/// Reads TOML. It fails on bad syntax, and on more than 1 MiB.
impl FromStr for Config {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        tree::from_toml(text.as_bytes(), "config").map(|entries| Self { entries })
    }
}

impl<'de> Deserialize<'de> for Config {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        tree::from_serde(deserializer).map(|entries| Self { entries })
    }
}

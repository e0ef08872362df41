//! The config file and the environment.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read};
use std::path::{self, Path, PathBuf};

use super::Config;
use super::layer::TOP_KEYS;
use super::mistakes::Mistakes;
use super::names::{name_key, var_key, word_key};
use super::tree::{self, Entry, MAX_CONFIG_BYTES, Value};
use crate::error::{Error, ErrorKind};
use crate::report::text::one_line;
use crate::sorted::SortedMap;

const DEFAULT_FILE: &str = "scheduling.toml";
const FILE_VARIABLE: &str = "SCHEDULING_CONFIG";

/// The environment at one moment. The default one is empty.
#[derive(Default)]
pub(crate) struct Environment(SortedMap<OsString, OsString>);

impl Environment {
    pub(crate) fn read() -> Self {
        Self(std::env::vars_os().collect())
    }

    /// The value for a placeholder's key.
    pub(crate) fn var(&self, key: &str) -> Option<&OsStr> {
        let get = |name: &str| self.0.get(OsStr::new(name)).map(OsString::as_os_str);
        get(key).or_else(|| get(&var_key(key).to_uppercase()))
    }

    fn file(&self) -> Option<&Path> {
        self.0
            .get(OsStr::new(FILE_VARIABLE))
            .filter(|path| !path.is_empty())
            .map(Path::new)
    }

    /// The warning for an application that gives its own config while a file is named.
    pub(crate) fn unread_file(&self) -> Option<String> {
        let unread = "is set, but no file is read, since the application calls `builder.config`";
        self.file().map(|_| format!("{FILE_VARIABLE} {unread}"))
    }

    /// What the `SCHEDULING__…` variables set.
    pub(crate) fn config(&self, mistakes: &mut Mistakes, warnings: &mut Vec<String>) -> Config {
        let mut entries = Vec::new();
        for (name, value) in self.0.iter() {
            let name = name.to_string_lossy();
            let Some((start, rest)) = name.split_once('_') else {
                continue;
            };
            if !start.eq_ignore_ascii_case("SCHEDULING") {
                continue;
            }
            let place = format!("environment variable {}", one_line(&name));
            match (rest.strip_prefix('_'), value.to_str()) {
                (Some(path), Some(value)) => entries.push(entry(path, value, &place)),
                (Some(_), None) => mistakes.add(place, "its value is not UTF-8"),
                // Others use this prefix too: Kubernetes does, for a service of that name.
                (None, _) if resembles_a_key(rest) => warnings.push(format!(
                    "{place} is not read; put two underscores between its parts, \
                     as in SCHEDULING__JOBS__SEND_MAIL__CRON"
                )),
                (None, _) => {}
            }
        }
        Config { entries }
    }
}

fn resembles_a_key(path: &str) -> bool {
    let path = name_key(path);
    let first_word = path.split('_').next().unwrap_or_default();
    TOP_KEYS.contains(&path.as_str()) || ["jobs", "pools", "vars"].contains(&first_word)
}

/// `JOBS__SEND_MAIL__CRON` as tables in tables. A name may itself hold two underscores.
fn entry(path: &str, text: &str, place: &str) -> Entry {
    let parts = match path.split_once("__") {
        Some((table, rest)) => match rest.rsplit_once("__") {
            Some((name, key)) if word_key(table) != "vars" => vec![table, name, key],
            _ => vec![table, rest],
        },
        None => vec![path],
    };
    let new = |key: &str, value| Entry {
        key: key.to_owned(),
        value,
        place: place.to_owned(),
    };
    let mut inside_out = parts.into_iter().rev();
    let innermost = new(
        inside_out.next().unwrap_or_default(),
        Value::Text(text.to_owned()),
    );
    inside_out.fold(innermost, |inner, key| new(key, Value::Table(vec![inner])))
}

/// Reads the file that was read before; else the one that the environment names; else the default
/// one, if it is there. Its path comes back absolute, since the working directory may change.
pub(crate) fn read_file(
    environment: &Environment,
    read_before: Option<&PathBuf>,
) -> Result<(Config, Option<PathBuf>), Error> {
    let named = environment.file();
    let shown = named.unwrap_or(Path::new(DEFAULT_FILE));
    let path = read_before.map_or(shown, PathBuf::as_path);
    // A link whose target is missing is a mistake, not the absence of config.
    let is_absent = || {
        path.symlink_metadata()
            .is_err_and(|e| e.kind() == io::ErrorKind::NotFound)
    };
    if named.is_none() && read_before.is_none() && is_absent() {
        return Ok((Config::default(), None));
    }
    let source = one_line(&shown.to_string_lossy());
    let mut bytes = Vec::new();
    let read = |file: File| {
        file.take(MAX_CONFIG_BYTES as u64 + 1)
            .read_to_end(&mut bytes)
    };
    let absolute = File::open(path)
        .and_then(read)
        .and_then(|_| path::absolute(path));
    let absolute = absolute.map_err(|cause| {
        let by = named
            .map(|_| format!(" that {FILE_VARIABLE} names"))
            .unwrap_or_default();
        let message = format!("{source}: can't read the config file{by}: {cause}");
        Error::new(ErrorKind::Invalid, message)
    })?;
    let entries = tree::from_toml(&bytes, &source)?;
    Ok((Config { entries }, Some(absolute)))
}

//! Reads settings: fills in placeholders, parses, and records what is wrong and where.

use std::fmt::Display;
use std::path::PathBuf;

use scheduling_time::placeholder::{PlaceholderError, expand};

use crate::config::{Environment, Layer, Mistakes, Section, Setting, quoted, var_key};
use crate::registry::{Keys, Source};

/// The most bytes in one value, before and after its placeholders are filled in.
const MAX_VALUE_BYTES: usize = 4096;

pub(super) struct Sources {
    /// Config, and then the environment, which overrides it.
    pub(super) layers: [Layer; 2],
    pub(super) environment: Environment,
    /// The file that config came from.
    pub(super) file: Option<PathBuf>,
}

impl Sources {
    pub(super) fn lookup(&self, key: &str) -> Option<String> {
        let in_vars = || {
            let key = var_key(key);
            let setting = self
                .layers
                .iter()
                .rev()
                .find_map(|layer| layer.vars.get(&key))?;
            setting.texts.first().map(|text| text.as_str().into())
        };
        let value = self
            .environment
            .var(key)
            .map(|value| value.to_string_lossy())
            .or_else(in_vars)?;
        // This much is enough to be refused, however often the value is used.
        Some(value[..value.ceil_char_boundary(MAX_VALUE_BYTES + 1)].to_owned())
    }
}

/// An attribute's keys, in the form that config's have.
pub(super) fn attribute(keys: Keys, source: Source) -> Section {
    let setting = |text: &str| Setting {
        texts: vec![text.to_owned()],
        place: source.to_string(),
    };
    keys.iter()
        .map(|&(key, text)| (key, setting(text)))
        .collect()
}

/// Reads the settings of one job, task or pool. What it can't read is `None`, and a mistake.
pub(super) struct Reader<'a> {
    sources: &'a Sources,
    /// Opens each message, as in "job `send_mail`: ".
    owner: String,
    /// False for a job that is switched off, which needs no values for its placeholders.
    pub(super) needs_vars: bool,
    mistakes: &'a mut Mistakes,
}

impl<'a> Reader<'a> {
    pub(super) fn new(sources: &'a Sources, owner: String, mistakes: &'a mut Mistakes) -> Self {
        Self {
            sources,
            owner,
            needs_vars: true,
            mistakes,
        }
    }

    pub(super) fn refuse(&mut self, place: impl Display, cause: impl Display) {
        self.mistakes
            .add(place, format_args!("{}{cause}", self.owner));
    }

    /// The value of a key that takes one.
    pub(super) fn one<T>(
        &mut self,
        section: &Section,
        key: &str,
        parse: impl Fn(&str) -> Result<T, String>,
    ) -> Option<T> {
        let setting = section.get(key)?;
        if setting.texts.len() != 1 {
            self.refuse(
                &setting.place,
                format!("`{key}` takes one value, not a list"),
            );
            return None;
        }
        self.each(section, key, parse)?.pop()
    }

    /// The values of a key that takes one or a list.
    pub(super) fn each<T>(
        &mut self,
        section: &Section,
        key: &str,
        parse: impl Fn(&str) -> Result<T, String>,
    ) -> Option<Vec<T>> {
        let Setting { texts, place } = section.get(key)?;
        let mut values = Vec::new();
        for written in texts {
            let Some(text) = self.fill_in(written, key, place) else {
                continue;
            };
            match parse(&text) {
                Ok(value) => values.push(value),
                Err(cause) if text == *written => self.refuse(place, format!("`{key}`: {cause}")),
                Err(cause) => {
                    self.refuse(place, format!("`{key}`, from {}: {cause}", quoted(written)))
                }
            }
        }
        (values.len() == texts.len()).then_some(values)
    }

    fn fill_in(&mut self, written: &str, key: &str, place: &str) -> Option<String> {
        let fits = |text: &str| text.len() <= MAX_VALUE_BYTES;
        let cause = match fits(written).then(|| expand(written, |key| self.sources.lookup(key))) {
            Some(Ok(text)) if fits(&text) => return Some(text),
            Some(Err(PlaceholderError::Missing(_))) if !self.needs_vars => return None,
            Some(Err(error)) => error.to_string(),
            _ => format!("the value is longer than the limit of {MAX_VALUE_BYTES} bytes"),
        };
        self.refuse(place, format!("`{key}`: {cause}"));
        None
    }
}

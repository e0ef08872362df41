//! The keys that each attribute takes, and the checked settings of one attribute.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use scheduling_time::placeholder::{self, PlaceholderError};
use scheduling_time::{did_you_mean, parse_duration};
use syn::Lit;

use super::value::{Kind, OFF};
use crate::marks::Mark;
use crate::mistakes::{Mistakes, one_of};
use crate::parse::keys::{Pair, pairs};

const KEYS: [(&str, Kind); 16] = [
    ("cron", Kind::Cron),
    ("zone", Kind::Zone),
    ("fixed_rate", Kind::Period),
    ("fixed_delay", Kind::Period),
    ("initial_delay", Kind::Delay),
    ("name", Kind::Name),
    ("pool", Kind::Name),
    ("overlap", Kind::OneOf(&["skip", "wait", "allow"])),
    ("misfire", Kind::OneOf(&["run_once", "skip", "run_all"])),
    ("timeout", Kind::Timeout),
    ("retries", Kind::Count),
    ("backoff", Kind::Backoff),
    ("jitter", Kind::Delay),
    ("profile", Kind::Profile),
    ("scope", Kind::OneOf(&["node", "cluster"])),
    ("on_crash", Kind::OneOf(&["report", "rerun"])),
];

const TASK_KEYS: [&str; 4] = ["pool", "timeout", "retries", "backoff"];

/// What Spring and others call our keys, in lower case and without `_`.
const SYNONYMS: [(&str, &str); 11] = [
    ("retry", "retries"),
    ("fixedratestring", "fixed_rate"),
    ("fixeddelaystring", "fixed_delay"),
    ("initialdelaystring", "initial_delay"),
    ("scheduler", "pool"),
    ("executor", "pool"),
    ("value", "pool"),
    ("timezone", "zone"),
    ("tz", "zone"),
    ("every", "fixed_rate"),
    ("interval", "fixed_rate"),
];

/// One known key with a valid value.
#[derive(Clone)]
pub(crate) struct Setting {
    pub(crate) key: Ident,
    pub(crate) literal: Lit,
    /// The value as it was written, which is what the runtime gets.
    pub(crate) written: String,
    /// The value with each placeholder's default in its place, unless one has no default.
    pub(crate) default: Option<String>,
}

impl Setting {
    pub(crate) fn is(&self, value: &str) -> bool {
        self.default.as_deref() == Some(value)
    }

    pub(crate) fn is_off(&self) -> bool {
        self.default.as_deref().map(str::trim) == Some(OFF)
    }

    /// The key and the value, for a message to underline.
    pub(crate) fn tokens(&self) -> TokenStream {
        let Self { key, literal, .. } = self;
        quote!(#key = #literal)
    }
}

/// Settings, each key at most once. As tokens, they are the runtime's `Keys`.
#[derive(Clone, Default)]
pub(crate) struct Settings(pub(crate) Vec<Setting>);

impl Settings {
    /// Reads one attribute, and leaves out whatever is wrong in it.
    pub(crate) fn read(mark: &Mark, mistakes: &mut Mistakes) -> Self {
        let is_task = mark.attribute == "async_task";
        let bare_key = |value: &str| match parse_duration(value) {
            _ if is_task => "pool",
            Ok(_) => "fixed_rate",
            Err(_) => "cron",
        };
        let keys: Vec<_> = KEYS
            .into_iter()
            .filter(|(key, _)| !is_task || TASK_KEYS.contains(key))
            .collect();
        let mut settings = Self::default();
        for pair in pairs(&mark.content, bare_key, mistakes) {
            let Some(&(key, kind)) = keys.iter().find(|(key, _)| pair.key == key) else {
                let known: Vec<_> = keys.iter().map(|(key, _)| *key).collect();
                mistakes.at(&pair.key, unknown_key(&pair.key.to_string(), &known));
                continue;
            };
            if settings.get(key).is_some() {
                let fix = match kind {
                    Kind::Cron | Kind::Period => "for a second trigger, repeat the attribute",
                    _ => "remove one",
                };
                mistakes.at(&pair.key, format!("`{key}` is given twice; {fix}"));
                continue;
            }
            match check(&pair, kind) {
                Ok(setting) => settings.0.push(setting),
                Err(message) if pair.value.is_empty() => mistakes.at(&pair.key, message),
                Err(message) => mistakes.at(&pair.value, message),
            }
        }
        settings
    }

    /// Reads the `#[async_task]` of a function, if it has one.
    pub(crate) fn of_task(marks: &[&Mark], mistakes: &mut Mistakes) -> Option<Self> {
        let (first, others) = marks.split_first()?;
        for other in others {
            mistakes.at(
                &other.attribute,
                "#[async_task] is given twice; put all its keys in one",
            );
        }
        let before = mistakes.count();
        let settings = Self::read(first, mistakes);
        if let (Some(backoff), None) = (settings.get("backoff"), settings.get("retries"))
            && mistakes.count() == before
        {
            mistakes.at(
                &backoff.key,
                "`backoff` is the delay before a retry; add `retries = 3`, or remove it",
            );
        }
        Some(settings)
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Setting> {
        self.0.iter().find(|setting| setting.key == key)
    }
}

impl ToTokens for Settings {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let keys = self.0.iter().map(|setting| setting.key.to_string());
        let values = self.0.iter().map(|setting| &setting.written);
        tokens.extend(quote!(&[#((#keys, #values)),*]));
    }
}

fn unknown_key(written: &str, known: &[&'static str]) -> String {
    let folded = written.replace('_', "").to_lowercase();
    let synonym = SYNONYMS
        .iter()
        .find(|(word, key)| *word == folded && known.contains(key));
    let likely = synonym.map(|(_, key)| *key);
    let fix = if folded == "timeunit" {
        "write the unit in the value, as in \"5s\"".to_owned()
    } else if KEYS.iter().any(|(key, _)| *key == written) {
        format!(
            "it belongs to #[scheduled], and #[async_task] takes {}",
            one_of(known)
        )
    } else if let Some(key) = likely.or_else(|| did_you_mean(written, known.iter().copied())) {
        format!("did you mean `{key}`?")
    } else {
        format!("expected {}", one_of(known))
    };
    format!("unknown key `{written}`; {fix}")
}

fn check(pair: &Pair, kind: Kind) -> Result<Setting, String> {
    let key = pair.key.to_string();
    let example = format!("`{key} = {}`", kind.example());
    let literal: Lit = syn::parse2(pair.value.clone()).map_err(|_| match pair.value.is_empty() {
        true => format!("`{key}` needs a value, as in {example}"),
        false => format!(
            "`{key}` takes a literal, as in {example}; for a value that is known only at start, \
             write \"${{KEY:default}}\""
        ),
    })?;
    let written = match (&literal, kind) {
        (Lit::Str(text), _) if text.suffix().is_empty() => text.value(),
        (Lit::Int(number), Kind::Count) => number.base10_digits().to_owned(),
        (Lit::Int(number), Kind::Period | Kind::Timeout | Kind::Delay | Kind::Backoff) => {
            let (digits, unit) = (number.base10_digits(), number.suffix());
            return Err(match parse_duration(&format!("{digits}{unit}")) {
                Ok(_) => format!("a duration is a string: `{key} = \"{digits}{unit}\"`"),
                Err(_) => format!(
                    "a duration is a string with a unit: \"{digits}ms\", as Spring reads it, or \"{digits}s\""
                ),
            });
        }
        (_, Kind::Count) => return Err(format!("`{key}` takes a whole number, as in {example}")),
        _ => return Err(format!("`{key}` takes a string, as in {example}")),
    };
    let default = match placeholder::expand(&written, |_| None) {
        Ok(default) => Some(default),
        Err(PlaceholderError::Missing(_)) => None,
        Err(malformed) => return Err(malformed.to_string()),
    };
    if let Some(default) = &default {
        kind.check(&key, default)?;
    }
    Ok(Setting {
        key: pair.key.clone(),
        literal,
        written,
        default,
    })
}

//! One source of config, with its keys checked and in our spelling.

use super::Config;
use super::mistakes::{Mistakes, near_miss, quoted};
use super::names::{check_name, name_key, var_key, word_key};
use super::tree::{Entry, Value};
use crate::sorted::SortedMap;

#[rustfmt::skip]
pub(crate) const TOP_KEYS: &[&str] = &[
    "zone", "zone_rules", "profiles", "shutdown_timeout", "lease", "jobs", "pools", "vars",
];
#[rustfmt::skip]
const JOB_KEYS: &[&str] = &[
    "enabled", "cron", "zone", "fixed_rate", "fixed_delay", "initial_delay", "name", "pool",
    "overlap", "misfire", "timeout", "retries", "backoff", "jitter", "profile", "scope", "on_crash",
];
#[rustfmt::skip]
const POOL_KEYS: &[&str] = &[
    "max_size", "core_size", "keep_alive", "growth", "queue_capacity", "when_full",
    "thread_name_prefix", "stack_size", "priority",
];

/// The most items in a list.
const MAX_ITEMS: usize = 256;

/// The value of one key. A list of one is the same as its item.
#[derive(Clone, Debug)]
pub(crate) struct Setting {
    pub(crate) texts: Vec<String>,
    pub(crate) place: String,
}

/// The keys of one job, one pool, one attribute, or the top of config.
pub(crate) type Section = SortedMap<&'static str, Setting>;

/// The section of one job or pool.
pub(crate) struct Named {
    pub(crate) name: String,
    pub(crate) place: String,
    pub(crate) keys: Section,
}

#[derive(Default)]
pub(crate) struct Layer {
    pub(crate) top: Section,
    /// By `name_key`.
    pub(crate) jobs: SortedMap<String, Named>,
    /// By `name_key`.
    pub(crate) pools: SortedMap<String, Named>,
    /// By `var_key`.
    pub(crate) vars: SortedMap<String, Setting>,
}

impl Layer {
    pub(crate) fn of(config: &Config, mistakes: &mut Mistakes) -> Self {
        let mut layer = Self::default();
        for entry in &config.entries {
            match known_key("", entry, TOP_KEYS, mistakes) {
                Some("jobs") => add_named(&mut layer.jobs, "job", JOB_KEYS, entry, mistakes),
                Some("pools") => add_named(&mut layer.pools, "pool", POOL_KEYS, entry, mistakes),
                Some("vars") => {
                    let vars = table(entry, "`[vars]`", mistakes);
                    layer.add_vars("", vars, mistakes);
                }
                Some(key) => set(&mut layer.top, "", key, entry, mistakes),
                None => {}
            }
        }
        layer
    }

    /// TOML reads `mail.cron = …` as a table in a table, so their keys are joined again.
    fn add_vars(&mut self, prefix: &str, entries: &[Entry], mistakes: &mut Mistakes) {
        for entry in entries {
            let name = format!("{prefix}{}", entry.key);
            if let Err(cause) = check_name("variable", &name) {
                mistakes.add(&entry.place, cause);
            } else if let Value::Table(inner) = &entry.value {
                self.add_vars(&format!("{name}."), inner, mistakes);
            } else if let Value::List(_) = &entry.value {
                mistakes.add(
                    &entry.place,
                    format!("variable `{name}` takes one value, not a list"),
                );
            } else {
                set(&mut self.vars, "variable ", var_key(&name), entry, mistakes);
            }
        }
    }
}

fn add_named(
    sections: &mut SortedMap<String, Named>,
    what: &str,
    keys: &[&'static str],
    all: &Entry,
    mistakes: &mut Mistakes,
) {
    let example = format!("`[{what}s.NAME]`");
    for one in table(all, &example, mistakes) {
        let name = one.key.trim();
        if let Err(cause) = check_name(what, name) {
            mistakes.add(&one.place, cause);
            continue;
        }
        let entries = table(one, &example, mistakes);
        if !matches!(one.value, Value::Table(_)) {
            continue;
        }
        let section = sections.get_or_insert_with(name_key(name), || Named {
            name: name.to_owned(),
            place: one.place.clone(),
            keys: Section::new(),
        });
        let owner = format!("{what} `{name}`: ");
        for entry in entries {
            if let Some(key) = known_key(&owner, entry, keys, mistakes) {
                set(&mut section.keys, &owner, key, entry, mistakes);
            }
        }
    }
}

fn table<'a>(entry: &'a Entry, example: &str, mistakes: &mut Mistakes) -> &'a [Entry] {
    match &entry.value {
        Value::Table(entries) => return entries,
        Value::Null => {}
        Value::Text(_) | Value::List(_) => {
            let key = quoted(&entry.key);
            mistakes.add(
                &entry.place,
                format!("{key} must be a table of keys, as in {example}"),
            );
        }
    }
    &[]
}

fn known_key(
    owner: &str,
    entry: &Entry,
    keys: &[&'static str],
    mistakes: &mut Mistakes,
) -> Option<&'static str> {
    let written = word_key(&entry.key);
    let among = |keys: &[&'static str]| keys.iter().copied().find(|key| word_key(key) == written);
    let found = among(keys);
    if found.is_none() && !mistakes.is_full() {
        let homes = [
            (TOP_KEYS, "at the top of config, above the first table"),
            (JOB_KEYS, "under `[jobs.NAME]`"),
            (POOL_KEYS, "under `[pools.NAME]`"),
        ];
        let home = homes.iter().find(|(keys, _)| among(keys).is_some());
        let close = near_miss(&name_key(&entry.key), keys.iter().copied());
        let advice = match (home, close) {
            (Some((_, home)), Some(close)) => format!("it belongs {home}, or {close}"),
            (Some((_, home)), None) => format!("it belongs {home}"),
            (None, Some(close)) => close,
            (None, None) => format!("the keys here are {}", keys.join(", ")),
        };
        mistakes.add(
            &entry.place,
            format!("{owner}unknown key {}; {advice}", quoted(&entry.key)),
        );
    }
    found
}

fn set<K: Ord>(
    section: &mut SortedMap<K, Setting>,
    owner: &str,
    key: K,
    entry: &Entry,
    mistakes: &mut Mistakes,
) {
    let mut refuse = |cause: &str| {
        mistakes.add(
            &entry.place,
            format!("{owner}{} {cause}", quoted(&entry.key)),
        );
    };
    let items = match &entry.value {
        Value::Null => return,
        Value::List(items) => items,
        one => std::slice::from_ref(one),
    };
    if items.len() > MAX_ITEMS {
        return refuse(&format!(
            "has {} items; the most is {MAX_ITEMS}",
            items.len()
        ));
    }
    let texts = items.iter().map(|item| match item {
        Value::Text(text) => Some(text.clone()),
        _ => None,
    });
    let Some(texts) = texts.collect() else {
        return refuse("takes a plain value, such as text or a number");
    };
    if let Some(earlier) = section.insert(
        key,
        Setting {
            texts,
            place: entry.place.clone(),
        },
    ) {
        refuse(&format!(
            "is also set in another spelling ({}); keep one",
            earlier.place
        ));
    }
}

//! Finds the `[vars]` that were meant for something else. Unnoticed, a default would apply instead.

use scheduling_time::placeholder::expand;

use super::reader::Sources;
use crate::config::{Layer, Mistakes, TOP_KEYS, near_miss, var_key};
use crate::registry::{declared_jobs, task_sites};
use crate::sorted::SortedMap;

/// No real program leaves more placeholders to their defaults, and each costs a comparison per var.
const MAX_COMPARED: usize = 256;

pub(super) fn check_unused(sources: &Sources, mistakes: &mut Mistakes) {
    let mut vars = sources
        .layers
        .iter()
        .flat_map(|layer| layer.vars.iter())
        .peekable();
    if vars.peek().is_none() {
        return;
    }
    let mentioned = placeholder_keys(sources);
    let unset = mentioned
        .values()
        .filter(|key| sources.lookup(key).is_none());
    let unset: Vec<_> = unset.take(MAX_COMPARED).map(String::as_str).collect();
    for (name, setting) in vars.filter(|(name, _)| !mentioned.contains_key(*name)) {
        let advice = if TOP_KEYS.contains(&name.as_str()) {
            Some("that key belongs at the top of config, above the first table".to_owned())
        } else {
            near_miss(name, unset.iter().copied())
        };
        if let Some(advice) = advice {
            mistakes.add(
                &setting.place,
                format!("no placeholder uses variable `{name}`; {advice}"),
            );
        }
        if mistakes.is_full() {
            return;
        }
    }
}

/// The key of every placeholder, even in a value that is overridden, by `var_key`.
fn placeholder_keys(sources: &Sources) -> SortedMap<String, String> {
    let of_jobs = declared_jobs().flat_map(|job| job.triggers.iter().chain([&job.keys]));
    let attributes = of_jobs.chain(task_sites().map(|site| &site.keys));
    let in_code = attributes.flat_map(|keys| keys.iter().map(|(_, text)| *text));
    let mut keys = SortedMap::new();
    for text in in_code.chain(sources.layers.iter().flat_map(texts)) {
        // What is wrong with the text is reported where it is read.
        let _ = expand(text, |key| {
            keys.get_or_insert_with(var_key(key), || key.to_owned());
            None
        });
    }
    keys
}

fn texts(layer: &Layer) -> impl Iterator<Item = &str> {
    let named = layer.jobs.values().chain(layer.pools.values());
    let sections = named.map(|section| &section.keys).chain([&layer.top]);
    let settings = sections.flat_map(|section| section.values());
    settings
        .flat_map(|setting| &setting.texts)
        .map(String::as_str)
}

//! Which pools exist, and with which settings.

use std::collections::HashSet;

use super::jobs::Found;
use super::reader::{Reader, Sources};
use super::{DEFAULT_POOL, Inputs, PoolPlan, TaskPlan, values};
use crate::config::{Mistakes, Section, check_name, name_key, near_miss};
use crate::pool::settings::PoolConfig;
use crate::sorted::SortedMap;

const BUILDER: &str = "builder.pool";

/// Where a pool is declared, from the weakest source to the strongest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Builder,
    Config,
    Environment,
}

#[derive(Default)]
struct Draft {
    name: String,
    from_builder: Option<PoolConfig>,
    keys: Section,
    /// Each declaration and its place, the weakest first.
    declared: Vec<(Rank, String)>,
    /// Whether a job or task runs on it.
    is_used: bool,
    own: bool,
}

/// By `name_key`.
#[derive(Default)]
struct Drafts(SortedMap<String, Draft>);

impl Drafts {
    /// The first spelling of a name is the one that stays.
    fn named(&mut self, name: &str) -> &mut Draft {
        let new = || Draft {
            name: name.to_owned(),
            ..Draft::default()
        };
        self.0.get_or_insert_with(name_key(name), new)
    }

    /// Notes that something runs on the pool `name`, and respells it as the pool does.
    fn run_on(&mut self, name: &mut String) -> &mut Draft {
        let draft = self.named(name);
        draft.is_used = true;
        name.clone_from(&draft.name);
        draft
    }
}

pub(super) fn plan(
    inputs: &Inputs,
    sources: &Sources,
    found: &mut Found,
    tasks: &mut [TaskPlan],
    mistakes: &mut Mistakes,
) -> Vec<PoolPlan> {
    let mut drafts = Drafts::default();
    drafts.named(DEFAULT_POOL).is_used = true;
    for (name, config) in &inputs.pools {
        if let Err(cause) = check_name("pool", name) {
            mistakes.add(BUILDER, cause);
            continue;
        }
        let draft = drafts.named(name);
        draft.declared.push((Rank::Builder, BUILDER.to_owned()));
        if draft.from_builder.replace(config.clone()).is_some() {
            mistakes.add(
                BUILDER,
                format!("pool `{name}` is declared twice; keep one"),
            );
        }
    }
    for task in tasks {
        drafts.run_on(&mut task.pool);
    }
    place_jobs(found, &mut drafts, mistakes);
    for (rank, layer) in [Rank::Config, Rank::Environment]
        .into_iter()
        .zip(&sources.layers)
    {
        for section in layer.pools.values() {
            let draft = drafts.named(&section.name);
            draft.declared.push((rank, section.place.clone()));
            draft.keys.extend(section.keys.clone());
        }
    }
    check_unused(&drafts, &found.pools_left_out, mistakes);
    drafts
        .0
        .into_values()
        .map(|draft| finish(draft, sources, mistakes))
        .collect()
}

fn place_jobs(found: &mut Found, drafts: &mut Drafts, mistakes: &mut Mistakes) {
    let (with_own, sharing): (Vec<_>, Vec<_>) =
        found.jobs.iter_mut().partition(|job| job.has_own_pool);
    for job in sharing {
        drafts.run_on(&mut job.plan.pool);
    }
    for job in with_own.into_iter().map(|job| &mut job.plan) {
        let is_shared = drafts.0.contains_key(&name_key(&job.pool));
        drafts.run_on(&mut job.pool).own = !is_shared;
        if is_shared && job.enabled {
            let (name, pool) = (&job.name, &job.pool);
            let cause = format!(
                "job `{name}`: its own pool would have the name of the shared pool `{pool}`; write \
                 `pool = \"{pool}\"` to run it there, or give it another `name` or `pool`"
            );
            mistakes.add(job.declared.source, cause);
        }
    }
}

/// A pool that nothing names may be meant for `app.pool`. But if the source that declares it
/// leaves out a pool of nearly the same name, then its settings were meant for that one.
fn check_unused(drafts: &Drafts, left_out: &[String], mistakes: &mut Mistakes) {
    let left_out: HashSet<_> = left_out.iter().map(|name| name_key(name)).collect();
    let in_code: Vec<_> = drafts
        .0
        .values()
        .filter(|draft| draft.is_used || draft.from_builder.is_some())
        .collect();
    for (key, draft) in drafts
        .0
        .iter()
        .filter(|(key, d)| !d.is_used && !left_out.contains(*key))
    {
        let Some((rank, place)) = draft.declared.first().filter(|_| !mistakes.is_full()) else {
            continue;
        };
        let passed_over = in_code
            .iter()
            .filter(|other| other.declared.iter().all(|(by, _)| by < rank));
        if let Some(question) = near_miss(key, passed_over.map(|other| other.name.as_str())) {
            let cause = format!(
                "no job or task uses pool `{}`; {question} If both are meant, declare both",
                draft.name
            );
            mistakes.add(place, cause);
        }
    }
}

fn finish(draft: Draft, sources: &Sources, mistakes: &mut Mistakes) -> PoolPlan {
    let Draft {
        name,
        from_builder,
        keys,
        own,
        ..
    } = draft;
    let mut reader = Reader::new(sources, format!("pool `{name}`: "), mistakes);
    let mut config = from_builder.unwrap_or_default();
    let max_size = reader.one(&keys, "max_size", values::count);
    config.max_size = max_size.unwrap_or(config.max_size);
    // Each key is also the name of its setter.
    macro_rules! apply {
        ($($key:ident: $parse:expr),*) => {$(
            if let Some(value) = reader.one(&keys, stringify!($key), $parse) {
                config = config.$key(value);
            }
        )*};
    }
    apply! {
        core_size: values::count, keep_alive: values::duration, growth: values::growth,
        queue_capacity: values::count, when_full: values::when_full, stack_size: values::size,
        priority: values::priority, thread_name_prefix: |text| Ok(text.to_owned())
    }
    for (key, cause) in config.mistakes() {
        let setting = match key {
            // It was compared with a `max_size` that the user did not mean.
            "core_size" if max_size.is_none() && keys.contains_key("max_size") => continue,
            "core_size" => keys.get(key).or(keys.get("max_size")),
            _ => keys.get(key),
        };
        reader.refuse(setting.map_or(BUILDER, |setting| &setting.place), cause);
    }
    PoolPlan { name, config, own }
}

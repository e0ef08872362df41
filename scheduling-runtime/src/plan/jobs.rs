//! Which declared jobs run, under which names and policies; and the same for tasks.

use super::reader::{Reader, Sources, attribute};
use super::values::{self, or_off};
use super::zones::{ZoneOrigin, Zones};
use super::{DEFAULT_POOL, Inputs, JobPlan, LINKER_NOTE, TaskPlan, profile, triggers};
use crate::config::{Mistakes, Section, name_key, near_miss, quoted};
use crate::policy::{Attempts, MAX_TRIGGERS, Overlap, Policy, Scope};
use crate::registry::{DeclaredJob, declared_jobs, task_sites};
use crate::sorted::{SortedMap, sort_by};
use crate::trigger::{Cadence, Trigger};

/// All that decides a job's plan, besides its attributes.
pub(super) struct Surroundings<'a> {
    pub(super) inputs: &'a Inputs,
    pub(super) sources: &'a Sources,
    pub(super) profiles: &'a [String],
    pub(super) zones: &'a Zones,
}

pub(super) struct FoundJob {
    pub(super) plan: JobPlan,
    /// It names no pool, so `plan.pool` is its own name.
    pub(super) has_own_pool: bool,
}

pub(super) struct Found {
    pub(super) jobs: Vec<FoundJob>,
    /// The pools of the jobs that are not listed, which config may well name.
    pub(super) pools_left_out: Vec<String>,
}

pub(super) fn plan(around: &Surroundings<'_>, mistakes: &mut Mistakes) -> Found {
    // The linker's order is arbitrary.
    let place = |job: &DeclaredJob| (job.source.file, job.source.line, job.default_name);
    let declared = sort_by(declared_jobs().collect(), |a, b| place(a).cmp(&place(b)));
    let only: Option<Vec<_>> = around
        .inputs
        .only
        .as_ref()
        .map(|names| names.iter().map(|name| name_key(name)).collect());

    let (mut names, mut pools_left_out) = (SortedMap::new(), Vec::new());
    let mut listed = SortedMap::<String, FoundJob>::new();
    for job in declared {
        let mut unchecked = Mistakes::default();
        let keys = attribute(job.keys, job.source);
        let mut reader = Reader::new(around.sources, String::new(), &mut unchecked);
        let name = reader.one(&keys, "name", values::name("job"));
        let name = name.unwrap_or_else(|| job.default_name.to_owned());
        let key = name_key(&name);
        if only.as_ref().is_some_and(|only| !only.contains(&key)) {
            pools_left_out.push(plan_job(job, &name, around, &mut unchecked).plan.pool);
        } else {
            let found = plan_job(job, &name, around, mistakes);
            pools_left_out.extend(list(found, &mut listed, mistakes).map(|twin| twin.plan.pool));
        }
        names.insert(key, name);
    }
    check_mentions(&names, around, mistakes);
    Found {
        jobs: listed.into_values().collect(),
        pools_left_out,
    }
}

/// Lists `job`, or the one of two with its name that is enabled. Returns the other.
fn list(
    job: FoundJob,
    listed: &mut SortedMap<String, FoundJob>,
    mistakes: &mut Mistakes,
) -> Option<FoundJob> {
    let key = name_key(&job.plan.name);
    if let Some(first) = listed.get(&key).map(|first| &first.plan) {
        if !job.plan.enabled {
            return Some(job);
        }
        if first.enabled {
            let (name, other, place) = (&job.plan.name, &first.name, first.declared.source);
            let cause = format!(
                "job `{name}` has the same name as `{other}` at {place}; give one another `name`"
            );
            mistakes.add(job.plan.declared.source, cause);
        }
    }
    listed.insert(key, job)
}

/// Each job that the builder or config speaks of must exist. `names` is by `name_key`.
fn check_mentions(
    names: &SortedMap<String, String>,
    Surroundings {
        inputs, sources, ..
    }: &Surroundings<'_>,
    mistakes: &mut Mistakes,
) {
    let only = inputs
        .only
        .iter()
        .flatten()
        .map(|name| ("builder.only", name));
    let required = inputs.require.iter().map(|name| ("builder.require", name));
    let sections = sources.layers.iter().flat_map(|layer| layer.jobs.values());
    let configured = sections.map(|section| (section.place.as_str(), &section.name));
    for (place, name) in only.chain(required).chain(configured) {
        let key = name_key(name);
        if !names.contains_key(&key) && !mistakes.is_full() {
            let advice = mistaken_identity(&key)
                .or_else(|| near_miss(&key, names.values().map(String::as_str)));
            let advice = advice.as_deref().unwrap_or(LINKER_NOTE);
            mistakes.add(
                place,
                format!("no #[scheduled] job is named {}; {advice}", quoted(name)),
            );
        }
    }
}

/// Advice for a name that is a function's, and no job's.
fn mistaken_identity(key: &str) -> Option<String> {
    let renamed = declared_jobs().filter(|job| name_key(job.default_name) == key);
    if let Some((_, name)) = renamed
        .flat_map(|job| job.keys)
        .find(|(key, _)| *key == "name")
    {
        return Some(format!("that function's job is named {}", quoted(name)));
    }
    let is_task = task_sites().any(|site| name_key(site.name) == key);
    is_task.then(|| "that is a task, whose keys config sets through `${KEY:default}`".to_owned())
}

/// `name` is the one in its source, by which config finds it.
fn plan_job(
    declared: &'static DeclaredJob,
    name: &str,
    around: &Surroundings<'_>,
    mistakes: &mut Mistakes,
) -> FoundJob {
    let sections = around
        .sources
        .layers
        .iter()
        .filter_map(|layer| layer.jobs.get(&name_key(name)));
    let overrides: Vec<_> = sections.map(|section| &section.keys).collect();
    let mut keys = attribute(declared.keys, declared.source);
    keys.extend(overrides.iter().flat_map(|&section| section.clone()));

    let reader = &mut Reader::new(around.sources, format!("job {}: ", quoted(name)), mistakes);
    let switched_on = reader.one(&keys, "enabled", values::switch).unwrap_or(true);
    reader.needs_vars = switched_on;
    let profiles = reader.each(&keys, "profile", |text| {
        profile::evaluate(text, around.profiles)
    });
    let enabled =
        switched_on && profiles.is_none_or(|held| held.is_empty() || held.contains(&true));
    reader.needs_vars = enabled;

    let name = reader
        .one(&keys, "name", values::name("job"))
        .unwrap_or_else(|| name.to_owned());
    let pool = reader
        .one(&keys, "pool", or_off(values::name("pool")))
        .flatten();
    let schedule = triggers::plan(declared, &overrides, around.zones, reader);
    let has_store = around.inputs.store_app.is_some();
    let policy = policy(&keys, has_store, reader);
    let zone_origin = if schedule.uses_default_zone {
        &around.zones.origin
    } else {
        &ZoneOrigin::Stated
    };
    if enabled {
        check_state(declared, around.inputs, reader);
        if let ZoneOrigin::UnreadableHost(cause) = zone_origin {
            let advice = "add `zone` to the job or to the top of config";
            reader.refuse(
                declared.source,
                format!("the host's zone is unknown, so {advice}: {cause}"),
            );
        }
    }
    match policy.scope {
        Scope::Cluster if enabled && has_store => {
            check_cluster(
                declared,
                &keys,
                &schedule.triggers,
                &policy,
                *zone_origin == ZoneOrigin::Host,
                reader,
            );
        }
        Scope::Cluster if enabled => {
            let cause = "`scope` is \"cluster\", but there is no store; call `builder.store`";
            reader.refuse(&keys["scope"].place, cause);
        }
        _ => {}
    }
    let has_own_pool = pool.is_none();
    let pool = pool.unwrap_or_else(|| name.clone());
    let plan = JobPlan {
        declared,
        name,
        enabled,
        triggers: schedule.triggers,
        pool,
        policy,
    };
    FoundJob { plan, has_own_pool }
}

fn policy(keys: &Section, has_store: bool, reader: &mut Reader<'_>) -> Policy {
    let default_scope = if has_store {
        Scope::Cluster
    } else {
        Scope::Node
    };
    Policy {
        overlap: reader.one(keys, "overlap", values::overlap),
        misfire: reader
            .one(keys, "misfire", values::misfire)
            .unwrap_or_default(),
        jitter: reader
            .one(keys, "jitter", or_off(values::duration))
            .flatten()
            .unwrap_or_default(),
        attempts: attempts(keys, reader),
        scope: reader
            .one(keys, "scope", values::scope)
            .unwrap_or(default_scope),
        on_crash: reader
            .one(keys, "on_crash", values::on_crash)
            .unwrap_or_default(),
    }
}

fn attempts(keys: &Section, reader: &mut Reader<'_>) -> Attempts {
    Attempts {
        timeout: reader
            .one(keys, "timeout", or_off(values::positive_duration))
            .flatten(),
        retries: reader
            .one(keys, "retries", values::count)
            .unwrap_or(Attempts::ONE.retries),
        backoff: reader
            .one(keys, "backoff", values::duration)
            .unwrap_or(Attempts::ONE.backoff),
    }
}

fn check_state(job: &DeclaredJob, inputs: &Inputs, reader: &mut Reader<'_>) {
    for need in job.needs.iter().filter_map(|need| need()) {
        if !inputs.states.contains(&need.plain) && !inputs.states.contains(&need.in_arc) {
            let cause = format!(
                "it needs state of type `{}`; pass one to `builder.state`",
                need.name
            );
            reader.refuse(job.source, cause);
        }
    }
}

fn check_cluster(
    job: &DeclaredJob,
    keys: &Section,
    triggers: &[Trigger],
    policy: &Policy,
    follows_host: bool,
    reader: &mut Reader<'_>,
) {
    const OPT_OUT: &str = "or `scope = \"node\"` to run it on every replica";
    if !keys.contains_key("name") {
        let cause = format!(
            "a cluster job must state its name, since renaming the function would double its \
             runs; add `name = \"{}\"`, {OPT_OUT}",
            job.default_name
        );
        reader.refuse(job.source, cause);
    }
    if follows_host {
        let cause = format!(
            "a cluster job's cron must have a stated zone, since a replica in another zone would \
             double its runs; add `zone` to the job or to the top of config, {OPT_OUT}"
        );
        reader.refuse(job.source, cause);
    }
    let runs_once = triggers.iter().any(|it| it.cadence == Cadence::Once);
    if runs_once && !keys.contains_key("scope") {
        let cause = "with a store, `initial_delay` alone must state its scope; add `scope = \
                     \"node\"` to run it at each start of each replica, or `scope = \"cluster\"` \
                     to run it once and never again";
        reader.refuse(job.source, cause);
    }
    if triggers.len() > MAX_TRIGGERS {
        let cause = format!("a cluster job can have at most {MAX_TRIGGERS} triggers; split it");
        reader.refuse(job.source, cause);
    }
    if policy.overlap == Some(Overlap::Allow) {
        let cause =
            format!("a cluster job can't allow overlap; write \"skip\" or \"wait\", {OPT_OUT}");
        reader.refuse(&keys["overlap"].place, cause);
    }
}

pub(super) fn plan_tasks(sources: &Sources, mistakes: &mut Mistakes) -> Vec<TaskPlan> {
    let plans = task_sites().map(|site| {
        let keys = attribute(site.keys, site.source);
        let reader = &mut Reader::new(sources, format!("task `{}`: ", site.name), mistakes);
        let pool = reader.one(&keys, "pool", values::name("pool"));
        TaskPlan {
            pool: pool.unwrap_or_else(|| DEFAULT_POOL.to_owned()),
            attempts: attempts(&keys, reader),
        }
    });
    plans.collect()
}

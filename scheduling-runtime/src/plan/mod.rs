//! The plan: attributes, the builder, config and the environment, merged and checked.

mod jobs;
mod pools;
mod profile;
mod reader;
mod triggers;
mod values;
mod vars;
mod zones;

use std::any::TypeId;
use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;

use scheduling_time::Zone;

use crate::config::{Config, Environment, Layer, Mistakes, Section, read_file};
use crate::error::Error;
use crate::policy::{Attempts, OnCrash, Policy};
use crate::pool::settings::PoolConfig;
use crate::registry::{DeclaredJob, declared_jobs, task_sites};
use crate::trigger::Trigger;
use reader::{Reader, Sources};
use zones::Zones;

pub(crate) use crate::config::{check_name, name_key};
pub(crate) use profile::evaluate as evaluate_profile;

/// The pool of the tasks that name none.
pub(crate) const DEFAULT_POOL: &str = "default";

const DEFAULT_SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(30);
const DEFAULT_LEASE: Duration = Duration::from_secs(30);

const LINKER_NOTE: &str = "the linker drops the jobs of a library crate that the binary never \
                           names, even its own lib.rs; keep them with `use my_jobs as _;`";

/// What the builder was told.
#[derive(Clone, Default)]
pub(crate) struct Inputs {
    pub(crate) pools: Vec<(String, PoolConfig)>,
    pub(crate) config: Option<Config>,
    pub(crate) only: Option<Vec<String>>,
    pub(crate) require: Vec<String>,
    pub(crate) profiles: Option<Vec<String>>,
    pub(crate) zone: Option<Zone>,
    pub(crate) shutdown_timeout: Option<Duration>,
    pub(crate) states: HashSet<TypeId>,
    /// The application's name in its store, if it has one.
    pub(crate) store_app: Option<String>,
    /// Whether the file, the environment and the host's zone count. In a test they don't.
    pub(crate) reads_outside: bool,
    /// The file that an earlier plan came from. If it went missing, a reload would undo all config.
    file: OnceLock<PathBuf>,
}

pub(crate) struct Plan {
    pub(crate) profiles: Vec<String>,
    pub(crate) shutdown_timeout: Duration,
    pub(crate) lease: Duration,
    /// Every pool that a job or task below names, in the same spelling, and the default one.
    pub(crate) pools: Vec<PoolPlan>,
    /// In the order of their names.
    pub(crate) jobs: Vec<JobPlan>,
    /// In the order of [`task_sites`].
    pub(crate) tasks: Vec<TaskPlan>,
    pub(crate) warnings: Vec<String>,
}

pub(crate) struct PoolPlan {
    pub(crate) name: String,
    pub(crate) config: PoolConfig,
    /// It exists only for the job that it is named after.
    pub(crate) own: bool,
}

pub(crate) struct JobPlan {
    pub(crate) declared: &'static DeclaredJob,
    pub(crate) name: String,
    /// False if `enabled` or `profile` switches it off.
    pub(crate) enabled: bool,
    pub(crate) triggers: Vec<Trigger>,
    pub(crate) pool: String,
    pub(crate) policy: Policy,
}

pub(crate) struct TaskPlan {
    pub(crate) pool: String,
    pub(crate) attempts: Attempts,
}

/// Reads the file and the environment afresh, and fails with every mistake at once.
pub(crate) fn make(inputs: &Inputs) -> Result<Plan, Error> {
    let (mut mistakes, mut warnings) = (Mistakes::default(), Vec::new());
    let sources = read_sources(inputs, &mut mistakes, &mut warnings)?;
    if let Some(Err(cause)) = inputs
        .store_app
        .as_ref()
        .map(|app| check_name("application", app))
    {
        mistakes.add("builder.store", cause);
    }

    let top: Section = sources
        .layers
        .iter()
        .flat_map(|layer| layer.top.clone())
        .collect();
    let mut reader = Reader::new(&sources, String::new(), &mut mistakes);
    let zones = Zones::read(inputs, &top, &mut reader);
    let profiles = reader
        .each(&top, "profiles", profile::names)
        .map(|lists| lists.concat());
    let profiles = profiles
        .or_else(|| inputs.profiles.clone())
        .unwrap_or_default();
    let shutdown_timeout = reader.one(&top, "shutdown_timeout", values::duration);
    let lease = reader
        .one(&top, "lease", values::lease)
        .unwrap_or(DEFAULT_LEASE);

    let surroundings = jobs::Surroundings {
        inputs,
        sources: &sources,
        profiles: &profiles,
        zones: &zones,
    };
    let mut found = jobs::plan(&surroundings, &mut mistakes);
    let mut tasks = jobs::plan_tasks(&sources, &mut mistakes);
    let pools = pools::plan(inputs, &sources, &mut found, &mut tasks, &mut mistakes);
    vars::check_unused(&sources, &mut mistakes);
    mistakes.finish()?;
    if let Some(file) = sources.file {
        inputs.file.get_or_init(|| file);
    }

    if inputs.only.is_none() && declared_jobs().next().is_none() && task_sites().next().is_none() {
        warnings.push(format!(
            "no #[scheduled] job or #[async_task] was found: {LINKER_NOTE}"
        ));
    }
    let shutdown_timeout = shutdown_timeout
        .or(inputs.shutdown_timeout)
        .unwrap_or(DEFAULT_SHUTDOWN_TIMEOUT);
    let jobs: Vec<_> = found.jobs.into_iter().map(|job| job.plan).collect();
    if inputs.store_app.is_none() && inputs.reads_outside {
        let meant_for_a_cluster =
            |job: &&JobPlan| job.enabled && job.policy.on_crash == OnCrash::Rerun;
        warnings.extend(jobs.iter().filter(meant_for_a_cluster).map(|job| {
            format!("job `{}` has `on_crash`, but there is no store, so every replica runs it; call `builder.store`", job.name)
        }));
    }
    Ok(Plan {
        profiles,
        shutdown_timeout,
        lease,
        pools,
        jobs,
        tasks,
        warnings,
    })
}

/// A file that can't be parsed ends the check, since other mistakes might only follow from it.
fn read_sources(
    inputs: &Inputs,
    mistakes: &mut Mistakes,
    warnings: &mut Vec<String>,
) -> Result<Sources, Error> {
    let environment = if inputs.reads_outside {
        Environment::read()
    } else {
        Environment::default()
    };
    let (config, file) = match &inputs.config {
        Some(config) => {
            warnings.extend(environment.unread_file());
            (Layer::of(config, mistakes), None)
        }
        None if inputs.reads_outside => {
            let (config, file) = read_file(&environment, inputs.file.get())?;
            (Layer::of(&config, mistakes), file)
        }
        None => (Layer::default(), None),
    };
    let overrides = Layer::of(&environment.config(mistakes, warnings), mistakes);
    Ok(Sources {
        layers: [config, overrides],
        environment,
        file,
    })
}

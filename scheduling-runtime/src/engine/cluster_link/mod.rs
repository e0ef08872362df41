//! Connects the engine to the cluster protocol.
//!
//! The engine calls the methods of [`ClusterLink`] with the board's lock held, unless one says
//! otherwise. So they are quick, and none calls the engine back or waits for the driver.

mod host;

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::Duration;

use self::host::EngineHost;
use super::Engine;
use super::board::Follower;
use super::control::RunEnd;
use crate::cluster::driver::{self, Caller, Input, Mailbox};
use crate::cluster::protocol::{Command, Outlook, Settings, Spec};
use crate::error::Error;
use crate::nanos::{self, Nanos};
use crate::pending::Pending;
use crate::policy::Policy;
use crate::pool::group::Group;
use crate::pool::work::flag;
use crate::status::{Outcome, RunRecord};
use crate::store::Store;
use crate::sync::Mutex;
use crate::trigger::{Cadence, Trigger};

pub(super) struct ClusterLink {
    group: Arc<Group>,
    replica: Arc<str>,
    mailbox: Mailbox,
    jobs: Mutex<Jobs>,
}

/// What status is read from, since the protocol's own state belongs to its thread.
#[derive(Default)]
struct Jobs {
    by_name: HashMap<Arc<str>, Linked>,
    last_edition: u64,
}

struct Linked {
    edition: u64,
    triggers: Vec<Trigger>,
    declared: bool,
    outlook: Outlook,
}

impl ClusterLink {
    /// No lock is held, and no job has been added yet.
    pub(super) fn start(
        engine: &Arc<Engine>,
        app: &str,
        store: Arc<dyn Store>,
        lease: Duration,
    ) -> Self {
        let replica: Arc<str> = match &engine.timeline {
            Some(timeline) => format!("replica-{}", timeline.joined() + 1).into(),
            None => format!("{}:{}", host_name(), std::process::id()).into(),
        };
        // Keyed by the system: replicas that drew the same seed would take each other's claims.
        let seed = RandomState::new().hash_one(&replica);
        let settings = Settings {
            app: app.into(),
            replica: Arc::clone(&replica),
            lease,
            seed,
        };
        let host = EngineHost {
            engine: Arc::downgrade(engine),
            app: app.into(),
        };
        let mailbox = driver::start(&engine.group, settings, store, host);
        Self {
            group: Arc::clone(&engine.group),
            replica,
            mailbox,
            jobs: Mutex::default(),
        }
    }

    pub(super) fn replica(&self) -> Arc<str> {
        Arc::clone(&self.replica)
    }

    /// One that is not `declared` is removed after its last firing.
    pub(super) fn add(
        &self,
        job: &Arc<str>,
        triggers: Vec<Trigger>,
        policy: Policy,
        declared: bool,
    ) {
        self.define(job, triggers, policy, declared, true);
    }

    fn define(
        &self,
        job: &Arc<str>,
        triggers: Vec<Trigger>,
        policy: Policy,
        declared: bool,
        is_new_schedule: bool,
    ) {
        // Until the store has answered, only what the calendar fixes is known.
        let now = self.group.clock.now();
        let guess = |trigger: &Trigger| match &trigger.cadence {
            Cadence::Cron(cron, zone) => cron.next_after(nanos::to_timestamp(now.wall), zone),
            Cadence::At(instant) => Some(*instant),
            _ => None,
        };
        let outlook = Outlook {
            next: triggers.iter().map(guess).collect(),
            late_from: Some(nanos::to_duration(now.mono)),
        };
        let mut jobs = self.jobs.lock();
        jobs.last_edition += 1;
        let edition = jobs.last_edition;
        let spec = Spec {
            name: Arc::clone(job),
            edition,
            triggers: triggers.clone(),
            is_new_schedule,
            policy,
        };
        jobs.by_name.insert(
            Arc::clone(job),
            Linked {
                edition,
                triggers,
                declared,
                outlook,
            },
        );
        drop(jobs);
        self.mailbox.post(Input::Define(spec));
    }

    /// `None` keeps the triggers.
    pub(super) fn update(&self, job: &Arc<str>, triggers: Option<Vec<Trigger>>, policy: Policy) {
        let old = self.jobs.lock().by_name.remove(job);
        if let Some(old) = old {
            let (is_new, triggers) = (triggers.is_some(), triggers.unwrap_or(old.triggers));
            self.define(job, triggers, policy, old.declared, is_new);
        }
    }

    /// A run of it may still end afterwards.
    pub(super) fn remove(&self, job: &Arc<str>) {
        self.jobs.lock().by_name.remove(job);
        self.mailbox.post(Input::Remove(Arc::clone(job)));
    }

    pub(super) fn set_paused(&self, job: &Arc<str>, paused: bool) -> Pending<Result<(), Error>> {
        self.command(
            job,
            if paused {
                Command::Pause
            } else {
                Command::Resume
            },
            None,
        )
    }

    pub(super) fn run_now(&self, job: &Arc<str>) -> Pending<Result<RunEnd, Error>> {
        let (ended, end) = Pending::channel(|| Err(Error::shut_down()));
        let accepted = self.command(job, Command::RunNow, Some(ended));
        Pending::new(async { accepted.await.map(|()| end) })
    }

    fn command(
        &self,
        job: &Arc<str>,
        command: Command,
        ended: Option<Follower>,
    ) -> Pending<Result<(), Error>> {
        let (accepted, answer) = Pending::channel(|| Err(Error::shut_down()));
        self.mailbox.post(Input::Command(
            Arc::clone(job),
            command,
            Caller {
                accepted: Some(accepted),
                ended,
            },
        ));
        answer
    }

    /// No lock is held. A run that was stopped before it `started` is left for another replica.
    pub(super) fn run_ended(&self, run: RunRecord, started: bool) {
        let handed_back = !started && run.outcome == Outcome::Cancelled;
        self.mailbox.post(Input::Ended(
            Arc::clone(&run.job),
            (!handed_back).then_some(run),
        ));
    }

    /// Each with its next firing, by the store's clock.
    pub(super) fn triggers(&self, job: &Arc<str>) -> Vec<(Trigger, Option<Nanos>)> {
        let jobs = self.jobs.lock();
        let Some(Linked {
            triggers, outlook, ..
        }) = jobs.by_name.get(job)
        else {
            return Vec::new();
        };
        let next = outlook
            .next
            .iter()
            .map(|next| next.map(nanos::of_timestamp));
        triggers
            .iter()
            .cloned()
            .zip(next.chain(std::iter::repeat(None)))
            .collect()
    }

    /// How long a firing has been due and unclaimed.
    pub(super) fn longest_wait(&self, job: &Arc<str>) -> Nanos {
        let late_from = self
            .jobs
            .lock()
            .by_name
            .get(job)
            .and_then(|linked| linked.outlook.late_from);
        late_from.map_or(0, |from| {
            self.group
                .clock
                .mono()
                .saturating_sub(nanos::of_duration(from))
                .max(0)
        })
    }

    /// No lock is held.
    pub(super) fn store_error(&self) -> Option<String> {
        self.mailbox.store_error()
    }

    /// Shutdown has begun: claim no more, and go on renewing.
    pub(super) fn stop_claiming(&self) {
        self.mailbox.post(Input::Stop);
    }

    /// No lock is held. Shutdown polls this once the pools are closed, for a few seconds at most,
    /// and then drops the driver with the internal pools.
    pub(super) fn has_released_all(&self) -> bool {
        // In a test, a driver at rest waits for time that will not come.
        let turns = || {
            self.group
                .clock
                .is_virtual()
                .then(|| self.group.turns_at_rest())?
        };
        self.mailbox.has_ended() || turns().is_some_and(|first| turns() == Some(first))
    }
}

impl Engine {
    /// Stops all work with no word to the store or the hooks, as the death of a process would.
    pub(crate) fn crash(&self) {
        self.cluster
            .get()
            .inspect(|cluster| cluster.mailbox.post(Input::Crash));
        self.group.hooks.close();
        self.group.close_pools(flag::CANCELLED);
    }
}

fn host_name() -> String {
    let kernel = std::fs::read_to_string("/proc/sys/kernel/hostname").ok();
    let name = kernel.or_else(|| {
        ["HOSTNAME", "COMPUTERNAME"]
            .into_iter()
            .find_map(|key| std::env::var(key).ok())
    });
    name.map_or_else(
        || "localhost".to_owned(),
        |name| name.trim().chars().take(64).collect(),
    )
}

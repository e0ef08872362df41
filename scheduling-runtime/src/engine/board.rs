//! The jobs of a runtime, under one lock: the scheduler, and what its actions need.
//!
//! Nothing is done here that takes long or runs a user's code. Such things are left as
//! [`Effects`], for whoever holds the lock to carry out after releasing it.

use std::collections::HashMap;
use std::hash::BuildHasher;
use std::sync::Arc;

use hashbrown::{DefaultHashBuilder, HashTable};
use tokio::sync::oneshot;

use super::history::{Activity, Past, Recent};
use super::run::{JobRun, RunTask, Setup};
use crate::error::Error;
use crate::job::{JobBody, retired_body};
use crate::nanos::{Nanos, Now};
use crate::report::event::{Event, SkipReason};
use crate::scheduler::{Action, JobId, Question, Scheduler};
use crate::status::{Outcome, RunRecord};

/// Someone who asked for a run, and waits for its end.
pub(super) type Follower = oneshot::Sender<Result<RunRecord, Error>>;

pub(super) struct Entry {
    pub(super) body: Arc<dyn JobBody>,
    pub(super) setup: Arc<Setup>,
    pub(super) activity: Option<Box<Activity>>,
    /// A run of it that has not ended.
    run: Option<Arc<RunTask>>,
}

pub(super) struct Board {
    pub(super) scheduler: Scheduler,
    /// By [`JobId`].
    pub(super) entries: Vec<Option<Entry>>,
    /// Each job's id with its name's hash, so that growing touches no name.
    names: HashTable<(u32, JobId)>,
    hasher: DefaultHashBuilder,
    /// The runs of a job beside the one in its entry, by their key.
    overlapping: HashMap<JobId, HashMap<usize, Arc<RunTask>>>,
    /// By the key of the run.
    followers: HashMap<usize, Vec<Follower>>,
    /// Those who follow a run that still waits for its turn.
    pub(super) next_followers: HashMap<JobId, Vec<Follower>>,
    pub(super) recent: Recent,
    /// To be told to the listeners.
    pub(super) events: Vec<Event>,
    /// The setups of the latest added jobs, for the next to share.
    pub(super) setups: Vec<Arc<Setup>>,
}

#[derive(Default)]
pub(super) struct Effects {
    pub(super) launches: Vec<Arc<RunTask>>,
    pub(super) notices: Vec<Notice>,
    pub(super) wake_timer: bool,
}

pub(super) enum Notice {
    Skipped {
        job: Arc<str>,
        declared: bool,
        due: Nanos,
        count: u64,
        reason: SkipReason,
    },
    Ask {
        id: JobId,
        body: Arc<dyn JobBody>,
        question: Question,
    },
    Followed(Vec<Follower>, RunRecord),
    Removed(Entry),
    Event(Event),
    Drop(Box<dyn Send>),
}

impl Board {
    pub(super) fn new(scheduler: Scheduler) -> Self {
        Self {
            scheduler,
            entries: Vec::new(),
            names: HashTable::new(),
            hasher: DefaultHashBuilder::default(),
            overlapping: HashMap::new(),
            followers: HashMap::new(),
            next_followers: HashMap::new(),
            recent: Recent::default(),
            events: Vec::new(),
            setups: Vec::new(),
        }
    }

    fn hash(&self, name: &str) -> u32 {
        self.hasher.hash_one(name) as u32
    }

    pub(super) fn find(&self, name: &str) -> Option<JobId> {
        self.find_hashed(name, self.hash(name))
    }

    fn find_hashed(&self, name: &str, hash: u32) -> Option<JobId> {
        let is_it = |(other, id): &(u32, JobId)| {
            *other == hash
                && self
                    .entry(*id)
                    .is_some_and(|entry| &**entry.body.name() == name)
        };
        self.names.find(spread(hash), is_it).map(|(_, id)| *id)
    }

    pub(super) fn entry(&self, id: JobId) -> Option<&Entry> {
        self.entries.get(id as usize)?.as_ref()
    }

    pub(super) fn entry_mut(&mut self, id: JobId) -> Option<&mut Entry> {
        self.entries.get_mut(id as usize)?.as_mut()
    }

    /// The entry, if it is still that of the job with this body.
    pub(super) fn entry_of(&mut self, id: JobId, body: *const dyn JobBody) -> Option<&mut Entry> {
        self.entry_mut(id)
            .filter(|entry| std::ptr::addr_eq(Arc::as_ptr(&entry.body), body))
    }

    /// `None` if the name is taken.
    pub(super) fn insert(
        &mut self,
        body: &Arc<dyn JobBody>,
        setup: Arc<Setup>,
        transient: bool,
    ) -> Option<JobId> {
        let hash = self.hash(body.name());
        if self.find_hashed(body.name(), hash).is_some() {
            return None;
        }
        let id = self.scheduler.add(transient);
        self.scheduler.set_policy(id, &setup.policy);
        self.names
            .insert_unique(spread(hash), (hash, id), |(hash, _)| spread(*hash));
        if self.entries.len() <= id as usize {
            self.entries.resize_with(id as usize + 1, || None);
        }
        self.entries[id as usize] = Some(Entry {
            body: Arc::clone(body),
            setup,
            activity: None,
            run: None,
        });
        Some(id)
    }

    /// Frees the job's name, and gives its runs that have not ended.
    pub(super) fn remove(
        &mut self,
        id: JobId,
        now: Now,
        effects: &mut Effects,
    ) -> Vec<Arc<RunTask>> {
        let runs = self.runs(id).cloned().collect();
        self.scheduler.remove(id, now);
        self.act(now, effects);
        self.overlapping.remove(&id);
        if let Some(entry) = self.entries[id as usize].take() {
            let hash = self.hash(entry.body.name());
            if let Ok(found) = self
                .names
                .find_entry(spread(hash), |(_, other)| *other == id)
            {
                found.remove();
            }
            effects.notices.push(Notice::Removed(entry));
        }
        if self.names.is_empty() {
            (self.entries, self.names) = Default::default();
        }
        runs
    }

    /// Takes the jobs' closures, which may hold the runtime itself. Their statuses stay.
    pub(super) fn take_bodies(&mut self) -> Vec<Arc<dyn JobBody>> {
        let bodies = self
            .entries
            .iter_mut()
            .flatten()
            .map(|entry| &mut entry.body);
        bodies
            .map(|body| std::mem::replace(body, retired_body(body)))
            .collect()
    }

    pub(super) fn runs(&self, id: JobId) -> impl Iterator<Item = &Arc<RunTask>> {
        let others = self
            .overlapping
            .get(&id)
            .into_iter()
            .flat_map(HashMap::values);
        self.entry(id)
            .and_then(|entry| entry.run.as_ref())
            .into_iter()
            .chain(others)
    }

    /// Turns the scheduler's actions into effects.
    pub(super) fn act(&mut self, now: Now, effects: &mut Effects) {
        effects.wake_timer |= self.scheduler.take_moved_sooner();
        if !self.events.is_empty() {
            effects
                .notices
                .extend(self.events.drain(..).map(Notice::Event));
        }
        if self.scheduler.actions.is_empty() {
            return;
        }
        let mut actions = std::mem::take(&mut self.scheduler.actions);
        for action in actions.drain(..) {
            match action {
                Action::Start { job, due, waited } => {
                    let followers = if waited {
                        self.next_followers.remove(&job)
                    } else {
                        None
                    };
                    effects.launches.extend(self.start(
                        job,
                        due,
                        None,
                        followers.unwrap_or_default(),
                        now,
                    ));
                }
                Action::Skip {
                    job,
                    due,
                    count,
                    reason,
                } => self.skip(job, due, count, reason, effects),
                Action::Ask { job, question } => {
                    let body = self.entry(job).map(|entry| Arc::clone(&entry.body));
                    effects.notices.extend(body.map(|body| Notice::Ask {
                        id: job,
                        body,
                        question,
                    }));
                }
                Action::Finish { job } if self.entry(job).is_some() => {
                    drop(self.remove(job, now, effects))
                }
                Action::Finish { .. } => {}
                Action::Discard(trigger) => effects.notices.push(Notice::Drop(Box::new(trigger))),
            }
        }
        self.scheduler.actions = actions;
    }

    /// Makes a run that the scheduler has counted.
    #[inline]
    pub(super) fn start(
        &mut self,
        id: JobId,
        due: Nanos,
        fence: Option<u64>,
        followers: Vec<Follower>,
        now: Now,
    ) -> Option<Arc<RunTask>> {
        let entry = self.entries.get_mut(id as usize)?.as_mut()?;
        let run = JobRun::task(id, &entry.body, &entry.setup, due, fence, now);
        match &mut entry.run {
            vacant @ None => *vacant = Some(Arc::clone(&run)),
            Some(_) => {
                _ = self
                    .overlapping
                    .entry(id)
                    .or_default()
                    .insert(run.owner.key(), Arc::clone(&run))
            }
        }
        if !followers.is_empty() {
            self.followers.insert(run.owner.key(), followers);
        }
        Some(run)
    }

    pub(super) fn follow(&mut self, run: &JobRun, follower: Follower) {
        self.followers.entry(run.key()).or_default().push(follower);
    }

    pub(super) fn skip(
        &mut self,
        id: JobId,
        due: Nanos,
        count: u64,
        reason: SkipReason,
        effects: &mut Effects,
    ) {
        if reason == SkipReason::Stopped && !self.scheduler.has_waiting_run(id) {
            effects.notices.extend(
                self.next_followers
                    .remove(&id)
                    .map(|followers| Notice::Drop(Box::new(followers))),
            );
        }
        let Some(entry) = self.entry_mut(id) else {
            return;
        };
        entry.activity.get_or_insert_default().skips += count;
        match effects.notices.last_mut() {
            Some(Notice::Skipped {
                job,
                count: so_far,
                reason: same,
                ..
            }) if *same == reason && Arc::ptr_eq(job, entry.body.name()) => {
                *so_far += count;
            }
            _ => {
                let (job, declared) = (Arc::clone(entry.body.name()), entry.setup.declared);
                effects.notices.push(Notice::Skipped {
                    job,
                    declared,
                    due,
                    count,
                    reason,
                });
            }
        }
    }

    pub(super) fn end(&mut self, run: &JobRun, past: Past, now: Now, effects: &mut Effects) {
        if !self.followers.is_empty()
            && let Some(followers) = self.followers.remove(&run.key())
        {
            effects.notices.push(Notice::Followed(
                followers,
                past.record(&run.name, &run.setup.pool.name),
            ));
        }
        self.recent
            .remember(&run.name, &run.setup.pool.name, past.clone());
        if self.forget(run)
            && let Some(entry) = self.entry_mut(run.id)
        {
            let activity = entry.activity.get_or_insert_default();
            activity.runs += 1;
            activity.failures += u64::from(past.outcome() != Outcome::Succeeded);
            activity.remember(past, entry.setup.declared);
            self.scheduler.run_ended(run.id, now);
        }
    }

    /// False if the run's job is gone.
    fn forget(&mut self, run: &JobRun) -> bool {
        let is_it = |other: &mut Arc<RunTask>| other.owner.key() == run.key();
        if self
            .entry_mut(run.id)
            .and_then(|entry| entry.run.take_if(is_it))
            .is_some()
        {
            return true;
        }
        let Some(others) = self.overlapping.get_mut(&run.id) else {
            return false;
        };
        let was_there = others.remove(&run.key()).is_some();
        if others.is_empty() {
            self.overlapping.remove(&run.id);
        }
        was_there
    }
}

/// The table takes its bucket from a hash's low bits, and its tag from the high ones.
fn spread(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

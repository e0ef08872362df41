//! Decides when the jobs of this node run: events and the time go in, and actions come out.
//!
//! It reads no clock and runs no user's code, so the real clock, the test clock and the simulation
//! all drive the same decisions. Every firing that falls due ends in one `Start`, or is counted in
//! one `Skip`.

mod agenda;
mod firing;
pub(crate) mod rules;
#[cfg(test)]
mod simulation;
mod triggers;

use std::collections::HashMap;

use agenda::{Agenda, ArmId, ArmState, NO_ARM};
use rules::Rules;
use scheduling_time::Timestamp;
use slab::Slab;

use crate::nanos::{self, NEVER, Nanos, Now};
use crate::policy::{Misfire, Overlap, Policy};
use crate::report::event::SkipReason;
use crate::trigger::{Cadence, CustomTrigger, Trigger};

pub(crate) type JobId = u32;

/// All instants here are by the wall.
#[derive(Debug, PartialEq)]
pub(crate) enum Action {
    /// [`Scheduler::run_ended`] must follow. `waited` marks the run that was waiting its turn.
    Start {
        job: JobId,
        due: Nanos,
        waited: bool,
    },
    Skip {
        job: JobId,
        due: Nanos,
        count: u64,
        reason: SkipReason,
    },
    /// [`Scheduler::answer`] must follow.
    Ask { job: JobId, question: Question },
    /// The job has no run and no firing left, and was to end then.
    Finish { job: JobId },
    /// A custom trigger that is no longer used, and whose destructor is a user's code.
    Discard(CustomTrigger),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Question {
    pub(crate) number: i64,
    pub(crate) trigger: CustomTrigger,
    pub(crate) last_due: Option<Nanos>,
}

/// What came of a request to run a job now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Request {
    Started,
    Waiting,
    Refused,
}

struct Job {
    first_arm: ArmId,
    running: u32,
    overlap: Option<Overlap>,
    misfire: Misfire,
    paused: bool,
    /// Whether it ends with its last firing.
    transient: bool,
}

pub(crate) struct Scheduler {
    jobs: Slab<Job>,
    agenda: Agenda,
    rules: Rules,
    /// The due instant of each run that waits for its job's present one to end.
    waiting: HashMap<JobId, Nanos>,
    /// How far the wall clock was ahead of the monotonic one when last seen.
    wall_lead: Nanos,
    questions: i64,
    jitter: fastrand::Rng,
    /// For the driver to take.
    pub(crate) actions: Vec<Action>,
}

impl Scheduler {
    pub(crate) fn new(now: Now, seed: u64) -> Self {
        Self {
            jobs: Slab::new(),
            agenda: Agenda::default(),
            rules: Rules::default(),
            waiting: HashMap::new(),
            wall_lead: now.wall.saturating_sub(now.mono),
            questions: 0,
            jitter: fastrand::Rng::with_seed(seed),
            actions: Vec::new(),
        }
    }

    /// Adds a job with no trigger. Ids are small, and are used again.
    pub(crate) fn add(&mut self, transient: bool) -> JobId {
        let job = Job {
            first_arm: NO_ARM,
            running: 0,
            overlap: None,
            misfire: Misfire::RunOnce,
            paused: false,
            transient,
        };
        self.jobs.insert(job) as JobId
    }

    /// Its runs need not be reported as ended.
    pub(crate) fn remove(&mut self, job: JobId, now: Now) {
        self.drop_waiting_runs(job, now);
        self.retain_arms(job, |_| false);
        self.jobs.remove(job as usize);
        if self.jobs.is_empty() {
            self.jobs = Slab::new();
        }
    }

    pub(crate) fn set_policy(&mut self, job: JobId, policy: &Policy) {
        let job = self.job(job);
        (job.overlap, job.misfire) = (policy.overlap, policy.misfire);
    }

    pub(crate) fn pause(&mut self, job: JobId, now: Now) {
        self.job(job).paused = true;
        self.drop_waiting_runs(job, now);
        self.each_arm(job, |scheduler, arm| {
            if scheduler.agenda[arm].state == ArmState::Armed {
                scheduler.agenda.disarm(arm, ArmState::Held);
            }
        });
    }

    /// Nothing that repeats catches up on a pause. A one-shot that it passed over fires now.
    pub(crate) fn resume(&mut self, job: JobId, now: Now) {
        self.notice_steps(now);
        self.job(job).paused = false;
        self.each_arm(job, |scheduler, id| {
            let arm = &scheduler.agenda[id];
            if arm.state != ArmState::Held {
                return;
            }
            let (clock, rule) = (arm.clock(now), scheduler.rules.get(arm.rule));
            let due = match rule.trigger.cadence {
                _ if arm.due > clock => arm.due,
                Cadence::Cron(..) => rule.following(clock),
                Cadence::FixedRate(_) => {
                    let (_, last) = rule.firings(arm.due, clock);
                    rule.following(last)
                }
                Cadence::FixedDelay(delay) => clock.saturating_add(nanos::of_duration(delay)),
                _ => arm.due,
            };
            scheduler.arm(id, due, clock);
        });
        self.finish_if_spent(job);
    }

    pub(crate) fn run_now(&mut self, job: JobId, now: Now) -> Request {
        let by_trigger = self
            .arms(job)
            .next()
            .map(|arm| self.rules.trigger(self.agenda[arm].rule).default_overlap());
        let Job {
            running, overlap, ..
        } = *self.job(job);
        match overlap.or(by_trigger).unwrap_or(Overlap::Skip) {
            Overlap::Skip if running > 0 => Request::Refused,
            Overlap::Wait if running > 0 => {
                self.waiting.entry(job).or_insert(now.wall);
                Request::Waiting
            }
            _ => {
                self.start(job, now.wall, false);
                Request::Started
            }
        }
    }

    /// Counts a run that was started on other grounds. [`Scheduler::run_ended`] must follow.
    pub(crate) fn count_run(&mut self, job: JobId) {
        self.job(job).running += 1;
    }

    fn start(&mut self, job: JobId, due: Nanos, waited: bool) {
        self.count_run(job);
        self.actions.push(Action::Start { job, due, waited });
    }

    /// The time until a firing is due: none or less, if one is.
    pub(crate) fn time_to_next(&self, now: Now) -> Option<Nanos> {
        self.agenda.first(now).map(|(wait, _)| wait)
    }

    /// Whether the next firing may have moved sooner since this was last asked.
    pub(crate) fn take_moved_sooner(&mut self) -> bool {
        std::mem::take(&mut self.agenda.moved_sooner)
    }

    pub(crate) fn is_paused(&self, job: JobId) -> bool {
        self.jobs[job as usize].paused
    }

    pub(crate) fn running(&self, job: JobId) -> u32 {
        self.jobs[job as usize].running
    }

    /// The job's triggers, each with its next firing if that is known.
    pub(crate) fn triggers(
        &self,
        job: JobId,
        now: Now,
    ) -> impl Iterator<Item = (Trigger, Option<Nanos>)> {
        self.arms(job).map(move |arm| {
            let arm = &self.agenda[arm];
            let mut trigger = self.rules.trigger(arm.rule).clone();
            if let Cadence::At(instant) = &mut trigger.cadence {
                *instant = if arm.due == NEVER {
                    Timestamp::MAX
                } else {
                    nanos::to_timestamp(arm.due)
                };
            }
            (
                trigger,
                matches!(arm.state, ArmState::Armed | ArmState::Behind)
                    .then(|| arm.to_wall(arm.due, now)),
            )
        })
    }

    /// The longest that any of the job's firings has waited to be started.
    pub(crate) fn longest_wait(&self, job: JobId, now: Now) -> Nanos {
        let pending = self
            .arms(job)
            .map(|arm| &self.agenda[arm])
            .filter(|arm| arm.state == ArmState::Armed);
        let waits = pending.map(|arm| arm.clock(now).saturating_sub(arm.start));
        waits
            .chain(
                self.waiting_due(job)
                    .map(|due| now.wall.saturating_sub(due)),
            )
            .fold(0, Nanos::max)
    }

    pub(crate) fn has_waiting_run(&self, job: JobId) -> bool {
        self.waiting_due(job).is_some()
    }

    fn waiting_due(&self, job: JobId) -> Option<Nanos> {
        if self.waiting.is_empty() {
            None
        } else {
            self.waiting.get(&job).copied()
        }
    }

    #[inline]
    fn job(&mut self, job: JobId) -> &mut Job {
        &mut self.jobs[job as usize]
    }

    fn arms(&self, job: JobId) -> impl Iterator<Item = ArmId> {
        let first = self
            .jobs
            .get(job as usize)
            .map(|job| job.first_arm)
            .filter(|arm| *arm != NO_ARM);
        std::iter::successors(first, |arm| {
            Some(self.agenda[*arm].sibling).filter(|arm| *arm != NO_ARM)
        })
    }

    #[inline]
    fn each_arm(&mut self, job: JobId, mut visit: impl FnMut(&mut Self, ArmId)) {
        let mut arm = self.job(job).first_arm;
        while arm != NO_ARM {
            let sibling = self.agenda[arm].sibling;
            visit(self, arm);
            arm = sibling;
        }
    }

    fn finish_if_spent(&mut self, job: JobId) {
        let Job {
            transient, running, ..
        } = *self.job(job);
        if transient
            && running == 0
            && self
                .arms(job)
                .all(|arm| self.agenda[arm].state == ArmState::Spent)
        {
            self.actions.push(Action::Finish { job });
        }
    }
}

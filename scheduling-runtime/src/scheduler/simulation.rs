//! Drives the scheduler through random triggers, policies, run lengths, pauses, sleeps and clock
//! steps, and checks each action against a ledger that knows nothing of how it decides.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::rules::following;
use super::{Action, JobId, Request, Scheduler};
use crate::nanos::{self, NEVER, Nanos, Now, SECOND};
use crate::policy::{Misfire, Overlap, Policy};
use crate::report::event::SkipReason;
use crate::trigger::{Cadence, Trigger};

const MILLI: Nanos = SECOND / 1000;
/// Shortly before summer time ends in Europe.
const START: Nanos = 1_729_990_000 * SECOND;
const CRONS: [&str; 5] = [
    "* * * * * *",
    "*/7 * * * * *",
    "0 * * * * *",
    "10,11 */3 * * * *",
    "0 30 2 * * *",
];

/// What one job is owed.
struct Ledger {
    id: JobId,
    trigger: Trigger,
    policy: Policy,
    paused: bool,
    /// Its next firing, on its own clock.
    next: Nanos,
    /// Firings that fell due while it was not paused, and requests that were accepted.
    owed: u64,
    settled: u64,
    /// The due instant of each firing that ran, on its own clock.
    ran: BTreeSet<Nanos>,
    /// By the monotonic clock.
    run_ends: Vec<Nanos>,
    /// Requests whose runs have not started.
    requests: u32,
}

impl Ledger {
    fn on_wall(&self) -> bool {
        matches!(self.trigger.cadence, Cadence::Cron(..) | Cadence::At(_))
    }

    fn clock(&self, now: Now) -> Nanos {
        if self.on_wall() { now.wall } else { now.mono }
    }

    fn accrue(&mut self, now: Now) {
        while !self.paused && self.next <= self.clock(now) {
            self.owed += 1;
            self.next = following(&self.trigger, self.next);
        }
    }

    fn repeats(&self) -> bool {
        matches!(
            self.trigger.cadence,
            Cadence::Cron(..) | Cadence::FixedRate(_)
        )
    }

    fn delay(&self) -> Option<Nanos> {
        if let Cadence::FixedDelay(delay) = self.trigger.cadence {
            Some(nanos::of_duration(delay))
        } else {
            None
        }
    }
}

struct World {
    rng: Rng,
    now: Now,
    scheduler: Scheduler,
    jobs: Vec<Ledger>,
    starts: u64,
    skips: u64,
}

impl World {
    fn new(seed: u64) -> Self {
        let now = Now {
            wall: START,
            mono: 5 * SECOND,
        };
        let mut world = Self {
            rng: Rng::with_seed(seed),
            now,
            scheduler: Scheduler::new(now, seed),
            jobs: Vec::new(),
            starts: 0,
            skips: 0,
        };
        (0..8).for_each(|_| world.add());
        world
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn add(&mut self) {
        let period = nanos::to_duration(self.rng.i64(200..20_000) * MILLI);
        let trigger = match self.rng.u8(..6) {
            0 | 1 => Trigger::fixed_rate(period),
            2 => Trigger::fixed_delay(period),
            3 => Trigger::at(nanos::to_timestamp(self.now.wall) + period),
            _ => Trigger::cron(
                self.pick(&CRONS).parse().unwrap(),
                "Europe/Berlin".parse().unwrap(),
            ),
        };
        let policy = Policy {
            overlap: self.pick(&[
                None,
                Some(Overlap::Skip),
                Some(Overlap::Wait),
                Some(Overlap::Allow),
            ]),
            misfire: self.pick(&[Misfire::RunOnce, Misfire::Skip, Misfire::RunAll]),
            jitter: nanos::to_duration(self.pick(&[0, 0, 0, 3 * SECOND])),
            ..Policy::DEFAULT
        };
        let next = match trigger.cadence {
            Cadence::Cron(..) => following(&trigger, self.now.wall),
            Cadence::At(instant) => nanos::of_timestamp(instant),
            _ => self.now.mono,
        };
        let id = self.scheduler.add(false);
        self.scheduler.set_policy(id, &policy);
        self.scheduler.set_triggers(
            id,
            [trigger.clone()].into_iter(),
            nanos::of_duration(policy.jitter),
            self.now,
        );
        let (ran, run_ends) = Default::default();
        self.jobs.push(Ledger {
            id,
            trigger,
            policy,
            paused: false,
            next,
            owed: 0,
            settled: 0,
            ran,
            run_ends,
            requests: 0,
        });
    }

    fn pass(&mut self, time: Nanos) {
        self.now = Now {
            wall: self.now.wall + time,
            mono: self.now.mono + time,
        };
    }

    /// Ends the runs that are over, and fires what is due.
    fn catch_up(&mut self) {
        let now = self.now;
        self.jobs.iter_mut().for_each(|job| job.accrue(now));
        for index in 0..self.jobs.len() {
            while let Some(over) = self.jobs[index]
                .run_ends
                .iter()
                .position(|end| *end <= now.mono)
            {
                self.jobs[index].run_ends.swap_remove(over);
                self.scheduler.run_ended(self.jobs[index].id, now);
                self.check_actions();
            }
        }
        self.scheduler.notice_steps(now);
        while self.scheduler.tick(now, 3) {
            self.check_actions();
        }
        self.check_actions();
    }

    fn check_actions(&mut self) {
        let now = self.now;
        for action in std::mem::take(&mut self.scheduler.actions) {
            match action {
                Action::Start { job, due, waited } => self.check_start(job, due, waited),
                Action::Skip {
                    job, count, reason, ..
                } => {
                    let job = &mut self.jobs[job as usize];
                    let overlap = job.policy.overlap.unwrap_or(job.trigger.default_overlap());
                    match reason {
                        SkipReason::Overlap => {
                            assert!(overlap == Overlap::Skip && !job.run_ends.is_empty())
                        }
                        SkipReason::Merged => {
                            assert!(overlap == Overlap::Wait && !job.run_ends.is_empty())
                        }
                        SkipReason::Misfire => assert_ne!(job.policy.misfire, Misfire::RunAll),
                        SkipReason::Stopped => job.requests = 0,
                    }
                    // Missed cron firings are counted no further than this.
                    let is_capped = count == 10_000 && job.on_wall();
                    job.settled = if is_capped {
                        job.owed
                    } else {
                        job.settled + count
                    };
                    self.skips += count;
                }
                other => panic!("unexpected {other:?}"),
            }
        }
        for job in &mut self.jobs {
            assert!(
                job.settled <= job.owed,
                "{} ran or skipped a firing that was not due",
                job.trigger
            );
            let is_between_runs =
                job.next == NEVER && job.settled == job.owed && job.run_ends.is_empty();
            if let Some(delay) = job.delay().filter(|_| is_between_runs) {
                job.next = now.mono + delay;
            }
        }
    }

    fn check_start(&mut self, job: JobId, due: Nanos, waited: bool) {
        let length = self.pick(&[0, 50, 900, 4000, 30_000]) * MILLI;
        let (now, job) = (self.now, &mut self.jobs[job as usize]);
        assert!(
            job.run_ends.is_empty() || job.policy.overlap == Some(Overlap::Allow),
            "{} overlaps",
            job.trigger
        );
        if job.requests > 0 {
            job.requests -= 1;
        } else {
            assert!(!job.paused, "{} ran while paused", job.trigger);
            // A step of the wall clock may have come between a waiting run's firing and its start.
            assert!(waited || due <= now.wall, "{} is early", job.trigger);
            let own_due = due - now.wall + job.clock(now);
            assert!(
                (waited && !job.on_wall()) || job.ran.insert(own_due),
                "{} ran twice",
                job.trigger
            );
        }
        job.settled += 1;
        job.run_ends.push(now.mono + length);
        self.starts += 1;
    }

    fn set_paused(&mut self, index: usize, paused: bool) {
        let (now, job) = (self.now, &mut self.jobs[index]);
        if std::mem::replace(&mut job.paused, paused) == paused {
            return;
        }
        if paused {
            self.scheduler.pause(job.id, now);
        } else {
            self.scheduler.resume(job.id, now);
            if let Some(delay) = job.delay().filter(|_| job.next <= now.mono) {
                job.next = now.mono + delay;
            }
            while job.repeats() && job.next <= job.clock(now) {
                job.next = following(&job.trigger, job.next);
            }
            job.accrue(now);
        }
        self.check_actions();
    }

    fn request(&mut self, index: usize) {
        let job = &mut self.jobs[index];
        let joins_a_waiting_run = self.scheduler.has_waiting_run(job.id);
        if self.scheduler.run_now(job.id, self.now) != Request::Refused && !joins_a_waiting_run {
            job.owed += 1;
            job.requests += 1;
        }
        self.check_actions();
    }

    fn step(&mut self) {
        let index = self.rng.usize(..self.jobs.len());
        // The ledger follows these for firings that are fixed in advance, and start when they are due.
        let job = &self.jobs[index];
        let (is_fixed, is_prompt) = (job.delay().is_none(), job.policy.jitter.is_zero());
        let may_pause = is_prompt || job.repeats();
        match self.rng.u8(..100) {
            0 => self.now.wall += self.rng.i64(0..900 * SECOND),
            // A step back would make an outstanding firing not due after all.
            1 | 21
                if self.jobs.iter().all(|job| {
                    !job.on_wall()
                        || job.owed - job.settled
                            == u64::from(self.scheduler.has_waiting_run(job.id))
                }) =>
            {
                self.now.wall -= self.rng.i64(0..20 * SECOND)
            }
            2 => {
                let sleep = self.rng.i64(0..900 * SECOND);
                self.pass(sleep);
            }
            3..=5 if may_pause => self.set_paused(index, true),
            6..=15 => self.set_paused(index, false),
            16..=20 if is_fixed => self.request(index),
            _ => {
                // The timer wakes on time, a little early, or a little late.
                let ends = self
                    .jobs
                    .iter()
                    .flat_map(|job| &job.run_ends)
                    .map(|end| end - self.now.mono);
                let wait = ends
                    .chain(self.scheduler.time_to_next(self.now))
                    .min()
                    .unwrap_or(SECOND);
                let error = self.pick(&[0, 0, -1, -MILLI, MILLI, 400 * MILLI]);
                self.pass((wait.min(60 * SECOND) + error).max(0));
            }
        }
        self.catch_up();
        self.check_nothing_is_lost();
    }

    /// A firing may be outstanding only for a reason that will pass.
    fn check_nothing_is_lost(&self) {
        for job in &self.jobs {
            let is_catching_up = job.policy.misfire == Misfire::RunAll && !job.run_ends.is_empty();
            let excused = u64::from(self.scheduler.has_waiting_run(job.id))
                + u64::from(!job.policy.jitter.is_zero()) * 2;
            assert!(
                is_catching_up || job.owed - job.settled <= excused,
                "{} lost a firing",
                job.trigger
            );
            assert!(!self.scheduler.has_waiting_run(job.id) || !job.run_ends.is_empty());
        }
    }
}

#[test]
fn no_run_is_early_doubled_overlapping_or_lost() {
    let (mut starts, mut skips) = (0, 0);
    for seed in 0..100 {
        println!("seed {seed}");
        let mut world = World::new(seed);
        world.catch_up();
        (0..1000).for_each(|_| world.step());
        // A shutdown reports all that is outstanding.
        for id in 0..world.jobs.len() as JobId {
            world.scheduler.drop_waiting_runs(id, world.now);
        }
        world.check_actions();
        for job in &world.jobs {
            let is_held_by_jitter = !job.policy.jitter.is_zero() && !job.repeats();
            assert!(
                job.owed - job.settled <= u64::from(is_held_by_jitter),
                "{} lost a firing",
                job.trigger
            );
        }
        (starts, skips) = (starts + world.starts, skips + world.skips);
    }
    assert!(
        starts > 20_000 && skips > 20_000,
        "{starts} starts, {skips} skips"
    );
}

//! What happens when a firing falls due and when a run ends: overlap, misfire, and clock steps.

use super::agenda::{ArmId, ArmState};
use super::{Action, Job, JobId, Question, Scheduler};
use crate::nanos::{self, NEVER, Nanos, Now, SECOND};
use crate::policy::{MISFIRE_AFTER, Misfire, Overlap};
use crate::report::event::SkipReason;
use crate::trigger::Cadence;

/// A firing that is met sooner than this is only late, even if the next is due as well.
const PUNCTUAL: Nanos = SECOND;
/// More firings than this at once are not taken one by one.
const MAX_BUNCHED: Nanos = 1000;
/// After a sleep, the last firing was not slept through if it is as recent as this.
const JUST_DUE: Nanos = SECOND / 10;
/// A smaller step back of the wall clock is sat out.
const STEP_BACK: Nanos = 60 * SECOND;

impl Scheduler {
    /// Fires up to `most` arms, and tells whether more are due. [`Scheduler::notice_steps`] comes first.
    pub(crate) fn tick(&mut self, now: Now, most: usize) -> bool {
        for _ in 0..most {
            let Some((..=0, arm)) = self.agenda.first(now) else {
                return false;
            };
            if self.agenda.refine(arm) {
                continue;
            }
            self.agenda.disarm(arm, ArmState::Spent);
            self.agenda[arm].has_fired = true;
            self.fire(arm, now);
        }
        true
    }

    pub(crate) fn run_ended(&mut self, job: JobId, now: Now) {
        self.job(job).running -= 1;
        if self.job(job).running > 0 {
            return;
        }
        if let Some(due) = self.waiting_due(job) {
            self.waiting.remove(&job);
            self.start(job, due, true);
        }
        self.each_arm(job, |scheduler, arm| match scheduler.agenda[arm].state {
            // Counting from now would make it fall due during the run that has just begun.
            _ if scheduler.running(job) > 0 => {}
            ArmState::AfterRun => scheduler.follow_run(arm, now),
            // The wall clock has stepped back.
            ArmState::Behind if scheduler.agenda[arm].due > scheduler.agenda[arm].clock(now) => {
                let due = scheduler.agenda[arm].due;
                scheduler.arm(arm, due, due);
            }
            ArmState::Behind => scheduler.catch_up(arm, now),
            _ => {}
        });
        self.finish_if_spent(job);
    }

    /// Sets an arm's next firing, which starts no sooner than `earliest`.
    pub(super) fn arm(&mut self, id: ArmId, due: Nanos, earliest: Nanos) {
        let arm = &mut self.agenda[id];
        (arm.due, arm.start) = (due, due.max(earliest));
        let (rule, job) = (self.rules.get(arm.rule), &self.jobs[arm.job as usize]);
        if rule.jitter > 0 && due != NEVER {
            // It never reaches the following firing, so firings keep their order.
            let most = rule.jitter.min(rule.following(due).saturating_sub(due));
            arm.start = arm.start.saturating_add(self.jitter.i64(0..most.max(1)));
        }
        if due == NEVER && matches!(rule.trigger.cadence, Cadence::Cron(..) | Cadence::Custom(_)) {
            arm.state = ArmState::Spent;
        } else if job.paused {
            arm.state = ArmState::Held;
        } else {
            // Annotated jobs are few, and should not queue behind a crowd of added ones.
            self.agenda.arm(id, !job.transient);
        }
    }

    pub(super) fn ask(&mut self, id: ArmId, last_due: Option<Nanos>) {
        let arm = &mut self.agenda[id];
        let Cadence::Custom(trigger) = &self.rules.trigger(arm.rule).cadence else {
            return;
        };
        self.questions += 1;
        (arm.state, arm.start) = (ArmState::Asking, self.questions);
        let question = Question {
            number: self.questions,
            trigger: trigger.clone(),
            last_due,
        };
        self.actions.push(Action::Ask {
            job: arm.job,
            question,
        });
    }

    fn fire(&mut self, id: ArmId, now: Now) {
        let arm = &self.agenda[id];
        let (job, due) = (arm.job, arm.due);
        let late = arm.clock(now).saturating_sub(arm.start);
        let rule = self.rules.get(arm.rule);
        if !rule.has_a_beat() {
            return self.fire_alone(id, late, now);
        }
        let next = rule.following(due);
        if late < PUNCTUAL && late / MAX_BUNCHED < next.saturating_sub(due) {
            self.offer(id, due, now);
            self.arm(id, next, next);
        } else if self.job(job).misfire == Misfire::RunAll {
            self.catch_up(id, now);
        } else {
            self.fire_after_sleep(id, late, now);
        }
        self.finish_if_spent(job);
    }

    /// Fires an arm that has one firing at a time.
    fn fire_alone(&mut self, id: ArmId, late: Nanos, now: Now) {
        let arm = &self.agenda[id];
        let (job, due) = (arm.job, arm.due);
        if late > nanos::of_duration(MISFIRE_AFTER) && self.job(job).misfire == Misfire::Skip {
            self.skip(id, due, 1, SkipReason::Misfire, now);
        } else {
            self.offer(id, due, now);
        }
        self.agenda[id].state = ArmState::AfterRun;
        if self.job(job).running == 0 {
            self.follow_run(id, now);
            self.finish_if_spent(job);
        }
    }

    fn fire_after_sleep(&mut self, id: ArmId, late: Nanos, now: Now) {
        let arm = &self.agenda[id];
        let (first, until) = (arm.due, arm.due.saturating_add(late));
        let rule = self.rules.get(arm.rule);
        let (count, last) = rule.firings(first, until);
        let next = rule.following(last);
        let was_slept_through = late > nanos::of_duration(MISFIRE_AFTER) && until - last > JUST_DUE;
        let runs = self.jobs[arm.job as usize].misfire == Misfire::RunOnce || !was_slept_through;
        self.skip(id, first, count - u64::from(runs), SkipReason::Misfire, now);
        if runs {
            self.offer(id, last, now);
        }
        self.arm(id, next, next);
    }

    /// Starts the oldest missed firing, as soon as the job has no run.
    fn catch_up(&mut self, id: ArmId, now: Now) {
        let arm = &mut self.agenda[id];
        arm.state = ArmState::Behind;
        let (job, due, clock) = (arm.job, arm.to_wall(arm.due, now), arm.clock(now));
        if self.jobs[job as usize].running > 0 {
            return;
        }
        let next = self.rules.get(arm.rule).following(arm.due);
        arm.due = next;
        self.start(job, due, false);
        if next > clock {
            self.arm(id, next, next);
        }
    }

    fn follow_run(&mut self, id: ArmId, now: Now) {
        let arm = &mut self.agenda[id];
        let last_due = arm.due;
        match self.rules.trigger(arm.rule).cadence {
            Cadence::FixedDelay(delay) => {
                let due = now.mono.saturating_add(nanos::of_duration(delay));
                self.arm(id, due, due);
            }
            Cadence::Custom(_) => self.ask(id, Some(last_due)),
            _ => arm.state = ArmState::Spent,
        }
    }

    /// Applies the overlap policy to a firing.
    #[inline]
    fn offer(&mut self, id: ArmId, due: Nanos, now: Now) {
        let arm = &self.agenda[id];
        let (job, wall_due) = (arm.job, arm.to_wall(due, now));
        let Job {
            running, overlap, ..
        } = self.jobs[job as usize];
        if running == 0 {
            return self.start(job, wall_due, false);
        }
        match overlap.unwrap_or_else(|| self.rules.trigger(arm.rule).default_overlap()) {
            Overlap::Allow => self.start(job, wall_due, false),
            Overlap::Skip => self.skip(id, due, 1, SkipReason::Overlap, now),
            Overlap::Wait if self.waiting.contains_key(&job) => {
                self.skip(id, due, 1, SkipReason::Merged, now)
            }
            Overlap::Wait => _ = self.waiting.insert(job, wall_due),
        }
    }

    fn skip(&mut self, id: ArmId, due: Nanos, count: u64, reason: SkipReason, now: Now) {
        let arm = &self.agenda[id];
        if count > 0 {
            self.actions.push(Action::Skip {
                job: arm.job,
                due: arm.to_wall(due, now),
                count,
                reason,
            });
        }
    }

    /// Reports every firing that was due and still waits, as it now never will run.
    pub(crate) fn drop_waiting_runs(&mut self, job: JobId, now: Now) {
        if let Some(due) = self.waiting_due(job) {
            self.waiting.remove(&job);
            self.actions.push(Action::Skip {
                job,
                due,
                count: 1,
                reason: SkipReason::Stopped,
            });
        }
        self.drop_backlog(job, now);
    }

    /// Reports the firings that are due and were not started: under `run_all`, or because the
    /// timer has not come to them yet.
    pub(super) fn drop_backlog(&mut self, job: JobId, now: Now) {
        self.each_arm(job, |scheduler, id| {
            let arm = &scheduler.agenda[id];
            let (first, clock) = (arm.due, arm.clock(now));
            let rule = scheduler.rules.get(arm.rule);
            if !(rule.has_a_beat()
                && matches!(arm.state, ArmState::Armed | ArmState::Behind)
                && first <= clock)
            {
                if arm.state == ArmState::Behind {
                    scheduler.arm(id, first, first);
                }
                return;
            }
            let (count, last) = rule.firings(first, clock);
            let next = rule.following(last);
            scheduler.agenda.disarm(id, ArmState::Spent);
            scheduler.skip(id, first, count, SkipReason::Stopped, now);
            scheduler.arm(id, next, next);
        });
    }

    /// After the wall clock steps back, a cron trigger comes back with it, so that it does not fall
    /// silent. It comes back no further than the step, and never to the firing that it ran last,
    /// so a daily job does not run twice.
    pub(crate) fn notice_steps(&mut self, now: Now) {
        let lead = now.wall.saturating_sub(now.mono);
        let step = std::mem::replace(&mut self.wall_lead, lead).saturating_sub(lead);
        if step <= STEP_BACK {
            return;
        }
        for id in self.agenda.ids() {
            let arm = &self.agenda[id];
            let rule = self.rules.get(arm.rule);
            if !(matches!(arm.state, ArmState::Armed | ArmState::Held)
                && arm.on_wall
                && rule.has_a_beat())
            {
                continue;
            }
            let earliest = if arm.has_fired {
                arm.due.saturating_sub(step + SECOND).max(now.wall)
            } else {
                now.wall
            };
            let sooner = rule.following(earliest);
            if sooner < arm.due && !(arm.has_fired && rule.following(sooner) == arm.due) {
                self.agenda.disarm(id, ArmState::Spent);
                self.arm(id, sooner, sooner);
            }
        }
    }
}

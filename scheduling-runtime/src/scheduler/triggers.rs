//! Giving a job its triggers, and changing them.

use scheduling_time::Timestamp;

use super::agenda::{ArmId, ArmState, NO_ARM};
use super::{Action, JobId, Question, Scheduler, rules};
use crate::nanos::{self, NEVER, Nanos, Now};
use crate::trigger::{Cadence, Trigger};

impl Scheduler {
    /// Replaces the job's triggers, which count from now. A pause and a run carry over.
    pub(crate) fn set_triggers(
        &mut self,
        job: JobId,
        triggers: impl DoubleEndedIterator<Item = Trigger>,
        jitter: Nanos,
        now: Now,
    ) {
        self.notice_steps(now);
        self.drop_backlog(job, now);
        self.retain_arms(job, |_| false);
        triggers
            .rev()
            .for_each(|trigger| self.add_arm(job, trigger, jitter, now));
        self.finish_if_spent(job);
    }

    /// Like `set_triggers`, but a trigger that the job has already goes on as it was.
    pub(crate) fn update_triggers(
        &mut self,
        job: JobId,
        triggers: &[Trigger],
        jitter: Nanos,
        now: Now,
    ) {
        self.notice_steps(now);
        let mut new = triggers.to_vec();
        if self
            .arms(job)
            .any(|arm| !new.contains(self.rules.trigger(self.agenda[arm].rule)))
        {
            self.drop_backlog(job, now);
        }
        self.retain_arms(job, |trigger| {
            new.extract_if(.., |other| other == trigger)
                .next()
                .is_some()
        });
        self.set_jitter(job, jitter);
        new.into_iter()
            .rev()
            .for_each(|trigger| self.add_arm(job, trigger, jitter, now));
    }

    fn add_arm(&mut self, job: JobId, mut trigger: Trigger, jitter: Nanos, now: Now) {
        let on_wall = rules::follows_the_wall(&trigger);
        let earliest = (if on_wall { now.wall } else { now.mono })
            .saturating_add(nanos::of_duration(trigger.initial_delay));
        // The arm holds a one-shot's instant, so that all one-shots share a rule.
        let instant = match &mut trigger.cadence {
            Cadence::At(instant) => Some(nanos::of_timestamp(std::mem::replace(
                instant,
                Timestamp::UNIX_EPOCH,
            ))),
            _ => None,
        };
        let rule = self.rules.acquire(trigger, jitter);
        let arm = self
            .agenda
            .add(job, self.jobs[job as usize].first_arm, rule, on_wall);
        self.job(job).first_arm = arm;
        let rule = self.rules.get(rule);
        match rule.trigger.cadence {
            Cadence::Cron(..) => {
                let due = rule.following(earliest);
                self.arm(arm, due, due);
            }
            Cadence::Custom(_) => {
                self.agenda[arm].due = earliest;
                self.ask(arm, None);
            }
            _ => self.arm(arm, instant.unwrap_or(earliest), earliest),
        }
    }

    pub(super) fn retain_arms(&mut self, job: JobId, mut keeps: impl FnMut(&Trigger) -> bool) {
        let mut last_kept = NO_ARM;
        self.each_arm(job, |scheduler, id| {
            if keeps(scheduler.rules.trigger(scheduler.agenda[id].rule)) {
                last_kept = id;
                return;
            }
            let arm = scheduler.agenda.remove(id);
            match last_kept {
                NO_ARM => scheduler.job(job).first_arm = arm.sibling,
                kept => scheduler.agenda[kept].sibling = arm.sibling,
            }
            if let Some(Trigger {
                cadence: Cadence::Custom(custom),
                ..
            }) = scheduler.rules.release(arm.rule)
            {
                scheduler.actions.push(Action::Discard(custom));
            }
        });
    }

    /// It holds from the firing after next.
    pub(crate) fn set_jitter(&mut self, job: JobId, jitter: Nanos) {
        self.each_arm(job, |scheduler, arm| {
            let old = scheduler.agenda[arm].rule;
            scheduler.agenda[arm].rule = scheduler
                .rules
                .acquire(scheduler.rules.trigger(old).clone(), jitter);
            scheduler.rules.release(old);
        });
    }

    /// Whether this question still stands.
    pub(crate) fn is_asking(&self, job: JobId, question: &Question) -> bool {
        self.asking(job, question).is_some()
    }

    fn asking(&self, job: JobId, question: &Question) -> Option<ArmId> {
        self.arms(job).find(|arm| {
            self.agenda[*arm].state == ArmState::Asking
                && self.agenda[*arm].start == question.number
        })
    }

    /// Gives a custom trigger's answer. One to a question that no longer stands is ignored.
    pub(crate) fn answer(
        &mut self,
        job: JobId,
        question: &Question,
        next: Option<Nanos>,
        now: Now,
    ) {
        let Some(arm) = self.asking(job, question) else {
            return;
        };
        let earliest = if question.last_due.is_none() {
            self.agenda[arm].due.max(now.wall)
        } else {
            now.wall
        };
        self.arm(arm, next.unwrap_or(NEVER), earliest);
        self.finish_if_spent(job);
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::nanos::SECOND;

    #[test]
    fn a_trigger_that_an_update_leaves_alone_does_not_fire_again() {
        let at = |seconds| Now {
            wall: seconds * SECOND,
            mono: seconds * SECOND,
        };
        let hourly = Trigger::fixed_rate(Duration::from_secs(3600));
        let daily_in = |zone: &str| Trigger::cron("@daily".parse().unwrap(), zone.parse().unwrap());
        let mut scheduler = Scheduler::new(at(0), 0);
        let job = scheduler.add(false);
        scheduler.update_triggers(job, &[daily_in("UTC"), hourly.clone()], 0, at(0));
        scheduler.tick(at(0), 10);
        scheduler.run_ended(job, at(1));

        scheduler.update_triggers(job, &[daily_in("+02:00"), hourly], 0, at(60));
        scheduler.tick(at(60), 10);
        assert_eq!(scheduler.actions.len(), 1);
        let next: Vec<_> = scheduler
            .triggers(job, at(60))
            .filter_map(|(_, next)| next)
            .collect();
        assert_eq!(next, [22 * 3600 * SECOND, 3600 * SECOND]);
    }
}

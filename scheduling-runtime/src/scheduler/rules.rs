//! Triggers, each kept and evaluated once, however many jobs have it.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};
use slab::Slab;

use crate::catch_up::missed_cron;
use crate::nanos::{self, NEVER, Nanos};
use crate::trigger::{Cadence, Trigger};

pub(super) type RuleId = u32;

pub(super) struct Rule {
    pub(super) trigger: Trigger,
    pub(super) jitter: Nanos,
    users: u32,
    /// A cron's next firing is `.1` for every instant from `.0` up to it.
    memo: (Nanos, Nanos),
}

#[derive(Default)]
pub(super) struct Rules {
    all: Slab<Rule>,
    index: HashTable<RuleId>,
    hasher: DefaultHashBuilder,
}

impl Rules {
    pub(super) fn acquire(&mut self, trigger: Trigger, jitter: Nanos) -> RuleId {
        let Self { all, index, hasher } = self;
        let hash = hasher.hash_one((&trigger, jitter));
        let is_same = |id: &RuleId| {
            all[*id as usize].jitter == jitter && all[*id as usize].trigger == trigger
        };
        if let Some(&id) = index.find(hash, is_same) {
            all[id as usize].users += 1;
            return id;
        }
        let id = all.insert(Rule {
            trigger,
            jitter,
            users: 1,
            memo: (0, 0),
        }) as RuleId;
        index.insert_unique(hash, id, |id| {
            hasher.hash_one((&all[*id as usize].trigger, all[*id as usize].jitter))
        });
        id
    }

    /// Gives the trigger back when its last user is gone.
    pub(super) fn release(&mut self, id: RuleId) -> Option<Trigger> {
        let rule = &mut self.all[id as usize];
        rule.users -= 1;
        if rule.users > 0 {
            return None;
        }
        let Rule {
            trigger, jitter, ..
        } = self.all.remove(id as usize);
        self.index
            .find_entry(self.hasher.hash_one((&trigger, jitter)), |other| {
                *other == id
            })
            .ok()?
            .remove();
        Some(trigger)
    }

    #[inline]
    pub(super) fn get(&mut self, id: RuleId) -> &mut Rule {
        &mut self.all[id as usize]
    }

    pub(super) fn trigger(&self, id: RuleId) -> &Trigger {
        &self.all[id as usize].trigger
    }
}

impl Rule {
    /// Whether its instants are the wall clock's, or else the monotonic clock's.
    pub(super) fn follows_the_wall(&self) -> bool {
        follows_the_wall(&self.trigger)
    }

    /// Whether its firings are fixed in advance, whatever the runs do.
    pub(super) fn has_a_beat(&self) -> bool {
        matches!(
            self.trigger.cadence,
            Cadence::Cron(..) | Cadence::FixedRate(_)
        )
    }

    /// The first firing after `instant`; for a fixed rate, that must be a firing itself.
    #[inline]
    pub(super) fn following(&mut self, instant: Nanos) -> Nanos {
        if (self.memo.0..self.memo.1).contains(&instant) {
            return self.memo.1;
        }
        let next = following(&self.trigger, instant);
        if self.follows_the_wall() {
            self.memo = (instant, next);
        }
        next
    }

    /// How many firings lie from `first`, which is one, to `until`; and the last of them.
    pub(super) fn firings(&mut self, first: Nanos, until: Nanos) -> (u64, Nanos) {
        if self.following(first) > until {
            return (1, first);
        }
        match &self.trigger.cadence {
            Cadence::Cron(cron, zone) => {
                let missed = missed_cron(
                    cron,
                    zone,
                    nanos::to_timestamp(first),
                    nanos::to_timestamp(until),
                );
                (missed.count, nanos::of_timestamp(missed.last))
            }
            Cadence::FixedRate(period) => {
                let period = nanos::of_duration(*period);
                let later = (until - first) / period;
                (later.unsigned_abs() + 1, first + later * period)
            }
            _ => (1, first),
        }
    }
}

pub(super) fn follows_the_wall(trigger: &Trigger) -> bool {
    matches!(
        trigger.cadence,
        Cadence::Cron(..) | Cadence::At(_) | Cadence::Custom(_)
    )
}

/// See [`Rule::following`].
pub(crate) fn following(trigger: &Trigger, instant: Nanos) -> Nanos {
    match &trigger.cadence {
        Cadence::Cron(cron, zone) => cron
            .next_after(nanos::to_timestamp(instant), zone)
            .map_or(NEVER, nanos::of_timestamp),
        Cadence::FixedRate(period) => instant.saturating_add(nanos::of_duration(*period)),
        _ => NEVER,
    }
}

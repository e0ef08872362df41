//! Each trigger of each job, and those that are armed in the order of their instants.
//!
//! The arms of one instant form a ring, so one is added or taken out in constant time, and
//! 100,000 jobs that are due together make one entry of the map. Jobs at a fixed rate each have an
//! instant of their own, so when there are many, they wait in the ring of their second, and are
//! filed exactly when it begins.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::{Index, IndexMut};

use slab::Slab;

use super::JobId;
use super::rules::RuleId;
use crate::nanos::{Nanos, Now};

pub(super) type ArmId = u32;

pub(super) const NO_ARM: ArmId = ArmId::MAX;

/// One trigger of one job.
pub(super) struct Arm {
    /// Its next firing, or its last if it has none.
    pub(super) due: Nanos,
    /// When that firing starts, jitter included. While `Asking`, the number of the question.
    pub(super) start: Nanos,
    pub(super) job: JobId,
    /// The job's next arm.
    pub(super) sibling: ArmId,
    pub(super) rule: RuleId,
    pub(super) state: ArmState,
    pub(super) on_wall: bool,
    pub(super) has_fired: bool,
    /// Whether it is filed under its second, and not its instant.
    is_rough: bool,
    ring: [ArmId; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ArmState {
    /// It is in the agenda.
    Armed,
    /// It would be, but its job is paused.
    Held,
    /// Its next firing depends on when the job's run ends.
    AfterRun,
    /// Its custom trigger has been asked.
    Asking,
    /// Under `run_all`, its firing is overdue and waits for the job's run to end.
    Behind,
    Spent,
}

/// With more instants than this, a new one is filed roughly.
const MANY_INSTANTS: usize = 1024;
/// Keeps the whole "seconds" of an instant, each 2^30 ns.
const ROUGH: Nanos = !((1 << 30) - 1);

const PREVIOUS: usize = 0;
const NEXT: usize = 1;

#[derive(Default)]
pub(super) struct Agenda {
    arms: Slab<Arm>,
    /// The first arm of each instant: by the monotonic clock, and by the wall.
    instants: [BTreeMap<Nanos, ArmId>; 2],
    /// Whether an instant was added ahead of all others on its clock.
    pub(super) moved_sooner: bool,
    /// The latest second that has begun.
    refined_up_to: Nanos,
}

impl Agenda {
    pub(super) fn add(&mut self, job: JobId, sibling: ArmId, rule: RuleId, on_wall: bool) -> ArmId {
        let arm = Arm {
            due: 0,
            start: 0,
            job,
            sibling,
            rule,
            state: ArmState::Spent,
            on_wall,
            has_fired: false,
            is_rough: false,
            ring: [NO_ARM; 2],
        };
        self.arms.insert(arm) as ArmId
    }

    pub(super) fn remove(&mut self, id: ArmId) -> Arm {
        self.disarm(id, ArmState::Spent);
        let arm = self.arms.remove(id as usize);
        if self.arms.is_empty() {
            self.arms = Slab::new();
        }
        arm
    }

    /// Puts an arm at its `start`: last among those of that instant, or else first.
    pub(super) fn arm(&mut self, id: ArmId, goes_first: bool) {
        let is_crowded = self.instants[0].len() > MANY_INSTANTS;
        let arm = &mut self.arms[id as usize];
        arm.is_rough = is_crowded && !arm.on_wall && arm.start & ROUGH > self.refined_up_to;
        self.file(id, goes_first);
    }

    /// Files an arm exactly, if it was filed roughly.
    pub(super) fn refine(&mut self, id: ArmId) -> bool {
        if !self[id].is_rough {
            return false;
        }
        self.refined_up_to = self[id].key();
        self.disarm(id, ArmState::Spent);
        self[id].is_rough = false;
        self.file(id, false);
        true
    }

    fn file(&mut self, id: ArmId, goes_first: bool) {
        let arm = &mut self.arms[id as usize];
        arm.state = ArmState::Armed;
        let (start, instants) = (arm.key(), &mut self.instants[usize::from(arm.on_wall)]);
        match instants.entry(start) {
            Entry::Vacant(place) => {
                place.insert(id);
                arm.ring = [id; 2];
                self.moved_sooner |= instants.keys().next() == Some(&start);
            }
            Entry::Occupied(mut place) => {
                let first = if goes_first {
                    place.insert(id)
                } else {
                    *place.get()
                };
                let last = std::mem::replace(&mut self[first].ring[PREVIOUS], id);
                self[last].ring[NEXT] = id;
                self[id].ring = [last, first];
            }
        }
    }

    pub(super) fn disarm(&mut self, id: ArmId, state: ArmState) {
        let arm = &mut self.arms[id as usize];
        if std::mem::replace(&mut arm.state, state) != ArmState::Armed {
            return;
        }
        let [previous, next] = arm.ring;
        if let Entry::Occupied(mut place) = self.instants[usize::from(arm.on_wall)].entry(arm.key())
        {
            if next == id {
                place.remove();
            } else if *place.get() == id {
                place.insert(next);
            }
        }
        self[previous].ring[NEXT] = next;
        self[next].ring[PREVIOUS] = previous;
    }

    /// The arm that starts next, and the time until then: none or less, if it is due.
    pub(super) fn first(&self, now: Now) -> Option<(Nanos, ArmId)> {
        let on = |clock: usize, now: Nanos| {
            self.instants[clock]
                .first_key_value()
                .map(|(start, id)| (start.saturating_sub(now), *id))
        };
        match (on(0, now.mono), on(1, now.wall)) {
            (Some(mono), Some(wall)) => Some(if mono.0 < wall.0 { mono } else { wall }),
            (mono, wall) => mono.or(wall),
        }
    }

    pub(super) fn ids(&self) -> Vec<ArmId> {
        self.arms.iter().map(|(id, _)| id as ArmId).collect()
    }
}

impl Index<ArmId> for Agenda {
    type Output = Arm;

    #[inline]
    fn index(&self, id: ArmId) -> &Arm {
        &self.arms[id as usize]
    }
}

impl IndexMut<ArmId> for Agenda {
    #[inline]
    fn index_mut(&mut self, id: ArmId) -> &mut Arm {
        &mut self.arms[id as usize]
    }
}

impl Arm {
    fn key(&self) -> Nanos {
        if self.is_rough {
            self.start & ROUGH
        } else {
            self.start
        }
    }

    pub(super) fn clock(&self, now: Now) -> Nanos {
        if self.on_wall { now.wall } else { now.mono }
    }

    /// An instant of its own clock, by the wall.
    pub(super) fn to_wall(&self, instant: Nanos, now: Now) -> Nanos {
        if self.on_wall {
            instant
        } else {
            now.wall.saturating_add(instant - now.mono)
        }
    }
}

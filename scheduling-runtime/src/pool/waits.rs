//! Which body waits for which task, to find the waits that could never end.
//!
//! A waiter is *stuck* if it waits for a stuck waiter, or for queued work in a pool whose every
//! slot is held by a stuck waiter. It then lends its slot to that work: one at a time, so the
//! bodies that are not waiting never outnumber `max_size`.
//!
//! Of a waiter's many waits (a join, say) only the oldest and the newest are looked at. The end of
//! either brings a review, so each gets its turn, and a review costs one step per waiter.

use std::collections::BTreeMap;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::Pool;
use super::current::{self, Rest};
use super::work::{Head, WorkRef, flag, phase};
use crate::sync::{Mutex, MutexGuard};

#[derive(Default)]
pub(super) struct Waits(Mutex<Graph>);

#[derive(Clone)]
struct Placed {
    work: WorkRef,
    pool: Arc<Pool>,
}

impl Placed {
    fn id(&self) -> usize {
        self.work.head().id()
    }

    fn pool_id(&self) -> usize {
        Arc::as_ptr(&self.pool).addr()
    }

    fn is_queued(&self) -> bool {
        self.work.head().phase() == phase::QUEUED
    }
}

struct Waiter {
    place: Placed,
    awaited: BTreeMap<u64, (Placed, Option<Rest>)>,
    /// The key of the wait to which it has lent its slot.
    lent: Option<u64>,
}

impl Waiter {
    fn targets(&self) -> impl Iterator<Item = (u64, &Placed)> {
        let (first, last) = match self.lent {
            Some(key) => (self.awaited.get_key_value(&key), None),
            None => (
                self.awaited.first_key_value(),
                self.awaited.last_key_value(),
            ),
        };
        first
            .into_iter()
            .chain(last)
            .map(|(key, (target, _))| (*key, target))
    }
}

struct Load {
    pool: Arc<Pool>,
    waiters: usize,
    awaited: usize,
}

#[derive(Default)]
struct Graph {
    waiters: HashMap<usize, Waiter>,
    /// For each awaited work: its waiter, and the key of the wait.
    waiter_of: HashMap<usize, (usize, u64)>,
    loads: HashMap<usize, Load>,
    serial: u64,
}

impl Waits {
    pub(super) fn watch(&self, work: &WorkRef, pool: &Arc<Pool>) -> bool {
        let Some((waiter, home)) =
            current::work().filter(|(_, home)| Arc::ptr_eq(&home.group, &pool.group))
        else {
            return false;
        };
        let rest = Rest::begin();
        waiter.head().set(flag::IN_GRAPH);
        work.head().set(flag::IN_GRAPH);
        let mut graph = self.0.lock();
        if work.head().phase() == phase::DONE || waiter.head().phase() == phase::DONE {
            return false;
        }
        let target = Placed {
            work: Arc::clone(work),
            pool: Arc::clone(pool),
        };
        graph.add(
            Placed {
                work: waiter,
                pool: home,
            },
            target,
            rest,
        );
        lend_slots(graph);
        true
    }

    /// The wait for this work is over, though the work is not.
    pub(super) fn unwatch(&self, head: &Head) {
        let mut graph = self.0.lock();
        let Some(&(waiter, key)) = graph.waiter_of.get(&head.id()) else {
            return;
        };
        let lender = graph
            .waiters
            .get_mut(&waiter)
            .filter(|waiter| waiter.lent == Some(key));
        if let Some((_, rest)) = lender.and_then(|lender| lender.awaited.get_mut(&key)) {
            // The loan stands until the work ends, so that the waiter can't lend its slot twice.
            *rest = None;
        } else {
            let waits_on = graph.remove(head.id());
            review_if(waits_on, graph);
        }
    }

    /// This work has ended.
    pub(super) fn forget(&self, head: &Head) {
        let mut graph = self.0.lock();
        let waits_on = graph.remove(head.id());
        let own_waits = graph
            .waiters
            .get(&head.id())
            .into_iter()
            .flat_map(|waiter| waiter.awaited.values());
        for target in own_waits.map(|(target, _)| target.id()).collect::<Vec<_>>() {
            graph.remove(target);
        }
        review_if(waits_on, graph);
    }

    pub(super) fn review(&self) {
        lend_slots(self.0.lock());
    }

    pub(super) fn awaited_in(&self, pool: &Arc<Pool>) -> Vec<WorkRef> {
        let graph = self.0.lock();
        let targets = graph
            .waiters
            .values()
            .flat_map(|waiter| waiter.awaited.values());
        targets
            .filter(|(target, _)| Arc::ptr_eq(&target.pool, pool))
            .map(|(target, _)| Arc::clone(&target.work))
            .collect()
    }
}

/// The end of a wait can leave a body stuck only if that body waits for something else too.
fn review_if(waits_on: Option<bool>, graph: MutexGuard<'_, Graph>) {
    if waits_on == Some(true) {
        lend_slots(graph);
    }
}

fn lend_slots(mut graph: MutexGuard<'_, Graph>) {
    let loans = graph.choose_loans();
    drop(graph);
    for Placed { work, pool } in loans {
        pool.lend(&work);
    }
}

impl Graph {
    fn load(&mut self, place: &Placed) -> &mut Load {
        let empty = || Load {
            pool: Arc::clone(&place.pool),
            waiters: 0,
            awaited: 0,
        };
        self.loads.entry(place.pool_id()).or_insert_with(empty)
    }

    fn add(&mut self, place: Placed, target: Placed, rest: Rest) {
        if let Some((waiter, key)) = self
            .waiter_of
            .get(&target.id())
            .filter(|(waiter, _)| *waiter == place.id())
            && let Some(wait) = self
                .waiters
                .get_mut(waiter)
                .and_then(|waiter| waiter.awaited.get_mut(key))
        {
            wait.1 = Some(rest);
            return;
        }
        self.remove(target.id());
        self.serial += 1;
        self.load(&target).awaited += 1;
        if !self.waiters.contains_key(&place.id()) {
            self.load(&place).waiters += 1;
        }
        self.waiter_of
            .insert(target.id(), (place.id(), self.serial));
        let waiter = self.waiters.entry(place.id()).or_insert(Waiter {
            place,
            awaited: BTreeMap::new(),
            lent: None,
        });
        waiter.awaited.insert(self.serial, (target, Some(rest)));
    }

    /// Ends the wait for `target`, if there is one, and tells whether its waiter has others.
    fn remove(&mut self, target: usize) -> Option<bool> {
        let (id, key) = self.waiter_of.remove(&target)?;
        let waiter = self.waiters.get_mut(&id)?;
        let (target, _) = waiter.awaited.remove(&key)?;
        waiter.lent.take_if(|lent| *lent == key);
        let waits_on = !waiter.awaited.is_empty();
        if !waits_on {
            let place = self.waiters.remove(&id)?.place;
            self.load(&place).waiters -= 1;
        }
        self.load(&target).awaited -= 1;
        self.loads.retain(|_, load| load.waiters + load.awaited > 0);
        Some(waits_on)
    }

    /// Starts from "all are stuck", and strikes out those that can go on.
    fn find_stuck(&self) -> (HashSet<usize>, HashSet<usize>) {
        let suspects = self
            .loads
            .iter()
            .filter(|(_, load)| load.awaited > 0 && load.waiters > 0);
        // For each pool that may be jammed: how many of its waiters may go on before it is not.
        let mut jammed: HashMap<usize, usize> = suspects
            .filter_map(|(id, load)| Some((*id, load.waiters.checked_sub(load.pool.limit())?)))
            .collect();
        let mut stuck: HashSet<usize> = self
            .waiters
            .keys()
            .copied()
            .take_while(|_| !jammed.is_empty())
            .collect();
        let mut to_check: Vec<usize> = self.waiters.keys().copied().take(stuck.len()).collect();
        while let Some(id) = to_check.pop().filter(|_| !jammed.is_empty()) {
            let Some(waiter) = self.waiters.get(&id).filter(|_| stuck.contains(&id)) else {
                continue;
            };
            let holds_it_up = |target: &Placed| {
                stuck.contains(&target.id())
                    || (target.is_queued() && jammed.contains_key(&target.pool_id()))
            };
            if waiter.targets().any(|(_, target)| holds_it_up(target)) {
                continue;
            }
            stuck.remove(&id);
            to_check.extend(self.waiter_of.get(&id).map(|(its_waiter, _)| *its_waiter));
            match jammed.get_mut(&waiter.place.pool_id()) {
                Some(0) => {
                    jammed.remove(&waiter.place.pool_id());
                    to_check.extend(self.waiters.keys());
                }
                Some(spare) => *spare -= 1,
                None => {}
            }
        }
        (stuck, jammed.into_keys().collect())
    }

    fn choose_loans(&mut self) -> Vec<Placed> {
        let (stuck, jammed) = self.find_stuck();
        if jammed.is_empty() {
            return Vec::new();
        }
        let mut loans = Vec::new();
        for waiter in self.waiters.values_mut() {
            // Only the end of a chain of waits lends.
            if waiter
                .targets()
                .any(|(_, target)| stuck.contains(&target.id()))
            {
                continue;
            }
            let needy = waiter
                .targets()
                .find(|(_, target)| target.is_queued() && jammed.contains(&target.pool_id()));
            if let Some((key, target)) = needy.map(|(key, target)| (key, target.clone())) {
                waiter.lent = Some(key);
                loans.push(target);
            }
        }
        loans
    }
}

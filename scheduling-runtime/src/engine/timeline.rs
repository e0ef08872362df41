//! Virtual time, shared by the runtimes of one test.
//!
//! Time moves only while all work is at rest, and then straight to the next alarm or firing.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicI64};
use std::sync::{Arc, OnceLock, Weak};
use std::time::{Duration, Instant};

use super::Engine;
use crate::clock::Clock;
use crate::nanos::{self, NEVER, Nanos};
use crate::sorted::sort_by;
use crate::sync::{Mutex, Patience, are_quiet};

/// A hook, or a body with a timeout, that takes this long is left behind, as on the real clock.
const TAKEN_FOR_HUNG: Duration = Duration::from_secs(2);

pub(crate) struct Timeline {
    mono: Arc<AtomicI64>,
    /// The wall time that the first runtime was started at.
    origin: OnceLock<Nanos>,
    members: Mutex<Vec<Weak<Engine>>>,
    patience: Mutex<Duration>,
    /// Whether some thread is moving time.
    is_driven: AtomicBool,
}

struct Driving<'a>(&'a AtomicBool);

impl Drop for Driving<'_> {
    fn drop(&mut self) {
        self.0.store(false, SeqCst);
    }
}

impl Timeline {
    pub(crate) fn new() -> Arc<Self> {
        let patience = Mutex::new(Duration::from_secs(10));
        Arc::new(Self {
            mono: Arc::default(),
            origin: OnceLock::new(),
            members: Mutex::default(),
            patience,
            is_driven: AtomicBool::new(false),
        })
    }

    pub(crate) fn clock_at(&self, wall: Nanos) -> Clock {
        Clock::virtual_at(
            Arc::clone(&self.mono),
            *self.origin.get_or_init(|| wall),
            wall,
        )
    }

    pub(crate) fn join(&self, engine: &Arc<Engine>) {
        self.members.lock().push(Arc::downgrade(engine));
    }

    /// How many runtimes have joined, living or not.
    pub(super) fn joined(&self) -> usize {
        self.members.lock().len()
    }

    pub(super) fn patience(&self) -> Duration {
        *self.patience.lock()
    }

    pub(crate) fn set_patience(&self, patience: Duration) {
        *self.patience.lock() = patience;
    }

    fn members(&self) -> Vec<Arc<Engine>> {
        let members: Vec<_> = self
            .members
            .lock()
            .iter()
            .filter_map(Weak::upgrade)
            .collect();
        members
            .into_iter()
            .filter(|engine| !engine.has_stopped())
            .collect()
    }

    fn try_drive(&self) -> Option<Driving<'_>> {
        (!self.is_driven.swap(true, SeqCst)).then(|| Driving(&self.is_driven))
    }

    /// Runs all that falls due in the next `time`. The `frozen` runtime does nothing until the end.
    ///
    /// # Errors
    ///
    /// If work neither ends nor comes to rest.
    pub(crate) fn advance(
        &self,
        time: Duration,
        frozen: Option<&Arc<Engine>>,
    ) -> Result<(), String> {
        let mut patience = Patience::default();
        let _driving = loop {
            match self.try_drive() {
                Some(driving) => break driving,
                None => patience.pause(),
            }
        };
        let end = self
            .mono
            .load(SeqCst)
            .saturating_add(nanos::of_duration(time))
            .min(NEVER - 1);
        let all = self.members();
        let awake: Vec<_> = all
            .iter()
            .filter(|engine| frozen.is_none_or(|frozen| !Arc::ptr_eq(frozen, engine)))
            .cloned()
            .collect();
        all.iter()
            .for_each(|engine| engine.group.wait_for_hung_bodies_again());
        self.settle(&all)?;
        for members in [&awake, &all] {
            loop {
                let next = next_event(members).min(end);
                self.mono.fetch_max(next, SeqCst);
                // Alarms come first, so a run that ends at this instant does not overlap the next.
                members.iter().for_each(|engine| engine.group.clock.ring());
                self.settle(&all)?;
                members.iter().for_each(|engine| _ = engine.fire_due());
                self.settle(&all)?;
                if next == end && next_event(members) > end {
                    break;
                }
            }
        }
        Ok(())
    }

    /// One step for a shutdown that is waited for, unless the test is moving time itself.
    pub(super) fn step_if_at_rest(&self) {
        let members = self.members();
        let Some(_driving) = self.try_drive().filter(|_| is_at_rest(&members)) else {
            return;
        };
        let next = next_event(&members);
        if next < NEVER {
            self.mono.fetch_max(next, SeqCst);
            members.iter().for_each(|engine| engine.group.clock.ring());
            members.iter().for_each(|engine| _ = engine.fire_due());
        }
    }

    fn settle(&self, members: &[Arc<Engine>]) -> Result<(), String> {
        let mut patience = Patience::default();
        let (mut since, mut progress) = (Instant::now(), None);
        while !is_at_rest(members) {
            patience.pause();
            if since.elapsed() < Duration::from_millis(50) {
                continue;
            }
            let now: u64 = members.iter().map(|engine| engine.group.progress()).sum();
            if progress.replace(now) != Some(now) {
                since = Instant::now();
            } else if since.elapsed() > self.patience() {
                return Err(self.describe_stall(members));
            } else if since.elapsed() > TAKEN_FOR_HUNG.min(self.patience() / 2) {
                members
                    .iter()
                    .for_each(|engine| engine.group.leave_hung_work_behind());
            }
        }
        Ok(())
    }

    fn describe_stall(&self, members: &[Arc<Engine>]) -> String {
        let names: Vec<String> = members
            .iter()
            .flat_map(|engine| engine.group.restless_work())
            .map(|name| format!("`{name}`"))
            .collect();
        let mut names = sort_by(names, Ord::cmp);
        names.dedup();
        format!(
            "virtual time can't move: after {:?} of real time, {} has neither ended nor begun a `run.sleep`",
            self.patience(),
            names.join(", "),
        )
    }
}

fn is_at_rest(members: &[Arc<Engine>]) -> bool {
    are_quiet(|| {
        members
            .iter()
            .map(|engine| {
                engine
                    .group
                    .turns_at_rest()
                    .filter(|_| !engine.is_closing())
            })
            .sum()
    })
}

fn next_event(members: &[Arc<Engine>]) -> Nanos {
    let events = |engine: &Arc<Engine>| {
        [
            engine.next_firing(),
            engine.group.clock.next_alarm(),
            engine.shutdown_deadline(),
        ]
    };
    members
        .iter()
        .flat_map(events)
        .flatten()
        .fold(NEVER, Nanos::min)
}

//! The runtime's clock, real or virtual, and its alarms.
//!
//! An alarm's action is ours, never a user's: on the real clock it runs on a thread that keeps time.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::SeqCst};
use std::time::{Duration, SystemTime};

use scheduling_time::Timestamp;

use crate::nanos::{self, Nanos, Now};
use crate::sync::{Mutex, thread};
use crate::{os, threads};

/// The longest that a thread which keeps time sleeps while anything is pending. The system's
/// timeouts see neither a step of the wall clock nor a suspend.
pub(crate) const LOOK_UP_EVERY: Duration = Duration::from_millis(1250);

#[derive(Clone)]
pub(crate) struct Clock(Arc<Shared>);

struct Shared {
    virtual_time: Option<VirtualTime>,
    alarms: Mutex<Alarms>,
}

struct VirtualTime {
    /// Shared by the runtimes of one test.
    mono: Arc<AtomicI64>,
    wall_lead: AtomicI64,
    /// The wall time at which the test began. No step of a runtime's own clock changes it.
    origin: Nanos,
}

type Action = Box<dyn FnOnce() + Send>;

/// On the real clock these are alike.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Urgency {
    /// Virtual time stops for the alarm.
    Exact,
    /// It rings when virtual time next stops for another reason, so polling costs a test nothing.
    Lazy,
}

#[derive(Default)]
struct Alarms {
    pending: BTreeMap<(Nanos, u64), (Action, Urgency)>,
    serial: u64,
    ringer: Option<thread::Thread>,
    /// When the ringer will next look by itself.
    ringer_wakes: Nanos,
    closed: bool,
}

/// Dropping it cancels the alarm.
pub(crate) struct Alarm {
    clock: Clock,
    key: (Nanos, u64),
}

impl Clock {
    /// The system's clock, with a thread that rings its alarms until it is closed.
    pub(crate) fn real() -> io::Result<Self> {
        let clock = Self::new(None);
        let ringer = clock.clone();
        threads::spawn(threads::named("scheduling-alarms"), move || {
            ringer.ring_until_closed()
        })?;
        Ok(clock)
    }

    /// A clock that moves only when `mono` is moved, and whose alarms wait for [`Clock::ring`].
    pub(crate) fn virtual_at(mono: Arc<AtomicI64>, origin: Nanos, wall: Nanos) -> Self {
        let wall_lead = AtomicI64::new(wall.saturating_sub(mono.load(SeqCst)));
        Self::new(Some(VirtualTime {
            mono,
            wall_lead,
            origin,
        }))
    }

    fn new(virtual_time: Option<VirtualTime>) -> Self {
        Self(Arc::new(Shared {
            virtual_time,
            alarms: Mutex::default(),
        }))
    }

    pub(crate) fn is_virtual(&self) -> bool {
        self.0.virtual_time.is_some()
    }

    pub(crate) fn mono(&self) -> Nanos {
        self.0
            .virtual_time
            .as_ref()
            .map_or_else(os::monotonic_nanos, |time| time.mono.load(SeqCst))
    }

    pub(crate) fn wall(&self) -> Nanos {
        match &self.0.virtual_time {
            Some(time) => time
                .mono
                .load(SeqCst)
                .saturating_add(time.wall_lead.load(SeqCst)),
            None => SystemTime::UNIX_EPOCH
                .elapsed()
                .map_or(0, nanos::of_duration),
        }
    }

    /// In a test, the time that its runtimes share, whatever their own wall clocks say.
    pub(crate) fn test_time(&self) -> Option<Timestamp> {
        let time = self.0.virtual_time.as_ref()?;
        Some(nanos::to_timestamp(time.origin.saturating_add(self.mono())))
    }

    pub(crate) fn now(&self) -> Now {
        Now {
            wall: self.wall(),
            mono: self.mono(),
        }
    }

    pub(crate) fn timestamp(&self) -> Timestamp {
        nanos::to_timestamp(self.wall())
    }

    /// The monotonic instant that lies `delay` ahead.
    pub(crate) fn after(&self, delay: Duration) -> Nanos {
        self.mono().saturating_add(nanos::of_duration(delay))
    }

    pub(crate) fn set_virtual_wall(&self, wall: Nanos) {
        if let Some(time) = &self.0.virtual_time {
            time.wall_lead
                .store(wall.saturating_sub(time.mono.load(SeqCst)), SeqCst);
        }
    }

    /// Runs `action` at the monotonic instant `at`. `None` if the clock is closed.
    pub(crate) fn alarm(
        &self,
        at: Nanos,
        urgency: Urgency,
        action: impl FnOnce() + Send + 'static,
    ) -> Option<Alarm> {
        let mut alarms = self.0.alarms.lock();
        if alarms.closed {
            return None;
        }
        alarms.serial += 1;
        let key = (at, alarms.serial);
        alarms.pending.insert(key, (Box::new(action), urgency));
        if at < alarms.ringer_wakes {
            alarms.ringer_wakes = at;
            alarms.ringer.iter().for_each(thread::Thread::unpark);
        }
        Some(Alarm {
            clock: self.clone(),
            key,
        })
    }

    pub(crate) fn next_alarm(&self) -> Option<Nanos> {
        let alarms = self.0.alarms.lock();
        alarms
            .pending
            .iter()
            .find(|(_, (_, urgency))| *urgency == Urgency::Exact)
            .map(|(key, _)| key.0)
    }

    /// Runs the action of every alarm that is due.
    pub(crate) fn ring(&self) {
        while let Some(action) = self.take_due() {
            action();
        }
    }

    fn take_due(&self) -> Option<Action> {
        let mut alarms = self.0.alarms.lock();
        let first = alarms.pending.first_entry()?;
        (first.key().0 <= self.mono()).then(|| first.remove().0)
    }

    /// Rings every alarm now, so that no thread sleeps on for ever, and takes no more.
    pub(crate) fn close(&self) {
        let mut alarms = self.0.alarms.lock();
        alarms.closed = true;
        alarms.ringer.take().inspect(|ringer| ringer.unpark());
        let pending = std::mem::take(&mut alarms.pending);
        drop(alarms);
        pending.into_values().for_each(|(action, _)| action());
    }

    fn ring_until_closed(&self) {
        threads::start_keeping_time();
        self.0.alarms.lock().ringer = Some(thread::current());
        loop {
            self.ring();
            let mut alarms = self.0.alarms.lock();
            if alarms.closed {
                return;
            }
            let next = alarms.pending.keys().next().map(|key| key.0);
            alarms.ringer_wakes = next.unwrap_or(nanos::NEVER);
            drop(alarms);
            match next {
                Some(at) => {
                    thread::park_timeout(nanos::to_duration(at - self.mono()).min(LOOK_UP_EVERY))
                }
                None => thread::park(),
            }
        }
    }
}

impl Drop for Alarm {
    fn drop(&mut self) {
        // Bound to a name, so that the action is dropped after the lock.
        let _action = self.clock.0.alarms.lock().pending.remove(&self.key);
    }
}

impl Alarm {
    /// Lets it ring without being held.
    pub(crate) fn keep(mut self) {
        // No alarm has the serial number 0.
        self.key.1 = 0;
    }

    pub(crate) fn is_set(&self) -> bool {
        self.clock.0.alarms.lock().pending.contains_key(&self.key)
    }
}

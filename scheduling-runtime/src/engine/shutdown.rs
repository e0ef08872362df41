//! The graceful stop: triggers end at once, accepted work drains, and the rest is named.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use tokio::sync::oneshot;

use super::Engine;
use crate::error::TaskError;
use crate::nanos::Nanos;
use crate::pending::Pending;
use crate::pool::current;
use crate::pool::hooks::shielded;

use crate::pool::work::flag;
use crate::report::log;
use crate::scheduler::JobId;
use crate::sorted::sort_by;
use crate::sync::{Mutex, are_quiet, wait_for};
use crate::threads;

/// After the timeout: how long cancelled async bodies get to be dropped.
const TIME_TO_DROP: Duration = Duration::from_millis(250);
/// How long the store gets to take the last releases, and the hooks the last reports.
const TIME_TO_REPORT: Duration = Duration::from_secs(3);

/// What a shutdown could not wait for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ShutdownReport {
    /// The name of each run and task that was cancelled after it had started. A `fn` body among
    /// them may still be running.
    pub cancelled: Vec<String>,
    /// How many runs and tasks of each name were still queued.
    pub never_started: BTreeMap<String, usize>,
}

impl ShutdownReport {
    /// Whether all accepted work ran to its end.
    pub fn is_clean(&self) -> bool {
        self.cancelled.is_empty() && self.never_started.is_empty()
    }
}

impl fmt::Display for ShutdownReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_clean() {
            return f.write_str("all work finished");
        }
        let list = |counts: &BTreeMap<String, usize>| {
            let names: Vec<_> = counts
                .iter()
                .map(|(name, count)| format!("`{name}` ({count})"))
                .collect();
            if names.is_empty() {
                "none".to_owned()
            } else {
                names.join(", ")
            }
        };
        write!(
            f,
            "cancelled: {}; never started: {}",
            list(&count(&self.cancelled)),
            list(&self.never_started)
        )
    }
}

fn count(names: &[impl ToString]) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    names
        .iter()
        .for_each(|name| *counts.entry(name.to_string()).or_default() += 1);
    counts
}

#[derive(Default)]
pub(super) struct Ending {
    progress: Mutex<Progress>,
    /// Whether someone waits for the end, which in a test lets virtual time pass.
    is_awaited: AtomicBool,
    is_hurried: AtomicBool,
}

#[derive(Default)]
struct Progress {
    /// By the monotonic clock, from when the shutdown begins.
    deadline: Option<Nanos>,
    report: Option<ShutdownReport>,
    waiters: Vec<oneshot::Sender<ShutdownReport>>,
}

impl Engine {
    /// Begins the shutdown, unless it has begun.
    pub(crate) fn shut_down(self: &Arc<Self>) {
        // What is due runs, even if the timer has not come to it yet.
        self.fire_due_once();
        if let Some(timeout) = self.stop_triggers(true) {
            let engine = Arc::clone(self);
            if threads::spawn(threads::named("scheduling-shutdown"), move || {
                engine.wind_down(timeout, flag::SHUT_DOWN)
            })
            .is_err()
            {
                self.group.excuse(current::work_id());
                self.wind_down(timeout, flag::SHUT_DOWN);
            }
        }
    }

    /// Waits no longer for work to drain.
    pub(crate) fn hurry(&self) {
        self.ending.is_hurried.store(true, SeqCst);
    }

    /// Yields the report when a shutdown has ended.
    pub(crate) fn report(&self) -> Pending<ShutdownReport> {
        let (sender, report) = Pending::channel(ShutdownReport::default);
        let mut progress = self.ending.progress.lock();
        match &progress.report {
            Some(report) => return Pending::ready(report.clone()),
            None => progress.waiters.push(sender),
        }
        report
    }

    /// Like [`Engine::report`], for the application to wait on.
    pub(crate) fn stopped(self: &Arc<Self>) -> Pending<ShutdownReport> {
        let (engine, report) = (Arc::clone(self), self.report());
        Pending::new(async move {
            // A task that waits for the shutdown can't be waited for.
            engine.group.excuse(current::work_id());
            engine.ending.is_awaited.store(true, SeqCst);
            report.await
        })
    }

    pub(crate) fn has_stopped(&self) -> bool {
        self.ending.progress.lock().report.is_some()
    }

    /// The work of this id has called `exit`, and will never end.
    pub(crate) fn abandon(&self, work_id: usize) {
        if let Some((work, pool)) = self.group.excuse(work_id) {
            work.interrupt(&pool, Some(TaskError::Cancelled));
        }
    }

    /// Ends a test: work gets a moment to finish, and no virtual time passes.
    pub(crate) fn stop_now(self: &Arc<Self>) {
        let mine = self.stop_triggers(false);
        let is_at_rest = || are_quiet(|| self.group.turns_at_rest());
        wait_for(Duration::from_secs(1), is_at_rest);
        self.hurry();
        match mine {
            Some(_) => self.wind_down(Duration::ZERO, flag::CANCELLED),
            None => wait_for(TIME_TO_REPORT * 3, || self.has_stopped()),
        }
    }

    /// Gives the timeout, unless a shutdown had begun already.
    fn stop_triggers(&self, reports_backlog: bool) -> Option<Duration> {
        let timeout = self.plan.lock().shutdown_timeout;
        self.change(|board, now, _| {
            if self.commons.stopping.swap(true, SeqCst) {
                return None;
            }
            self.ending.progress.lock().deadline = Some(self.group.clock.after(timeout));
            self.cluster
                .get()
                .inspect(|cluster| cluster.stop_claiming());
            if reports_backlog {
                for id in 0..board.entries.len() as JobId {
                    if board.entry(id).is_some() {
                        board.scheduler.drop_waiting_runs(id, now);
                    }
                }
            }
            Some(())
        })?;
        self.timer.get().inspect(|timer| timer.unpark());
        self.group.begin_draining();
        for pool in self.group.pools() {
            pool.started_work()
                .iter()
                .for_each(|work| work.interrupt(&pool, None));
        }
        Some(timeout)
    }

    fn is_drained(&self) -> bool {
        self.launching.load(SeqCst) == 0 && self.group.is_drained()
    }

    fn is_out_of_time(&self) -> bool {
        let deadline = self.ending.progress.lock().deadline;
        self.ending.is_hurried.load(SeqCst)
            || deadline.is_some_and(|deadline| self.group.clock.mono() >= deadline)
    }

    /// The instant at which a shutdown that is under way stops waiting.
    pub(super) fn shutdown_deadline(&self) -> Option<Nanos> {
        let progress = self.ending.progress.lock();
        progress.deadline.filter(|_| progress.report.is_none())
    }

    /// Whether a shutdown is about to end, with no more time passing.
    pub(super) fn is_closing(&self) -> bool {
        self.shutdown_deadline().is_some() && (self.is_out_of_time() || self.is_drained())
    }

    /// What is left is stopped for `why`. That is a failure, unless it is [`flag::CANCELLED`].
    fn wind_down(&self, timeout: Duration, why: u16) {
        // A body that blocks holds virtual time still, so in a test the timeout counts in real time too.
        let limit = self
            .timeline
            .as_ref()
            .map_or(Duration::MAX, |timeline| timeout.min(timeline.patience()));
        let began = Instant::now();
        wait_for(limit, || {
            if let Some(timeline) = self
                .timeline
                .as_ref()
                .filter(|_| self.ending.is_awaited.load(SeqCst))
            {
                timeline.step_if_at_rest();
            }
            self.is_drained() || self.is_out_of_time()
        });
        let is_hurried = self.ending.is_hurried.swap(true, SeqCst);
        let unfinished = self.group.close_pools(why);
        let cancelled = sort_by(
            unfinished.started.iter().map(ToString::to_string).collect(),
            Ord::cmp,
        );
        let report = ShutdownReport {
            cancelled,
            never_started: count(&unfinished.queued),
        };
        if !report.is_clean() && why == flag::SHUT_DOWN {
            shielded(|| log::warning(&format!("shutdown could not wait for all work; {report}")));
        }
        wait_for(TIME_TO_DROP, || self.is_drained());
        wait_for(TIME_TO_REPORT, || {
            self.cluster
                .get()
                .is_none_or(|cluster| cluster.has_released_all())
        });
        let users_values = (
            self.board.lock().take_bodies(),
            std::mem::take(&mut *self.commons.states.lock()),
        );
        self.group
            .hooks
            .call_back("a destructor", || drop(users_values));
        let time_left = if is_hurried {
            Duration::ZERO
        } else {
            timeout.min(limit).saturating_sub(began.elapsed())
        };
        wait_for(time_left.max(TIME_TO_REPORT), || {
            self.group.has_reported_all()
        });
        self.group.dissolve();
        let mut progress = self.ending.progress.lock();
        progress.report = Some(report.clone());
        let waiters = std::mem::take(&mut progress.waiters);
        drop(progress);
        waiters
            .into_iter()
            .for_each(|waiter| drop(waiter.send(report.clone())));
    }
}

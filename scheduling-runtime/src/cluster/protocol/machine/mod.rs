//! All of one replica's cluster jobs: their timers, and the events that move them.

mod calls;

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use scheduling_time::Timestamp;

use self::calls::Pending;
use super::action::{Action, CallId, Command, JobId, Spec, Ticket};
use super::draft::Here;
use super::job::{Ending, Job};
use super::lanes::{Lane, Lanes, Ring};
use super::outage::Outage;
use super::record::{NEVER, mix, stable_hash};
use super::request::{Request, Stage};
use super::step::{Need, step};
use super::store_clock::StoreTime;
use crate::error::{Error, ErrorKind};
use crate::status::RunRecord;

/// Who this replica is.
pub(crate) struct Settings {
    pub(crate) app: Arc<str>,
    pub(crate) replica: Arc<str>,
    pub(crate) lease: Duration,
    /// Different in every process.
    pub(crate) seed: u64,
}

/// One replica's side of the protocol. Every `now` is a reading of one monotonic clock.
/// After any event, [`Machine::poll`] tells what to do.
pub(crate) struct Machine {
    settings: Settings,
    jobs: HashMap<JobId, Slot>,
    names: HashMap<Arc<str>, JobId>,
    last_job: JobId,
    timers: BTreeSet<(Timestamp, JobId)>,
    lanes: Lanes,
    /// Every job, for the poll to go round.
    sweep: Ring,
    /// The jobs that may have a command without an answer.
    commanded: Ring,
    /// Oldest first.
    pending: VecDeque<Pending>,
    last_call: CallId,
    /// When [`Machine::poll`] was last called.
    polled: Duration,
    next_poll: Duration,
    /// `None` until the store has answered once.
    time: Option<StoreTime>,
    outage: Option<Outage>,
    grace_end: Timestamp,
    stopping: bool,
    out: Vec<Action>,
}

/// A job, and where it stands in `timers` and `lanes`.
struct Slot {
    job: Job,
    need: Need,
}

impl Machine {
    pub(crate) fn new(settings: Settings) -> Self {
        Self {
            lanes: Lanes::new(mix(settings.seed)),
            settings,
            jobs: HashMap::new(),
            names: HashMap::new(),
            last_job: 0,
            timers: BTreeSet::new(),
            sweep: Ring::default(),
            commanded: Ring::default(),
            pending: VecDeque::new(),
            last_call: 0,
            polled: Duration::ZERO,
            next_poll: Duration::ZERO,
            time: None,
            outage: None,
            grace_end: NEVER,
            stopping: false,
            out: Vec::new(),
        }
    }

    /// Adds a job, or gives it another schedule or policy, as of `at`.
    pub(crate) fn define(&mut self, spec: Spec, at: Duration, now: Duration) {
        if self.stopping {
            return;
        }
        if let Some(id) = self.names.get(&spec.name) {
            return self.change(*id, now, |job, _| job.redefine(spec, at));
        }
        self.last_job += 1;
        let id = self.last_job;
        let hash = stable_hash(format!("{}\0{}", self.settings.app, spec.name).as_bytes());
        self.names.insert(spec.name.clone(), id);
        self.sweep.insert(hash, id);
        let job = Job::new(spec, hash, mix(self.settings.seed ^ mix(id)), at);
        self.jobs.insert(
            id,
            Slot {
                job,
                need: Need {
                    lane: None,
                    wake: Timestamp::MAX,
                },
            },
        );
        self.touch(id, now);
    }

    /// Takes a job off this replica. A run of it keeps its lease until it ends.
    pub(crate) fn remove(&mut self, job: &str, now: Duration) {
        if let Some(&id) = self.names.get(job) {
            self.change(id, now, |job, out| {
                job.withdraw();
                job.leave(&gone(), out);
            });
        }
    }

    /// Takes every job off this replica.
    pub(crate) fn stop(&mut self, now: Duration) {
        self.stopping = true;
        for id in self.sweep.ids() {
            self.change(id, now, |job, out| job.leave(&Error::shut_down(), out));
        }
    }

    /// Whether it has stopped, and owes the store nothing.
    pub(crate) fn is_done(&self) -> bool {
        self.stopping && self.jobs.is_empty()
    }

    pub(crate) fn command(&mut self, job: &str, command: Command, ticket: Ticket, now: Duration) {
        let Some(id) = self
            .names
            .get(job)
            .copied()
            .filter(|id| !self.jobs[id].job.leaving)
        else {
            let error = if self.stopping {
                Error::shut_down()
            } else {
                gone()
            };
            return self.out.push(Action::Answer(ticket, Err(error)));
        };
        if let Some(outage) = &mut self.outage {
            outage.retry_at = now;
        }
        self.commanded.insert(self.jobs[&id].job.hash, id);
        self.change(id, now, |job, _| {
            let id = mix(job.holder ^ mix(ticket)).max(1);
            job.requests.push_back(Request {
                ticket,
                command,
                id,
                stage: Stage::Queued,
                failed_calls: 0,
            });
            job.stale = true;
        });
    }

    /// A run from [`Action::Start`] ended `at` this reading. `None` if it never began: another replica gets it.
    pub(crate) fn ended(
        &mut self,
        job: &str,
        record: Option<RunRecord>,
        at: Duration,
        now: Duration,
    ) {
        let Some(&id) = self.names.get(job) else {
            return;
        };
        let stopping = self.stopping;
        self.change(id, now, |job, out| {
            let Some(mut run) = job.run.take() else {
                return;
            };
            if let Some(record) = &record {
                job.answer_run(run.request, record, out);
            }
            let interrupted = run.cancelled || stopping;
            let ran = |run| Ending::Ran {
                run: Box::new(run),
                at,
                interrupted,
            };
            run.ending = Some(record.map_or(Ending::Returned, ran));
            job.run = Some(run);
        });
    }

    /// Acts on the time, and hands over all that is to be done.
    pub(crate) fn poll(&mut self, now: Duration) -> Vec<Action> {
        self.polled = now;
        self.time_out_calls(now);
        if let Some(time) = self.time {
            let due = self.timers.range(..=(time.at(now).earliest, JobId::MAX));
            for id in due.map(|(_, id)| *id).collect::<Vec<_>>() {
                self.touch(id, now);
            }
        }
        self.make_calls(now);
        std::mem::take(&mut self.out)
    }

    /// When to poll next, if nothing happens before.
    pub(crate) fn next_wake(&self) -> Option<Duration> {
        let timer = self
            .time
            .zip(self.timers.first())
            .map(|(time, (at, _))| time.monotonic_at(*at));
        let retry = self.outage.as_ref().map(|outage| outage.retry_at);
        timer
            .into_iter()
            .chain(self.next_timeout())
            .chain(retry.filter(|at| *at > self.polled && !self.lanes.is_empty()))
            .min()
    }

    /// The store's latest error, while it is down.
    pub(crate) fn store_error(&self) -> Option<&str> {
        self.outage.as_ref().map(|outage| outage.error.as_str())
    }

    /// The skips in swaps that have no answer yet. A crash loses these reports.
    #[cfg(test)]
    pub(super) fn unreported_skips(&self) -> Vec<(Arc<str>, super::action::Skip)> {
        let jobs = self.jobs.values().map(|slot| &slot.job);
        jobs.flat_map(|job| {
            let skips = job
                .sent
                .iter()
                .chain(&job.doubts)
                .flat_map(|write| &write.skips);
            skips.map(|skip| (job.name(), *skip))
        })
        .collect()
    }

    fn change(
        &mut self,
        id: JobId,
        now: Duration,
        change: impl FnOnce(&mut Job, &mut Vec<Action>),
    ) {
        if let Some(slot) = self.jobs.get_mut(&id) {
            change(&mut slot.job, &mut self.out);
            self.touch(id, now);
        }
    }

    /// Lets a job take its next step, and files it by what it needs then.
    fn touch(&mut self, id: JobId, now: Duration) {
        let here = here(
            &self.settings,
            self.time,
            self.grace_end,
            self.jobs.len(),
            now,
        );
        let Some(Slot { job, need }) = self.jobs.get_mut(&id) else {
            return;
        };
        let idle = Need {
            lane: None,
            wake: Timestamp::MAX,
        };
        let mut next = match &here {
            Some(here) => step(job, here, &mut self.out),
            None => Need {
                lane: (!job.in_call).then_some(Lane::Read),
                ..idle
            },
        };
        let forget = job.can_be_forgotten();
        if forget {
            next = idle;
            job.fail_requests(|_| true, &gone(), &mut self.out);
            self.sweep.remove(job.hash, id);
            self.names.remove(&job.spec.name);
        }
        if next.wake != need.wake {
            self.timers.remove(&(need.wake, id));
            if next.wake != Timestamp::MAX {
                self.timers.insert((next.wake, id));
            }
        }
        if next.lane != need.lane {
            need.lane
                .inspect(|lane| self.lanes.remove(*lane, job.hash, id));
            next.lane
                .inspect(|lane| self.lanes.insert(*lane, job.hash, id, now));
        }
        *need = next;
        if job.requests.is_empty() {
            self.commanded.remove(job.hash, id);
        }
        if forget {
            self.jobs.remove(&id);
        }
    }
}

fn here(
    settings: &Settings,
    time: Option<StoreTime>,
    grace_end: Timestamp,
    jobs: usize,
    now: Duration,
) -> Option<Here<'_>> {
    let Settings { replica, lease, .. } = settings;
    let patience = *lease + calls::sweep_time(jobs) * 2;
    Some(Here {
        replica,
        lease: *lease,
        time: time?.at(now),
        grace_end,
        patience,
    })
}

fn gone() -> Error {
    Error::new(ErrorKind::Gone, "the job was taken off this replica")
}

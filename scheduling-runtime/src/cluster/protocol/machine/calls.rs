//! Batches of jobs as calls on the store, and the answers to them.

use std::time::Duration;

use scheduling_time::{Timestamp, format_duration};

use super::{Machine, here};
use crate::cluster::protocol::action::{Action, Call, CallId, JobId, Reply};
use crate::cluster::protocol::draft::Draft;
use crate::cluster::protocol::job::Job;
use crate::cluster::protocol::lanes::Lane;
use crate::cluster::protocol::outage::Outage;
use crate::cluster::protocol::record::NEVER;
use crate::cluster::protocol::request::{Request, Stage};
use crate::cluster::protocol::step::must_write;
use crate::cluster::protocol::store_clock::{NOTABLE_STEP, Shift, StoreTime};
use crate::error::{BoxError, Error, ErrorKind};
use crate::report::text::with_causes;
use crate::store::Record;

const BATCH: usize = 250;
const CALLS_IN_FLIGHT: usize = 4;
const SHORTEST_TIMEOUT: Duration = Duration::from_secs(5);

/// An idle replica makes one read of this many records this often, however many jobs it has.
/// That shows it the store's time, and what others did out of turn, such as a pause.
const POLL_BATCH: usize = 100;
const POLL_PERIOD: Duration = Duration::from_secs(1);

/// A call that has no answer yet.
pub(super) struct Pending {
    id: CallId,
    kind: Kind,
    jobs: Vec<JobId>,
    sent: Duration,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Read,
    Swap,
    /// It only compares versions, so its jobs stay free to make calls of their own.
    Poll,
}

/// How long the poll takes to come round to a job.
pub(super) fn sweep_time(jobs: usize) -> Duration {
    POLL_PERIOD * u32::try_from(jobs.div_ceil(POLL_BATCH)).unwrap_or(u32::MAX)
}

impl Machine {
    /// A call that takes longer has failed.
    pub(crate) fn call_timeout(&self) -> Duration {
        SHORTEST_TIMEOUT.max(self.settings.lease / 6)
    }

    /// When the idle poll is due. Nothing is lost if it comes late.
    pub(crate) fn next_idle_poll(&self) -> Option<Duration> {
        let polling = self
            .pending
            .iter()
            .any(|pending| pending.kind == Kind::Poll);
        let retry_at = self
            .outage
            .as_ref()
            .map_or(Duration::ZERO, |outage| outage.retry_at);
        (!polling && !self.jobs.is_empty()).then(|| self.next_poll.max(retry_at))
    }

    pub(super) fn next_timeout(&self) -> Option<Duration> {
        self.pending
            .iter()
            .next()
            .map(|oldest| oldest.sent + self.call_timeout())
    }

    pub(super) fn time_out_calls(&mut self, now: Duration) {
        while self.next_timeout().is_some_and(|at| at <= now)
            && let Some(pending) = self.pending.pop_front()
        {
            let error = format!("no answer within {}", format_duration(self.call_timeout()));
            self.failed(&pending, error.into(), now);
        }
    }

    pub(super) fn make_calls(&mut self, now: Duration) {
        if self
            .outage
            .as_ref()
            .is_some_and(|outage| outage.retry_at > now)
        {
            return;
        }
        let may_write = self.outage.as_ref().is_none_or(|outage| outage.answers);
        while self
            .pending
            .iter()
            .filter(|it| it.kind != Kind::Poll)
            .count()
            < CALLS_IN_FLIGHT
        {
            let Some((lane, jobs)) = self.lanes.next_batch(may_write, BATCH, now) else {
                break;
            };
            if lane.writes() {
                self.swap(jobs, now)
            } else {
                self.read(jobs, now)
            }
        }
        let writes_wait = !may_write && !self.lanes.is_empty();
        if self
            .next_idle_poll()
            .is_some_and(|at| at <= now || writes_wait)
        {
            self.next_poll = now + POLL_PERIOD;
            let jobs = self.sweep.turn(POLL_BATCH);
            self.call(Kind::Poll, Call::Read(self.keys(&jobs)), jobs, now);
        }
    }

    fn keys(&self, jobs: &[JobId]) -> Vec<String> {
        jobs.iter()
            .map(|id| self.jobs[id].job.spec.name.to_string())
            .collect()
    }

    fn read(&mut self, jobs: Vec<JobId>, now: Duration) {
        let keys = self.keys(&jobs);
        for id in &jobs {
            self.change(*id, now, |job, _| (job.in_call, job.stale) = (true, false));
        }
        self.call(Kind::Read, Call::Read(keys), jobs, now);
    }

    fn swap(&mut self, batch: Vec<JobId>, now: Duration) {
        let (mut jobs, mut swaps) = (Vec::new(), Vec::new());
        for id in batch {
            let here = here(
                &self.settings,
                self.time,
                self.grace_end,
                self.jobs.len(),
                now,
            );
            if let (Some(here), Some(slot)) = (here, self.jobs.get_mut(&id)) {
                let draft = Draft::new(&slot.job, &here);
                if must_write(&slot.job, &draft) {
                    let (record, skips) = draft.finish();
                    swaps.push(slot.job.send(record, skips));
                    slot.job.in_call = true;
                    jobs.push(id);
                }
            }
            self.touch(id, now);
        }
        if !jobs.is_empty() {
            self.call(Kind::Swap, Call::Swap(swaps), jobs, now);
        }
    }

    fn call(&mut self, kind: Kind, call: Call, jobs: Vec<JobId>, now: Duration) {
        self.last_call += 1;
        self.pending.push_back(Pending {
            id: self.last_call,
            kind,
            jobs,
            sent: now,
        });
        self.out.push(Action::Call(self.last_call, call));
    }

    /// Takes the outcome of an [`Action::Call`], which was `received` no later than `now`.
    pub(crate) fn answered(
        &mut self,
        call: CallId,
        reply: Result<Reply, BoxError>,
        received: Duration,
        now: Duration,
    ) {
        let place = self.pending.iter().position(|pending| pending.id == call);
        let Some(pending) = place.and_then(|place| self.pending.remove(place)) else {
            return;
        };
        let (told, count) = match &reply {
            Ok(Reply::Read(answer)) => (answer.now, answer.items.len()),
            Ok(Reply::Swap(answer)) => (answer.now, answer.items.len()),
            Err(_) => (NEVER, pending.jobs.len()),
        };
        let asked = pending.jobs.len();
        let reply = match reply {
            Ok(reply) if count == asked => reply,
            Ok(_) => {
                return self.failed(
                    &pending,
                    format!("the store gave {count} answers to {asked} questions").into(),
                    now,
                );
            }
            Err(error) => return self.failed(&pending, error, now),
        };
        let seen_at = self
            .learn_time(StoreTime::told(told, pending.sent, received), now)
            .at(now)
            .earliest;
        if let Some(outage) = &mut self.outage {
            (outage.answers, outage.retry_at) = (true, now);
            if now.saturating_sub(outage.began) > self.settings.lease / 6 {
                self.grace_end = seen_at.plus(self.settings.lease / 3);
            }
        }
        match reply {
            Reply::Read(answer) => {
                for (id, found) in pending.jobs.iter().zip(answer.items) {
                    self.take_read(*id, pending.kind, found, seen_at, now);
                }
            }
            Reply::Swap(answer) => {
                for (id, written) in pending.jobs.iter().zip(answer.items) {
                    self.change(*id, now, |job, out| {
                        job.in_call = false;
                        job.swapped(Some(written), seen_at, out);
                    });
                }
            }
        }
        let busy = self.pending.iter().any(|other| other.kind != Kind::Poll);
        let writes_work = pending.kind == Kind::Swap || (!busy && self.lanes.is_empty());
        if self
            .outage
            .take_if(|outage| writes_work || !outage.of_writes)
            .is_some()
        {
            self.out.push(Action::Recovered);
        }
    }

    fn take_read(
        &mut self,
        id: JobId,
        kind: Kind,
        found: Option<Record>,
        seen_at: Timestamp,
        now: Duration,
    ) {
        if kind == Kind::Read {
            return self.change(id, now, |job, out| {
                job.in_call = false;
                job.read(found, seen_at, out);
            });
        }
        let version = found.map_or(0, |record| record.version);
        // A repair by hand need not raise the version.
        let differs =
            |job: &Job| !job.in_call && (job.version != version || job.unreadable.is_some());
        if self.jobs.get(&id).is_some_and(|slot| differs(&slot.job)) {
            self.change(id, now, |job, _| job.stale = true);
        }
    }

    fn learn_time(&mut self, told: StoreTime, now: Duration) -> StoreTime {
        let Some(known) = self.time else {
            return *self.time.insert(told);
        };
        let time = *self.time.insert(told.narrowed_by(known));
        let step = known.at(told.monotonic).earliest.after(told.latest());
        if step > NOTABLE_STEP {
            self.grace_end = self.grace_end.minus(step);
            for id in self.sweep.ids() {
                self.change(id, now, |job, _| job.stale = true);
            }
            let step = format_duration(Duration::from_secs(step.as_secs()));
            let fault = format!(
                "the store's clock went back by {step}; jobs follow it, but repeat no cron firing"
            );
            self.out.push(Action::Fault(fault.into()));
        }
        time
    }

    fn failed(&mut self, pending: &Pending, error: BoxError, now: Duration) {
        let text = with_causes(&*error);
        let refusal = Error::new(ErrorKind::Store, format!("the store failed: {text}"));
        if self.outage.is_none() {
            self.out.push(Action::Fault(error));
        }
        let outage = self.outage.get_or_insert_with(|| Outage::new(now));
        outage.failed(text, pending.kind == Kind::Swap, self.settings.lease, now);
        for id in pending.jobs.iter().filter(|_| pending.kind != Kind::Poll) {
            self.change(*id, now, |job, out| {
                (job.in_call, job.stale) = (false, true);
                job.swapped(None, NEVER, out);
            });
        }
        // A command outlives one failed call, so that a swap with no answer is read back.
        let mut retry = false;
        for id in self.commanded.ids() {
            let waits_to_write = self.jobs[&id].need.lane.is_some_and(Lane::writes);
            let concerned = match pending.kind {
                Kind::Poll => waits_to_write,
                Kind::Read | Kind::Swap => pending.jobs.contains(&id),
            };
            self.change(id, now, |job, out| {
                let open = |request: &Request| request.stage != Stage::Promised;
                if concerned {
                    job.requests
                        .iter_mut()
                        .for_each(|it| it.failed_calls = it.failed_calls.saturating_add(1));
                    job.fail_requests(|it| open(it) && it.failed_calls > 1, &refusal, out);
                }
                retry |= job.requests.iter().any(open);
            });
        }
        if let Some(outage) = self.outage.as_mut().filter(|_| retry) {
            outage.retry_at = now;
        }
    }
}

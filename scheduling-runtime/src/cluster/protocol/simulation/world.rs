//! The replicas, the network between them and the store, and what goes wrong with both.

use std::collections::BTreeMap;
use std::time::Duration;

use scheduling_time::Timestamp;

use super::Random;
use super::jobs::job;
use super::ledger::{Ledger, Totals};
use super::store::{Guard, Store};
use crate::cluster::protocol::record::mix;
use crate::cluster::protocol::store_clock::Shift;
use crate::cluster::protocol::{Action, Call, CallId, Command, Machine, Reply, Settings, Spec};
use crate::status::{Outcome, RunRecord};

const REPLICAS: usize = 5;
const JOBS: u64 = 12;
const LEASE: Duration = Duration::from_secs(12);

/// After the faults stop, this is time enough for all to be settled.
const CALM: Duration = Duration::from_secs(150);

/// A job's place among the specs. Its name is that number.
type JobId = u64;

fn id(name: &str) -> JobId {
    name.parse().unwrap()
}

enum Event {
    Wake,
    Arrive(CallId, Call),
    Answer(CallId, Option<Reply>),
    End(JobId, u64),
    Boot,
    Mishap,
    Resume,
}

#[derive(Default)]
struct Replica {
    machine: Option<Machine>,
    /// Counts its restarts. Events for an earlier life are dropped.
    life: u64,
    skew_ahead: Duration,
    frozen_until: Duration,
    cut_off_until: Duration,
    wake: Option<Duration>,
    /// Each run's due instant, its fence, and whether it is cancelled.
    runs: BTreeMap<JobId, (Timestamp, u64, bool)>,
}

pub(super) struct World {
    random: Random,
    now: Duration,
    faults_end: Duration,
    down_until: Duration,
    events: BTreeMap<(Duration, u64), (usize, u64, Event)>,
    last_event: u64,
    replicas: [Replica; REPLICAS],
    store: Store,
    specs: Vec<[Spec; 2]>,
    ledgers: Vec<Ledger>,
}

fn instant(since_start: Duration) -> Timestamp {
    Timestamp::from_second(1_800_000_000)
        .unwrap()
        .plus(since_start)
}

impl World {
    pub(super) fn new(seed: u64, without: Option<Guard>) -> Self {
        let mut random = Random(mix(seed));
        let (specs, ledgers) = (0..JOBS).map(|id| job(id, &mut random)).unzip();
        Self {
            random,
            now: Duration::ZERO,
            faults_end: Duration::ZERO,
            down_until: Duration::ZERO,
            events: BTreeMap::new(),
            last_event: 0,
            replicas: Default::default(),
            store: Store {
                records: Default::default(),
                without,
            },
            specs,
            ledgers,
        }
    }

    pub(super) fn run(mut self, length: Duration, totals: &mut Totals) -> Result<(), String> {
        self.faults_end = length;
        for who in 0..REPLICAS {
            let (boot, mishap) = (self.random.millis(3000), self.random.millis(60_000));
            self.later(boot, who, Event::Boot);
            self.later(mishap, who, Event::Mishap);
            self.later(length + CALM / 2, who, Event::Resume);
        }
        while let Some(((at, _), (who, life, event))) = self.events.pop_first() {
            self.now = at;
            if at > length + CALM {
                break;
            }
            self.happen(who, life, event)?;
        }
        let mut ledgers = self.ledgers.iter().zip(&self.specs);
        ledgers.try_for_each(|(it, spec)| {
            it.close(instant(length), totals)
                .map_err(|fault| format!("job {}, {:?}: {fault}", spec[0].name, spec[0].policy))
        })
    }

    fn later(&mut self, delay: Duration, who: usize, event: Event) {
        self.last_event += 1;
        self.events.insert(
            (self.now + delay, self.last_event),
            (who, self.replicas[who].life, event),
        );
    }

    fn rarely(&mut self, one_in: u64) -> bool {
        self.now < self.faults_end && self.random.one_in(one_in)
    }

    /// Each replica's monotonic clock has an origin of its own.
    fn monotonic(&self, who: usize) -> Duration {
        self.now + Duration::from_secs(1000 * who as u64)
    }

    fn happen(&mut self, who: usize, life: u64, event: Event) -> Result<(), String> {
        let (now, replica) = (self.monotonic(who), &mut self.replicas[who]);
        let frozen_for = replica.frozen_until.saturating_sub(self.now);
        match (event, &mut replica.machine) {
            (Event::Arrive(id, call), _) => self.arrive(who, life, id, call),
            (Event::Mishap, _) => self.mishap(who),
            (Event::Resume, Some(machine)) => resume_all(machine, 0, now),
            _ if life != replica.life => {}
            (event, _) if !frozen_for.is_zero() => self.later(frozen_for, who, event),
            (Event::Boot, _) => self.boot(who),
            (Event::Wake, _) if replica.wake > Some(self.now) => return Ok(()),
            (Event::Wake, _) => replica.wake = None,
            (Event::Answer(id, reply), Some(machine)) => {
                machine.answered(id, reply.ok_or_else(|| "no answer".into()), now, now);
            }
            (Event::End(job, fence), _) => self.end(who, job, fence),
            (Event::Answer(..) | Event::Resume, None) => {}
        }
        self.poll(who)
    }

    fn boot(&mut self, who: usize) {
        let (seed, replica) = (self.random.below(u64::MAX), format!("r{who}").into());
        let mut machine = Machine::new(Settings {
            app: "app".into(),
            replica,
            lease: LEASE,
            seed,
        });
        let release = self.random.below(2) as usize;
        for specs in &self.specs {
            machine.define(
                specs[release].clone(),
                self.monotonic(who),
                self.monotonic(who),
            );
        }
        self.replicas[who].machine = Some(machine);
        self.replicas[who].skew_ahead = self.random.millis(360_000);
    }

    fn crash(&mut self, who: usize, for_most: u64) {
        for (job, skip) in self.replicas[who]
            .machine
            .iter()
            .flat_map(Machine::unreported_skips)
        {
            self.ledgers[id(&job) as usize].unreported.push(skip);
        }
        self.replicas[who] = Replica {
            life: self.replicas[who].life + 1,
            ..Replica::default()
        };
        let down = self.random.millis(for_most);
        self.later(down, who, Event::Boot);
    }

    fn mishap(&mut self, who: usize) {
        if self.now >= self.faults_end {
            return;
        }
        let (until, job) = (
            self.now + self.random.millis(30_000),
            self.random.below(JOBS),
        );
        let (now, ticket, replica) = (
            self.monotonic(who),
            self.last_event,
            &mut self.replicas[who],
        );
        match (self.random.below(40), &mut replica.machine) {
            (0..6, _) => self.crash(who, 30_000),
            (6, _) => (0..REPLICAS).for_each(|who| self.crash(who, 60_000)),
            (7..13, _) => replica.frozen_until = replica.frozen_until.max(until),
            (13..19, _) => replica.cut_off_until = until,
            (19..21, _) => self.down_until = until,
            (21..26, Some(machine)) => machine.stop(now),
            (26..29, Some(machine)) => {
                machine.command(&job.to_string(), Command::Pause, ticket, now)
            }
            (29..34, Some(machine)) => resume_all(machine, ticket, now),
            (_, Some(machine)) => machine.command(&job.to_string(), Command::RunNow, ticket, now),
            (_, None) => {}
        }
        let next = self.random.millis(120_000);
        self.later(next, who, Event::Mishap);
    }

    fn send(&mut self, who: usize, id: CallId, call: Call) {
        // A call that is held up may land long after its caller has given up.
        let most = if self.rarely(300) { 20_000 } else { 4 };
        let delay = self.random.millis(most);
        self.later(delay, who, Event::Arrive(id, call));
    }

    fn arrive(&mut self, who: usize, life: u64, id: CallId, call: Call) {
        let reachable = self.now >= self.down_until.max(self.replicas[who].cut_off_until);
        let mut reply = None;
        if reachable && !self.rarely(300) {
            let wall =
                instant(self.now + self.replicas[who].skew_ahead).minus(Duration::from_secs(180));
            let keys: Vec<String> = match &call {
                Call::Swap(swaps) => swaps.iter().map(|swap| swap.key.clone()).collect(),
                Call::Read(_) => Vec::new(),
            };
            reply =
                Some(self.store.serve(call, instant(self.now), wall)).filter(|_| !self.rarely(100));
            keys.iter().for_each(|key| self.audit(key));
        }
        let hangs = reply.is_none() && self.random.one_in(3);
        if life == self.replicas[who].life && !hangs {
            let most = if self.rarely(300) { 8000 } else { 4 };
            let delay = self.random.millis(most);
            self.later(delay, who, Event::Answer(id, reply));
        }
    }

    /// Notes when a job's schedule began, and when it was paused.
    fn audit(&mut self, key: &str) {
        let Some(record) = self.store.decoded(key) else {
            return;
        };
        let ledger = &mut self.ledgers[id(key) as usize];
        let started = record.claim.iter().map(|claim| claim.run.due);
        let first = started
            .chain(record.cursors.iter().filter_map(|cursor| cursor.next))
            .min();
        ledger.first = ledger.first.or(first);
        match ledger
            .pauses
            .last_mut()
            .filter(|(_, to)| *to == Timestamp::MAX)
        {
            Some((_, to)) if !record.paused => *to = record.resumed,
            None if record.paused => ledger.pauses.push((record.served, Timestamp::MAX)),
            _ => {}
        }
    }

    fn end(&mut self, who: usize, job: JobId, fence: u64) {
        let (now, replica) = (self.monotonic(who), &mut self.replicas[who]);
        let Some(&(due, _, cancelled)) = replica.runs.get(&job).filter(|run| run.1 == fence) else {
            return;
        };
        replica.runs.remove(&job);
        self.ledgers[job as usize].end(due, cancelled);
        let run = RunRecord {
            job: "job".into(),
            pool: "pool".into(),
            due,
            started: due,
            duration: Duration::ZERO,
            attempts: 1,
            outcome: if cancelled {
                Outcome::Cancelled
            } else {
                Outcome::Succeeded
            },
            error: None,
            replica: None,
        };
        replica
            .machine
            .as_mut()
            .unwrap()
            .ended(&job.to_string(), Some(run), now, now);
    }

    fn poll(&mut self, who: usize) -> Result<(), String> {
        let (now, replica) = (self.monotonic(who), &mut self.replicas[who]);
        let Some(machine) = replica
            .machine
            .as_mut()
            .filter(|_| replica.frozen_until <= self.now)
        else {
            return Ok(());
        };
        let (actions, done) = (machine.poll(now), machine.is_done());
        let wake = machine
            .next_wake()
            .into_iter()
            .chain(machine.next_idle_poll())
            .min();
        if let Some(delay) = wake.map(|at| at.saturating_sub(now))
            && replica.wake.is_none_or(|armed| self.now + delay < armed)
        {
            replica.wake = Some(self.now + delay);
            self.later(delay, who, Event::Wake);
        }
        for action in actions {
            match action {
                Action::Call(id, call) => self.send(who, id, call),
                Action::Start { job, due, fence } => self.start(who, id(&job), due, fence)?,
                Action::Cancel(job) => self.cancel(who, id(&job)),
                Action::Skipped(job, skip) => self.ledgers[id(&job) as usize].skip(skip),
                Action::Abandoned(run) => self.ledgers[id(&run.job) as usize].abandon(run.due),
                _ => {}
            }
        }
        if done {
            self.crash(who, 10_000);
        }
        Ok(())
    }

    fn start(&mut self, who: usize, job: JobId, due: Timestamp, fence: u64) -> Result<(), String> {
        self.ledgers[job as usize].start(due, fence, instant(self.now))?;
        // Only a frozen process or a cancelled body may outlast its lease.
        let live = |it: &&Replica| {
            it.frozen_until < self.now && it.runs.get(&job).is_some_and(|run| !run.2)
        };
        if self.replicas.iter().find(live).is_some() || self.replicas[who].runs.contains_key(&job) {
            return Err(format!(
                "job {job} has two runs at once, at {}",
                instant(self.now)
            ));
        }
        self.replicas[who].runs.insert(job, (due, fence, false));
        let most =
            [30_000, 4000, 300][usize::from(!self.rarely(100)) + usize::from(!self.rarely(20))];
        let length = self.random.millis(most);
        self.later(length, who, Event::End(job, fence));
        Ok(())
    }

    fn cancel(&mut self, who: usize, job: JobId) {
        // It may have ended since the machine asked.
        let Some(run) = self.replicas[who].runs.get_mut(&job) else {
            return;
        };
        run.2 = true;
        let fence = run.1;
        // The others are blocking bodies, which run on.
        if job.is_multiple_of(2) {
            self.later(Duration::ZERO, who, Event::End(job, fence));
        }
    }
}

fn resume_all(machine: &mut Machine, ticket: u64, now: Duration) {
    (0..JOBS).for_each(|job| machine.command(&job.to_string(), Command::Resume, ticket, now));
}

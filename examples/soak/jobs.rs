//! Firings: one-shots with a ticket each, annotated jobs that the chaos steers, and a metronome
//! whose beats can be counted from the clock.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, Instant};

use fastrand::Rng;
use scheduling::{
    BoxError, Error, Event, Job, JobContext, JobHandle, Outcome, Runtime, Trigger, scheduled,
};

use crate::ledger::{LEDGER, Terms, Ticket};
use crate::tasks::{Body, MEANT, any_pool};

pub(crate) const STEERED: [&str; 2] = ["sweep", "poll"];
const METRONOME: &str = "metronome";
const BEAT: Duration = Duration::from_millis(2);

/// The one-shots of whose end no event has told yet, by name.
static ONE_SHOTS: LazyLock<Mutex<HashMap<String, Arc<Ticket>>>> = LazyLock::new(Mutex::default);
static REPEATING: LazyLock<HashMap<&str, Repeating>> = LazyLock::new(|| {
    STEERED
        .into_iter()
        .chain([METRONOME])
        .map(|name| (name, Repeating::default()))
        .collect()
});

#[derive(Default)]
struct Repeating {
    is_running: AtomicBool,
    counts: Mutex<Counts>,
}

/// `calls` is counted by the body, and the rest from events.
#[derive(Clone, Copy, Debug, Default)]
struct Counts {
    calls: u64,
    attempts: u64,
    runs: u64,
    skips: u64,
}

#[scheduled(fixed_rate = "1ms", retries = 1, backoff = "1ms")]
fn sweep(run: JobContext) -> Result<(), BoxError> {
    repeat(&run)
}

#[scheduled(fixed_delay = "1ms", pool = "north")]
#[scheduled(cron = "* * * * * *", zone = "UTC")]
async fn poll(run: JobContext) -> Result<(), BoxError> {
    repeat(&run)
}

fn repeat(run: &JobContext) -> Result<(), BoxError> {
    let job = &REPEATING[run.name()];
    LEDGER.expect(!job.is_running.swap(true, SeqCst), || {
        format!("`{}` overlaps", run.name())
    });
    let calls = {
        let mut counts = job.counts.lock().unwrap();
        counts.calls += 1;
        counts.calls
    };
    if calls % 16 == 0 {
        std::thread::sleep(3 * BEAT);
    }
    job.is_running.store(false, SeqCst);
    if calls % 50 < 2 {
        Err(MEANT.into())
    } else {
        Ok(())
    }
}

pub(crate) fn add_one_shot(app: &Runtime, rng: &mut Rng) {
    let terms = Terms {
        retries: rng.u32(..2),
        has_timeout: rng.u8(..10) == 0,
        ..Terms::default()
    };
    let ticket = Ticket::new(terms);
    let (name, body) = (ticket.number.to_string(), Body::new(app, &ticket, rng, 0));
    let now = Trigger::at(app.now());
    let mut job = if rng.bool() {
        Job::blocking(&name, now, |_| body.block().map(drop))
    } else {
        Job::new(&name, now, |_| async { body.run().await.map(drop) })
    };
    if terms.has_timeout {
        job = job.timeout(BEAT);
    }
    ONE_SHOTS.lock().unwrap().insert(name, ticket);
    let job = job.pool(any_pool(rng)).retries(terms.retries).backoff(BEAT);
    if let Err(error) = app.schedule(job) {
        LEDGER.fault(error);
    }
}

pub(crate) fn note_event(event: &Event) {
    match event {
        Event::Ended(run) => {
            if run.outcome != Outcome::Succeeded {
                LEDGER.await_report();
            }
            account(&run.job, run.outcome, |counts| {
                counts.runs += 1;
                counts.attempts += u64::from(run.attempts);
            });
        }
        Event::Skipped { job, count, .. } => {
            account(job, Outcome::Rejected, |counts| counts.skips += count)
        }
        _ => {}
    }
}

fn account(job: &str, end: Outcome, count: impl FnOnce(&mut Counts)) {
    if let Some(repeating) = REPEATING.get(job) {
        return count(&mut repeating.counts.lock().unwrap());
    }
    let ticket = ONE_SHOTS.lock().unwrap().remove(job);
    match ticket {
        Some(ticket) => ticket.tell(end),
        None => LEDGER.fault(format!("one-shot {job} ended twice")),
    }
}

pub(crate) struct Metronome {
    job: JobHandle,
    began: RangeInclusive<Instant>,
}

impl Metronome {
    pub(crate) fn start(app: &Runtime) -> Result<Self, Error> {
        let before = Instant::now();
        let job = app.schedule(Job::blocking(METRONOME, Trigger::fixed_rate(BEAT), |run| {
            repeat(&run)
        }))?;
        Ok(Self {
            job,
            began: before..=Instant::now(),
        })
    }

    /// Gives the fewest and the most beats that there can have been.
    pub(crate) fn stop(self) -> Result<RangeInclusive<u64>, Error> {
        let beats = |since: &Instant| since.elapsed().div_duration_f64(BEAT) as u64 + 1;
        let fewest = beats(self.began.end());
        self.job.pause().wait()?;
        Ok(fewest..=beats(self.began.start()))
    }
}

pub(crate) fn audit(app: &Runtime, beats: RangeInclusive<u64>) {
    for (name, job) in &*REPEATING {
        let counts = *job.counts.lock().unwrap();
        println!("{name}: {counts:?}");
        let status = app
            .job(name)
            .and_then(|job| job.status())
            .map(|status| (status.runs, status.skips));
        let agrees = counts.calls == counts.attempts && status == Some((counts.runs, counts.skips));
        LEDGER.expect(agrees, || {
            format!("`{name}` had {counts:?}, and its status says {status:?}")
        });
        LEDGER.expect(
            *name != METRONOME || beats.contains(&(counts.runs + counts.skips)),
            || format!("{beats:?} beats gave {counts:?}"),
        );
    }
}

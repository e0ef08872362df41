//! The books: a ticket for each task and one-shot firing, checked when its last holder lets go.

use std::fmt::{self, Display};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::sync::{Arc, LazyLock, Mutex, OnceLock};
use std::time::{Duration, Instant};

use scheduling::{BoxError, Failure, Origin, Outcome};

/// Callers hold back while this much is unfinished, so that memory has a level to keep to.
const MOST_OPEN: u64 = 4000;

const ENDS: [Outcome; 6] = [
    Outcome::Succeeded,
    Outcome::Failed,
    Outcome::Panicked,
    Outcome::TimedOut,
    Outcome::Cancelled,
    Outcome::Rejected,
];

pub(crate) static LEDGER: LazyLock<Ledger> = LazyLock::new(Ledger::default);

#[derive(Default)]
pub(crate) struct Ledger {
    opened: AtomicU64,
    closed: AtomicU64,
    ends: [AtomicU64; ENDS.len()],
    /// Tasks whose handle was dropped.
    uncollected: AtomicU64,
    /// Failures that the error handler must be told, may be told, and was told.
    to_report: AtomicU64,
    may_report: AtomicU64,
    reported: AtomicU64,
    faults: Mutex<Vec<String>>,
    has_faults: AtomicBool,
}

impl Ledger {
    pub(crate) fn opened(&self) -> u64 {
        self.opened.load(SeqCst)
    }

    fn open(&self) -> u64 {
        let closed = self.closed.load(SeqCst);
        self.opened() - closed
    }

    pub(crate) fn is_backed_up(&self) -> bool {
        self.open() > MOST_OPEN
            || self.to_report.load(SeqCst) > self.reported.load(SeqCst) + MOST_OPEN
    }

    pub(crate) fn await_report(&self) {
        self.to_report.fetch_add(1, SeqCst);
    }

    pub(crate) fn note_failure(&self, failure: &Failure) {
        self.reported.fetch_add(1, SeqCst);
        self.expect(matches!(failure.origin, Origin::Job | Origin::Task), || {
            failure.to_string()
        });
    }

    pub(crate) fn expect(&self, holds: bool, fault: impl FnOnce() -> String) {
        if !holds {
            self.fault(fault());
        }
    }

    pub(crate) fn fault(&self, fault: impl Display) {
        self.has_faults.store(true, SeqCst);
        self.faults.lock().unwrap().push(fault.to_string());
    }

    pub(crate) fn is_sound(&self) -> bool {
        !self.has_faults.load(SeqCst)
    }

    /// After the shutdown, as threads end, they let go of the last tickets.
    pub(crate) fn audit(&self, patience: Duration) {
        let start = Instant::now();
        while self.open() > 0 && start.elapsed() < patience {
            std::thread::sleep(Duration::from_millis(1));
        }
        self.expect(self.open() == 0, || {
            format!("{} are lost or leaked", self.open())
        });
        let (failed, reported) = (self.to_report.load(SeqCst), self.reported.load(SeqCst));
        let allowed = failed..=failed + self.may_report.load(SeqCst);
        self.expect(allowed.contains(&reported), || {
            format!("{allowed:?} uncollected failures, and {reported} reports")
        });
    }

    pub(crate) fn verdict(&self) -> Result<(), BoxError> {
        let faults = self.faults.lock().unwrap();
        faults
            .iter()
            .take(20)
            .for_each(|fault| eprintln!("{fault}"));
        match faults.len() {
            0 => Ok(()),
            count => Err(format!("{count} faults").into()),
        }
    }
}

impl Display for Ledger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} in all:", self.opened())?;
        for (end, count) in ENDS.iter().zip(&self.ends) {
            write!(f, " {count:?} {},", end.as_str())?;
        }
        write!(
            f,
            " {:?} uncollected, {} open; {:?} failures reported",
            self.uncollected,
            self.open(),
            self.reported
        )
    }
}

/// What a body may go through.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Terms {
    pub(crate) retries: u32,
    pub(crate) has_timeout: bool,
    pub(crate) is_cancelled: bool,
    pub(crate) is_uncollected: bool,
}

#[derive(Debug)]
pub(crate) struct Ticket {
    pub(crate) number: u64,
    terms: Terms,
    attempts: AtomicU32,
    is_running: AtomicBool,
    /// How the body's latest attempt ended by itself.
    own_end: Mutex<Option<Outcome>>,
    /// How the runtime said that it ended.
    told_end: OnceLock<Outcome>,
}

/// Lives as long as one attempt.
pub(crate) struct Attempt<'a>(&'a Ticket);

impl Ticket {
    pub(crate) fn new(terms: Terms) -> Arc<Self> {
        Arc::new(Self {
            number: LEDGER.opened.fetch_add(1, SeqCst),
            terms,
            attempts: AtomicU32::new(0),
            is_running: AtomicBool::new(false),
            own_end: Mutex::new(None),
            told_end: OnceLock::new(),
        })
    }

    pub(crate) fn begin(&self) -> Attempt<'_> {
        self.attempts.fetch_add(1, SeqCst);
        let previous = self.own_end.lock().unwrap().take();
        // An attempt that succeeds after its timeout is tried again.
        self.expect(
            previous != Some(Outcome::Succeeded) || self.terms.has_timeout,
            "ran again after it succeeded",
        );
        self.expect(!self.is_running.swap(true, SeqCst), "runs twice at once");
        Attempt(self)
    }

    pub(crate) fn tell(&self, end: Outcome) {
        self.expect(self.told_end.set(end).is_ok(), "ended twice");
    }

    pub(crate) fn expect(&self, holds: bool, fault: &str) {
        LEDGER.expect(holds, || format!("{fault}: {self:?}"));
    }
}

impl Attempt<'_> {
    pub(crate) fn end(self, end: Outcome) {
        *self.0.own_end.lock().unwrap() = Some(end);
    }
}

impl Drop for Attempt<'_> {
    fn drop(&mut self) {
        self.0.is_running.store(false, SeqCst);
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let (attempts, own_end) = (self.attempts.load(SeqCst), *self.own_end.lock().unwrap());
        let Terms {
            retries,
            has_timeout,
            is_cancelled,
            is_uncollected,
        } = self.terms;
        self.expect(attempts <= retries + 1, "ran too often");
        if let Some(&end) = self.told_end.get() {
            let is_true = match end {
                Outcome::Succeeded => own_end == Some(end),
                Outcome::Failed | Outcome::Panicked => {
                    own_end == Some(end) && (attempts > retries || is_cancelled || has_timeout)
                }
                Outcome::TimedOut => has_timeout,
                Outcome::Cancelled => is_cancelled,
                // `discard_oldest` may also take one that is queued for a retry.
                _ => attempts <= retries && (own_end != Some(Outcome::Succeeded) || has_timeout),
            };
            self.expect(is_true, "was said to end in a way that it did not");
            // A body that could not be stopped in time, and then failed, has nobody to collect that.
            let was_stopped = matches!(end, Outcome::TimedOut | Outcome::Cancelled);
            if was_stopped && own_end.is_some_and(|end| end != Outcome::Succeeded) {
                LEDGER.may_report.fetch_add(1, SeqCst);
            }
            let kind = ENDS.iter().position(|kind| *kind == end).unwrap();
            LEDGER.ends[kind].fetch_add(1, SeqCst);
        } else {
            self.expect(is_uncollected, "was dropped with no word of its end");
            LEDGER.uncollected.fetch_add(1, SeqCst);
            if own_end != Some(Outcome::Succeeded) {
                LEDGER.await_report();
            }
        }
        LEDGER.closed.fetch_add(1, SeqCst);
    }
}

//! What goes into the machine, and what comes out.

use std::sync::Arc;
use std::time::Duration;

use scheduling_time::Timestamp;

use crate::error::{BoxError, Error};
use crate::policy::Policy;
use crate::report::event::SkipReason;
use crate::status::RunRecord;
use crate::store::{Answer, Record, Swap};
use crate::trigger::Trigger;

/// Stands for a job inside the machine.
pub(super) type JobId = u64;

/// Ties an answer to its [`Call`].
pub(crate) type CallId = u64;

/// Ties an [`Action::Answer`] to its [`Command`].
pub(crate) type Ticket = u64;

/// A cluster job, as this replica defines it.
#[derive(Clone, Debug)]
pub(crate) struct Spec {
    pub(crate) name: Arc<str>,
    /// Differs between any two specs, so that news of an earlier one can be told apart.
    pub(crate) edition: u64,
    pub(crate) triggers: Vec<Trigger>,
    /// Whether the triggers are to be put in force, even if they are the last spec's.
    pub(crate) is_new_schedule: bool,
    pub(crate) policy: Policy,
}

/// What an operator asks of a job, on behalf of all replicas.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Command {
    Pause,
    Resume,
    RunNow,
}

/// A call to make on the store.
#[derive(Clone, Debug)]
pub(crate) enum Call {
    Read(Vec<String>),
    Swap(Vec<Swap>),
}

/// The store's answer to a [`Call`].
#[derive(Clone, Debug)]
pub(crate) enum Reply {
    Read(Answer<Vec<Option<Record>>>),
    Swap(Answer<Vec<bool>>),
}

/// What the machine wants done. It knows no pools, so the runs that it reads from records name none.
#[derive(Debug)]
pub(crate) enum Action {
    /// Make this call. Its answer is of no use after [`Machine::call_timeout`](super::Machine::call_timeout).
    Call(CallId, Call),
    /// Run the job, and tell the machine when the run has ended.
    Start {
        job: Arc<str>,
        due: Timestamp,
        fence: u64,
    },
    /// Cancel the job's run: its lease is lost.
    Cancel(Arc<str>),
    /// Report firings that get no run.
    Skipped(Arc<str>, Skip),
    /// Report a run whose replica died.
    Abandoned(RunRecord),
    /// Remember a run that another replica has reported.
    RanElsewhere(RunRecord),
    /// Whether the job is paused, when that is first known and whenever it changes.
    Paused(Arc<str>, bool),
    /// Another replica's schedule for the job is in force.
    Superseded(Arc<str>),
    /// The job has no firing left.
    Spent { job: Arc<str>, edition: u64 },
    /// The job's status has changed.
    Outlook {
        job: Arc<str>,
        edition: u64,
        outlook: Outlook,
    },
    /// The run that a `RunNow` asked for is promised in the record.
    Accepted(Ticket),
    /// A command is done. `RunNow` yields its run.
    Answer(Ticket, Result<Option<RunRecord>, Error>),
    /// Report a fault of the store, or of a record.
    Fault(BoxError),
    /// An outage is over.
    Recovered,
}

/// Firings that get no run of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Skip {
    pub(crate) first: Timestamp,
    pub(crate) count: u64,
    pub(crate) reason: SkipReason,
}

/// What this replica knows of a job's future.
#[derive(Clone, Debug, Default)]
pub(crate) struct Outlook {
    /// The next firing of each of [`Spec::triggers`].
    pub(crate) next: Vec<Option<Timestamp>>,
    /// The monotonic reading from which a run is late.
    pub(crate) late_from: Option<Duration>,
}

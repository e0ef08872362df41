//! A pause, a resume or a `run_now`, from when it is asked for until it is answered.

use super::action::{Command, Ticket};

/// A command that has no answer yet.
pub(super) struct Request {
    pub(super) ticket: Ticket,
    pub(super) command: Command,
    /// Marks the run that a `RunNow` waits for.
    pub(super) id: u64,
    pub(super) stage: Stage,
    pub(super) failed_calls: u8,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    /// It waits for earlier commands, and for a fresh record.
    Queued,
    Writing,
    /// Its run is promised in the record.
    Promised,
}

//! The cluster protocol, as a state machine with no I/O and no clock of its own.
//!
//! Invariants:
//!
//! - Every decision that others must respect is a swap of the job's record. It is drafted from the
//!   version that this replica last saw, so a stale view can lose a swap but can't do harm.
//! - The swap that claims a firing also moves the job's triggers past it.
//! - A run starts when the record is *seen* to hold this replica's claim, whether in the answer to
//!   the swap or in a later read. So a lost answer changes nothing.
//! - All instants are by the store's clock. The host's wall clock is never read.
//! - A job has at most one call in flight.

mod action;
mod answers;
mod draft;
mod format;
mod job;
mod lanes;
mod machine;
mod outage;
mod record;
mod request;
#[cfg(test)]
mod simulation;
mod step;
mod store_clock;
mod timetable;

pub(crate) use action::{Action, Call, CallId, Command, Outlook, Reply, Spec, Ticket};
#[cfg(fuzzing)]
pub use format::check_round_trip;
pub(crate) use machine::{Machine, Settings};

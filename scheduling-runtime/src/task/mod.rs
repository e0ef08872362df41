//! The one path that runs a body, whether a job's or a task's.

pub(crate) mod attempt;
pub(crate) mod call;
pub(crate) mod cell;
mod delivery;
pub(crate) mod handle;
pub(crate) mod verdict;

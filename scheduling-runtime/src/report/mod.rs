//! Logs, events and failures.

pub(crate) mod event;
pub(crate) mod text;

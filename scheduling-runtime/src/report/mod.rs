//! Logs, metrics, events and failures.

pub(crate) mod event;
pub(crate) mod log;
pub(crate) mod metrics;
pub(crate) mod text;

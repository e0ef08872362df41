//! Logs, metrics, events and failures.

pub(crate) mod event;
pub(crate) mod log;
#[cfg_attr(not(feature = "metrics"), path = "no_metrics.rs")]
pub(crate) mod metrics;
pub(crate) mod text;

//! The runtime, as an application uses it, in virtual time.

mod attempts;
#[cfg(feature = "chrono")]
mod chrono_edge;
mod control;
mod hooks;
mod isolation;
mod nested;
mod policies;
mod pools;
mod status;
mod stopping;
mod support;
mod test_kit;
mod time;

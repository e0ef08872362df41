//! Every form of `#[scheduled]`, `#[async_task]` and `#[jobs]`, run in virtual time.
//!
//! The lints hold the generated code to the standard of a strict user's crate.
#![forbid(unsafe_code)]
#![warn(clippy::pedantic)]

mod arguments;
mod failures;
mod functions;
mod generated;
mod keys;
mod methods;
mod receivers;
mod shadowing;
mod stacking;
mod support;
mod tasks;

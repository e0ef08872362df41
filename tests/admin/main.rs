//! The HTTP API, on a runtime in virtual time.

mod actions;
mod auth;
mod client;
mod input;
mod lists;
mod mounting;
mod store;

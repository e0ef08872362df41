//! The stores against real databases, and replicas as real processes.
//!
//! Tests that need a server are ignored by default: `scripts/test-servers` runs them.
#![cfg(unix)]

#[macro_use]
mod support;

mod example;
mod processes;
mod stores;

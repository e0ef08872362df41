//! Compiles and runs the Rust blocks of the manual.
//!
//! A block that starts a runtime or declares a job is marked `standalone_crate`, since rustdoc
//! would link it with the others, and each would see all their jobs.

#[doc = include_str!("../docs/cluster.md")]
mod cluster {}

#[doc = include_str!("../docs/config.md")]
mod config {}

#[doc = include_str!("../docs/cron.md")]
mod cron {}

#[doc = include_str!("../docs/from-spring.md")]
mod from_spring {}

#[cfg(feature = "admin")]
#[doc = include_str!("../docs/operations.md")]
mod operations {}

#[doc = include_str!("../docs/scheduling.md")]
mod scheduling {}

#[doc = include_str!("../docs/stores.md")]
mod stores {}

#[doc = include_str!("../docs/tasks-and-pools.md")]
mod tasks_and_pools {}

#[doc = include_str!("../docs/testing.md")]
mod testing {}

#[doc = include_str!("../README.md")]
mod readme {}

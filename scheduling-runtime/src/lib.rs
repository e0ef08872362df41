//! Pools, scheduler and cluster protocol of `scheduling-framework`, which re-exports all of it.
#![allow(dead_code)]

mod config;
mod error;
mod plan;
mod policy;
mod pool;
mod registry;
mod report;
mod status;
pub mod store;
mod trigger;

pub use config::Config;
pub use error::{BoxError, Error, ErrorKind, TaskError};
pub use policy::{Misfire, OnCrash, Overlap, Scope};
pub use pool::settings::{Growth, PoolConfig, Priority, WhenFull};
pub use report::event::{Event, Failure, Origin, SkipReason};
pub use status::{
    Health, JobFilter, JobPage, JobQuery, JobStatus, Outcome, PoolStatus, RunRecord, Snapshot,
};
pub use trigger::{Trigger, TriggerContext};

/// The run that a job's body is in.
pub struct JobContext;

/// What generated code calls. It is not a stable interface.
#[doc(hidden)]
pub mod __private {
    pub use crate::registry::{
        DeclaredBody, DeclaredJob, DeclaredTask, JobFuture, Keys, Source, StateNeed, TaskSite,
    };
    pub use inventory;
}

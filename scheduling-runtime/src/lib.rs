//! Pools, scheduler and cluster protocol of `scheduling-framework`, which re-exports all of it.

mod api;
mod catch_up;
mod clock;
mod cluster;
mod config;
mod context;
mod engine;
mod error;
mod glue;
mod job;
#[cfg(all(test, scheduling_model))]
mod model;
mod nanos;
mod os;
mod pending;
mod plan;
mod policy;
mod pool;
mod registry;
mod report;
mod scheduler;
mod sleep;
mod sorted;
mod state;
mod status;
pub mod store;
mod sync;
mod task;
mod threads;
mod trigger;

pub use api::job_handle::{JobHandle, StartedRun};
pub use api::pool_handle::PoolHandle;
pub use api::runtime::Runtime;
pub use api::test_runtime::TestRuntime;
pub use cluster::memory::MemoryStore;
pub use config::Config;
pub use context::JobContext;
pub use engine::ShutdownReport;
pub use error::{BoxError, Error, ErrorKind, TaskError};
pub use job::Job;
pub use pending::Pending;
pub use policy::{Misfire, OnCrash, Overlap, Scope};
pub use pool::settings::{Growth, PoolConfig, Priority, WhenFull};
pub use report::event::{Event, Failure, Origin, SkipReason};
pub use state::State;
pub use status::{
    Health, JobFilter, JobPage, JobQuery, JobStatus, Outcome, PoolStatus, RunRecord, Snapshot,
};
pub use task::handle::TaskHandle;
pub use trigger::{Trigger, TriggerContext};

/// Starting a runtime.
pub mod runtime {
    pub use crate::api::builder::{Builder, builder, start};
    pub use crate::pool::route::EnterGuard;
    #[doc(no_inline)]
    pub use crate::{Runtime, TestRuntime};
}

/// What generated code calls. It is not a stable interface.
#[doc(hidden)]
pub mod __private {
    pub use inventory;

    #[cfg(fuzzing)]
    pub use crate::cluster::protocol::check_round_trip;
    pub use crate::context::state;
    pub use crate::glue::{
        JobOutput, JobParameter, Receiver, job_future, probe_fn, probe_future, probe_future_fn,
        refused,
    };
    pub use crate::registry::{
        DeclaredBody, DeclaredJob, DeclaredTask, JobFuture, Keys, Source, StateNeed, TaskSite,
    };
    pub use crate::task::call::{call_fn, call_fn_again, call_future, call_future_again};
    pub use crate::task::verdict::{ErrIntoBox, NeverFails, Verdict};
}

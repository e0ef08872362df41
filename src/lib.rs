//! Spring's `@Scheduled` and `@Async` for Rust.
//!
//! Put [`#[scheduled]`](scheduled) or [`#[async_task]`](async_task) on a function, and call
//! [`runtime::start`]. A bad schedule fails the build. Work runs on named pools that can't starve
//! one another and, with a [store](runtime::Builder::store), once across replicas.
//!
//! ```no_run
//! use scheduling::{async_task, runtime, scheduled};
//!
//! #[scheduled(cron = "0 0 12 * * MON-FRI", zone = "Europe/Warsaw")]
//! fn send_mail() {
//!     println!("it is noon in Warsaw");
//! }
//!
//! #[async_task(pool = "reports")]
//! fn build_report(id: u64) -> String {
//!     format!("report {id}")
//! }
//!
//! fn main() -> Result<(), scheduling::BoxError> {
//!     let app = runtime::start()?;
//!     println!("{}", build_report(7).wait()?);
//!     app.run_until_signal().wait();
//!     Ok(())
//! }
//! ```
//!
//! There is one rule for waiting: an operation starts when it is called, and what it returns can be
//! `.await`ed or, in code that is not async, `.wait()`ed.
//!
//! | feature | adds |
//! |---|---|
//! | `sqlite`, `postgres`, `mysql`, `redis` | a store on that database |
//! | `admin` | the HTTP API and the dashboard |
//! | `metrics` | metrics, through the `metrics` crate |
//! | `chrono` | conversions from `cron`, `chrono-tz` and `chrono` |

pub use scheduling_macros::{async_task, jobs, scheduled};
pub use scheduling_runtime::{
    BoxError, Config, Error, ErrorKind, Event, Failure, Growth, Health, Job, JobContext, JobFilter,
    JobHandle, JobPage, JobQuery, JobStatus, Misfire, OnCrash, Origin, Outcome, Overlap, Pending,
    PoolConfig, PoolHandle, PoolStatus, Priority, RunRecord, Runtime, Scope, ShutdownReport,
    SkipReason, Snapshot, StartedRun, State, TaskError, TaskHandle, TestRuntime, Trigger,
    TriggerContext, WhenFull, runtime,
};

pub mod store;

/// The HTTP API and the dashboard.
#[cfg(feature = "admin")]
pub mod admin {
    pub use scheduling_admin::{Auth, router};
}

/// Cron expressions, zones and instants.
pub mod time {
    pub use scheduling_time::{Cron, ParseError, Timestamp, Zone};
    #[cfg(feature = "chrono")]
    pub use scheduling_time::{from_chrono, to_chrono};
}

/// What generated code calls. It is not a stable interface.
#[doc(hidden)]
pub mod __private {
    pub use scheduling_macros::declare;
    pub use scheduling_runtime::__private::*;
}

#[cfg(doctest)]
mod doctests;

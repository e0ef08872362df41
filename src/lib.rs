//! Spring's `@Scheduled` and `@Async` for Rust.

pub use scheduling_macros::{async_task, jobs, scheduled};

/// What generated code calls. It is not a stable interface.
#[doc(hidden)]
pub mod __private {
    pub use scheduling_macros::declare;
    pub use scheduling_runtime::__private::*;
}

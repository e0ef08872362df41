//! What an application holds: the builder, the runtime, and handles to its jobs and pools.

pub(crate) mod builder;
pub(crate) mod job_handle;
pub(crate) mod pool_handle;
mod process;
pub(crate) mod runtime;
pub(crate) mod test_runtime;

//! Where replicas agree on who runs a job: the databases, and the trait behind them.
//!
//! [`connect`] opens one from a URL, and [`DatabaseStore`] also comes from the application's own
//! pool. For another database, implement [`Store`] and test it with [`conformance::check`].

pub use scheduling_runtime::MemoryStore;
pub use scheduling_runtime::store::*;
pub use scheduling_store::*;

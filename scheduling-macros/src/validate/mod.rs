//! Finds every mistake that can be known at compile time.

pub(crate) mod job;
pub(crate) mod settings;
pub(crate) mod signature;
mod value;

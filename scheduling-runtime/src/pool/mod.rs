//! Pools.

pub(crate) mod settings;

//! Jobs that run once across replicas.

pub(crate) mod driver;
mod errand;
pub(crate) mod memory;
pub(crate) mod protocol;

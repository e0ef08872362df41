//! Pools, scheduler and cluster protocol of scheduling-framework.

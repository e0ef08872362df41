//! Spring's `@Scheduled` and `@Async` for Rust.

//! SQLite, PostgreSQL, MySQL and Redis stores of `scheduling-framework`, which re-exports all of
//! it as `scheduling::store`.

pub mod conformance;
mod connect;
#[cfg(feature = "_driver")]
mod connections;
mod database;
mod error;
#[cfg(feature = "redis")]
mod redis_driver;
#[cfg(feature = "_sql")]
mod sql;
mod url;

pub use connect::connect;
pub use database::DatabaseStore;
pub use error::ConnectError;
/// The version of `redis` whose client makes a [`DatabaseStore`].
#[cfg(feature = "redis")]
pub use redis;
/// The version of `sqlx` whose pools make a [`DatabaseStore`].
#[cfg(feature = "_sql")]
pub use sqlx;

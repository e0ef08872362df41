//! The one trait that a database implements to serve a cluster.

use std::pin::Pin;

use scheduling_time::Timestamp;

use crate::error::BoxError;

/// The answer to a call on a [`Store`].
pub type StoreFuture<'a, T> =
    Pin<Box<dyn Future<Output = Result<Answer<T>, BoxError>> + Send + 'a>>;

/// Versioned, opaque records, and a clock that all replicas share.
///
/// Records are kept apart by `app` and `key`, which are compared byte for byte. Each is UTF-8 of
/// 1 to 255 bytes, with no NUL. A batch holds at most 1,000 records, and no key twice. The runtime
/// may drop a call's future at any await, and makes several calls at once.
pub trait Store: Send + Sync + 'static {
    /// Reads the record of each key, in order: `None` if there is none. It sees every swap that
    /// ended before the call. With no keys it only tells the time.
    fn read<'a>(&'a self, app: &'a str, keys: &'a [String])
    -> StoreFuture<'a, Vec<Option<Record>>>;

    /// Writes each record whose version is still the expected one, and raises that version by 1.
    /// Tells, in order, whether this call wrote it. Each swap is atomic; the batch need not be.
    /// After an error, any of them may have been written.
    fn swap<'a>(&'a self, app: &'a str, swaps: &'a [Swap]) -> StoreFuture<'a, Vec<bool>>;
}

/// What a store found or did, and when.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer<T> {
    /// The store's own clock at some moment during the call, to the millisecond or better.
    pub now: Timestamp,
    /// One item for each record of the call.
    pub items: T,
}

/// A stored record.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    /// 1 when it is made, and 1 more after each swap.
    pub version: u64,
    /// Up to 64 KiB that the store does not interpret.
    pub data: Vec<u8>,
}

/// A write that happens only if the record is unchanged.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Swap {
    /// The record's key.
    pub key: String,
    /// The version that it must have; 0 if it must not exist yet.
    pub expected: u64,
    /// Its new content.
    pub data: Vec<u8>,
}

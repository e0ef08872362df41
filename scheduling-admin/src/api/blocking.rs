//! Work that is too slow for the server's async threads.

use crate::refusal::Refusal;

/// For a scan of every job or pool, and for reading a file.
pub(super) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Refusal> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(Refusal::internal)
}

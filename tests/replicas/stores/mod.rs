//! The stores alone, without a scheduler.

mod conformance;
mod faults;
mod opening;
mod secrets;
mod tables;

use scheduling::store::{Store, Swap};

fn swaps<K: ToString>(keys: impl IntoIterator<Item = K>, expected: u64) -> Vec<Swap> {
    keys.into_iter()
        .map(|key| Swap {
            key: key.to_string(),
            expected,
            data: b"data".to_vec(),
        })
        .collect()
}

/// The version of a record: 0 if there is none, and `None` if the store fails.
async fn version(store: &impl Store, app: &str, key: &str) -> Option<u64> {
    let record = store
        .read(app, &[key.to_owned()])
        .await
        .ok()?
        .items
        .remove(0);
    Some(record.map_or(0, |record| record.version))
}

/// Makes a record, which must not exist yet, and reads it back.
async fn assert_works(store: &impl Store, app: &str, key: &str) {
    assert_eq!(
        store.swap(app, &swaps([key], 0)).await.unwrap().items,
        [true]
    );
    assert_eq!(version(store, app, key).await, Some(1));
}

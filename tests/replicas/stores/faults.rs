//! Calls that hang, freeze or lose their answer, and servers that crash.

use std::future::poll_fn;
use std::task::Poll;
use std::time::Duration;

use scheduling::store::{Store, StoreFuture, connect};
use tokio::time::timeout;

use super::{assert_works, swaps, version};
use crate::support::{Database, Kind, PATIENCE, Proxy, until};

/// Lets `call` run through some awaits, and tells whether it is still unfinished. To the server, a
/// call that is then kept but not polled is a frozen process.
async fn advance<T>(call: &mut StoreFuture<'_, T>, mut awaits: usize) -> bool {
    poll_fn(|context| match call.as_mut().poll(context) {
        Poll::Ready(_) => Poll::Ready(false),
        Poll::Pending if awaits == 0 => Poll::Ready(true),
        Poll::Pending => {
            awaits -= 1;
            Poll::Pending
        }
    })
    .await
}

test_on!(a_batch_takes_one_round_trip: servers);
async fn a_batch_takes_one_round_trip(kind: Kind) {
    let database = Database::new(kind).await;
    let proxy = Proxy::new(&database.url);
    let store = connect(&proxy.url).await.unwrap();
    assert_works(&store, &database.name, "opens the connection").await;

    let keys: Vec<String> = (0..1000).map(|n| format!("job-{n}")).collect();
    let before = proxy.round_trips();
    store.swap(&database.name, &swaps(&keys, 0)).await.unwrap();
    store.read(&database.name, &keys).await.unwrap();
    // Redis may answer `TIME` while the rest of a request is still arriving, which looks like a trip.
    let most = if kind == Kind::Redis { 4 } else { 2 };
    assert!((2..=most).contains(&(proxy.round_trips() - before)));
}

test_on!(a_call_frozen_at_any_await_stalls_nobody: servers);
async fn a_call_frozen_at_any_await_stalls_nobody(kind: Kind) {
    let database = Database::new(kind).await;
    let (app, other) = (&database.name, database.store().await);
    for awaits in 0..8 {
        let frozen = database.store().await;
        assert_works(&frozen, app, &format!("opens connection {awaits}")).await;
        let batch = swaps((0..1000).map(|n| format!("{awaits}-{n:0>250}")), 0);
        let mut call = frozen.swap(app, &batch);
        advance(&mut call, awaits).await;

        timeout(PATIENCE, other.swap(app, &batch))
            .await
            .unwrap()
            .unwrap();
        assert_eq!(version(&other, app, &batch[999].key).await, Some(1));
    }
}

test_on!(a_frozen_call_that_failed_lets_go_of_its_rows: postgres, mysql);
async fn a_frozen_call_that_failed_lets_go_of_its_rows(kind: Kind) {
    let database = Database::new(kind).await;
    let (app, frozen, other) = (
        &database.name,
        database.store().await,
        database.store().await,
    );
    frozen.swap(app, &swaps(["a", "z"], 0)).await.unwrap();
    let lock = |name| {
        format!(
            "BEGIN; SELECT 1 FROM scheduling_records WHERE app = '{app}' AND name = '{name}' FOR UPDATE NOWAIT"
        )
    };
    let _operator = database.try_sql(&lock("z")).await.unwrap();

    // It locks `a`, waits for `z`, and is refused after the server's time limit.
    let batch = swaps(["a", "z"], 1);
    let mut call = frozen.swap(app, &batch);
    until("the call holds `a`", async || {
        assert!(advance(&mut call, 0).await);
        database.try_sql(&lock("a")).await.err()
    })
    .await;

    let written = until("`a` is free", async || {
        other.swap(app, &swaps(["a"], 1)).await.ok()
    })
    .await;
    assert_eq!(written.items, [true]);
}

test_on!(hung_connections_are_never_used_again: servers);
async fn hung_connections_are_never_used_again(kind: Kind) {
    let database = Database::new(kind).await;
    let proxy = Proxy::new(&database.url);
    let (app, store) = (&database.name, connect(&proxy.url).await.unwrap());
    tokio::try_join!(
        store.read(app, &[]),
        store.read(app, &[]),
        store.read(app, &[])
    )
    .unwrap();

    proxy.hang();
    timeout(Duration::from_millis(50), store.read(app, &[]))
        .await
        .unwrap_err();
    proxy.heal();
    timeout(PATIENCE, assert_works(&store, app, "job"))
        .await
        .unwrap();
}

test_on!(a_lost_answer_is_an_error_and_not_a_lost_race: servers);
async fn a_lost_answer_is_an_error_and_not_a_lost_race(kind: Kind) {
    let database = Database::new(kind).await;
    let proxy = Proxy::new(&database.url);
    let (app, store) = (&database.name, connect(&proxy.url).await.unwrap());

    proxy.lose_swap_answers(1);
    store.swap(app, &swaps(["job"], 0)).await.unwrap_err();
    until("the swap shows", async || {
        version(&store, app, "job")
            .await
            .filter(|&version| version == 1)
    })
    .await;
}

test_on!(records_and_the_store_outlive_a_crash: servers);
async fn records_and_the_store_outlive_a_crash(kind: Kind) {
    let database = Database::alone(kind).await;
    if kind == Kind::Postgres {
        database
            .sql(&format!(
                "ALTER DATABASE {} SET synchronous_commit = off",
                database.name
            ))
            .await;
    }
    let (app, store) = (&database.name, database.store().await);
    assert_works(&store, app, "before").await;

    database.crash();
    assert_eq!(
        until("the store answers", async || version(&store, app, "before")
            .await)
        .await,
        1
    );
    assert_works(&store, app, "after").await;
}

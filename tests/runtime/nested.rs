//! Tasks that wait for tasks.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier};

use scheduling::{Growth, PoolConfig, PoolHandle, TaskError, TaskHandle, WhenFull, runtime};

use crate::support::{App, Gate, Log, NOON};

fn every_kind_of_pool(size: usize) -> impl Iterator<Item = PoolConfig> {
    let policies = [WhenFull::Reject, WhenFull::Wait, WhenFull::CallerRuns];
    let queues = policies
        .into_iter()
        .flat_map(|when_full| [(when_full, 0), (when_full, 100)]);
    let base = PoolConfig::new().core_size(size).max_size(size);
    let springs = base
        .clone()
        .max_size(size * 2)
        .growth(Growth::WhenQueueFull);
    queues
        .map(move |(when_full, queue)| base.clone().when_full(when_full).queue_capacity(queue))
        .chain([springs])
}

#[test]
fn five_outer_tasks_that_fill_a_pool_of_five_all_finish() {
    for (config, is_async) in
        every_kind_of_pool(5).flat_map(|config| [(config.clone(), false), (config, true)])
    {
        let (_app, pool) = App::with_pool(config);
        let all_inside = Arc::new(Barrier::new(5));
        let outer = |number: u32| {
            let (inner, all_inside) = (pool.clone(), Arc::clone(&all_inside));
            let start_inner = move || (all_inside.wait(), inner.spawn(async move { number })).1;
            if is_async {
                pool.spawn(async move { start_inner().await })
            } else {
                pool.spawn_blocking(move || start_inner().wait())
            }
        };
        let results: Vec<_> = (0..5)
            .map(outer)
            .collect::<Vec<_>>()
            .into_iter()
            .map(TaskHandle::wait)
            .collect();
        assert_eq!(results, [0, 1, 2, 3, 4].map(|number| Ok(Ok(number))));
    }
}

#[test]
fn a_wait_from_one_pool_to_another_and_back_finishes() {
    for config in every_kind_of_pool(1) {
        let app = App::starting(
            NOON,
            runtime::builder()
                .pool("a", config.clone())
                .pool("b", config),
        );
        let (a, b) = (app.pool("a").unwrap(), app.pool("b").unwrap());
        let outer = a.clone().spawn(async move {
            b.spawn_blocking(move || a.spawn_blocking(|| 7).wait())
                .await
        });
        assert_eq!(outer.wait(), Ok(Ok(Ok(7))));
    }
}

#[test]
fn two_pools_that_wait_for_each_other_finish() {
    let one = PoolConfig::new().max_size(1);
    let app = App::starting(
        NOON,
        runtime::builder().pool("a", one.clone()).pool("b", one),
    );
    let both_inside = Arc::new(Barrier::new(2));
    let cross = |from: &str, to: &str| {
        let (to, both_inside) = (app.pool(to).unwrap(), Arc::clone(&both_inside));
        app.pool(from)
            .unwrap()
            .spawn_blocking(move || (both_inside.wait(), to.spawn_blocking(|| 7).wait()).1)
    };
    assert_eq!(
        [cross("a", "b"), cross("b", "a")].map(TaskHandle::wait),
        [Ok(Ok(7)), Ok(Ok(7))]
    );
}

#[test]
fn max_size_holds_while_a_slot_will_come_free() {
    let (_app, pool) = App::with_pool(PoolConfig::new().max_size(2));
    let (gate, log) = (Gate::default(), Log::new());
    let (pass, blocker_log) = (gate.passer(), log.clone());
    let _blocker = pool.spawn_blocking(move || (pass(), blocker_log.push("blocker")));
    gate.await_arrivals(1);
    let (inner, inner_log) = (pool.clone(), log.clone());
    let outer = pool.spawn(async move {
        let mut task = inner.spawn_blocking(move || inner_log.push("inner"));
        assert!(
            std::future::poll_fn(|context| std::pin::Pin::new(&mut task)
                .poll(context)
                .is_pending()
                .into())
            .await
        );
        assert_eq!(inner.status().queued, 1);
        gate.open();
        task.await
    });
    assert_eq!(
        (outer.wait(), log.all()),
        (Ok(Ok(())), vec!["blocker", "inner"])
    );
}

#[test]
fn a_body_that_waits_for_many_tasks_lends_its_slot_to_one_at_a_time() {
    let (_app, pool) = App::with_pool(PoolConfig::new().max_size(1));
    let (inner, running) = (pool.clone(), Arc::new(AtomicUsize::new(0)));
    let outer = pool.spawn(async move {
        let child = |running: Arc<AtomicUsize>| {
            inner.spawn_blocking(move || {
                let others = running.fetch_add(1, SeqCst);
                std::thread::yield_now();
                running.fetch_sub(1, SeqCst);
                others
            })
        };
        let mut children: Vec<_> = (0..300).map(|_| child(Arc::clone(&running))).collect();
        std::future::poll_fn(move |context| {
            children.retain_mut(|child| {
                std::pin::Pin::new(child)
                    .poll(context)
                    .map(|others| assert_eq!(others, Ok(0)))
                    .is_pending()
            });
            if children.is_empty() {
                std::task::Poll::Ready(())
            } else {
                std::task::Poll::Pending
            }
        })
        .await;
    });
    assert_eq!(outer.wait(), Ok(()));
}

fn fibonacci(pool: &PoolHandle, n: u32) -> TaskHandle<u32> {
    let inner = pool.clone();
    pool.spawn_blocking(move || match n {
        0 | 1 => n,
        _ => [fibonacci(&inner, n - 1), fibonacci(&inner, n - 2)]
            .map(|half| half.wait().unwrap())
            .iter()
            .sum(),
    })
}

#[test]
fn recursion_finishes_in_every_kind_of_pool() {
    for config in every_kind_of_pool(2) {
        let (_app, pool) = App::with_pool(config);
        assert_eq!(fibonacci(&pool, 11).wait(), Ok(89));
    }
}

#[test]
fn a_child_that_is_not_waited_for_gets_no_favour() {
    let (app, pool) = App::with_pool(PoolConfig::new().max_size(1).queue_capacity(0));
    let inner = pool.clone();
    let outer = pool.spawn_blocking(move || {
        drop(inner.spawn_blocking(|| ()));
        let checked = inner.spawn_blocking(|| ());
        (checked.is_finished(), checked.wait())
    });
    assert_eq!(
        outer.wait(),
        Ok((
            true,
            Err(TaskError::Rejected {
                pool: "work".to_owned()
            })
        ))
    );
    assert_eq!((app.reported().len(), pool.status().rejected), (1, 2));
}

#[test]
fn a_body_that_feeds_its_own_full_pool_under_wait_finishes() {
    let (app, pool) = App::with_pool(
        PoolConfig::new()
            .max_size(1)
            .queue_capacity(2)
            .when_full(WhenFull::Wait),
    );
    let (inner, log) = (pool.clone(), Log::new());
    let children = log.clone();
    let feed = move || {
        (0..50)
            .map(|_| children.clone())
            .for_each(|log| drop(inner.spawn_blocking(move || log.push(()))))
    };
    pool.spawn_blocking(feed).wait().unwrap();
    assert_eq!((app.reported().len(), log.all().len()), (0, 50));
}

#[test]
fn a_child_whose_handle_is_only_held_starts_when_there_is_room() {
    let (_app, pool) = App::with_pool(PoolConfig::new().max_size(2).queue_capacity(0));
    let gate = Gate::default();
    let _blocker = pool.spawn_blocking(gate.passer());
    let inner = pool.clone();
    let outer = pool.spawn_blocking(move || {
        let (sender, receiver) = std::sync::mpsc::channel();
        let _child = inner.spawn_blocking(move || sender.send(7));
        gate.open();
        receiver.recv()
    });
    assert_eq!(outer.wait(), Ok(Ok(7)));
}

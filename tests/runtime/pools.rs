//! Sizes, queues, and what a full pool does.

use std::collections::HashSet;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use scheduling::{
    Growth, Job, Outcome, PoolConfig, PoolHandle, TaskError, TaskHandle, Trigger, WhenFull,
};

use crate::support::{App, Gate, Log};

fn block(pool: &PoolHandle, gate: &Gate, count: usize) -> Vec<TaskHandle<()>> {
    (0..count)
        .map(|_| pool.spawn_blocking(gate.passer()))
        .collect()
}

fn load(pool: &PoolHandle) -> (usize, usize, u64) {
    let status = pool.status();
    (status.running, status.queued, status.rejected)
}

fn rejected<T>() -> Result<T, TaskError> {
    Err(TaskError::Rejected {
        pool: "work".to_owned(),
    })
}

/// A pool of one, with one task running and one queued.
fn full(when_full: WhenFull) -> (App, PoolHandle, Gate, Vec<TaskHandle<()>>) {
    let (app, pool) = App::with_pool(
        PoolConfig::new()
            .max_size(1)
            .queue_capacity(1)
            .when_full(when_full),
    );
    let gate = Gate::default();
    let mut tasks = block(&pool, &gate, 1);
    gate.await_arrivals(1);
    tasks.extend(block(&pool, &gate, 1));
    (app, pool, gate, tasks)
}

fn wait_until(is_done: impl Fn() -> bool) {
    let start = std::time::Instant::now();
    while !is_done() {
        assert!(start.elapsed() < Duration::from_secs(60));
        thread::yield_now();
    }
}

#[test]
fn an_eager_pool_grows_and_then_queues() {
    let (_app, pool) = App::with_pool(PoolConfig::new().core_size(1).max_size(3).queue_capacity(2));
    let gate = Gate::default();
    let tasks = block(&pool, &gate, 6);
    gate.await_arrivals(3);
    assert_eq!((load(&pool), pool.status().threads), ((3, 2, 1), 3));
    gate.open();
    let results: Vec<_> = tasks.into_iter().map(TaskHandle::wait).collect();
    assert_eq!(
        results,
        [Ok(()), Ok(()), Ok(()), Ok(()), Ok(()), rejected()]
    );
}

#[test]
fn in_springs_order_a_pool_queues_and_then_grows() {
    let config = PoolConfig::new()
        .core_size(1)
        .max_size(3)
        .queue_capacity(2)
        .growth(Growth::WhenQueueFull);
    let (_app, pool) = App::with_pool(config);
    let gate = Gate::default();
    let mut tasks = Vec::new();
    for expected in [
        (1, 0, 0),
        (1, 1, 0),
        (1, 2, 0),
        (2, 2, 0),
        (3, 2, 0),
        (3, 2, 1),
    ] {
        tasks.extend(block(&pool, &gate, 1));
        gate.await_arrivals(expected.0);
        assert_eq!(load(&pool), expected);
    }
    gate.open();
}

#[test]
fn threads_are_named_after_the_pool_or_its_prefix() {
    let name = || thread::current().name().unwrap().to_owned();
    let (_app, pool) = App::with_pool(PoolConfig::new());
    assert_eq!(pool.status().threads, 0);
    assert_eq!(pool.spawn_blocking(name).wait().unwrap(), "work-1");
    let (_app, pool) = App::with_pool(PoolConfig::new().thread_name_prefix("Async-"));
    assert_eq!(pool.spawn(async move { name() }).wait().unwrap(), "Async-1");
}

#[test]
fn spare_threads_end_after_their_keep_alive() {
    let (_app, pool) = App::with_pool(
        PoolConfig::new()
            .core_size(2)
            .max_size(5)
            .keep_alive(Duration::ZERO),
    );
    let gate = Gate::default();
    let _tasks = block(&pool, &gate, 5);
    gate.await_arrivals(5);
    gate.open();
    wait_until(|| pool.status().threads == 2);
}

#[test]
fn a_direct_hand_off_takes_a_task_as_soon_as_the_last_has_ended() {
    let (_app, pool) = App::with_pool(PoolConfig::new().max_size(1).queue_capacity(0));
    for number in 0..2000 {
        assert_eq!(pool.spawn_blocking(move || number).wait(), Ok(number));
    }
    let gate = Gate::default();
    let _blocker = block(&pool, &gate, 1);
    assert_eq!(pool.spawn_blocking(|| ()).wait(), rejected());
    gate.open();
}

#[test]
fn a_rejection_that_nobody_collects_is_reported() {
    let (app, pool, gate, _tasks) = full(WhenFull::Reject);
    drop(pool.spawn(async {}));
    gate.open();
    assert_eq!(
        app.reported(),
        ["task `work::spawn` failed: rejected: pool `work` is full"]
    );
}

#[test]
fn discard_oldest_rejects_the_task_that_waited_longest() {
    let (_app, pool, gate, mut tasks) = full(WhenFull::DiscardOldest);
    let newest = pool.spawn_blocking(|| 7);
    assert_eq!(tasks.remove(1).wait(), rejected());
    gate.open();
    assert_eq!(newest.wait(), Ok(7));
}

#[test]
fn caller_runs_runs_the_body_before_the_call_returns() {
    let (_app, pool, gate, _tasks) = full(WhenFull::CallerRuns);
    let task = pool.spawn_blocking(|| thread::current().id());
    assert!(task.is_finished());
    assert_eq!(task.wait(), Ok(thread::current().id()));
    gate.open();
}

#[tokio::test]
async fn caller_runs_finishes_an_async_body_that_needs_no_help_from_the_caller() {
    let (_app, pool, gate, _tasks) = full(WhenFull::CallerRuns);
    let task = pool.spawn(async {
        let began_on = thread::current().id();
        tokio::task::yield_now().await;
        tokio::time::sleep(Duration::from_millis(1)).await;
        began_on
    });
    assert!(task.is_finished());
    assert_eq!(task.await, Ok(thread::current().id()));
    gate.open();
}

#[test]
fn wait_blocks_the_caller_until_there_is_room() {
    let (_app, pool, gate, _tasks) = full(WhenFull::Wait);
    thread::scope(|scope| {
        let caller = scope.spawn(|| pool.spawn_blocking(|| 7));
        wait_until(|| pool.status().queued == 2);
        assert!(!caller.is_finished());
        gate.open();
        assert_eq!(caller.join().unwrap().wait(), Ok(7));
    });
}

#[tokio::test]
async fn a_caller_that_awaits_ready_is_never_rejected() {
    let (_app, pool) = App::with_pool(PoolConfig::new().max_size(2).queue_capacity(3));
    let mut tasks = Vec::new();
    for number in 0..2000 {
        pool.ready().await;
        tasks.push(pool.spawn_blocking(move || number));
    }
    assert!(
        tasks
            .into_iter()
            .map(|task| task.wait().unwrap())
            .eq(0..2000)
    );
}

#[test]
fn the_scheduler_neither_waits_nor_runs_a_body_and_loses_no_run_unseen() {
    for (when_full, outcome) in [
        (WhenFull::Reject, Outcome::Rejected),
        (WhenFull::Wait, Outcome::Succeeded),
        (WhenFull::CallerRuns, Outcome::Succeeded),
    ] {
        let (app, _pool, gate, _tasks) = full(when_full);
        let job = Job::blocking(
            "job",
            Trigger::at(app.now() + Duration::from_secs(1)),
            |_| {
                assert_eq!(thread::current().name(), Some("work-1"));
                Ok(())
            },
        );
        let run = app
            .schedule(job.pool("work"))
            .unwrap()
            .run_now()
            .wait()
            .unwrap();
        gate.open();
        assert_eq!(run.ended().wait().unwrap().outcome, outcome);
        assert_eq!(
            app.reported().len(),
            usize::from(outcome == Outcome::Rejected)
        );
    }
}

#[test]
fn a_suspended_task_holds_its_slot() {
    let (_app, pool) = App::with_pool(PoolConfig::new().max_size(2));
    let (release, released) = tokio::sync::watch::channel(false);
    let spawn = |mut released: tokio::sync::watch::Receiver<bool>| {
        pool.spawn(async move { released.changed().await.is_ok() })
    };
    let tasks: Vec<_> = (0..5).map(|_| spawn(released.clone())).collect();
    assert_eq!(load(&pool), (2, 3, 0));
    release.send(true).unwrap();
    assert!(tasks.into_iter().all(|task| task.wait().unwrap()));
}

#[test]
fn ten_thousand_suspended_tasks_need_few_threads() {
    let (_app, pool) = App::with_pool(PoolConfig::new().max_size(10_000));
    let (barrier, threads) = (Arc::new(tokio::sync::Barrier::new(10_000)), Log::new());
    let spawn = |_| {
        let (barrier, threads) = (Arc::clone(&barrier), threads.clone());
        pool.spawn(async move {
            barrier.wait().await;
            threads.push(thread::current().id());
        })
    };
    (0..10_000)
        .map(spawn)
        .collect::<Vec<_>>()
        .into_iter()
        .for_each(|task| task.wait().unwrap());
    let used = threads.all().into_iter().collect::<HashSet<_>>().len();
    assert!(
        used <= thread::available_parallelism().unwrap().get() + 8,
        "{used} threads"
    );
}

#[test]
fn async_bodies_that_block_still_get_a_thread_each() {
    let (_app, pool) = App::with_pool(PoolConfig::new().max_size(100));
    let gate = Gate::default();
    let _tasks: Vec<_> = (0..100)
        .map(|_| gate.passer())
        .map(|pass| pool.spawn(async move { pass() }))
        .collect();
    gate.await_arrivals(100);
    gate.open();
}

#[test]
fn a_task_that_keeps_yielding_starves_no_other() {
    let (_app, pool) = App::with_pool(PoolConfig::new().max_size(64));
    let spin = |_| {
        pool.spawn(async {
            loop {
                tokio::task::yield_now().await
            }
        })
    };
    let spinners: Vec<TaskHandle<()>> = (0..32).map(spin).collect();
    for number in 0..20 {
        assert_eq!(pool.spawn(async move { number }).wait(), Ok(number));
    }
    spinners.iter().for_each(TaskHandle::cancel);
}

#[test]
fn a_pool_can_grow_and_shrink_while_it_works() {
    let (_app, pool) = App::with_pool(PoolConfig::new().max_size(1));
    let (first, second) = (Gate::default(), Gate::default());
    let early = block(&pool, &first, 3);
    let _late = block(&pool, &second, 3);
    pool.resize(3).unwrap();
    first.await_arrivals(3);
    pool.resize(1).unwrap();
    first.open();
    early.into_iter().for_each(|task| task.wait().unwrap());
    second.await_arrivals(1);
    assert_eq!((load(&pool), second.arrivals()), ((1, 2, 0), 1));
    second.open();
    assert!(
        pool.resize(0)
            .unwrap_err()
            .to_string()
            .contains("max_size 0")
    );
}

#[test]
fn a_fn_body_can_use_tokio() {
    let (_app, pool) = App::with_pool(PoolConfig::new());
    let task = pool.spawn_blocking(|| {
        tokio::runtime::Handle::current()
            .block_on(tokio::spawn(async { 7 }))
            .unwrap()
    });
    assert_eq!(task.wait(), Ok(7));
}

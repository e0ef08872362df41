//! The pool's hand-offs, run by shuttle under thousands of thread schedules. This is the real code,
//! with only its locks, atomics and threads swapped. Timeouts never fire here, so a lost wake-up
//! or a handle that never resolves is a deadlock, and fails the test. Run it with `scripts/test-model`.

use std::future::poll_fn;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::task::{Poll, Waker};
use std::time::Duration;

use shuttle::scheduler::{PctScheduler, RandomScheduler};
use shuttle::{Config, MaxSteps, Runner, thread};

use crate::api::pool_handle::PoolHandle;
use crate::clock::Clock;
use crate::pool::group::Group;
use crate::pool::hooks::UserHooks;
use crate::pool::work::flag;
use crate::sync::Mutex;
use crate::{Growth, PoolConfig, TaskError, TaskHandle, WhenFull};

const SCHEDULES: usize = 2000;

/// Runs `scenario` on a pool of each config. Every thread must have ended afterwards.
fn model(configs: impl IntoIterator<Item = PoolConfig>, scenario: fn(&Arc<Group>, &PoolHandle)) {
    for pool in configs {
        let run = move || {
            let group = Group::new(
                Clock::virtual_at(Arc::default(), 0, 0),
                UserHooks::default(),
            );
            scenario(&group, &PoolHandle(group.declare("work", &pool, false)));
            group.dissolve();
        };
        let mut config = Config::new();
        config.stack_size = 1 << 20;
        config.max_steps = MaxSteps::FailAfter(1_000_000);
        config.silence_warnings = true;
        Runner::new(RandomScheduler::new_from_seed(1, SCHEDULES), config.clone()).run(run.clone());
        Runner::new(PctScheduler::new_from_seed(1, 4, SCHEDULES), config).run(run);
    }
}

/// Pools that never reject: one thread, several, threads that end at once, and Spring's order.
fn roomy() -> [PoolConfig; 4] {
    let two = PoolConfig::new().max_size(2);
    let fleeting = two.clone().core_size(0).keep_alive(Duration::ZERO);
    [
        PoolConfig::new().max_size(1),
        two.clone(),
        fleeting,
        two.growth(Growth::WhenQueueFull),
    ]
}

fn cramped(when_full: WhenFull) -> [PoolConfig; 2] {
    [0, 1].map(|queue| {
        PoolConfig::new()
            .max_size(1)
            .queue_capacity(queue)
            .when_full(when_full)
    })
}

/// Set once, and awaited by one.
#[derive(Clone, Default)]
struct Signal(Arc<Mutex<(bool, Option<Waker>)>>);

impl Signal {
    fn set(&self) {
        let waker = std::mem::replace(&mut *self.0.lock(), (true, None)).1;
        waker.into_iter().for_each(Waker::wake);
    }

    fn wait(&self) -> impl Future<Output = ()> + use<> {
        let signal = self.clone();
        poll_fn(move |context| {
            let mut state = signal.0.lock();
            state.1 = (!state.0).then(|| context.waker().clone());
            if state.0 {
                Poll::Ready(())
            } else {
                Poll::Pending
            }
        })
    }
}

/// Two callers submit two tasks each. Each task runs once if its handle says so, and else never.
fn submit_from_two_threads(pool: &PoolHandle) -> usize {
    let ran = Arc::new(AtomicUsize::new(0));
    let submit = |(pool, ran): (PoolHandle, Arc<AtomicUsize>)| {
        let again = Arc::clone(&ran);
        let tasks = [
            pool.spawn_blocking(move || ran.fetch_add(1, SeqCst)),
            pool.spawn(async move { again.fetch_add(1, SeqCst) }),
        ];
        tasks
            .into_iter()
            .filter_map(|task| task.wait().ok())
            .count()
    };
    let theirs = (pool.clone(), Arc::clone(&ran));
    let other = thread::spawn(move || submit(theirs));
    let succeeded = submit((pool.clone(), Arc::clone(&ran))) + other.join().unwrap();
    assert_eq!(ran.load(SeqCst), succeeded);
    succeeded
}

#[test]
fn every_submitted_task_runs_once() {
    let lossless = [WhenFull::Wait, WhenFull::CallerRuns]
        .into_iter()
        .flat_map(cramped);
    model(roomy().into_iter().chain(lossless), |_, pool| {
        assert_eq!(submit_from_two_threads(pool), 4)
    });
}

#[test]
fn a_full_pool_runs_or_rejects_each_task() {
    model(
        [WhenFull::Reject, WhenFull::DiscardOldest]
            .into_iter()
            .flat_map(cramped),
        |_, pool| {
            let succeeded = submit_from_two_threads(pool);
            assert_eq!(succeeded as u64 + pool.status().rejected, 4);
        },
    );
}

#[test]
fn a_blocked_body_holds_up_no_task_that_has_a_slot() {
    model(roomy().into_iter().skip(1).take(2), |_, pool| {
        let signal = Signal::default();
        let wait = signal.wait();
        let blocked = pool.spawn_blocking(|| crate::pending::block_on(wait));
        drop(pool.spawn_blocking(move || signal.set()));
        blocked.wait().unwrap();
    });
}

#[test]
fn a_wake_up_is_never_lost() {
    model(roomy(), |_, pool| {
        let signals = [Signal::default(), Signal::default()];
        let waits = signals.each_ref().map(Signal::wait);
        let task = pool.spawn(async {
            for wait in waits {
                wait.await;
            }
        });
        thread::spawn(move || signals.iter().for_each(Signal::set));
        task.wait().unwrap();
    });
}

#[test]
fn a_cancelled_task_resolves_and_frees_its_slot() {
    model(roomy(), |_, pool| {
        let (endless, quick) = (
            pool.spawn(std::future::pending::<()>()),
            pool.spawn_blocking(|| ()),
        );
        quick.cancel();
        endless.cancel();
        assert_eq!(endless.wait(), Err(TaskError::Cancelled));
        assert!(matches!(quick.wait(), Ok(()) | Err(TaskError::Cancelled)));
        pool.spawn_blocking(|| ()).wait().unwrap();
    });
}

#[test]
fn a_resize_strands_no_task() {
    model(roomy(), |_, pool| {
        let resizer = pool.clone();
        thread::spawn(move || {
            [3, 1]
                .into_iter()
                .for_each(|size| resizer.resize(size).unwrap())
        });
        assert_eq!(submit_from_two_threads(pool), 4);
    });
}

#[test]
fn max_size_holds() {
    model([PoolConfig::new().max_size(2)], |_, pool| {
        let running = Arc::new(AtomicUsize::new(0));
        let body = move || {
            let others = running.fetch_add(1, SeqCst);
            thread::yield_now();
            running.fetch_sub(1, SeqCst);
            others
        };
        let tasks = [(); 4].map(|()| pool.spawn_blocking(body.clone()));
        assert!(
            tasks
                .map(TaskHandle::wait)
                .iter()
                .all(|others| matches!(others, Ok(0 | 1)))
        );
    });
}

#[test]
fn nested_waits_end() {
    model(
        roomy().into_iter().chain(cramped(WhenFull::Wait)),
        |_, pool| {
            let (first, second) = (pool.clone(), pool.clone());
            let blocking = pool.spawn_blocking(move || first.spawn(async { 7 }).wait());
            let awaiting = pool.spawn(async move { second.spawn_blocking(|| 7).await });
            assert_eq!([blocking.wait(), awaiting.wait()], [Ok(Ok(7)), Ok(Ok(7))]);
        },
    );
}

#[test]
fn ready_is_woken_by_room() {
    model(cramped(WhenFull::Reject), |_, pool| {
        let submit = |()| {
            (
                crate::pending::block_on(pool.ready()),
                pool.spawn_blocking(|| ()),
            )
                .1
        };
        assert_eq!(
            [(); 3].map(submit).map(TaskHandle::wait),
            [Ok(()), Ok(()), Ok(())]
        );
    });
}

#[test]
fn a_drain_waits_for_every_accepted_task_and_its_children() {
    model(roomy(), |group, pool| {
        let (inner, caller) = (pool.clone(), pool.clone());
        let parent = pool.spawn_blocking(move || inner.spawn_blocking(|| ()));
        let racer = thread::spawn(move || caller.spawn_blocking(|| ()).wait());
        group.begin_draining();
        while !group.is_drained() {
            thread::yield_now();
        }
        let unfinished = group.close_pools(flag::SHUT_DOWN);
        assert!(unfinished.started.is_empty() && unfinished.queued.is_empty());
        assert_eq!(parent.wait().unwrap().wait(), Ok(()));
        assert!(matches!(
            racer.join().unwrap(),
            Ok(()) | Err(TaskError::ShutDown)
        ));
    });
}

#[test]
fn closing_resolves_every_handle() {
    model(
        roomy().into_iter().chain(cramped(WhenFull::Wait)),
        |group, pool| {
            let (closer, endless) = (Arc::clone(group), pool.spawn(std::future::pending::<()>()));
            thread::spawn(move || closer.close_pools(flag::SHUT_DOWN));
            submit_or_be_refused(pool);
            assert_eq!(endless.wait(), Err(TaskError::ShutDown));
        },
    );
}

fn submit_or_be_refused(pool: &PoolHandle) {
    for task in [(); 2].map(|()| pool.spawn_blocking(|| ())) {
        assert!(matches!(task.wait(), Ok(()) | Err(TaskError::ShutDown)));
    }
}

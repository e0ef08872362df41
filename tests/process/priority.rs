//! A low-priority pool's threads are low, and no other thread is.
#![cfg(not(scheduling_portable))]

use scheduling::{PoolConfig, PoolHandle, Priority};

use crate::child::alone;
use crate::support::{builder, next, task};
use crate::system::priority;

const LOW: (i32, i32) = (libc::SCHED_IDLE, 19);

/// The priority of the pool's thread, and of the one that runs its `tokio::spawn`.
fn priorities(pool: &PoolHandle) -> [(i32, i32); 2] {
    let both = async {
        [
            priority(),
            tokio::spawn(async { priority() }).await.unwrap(),
        ]
    };
    pool.spawn(both).wait().unwrap()
}

fn low_work_pool() -> scheduling::runtime::Builder {
    builder().pool("work", PoolConfig::new().priority(Priority::Low))
}

#[test]
fn a_low_pool_is_low() {
    alone(|| {
        let (normal, app) = (priority(), low_work_pool().start().unwrap());
        assert_eq!(priorities(&app.pool("work").unwrap()), [LOW; 2]);
        assert_eq!(priority(), normal);
    });
}

#[test]
fn a_pool_that_it_calls_is_not() {
    alone(|| {
        let other = low_work_pool().start().unwrap().pool("default").unwrap();
        assert_eq!(task(move || priorities(&other)).wait(), Ok([priority(); 2]));
    });
}

#[test]
fn a_pool_that_a_thread_of_its_body_calls_is_not() {
    alone(|| {
        let other = low_work_pool().start().unwrap().pool("default").unwrap();
        let from_a_child = task(move || {
            std::thread::spawn(move || priorities(&other))
                .join()
                .unwrap()
        });
        assert_eq!(from_a_child.wait(), Ok([priority(); 2]));
    });
}

#[test]
fn the_handler_of_its_failure_is_not() {
    alone(|| {
        let (tell, told) = std::sync::mpsc::channel();
        low_work_pool()
            .on_error(move |_| tell.send(priority()).unwrap())
            .start()
            .unwrap();
        task(|| drop(task(|| panic!("no"))));
        assert_eq!(next(&told), priority());
    });
}

//! Starting and stopping the process's one runtime.

use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::{Arc, Barrier};

use scheduling::{ErrorKind, Job, State, TaskError, Trigger, async_task, scheduled};
use tokio::net::{TcpListener, TcpStream};

use crate::child::{alone, scenario};
use crate::support::{HOUR, MILLISECOND, builder, start, task, thread_name, until};
use crate::system;

#[scheduled(fixed_rate = "5ms")]
async fn heartbeat(beats: State<AtomicU32>) {
    tokio::time::sleep(MILLISECOND).await;
    beats.fetch_add(1, SeqCst);
}

#[async_task(pool = "sockets")]
async fn use_tokio() -> std::io::Result<String> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let client = tokio::spawn(TcpStream::connect(listener.local_addr()?));
    listener.accept().await?;
    client.await??;
    Ok(thread_name())
}

fn start_beating() -> scheduling::Runtime {
    let beats = Arc::new(AtomicU32::new(0));
    let app = builder()
        .only(["heartbeat"])
        .state(Arc::clone(&beats))
        .start()
        .unwrap();
    until(|| beats.load(SeqCst) >= 3);
    app
}

#[test]
fn jobs_and_tasks_use_tokio_under_a_plain_main() {
    alone(|| {
        let app = start_beating();
        assert!(use_tokio().wait().unwrap().unwrap().starts_with("sockets-"));
        assert!(app.shutdown().wait().is_clean());
    });
}

async fn async_main() {
    let app = start_beating();
    assert!(use_tokio().await.unwrap().unwrap().starts_with("sockets-"));
    assert!(app.shutdown().await.is_clean());
}

#[test]
fn it_starts_under_a_tokio_main() {
    alone(|| {
        tokio::runtime::Runtime::new()
            .unwrap()
            .block_on(async_main())
    });
}

#[test]
fn it_starts_under_a_tokio_main_with_one_thread_and_no_drivers() {
    let mut bare = tokio::runtime::Builder::new_current_thread();
    alone(|| bare.build().unwrap().block_on(async_main()));
}

#[test]
fn it_outlives_its_handle_and_the_tokio_runtime_that_started_it() {
    alone(|| {
        tokio::runtime::Runtime::new()
            .unwrap()
            .block_on(async { drop(start()) });
        use_tokio().wait().unwrap().unwrap();
    });
}

#[test]
fn a_second_start_fails_until_the_first_has_shut_down() {
    alone(|| {
        for round in 0..3 {
            let app = start_beating();
            assert_eq!(
                builder().start().unwrap_err().kind(),
                ErrorKind::AlreadyStarted
            );
            assert_eq!(task(move || round).wait(), Ok(round));
            assert!(app.shutdown().wait().is_clean());
            assert_eq!(
                app.pools().iter().map(|pool| pool.running).sum::<usize>(),
                0
            );
        }
    });
}

#[test]
fn of_many_starts_at_once_one_succeeds() {
    alone(|| {
        let (all, started) = (Barrier::new(8), AtomicU32::new(0));
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| {
                    all.wait();
                    started.fetch_add(builder().start().is_ok().into(), SeqCst);
                });
            }
        });
        assert_eq!(started.into_inner(), 1);
    });
}

#[test]
fn a_start_that_fails_leaves_nothing_behind() {
    alone(|| {
        let threads = system::threads();
        assert_eq!(
            builder().require(["absent"]).start().unwrap_err().kind(),
            ErrorKind::Invalid
        );
        assert_eq!(task(|| ()).wait(), Err(TaskError::NotStarted));
        until(|| system::threads() == threads);
        start_beating();
    });
}

#[test]
fn a_call_before_start_or_after_shutdown_is_refused_aloud() {
    scenario(
        || {
            assert_eq!(task(|| ()).wait(), Err(TaskError::NotStarted));
            drop(task(|| ()));
            let app = start();
            let pool = app.pool("work").unwrap();
            app.shutdown().wait();
            assert_eq!(task(|| ()).wait(), Err(TaskError::ShutDown));
            assert_eq!(pool.spawn(async {}).wait(), Err(TaskError::ShutDown));
            drop((task(|| ()), pool.spawn(async {})));
            let late = Job::blocking("late", Trigger::fixed_rate(HOUR), |_| Ok(()));
            assert_eq!(app.schedule(late).unwrap_err().kind(), ErrorKind::ShutDown);
        },
        |child| {
            child
                .exits_with(0)
                .check(|output| output.stderr.matches("not started").count() == 1)
                .check(|output| output.stderr.matches("stopped by shutdown").count() == 2);
        },
    );
}

#[test]
fn shutdown_does_not_wait_for_a_firing_that_is_hours_away_and_frees_everything() {
    alone(|| {
        // The first tokio runtime opens the process's signal pipe, for good.
        drop(tokio::runtime::Runtime::new());
        let before = (system::threads(), system::descriptors());
        let app = start_beating();
        let later = Job::blocking("later", Trigger::fixed_rate(HOUR), |_| Ok(()));
        app.schedule(later.initial_delay(5 * HOUR)).unwrap();
        use_tokio().wait().unwrap().unwrap();
        assert!(app.shutdown().wait().is_clean());
        until(|| system::threads() <= before.0 && system::descriptors() <= before.1);
    });
}

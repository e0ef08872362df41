//! A test runtime that is dropped gives back all that it took.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use scheduling::{Job, Runtime, TestRuntime, Trigger, runtime::Builder};

use crate::child::alone;
use crate::support::{HOUR, builder, comes_true, task, until};
use crate::system;

const SECOND: Duration = Duration::from_secs(1);

fn start_test(builder: Builder) -> TestRuntime {
    builder
        .start_test("2024-01-01T00:00:00Z".parse().unwrap())
        .unwrap()
}

/// Leaves a run asleep, a retry pending and a timeout set.
fn use_a_runtime() {
    let app = start_test(builder().on_error(|_| {}).on_event(|_| {}));
    let sleeper = Job::new("sleeper", Trigger::fixed_rate(HOUR), |run| async move {
        tokio::spawn(std::future::pending::<()>());
        run.sleep(HOUR).await;
        Ok(())
    });
    let failer = Job::blocking("failer", Trigger::custom(|at| Some(at.now)), |_| {
        Err("no".into())
    });
    app.schedule(sleeper.timeout(2 * HOUR)).unwrap();
    app.schedule(failer.retries(5)).unwrap();
    task(|| task(|| ()).wait()).on_complete(drop);
    app.advance(SECOND).wait();
}

#[test]
fn a_thousand_leak_no_memory_thread_or_descriptor() {
    alone(|| {
        let threads = system::threads();
        (0..20).for_each(|_| use_a_runtime());
        until(|| system::threads() == threads);
        let (bytes, descriptors) = (system::heap_bytes(), system::descriptors());
        (0..1000).for_each(|_| use_a_runtime());
        until(|| system::threads() == threads);
        assert_eq!(system::descriptors(), descriptors);
        // Less than the smallest allocation for each.
        let grown = system::heap_bytes().saturating_sub(bytes);
        assert!(grown < 8000, "the heap grew by {grown} bytes");
    });
}

#[test]
fn a_job_a_state_or_a_hook_that_holds_its_runtime_is_dropped_with_it() {
    alone(|| {
        let holders: [Arc<OnceLock<Runtime>>; 3] = Default::default();
        let watched = holders.each_ref().map(Arc::downgrade);
        let [in_job, in_state, in_hook] = holders.clone();
        let app = start_test(
            builder()
                .state(in_state)
                .on_error(move |_| _ = in_hook.get()),
        );
        holders
            .into_iter()
            .for_each(|holder| holder.set(app.clone()).unwrap());
        let job = Job::blocking("holder", Trigger::fixed_rate(HOUR), move |_| {
            drop(in_job);
            Ok(())
        });
        app.schedule(job).unwrap();
        app.advance(SECOND).wait();
        drop(app);
        let held = || watched.each_ref().map(|holder| holder.strong_count());
        assert!(comes_true(|| held() == [0; 3]), "{:?}", held());
    });
}

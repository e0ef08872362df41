//! Many jobs, and what a runtime leaves behind.

use std::sync::Arc;

use scheduling::{Scope, TestRuntime};

use crate::rig::*;

fn add_many(rig: &Rig, app: &TestRuntime, jobs: usize) {
    for number in 0..jobs {
        let job = rig.named(&format!("job {number}"), cron("0 1 * * * *"), 0);
        app.schedule(job.scope(Scope::Cluster)).unwrap();
    }
    pass(app, 0);
}

#[test]
fn ten_thousand_jobs_due_at_once_run_once_each() {
    let rig = Rig::default();
    let a = rig.start(0);
    let (b, c) = (rig.beside(&a), rig.beside(&a));
    a.set_stuck_limit(secs(120));
    [&a, &b, &c]
        .into_iter()
        .for_each(|app| add_many(&rig, app, 10_000));
    pass(&a, 60);
    assert_eq!(rig.log().starts, [(60, 60); 10_000]);
    assert_eq!(rig.log().fences, [1; 10_000]);
}

#[test]
fn a_resume_by_a_replica_that_then_dies_delays_no_firing() {
    let rig = Rig::default();
    let (a, jobs) = (rig.start(0), 1000);
    let b = rig.beside(&a);
    add_many(&rig, &a, jobs);
    add_many(&rig, &b, jobs);
    let handles: Vec<_> = (0..jobs)
        .map(|number| a.job(&format!("job {number}")).unwrap())
        .collect();
    handles.iter().for_each(|job| job.pause().wait().unwrap());
    (0..59).for_each(|_| pass(&b, 1));
    handles.iter().for_each(|job| job.resume().wait().unwrap());
    a.crash();
    pass(&b, 1);
    assert_eq!(rig.log().starts, vec![(60, 60); jobs]);
}

#[test]
fn the_idle_load_does_not_grow_with_the_jobs() {
    let loads = [100, 2000].map(|jobs| {
        let rig = Rig::default();
        let tap = Tap::on(&rig.store);
        let app = rig.builder(tap.clone()).start_test(at(0)).unwrap();
        add_many(&rig, &app, jobs);
        *tap.state.lock().unwrap() = TapState::default();
        (0..30).for_each(|_| pass(&app, 1));
        let state = tap.state.lock().unwrap();
        (state.calls, state.records)
    });
    assert_eq!(loads, [(30, 3000); 2]);
}

#[test]
fn a_dropped_runtime_lets_go_of_its_store() {
    let rig = Rig::default();
    let tap = Tap::on(&rig.store);
    let state = Arc::downgrade(&tap.state);
    let app = rig.builder(tap).start_test(at(0)).unwrap();
    add(&app, rig.job(minutely(), 100));
    pass(&app, 65);
    rig.store.hang();
    pass(&app, 6);
    drop(app);
    // Its threads end a moment after it.
    let deadline = std::time::Instant::now() + secs(60);
    while state.strong_count() > 0 {
        assert!(
            std::time::Instant::now() < deadline,
            "the store is still held"
        );
        std::thread::yield_now();
    }
}

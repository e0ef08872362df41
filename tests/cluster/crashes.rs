//! Leases: replicas that run long, stop, freeze or die.

use scheduling::{Job, OnCrash, Origin, Outcome, Trigger};

use crate::rig::*;

fn hourly() -> Trigger {
    cron("0 1 * * * *")
}

/// The first replica has been running the job since second 60, and it is now second 65.
fn mid_run(rig: &Rig, job: impl Fn() -> Job) -> [scheduling::TestRuntime; 3] {
    let ([a], _) = rig.replicas(&job);
    pass(&a, 65);
    let [b, c] = [(); 2].map(|()| rig.beside(&a));
    add(&b, job());
    add(&c, job());
    [a, b, c]
}

#[test]
fn a_run_that_outlasts_the_lease_is_not_copied() {
    let rig = Rig::default();
    let [a, _b, _c] = mid_run(&rig, || {
        rig.job(hourly(), 20 * MINUTE).on_crash(OnCrash::Rerun)
    });
    pass(&a, 30 * MINUTE);
    assert_eq!(rig.log().ends, [(60, Outcome::Succeeded)]);
    assert_eq!(rig.dues(), [60]);
}

#[test]
fn the_lease_is_renewed_while_a_replica_drains() {
    let rig = Rig::default();
    let job = || rig.job(hourly(), 100).on_crash(OnCrash::Rerun);
    let a = rig
        .builder(rig.store.clone())
        .shutdown_timeout(secs(200))
        .start_test(at(0))
        .unwrap();
    add(&a, job());
    pass(&a, 65);
    let b = rig.beside(&a);
    add(&b, job());
    let stopping = a.shutdown();
    pass(&b, 300);
    stopping.wait();
    assert_eq!(rig.log().ends, [(60, Outcome::Succeeded)]);
    assert_eq!((rig.dues(), rig.failures()), (vec![60], vec![]));
}

#[test]
fn a_run_that_shutdown_cuts_short_is_rerun_elsewhere() {
    let rig = Rig::default();
    let [a, b, _c] = mid_run(&rig, || rig.job(hourly(), 100).on_crash(OnCrash::Rerun));
    let stopping = a.shutdown();
    pass(&b, 300);
    stopping.wait();
    assert_eq!(rig.dues(), [60, 60]);
    assert_eq!(rig.log().ends.last(), Some(&(60, Outcome::Succeeded)));
}

#[test]
fn one_survivor_reports_the_run_of_a_dead_replica() {
    let rig = Rig::default();
    let [a, b, c] = mid_run(&rig, || rig.job(hourly(), 100));
    a.crash();
    pass(&b, 24);
    assert_eq!(rig.failures(), []);
    pass(&b, HOUR);
    assert_eq!(rig.failures(), [(Origin::Job, Outcome::Abandoned)]);
    assert_eq!(rig.dues(), [60, HOUR + 60]);
    for app in [&b, &c] {
        let history = app.job("job").unwrap().status().unwrap().history;
        assert_eq!(
            history.iter().map(|run| run.outcome).collect::<Vec<_>>(),
            [Outcome::Abandoned]
        );
    }
}

#[test]
fn a_rerun_has_the_same_due_instant_and_a_higher_fence() {
    let rig = Rig::default();
    let [a, b, _c] = mid_run(&rig, || rig.job(hourly(), 100).on_crash(OnCrash::Rerun));
    a.crash();
    pass(&b, 300);
    let log = rig.log();
    assert_eq!(log.starts, [(60, 60), (60, 90)]);
    assert_eq!(
        log.ends,
        [(60, Outcome::Abandoned), (60, Outcome::Succeeded)]
    );
    assert!(log.fences[0] < log.fences[1]);
}

#[test]
fn a_replica_that_wakes_from_a_freeze_leaves_the_new_claim_alone() {
    let rig = Rig::default();
    let [a, b, _c] = mid_run(&rig, || rig.job(hourly(), 200).on_crash(OnCrash::Rerun));
    a.jump(secs(60)).wait();
    assert_eq!(
        rig.log().ends,
        [(60, Outcome::Abandoned), (60, Outcome::Cancelled)]
    );
    pass(&b, 600);
    assert_eq!(rig.log().starts, [(60, 60), (60, 90)]);
    assert_eq!(rig.log().ends[2..], [(60, Outcome::Succeeded)]);
}

#[test]
fn a_replica_that_is_cut_off_cancels_before_its_lease_ends() {
    let rig = Rig::default();
    let job = || rig.job(hourly(), 100).on_crash(OnCrash::Rerun);
    let line = rig.store.connection();
    let a = rig.builder(line.clone()).start_test(at(0)).unwrap();
    add(&a, job());
    pass(&a, 65);
    let b = rig.beside(&a);
    add(&b, job());
    line.hang();
    pass(&a, 24);
    assert_eq!(
        (rig.dues(), rig.log().ends),
        (vec![60], vec![(60, Outcome::Cancelled)])
    );
    pass(&a, 10);
    assert_eq!(rig.log().starts, [(60, 60), (60, 90)]);
}

#[test]
fn a_crashed_run_is_rerun_before_the_firing_that_was_missed() {
    let rig = Rig::default();
    let job = || rig.job(hourly(), 100).on_crash(OnCrash::Rerun);
    let ([a], _) = rig.replicas(job);
    pass(&a, 65);
    a.crash();
    let again = rig.start(HOUR + 600);
    add(&again, job());
    pass(&again, 300);
    assert_eq!(
        rig.log().starts[1..],
        [(60, HOUR + 600), (HOUR + 60, HOUR + 700)]
    );
}

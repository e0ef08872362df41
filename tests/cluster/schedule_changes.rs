//! Deploys, rollbacks and `reschedule`.

use scheduling::{SkipReason, Trigger, scheduled};

use crate::rig::*;

fn daily(hour: u64) -> Trigger {
    cron(&format!("0 0 {hour} * * *"))
}

#[test]
fn only_a_schedule_that_was_in_force_can_be_missed() {
    let rig = Rig::default();
    let ([old], _) = rig.replicas(|| rig.job(daily(3), 0));
    pass(&old, 12 * HOUR);
    drop(old);
    let new = rig.start(12 * HOUR);
    add(&new, rig.job(daily(9), 0));
    pass(&new, DAY);
    assert_eq!(
        (rig.dues(), rig.log().skips),
        (vec![3 * HOUR, DAY + 9 * HOUR], vec![])
    );
}

#[test]
fn a_firing_that_the_old_schedule_missed_still_runs() {
    let rig = Rig::default();
    drop(rig.replicas::<1>(|| rig.job(daily(3), 0)));
    let new = rig.start(12 * HOUR);
    add(&new, rig.job(daily(9), 0));
    assert_eq!(rig.log().starts, [(3 * HOUR, 12 * HOUR)]);
}

#[test]
fn old_and_new_replicas_side_by_side_follow_the_new_schedule() {
    let rig = Rig::default();
    let ([old, _older], [job, _]) = rig.replicas(|| rig.job(cron("0 */10 * * * *"), 0));
    pass(&old, 700);
    let new = rig.beside(&old);
    add(&new, rig.job(cron("0 5/10 * * * *"), 0));
    pass(&old, 1500);
    assert_eq!(
        (rig.dues(), rig.log().skips),
        (vec![600, 900, 1500, 2100], vec![])
    );
    assert_eq!(job.status().unwrap().next_runs, []);
}

#[test]
fn after_a_rollback_the_old_schedule_returns_and_misses_nothing() {
    let rig = Rig::default();
    let ([old], _) = rig.replicas(|| rig.job(cron("0 */10 * * * *"), 0));
    let canary = rig.beside(&old);
    add(&canary, rig.job(cron("0 0 0 1 1 *"), 0));
    pass(&old, 1195);
    canary.crash();
    pass(&old, 700);
    assert_eq!(rig.dues(), [1200, 1800]);
    assert!(rig.log().starts[0].1 < 1200 + 70);
}

#[test]
fn a_firing_that_both_schedules_have_runs_once() {
    let rig = Rig::default();
    let ([a, _b], [job, _]) = rig.replicas(|| rig.job(minutely(), 0));
    pass(&a, 60);
    job.reschedule(cron("0,30 * * * * *")).unwrap();
    pass(&a, 60);
    job.reschedule(minutely()).unwrap();
    pass(&a, 60);
    assert_eq!(rig.dues(), [60, 90, 120, 180]);
}

#[test]
fn a_changed_period_counts_from_the_last_run() {
    for period in [Trigger::fixed_rate, Trigger::fixed_delay] {
        let rig = Rig::default();
        let ([a], [job]) = rig.replicas(|| rig.job(period(secs(HOUR)), 0));
        pass(&a, 100);
        job.reschedule(period(secs(600))).unwrap();
        pass(&a, 1100);
        assert_eq!(rig.dues(), [0, 600, 1200]);
    }
}

#[scheduled(name = "job", cron = "-", zone = "UTC")]
fn switched_off() {}

#[test]
fn a_replica_whose_trigger_is_off_leaves_the_schedule_to_the_others() {
    let rig = Rig::default();
    let ([worker], _) = rig.replicas(|| rig.job(minutely(), 0));
    let web = rig
        .builder(rig.store.clone())
        .only(["job"])
        .start_test_beside(&worker)
        .unwrap();
    pass(&web, 180);
    assert_eq!(rig.log().starts, [(60, 60), (120, 120), (180, 180)]);
}

#[test]
fn an_instant_that_is_replaced_or_outrun_is_reported_and_not_run() {
    let rig = Rig::default();
    let ([app], [job]) = rig.replicas(|| rig.job(Trigger::at(at(50)), 0));
    job.cancel();
    pass(&app, 100);
    add(&app, rig.job(Trigger::at(at(200)), 0));
    pass(&app, 200);
    add(&app, rig.job(Trigger::at(at(150)), 0));
    assert_eq!(rig.dues(), [200]);
    assert_eq!(
        rig.log().skips,
        [(50, 1, SkipReason::Misfire), (150, 1, SkipReason::Misfire)]
    );
}

#[test]
fn a_replica_that_stands_by_can_reschedule_to_the_trigger_that_it_has() {
    let rig = Rig::default();
    let ([a, _b], [on_a, on_b]) = rig.replicas(|| rig.job(daily(3), 0));
    on_a.reschedule(daily(9)).unwrap();
    pass(&a, 10);
    on_b.reschedule(daily(3)).unwrap();
    pass(&a, 10 * HOUR);
    assert_eq!(rig.dues(), [3 * HOUR]);
}

#[test]
fn an_instant_that_one_replica_moves_runs_once() {
    for moved in [200, 900] {
        let rig = Rig::default();
        let (apps, [on_a, _]) = rig.replicas(|| rig.job(Trigger::at(at(500)), 5));
        on_a.reschedule(Trigger::at(at(moved))).unwrap();
        pass(&apps[0], HOUR);
        assert_eq!(rig.dues(), [moved]);
        assert_eq!(rig.log().skips, [(500, 1, SkipReason::Stopped)]);
        assert!(apps.iter().all(|app| app.job("job").is_none()));
    }
}

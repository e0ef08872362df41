//! Firings that no replica was there for.

use scheduling::{Misfire, PoolConfig, SkipReason, Trigger};

use crate::rig::*;

/// The job is first seen at second 0, and then no replica lives until `restart`.
fn restart_at(restart: u64, trigger: &Trigger, misfire: Misfire) -> Log {
    let rig = Rig::default();
    let job = || rig.job(trigger.clone(), 0).misfire(misfire);
    drop(rig.replicas::<2>(job));
    let a = rig.start(restart);
    let b = rig.beside(&a);
    add(&a, job());
    add(&b, job());
    pass(&a, 1);
    rig.log()
}

#[test]
fn the_first_firing_of_a_yearly_job_runs_at_restart() {
    let log = restart_at(40 * DAY, &cron("0 0 0 1 4 *"), Misfire::RunOnce);
    assert_eq!(
        (log.starts, log.skips),
        (vec![(31 * DAY, 40 * DAY)], vec![])
    );
}

#[test]
fn ten_thousand_missed_periods_give_one_run() {
    let log = restart_at(10_000 * MINUTE + 30, &minutely(), Misfire::RunOnce);
    assert_eq!(log.starts, [(10_000 * MINUTE, 10_000 * MINUTE + 30)]);
    assert_eq!(log.skips, [(60, 9999, SkipReason::Misfire)]);

    let log = restart_at(
        3000 * DAY + 3,
        &Trigger::fixed_rate(secs(10)),
        Misfire::RunOnce,
    );
    assert_eq!(log.starts, [(0, 0), (3000 * DAY, 3000 * DAY + 3)]);
    assert_eq!(log.skips, [(10, 300 * DAY - 1, SkipReason::Misfire)]);
}

#[test]
fn misfire_may_run_none_or_all() {
    let log = restart_at(200, &minutely(), Misfire::Skip);
    assert_eq!(
        (log.starts, log.skips),
        (vec![], vec![(60, 3, SkipReason::Misfire)])
    );
    let log = restart_at(200, &minutely(), Misfire::RunAll);
    assert_eq!(
        (log.starts, log.skips),
        (vec![(60, 200), (120, 200), (180, 200)], vec![])
    );
}

#[test]
fn a_restart_brings_no_extra_run() {
    for trigger in [
        Trigger::fixed_rate(secs(HOUR)),
        Trigger::fixed_delay(secs(HOUR)),
    ] {
        assert_eq!(
            restart_at(10 * MINUTE, &trigger, Misfire::RunOnce).starts,
            [(0, 0)]
        );
    }
}

#[test]
fn a_year_of_a_monthly_job_needs_few_calls() {
    let rig = Rig::default();
    let tap = Tap::on(&rig.store);
    let app = rig.builder(tap.clone()).start_test(at(0)).unwrap();
    add(&app, rig.job(cron("0 0 6 1 * *"), 5));
    pass(&app, 365 * DAY);
    assert_eq!(rig.dues().len(), 12);
    assert!(tap.state.lock().unwrap().calls < 200);
}

#[test]
fn a_run_that_was_queued_at_shutdown_is_handed_back_and_hides_no_missed_firing() {
    for (misfire, dues) in [
        (Misfire::RunOnce, &[60, DAY + 60][..]),
        (Misfire::Skip, &[60]),
    ] {
        let rig = Rig::default();
        let job = || rig.job(cron("0 1 0 * * *"), 5).misfire(misfire);
        let narrow = rig
            .builder(rig.store.clone())
            .pool("default", PoolConfig::new().max_size(1));
        let app = narrow.start_test(at(0)).unwrap();
        app.schedule(rig.named("hog", Trigger::at(at(1)), HOUR))
            .unwrap();
        add(&app, job());
        pass(&app, 70);
        drop(app);
        let again = rig.start(DAY + HOUR);
        add(&again, job());
        pass(&again, 60);
        assert_eq!(rig.dues()[1..], *dues);
    }
}

#[test]
fn an_abandoned_run_hides_no_missed_firing() {
    let rig = Rig::default();
    let job = || rig.job(cron("0 1 0 * * *"), 100);
    let ([app], _) = rig.replicas(job);
    pass(&app, 70);
    app.crash();
    add(&rig.start(DAY + HOUR), job());
    assert_eq!((rig.dues(), rig.log().skips), (vec![60, DAY + 60], vec![]));
}

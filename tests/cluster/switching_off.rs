//! Jobs that are taken off one replica or all of them, and names that are used again.

use scheduling::{PoolConfig, SkipReason, Trigger};

use crate::rig::*;

fn nightly() -> Trigger {
    cron("0 0 3 * * *")
}

#[test]
fn a_job_that_was_off_everywhere_catches_nothing_up() {
    for (again, first_run, stopped) in [(nightly(), 3, 7), (cron("0 0 9 * * *"), 9, 1)] {
        let rig = Rig::default();
        let ([a, _b], jobs) = rig.replicas(|| rig.job(nightly(), 0));
        for job in jobs {
            job.cancel();
            pass(&a, 5);
        }
        pass(&a, 7 * DAY);
        add(&a, rig.job(again, 0));
        pass(&a, DAY);
        assert_eq!(rig.dues(), [7 * DAY + first_run * HOUR]);
        assert_eq!(rig.log().skips, [(3 * HOUR, stopped, SkipReason::Stopped)]);
    }
}

#[test]
fn a_job_that_one_replica_kept_catches_up_after_downtime() {
    let rig = Rig::default();
    let (apps, [on_a, _]) = rig.replicas(|| rig.job(nightly(), 0));
    on_a.cancel();
    pass(&apps[0], 5);
    drop(apps);
    add(&rig.start(4 * HOUR), rig.job(nightly(), 0));
    assert_eq!(rig.dues(), [3 * HOUR]);
}

#[test]
fn a_replica_that_starts_with_the_job_off_costs_a_worker_no_firing() {
    for config in ["jobs.job.cron = '-'", "jobs.job.enabled = false"] {
        let rig = Rig::default();
        drop(rig.replicas::<1>(|| rig.job(nightly(), 0)));
        let web = rig.builder(rig.store.clone()).only(["job"]);
        let web = web
            .config(config.parse().unwrap())
            .start_test(at(HOUR))
            .unwrap();
        pass(&web, 3 * HOUR);
        add(&rig.beside(&web), rig.job(nightly(), 0));
        assert_eq!(rig.dues(), [3 * HOUR]);
    }
}

#[test]
fn an_instant_that_is_cancelled_and_added_again_runs() {
    let rig = Rig::default();
    let job = || rig.job(Trigger::at(at(50)), 0);
    let ([app], [first]) = rig.replicas(job);
    first.cancel();
    pass(&app, 100);
    add(&app, job());
    assert_eq!(
        (rig.log().starts, rig.log().skips),
        (vec![(50, 100)], vec![])
    );
}

#[test]
fn a_run_that_was_cancelled_in_the_queue_is_not_left_to_the_next_job_of_its_name() {
    let rig = Rig::default();
    let narrow = rig.builder(rig.store.clone());
    let narrow = narrow.pool("default", PoolConfig::new().max_size(1));
    let app = narrow.start_test(at(0)).unwrap();
    app.schedule(rig.named("hog", Trigger::at(at(1)), 80))
        .unwrap();
    let first = add(&app, rig.job(Trigger::at(at(50)), 0));
    pass(&app, 60);
    first.cancel();
    pass(&app, 40);
    add(&app, rig.job(Trigger::at(at(200)), 0));
    pass(&app, 200);
    assert_eq!(rig.dues(), [1, 200]);
}

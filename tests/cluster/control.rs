//! Pause, `run_now`, `cancel` and status, across replicas.

use scheduling::{ErrorKind, Outcome, Overlap, Trigger};

use crate::rig::*;

#[test]
fn a_pause_holds_everywhere_and_its_end_catches_nothing_up() {
    for trigger in [cron("0 0 3 * * *"), Trigger::fixed_rate(secs(DAY))] {
        let rig = Rig::default();
        let ([a, _b], [on_a, on_b]) = rig.replicas(|| rig.job(trigger.clone(), 0));
        pass(&a, 12 * HOUR);
        on_a.pause().wait().unwrap();
        pass(&a, 7 * DAY);
        assert!(on_b.status().unwrap().paused);
        on_b.resume().wait().unwrap();
        pass(&a, DAY);
        assert!(!on_a.status().unwrap().paused);
        let first = rig.dues()[0];
        assert_eq!(
            (rig.dues(), rig.log().skips),
            (vec![first, first + 8 * DAY], vec![])
        );
    }
}

#[test]
fn a_fixed_delay_counts_from_the_end_of_a_pause() {
    let rig = Rig::default();
    let ([app], [job]) = rig.replicas(|| rig.job(Trigger::fixed_delay(secs(60)), 0));
    job.pause().wait().unwrap();
    pass(&app, 200);
    job.resume().wait().unwrap();
    pass(&app, 100);
    assert_eq!(rig.dues(), [0, 260]);
}

#[test]
fn a_pause_outlives_every_replica() {
    let rig = Rig::default();
    let (apps, [job]) = rig.replicas(|| rig.job(minutely(), 0));
    job.pause().wait().unwrap();
    drop(apps);
    let app = rig.start(HOUR);
    let job = add(&app, rig.job(minutely(), 0));
    pass(&app, HOUR);
    assert!(job.status().unwrap().paused);
    assert_eq!(rig.dues(), [0_u64; 0]);
}

#[test]
fn run_now_runs_a_paused_job_and_every_replica_shows_who_ran_it() {
    let rig = Rig::default();
    let ([a, _b], [on_a, on_b]) = rig.replicas(|| rig.job(minutely(), 0));
    on_a.pause().wait().unwrap();
    let runs = [&on_a, &on_b].map(|job| {
        let run = job.run_now().wait().unwrap().ended().wait().unwrap();
        pass(&a, 2);
        run
    });
    assert!(runs[0].replica.is_some() && runs[0].replica != runs[1].replica);
    for job in [on_a, on_b] {
        let replicas: Vec<_> = job
            .status()
            .unwrap()
            .history
            .into_iter()
            .map(|run| run.replica)
            .collect();
        assert_eq!(replicas, [runs[1].replica.clone(), runs[0].replica.clone()]);
    }
}

#[test]
fn run_now_can_follow_itself_at_once() {
    let rig = Rig::default();
    let (_apps, [job]) = rig.replicas(|| rig.job(minutely(), 0));
    for _ in 0..20 {
        assert_eq!(
            job.run_now()
                .wait()
                .unwrap()
                .ended()
                .wait()
                .unwrap()
                .outcome,
            Outcome::Succeeded
        );
    }
    assert_eq!(rig.dues().len(), 20);
}

#[test]
fn run_now_during_a_run_elsewhere_follows_overlap() {
    let rig = Rig::default();
    let (_apps, [on_a, on_b]) = rig.replicas(|| rig.job(minutely(), 10));
    on_a.run_now().wait().unwrap();
    assert_eq!(
        on_b.run_now().wait().unwrap_err().kind(),
        ErrorKind::AlreadyRunning
    );

    let rig = Rig::default();
    let ([a, _b], [on_a, on_b]) = rig.replicas(|| rig.job(minutely(), 10).overlap(Overlap::Wait));
    on_a.run_now().wait().unwrap();
    pass(&a, 3);
    let waiting = [&on_b, &on_a].map(|job| job.run_now().wait().unwrap());
    pass(&a, 30);
    assert_eq!(
        waiting.map(|run| run.ended().wait().unwrap().started),
        [at(10), at(10)]
    );
    assert_eq!(rig.log().starts, [(0, 0), (3, 10)]);
}

#[test]
fn cancel_takes_a_job_off_one_replica() {
    let rig = Rig::default();
    let ([a, _b], [on_a, _]) = rig.replicas(|| rig.job(minutely(), 10));
    let run = on_a.run_now().wait().unwrap();
    pass(&a, 1);
    on_a.cancel();
    assert_eq!(run.ended().wait().unwrap().outcome, Outcome::Cancelled);
    assert_eq!(on_a.pause().wait().unwrap_err().kind(), ErrorKind::Gone);
    pass(&a, 100);
    assert_eq!(rig.dues(), [0, 60]);
    assert!(
        !rig.failures()
            .iter()
            .any(|(_, outcome)| *outcome == Outcome::Abandoned)
    );
}

#[test]
fn status_shows_the_next_firings() {
    let rig = Rig::default();
    let (_apps, [job]) = rig.replicas(|| rig.job(minutely(), 0));
    assert_eq!(job.status().unwrap().next_runs, [at(60), at(120), at(180)]);
}

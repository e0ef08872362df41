//! Each firing runs once, however the replicas differ.

use scheduling::{
    ErrorKind, Job, Outcome, Overlap, Scope, SkipReason, Trigger, runtime, scheduled,
};

use crate::rig::*;

#[test]
fn an_instant_run_is_not_repeated_by_a_replica_that_comes_late() {
    let rig = Rig::default();
    let ([a, _b, _c], _) = rig.replicas(|| rig.job(minutely(), 0));
    pass(&a, 3 * MINUTE);
    // The others have long finished when this one's timer fires.
    a.jump(secs(62)).wait();
    assert_eq!(
        rig.log().starts,
        [(60, 60), (120, 120), (180, 180), (240, 240)]
    );
    assert_eq!(rig.log().fences, [1, 2, 3, 4]);
    assert_eq!(rig.log().skips, []);
}

#[test]
fn a_replica_with_a_wrong_clock_fires_at_the_time_of_the_store() {
    for wrong in [HOUR + 3 * MINUTE, HOUR - 3 * MINUTE] {
        let rig = Rig::default();
        let right = rig.start(HOUR);
        let skewed = rig.beside(&right);
        skewed.set_wall_clock(at(wrong)).wait();
        add(&skewed, rig.job(cron("0 2,4 * * * *"), 0));
        pass(&right, 2 * MINUTE - 1);
        assert_eq!(rig.dues(), [0_u64; 0]);
        pass(&right, 1);
        assert_eq!(rig.dues(), [HOUR + 2 * MINUTE]);
        add(&right, rig.job(cron("0 2,4 * * * *"), 0));
        pass(&right, 10 * MINUTE);
        assert_eq!(rig.dues(), [HOUR + 2 * MINUTE, HOUR + 4 * MINUTE]);
    }
}

#[test]
fn periods_are_shared_by_replicas_that_start_apart() {
    for (trigger, dues) in [
        (Trigger::fixed_rate(secs(60)), [0, 60, 120, 180]),
        (Trigger::fixed_delay(secs(60)), [0, 65, 130, 195]),
    ] {
        let rig = Rig::default();
        let ([a], _) = rig.replicas(|| rig.job(trigger.clone(), 5));
        let _later = [(); 2].map(|()| {
            pass(&a, 20);
            let app = rig.beside(&a);
            add(&app, rig.job(trigger.clone(), 5));
            app
        });
        pass(&a, 160);
        assert_eq!(rig.dues(), dues);
    }
}

#[test]
fn a_firing_during_a_run_elsewhere_follows_overlap() {
    let rig = Rig::default();
    let ([a, _b], _) = rig.replicas(|| rig.job(minutely(), 150));
    pass(&a, 250);
    assert_eq!(rig.dues(), [60, 240]);
    assert_eq!(
        rig.log().skips,
        [(120, 1, SkipReason::Overlap), (180, 1, SkipReason::Overlap)]
    );

    let rig = Rig::default();
    let ([a, _b], _) = rig.replicas(|| rig.job(minutely(), 150).overlap(Overlap::Wait));
    pass(&a, 230);
    assert_eq!(rig.log().starts, [(60, 60), (120, 210)]);
    assert_eq!(rig.log().skips, [(180, 1, SkipReason::Merged)]);
}

#[test]
fn a_run_that_ends_as_the_next_falls_due_does_not_overlap_it() {
    let rig = Rig::default();
    let ([a, _b], _) = rig.replicas(|| rig.job(minutely(), 60));
    pass(&a, 5 * MINUTE);
    assert_eq!(rig.dues(), [60, 120, 180, 240, 300]);
}

#[test]
fn triggers_that_fire_together_give_one_run() {
    let rig = Rig::default();
    let ([a, _b], _) = rig.replicas(|| {
        rig.job(cron("0 */2 * * * *"), 1)
            .trigger(cron("0 */3 * * * *"))
    });
    pass(&a, 6 * MINUTE + 30);
    assert_eq!(rig.dues(), [120, 180, 240, 360]);
    assert_eq!(rig.log().skips, []);
}

#[test]
fn jitter_holds_a_start_back_and_keeps_its_due_instant() {
    let rig = Rig::default();
    let ([a, _b], _) = rig.replicas(|| rig.job(minutely(), 0).jitter(secs(40)));
    pass(&a, 10 * MINUTE + 50);
    assert_eq!(
        rig.dues(),
        (1..=10).map(|minute| minute * 60).collect::<Vec<_>>()
    );
    let delays: Vec<_> = rig
        .log()
        .starts
        .iter()
        .map(|(due, start)| start - due)
        .collect();
    assert!(
        delays.iter().all(|delay| *delay < 40) && delays.iter().any(|delay| *delay > 10),
        "{delays:?}"
    );
}

#[test]
fn an_initial_delay_holds_the_first_run_back() {
    let rig = Rig::default();
    let ([a, _b], _) = rig.replicas(|| {
        rig.job(Trigger::fixed_rate(secs(60)), 0)
            .initial_delay(secs(45))
    });
    pass(&a, 120);
    assert_eq!(rig.log().starts, [(45, 45), (105, 105)]);
}

#[test]
fn a_job_for_one_instant_runs_once_and_leaves_every_replica() {
    let rig = Rig::default();
    let (apps, _) = rig.replicas::<2>(|| rig.job(Trigger::at(at(30)), 5));
    pass(&apps[0], 60);
    assert!(apps.iter().all(|app| app.job("job").is_none()));
    add(&apps[1], rig.job(Trigger::at(at(30)), 5));
    pass(&apps[0], 60);
    assert_eq!(rig.log().ends, [(30, Outcome::Succeeded)]);
}

#[test]
fn a_due_time_in_the_gap_of_its_zone_runs_once() {
    let rig = Rig::default();
    let trigger = Trigger::cron(
        "0 30 2 28 3 *".parse().unwrap(),
        "Europe/Zurich".parse().unwrap(),
    );
    let a = rig
        .builder(rig.store.clone())
        .zone("Asia/Tokyo".parse().unwrap())
        .start_test(at(0))
        .unwrap();
    let b = rig
        .builder(rig.store.clone())
        .zone("America/Lima".parse().unwrap())
        .start_test_beside(&a)
        .unwrap();
    for app in [&a, &b] {
        add(app, rig.job(trigger.clone(), 0));
    }
    pass(&a, 30 * DAY);
    assert_eq!(rig.dues(), [27 * DAY + HOUR]);
}

#[test]
fn a_custom_trigger_and_overlapping_runs_are_refused() {
    let rig = Rig::default();
    let ([app], [job]) = rig.replicas(|| rig.job(minutely(), 0));
    let refused = |job: Job| app.schedule(job.scope(Scope::Cluster)).unwrap_err().kind();
    assert_eq!(
        refused(rig.named("custom", Trigger::custom(|_| None), 0)),
        ErrorKind::Invalid
    );
    assert_eq!(
        refused(rig.named("wide", minutely(), 0).overlap(Overlap::Allow)),
        ErrorKind::Invalid
    );
    assert_eq!(
        job.reschedule(Trigger::custom(|_| None))
            .unwrap_err()
            .kind(),
        ErrorKind::Invalid
    );
}

#[scheduled(name = "shared", fixed_rate = "1m")]
fn shared() {}

#[scheduled(fixed_rate = "1m", scope = "node")]
fn everywhere() {}

#[scheduled(name = "migrate", initial_delay = "10s", scope = "cluster")]
fn migrate() {}

#[test]
fn annotated_jobs_are_shared_unless_they_opt_out() {
    let store = Rig::default().store;
    let replica = || {
        runtime::builder()
            .store("shop", store.clone())
            .only(["shared", "everywhere", "migrate"])
    };
    let a = replica().start_test(at(0)).unwrap();
    let b = replica().start_test_beside(&a).unwrap();
    let other = runtime::builder()
        .store("blog", store.clone())
        .only(["shared"])
        .start_test_beside(&a)
        .unwrap();
    pass(&a, 150);
    let runs = |app: &runtime::Runtime, job| app.job(job).unwrap().status().unwrap().runs;
    assert_eq!(
        ["shared", "everywhere", "migrate"].map(|job| runs(&a, job) + runs(&b, job)),
        [3, 6, 1]
    );
    assert_eq!(runs(&other, "shared"), 3);
}

#[scheduled(name = "warm_up", initial_delay = "10s")]
fn warm_up() {}

#[test]
fn an_initial_delay_alone_must_say_whether_a_restart_repeats_it() {
    let rig = Rig::default();
    let start = |job, second| {
        rig.builder(rig.store.clone())
            .only([job])
            .start_test(at(second))
    };
    let refusal = start("warm_up", 0).unwrap_err().to_string();
    assert!(refusal.contains("must state its scope"), "{refusal}");
    for second in [0, HOUR] {
        pass(&start("migrate", second).unwrap(), 60);
    }
    assert_eq!(rig.log().ends, [(10, Outcome::Succeeded)]);
}

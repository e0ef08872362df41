//! Triggers, overlap, misfire and jitter.

use std::time::Duration;

use scheduling::{Job, Misfire, Overlap, SkipReason, Trigger};

use crate::support::{App, Log, NOON, at, cron, hours, secs};

fn every_2s() -> Trigger {
    cron("*/2 * * * * *", "UTC")
}

#[test]
fn a_fixed_delay_counts_from_the_end_of_the_run() {
    let app = App::new();
    let (_, starts) = app.add(Trigger::fixed_delay(secs(1)), secs(3), |job| job);
    app.pass(secs(12));
    assert_eq!(starts.seconds(), [0, 4, 8, 12]);
}

#[test]
fn an_initial_delay_holds_back_every_kind_of_trigger() {
    for (trigger, first) in [
        (Trigger::fixed_rate(secs(10)), 15),
        (Trigger::fixed_delay(secs(10)), 15),
        (every_2s(), 16),
    ] {
        let app = App::new();
        let (_, starts) = app.add(trigger, Duration::ZERO, |job| job.initial_delay(secs(15)));
        app.pass(secs(16));
        assert_eq!(starts.seconds(), [first]);
    }
}

#[test]
fn cron_skips_an_overlap_by_default() {
    let app = App::new();
    let (job, starts) = app.add(every_2s(), secs(5), |job| job);
    app.pass(secs(14));
    assert_eq!(starts.seconds(), [2, 8, 14]);
    assert_eq!(
        (
            app.skipped(SkipReason::Overlap),
            job.status().unwrap().skips
        ),
        (4, 4)
    );
}

#[test]
fn a_fixed_rate_waits_by_default_and_merges_the_rest() {
    let app = App::new();
    let (_, starts) = app.add(Trigger::fixed_rate(secs(2)), secs(5), |job| job);
    app.pass(secs(9));
    assert_eq!(starts.seconds(), [0, 5]);
    assert_eq!(app.skipped(SkipReason::Merged), 2);
}

#[test]
fn allowed_runs_overlap() {
    let app = App::new();
    let (job, starts) = app.add(every_2s(), secs(5), |job| job.overlap(Overlap::Allow));
    app.pass(secs(8));
    assert_eq!(starts.seconds(), [2, 4, 6, 8]);
    assert_eq!(job.status().unwrap().running, 3);
}

#[test]
fn a_run_that_ends_as_the_next_falls_due_is_no_overlap() {
    let app = App::new();
    let (_, starts) = app.add(every_2s(), secs(2), |job| job);
    app.pass(secs(6));
    assert_eq!(starts.seconds(), [2, 4, 6]);
}

#[test]
fn several_triggers_share_one_overlap_guard() {
    let app = App::new();
    let (_, starts) = app.add(cron("10 * * * * *", "UTC"), secs(15), |job| {
        job.trigger(cron("20,40 * * * * *", "UTC"))
    });
    app.pass(secs(59));
    assert_eq!(starts.seconds(), [10, 40]);
    assert_eq!(app.skipped(SkipReason::Overlap), 1);
}

fn dues_after_sleeping_3_firings(misfire: Misfire) -> (Vec<i64>, u64) {
    let (app, dues) = (App::new(), Log::new());
    let log = dues.clone();
    let job = Job::new("job", cron("0 0 * * * *", "UTC"), move |run| async move {
        log.push(run.due());
        run.sleep(secs(1)).await;
        Ok(())
    });
    app.schedule(job.misfire(misfire)).unwrap();
    app.jump(hours(3) + secs(600)).wait();
    app.pass(hours(1));
    (
        dues.seconds()
            .iter()
            .map(|seconds| seconds / 3600)
            .collect(),
        app.skipped(SkipReason::Misfire),
    )
}

#[test]
fn each_misfire_policy_runs_or_reports_every_firing() {
    assert_eq!(
        dues_after_sleeping_3_firings(Misfire::RunOnce),
        (vec![3, 4], 2)
    );
    assert_eq!(dues_after_sleeping_3_firings(Misfire::Skip), (vec![4], 3));
    assert_eq!(
        dues_after_sleeping_3_firings(Misfire::RunAll),
        (vec![1, 2, 3, 4], 0)
    );
}

#[test]
fn a_year_slept_through_by_a_job_of_every_second_runs_its_last_firing() {
    let app = App::new();
    let (job, _) = app.add(
        cron("* * * * * *", "Europe/Warsaw"),
        Duration::ZERO,
        |job| job,
    );
    app.jump(hours(24 * 365) + Duration::from_millis(500))
        .wait();
    let status = job.status().unwrap();
    assert_eq!(
        (status.runs, status.history[0].due),
        (1, at("2025-06-03T12:00:00Z"))
    );
}

#[test]
fn jitter_delays_each_start_and_loses_no_firing() {
    for jitter in [secs(20), hours(1)] {
        let app = App::new();
        let (job, starts) = app.add(cron("0 * * * * *", "UTC"), Duration::ZERO, |job| {
            job.jitter(jitter)
        });
        app.pass(hours(1) + Duration::from_millis(59_999));
        let delays: Vec<_> = starts
            .seconds()
            .iter()
            .zip(1..)
            .map(|(start, minute)| start - minute * 60)
            .collect();
        assert_eq!((delays.len(), job.status().unwrap().skips), (60, 0));
        assert!(
            delays
                .iter()
                .all(|delay| (0..60.min(jitter.as_secs() as i64)).contains(delay)),
            "{delays:?}"
        );
        assert!(delays.iter().any(|delay| *delay != delays[0]));
    }
}

#[test]
fn a_custom_trigger_sees_the_last_run_and_ends_the_job() {
    let (app, seen) = (App::new(), Log::new());
    let log = seen.clone();
    let trigger = Trigger::custom(move |last| {
        let seconds = |instant: Option<scheduling::time::Timestamp>| {
            instant.map(|instant| instant.as_second() - at(NOON).as_second())
        };
        log.push([
            seconds(last.last_due),
            seconds(last.last_start),
            seconds(last.last_end),
        ]);
        (log.all().len() < 3).then(|| last.now + secs(10))
    });
    let (job, _) = app.add(trigger, secs(2), |job| job);
    app.pass(hours(1));
    assert_eq!(
        seen.all(),
        [
            [None; 3],
            [Some(10), Some(10), Some(12)],
            [Some(22), Some(22), Some(24)]
        ]
    );
    assert!(job.status().is_none());
}

#[test]
fn a_custom_trigger_that_panics_is_reported_and_asked_again() {
    let (app, asked) = (App::new(), Log::new());
    let starts = app.starts_of(Trigger::custom(move |last| {
        asked.push(());
        assert!(asked.all().len() > 1, "the calendar is down");
        last.last_due.is_none().then_some(last.now)
    }));
    app.pass(secs(120));
    assert_eq!(starts.seconds(), [60]);
    assert_eq!(
        app.reported(),
        ["hook `job` failed: panicked: the calendar is down"]
    );
}

#[test]
fn a_custom_trigger_cannot_fire_one_instant_twice() {
    let app = App::new();
    let starts = app.starts_of(Trigger::custom(|_| Some(at("2024-06-03T12:00:05Z"))));
    app.pass(secs(30));
    assert_eq!(starts.seconds(), [5]);
    assert!(app.reported()[0].contains("has just fired"));
}

#[test]
fn ten_thousand_jobs_due_together_all_run() {
    let (app, names) = (App::new(), Log::new());
    for number in 0..10_000 {
        let log = names.clone();
        let job = Job::blocking(
            format!("job-{number}"),
            cron("1 0 12 * * *", "UTC"),
            move |_| {
                log.push(number);
                Ok(())
            },
        );
        app.schedule(job).unwrap();
    }
    app.pass(secs(1));
    let mut ran = names.all();
    ran.sort_unstable();
    assert!(ran.into_iter().eq(0..10_000));
}

#[test]
fn thousands_of_fixed_rates_each_keep_their_own_instants() {
    let (app, starts) = (App::new(), Log::new());
    let period = |number: u64| Duration::from_micros(3_000_000 + number * 1237);
    let add = |number: u64| {
        let log = starts.clone();
        let job = Job::blocking(
            format!("job-{number}"),
            Trigger::fixed_rate(period(number)),
            move |run| {
                log.push((number, run.now()));
                Ok(())
            },
        );
        app.schedule(job.initial_delay(period(number))).unwrap()
    };
    let jobs: Vec<_> = (0..2000).map(add).collect();
    jobs[1990..].iter().for_each(scheduling::JobHandle::cancel);
    app.pass(secs(11));
    let firings = |number| {
        (1..)
            .map(move |n| period(number) * n)
            .take_while(|due| *due <= secs(11))
            .map(move |due| (number, at(NOON) + due))
    };
    let mut ran = starts.all();
    ran.sort_unstable();
    assert!(ran.into_iter().eq((0..1990).flat_map(firings)));
}

#[test]
fn a_one_shot_that_is_due_at_shutdown_still_runs() {
    let app = App::new();
    let starts = app.starts_of(Trigger::at(app.now()));
    assert!(app.shutdown().wait().is_clean());
    assert_eq!(starts.seconds(), [0]);
}

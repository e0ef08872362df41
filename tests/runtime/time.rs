//! Clock changes, steps and sleeps.

use std::time::Duration;

use scheduling::{SkipReason, Trigger, runtime};

use crate::support::{App, at, cron, hours, secs};

fn starts(from: &str, trigger: Trigger, time: Duration) -> Vec<String> {
    let app = App::starting(from, runtime::builder());
    let starts = app.starts_of(trigger);
    app.pass(time);
    starts.all().iter().map(ToString::to_string).collect()
}

#[test]
fn a_time_that_summer_skips_runs_once_at_the_end_of_the_gap() {
    let starts = starts(
        "2022-03-26T12:00:00+01:00",
        cron("0 30 2 * * ?", "Europe/Zurich"),
        hours(48),
    );
    assert_eq!(starts, ["2022-03-27T01:00:00Z", "2022-03-28T00:30:00Z"]);
}

#[test]
fn a_daily_job_keeps_its_local_time_into_summer() {
    let starts = starts(
        "2021-03-27T09:00:00+01:00",
        cron("0 0 9 * * *", "Europe/Amsterdam"),
        hours(24),
    );
    assert_eq!(starts, ["2021-03-28T07:00:00Z"]);
}

#[test]
fn a_frequent_job_runs_through_both_copies_of_the_repeated_hour() {
    let starts = starts(
        "2024-10-27T02:00:00+02:00",
        cron("*/15 * * * * *", "Europe/Berlin"),
        hours(2),
    );
    assert_eq!(starts.len(), 2 * 240);
}

#[test]
fn a_daily_job_keeps_its_local_time_into_winter_with_no_restart() {
    let starts = starts(
        "2024-10-26T00:00:00Z",
        cron("0 0 10 * * *", "Europe/Berlin"),
        hours(48),
    );
    assert_eq!(starts, ["2024-10-26T08:00:00Z", "2024-10-27T09:00:00Z"]);
}

#[test]
fn weekdays_one_to_five_are_monday_to_friday() {
    let starts = starts(
        "2024-06-01T00:00:00Z",
        cron("0 0 12 * * 1-5", "UTC"),
        hours(24 * 8),
    );
    let days: Vec<_> = starts.iter().map(|start| &start[8..10]).collect();
    assert_eq!(days, ["03", "04", "05", "06", "07"]);
}

#[test]
fn after_a_step_ahead_there_is_one_late_run_and_then_the_usual_cadence() {
    let app = App::new();
    let starts = app.starts_of(cron("*/5 * * * * *", "UTC"));
    app.pass(secs(7));
    app.set_wall_clock(at("2024-06-03T13:00:07Z")).wait();
    app.pass(secs(10));
    assert_eq!(starts.seconds(), [5, 3607, 3610, 3615]);
    assert_eq!(app.skipped(SkipReason::Misfire), 719);
}

#[test]
fn after_a_sleep_there_is_one_late_run_and_then_the_usual_cadence() {
    for trigger in [cron("*/5 * * * * *", "UTC"), Trigger::fixed_rate(secs(5))] {
        let app = App::new();
        let starts = app.starts_of(trigger);
        app.pass(secs(7));
        app.jump(hours(1)).wait();
        app.pass(secs(10));
        assert!(
            starts.seconds().ends_with(&[5, 3607, 3610, 3615]),
            "{:?}",
            starts.seconds()
        );
    }
}

#[test]
fn a_step_of_the_wall_clock_does_not_move_a_fixed_rate() {
    let app = App::new();
    let starts = app.starts_of(Trigger::fixed_rate(secs(5)));
    app.pass(secs(7));
    app.set_wall_clock(at("2024-06-03T13:00:07Z")).wait();
    app.pass(secs(5));
    assert_eq!(starts.seconds(), [0, 5, 3610]);
}

#[test]
fn a_clock_that_was_ahead_and_is_corrected_brings_no_silence() {
    let app = App::new();
    let starts = app.starts_of(cron("0 * * * * *", "UTC"));
    app.set_wall_clock(at("2024-06-03T14:00:10Z")).wait();
    app.pass(secs(60));
    app.set_wall_clock(at("2024-06-03T12:01:10Z")).wait();
    app.pass(secs(120));
    assert_eq!(starts.seconds(), [7210, 7260, 120, 180]);
}

#[test]
fn a_step_back_of_seconds_repeats_nothing() {
    let app = App::new();
    let starts = app.starts_of(cron("* * * * * *", "UTC"));
    app.pass(secs(5));
    app.set_wall_clock(at("2024-06-03T12:00:01Z")).wait();
    app.pass(secs(6));
    assert_eq!(starts.seconds(), [1, 2, 3, 4, 5, 6, 7]);
}

#[test]
fn a_step_back_of_hours_does_not_repeat_a_daily_run() {
    let app = App::new();
    let starts = app.starts_of(cron("0 0 13 * * *", "UTC"));
    app.pass(hours(2));
    app.set_wall_clock(at("2024-06-03T11:00:00Z")).wait();
    app.pass(hours(27));
    assert_eq!(starts.seconds(), [3600, 3600 + 86_400]);
}

#[test]
fn a_process_that_started_with_its_clock_ahead_still_runs_today() {
    let app = App::starting("2024-06-03T14:00:00Z", runtime::builder());
    let starts = app.starts_of(cron("0 0 13 * * *", "UTC"));
    app.set_wall_clock(at("2024-06-03T12:00:00Z")).wait();
    app.pass(hours(2));
    assert_eq!(starts.seconds(), [3600]);
}

#[test]
fn a_timer_that_wakes_early_starts_nothing() {
    let app = App::new();
    let starts = app.starts_of(cron("1 0 12 * * *", "UTC"));
    app.pass(secs(1) - Duration::from_nanos(1));
    assert_eq!(starts.seconds(), [0_i64; 0]);
    for _ in 0..3 {
        app.pass(Duration::from_nanos(1));
    }
    assert_eq!(starts.seconds(), [1]);
}

#[test]
fn a_fixed_rate_does_not_drift_in_a_day() {
    let app = App::new();
    let (_, starts) = app.add(
        Trigger::fixed_rate(secs(60)),
        Duration::from_millis(1700),
        |job| job,
    );
    app.pass(hours(24));
    assert_eq!(
        starts.seconds(),
        (0..=1440).map(|minute| minute * 60).collect::<Vec<_>>()
    );
    assert!(
        starts
            .all()
            .iter()
            .all(|start| start.subsec_nanosecond() == 0)
    );
}

#[test]
fn extreme_periods_and_instants_are_harmless() {
    use scheduling::time::Timestamp;
    for (trigger, runs) in [
        (Trigger::fixed_rate(Duration::MAX), 1),
        (Trigger::fixed_delay(Duration::MAX), 1),
        (Trigger::at(Timestamp::MAX), 0),
        (Trigger::at(Timestamp::MIN), 1),
    ] {
        let app = App::new();
        let (job, starts) = app.add(trigger, Duration::ZERO, |job| {
            job.timeout(Duration::MAX).retries(u32::MAX)
        });
        app.pass(hours(24 * 365 * 100));
        assert_eq!(starts.all().len(), runs);
        assert!(
            job.status()
                .is_none_or(|status| status.next_runs.is_empty())
        );
    }
    assert!(
        runtime::builder()
            .start_test(Timestamp::MAX)
            .unwrap_err()
            .to_string()
            .contains("2261")
    );
}

#[test]
fn a_tiny_period_is_caught_up_with_in_one_step() {
    let app = App::new();
    let starts = app.starts_of(Trigger::fixed_rate(Duration::from_nanos(1)));
    app.jump(secs(1)).wait();
    assert_eq!(starts.all().len(), 1);
    assert_eq!(app.skipped(SkipReason::Misfire), 1_000_000_000);
}

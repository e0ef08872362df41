use scheduling_time::jiff::ToSpan;

use crate::{assert_fires, at, cron, zone};

#[test]
fn a_skipped_time_fires_at_the_end_of_the_gap() {
    let firings = ["2022-03-27T03:00+02:00", "2022-03-28T02:30+02:00"];
    assert_fires(
        "0 30 2 * * ?",
        "Europe/Zurich",
        "2022-03-26T02:30+01:00",
        &firings,
    );
    assert_fires(
        "0 30 2 * * ?",
        "Europe/Zurich",
        "2022-03-27T01:59:59.9+01:00",
        &firings,
    );
}

#[test]
fn all_the_times_in_a_gap_fire_once_between_them() {
    let firings = ["2022-03-27T03:00+02:00", "2022-03-27T03:20+02:00"];
    assert_fires(
        "0 */20 2,3 * * *",
        "Europe/Zurich",
        "2022-03-27T00:00+01:00",
        &firings,
    );
}

#[test]
fn a_skipped_day_fires_when_it_is_over() {
    let firings = ["2011-12-31T00:00+14:00", "2011-12-31T12:00+14:00"];
    assert_fires(
        "0 0 12 * * *",
        "Pacific/Apia",
        "2011-12-29T12:00-10:00",
        &firings,
    );
}

#[test]
fn a_repeated_time_fires_in_its_first_pass_only() {
    let firings = ["2024-10-27T02:30+02:00", "2024-10-28T02:30+01:00"];
    assert_fires(
        "0 30 2 * * *",
        "Europe/Berlin",
        "2024-10-27T00:00+02:00",
        &firings,
    );
    assert_fires(
        "0 30 2 * * *",
        "Europe/Berlin",
        "2024-10-27T02:10+01:00",
        &firings[1..],
    );
}

#[test]
fn a_daily_job_keeps_its_local_time() {
    assert_fires(
        "0 0 9 * * *",
        "Europe/Amsterdam",
        "2021-03-27T09:00+01:00",
        &["2021-03-28T09:00+02:00"],
    );
    let firings = [
        "2024-10-26T08:00Z",
        "2024-10-27T09:00Z",
        "2024-10-28T09:00Z",
    ];
    assert_fires(
        "0 0 10 * * *",
        "Europe/Berlin",
        "2024-10-25T12:00Z",
        &firings,
    );
}

#[test]
fn every_15_seconds_runs_through_both_copies_of_an_hour() {
    let (cron, zone) = (cron("*/15 * * * * *"), zone("Europe/Berlin"));
    for now in at("2024-10-27T01:00+02:00")
        .series(15.seconds())
        .take(4 * 240)
    {
        assert_eq!(cron.next_after(now, &zone), Some(now + 15.seconds()));
    }
}

#[test]
fn real_time_returns_to_a_day_that_the_clock_had_left() {
    // At 00:01 on Sunday the 7th, the clocks went back to 23:01 on Saturday.
    let firings = ["2010-11-06T23:30-03:30", "2010-11-13T00:30-03:30"];
    assert_fires(
        "0 30 * * * SAT",
        "America/St_Johns",
        "2010-11-07T00:00:30-02:30",
        &firings,
    );
}

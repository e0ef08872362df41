use std::collections::HashSet;

use scheduling_time::{Cron, Zone};

use crate::{assert_fires, cron};

/// Checks the days of 2027, as `month-day`, on which an expression first fires.
#[track_caller]
fn assert_days(day_month_weekday: &str, days: &[&str]) {
    let firings: Vec<String> = days
        .iter()
        .map(|day| format!("2027-{day}T12:00Z"))
        .collect();
    let firings: Vec<&str> = firings.iter().map(String::as_str).collect();
    assert_fires(
        &format!("0 0 12 {day_month_weekday}"),
        "UTC",
        "2027-01-01T00:00Z",
        &firings,
    );
}

#[test]
fn weekdays_count_from_monday() {
    assert_days(
        "* * 1-5",
        &[
            "01-01", "01-04", "01-05", "01-06", "01-07", "01-08", "01-11",
        ],
    );
    assert_days("* * */2", &["01-01", "01-03", "01-04", "01-06"]);
    assert_days("* * SUN-TUE", &["01-03", "01-04", "01-05", "01-10"]);
    for sunday in ["0", "7", "sun", "Sunday", "SUN-SUN", "7-0"] {
        assert_days(&format!("? * {sunday}"), &["01-03", "01-10"]);
    }
}

#[test]
fn both_day_fields_must_match() {
    assert_days("13 * FRI", &["08-13"]);
}

#[test]
fn days_count_back_from_the_end_of_the_month() {
    assert_days("L * *", &["01-31", "02-28"]);
    assert_days("L-30 * *", &["01-01", "03-01", "05-01"]);
    assert_days("LW * *", &["01-29", "02-26", "03-31"]);
    assert_days("* * FRIL,MON#1", &["01-04", "01-29", "02-01"]);
}

#[test]
fn the_nearest_weekday_stays_in_its_month() {
    assert_days("1W MAY *", &["05-03"]);
    assert_days("31W * *", &["01-29", "03-31", "05-31", "07-30"]);
}

#[test]
fn macros_stand_for_expressions() {
    for (name, firing) in [
        ("@hourly", "2027-01-01T01:00Z"),
        ("@DAILY", "2027-01-02T00:00Z"),
        ("@midnight", "2027-01-02T00:00Z"),
        ("@weekly", "2027-01-03T00:00Z"),
        ("@monthly", "2027-02-01T00:00Z"),
        ("@yearly", "2028-01-01T00:00Z"),
        (" @annually ", "2028-01-01T00:00Z"),
    ] {
        assert_fires(name, "UTC", "2027-01-01T00:00Z", &[firing]);
    }
}

#[test]
fn pasted_text_equals_clean_text() {
    let spellings = [
        "0 0 12 * * MON-FRI",
        " 0\t0  12 * * mon-fri\r\n",
        "0\u{a0}0\u{202f}12\u{3000}* * MON-FRI",
        "\u{feff}0 0 1\u{200b}2 * * MON\u{2013}FRI",
    ];
    let distinct: HashSet<Cron> = spellings.map(cron).into();
    assert_eq!(
        Vec::from_iter(distinct.iter().map(Cron::to_string)),
        [spellings[0]]
    );
    assert_ne!(cron("0 0 12 * * MON"), cron("0 0 12 * * TUE"));
}

#[test]
fn values_are_one_pointer_and_cross_threads() {
    fn size<T: Send + Sync + 'static>() -> usize {
        size_of::<T>()
    }
    assert_eq!([size::<Cron>(), size::<Zone>()], [size_of::<usize>(); 2]);
}

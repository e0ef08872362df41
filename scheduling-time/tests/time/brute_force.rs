//! `next_after` against walks through the calendar and the clock.

use fastrand::Rng;
use scheduling_time::jiff::ToSpan;
use scheduling_time::jiff::civil::{Date, DateTime, date};
use scheduling_time::jiff::tz::{TimeZone, TimeZoneDatabase};
use scheduling_time::{Cron, Timestamp, Zone};

use crate::generate::{days, values, weekdays};
use crate::{cron, zone};

#[test]
fn agrees_with_a_walk_through_the_calendar() {
    let mut rng = Rng::with_seed(1);
    let (mut fired, mut refused) = (0, 0);
    for _ in 0..1500 {
        let [seconds, minutes, hours] = [59, 59, 23].map(|max| values(&mut rng, 0, max));
        let months = values(&mut rng, 1, 12);
        let ((day_text, day_allows), (weekday_text, weekday_allows)) =
            (days(&mut rng), weekdays(&mut rng));
        let fields = [
            &seconds.text,
            &minutes.text,
            &hours.text,
            &day_text,
            &months.text,
            &weekday_text,
        ];
        let text = fields.map(String::as_str).join(" ");

        let year = if rng.bool() {
            rng.i16(1960..2110)
        } else {
            rng.i16(-9990..9900)
        };
        let start = (date(year, 1, 1) + rng.i16(0..366).days()).at(
            rng.i8(0..24),
            rng.i8(0..60),
            rng.i8(0..60),
            0,
        );
        let first_on = |day: Date| {
            let hours = hours.allowed.iter();
            let times = hours.flat_map(|&h| minutes.allowed.iter().map(move |&m| (h, m)));
            times
                .filter(|&(h, m)| day.at(h, m, 59, 0) > start)
                .flat_map(|(h, m)| seconds.allowed.iter().map(move |&s| day.at(h, m, s, 0)))
                .find(|&time| time > start)
        };
        // No date and weekday are more than 40 years from their next meeting.
        let expected = std::iter::successors(Some(start.date()), |day| day.tomorrow().ok())
            .take(41 * 366)
            .filter(|&day| {
                months.allowed.contains(&day.month()) && weekday_allows(day) && day_allows(day)
            })
            .find_map(first_on);

        let in_utc = |time: DateTime| TimeZone::UTC.to_timestamp(time).unwrap();
        match text.parse::<Cron>() {
            Ok(cron) => {
                let found = cron.next_after(in_utc(start), &Zone::utc());
                assert_eq!(
                    found,
                    Some(in_utc(expected.expect(&text))),
                    "{text} after {start}"
                );
                fired += 1;
            }
            Err(error) => {
                assert_eq!(expected, None, "{error}");
                assert!(error.to_string().contains("can never fire"), "{error}");
                refused += 1;
            }
        }
    }
    assert!(
        fired > 1000 && refused > 20,
        "{fired} fired and {refused} were refused"
    );
}

#[test]
fn agrees_with_a_walk_through_clock_changes() {
    let mut rng = Rng::with_seed(2);
    let database = TimeZoneDatabase::bundled();
    let names: Vec<String> = database.available().map(|name| name.to_string()).collect();
    let mut walks = 0;
    while walks < 400 {
        let zone = zone(&names[rng.usize(..names.len())]);
        // From 1973, when the last offset with seconds in it had gone, to 2200.
        let from = Timestamp::from_second(rng.i64(100_000_000..7_258_000_000)).unwrap();
        if let Some(change) = zone.time_zone().following(from).next() {
            walk_through(change.timestamp(), &zone, &mut rng);
            walks += 1;
        }
    }
}

/// Watches the clock minute by minute, and notes each firing that the rule asks for.
fn walk_through(change: Timestamp, zone: &Zone, rng: &mut Rng) {
    let (minutes, mut hours) = (values(rng, 0, 59), values(rng, 0, 23));
    let clock = |instant| zone.time_zone().to_datetime(instant);
    let hour_of_change = (clock(change - 1.second()).hour() + rng.i8(0..2)) % 24;
    hours.allowed.push(hour_of_change);
    let cron = cron(&format!(
        "0 {} {},{hour_of_change} * * *",
        minutes.text, hours.text
    ));
    let follows_real_time = (0..24).all(|hour| hours.allowed.contains(&hour));
    let matches = |time: DateTime| {
        minutes.allowed.contains(&time.minute()) && hours.allowed.contains(&time.hour())
    };

    let start = change - (change.as_second() % 60).seconds() - 3.hours();
    let mut latest_shown = clock(start);
    let mut since_last_firing = vec![start];
    for now in start.series(1.minute()).skip(1).take(7 * 60) {
        let mut reached = false;
        while latest_shown < clock(now) {
            latest_shown += 1.minute();
            reached |= matches(latest_shown);
        }
        since_last_firing.push(now - 1.nanosecond());
        if if follows_real_time {
            matches(clock(now))
        } else {
            reached
        } {
            for after in since_last_firing.drain(..) {
                assert_eq!(
                    cron.next_after(after, zone),
                    Some(now),
                    "{cron} in {zone} after {after}"
                );
            }
        }
        since_last_firing.push(now);
    }
    let end = *since_last_firing.last().unwrap();
    let following = cron.next_after(end, zone);
    for after in since_last_firing {
        assert_eq!(
            cron.next_after(after, zone),
            following,
            "{cron} in {zone} after {after}"
        );
    }
}

#[test]
fn a_distant_firing_has_the_offset_of_its_own_day() {
    let mut rng = Rng::with_seed(3);
    for name in ["Europe/Warsaw", "Australia/Lord_Howe", "America/Santiago"] {
        let zone = zone(name);
        for _ in 0..300 {
            let (month, day, year) = (rng.i8(1..=12), rng.i8(2..=28), rng.i16(1980..2200));
            let instant = |time| zone.time_zone().to_timestamp(time).unwrap();
            let after = instant(date(year - 1, month, day).at(0, 0, 0, 0)) + 48.hours();
            let noon = cron(&format!("0 0 12 {day} {month} *")).next_after(after, &zone);
            assert_eq!(noon, Some(instant(date(year, month, day).at(12, 0, 0, 0))));
            let all_day = cron(&format!("0 0 * {day} {month} *")).next_after(after, &zone);
            assert_eq!(
                all_day,
                Some(instant(date(year, month, day).at(0, 0, 0, 0)))
            );
        }
    }
}

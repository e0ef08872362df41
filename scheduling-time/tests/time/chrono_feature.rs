use chrono::{DateTime, Utc};
use scheduling_time::{Cron, Timestamp, Zone, from_chrono, to_chrono};

use crate::generate::values;
use crate::{at, zone};

fn convert(expression: &str) -> Result<Cron, scheduling_time::ParseError> {
    expression.parse::<cron::Schedule>().unwrap().try_into()
}

#[test]
fn a_schedule_fires_when_the_cron_crate_says() {
    let mut rng = fastrand::Rng::with_seed(7);
    for _ in 0..500 {
        let bounds = [(0, 59), (0, 59), (0, 23), (1, 31), (1, 12), (1, 7)];
        let fields = bounds.map(|(min, max)| values(&mut rng, min, max).text);
        let years = ["2030", "2020-2028,2040", "2024/7", "1970-2099"][rng.usize(..4)];
        let text = format!("{} {years}", fields.join(" "));
        let schedule: cron::Schedule = text.parse().unwrap();
        let mut after = Timestamp::from_second(rng.i64(1_500_000_000..2_300_000_000)).unwrap();
        let cron = Cron::try_from(&schedule).ok();
        for _ in 0..4 {
            let ours = cron
                .as_ref()
                .and_then(|cron| cron.next_after(after, &Zone::utc()));
            assert_eq!(
                ours.map(to_chrono),
                schedule.after(&to_chrono(after)).next(),
                "{text} after {after}"
            );
            after = ours.unwrap_or(after);
        }
    }
}

#[test]
fn a_schedule_keeps_its_weekday_numbers() {
    assert_eq!(convert("0 0 12 * * 1-5"), "0 0 12 * * MON-THU,SUN".parse());
    assert_ne!(convert("0 0 12 * * 1-5"), "0 0 12 * * 1-5".parse());
}

#[test]
fn a_schedule_follows_our_rule_for_clock_changes() {
    let cron = convert("0 30 2 27 3 * 2022").unwrap();
    let firing = at("2022-03-27T03:00+02:00");
    assert_eq!(cron.describe(), "at 02:30, on the 27th of March, in 2022");
    assert_eq!(
        cron.next_after(Timestamp::MIN, &zone("Europe/Zurich")),
        Some(firing)
    );
    assert_eq!(cron.next_after(firing, &zone("Europe/Zurich")), None);
}

#[test]
fn a_schedule_that_never_fires_is_refused() {
    for expression in ["0 0 0 30 2 *", "0 0 0 29 2 * 2027"] {
        assert!(
            convert(expression)
                .unwrap_err()
                .to_string()
                .contains("can never fire")
        );
    }
}

#[test]
fn every_chrono_tz_zone_converts() {
    for tz in chrono_tz::TZ_VARIANTS {
        assert!(Zone::try_from(tz).is_ok(), "{tz}");
    }
}

#[test]
fn instants_convert_both_ways() {
    for instant in [
        Timestamp::MIN,
        at("1969-12-31T23:59:59.25Z"),
        at("2027-01-04T12:00:00.000000001Z"),
        Timestamp::MAX,
    ] {
        assert_eq!(from_chrono(&to_chrono(instant)), Ok(instant));
    }
    let leap_second: DateTime<Utc> = "2016-12-31T23:59:60.5Z".parse().unwrap();
    assert_eq!(
        from_chrono(&leap_second),
        Ok(at("2016-12-31T23:59:59.999999999Z"))
    );
    assert!(from_chrono(&DateTime::<Utc>::MAX_UTC).is_err());
}

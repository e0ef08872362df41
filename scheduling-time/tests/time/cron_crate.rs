//! `next_after` against the `cron` crate, where the dialects agree: named weekdays, no `L`, `W` or
//! `#`, and no clock changes.

use fastrand::Rng;
use scheduling_time::{Cron, Timestamp};

use crate::generate::values;
use crate::zone;

#[test]
fn agrees_with_the_cron_crate() {
    const WEEKDAYS: [&str; 6] = ["*", "?", "MON-FRI", "SAT,SUN", "SUN-WED", "THU"];
    let mut rng = Rng::with_seed(4);
    let (zone, offset) = (
        zone("+05:45"),
        chrono::FixedOffset::east_opt(20_700).unwrap(),
    );
    for _ in 0..2000 {
        let bounds = [(0, 59), (0, 59), (0, 23), (1, 31), (1, 12)];
        let fields = bounds.map(|(min, max)| values(&mut rng, min, max).text);
        let text = format!("{} {}", fields.join(" "), WEEKDAYS[rng.usize(..6)]);
        let schedule: cron::Schedule = text.parse().unwrap();

        let mut after = Timestamp::from_second(rng.i64(0..2_000_000_000)).unwrap();
        let start = chrono::DateTime::from_timestamp(after.as_second(), 0).unwrap();
        let mut theirs = schedule.after(&start.with_timezone(&offset)).take(4);
        let Ok(cron) = text.parse::<Cron>() else {
            assert_eq!(theirs.next(), None, "{text}");
            continue;
        };
        for firing in theirs {
            after = cron.next_after(after, &zone).unwrap();
            assert_eq!(
                after.as_second(),
                firing.timestamp(),
                "{text} after {start}"
            );
        }
    }
}

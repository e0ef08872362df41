//! Any text is refused, or is an expression whose firings are consistent.
#![no_main]

use libfuzzer_sys::fuzz_target;
use scheduling_time::jiff::ToSpan;
use scheduling_time::{Cron, Timestamp, Zone};

const ZONES: [&str; 6] = [
    "UTC",
    "-18:00",
    "Europe/Warsaw",
    "America/St_Johns",
    "Australia/Lord_Howe",
    "Pacific/Apia",
];

fuzz_target!(|input: (u8, i64, &str)| {
    let (choice, second, text) = input;
    let Ok(cron) = text.parse::<Cron>() else {
        return;
    };
    assert_eq!(cron.to_string().parse().as_ref(), Ok(&cron));
    assert!(!cron.describe().is_empty());
    assert!(
        cron.next_after(Timestamp::UNIX_EPOCH, &Zone::utc())
            .is_some()
    );

    let zone: Zone = ZONES[usize::from(choice) % ZONES.len()].parse().unwrap();
    let anywhen = Timestamp::from_second(second >> 24).unwrap_or(Timestamp::MIN);
    let lately = Timestamp::from_second(second >> 31).unwrap();
    let change = zone.time_zone().following(lately).next();
    let near_change = change.map(|change| change.timestamp() + (second % 7200).seconds());

    for after in [anywhen, near_change.unwrap_or(lately), Timestamp::MAX] {
        let Some(next) = cron.next_after(after, &zone) else {
            continue;
        };
        assert!(next > after);
        // No firing hides between the two, and asking later doesn't lose this one.
        let halfway = after + after.duration_until(next) / 2;
        for later in [halfway, next - 1.nanosecond()] {
            assert_eq!(cron.next_after(later, &zone), Some(next));
        }
    }
});

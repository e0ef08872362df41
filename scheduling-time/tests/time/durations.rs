use std::time::Duration;

use scheduling_time::{format_duration, parse_duration};

#[test]
fn reads_units_and_iso_8601() {
    for (millis, spellings) in [
        (0, &["0s", "PT0S", "0.0ms"][..]),
        (
            500,
            &[
                "500ms",
                "0.5s",
                ".5 s",
                "PT0.5S",
                "500000µs",
                "500000000ns",
                "500MS",
            ],
        ),
        (
            5_400_000,
            &[
                "1h 30m",
                "1h30m",
                "90 minutes",
                "1.5H",
                "1 hour, 30 min",
                "pt1h30m",
                " 1h\u{a0}30m\n",
            ],
        ),
        (172_800_000, &["2d", "PT48H", "P2D", "P1DT24H", "2 Days"]),
        (604_800_000, &["1w", "P1W"]),
        (3_155_760_000_000, &["36525d"]),
    ] {
        for text in spellings {
            assert_eq!(
                parse_duration(text),
                Ok(Duration::from_millis(millis)),
                "{text}"
            );
        }
    }
}

#[test]
fn refusals_name_the_cause() {
    for (text, cause) in [
        (
            "30",
            r#"duration `30` has no unit; write "30s" for seconds or "30ms" for milliseconds"#,
        ),
        ("1h 30", "`30` in duration `1h 30` has no unit"),
        ("", "is empty"),
        ("-5s", "is negative"),
        ("5M", "minutes or months"),
        ("1 month", "varies in length"),
        ("P1M", r#"("PT1M")"#),
        ("P1H", "needs a `T`"),
        ("5 secnds", "did you mean `seconds`?"),
        ("5x", "the units are"),
        ("1m 1m", "each unit once"),
        ("0.5ns", "whole number of nanoseconds"),
        ("36525d 1ns", "100 years"),
        (
            "999999999999999999999999999999999999999999999w",
            "100 years",
        ),
        ("\"5s\"", "remove them"),
    ] {
        let message = parse_duration(text).unwrap_err().to_string();
        assert!(message.contains(cause), "{text}: {message}");
    }
    for text in [
        "s", "P", "PT", "P1DT", "PT5", ".", ".s", "1.2.3s", "1,5s", "1 000ms", "1:30", "1s,", "٣s",
    ] {
        let message = parse_duration(text).unwrap_err().to_string();
        assert!(message.contains("is not a duration"), "{text}: {message}");
    }
}

#[test]
fn what_is_written_reads_back() {
    let mut rng = fastrand::Rng::with_seed(6);
    for _ in 0..5000 {
        let duration = Duration::from_nanos(rng.u64(..3_155_760_000_000_000_000) >> rng.u8(..64));
        assert_eq!(parse_duration(&format_duration(duration)), Ok(duration));
    }
    assert_eq!(format_duration(Duration::from_secs(30 * 86_400)), "30d");
    assert_eq!(
        format_duration(Duration::MAX),
        "213503982334601d 7h 15s 999ms 999us 999ns"
    );
}

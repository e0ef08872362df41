use fastrand::Rng;
use scheduling_time::jiff::ToSpan;
use scheduling_time::{Cron, Timestamp, Zone, parse_duration};

use crate::{assert_fires, at, cron, zone};

const ZONES: [&str; 6] = [
    "UTC",
    "+18:00",
    "-18:00",
    "Europe/Warsaw",
    "Pacific/Kiritimati",
    "America/Adak",
];
const EXPRESSIONS: [&str; 5] = [
    "* * * * * *",
    "0 0 0 * * *",
    "0 0 * 29 2 MON",
    "0 0 0 LW * *",
    "@yearly",
];

#[test]
fn nothing_follows_the_last_instant_and_something_follows_the_first() {
    for zone in ZONES.map(zone) {
        for cron in EXPRESSIONS.map(cron) {
            assert_eq!(
                cron.next_after(Timestamp::MAX, &zone),
                None,
                "{cron} in {zone}"
            );
            assert!(
                cron.next_after(Timestamp::MIN, &zone) > Some(Timestamp::MIN),
                "{cron} in {zone}"
            );
        }
        let last_second = Timestamp::from_second(Timestamp::MAX.as_second()).unwrap();
        let every_second = cron("* * * * * *");
        assert_eq!(
            every_second.next_after(last_second - 1.second(), &zone),
            Some(last_second)
        );
        assert_eq!(
            cron("0 0 * 29 2 *").next_after(at("9997-01-01T00:00Z"), &zone),
            None
        );
    }
}

#[test]
fn a_fraction_of_a_second_counts_on_both_sides_of_1970() {
    assert_fires(
        "* * * * * *",
        "UTC",
        "1969-12-31T23:59:58.5Z",
        &["1969-12-31T23:59:59Z", "1970-01-01T00:00Z"],
    );
    assert_fires(
        "* * * * * *",
        "UTC",
        "1969-12-31T23:59:59.5Z",
        &["1970-01-01T00:00Z"],
    );
    assert_fires(
        "* * * * * *",
        "UTC",
        "1970-01-01T00:00:00.5Z",
        &["1970-01-01T00:00:01Z"],
    );
}

#[test]
fn the_year_2100_has_no_leap_day() {
    assert_fires(
        "0 0 0 29 2 *",
        "UTC",
        "2096-03-01T00:00Z",
        &["2104-02-29T00:00Z"],
    );
    assert_fires(
        "0 0 0 29 2 SUN",
        "UTC",
        "2088-03-01T00:00Z",
        &["2128-02-29T00:00Z"],
    );
}

#[test]
fn long_input_is_refused_without_being_quoted() {
    let long = "1,".repeat(500_000);
    let errors = [
        long.parse::<Cron>().err(),
        long.parse::<Zone>().err(),
        parse_duration(&long).err(),
    ];
    assert_eq!(
        errors.map(|error| error.unwrap().to_string()),
        [
            "the cron expression is 1000000 bytes long; the limit is 1024",
            "the zone is 1000000 bytes long; the limit is 128",
            "the duration is 1000000 bytes long; the limit is 128",
        ]
    );
}

#[test]
fn listing_every_value_fits_the_limit() {
    let list = |min: u8, max: u8| Vec::from_iter((min..=max).map(|n| format!("{n:02}"))).join(",");
    let fields = [
        list(0, 59),
        list(0, 59),
        list(0, 23),
        list(1, 31),
        list(1, 12),
        list(0, 7),
    ];
    assert_eq!(cron(&fields.join(" ")).describe(), "every second");
}

#[test]
fn noise_is_read_or_refused_with_a_printable_message() {
    const PIECES: [&str; 28] = [
        "*",
        "?",
        "/",
        "-",
        ",",
        "#",
        "L",
        "W",
        "0",
        "1",
        "7",
        "31",
        "99999999999999999999",
        "MON",
        "é",
        "日",
        "🕛",
        "٣",
        "\0",
        "\u{1b}",
        "\u{a0}",
        "@",
        "+",
        ":",
        ".",
        "s",
        "PT",
        "GMT",
    ];
    let mut rng = Rng::with_seed(5);
    for round in 0..20_000 {
        let noise: String = (0..rng.u8(..5))
            .map(|_| PIECES[rng.usize(..PIECES.len())])
            .collect();
        let mut fields = ["*"; 6];
        fields[rng.usize(..6)] = &noise;
        let results = [
            fields.join(" ").parse::<Cron>().map(|cron| cron.describe()),
            parse_duration(&noise).map(scheduling_time::format_duration),
            // Suggesting a zone is slow in a debug build.
            if round % 100 == 0 { &noise } else { "UTC" }
                .parse::<Zone>()
                .map(|zone| zone.to_string()),
        ];
        for result in results {
            let text = result.unwrap_or_else(|error| error.to_string());
            assert!(
                !text.is_empty() && !text.contains(['\0', '\u{1b}']),
                "{noise:?}: {text:?}"
            );
        }
    }
}

use std::collections::HashSet;

use scheduling_time::{Timestamp, Zone, ZoneRules};

use crate::{assert_fires, zone};

#[test]
fn every_spelling_of_a_zone_is_one_zone() {
    for (name, offset, spellings) in [
        ("UTC", 0, &["utc", "Z", "UT", "+00:00", "GMT-0"][..]),
        (
            "Asia/Tokyo",
            32_400,
            &["ASIA/TOKYO", " asia/tokyo\r\n", "\u{feff}Asia/Tokyo\u{a0}"],
        ),
        (
            "+08:00",
            28_800,
            &["GMT+8", "utc+08", "UT+0800", "+8", "GMT+8:00", "UTC +8"],
        ),
        ("-03:30", -12_600, &["-0330", "GMT-330", "UTC\u{2212}03:30"]),
        ("+01:02:03", 3723, &["+010203"]),
        // The IANA database keeps POSIX's reversed sign in these names.
        ("Etc/GMT+8", -28_800, &["etc/gmt+8"]),
    ] {
        let distinct: HashSet<Zone> = spellings.iter().copied().map(zone).collect();
        assert_eq!(distinct, [zone(name)].into());
        assert_eq!(zone(name).to_string(), name);
        assert_eq!(
            zone(name)
                .time_zone()
                .to_offset(Timestamp::UNIX_EPOCH)
                .seconds(),
            offset
        );
    }
    assert_eq!(zone("UTC"), Zone::utc());
}

#[test]
fn the_rules_are_part_of_a_zone() {
    let under = |rules| Zone::with_rules("Europe/Warsaw", rules).unwrap();
    assert_eq!(under(ZoneRules::default()), zone("Europe/Warsaw"));
    assert_ne!(under(ZoneRules::System), zone("Europe/Warsaw"));
}

#[test]
fn the_bundled_rules_know_that_vancouver_stays_on_summer_time() {
    assert_fires(
        "0 0 9 * * *",
        "America/Vancouver",
        "2027-01-04T00:00Z",
        &["2027-01-04T09:00-07:00"],
    );
}

#[test]
fn refusals_suggest_a_zone() {
    for (name, advice) in [
        (
            "Europe/Warsow",
            "unknown zone `Europe/Warsow`; did you mean `Europe/Warsaw`?",
        ),
        ("America/New York", "did you mean `America/New_York`?"),
        ("warsaw", "did you mean `Europe/Warsaw`?"),
        ("Europe/Tokyo", "did you mean `Asia/Tokyo`?"),
        ("Los Angeles", "did you mean `America/Los_Angeles`?"),
        ("PST", "write an IANA name"),
        ("IST", "write an IANA name"),
        ("Etc/Unknown", "write an IANA name"),
        ("", "is empty"),
    ] {
        let message = name.parse::<Zone>().unwrap_err().to_string();
        assert!(message.contains(advice), "{message}");
    }
    for name in [
        "+18:01",
        "GMT+",
        "+5:3",
        "+05:60",
        "+5.5",
        "+1:00:00:00",
        "+99999999999",
        "+é1",
        "+-5",
    ] {
        let message = name.parse::<Zone>().unwrap_err().to_string();
        assert!(message.contains("is not an offset"), "{message}");
    }
}

//! Each case sets `TZ` for a copy of this test program, as tests share their environment.

use std::process::Command;

use scheduling_time::{Timestamp, Zone, ZoneRules};

const EXPECTED: &str = "EXPECTED_HOST_ZONE";

#[test]
fn the_host_zone_follows_tz() {
    if let Ok(expected) = std::env::var(EXPECTED) {
        let found = match Zone::host(ZoneRules::Bundled) {
            Ok(zone) => format!(
                "{zone} {}",
                zone.time_zone().to_offset(Timestamp::UNIX_EPOCH)
            ),
            Err(error) => error.to_string(),
        };
        assert_eq!(found, expected);
        return;
    }
    for (tz, expected) in [
        ("Asia/Tokyo", "Asia/Tokyo +09"),
        (":asia/tokyo\r", "Asia/Tokyo +09"),
        ("/usr/share/zoneinfo/Asia/Tokyo", "Asia/Tokyo +09"),
        ("", "UTC +00"),
        ("GMT+8", "TZ=GMT+8 -08"),
        (
            "Europe/Warsow",
            "the TZ variable holds an unknown zone `Europe/Warsow`; did you mean `Europe/Warsaw`?",
        ),
    ] {
        let output = Command::new(std::env::current_exe().unwrap())
            .args(["--exact", "host_zone::the_host_zone_follows_tz"])
            .envs([("TZ", tz), (EXPECTED, expected)])
            .output()
            .unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        assert!(report.contains("ok. 1 passed"), "TZ={tz}: {report}");
    }
}

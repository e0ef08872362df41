//! Any text is refused, or is a duration within the limit that can be written and read back.
#![no_main]

use std::time::Duration;

use libfuzzer_sys::fuzz_target;
use scheduling_time::{format_duration, parse_duration};

fuzz_target!(|text: &str| {
    if let Ok(duration) = parse_duration(text) {
        assert!(duration <= Duration::from_hours(36_525 * 24));
        assert_eq!(parse_duration(&format_duration(duration)), Ok(duration));
    }
});

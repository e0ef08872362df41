//! Any text is refused, or is a zone that its canonical name finds again.
#![no_main]

use libfuzzer_sys::fuzz_target;
use scheduling_time::Zone;

fuzz_target!(|text: &str| {
    if let Ok(zone) = text.parse::<Zone>() {
        assert_eq!(zone.to_string().to_lowercase().parse(), Ok(zone));
    }
});

//! Any bytes from a store are refused, or are a record that means the same when written again.
//! Start it from a whole record: `cargo fuzz run --sanitizer none record fuzz/corpus/record fuzz/seeds/record`.
#![no_main]

use libfuzzer_sys::fuzz_target;

fuzz_target!(|data: &[u8]| scheduling_runtime::__private::check_round_trip(data));

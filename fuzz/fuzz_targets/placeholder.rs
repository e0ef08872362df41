//! Whether a text is malformed never depends on the values, and no placeholder is left unfilled.
#![no_main]

use libfuzzer_sys::fuzz_target;
use scheduling_time::placeholder::{PlaceholderError, expand};

fuzz_target!(|text: &str| {
    let all_set = expand(text, |_| Some("v".to_owned()));
    let none_set = expand(text, |_| None);
    match (&all_set, &none_set) {
        (Err(cause), _) => {
            assert!(matches!(cause, PlaceholderError::Malformed(_)));
            assert_eq!(all_set, none_set);
        }
        (Ok(filled), Ok(defaults)) => {
            assert!(!filled.contains("${"));
            assert!(defaults.len() <= text.len());
        }
        (Ok(_), Err(PlaceholderError::Missing(key))) => assert!(text.contains(key)),
        (Ok(_), Err(malformed)) => panic!("only without values: {malformed}"),
    }
    if !text.contains("${") {
        assert_eq!(none_set.as_deref(), Ok(text));
    }
});

//! The kinds of value that a key can take. Each parser fails with the cause and the likely fix.

use std::num::{IntErrorKind, ParseIntError};
use std::str::FromStr;
use std::time::Duration;

use scheduling_time::{Cron, Zone, ZoneRules, parse_duration};

use crate::config::{check_name, name_key, near_miss, quoted, word_key};
use crate::policy::{Misfire, OnCrash, Overlap, Scope};
use crate::pool::settings::{Growth, Priority, WhenFull};

/// A shorter lease could end between two renewals on a healthy network.
const MIN_LEASE: Duration = Duration::from_secs(1);

/// Lets a value be `"-"`, which switches it off.
pub(super) fn or_off<T>(
    parse: impl Fn(&str) -> Result<T, String>,
) -> impl Fn(&str) -> Result<Option<T>, String> {
    move |text| {
        if text.trim() == "-" {
            Ok(None)
        } else {
            parse(text).map(Some)
        }
    }
}

pub(super) fn cron(text: &str) -> Result<Cron, String> {
    text.parse::<Cron>().map_err(|error| error.to_string())
}

pub(super) fn zone(text: &str, rules: ZoneRules) -> Result<Zone, String> {
    Zone::with_rules(text, rules).map_err(|error| error.to_string())
}

pub(super) fn duration(text: &str) -> Result<Duration, String> {
    parse_duration(text).map_err(|error| error.to_string())
}

pub(super) fn positive_duration(text: &str) -> Result<Duration, String> {
    match duration(text)? {
        Duration::ZERO => Err("it must be longer than zero; \"-\" switches it off".to_owned()),
        length => Ok(length),
    }
}

pub(super) fn lease(text: &str) -> Result<Duration, String> {
    match duration(text)? {
        length if length < MIN_LEASE => Err(format!("{} is below the least, 1s", quoted(text))),
        length => Ok(length),
    }
}

pub(super) fn name(what: &str) -> impl Fn(&str) -> Result<String, String> {
    move |text| check_name(what, text.trim()).map(|()| text.trim().to_owned())
}

/// `1,000` and `1.000` are refused: each is one thousand to some people, and one to others.
pub(super) fn count<T: FromStr<Err = ParseIntError>>(text: &str) -> Result<T, String> {
    let digits = text.trim().replace('_', "");
    digits
        .strip_suffix(".0")
        .unwrap_or(&digits)
        .parse::<T>()
        .map_err(|error| match error.kind() {
            IntErrorKind::PosOverflow => format!("{} is too large", quoted(text)),
            _ => format!(
                "expected a whole number in plain digits, found {}",
                quoted(text)
            ),
        })
}

/// Bytes. `KB`, `MB` and `GB` are powers of 1024, as they are in Spring and for the JVM's stacks.
pub(super) fn size(text: &str) -> Result<usize, String> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let bytes_per_unit: Option<usize> = match word_key(unit).as_str() {
        "" | "b" => Some(1),
        "k" | "kb" | "kib" => Some(1 << 10),
        "m" | "mb" | "mib" => Some(1 << 20),
        "g" | "gb" | "gib" => Some(1 << 30),
        _ => None,
    };
    let bytes = bytes_per_unit.and_then(|unit| unit.checked_mul(count(number).ok()?));
    bytes.ok_or_else(|| {
        format!(
            "expected a size such as \"512KiB\" or \"4MiB\", found {}",
            quoted(text)
        )
    })
}

pub(super) fn switch(text: &str) -> Result<bool, String> {
    match text.trim().to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Ok(true),
        "false" | "no" | "off" | "0" => Ok(false),
        _ => Err(format!("expected true or false, found {}", quoted(text))),
    }
}

fn choice<T: Copy>(text: &str, choices: &[(&str, T)]) -> Result<T, String> {
    let written = word_key(text);
    let found = choices.iter().find(|(word, _)| word_key(word) == written);
    found.map(|(_, value)| *value).ok_or_else(|| {
        let words: Vec<_> = choices.iter().map(|(word, _)| *word).collect();
        let advice = near_miss(&name_key(text), words.iter().copied());
        let advice = advice.unwrap_or_else(|| format!("write one of {}", words.join(", ")));
        format!("unknown value {}; {advice}", quoted(text))
    })
}

macro_rules! choices {
    ($($parser:ident -> $type:ident { $($word:literal: $variant:ident),* })*) => {$(
        pub(super) fn $parser(text: &str) -> Result<$type, String> {
            choice(text, &[$(($word, $type::$variant)),*])
        }
    )*};
}

choices! {
    overlap -> Overlap { "skip": Skip, "wait": Wait, "allow": Allow }
    misfire -> Misfire { "run_once": RunOnce, "skip": Skip, "run_all": RunAll }
    scope -> Scope { "node": Node, "cluster": Cluster }
    on_crash -> OnCrash { "report": Report, "rerun": Rerun }
    growth -> Growth { "eager": Eager, "when_queue_full": WhenQueueFull }
    when_full -> WhenFull {
        "reject": Reject, "wait": Wait, "caller_runs": CallerRuns, "discard_oldest": DiscardOldest
    }
    priority -> Priority { "normal": Normal, "low": Low }
    zone_rules -> ZoneRules { "bundled": Bundled, "system": System }
}

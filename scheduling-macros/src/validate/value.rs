//! Checks one value, with the parsers that read it again at run time.

use scheduling_time::{Cron, Zone, did_you_mean, parse_duration, profile};

use crate::mistakes::one_of;

/// The value that switches off a trigger, a delay or a timeout.
pub(crate) const OFF: &str = "-";

const MAX_NAME_BYTES: usize = 200;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Cron,
    Zone,
    /// A duration above zero that makes a trigger.
    Period,
    /// A duration above zero.
    Timeout,
    /// Any duration.
    Delay,
    /// Any duration, but never switched off.
    Backoff,
    Count,
    Name,
    Profile,
    OneOf(&'static [&'static str]),
}

impl Kind {
    /// A value to show in messages, as it is written in an attribute.
    pub(crate) fn example(self) -> String {
        let text = match self {
            Self::Count => return "3".to_owned(),
            Self::Cron => "0 0 12 * * MON-FRI",
            Self::Zone => "Europe/Warsaw",
            Self::Period | Self::Timeout | Self::Delay | Self::Backoff => "5s",
            Self::Name => "reports",
            Self::Profile => "prod",
            Self::OneOf(words) => words[0],
        };
        format!("{text:?}")
    }

    pub(crate) fn check(self, key: &str, text: &str) -> Result<(), String> {
        match self {
            Self::Cron | Self::Period | Self::Timeout | Self::Delay if text.trim() == OFF => Ok(()),
            Self::Cron => text
                .parse::<Cron>()
                .map(drop)
                .map_err(|error| error.to_string()),
            Self::Zone => text
                .parse::<Zone>()
                .map(drop)
                .map_err(|error| error.to_string()),
            Self::Period | Self::Timeout | Self::Delay | Self::Backoff => {
                self.check_duration(key, text)
            }
            Self::Count => text.trim().parse::<u32>().map(drop).map_err(|_| {
                format!(
                    "`{key}` is a whole number from 0 to {}, as in `{key} = 3`",
                    u32::MAX
                )
            }),
            Self::Name => check_name(key, text),
            Self::Profile => profile::evaluate(text, |_| false)
                .map(drop)
                .map_err(|cause| {
                    format!(
                        "{cause}; write profiles as in \"prod\", \"!test\" or \"prod & (eu | us)\""
                    )
                }),
            Self::OneOf(words) if words.contains(&text) => Ok(()),
            Self::OneOf(words) => Err(match did_you_mean(text, words.iter().copied()) {
                Some(word) => format!("unknown `{key}` value `{text}`; did you mean `{word}`?"),
                None => format!("unknown `{key}` value `{text}`; expected {}", one_of(words)),
            }),
        }
    }

    fn check_duration(self, key: &str, text: &str) -> Result<(), String> {
        let is_zero = parse_duration(text)
            .map_err(|error| error.to_string())?
            .is_zero();
        match self {
            Self::Period if is_zero => Err(format!(
                "`{key}` must be above zero, as in `{key} = \"1ms\"`"
            )),
            Self::Timeout if is_zero => Err(format!(
                "`{key}` must be above zero; for no limit, leave it out"
            )),
            _ => Ok(()),
        }
    }
}

fn check_name(key: &str, name: &str) -> Result<(), String> {
    if name.trim().is_empty() {
        Err(format!("`{key}` is empty; for the default, leave it out"))
    } else if name.len() > MAX_NAME_BYTES {
        Err(format!(
            "`{key}` has {} bytes, and the limit is {MAX_NAME_BYTES}",
            name.len()
        ))
    } else if let Some(control) = name.chars().find(|character| character.is_control()) {
        Err(format!(
            "`{key}` holds the control character {control:?}; remove it"
        ))
    } else {
        Ok(())
    }
}

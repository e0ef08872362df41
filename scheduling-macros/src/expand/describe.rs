//! A job's schedule in plain English, for its rustdoc.

use proc_macro2::TokenStream;
use quote::quote;
use scheduling_time::{Cron, format_duration, parse_duration};

use crate::validate::job::Job;
use crate::validate::settings::{Setting, Settings};

/// Doc attributes to follow the user's own: a paragraph for each trigger.
pub(super) fn docs(job: &Job) -> TokenStream {
    let mut schedules: Vec<_> = job.triggers.iter().filter_map(describe).collect();
    if schedules.is_empty() {
        schedules.push("set in config; without one, it runs only on `run_now`".to_owned());
    }
    let paragraphs = schedules
        .iter()
        .map(|schedule| format!(" **Schedule:** {schedule}."));
    quote!(#(#[doc = ""] #[doc = #paragraphs])*)
}

fn describe(trigger: &Settings) -> Option<String> {
    let initial_delay = trigger
        .get("initial_delay")
        .filter(|delay| !delay.is_off())
        .map(duration);
    let mut text = if trigger
        .0
        .iter()
        .any(|setting| setting.is_off() && setting.key != "initial_delay")
    {
        "switched off".to_owned()
    } else {
        let repeat = cron(trigger)
            .or_else(|| Some(format!("every {}", duration(trigger.get("fixed_rate")?))))
            .or_else(|| {
                Some(format!(
                    "{} after each run ends",
                    duration(trigger.get("fixed_delay")?)
                ))
            });
        match (repeat, initial_delay) {
            (Some(repeat), Some(delay)) => format!("{repeat}, beginning {delay} after start"),
            (Some(repeat), None) => repeat,
            (None, delay) => format!("once, {} after start", delay?),
        }
    };
    let placeholders = trigger.0.iter().filter(|setting| {
        setting
            .default
            .as_ref()
            .is_some_and(|default| *default != setting.written)
    });
    let placeholders: Vec<_> = placeholders.map(as_written).collect();
    if !placeholders.is_empty() {
        text = format!("{text} (by default, from {})", placeholders.join(" and "));
    }
    Some(text)
}

fn cron(trigger: &Settings) -> Option<String> {
    let setting = trigger.get("cron")?;
    let cron = setting
        .default
        .as_ref()
        .and_then(|text| text.parse::<Cron>().ok());
    let when = cron.map_or_else(|| as_written(setting), |cron| cron.describe().to_string());
    Some(match trigger.get("zone") {
        Some(zone) => format!(
            "{when}, in `{}`",
            zone.default.as_ref().unwrap_or(&zone.written)
        ),
        None => when,
    })
}

fn duration(setting: &Setting) -> String {
    let duration = setting
        .default
        .as_ref()
        .and_then(|text| parse_duration(text).ok());
    duration.map_or_else(
        || as_written(setting),
        |duration| format_duration(duration).to_string(),
    )
}

fn as_written(setting: &Setting) -> String {
    format!("`{}`", setting.written)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::marks::Mark;
    use crate::mistakes::Mistakes;

    #[test]
    fn each_kind_of_trigger_is_put_in_words() {
        for (keys, expected) in [
            (
                r#"cron = "0 0 12 * * MON-FRI", zone = "Europe/Warsaw""#,
                "at 12:00, on Monday to Friday, in `Europe/Warsaw`",
            ),
            (r#"fixed_rate = "PT90M""#, "every 1h 30m"),
            (
                r#"fixed_delay = "5s", initial_delay = "1m""#,
                "5s after each run ends, beginning 1m after start",
            ),
            (r#"initial_delay = "2d""#, "once, 2d after start"),
            (
                r#"fixed_rate = "${RATE:5s}""#,
                "every 5s (by default, from `${RATE:5s}`)",
            ),
            (r#"cron = "${CRON}""#, "`${CRON}`"),
            (r#"cron = "-""#, "switched off"),
            (
                r#"zone = "UTC""#,
                "set in config; without one, it runs only on `run_now`",
            ),
        ] {
            let mark: Mark = syn::parse_str(&format!("scheduled({keys})")).unwrap();
            let job = Job::read(&[&mark], None, &mut Mistakes::default()).unwrap();
            let paragraph = format!(" **Schedule:** {expected}.");
            assert_eq!(
                docs(&job).to_string(),
                quote!(#[doc = ""] #[doc = #paragraph]).to_string()
            );
        }
    }
}

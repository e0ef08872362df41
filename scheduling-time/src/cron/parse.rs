//! Reads a whole expression.

use super::field::{self, Field, Mistake};
use super::fields::Fields;
use super::matcher::Matcher;
use crate::error::ParseError;
use crate::suggest::did_you_mean;
use crate::text::{strip_prefix_any_case, tidy};

/// Enough to list every value of every field.
const MAX_BYTES: usize = 1024;

const MACROS: [(&str, &str); 7] = [
    ("@hourly", "0 0 * * * *"),
    ("@daily", "0 0 0 * * *"),
    ("@midnight", "0 0 0 * * *"),
    ("@weekly", "0 0 0 * * 0"),
    ("@monthly", "0 0 0 1 * *"),
    ("@yearly", "0 0 0 1 1 *"),
    ("@annually", "0 0 0 1 1 *"),
];

/// The expression in its tidy form, and compiled.
pub(super) fn parse(expression: &str) -> Result<(String, Matcher), ParseError> {
    let text = tidy(expression, "cron expression", MAX_BYTES)?;
    if !text.starts_with('@') {
        return Ok((text.to_ascii_uppercase(), compile(&text)?));
    }
    match MACROS
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(&text))
    {
        Some(&(name, meaning)) => Ok((name.to_owned(), compile(meaning)?)),
        None => Err(ParseError::new(unknown_macro(&text))),
    }
}

fn compile(text: &str) -> Result<Matcher, ParseError> {
    let mut parts = field::split_on(text, b' ');
    let six: [&str; 6] = std::array::from_fn(|_| parts.next().unwrap_or_default());
    if six[5].is_empty() || parts.next().is_some() || text.contains('=') {
        return Err(ParseError::new(not_six_fields(text)));
    }
    let fields = read_fields(six)
        .map_err(|Mistake { message, part }| ParseError::underlining(&message, text, part))?;
    let matcher = Matcher::new(fields);
    if !matcher.can_match() {
        return Err(never_fires(text, six));
    }
    Ok(matcher)
}

fn read_fields(
    [second, minute, hour, day, month, weekday]: [&str; 6],
) -> Result<Fields, Mistake<'_>> {
    Ok(Fields {
        seconds: Field::Second.list(second)?,
        minutes: Field::Minute.list(minute)?,
        hours: Field::Hour.list(hour)?,
        days: field::days(day)?,
        months: Field::Month.list(month)?,
        weekdays: field::weekdays(weekday)?,
        years: None,
    })
}

fn never_fires(text: &str, [.., day, month, weekday]: [&str; 6]) -> ParseError {
    let on_any_weekday = read_fields(["0", "0", "0", day, month, "*"]);
    let (message, part) = if on_any_weekday.is_ok_and(|fields| Matcher::new(fields).can_match()) {
        let cause = format!("day `{day}` never falls on weekday `{weekday}`, and both must match");
        (format!("{cause}; write `*` for one of them"), weekday)
    } else {
        (
            format!("month `{month}` has no day `{day}`; for a month's last day, write `L`"),
            day,
        )
    };
    ParseError::underlining(&format!("this can never fire: {message}"), text, part)
}

fn not_six_fields(text: &str) -> String {
    const EXPECTED: &str = "expected 6 fields (second minute hour day month weekday)";
    if text.is_empty() {
        return format!("the cron expression is empty; {EXPECTED}, as in \"0 0 12 * * *\"");
    }
    if ["CRON_TZ=", "TZ="]
        .iter()
        .any(|prefix| strip_prefix_any_case(text, prefix).is_some())
    {
        return "a zone can't be part of the expression; give it separately, as `zone`".to_owned();
    }
    if text.contains('=') {
        return format!("{EXPECTED} and no `=`, found `{text}`");
    }
    let fields: Vec<&str> = text.split(' ').collect();
    let count = fields.len();
    let closed_up = [(", ", ","), (" ,", ","), (" - ", "-"), (" / ", "/")]
        .iter()
        .fold(text.to_owned(), |text, (loose, tight)| {
            text.replace(loose, tight)
        });
    let without_last = text.rsplit_once(' ').map_or(text, |(rest, _)| rest);
    let fix = match count {
        _ if closed_up.split(' ').count() == 6 => {
            format!("; a field can't hold spaces: \"{closed_up}\"")
        }
        5 => format!("; for a Unix crontab line, put the second first: \"0 {text}\""),
        7 => format!("; there is no year field: \"{without_last}\""),
        1 => match did_you_mean(text, MACROS.map(|(name, _)| &name[1..])) {
            Some(name) => format!("; did you mean `@{name}`?"),
            None => String::new(),
        },
        _ => String::new(),
    };
    format!(
        "{EXPECTED}, found {count}{fix}{}",
        change_of_meaning(&fields)
    )
}

/// A warning, where an expression from another dialect would fire on other days once it is fixed.
fn change_of_meaning(fields: &[&str]) -> &'static str {
    let is_limited = |field: &str| !field.starts_with(['*', '?']);
    let has_number = |list: &str| {
        list.split([',', '-'])
            .any(|day| day.starts_with(char::is_numeric))
    };
    match *fields {
        [_, _, day, _, weekday] if is_limited(day) && is_limited(weekday) => {
            " (here the day and the weekday must both match; in a crontab, either does)"
        }
        [_, _, _, _, _, weekday, _] if has_number(weekday) => {
            " (here weekday 1 is Monday; in Quartz, it is Sunday)"
        }
        _ => "",
    }
}

fn unknown_macro(text: &str) -> String {
    let names = MACROS.map(|(name, _)| name);
    let (word, rest) = text.split_once(' ').unwrap_or((text, "5s"));
    let fix = match (
        word.to_ascii_lowercase().as_str(),
        did_you_mean(word, names),
    ) {
        ("@every", _) => format!("for an interval, use `fixed_rate = \"{rest}\"`"),
        ("@reboot", _) => "to run once at start, use `initial_delay = \"0s\"` alone".to_owned(),
        ("@minutely", _) => "for every minute, write \"0 * * * * *\"".to_owned(),
        (_, Some(name)) => format!("did you mean `{name}`?"),
        (_, None) => format!("the macros are {}", names.join(", ")),
    };
    format!("unknown macro `{text}`; {fix}")
}

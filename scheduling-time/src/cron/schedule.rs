//! Schedules from the `cron` crate.

use cron::{Schedule, TimeUnitSpec};

use super::Cron;
use super::bits::{members, runs};
use super::field::Field;
use super::fields::{Days, Fields, Weekdays};
use super::matcher::Matcher;
use crate::error::ParseError;

/// Keeps what the fields mean to the `cron` crate, where 1 is Sunday and a seventh field lists
/// years. Clock changes follow the rule of [`Cron::next_after`].
///
/// The result displays in Spring's dialect, followed by the years if they are limited. A schedule
/// for every year does not end in 2100, as it does in that crate.
///
/// Fails if the schedule matches no date.
///
/// ```
/// let schedule: cron::Schedule = "0 0 12 * * 2-6 2030".parse()?;
/// let cron = scheduling_time::Cron::try_from(&schedule)?;
/// assert_eq!(cron.to_string(), "0 0 12 * * MON-FRI 2030");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
impl TryFrom<&Schedule> for Cron {
    type Error = ParseError;

    fn try_from(schedule: &Schedule) -> Result<Self, ParseError> {
        let from_sunday = set(schedule.days_of_week()) >> 1;
        let years = schedule.years();
        let fields = Fields {
            seconds: set(schedule.seconds()),
            minutes: set(schedule.minutes()),
            hours: set(schedule.hours()),
            days: Days {
                numbered: set(schedule.days_of_month()),
                ..Days::default()
            },
            months: set(schedule.months()),
            weekdays: Weekdays {
                every: Weekdays::sunday_last(from_sunday),
                ..Weekdays::default()
            },
            years: (!years.is_all()).then(|| years.iter().collect()),
        };
        let text = in_our_dialect(&fields);
        let has_a_time = ![fields.seconds, fields.minutes, fields.hours].contains(&0);
        has_a_time
            .then(|| Matcher::new(fields))
            .filter(|matcher| matcher.can_match() && matcher.first_from(0).is_some())
            .map(|matcher| Self::new(text, matcher))
            .ok_or_else(|| {
                ParseError::new(format!(
                    "schedule `{schedule}` can never fire: no date matches all its fields"
                ))
            })
    }
}

/// The same as for a reference.
impl TryFrom<Schedule> for Cron {
    type Error = ParseError;

    fn try_from(schedule: Schedule) -> Result<Self, ParseError> {
        Self::try_from(&schedule)
    }
}

fn set(field: &impl TimeUnitSpec) -> u64 {
    field
        .iter()
        .fold(0, |set, value| set | 1_u64.unbounded_shl(value))
}

fn in_our_dialect(fields: &Fields) -> String {
    let sets = [
        (Field::Second, fields.seconds),
        (Field::Minute, fields.minutes),
        (Field::Hour, fields.hours),
        (Field::Day, fields.days.numbered),
        (Field::Month, fields.months),
        (Field::Weekday, fields.weekdays.every << 1),
    ];
    let mut parts = Vec::from(sets.map(|(field, set)| match runs(members(set)) {
        runs if runs == [field.bounds()] => "*".to_owned(),
        runs => list(runs, |value| field.spell(value)),
    }));
    if let Some(years) = &fields.years {
        parts.push(list(runs(years.iter().copied()), |year| year.to_string()));
    }
    parts.join(" ")
}

fn list(runs: Vec<(u32, u32)>, spell: impl Fn(u32) -> String) -> String {
    let items = runs.into_iter().map(|(first, last)| match last - first {
        0 => spell(first),
        _ => format!("{}-{}", spell(first), spell(last)),
    });
    items.collect::<Vec<_>>().join(",")
}

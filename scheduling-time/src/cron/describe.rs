//! Puts an expression into plain English. It reads the sets, not the text, so it says what will
//! happen: `*/45` in the minute field is "minutes 0 and 45", not "every 45 minutes".

use super::bits::{members, runs};
use super::field::{MONTH_NAMES, WEEKDAY_NAMES};
use super::fields::{
    Days, EVERY_DAY, EVERY_HOUR, EVERY_MONTH, EVERY_SIXTIETH, EVERY_WEEKDAY, Fields, Weekdays,
};

/// Up to this many times of day are spelled out one by one.
const MAX_LISTED_TIMES: u32 = 6;

pub(super) fn describe(fields: &Fields) -> String {
    let times =
        fields.hours.count_ones() * fields.minutes.count_ones() * fields.seconds.count_ones();
    let dates = dates(fields);
    let mut phrases = if times <= MAX_LISTED_TIMES {
        let every_day = if dates.is_none() { " every day" } else { "" };
        vec![format!("at {}{every_day}", listed_times(fields))]
    } else {
        repeating_times(fields)
    };
    phrases.extend(dates);
    if let Some(years) = &fields.years {
        let years = ranges(years.iter().copied(), |year| year.to_string());
        phrases.push(format!("in {}", join(years, "and")));
    }
    phrases.join(", ")
}

fn listed_times(fields: &Fields) -> String {
    let mut times = Vec::new();
    for hour in members(fields.hours) {
        for minute in members(fields.minutes) {
            times.extend(members(fields.seconds).map(|second| clock(fields, hour, minute, second)));
        }
    }
    join(times, "and")
}

/// Seconds are left out where the expression only ever fires on the minute.
fn clock(fields: &Fields, hour: u32, minute: u32, second: u32) -> String {
    match fields.seconds {
        1 => format!("{hour:02}:{minute:02}"),
        _ => format!("{hour:02}:{minute:02}:{second:02}"),
    }
}

fn repeating_times(fields: &Fields) -> Vec<String> {
    let &Fields {
        seconds,
        minutes,
        hours,
        ..
    } = fields;
    let (first_minute, first_second) = (minutes.trailing_zeros(), seconds.trailing_zeros());
    let hour_windows = || {
        let windows = runs(members(hours)).into_iter().map(|(first, last)| {
            let from = clock(fields, first, first_minute, first_second);
            let to = clock(fields, last, minutes.ilog2(), seconds.ilog2());
            if from == to {
                format!("at {from}")
            } else {
                format!("from {from} to {to}")
            }
        });
        join(windows.collect(), "and")
    };

    if seconds.is_power_of_two() && minutes.is_power_of_two() {
        let past = match (first_minute, first_second) {
            (0, 0) => String::new(),
            (minute, 0) => format!(" at minute {minute}"),
            (minute, second) => format!(" at minute {minute}, second {second}"),
        };
        return vec![match even_step(hours, 24) {
            Some(step) if hours & 1 == 1 => format!("{}{past}", every(step, "hour")),
            _ if hours & hours >> 1 == 0 => format!("at {}", listed_times(fields)),
            _ => format!("every hour {}", hour_windows()),
        }];
    }

    let mut phrases = Vec::new();
    if seconds == 1 {
        phrases.push(cycle(minutes, "minute"));
    } else {
        phrases.push(cycle(seconds, "second"));
        if minutes != EVERY_SIXTIETH {
            phrases.push(format!("during {}", numbered(minutes, "minute")));
        }
    }
    let (finest, parent) = if seconds == 1 {
        (minutes, "hour")
    } else {
        (seconds, "minute")
    };
    let is_even = finest & 1 == 1 && even_step(finest, 60).is_some();
    if !is_even && phrases.len() == 1 {
        phrases[0].push_str(&format!(" of every {parent}"));
    }
    if hours != EVERY_HOUR {
        phrases.push(hour_windows());
    }
    phrases
}

/// The seconds of a minute, or the minutes of an hour.
fn cycle(set: u64, unit: &str) -> String {
    match even_step(set, 60) {
        Some(step) if set & 1 == 1 => every(step, unit),
        _ => format!("at {}", numbered(set, unit)),
    }
}

/// The distance between members, if it is always the same, also from one cycle to the next.
fn even_step(set: u64, size: u32) -> Option<u32> {
    let (count, first) = (set.count_ones(), set.trailing_zeros());
    let step = size / count;
    let is_even = count > 1 && members(set).eq((first..size).step_by(step as usize));
    (is_even && step * count == size).then_some(step)
}

fn every(step: u32, unit: &str) -> String {
    match step {
        1 => format!("every {unit}"),
        _ => format!("every {step} {unit}s"),
    }
}

fn numbered(set: u64, unit: &str) -> String {
    let plural = if set.is_power_of_two() { "" } else { "s" };
    let numbers = ranges(members(set), |number| number.to_string());
    format!("{unit}{plural} {}", join(numbers, "and"))
}

/// `None` if every date matches.
fn dates(fields: &Fields) -> Option<String> {
    let months = (fields.months != EVERY_MONTH).then(|| {
        let name = |month: u32| MONTH_NAMES[month as usize - 1].to_owned();
        join(ranges(members(fields.months), name), "and")
    });
    let of_months = format!("of {}", months.as_deref().unwrap_or("the month"));
    let (days, weekdays) = (&fields.days, &fields.weekdays);
    let any_weekday = weekdays.every == EVERY_WEEKDAY;
    if days.numbered != EVERY_DAY {
        let on_days = format!("on {} {of_months}", join(day_phrases(days), "and"));
        return Some(if any_weekday {
            on_days
        } else {
            format!(
                "{on_days}, if it is {}",
                join(weekday_phrases(weekdays), "or")
            )
        });
    }
    let in_months = months.map(|months| format!("in {months}"));
    if any_weekday {
        return in_months;
    }
    let on_weekdays = format!("on {}", join(weekday_phrases(weekdays), "and"));
    let counts_weeks = weekdays.nth | weekdays.last != 0;
    Some(match in_months {
        Some(in_months) if counts_weeks && weekdays.every != 0 => {
            format!("{on_weekdays} of the month, {in_months}")
        }
        _ if counts_weeks => format!("{on_weekdays} {of_months}"),
        Some(in_months) => format!("{on_weekdays}, {in_months}"),
        None => on_weekdays,
    })
}

fn day_phrases(days: &Days) -> Vec<String> {
    let mut phrases = ranges(members(days.numbered), ordinal);
    if let Some(first) = phrases.first_mut() {
        first.insert_str(0, "the ");
    }
    let nearest = members(days.nearest_weekday);
    phrases.extend(nearest.map(|day| format!("the weekday nearest the {}", ordinal(day))));
    phrases.extend(members(days.before_last).map(|offset| match offset {
        0 => "the last day".to_owned(),
        _ => format!("the {}-to-last day", ordinal(offset + 1)),
    }));
    phrases.extend(days.last_weekday.then(|| "the last weekday".to_owned()));
    phrases
}

fn weekday_phrases(weekdays: &Weekdays) -> Vec<String> {
    const NTH: [&str; 5] = ["first", "second", "third", "fourth", "fifth"];
    let name = |day: u32| WEEKDAY_NAMES[day as usize % 7].to_owned();
    let mut phrases = ranges(members(weekdays.every), name);
    phrases
        .extend(members(weekdays.nth).map(|n| format!("the {} {}", NTH[n as usize / 7], name(n))));
    phrases.extend(members(weekdays.last).map(|day| format!("the last {}", name(day))));
    phrases
}

fn ordinal(number: u32) -> String {
    let suffix = match number {
        1 | 21 | 31 => "st",
        2 | 22 => "nd",
        3 | 23 => "rd",
        _ => "th",
    };
    format!("{number}{suffix}")
}

/// Names each number, with three or more neighbours as "a to b".
fn ranges(numbers: impl Iterator<Item = u32>, name: impl Fn(u32) -> String) -> Vec<String> {
    let mut phrases = Vec::new();
    for (first, last) in runs(numbers) {
        if last - first >= 2 {
            phrases.push(format!("{} to {}", name(first), name(last)));
        } else {
            phrases.extend((first..=last).map(&name));
        }
    }
    phrases
}

fn join(mut phrases: Vec<String>, conjunction: &str) -> String {
    let last = phrases.pop().unwrap_or_default();
    if phrases.is_empty() {
        return last;
    }
    format!("{} {conjunction} {last}", phrases.join(", "))
}

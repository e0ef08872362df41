//! Random fields, each with a plain statement of what it means that shares no code with the crate.

use fastrand::Rng;
use scheduling_time::jiff::ToSpan;
use scheduling_time::jiff::civil::Date;

/// A field's text, and the values that it allows.
pub(crate) struct Values {
    pub(crate) text: String,
    pub(crate) allowed: Vec<i8>,
}

pub(crate) fn values(rng: &mut Rng, min: i8, max: i8) -> Values {
    if rng.u8(..3) == 0 {
        return Values {
            text: "*".into(),
            allowed: (min..=max).collect(),
        };
    }
    let (mut items, mut allowed) = (Vec::new(), Vec::new());
    for _ in 0..rng.u8(1..=3) {
        let first = rng.i8(min..=max);
        let last = rng.i8(first..=max);
        let step = rng.usize(1..=(max - min) as usize);
        let (text, range, step) = match rng.u8(..6) {
            0 => (format!("{first}-{last}"), first..=last, 1),
            1 => (format!("{first}-{last}/{step}"), first..=last, step),
            2 => (format!("{first}/{step}"), first..=max, step),
            3 => (format!("*/{step}"), min..=max, step),
            _ => (first.to_string(), first..=first, 1),
        };
        items.push(text);
        allowed.extend(range.step_by(step));
    }
    allowed.sort_unstable();
    Values {
        text: items.join(","),
        allowed,
    }
}

/// A day field's text, and whether it allows a date.
pub(crate) type DateRule = (String, Box<dyn Fn(Date) -> bool>);

fn rule(text: String, allows: impl Fn(Date) -> bool + 'static) -> DateRule {
    (text, Box::new(allows))
}

fn either((a, allows_a): DateRule, (b, allows_b): DateRule) -> DateRule {
    rule(format!("{a},{b}"), move |date| {
        allows_a(date) || allows_b(date)
    })
}

fn weekday(date: Date) -> i8 {
    date.weekday().to_monday_one_offset()
}

/// The Monday to Friday of the same month that is closest to that day.
fn nearest_weekday(date: Date, day: i8) -> Option<Date> {
    let wanted = date.with().day(day).build().ok()?;
    let near = [0, -1, 1, -2, 2].map(|distance| wanted + distance.days());
    near.into_iter()
        .find(|&near| near.month() == date.month() && weekday(near) <= 5)
}

pub(crate) fn days(rng: &mut Rng) -> DateRule {
    let n = rng.i8(1..=31);
    match rng.u8(..9) {
        0 => rule("L".into(), |date| date == date.last_of_month()),
        1 if n < 31 => rule(format!("L-{n}"), move |date| {
            date.day() + n == date.days_in_month()
        }),
        2 => rule("LW".into(), |date| {
            nearest_weekday(date, date.days_in_month()) == Some(date)
        }),
        3 => rule(format!("{n}W"), move |date| {
            nearest_weekday(date, n) == Some(date)
        }),
        4 => either(days(rng), days(rng)),
        _ => {
            let Values { text, allowed } = values(rng, 1, 31);
            rule(text, move |date| allowed.contains(&date.day()))
        }
    }
}

pub(crate) fn weekdays(rng: &mut Rng) -> DateRule {
    let (day, n) = (rng.i8(0..=7), rng.i8(1..=5));
    let is_day = move |date| weekday(date) % 7 == day % 7;
    match rng.u8(..8) {
        0 => rule(format!("{day}L"), move |date| {
            is_day(date) && date.day() + 7 > date.days_in_month()
        }),
        1 => rule(format!("{day}#{n}"), move |date| {
            is_day(date) && (date.day() + 6) / 7 == n
        }),
        2 => either(weekdays(rng), weekdays(rng)),
        _ => {
            let Values { text, allowed } = values(rng, 1, 7);
            rule(text, move |date| allowed.contains(&weekday(date)))
        }
    }
}

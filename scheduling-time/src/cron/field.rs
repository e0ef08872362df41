//! Reads one field of an expression.

use super::bits::span;
use super::fields::{Days, EVERY_DAY, EVERY_WEEKDAY, Weekdays};
use crate::suggest::did_you_mean;
use crate::text::number;

pub(super) const MONTH_NAMES: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
pub(super) const WEEKDAY_NAMES: [&str; 7] = [
    "Monday",
    "Tuesday",
    "Wednesday",
    "Thursday",
    "Friday",
    "Saturday",
    "Sunday",
];

/// What is wrong, and the slice of the expression to underline.
pub(super) struct Mistake<'a> {
    pub(super) message: String,
    pub(super) part: &'a str,
}

type Parsed<'a, T> = Result<T, Mistake<'a>>;

#[cold]
fn refuse<T>(part: &str, message: impl Into<String>) -> Parsed<'_, T> {
    let message = message.into();
    Err(Mistake { message, part })
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Field {
    Second,
    Minute,
    Hour,
    Day,
    Month,
    Weekday,
}

/// Reads the day-of-month field.
pub(super) fn days(text: &str) -> Parsed<'_, Days> {
    let mut days = Days::default();
    if text == "?" {
        days.numbered = EVERY_DAY;
        return Ok(days);
    }
    for item in items(text) {
        if item.eq_ignore_ascii_case("L") {
            days.before_last |= 1;
        } else if item.eq_ignore_ascii_case("LW") {
            days.last_weekday = true;
        } else if item.bytes().all(|byte| !b"LlWw".contains(&byte)) {
            days.numbered |= Field::Day.item(item)?;
        } else if let Some(offset) = item
            .strip_prefix(['L', 'l'])
            .and_then(|rest| number(rest.strip_prefix('-')?))
        {
            if !(1..=30).contains(&offset) {
                return refuse(
                    item,
                    format!("the offset in `{item}` is outside 1-30; the last day itself is `L`"),
                );
            }
            days.before_last |= 1 << offset;
        } else if let Some(day) = item
            .strip_suffix(['W', 'w'])
            .filter(|day| number(day).is_some())
        {
            days.nearest_weekday |= 1 << Field::Day.value(day)?;
        } else {
            return refuse(
                item,
                format!(
                    "`{item}` is not a day of the month; write `L` for the last day, `L-3` for three \
                 days before it, `LW` for the last weekday or `15W` for the weekday nearest the 15th"
                ),
            );
        }
    }
    Ok(days)
}

/// Reads the day-of-week field.
pub(super) fn weekdays(text: &str) -> Parsed<'_, Weekdays> {
    let mut weekdays = Weekdays::default();
    if text == "?" {
        weekdays.every = EVERY_WEEKDAY;
        return Ok(weekdays);
    }
    for item in items(text) {
        if let Some((day, nth)) = split_at_byte(item, b'#') {
            let day = lone_weekday(day, item, "`FRI#3` is the month's third Friday")?;
            let Some(nth @ 1..=5) = number(nth) else {
                return refuse(
                    item,
                    format!(
                        "`#` in `{item}` needs a number from 1 to 5 after it; for the month's last Friday, write `FRIL`"
                    ),
                );
            };
            weekdays.nth |= 1 << (7 * (nth - 1) + day);
        } else if let Some(day) = item.strip_suffix(['L', 'l']) {
            weekdays.last |= 1 << lone_weekday(day, item, "`FRIL` is the month's last Friday")?;
        } else {
            weekdays.every |= Weekdays::sunday_last(Field::Weekday.item(item)?);
        }
    }
    Ok(weekdays)
}

/// The weekday before a `#` or an `L`, counted from Monday as 0.
fn lone_weekday<'a>(day: &'a str, item: &'a str, example: &str) -> Parsed<'a, u32> {
    if day.is_empty() || day.contains(['-', '/', '*']) {
        return refuse(
            item,
            format!("`{item}` must start with a single weekday: {example}"),
        );
    }
    Ok((Field::Weekday.value(day)? + 6) % 7)
}

impl Field {
    /// Reads a list of values, ranges and steps.
    pub(super) fn list(self, text: &str) -> Parsed<'_, u64> {
        items(text).try_fold(0, |set, item| Ok(set | self.item(item)?))
    }

    fn name(self) -> &'static str {
        ["second", "minute", "hour", "day", "month", "weekday"][self as usize]
    }

    /// The values that `*` stands for. A weekday may also be 0, for Sunday.
    pub(super) fn bounds(self) -> (u32, u32) {
        [(0, 59), (0, 59), (0, 23), (1, 31), (1, 12), (1, 7)][self as usize]
    }

    /// The names of the values, from 1.
    fn value_names(self) -> &'static [&'static str] {
        match self {
            Self::Month => &MONTH_NAMES,
            Self::Weekday => &WEEKDAY_NAMES,
            _ => &[],
        }
    }

    fn item(self, item: &str) -> Parsed<'_, u64> {
        if item.is_empty() {
            return refuse(
                item,
                format!(
                    "the list of {}s has an empty item; remove the extra comma",
                    self.name()
                ),
            );
        }
        let Some((range, step)) = split_at_byte(item, b'/') else {
            let (first, last) = self.range(item, false)?;
            return Ok(span(first, last));
        };
        if range.is_empty() {
            return refuse(item, format!("step `{item}` has no start; write `*{item}`"));
        }
        let (first, last) = self.range(range, true)?;
        let values = (first..=last).step_by(self.step(step)? as usize);
        Ok(values.fold(0, |set, value| set | 1 << value))
    }

    /// Before a step, a lone value starts a range that runs to the end of the field.
    fn range(self, text: &str, has_step: bool) -> Parsed<'_, (u32, u32)> {
        let (min, max) = self.bounds();
        if text == "*" {
            return Ok((min, max));
        }
        let Some((from, to)) = split_at_byte(text, b'-') else {
            let value = self.value(text)?;
            return Ok((value, if has_step { max } else { value }));
        };
        let name = self.name();
        if from.is_empty() && number(to).is_some() {
            return self.out_of_range(text);
        }
        if [from, to]
            .iter()
            .any(|end| end.is_empty() || end.contains(['-', '*']))
        {
            return refuse(
                text,
                format!("{name} range `{text}` needs one value at each end, as in `1-5`"),
            );
        }
        match (self.value(from)?, self.value(to)?) {
            // Sunday opens a range as 0, except that Sunday to Sunday is one day, not eight.
            (7, last @ 0..7) if self == Self::Weekday => Ok((0, last)),
            (first, last) if first <= last => Ok((first, last)),
            (first, last) => {
                let part = |first: u32, last: u32| {
                    let (from, to) = (self.spell(first), self.spell(last));
                    if first == last {
                        from
                    } else {
                        format!("{from}-{to}")
                    }
                };
                let fix = match last {
                    0 if self == Self::Weekday => part(first, max),
                    _ => format!("{},{}", part(first, max), part(min, last)),
                };
                refuse(
                    text,
                    format!("{name} range `{text}` runs backwards; to wrap around, write `{fix}`"),
                )
            }
        }
    }

    fn step(self, text: &str) -> Parsed<'_, u32> {
        let (name, (min, max)) = (self.name(), self.bounds());
        let size = max - min + 1;
        match number(text) {
            Some(step) if (1..=size).contains(&step) => Ok(step),
            Some(1..) => {
                let fix = match ["s", "m", "h", "d"].get(self as usize) {
                    Some(unit) => {
                        format!("; for that interval, use `fixed_rate = \"{text}{unit}\"`")
                    }
                    None => format!("; list the {name}s instead"),
                };
                refuse(
                    text,
                    format!(
                        "step `{text}` is larger than the {name} field, which starts again after {size}{fix}"
                    ),
                )
            }
            _ => refuse(
                text,
                format!("the step after `/` must be a number from 1 to {size}"),
            ),
        }
    }

    fn value(self, text: &str) -> Parsed<'_, u32> {
        let (min, max) = self.bounds();
        match number(text) {
            Some(0) if self == Self::Weekday => Ok(0),
            Some(value) if (min..=max).contains(&value) => Ok(value),
            Some(_) => self.out_of_range(text),
            None => self
                .named(text)
                .map_or_else(|| refuse(text, self.not_a_value(text)), Ok),
        }
    }

    fn named(self, text: &str) -> Option<u32> {
        let is_meant =
            |name: &str| text.eq_ignore_ascii_case(if text.len() == 3 { &name[..3] } else { name });
        (1..)
            .zip(self.value_names())
            .find_map(|(value, name)| is_meant(name).then_some(value))
    }

    /// A value as an expression would give it: `5`, `MAY` or `FRI`.
    pub(super) fn spell(self, value: u32) -> String {
        match self.value_names().get((value as usize).wrapping_sub(1)) {
            Some(name) => name[..3].to_ascii_uppercase(),
            None => value.to_string(),
        }
    }

    fn out_of_range<T>(self, text: &str) -> Parsed<'_, T> {
        let (name, (min, max)) = (self.name(), self.bounds());
        refuse(
            text,
            match (self, text) {
                (Self::Weekday, _) => {
                    format!("weekday `{text}` is outside 0-7, where 0 and 7 are Sunday")
                }
                (Self::Hour, "24") => "hour `24` is outside 0-23; midnight is `0`".to_owned(),
                _ => format!("{name} `{text}` is outside {min}-{max}"),
            },
        )
    }

    fn not_a_value(self, text: &str) -> String {
        let (name, (min, max)) = (self.name(), self.bounds());
        if text.contains('?') {
            return "`?` can only stand alone, in the day or weekday field; write `*`".to_owned();
        }
        let mut owners = [Self::Month, Self::Weekday].into_iter();
        if let Some(owner) = owners.find(|field| field.named(text).is_some()) {
            return format!(
                "`{text}` is a {}, but stands in the {name} field; the order is second minute hour day month weekday",
                owner.name()
            );
        }
        let names = self.value_names().iter().copied();
        let lower = text.to_ascii_lowercase();
        let begun = |name: &&str| lower.len() > 1 && name.to_ascii_lowercase().starts_with(&lower);
        let spellings = names.clone().flat_map(|name| [&name[..3], name]);
        let meant = names
            .clone()
            .find(begun)
            .or_else(|| did_you_mean(text, spellings));
        match meant {
            Some(meant) => format!(
                "unknown {name} `{text}`; did you mean `{}`?",
                meant[..3].to_ascii_uppercase()
            ),
            None if self.value_names().is_empty() => {
                format!("{name} `{text}` is not a number from {min} to {max}")
            }
            None => format!(
                "unknown {name} `{text}`; write {min}-{max} or {}-{}",
                self.spell(min),
                self.spell(max)
            ),
        }
    }
}

fn items(list: &str) -> impl Iterator<Item = &str> {
    split_on(list, b',')
}

/// Like `str::split`, whose searcher costs more to set up than a field takes to scan.
pub(super) fn split_on(text: &str, separator: u8) -> impl Iterator<Item = &str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest.take()?;
        let Some((head, tail)) = split_at_byte(text, separator) else {
            return Some(text);
        };
        rest = Some(tail);
        Some(head)
    })
}

fn split_at_byte(text: &str, separator: u8) -> Option<(&str, &str)> {
    let index = text.bytes().position(|byte| byte == separator)?;
    Some((&text[..index], &text[index + 1..]))
}

//! Finds the next local time that matches an expression. Local time is counted like Unix time,
//! in seconds from 1970, as if the clocks never changed.

use super::bits::{first_from, members, span};
use super::calendar::{self, SECONDS_PER_DAY, UNIX_EPOCH_DAY, Year};
use super::fields::{EVERY_DAY, EVERY_HOUR, EVERY_MONTH, Fields};

const UNIX_EPOCH_SECOND: i64 = (UNIX_EPOCH_DAY as u64 * SECONDS_PER_DAY).cast_signed();

/// A local time can be a day ahead of the last instant, which is in 9999.
const LAST_YEAR: i32 = 10_000;

pub(super) struct Matcher {
    fields: Fields,
    /// The day's first matching second.
    first_time: u32,
    /// The matching days of each shape of month: by length less 28, then by first weekday.
    days: [[u32; 7]; 4],
    /// Two weeks of matching weekdays, if nothing else about the date matters.
    fortnight: Option<u64>,
}

impl Matcher {
    pub(super) fn new(fields: Fields) -> Self {
        let mut days = [[0; 7]; 4];
        for (length, shapes) in (28..).zip(&mut days) {
            for (first_weekday, days) in (0..).zip(shapes) {
                let both = fields.days.in_month(length, first_weekday)
                    & fields.weekdays.in_month(length, first_weekday);
                *days = both as u32;
            }
        }
        let weekdays = &fields.weekdays;
        let is_weekly = fields.days.numbered == EVERY_DAY
            && fields.months == EVERY_MONTH
            && fields.years.is_none()
            && weekdays.nth | weekdays.last == 0;
        Self {
            first_time: fields.hours.trailing_zeros() * 3600
                + fields.minutes.trailing_zeros() * 60
                + fields.seconds.trailing_zeros(),
            days,
            fortnight: is_weekly.then_some(weekdays.every | weekdays.every << 7),
            fields,
        }
    }

    pub(super) fn fields(&self) -> &Fields {
        &self.fields
    }

    pub(super) fn matches_every_hour(&self) -> bool {
        self.fields.hours == EVERY_HOUR
    }

    /// Whether some month has a matching day. Every month starts on every weekday in some year.
    pub(super) fn can_match(&self) -> bool {
        const THIRTY_DAYS: u64 = 1 << 4 | 1 << 6 | 1 << 9 | 1 << 11;
        const FEBRUARY: u64 = 1 << 2;
        let months_by_length = [FEBRUARY, FEBRUARY, THIRTY_DAYS, !(FEBRUARY | THIRTY_DAYS)];
        (months_by_length.iter().zip(&self.days))
            .any(|(months, days)| self.fields.months & months != 0 && *days != [0; 7])
    }

    /// The first matching local time that is `from` or later.
    #[inline]
    pub(super) fn first_from(&self, from: i64) -> Option<i64> {
        let from = (from + UNIX_EPOCH_SECOND).cast_unsigned();
        let today = (from / SECONDS_PER_DAY) as u32;
        let later_today = self.time_from((from % SECONDS_PER_DAY) as u32);
        let day = self.day_from(today + u32::from(later_today.is_none()))?;
        let time = later_today
            .filter(|_| day == today)
            .unwrap_or(self.first_time);
        let second = u64::from(day) * SECONDS_PER_DAY + u64::from(time);
        Some(second.cast_signed() - UNIX_EPOCH_SECOND)
    }

    /// The first matching second of the day that is `from` or later.
    #[inline]
    fn time_from(&self, from: u32) -> Option<u32> {
        let Fields {
            seconds,
            minutes,
            hours,
            ..
        } = self.fields;
        let (hour, minute, second) = (from / 3600, from / 60 % 60, from % 60);
        if hours >> hour & 1 == 1 {
            if minutes >> minute & 1 == 1
                && let Some(second) = first_from(seconds, second)
            {
                return Some(hour * 3600 + minute * 60 + second);
            }
            if let Some(minute) = first_from(minutes, minute + 1) {
                return Some(hour * 3600 + minute * 60 + seconds.trailing_zeros());
            }
        }
        Some(first_from(hours, hour + 1)? * 3600 + self.first_time % 3600)
    }

    #[inline]
    fn day_from(&self, from: u32) -> Option<u32> {
        if let Some(fortnight) = self.fortnight {
            return Some(from + first_from(fortnight >> calendar::weekday(from), 0)?);
        }
        let (mut year, month, day) = calendar::date(from);
        let mut months = self.fields.months & span(month, 12);
        let mut first_allowed = if months >> month & 1 == 1 { day } else { 1 };
        loop {
            let allowed = self.year_from(year)?;
            if allowed.number() != year.number() {
                (year, months, first_allowed) = (allowed, self.fields.months, 1);
            }
            for month in members(months) {
                let month = year.month(month);
                let first_weekday = calendar::weekday(month.first_day);
                let days = self.days[month.length as usize - 28][first_weekday as usize];
                if let Some(day) = first_from(days.into(), first_allowed) {
                    return Some(month.first_day + day - 1);
                }
                first_allowed = 1;
            }
            (year, months) = (year.next(), self.fields.months);
        }
    }

    #[inline]
    fn year_from(&self, from: Year) -> Option<Year> {
        let Some(years) = &self.fields.years else {
            return (from.number() <= LAST_YEAR).then_some(from);
        };
        let index = years.partition_point(|year| year.cast_signed() < from.number());
        Some(Year::new(years.get(index)?.cast_signed()))
    }
}

//! What each field of an expression allows, and which days of a month that comes to.

use super::bits::{members, span};

pub(super) const EVERY_SIXTIETH: u64 = span(0, 59);
pub(super) const EVERY_HOUR: u64 = span(0, 23);
pub(super) const EVERY_DAY: u64 = span(1, 31);
pub(super) const EVERY_MONTH: u64 = span(1, 12);
pub(super) const EVERY_WEEKDAY: u64 = span(0, 6);

const SATURDAY: u32 = 5;
const SUNDAY: u32 = 6;

/// The values that an expression allows, as bit sets.
pub(super) struct Fields {
    pub(super) seconds: u64,
    pub(super) minutes: u64,
    pub(super) hours: u64,
    pub(super) days: Days,
    pub(super) months: u64,
    pub(super) weekdays: Weekdays,
    /// In rising order. Only a schedule from the `cron` crate can limit the year.
    pub(super) years: Option<Box<[u32]>>,
}

/// The day-of-month field.
#[derive(Default)]
pub(super) struct Days {
    pub(super) numbered: u64,
    /// `n` for `L-n`, and 0 for `L`.
    pub(super) before_last: u64,
    /// `n` for `nW`.
    pub(super) nearest_weekday: u64,
    /// `LW`.
    pub(super) last_weekday: bool,
}

/// The day-of-week field. Monday is 0.
#[derive(Default)]
pub(super) struct Weekdays {
    pub(super) every: u64,
    /// `7 * (n - 1) + d` for `d#n`.
    pub(super) nth: u64,
    /// `d` for `dL`.
    pub(super) last: u64,
}

impl Days {
    /// The matching days of a month with `length` days, the first of them a `first_weekday`.
    #[inline]
    pub(super) fn in_month(&self, length: u32, first_weekday: u32) -> u64 {
        let mut days = self.numbered | self.before_last.reverse_bits() >> (63 - length);
        let wanted = self.nearest_weekday | u64::from(self.last_weekday) << length;
        for day in members(wanted & span(1, length)) {
            days |= 1
                << match (first_weekday + day - 1) % 7 {
                    SATURDAY if day == 1 => 3,
                    SATURDAY => day - 1,
                    SUNDAY if day == length => day - 2,
                    SUNDAY => day + 1,
                    _ => day,
                };
        }
        days & span(1, length)
    }
}

impl Weekdays {
    /// Renumbers a set in which Monday is 1, and Sunday is 0 or 7.
    pub(super) fn sunday_last(set: u64) -> u64 {
        set >> 1 | (set & 1) << SUNDAY
    }

    /// Like [`Days::in_month`], but days past the month's end may be included.
    #[inline]
    pub(super) fn in_month(&self, length: u32, first_weekday: u32) -> u64 {
        const EACH_WEEK: u64 = 1 | 1 << 7 | 1 << 14 | 1 << 21 | 1 << 28;
        // Rotates five groups of seven bits, so that each starts on the month's first weekday.
        let to_days = |weeks: u64| {
            let wrapping = ((1 << first_weekday) - 1) * EACH_WEEK;
            ((weeks & !wrapping) >> first_weekday | (weeks & wrapping) << (7 - first_weekday)) << 1
        };
        to_days((self.every * EACH_WEEK) | self.nth)
            | to_days(self.last * EACH_WEEK) & span(length - 6, length)
    }
}

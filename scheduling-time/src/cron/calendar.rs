//! Gregorian arithmetic on day numbers.
//!
//! Days and years count from a Monday, 1 January of the year -11999, so that every supported date
//! is positive and all division is unsigned. That year begins a 400-year cycle.

pub(super) const SECONDS_PER_DAY: u64 = 86_400;
const DAYS_PER_CYCLE: u32 = 146_097;
const FIRST_YEAR: i32 = -11_999;

/// The number of 1 January 1970.
pub(super) const UNIX_EPOCH_DAY: u32 = Year::new(1970).first_day();

const DAYS_BEFORE_MONTH: [[u16; 14]; 2] = [
    [
        0, 0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365,
    ],
    [
        0, 0, 31, 60, 91, 121, 152, 182, 213, 244, 274, 305, 335, 366,
    ],
];

/// A year, as the count of years before it.
#[derive(Clone, Copy)]
pub(super) struct Year(u32);

/// A month of a particular year.
#[derive(Clone, Copy)]
pub(super) struct Month {
    pub(super) first_day: u32,
    pub(super) length: u32,
}

/// 0 for Monday, up to 6 for Sunday.
#[inline]
pub(super) fn weekday(day: u32) -> u32 {
    day % 7
}

/// The year, the month (1-12) and the day of the month (1-31).
#[inline]
pub(super) fn date(day: u32) -> (Year, u32, u32) {
    // In a year that starts on 1 March the leap day comes last, which makes the lengths of
    // centuries, years and months regular enough to divide by.
    const MARCH_TO_DECEMBER: u32 = 306;
    let quarters = 4 * (day + MARCH_TO_DECEMBER) + 3;
    let (century, quarters) = (quarters / DAYS_PER_CYCLE, (quarters % DAYS_PER_CYCLE) | 3);
    let (year, day_of_year) = (100 * century + quarters / 1461, quarters % 1461 / 4);
    let fifths = 5 * day_of_year + 2;
    let (months_since_march, day_of_month) = (fifths / 153, fifths % 153 / 5 + 1);
    let wrapped = u32::from(day_of_year >= MARCH_TO_DECEMBER);
    (
        Year(year + wrapped - 1),
        months_since_march + 3 - 12 * wrapped,
        day_of_month,
    )
}

impl Year {
    pub(super) const fn new(number: i32) -> Self {
        Self((number - FIRST_YEAR).cast_unsigned())
    }

    pub(super) fn number(self) -> i32 {
        self.0.cast_signed() + FIRST_YEAR
    }

    pub(super) fn next(self) -> Self {
        Self(self.0 + 1)
    }

    const fn first_day(self) -> u32 {
        365 * self.0 + self.0 / 4 - self.0 / 100 + self.0 / 400
    }

    #[inline]
    pub(super) fn month(self, month: u32) -> Month {
        let first_day = self.first_day();
        let is_leap = self.next().first_day() - first_day == 366;
        let days_before =
            |month: u32| u32::from(DAYS_BEFORE_MONTH[usize::from(is_leap)][month as usize]);
        Month {
            first_day: first_day + days_before(month),
            length: days_before(month + 1) - days_before(month),
        }
    }
}

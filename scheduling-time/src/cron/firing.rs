//! The rule for clock changes: at which instant a matching local time fires.

use super::matcher::Matcher;
use crate::zone::{MAX_OFFSET, Periods};

/// The first firing at the Unix second `from` or later.
#[inline]
pub(super) fn first_from(matcher: &Matcher, periods: &Periods, from: i64) -> Option<i64> {
    if matcher.matches_every_hour() {
        in_real_time(matcher, periods, from)
    } else {
        once_per_local_time(matcher, periods, from)
    }
}

/// Fires whenever the clock shows a matching time: twice if repeated, and never if skipped.
#[inline]
fn in_real_time(matcher: &Matcher, periods: &Periods, mut from: i64) -> Option<i64> {
    loop {
        let period = periods.at(from);
        let local = matcher.first_from(from + period.offset);
        if let Some(local) = local
            && local - period.offset < period.end
        {
            return Some(local - period.offset);
        }
        // A change that comes soon may set the clock back to times that were not searched.
        from = if period.end <= from + 2 * MAX_OFFSET {
            period.end
        } else {
            period.end.max(local? - MAX_OFFSET)
        };
    }
}

/// Fires when the clock first reaches or passes a matching time.
#[inline]
fn once_per_local_time(matcher: &Matcher, periods: &Periods, from: i64) -> Option<i64> {
    // Looking from the second before keeps the times of a gap that ends at `from`.
    let mut period = periods.at(from - 1);
    let local = matcher.first_from((from + period.offset).max(period.first_unseen))?;
    while local - period.offset >= period.end {
        period = periods.at(period.end.max(local - MAX_OFFSET));
    }
    Some((local - period.offset).max(period.start))
}

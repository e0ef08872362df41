//! Cuts a zone's history into periods of constant offset. All times are Unix seconds.

use jiff::Timestamp;
use jiff::tz::TimeZone;

/// No zone is further from UTC than this.
pub(crate) const MAX_OFFSET: i64 = 26 * 3600;

/// The table covers 1970 to 2106 in slots of 97 days, so a slot seldom holds two clock changes.
const SLOT_BITS: u32 = 23;
const SLOTS: usize = 512;

/// A stretch of time in which the clocks don't change.
#[derive(Clone, Copy)]
pub(crate) struct Period {
    pub(crate) start: i64,
    /// The first second of the next period.
    pub(crate) end: i64,
    /// Local time minus UTC.
    pub(crate) offset: i64,
    /// The first local time that the clocks had not shown before this period.
    pub(crate) first_unseen: i64,
}

/// A table of periods. jiff would work each one out from the zone's rule on every call.
pub(crate) struct Periods {
    time_zone: TimeZone,
    periods: Vec<Period>,
    /// For each slot, the index of the period in which it starts. Fixed offsets share one table.
    slots: &'static [u32; SLOTS],
}

impl Periods {
    /// The table is never freed, like the zone that it belongs to.
    pub(super) fn new(time_zone: TimeZone) -> Self {
        let mut periods = vec![work_out(&time_zone, 0)];
        let mut index_at = |second: i64| {
            while let Some(last) = periods.last().filter(|last| last.end <= second) {
                periods.push(work_out(&time_zone, last.end));
            }
            periods.len() as u32 - 1
        };
        let slots = std::array::from_fn(|slot| index_at((slot as i64) << SLOT_BITS));
        let slots = match index_at((SLOTS as i64) << SLOT_BITS) {
            0 => &[0; SLOTS],
            _ => &*Box::leak(Box::new(slots)),
        };
        Self {
            time_zone,
            periods,
            slots,
        }
    }

    pub(super) fn time_zone(&self) -> &TimeZone {
        &self.time_zone
    }

    #[inline]
    pub(crate) fn at(&self, second: i64) -> Period {
        let slot = usize::try_from(second >> SLOT_BITS).ok();
        let Some(&first) = slot.and_then(|slot| self.slots.get(slot)) else {
            return work_out(&self.time_zone, second);
        };
        let mut index = first as usize;
        // The first step has no branch, as a predictor can't guess it.
        index += usize::from(self.periods[index].end <= second);
        while self.periods[index].end <= second {
            index += 1;
        }
        self.periods[index]
    }
}

#[cold]
fn work_out(time_zone: &TimeZone, second: i64) -> Period {
    let instant = |second: i64| {
        let bound = if second < 0 {
            Timestamp::MIN
        } else {
            Timestamp::MAX
        };
        Timestamp::from_second(second).unwrap_or(bound)
    };
    let offset_at = |second| i64::from(time_zone.to_offset(instant(second)).seconds());
    let began = time_zone.preceding(instant(second + 1)).next();
    let start = began.map(|change| change.timestamp().as_second());
    let ends = time_zone.following(instant(second)).next();
    let end = ends.map(|change| change.timestamp().as_second());
    Period {
        start: start.unwrap_or(i64::MIN),
        end: end.filter(|&end| end > second).unwrap_or(i64::MAX),
        offset: offset_at(second),
        first_unseen: start.map_or(i64::MIN, |start| start + offset_at(start - 1)),
    }
}

#[cfg(test)]
mod tests {
    use jiff::tz::TimeZoneDatabase;

    use super::*;

    #[test]
    fn the_table_of_every_zone_agrees_with_jiff() {
        let database = TimeZoneDatabase::bundled();
        for name in database.available() {
            let time_zone = database.get(name.as_str()).unwrap();
            let table = Periods::new(time_zone.clone());
            let edges = table
                .periods
                .windows(2)
                .flat_map(|pair| [pair[0].end - 1, pair[1].start]);
            let slots = (-1..=SLOTS as i64).map(|slot| (slot << SLOT_BITS) - 1);
            for second in edges.chain(slots) {
                let period = table.at(second);
                let offset = time_zone.to_offset(Timestamp::from_second(second).unwrap());
                assert_eq!(period.offset, offset.seconds().into(), "{name} at {second}");
                assert!(
                    (period.start..period.end).contains(&second),
                    "{name} at {second}"
                );
                // `first_unseen` looks back one period, so a repeated time must end within the next.
                let last_shown = period.end.saturating_add(period.offset);
                assert!(period.first_unseen <= last_shown, "{name} at {second}");
            }
        }
    }
}

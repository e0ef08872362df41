//! The cron firings in a stretch of time that was slept through.

use scheduling_time::{Cron, Timestamp, Zone};

const MAX_COUNTED: u64 = 10_000;

pub(crate) struct Missed {
    /// At least 1, and at most 10,000.
    pub(crate) count: u64,
    pub(crate) last: Timestamp,
}

/// The firings from `first_due`, which is one, to `now`. It takes bounded time.
pub(crate) fn missed_cron(
    cron: &Cron,
    zone: &Zone,
    first_due: Timestamp,
    now: Timestamp,
) -> Missed {
    let due_after = |instant| cron.next_after(instant, zone).filter(|next| *next <= now);
    let mut missed = Missed {
        count: 1,
        last: first_due,
    };
    while missed.count < MAX_COUNTED {
        let Some(last) = due_after(missed.last) else {
            return missed;
        };
        missed = Missed {
            count: missed.count + 1,
            last,
        };
    }
    // Bisect: no firing lies between `clear` and now.
    let mut clear = now.as_second();
    while missed.last.as_second() < clear {
        let middle = missed.last.as_second() + (clear - missed.last.as_second()) / 2;
        match Timestamp::from_second(middle).ok().and_then(due_after) {
            Some(later) => missed.last = later,
            None => clear = middle,
        }
    }
    missed
}

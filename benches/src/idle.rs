//! Jobs that are not due for hours: the cost of adding them, and of keeping them.

use std::thread::sleep;
use std::time::Duration;

use crate::process::{SECOND, resident_bytes, sleeps, wall_clock};
use crate::{Request, report, time_each};

/// The zone of the cron jobs.
pub const ZONE: &str = "Europe/Warsaw";

/// How many expressions the cron jobs share.
pub const EXPRESSIONS: usize = 240;

/// The name of job `id`, which every side keeps.
pub fn name(id: usize) -> String {
    format!("reminder-{id:07}")
}

/// The period, and the initial delay, of fixed-rate job `id`.
pub fn period(id: usize) -> Duration {
    Duration::from_secs(3600 + u64::from(crate::scramble(id) >> 20))
}

/// Expression `n`, which is not due for 6 hours or more. The first 28,800 all differ.
pub fn expression(n: usize) -> String {
    let hour = (wall_clock() / SECOND / 3600 + 9 + n as i64 % 8) % 24;
    let weekdays = ["*", "MON-FRI", "TUE,THU,SAT"][n % 3];
    format!("{} {} {hour} * * {weekdays}", n / 480 % 60, n / 8 % 60)
}

/// Takes an `add` or `wake-ups` measurement. `add_all` returns when the jobs' timers are set.
pub fn measure(request: &Request, add_all: impl FnOnce()) {
    const SETTLE: Duration = Duration::from_millis(200);
    const WATCH: Duration = Duration::from_secs(2);

    let empty = resident_bytes();
    time_each(request.size, add_all);
    sleep(SETTLE);
    report("bytes", (resident_bytes() - empty) / request.size as f64);
    if request.measure == "wake-ups" {
        let before = sleeps();
        sleep(WATCH);
        let of_other_threads = sleeps() - before - 1.0;
        report("wake-ups", of_other_threads / WATCH.as_secs_f64());
    }
}

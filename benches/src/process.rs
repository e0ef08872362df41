//! What Linux knows about this process, and its wall clock.

use std::time::{Duration, SystemTime};

/// Nanoseconds in a second.
pub const SECOND: i64 = 1_000_000_000;

/// Nanoseconds since 1970.
pub fn wall_clock() -> i64 {
    let since_1970 = SystemTime::UNIX_EPOCH.elapsed();
    since_1970.expect("the clock is past 1970").as_nanos() as i64
}

/// The time from now to an instant on the wall clock, or zero if that has passed.
pub fn until(instant: i64) -> Duration {
    Duration::from_nanos((instant - wall_clock()).max(0) as u64)
}

fn usage() -> libc::rusage {
    // SAFETY: zeroes are a valid `rusage`, and `getrusage` writes only to it.
    unsafe {
        let mut usage = std::mem::zeroed();
        assert_eq!(libc::getrusage(libc::RUSAGE_SELF, &mut usage), 0);
        usage
    }
}

/// User and system time of all threads.
pub(crate) fn cpu_time() -> Duration {
    let usage = usage();
    [usage.ru_utime, usage.ru_stime]
        .map(|time| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000))
        .iter()
        .sum()
}

/// How often any thread has gone to sleep.
pub(crate) fn sleeps() -> f64 {
    usage().ru_nvcsw as f64
}

/// Resident heap and stacks, without the program's code.
pub(crate) fn resident_bytes() -> f64 {
    let totals = std::fs::read_to_string("/proc/self/smaps_rollup").expect("this is Linux");
    let line = totals.lines().find(|line| line.starts_with("Anonymous:"));
    let kibibytes = line.and_then(|line| line.split_whitespace().nth(1)?.parse::<f64>().ok());
    kibibytes.expect("anonymous memory is listed") * 1024.0
}

/// Ends the process without draining queues or freeing jobs, which no row measures.
pub fn exit() -> ! {
    // SAFETY: `_exit` has no preconditions. Figures are whole lines, so they have been flushed.
    unsafe { libc::_exit(0) }
}

//! The lateness of one job that fires often.

use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use crate::process::{cpu_time, wall_clock};

/// No whole number of milliseconds, so that a timer that rounds to them shows its usual error.
pub const PERIOD: Duration = Duration::from_micros(5100);

/// When each run was due, and when it started.
static RUNS: Mutex<Vec<(i64, i64)>> = Mutex::new(Vec::new());

/// The job's body. `due` is on the wall clock.
pub fn tick(due: i64) {
    let started = wall_clock();
    RUNS.lock().expect("no run panics").push((due, started));
}

/// Watches the job, which has been added, for `firings` periods.
pub fn measure(firings: usize, period: Duration) {
    let replace_runs = |new| std::mem::replace(&mut *RUNS.lock().expect("no run panics"), new);
    thread::sleep(Duration::from_millis(100));
    replace_runs(Vec::with_capacity(firings * 2));
    let before = cpu_time();
    thread::sleep(period * firings as u32);
    let (cpu, runs) = (cpu_time() - before, replace_runs(Vec::new()));

    // A firing that was merged with another must not drop out: it counts until the next start.
    let period = period.as_nanos() as i64;
    let mut lateness = Vec::new();
    for &[(previous_due, previous_start), (due, start)] in runs.array_windows() {
        for merged in (previous_due + period..due - period / 2).step_by(period as usize) {
            let is_served = previous_start >= merged;
            lateness.push((if is_served { previous_start } else { start } - merged) as f64);
        }
        lateness.push((start - due) as f64);
    }
    crate::report_lateness(lateness, cpu);
}

//! The lateness of many jobs that are all due at each whole second.

use std::sync::OnceLock;
use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::sleep;

use crate::process::{SECOND, cpu_time, until, wall_clock};

/// The jobs' schedule.
pub const EVERY_SECOND: &str = "* * * * * *";

const SECONDS: i64 = 3;
const NOT_RUN: i64 = i64::MIN;

/// The seconds that are measured.
struct Window {
    first: i64,
    jobs: usize,
    /// By second, and then by job.
    lateness: Box<[AtomicI64]>,
}

static WINDOW: OnceLock<Window> = OnceLock::new();

/// The body of job `id`. `due` is on the wall clock.
pub fn fire(id: usize, due: i64) {
    let late = wall_clock() - due;
    let Some(window) = WINDOW.get() else { return };
    let second = due / SECOND - window.first;
    if (0..SECONDS).contains(&second) {
        let slot = &window.lateness[second as usize * window.jobs + id];
        if slot.swap(late, Relaxed) != NOT_RUN {
            eprintln!("job {id} ran twice for one firing");
            std::process::abort();
        }
    }
}

/// Watches `jobs` jobs, which have been added. Their next firing is the warm-up.
pub fn measure(jobs: usize) {
    let slots = 0..jobs * SECONDS as usize;
    let window = WINDOW.get_or_init(|| Window {
        lateness: slots.map(|_| AtomicI64::new(NOT_RUN)).collect(),
        first: wall_clock() / SECOND + 2,
        jobs,
    });
    let cpu_just_before = |second: i64| {
        sleep(until(second * SECOND - SECOND / 20));
        cpu_time()
    };
    let before = cpu_just_before(window.first);
    let cpu = cpu_just_before(window.first + SECONDS) - before;

    let slots = window.lateness.iter().map(|slot| slot.load(Relaxed));
    let lateness: Vec<f64> = slots
        .filter_map(|late| (late != NOT_RUN).then_some(late as f64))
        .collect();
    crate::report("lost", (window.lateness.len() - lateness.len()) as f64);
    crate::report_lateness(lateness, cpu);
}

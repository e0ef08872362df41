//! What our side and the peers share, so that both do equal work and are measured alike.
//!
//! A process takes one measurement, which its arguments name, and prints `<figure> <number>` lines.
//! It panics if work was lost or done twice. `java/` holds the same for the JVM.

pub mod crowd;
pub mod idle;
pub mod next_firing;
pub mod process;
pub mod tasks;
pub mod ticker;

use std::time::{Duration, Instant};

/// The measurement that a process was asked for.
#[derive(Debug)]
pub struct Request {
    /// What to measure.
    pub measure: String,
    /// How many tasks, jobs or calls.
    pub size: usize,
    /// Which kind of them; it may be empty.
    pub kind: String,
}

impl Request {
    /// Reads `<measure> <size> [kind]`.
    pub fn parse(mut arguments: impl Iterator<Item = String>) -> Self {
        const USAGE: &str = "expected <measure> <size> [kind]; `benches/run --list` shows them";
        let measure = arguments.next().expect(USAGE);
        let size = arguments.next().and_then(|size| size.parse().ok());
        Self {
            measure,
            size: size.expect(USAGE),
            kind: arguments.next().unwrap_or_default(),
        }
    }

    /// Refuses a request that this side has no code for.
    pub fn unknown(&self) -> ! {
        panic!("this side has no such measurement: {self:?}")
    }
}

/// Prints one figure.
pub fn report(figure: &str, value: f64) {
    println!("{figure} {value}");
}

/// Does `work` once, and reports its cost for each of `items`.
pub fn time_each<T>(items: usize, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    report("ns", nanos_each(start.elapsed(), items));
    result
}

/// Reports the cost for each of `items` in the median pass, after one pass to warm up.
pub fn time_passes(passes: usize, items: usize, mut pass: impl FnMut() -> Duration) {
    pass();
    let mut costs: Vec<f64> = (0..passes).map(|_| nanos_each(pass(), items)).collect();
    report("ns", percentile(&mut costs, 50));
}

/// How long `work` takes, without dropping its result.
pub fn elapsed<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    let _result = std::hint::black_box(work());
    start.elapsed()
}

fn nanos_each(time: Duration, items: usize) -> f64 {
    time.as_nanos() as f64 / items as f64
}

/// By nearest rank.
fn percentile(samples: &mut [f64], percent: usize) -> f64 {
    assert!(!samples.is_empty(), "nothing ran");
    samples.sort_by(f64::total_cmp);
    samples[(samples.len() * percent).div_ceil(100) - 1]
}

fn report_lateness(mut nanos: Vec<f64>, cpu: Duration) {
    report("p50", percentile(&mut nanos, 50));
    report("p99", percentile(&mut nanos, 99));
    report("cpu", nanos_each(cpu, nanos.len()));
}

/// A number that looks random, and is never 0.
pub fn scramble(seed: usize) -> u32 {
    ((seed as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32 | 1
}

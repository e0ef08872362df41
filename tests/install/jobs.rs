//! A library crate of jobs.

use scheduling::scheduled;

/// Says that it ran.
#[scheduled(fixed_rate = "1h")]
pub fn purge() {
    println!("purged");
}

//! What the process holds, as Linux tells it.

use std::fmt::{self, Display};
use std::fs;

use crate::ledger::LEDGER;

#[derive(Clone, Copy)]
pub(crate) struct Usage {
    resident_kib: usize,
    threads: usize,
    descriptors: usize,
}

impl Usage {
    pub(crate) fn now() -> Option<Self> {
        let status = fs::read_to_string("/proc/self/status").ok()?;
        let field = |name| {
            status
                .split_once(name)?
                .1
                .split_whitespace()
                .next()?
                .parse()
                .ok()
        };
        Some(Self {
            resident_kib: field("VmRSS:")?,
            threads: field("Threads:")?,
            descriptors: fs::read_dir("/proc/self/fd").ok()?.count(),
        })
    }
}

impl Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{:>7} KiB, {:>3} threads, {:>3} descriptors",
            self.resident_kib, self.threads, self.descriptors
        )
    }
}

/// The least of the last quarter may pass the most of the first half by a margin only. A leak
/// raises the floor, where a burst raises only the peak.
pub(crate) fn audit(samples: &[Usage]) {
    if samples.len() < 4 {
        return println!("memory, threads and descriptors were not checked: too few readings");
    }
    let (early, late) = (
        &samples[..samples.len() / 2],
        &samples[samples.len() * 3 / 4..],
    );
    let check = |what: &str, margin: usize, read: fn(&Usage) -> usize| {
        let before = early.iter().map(read).max().unwrap_or_default();
        let after = late.iter().map(read).min().unwrap_or_default();
        LEDGER.expect(after <= before + margin, || {
            format!("{what} grew from {before} to {after}")
        });
    };
    check("KiB of memory", 16 << 10, |usage| usage.resident_kib);
    // The threads for callbacks creep up with the worst burst so far, to 64 at most.
    check("threads", 64, |usage| usage.threads);
    check("descriptors", 4, |usage| usage.descriptors);
}

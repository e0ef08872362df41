//! Jobs that wait for a call, and whose turn it is.

use std::collections::BTreeSet;
use std::time::Duration;

use super::action::JobId;

/// Why a job needs a call, most urgent first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Lane {
    /// A write under our own lease.
    Renew,
    /// A read that a lease or a caller depends on.
    Recheck,
    /// A write that starts a run, or that a caller waits for.
    Claim,
    /// Any other write.
    Release,
    /// Any other read.
    Read,
}

impl Lane {
    const ALL: [Self; 5] = [
        Self::Renew,
        Self::Recheck,
        Self::Claim,
        Self::Release,
        Self::Read,
    ];

    pub(super) fn writes(self) -> bool {
        !matches!(self, Self::Recheck | Self::Read)
    }

    /// How long it gives way to more urgent lanes. None can starve.
    fn patience(self) -> Duration {
        Duration::from_millis(match self {
            Self::Renew | Self::Recheck => 0,
            Self::Claim => 50,
            Self::Release | Self::Read => 500,
        })
    }
}

/// Jobs on a ring, in the same order on every replica. Each replica goes round from a place of its
/// own, so in a burst they claim different jobs, and don't wait for each other's row locks.
#[derive(Default)]
pub(super) struct Ring {
    jobs: BTreeSet<(u64, JobId)>,
    place: (u64, JobId),
}

impl Ring {
    pub(super) fn starting_at(hash: u64) -> Self {
        Self {
            jobs: BTreeSet::new(),
            place: (hash, 0),
        }
    }

    pub(super) fn insert(&mut self, hash: u64, job: JobId) {
        self.jobs.insert((hash, job));
    }

    pub(super) fn remove(&mut self, hash: u64, job: JobId) {
        self.jobs.remove(&(hash, job));
    }

    pub(super) fn ids(&self) -> Vec<JobId> {
        self.jobs.iter().map(|(_, job)| *job).collect()
    }

    /// Goes on round the ring, past at most `most` jobs.
    pub(super) fn turn(&mut self, most: usize) -> Vec<JobId> {
        let from = (self.place.0, self.place.1 + 1);
        let ahead = self.jobs.range(from..).chain(self.jobs.range(..from));
        let passed: Vec<_> = ahead.take(most).copied().collect();
        self.place = passed.last().copied().unwrap_or(self.place);
        passed.into_iter().map(|(_, job)| job).collect()
    }
}

pub(super) struct Lanes {
    /// Each lane's jobs, and since when it has waited.
    lanes: [(Ring, Duration); 5],
}

impl Lanes {
    pub(super) fn new(seed: u64) -> Self {
        Self {
            lanes: Lane::ALL.map(|_| (Ring::starting_at(seed), Duration::ZERO)),
        }
    }

    pub(super) fn insert(&mut self, lane: Lane, hash: u64, job: JobId, now: Duration) {
        let (ring, since) = &mut self.lanes[lane as usize];
        if ring.jobs.is_empty() {
            *since = now;
        }
        ring.insert(hash, job);
    }

    pub(super) fn remove(&mut self, lane: Lane, hash: u64, job: JobId) {
        self.lanes[lane as usize].0.remove(hash, job);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.lanes.iter().all(|(ring, _)| ring.jobs.is_empty())
    }

    /// The lane whose turn it is, and a batch of its jobs, which the caller removes.
    pub(super) fn next_batch(
        &mut self,
        writes: bool,
        most: usize,
        now: Duration,
    ) -> Option<(Lane, Vec<JobId>)> {
        let open = Lane::ALL.into_iter().zip(&mut self.lanes);
        let open =
            open.filter(|(lane, (ring, _))| !ring.jobs.is_empty() && (writes || !lane.writes()));
        let (lane, (ring, since)) =
            open.min_by_key(|(lane, (_, since))| *since + lane.patience())?;
        *since = now;
        Some((lane, ring.turn(most)))
    }
}

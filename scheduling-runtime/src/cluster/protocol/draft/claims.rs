//! Taking, renewing and releasing the job's claim.

use std::time::Duration;

use scheduling_time::Timestamp;

use super::Draft;
use crate::cluster::protocol::job::Ending;
use crate::cluster::protocol::record::{Claim, Owed, PastRun, UNREQUESTED};
use crate::cluster::protocol::store_clock::Shift;
use crate::policy::{Misfire, OnCrash};
use crate::status::Outcome;

impl Draft<'_> {
    pub(super) fn lease_end(&self) -> Timestamp {
        self.here.time.latest().plus(self.here.lease)
    }

    /// Renews or releases our claim, or takes over a dead replica's in order to report it.
    pub(super) fn tend_claim(&mut self) {
        let ours = self.job.holds_claim();
        let Some(mut claim) = self.record.claim.take() else {
            return;
        };
        if !ours {
            if self.job.is_free() && self.reached(claim.lease_end.max(self.here.grace_end)) {
                if !claim.abandoned {
                    self.record.ended = claim.lease_end;
                }
                return self.put_claim(Claim {
                    abandoned: true,
                    ..claim
                });
            }
        } else if let Some(ending) = self.job.run.as_ref().and_then(|run| run.ending.as_ref()) {
            return self.release(&claim, ending);
        } else if self.reached(
            claim
                .lease_end
                .minus(self.here.lease / 3 * 2 + self.here.time.doubt),
        ) {
            claim.lease_end = self.lease_end();
            if self.job.run.is_none() {
                // It has not started yet, so what fell due meanwhile overlapped nothing.
                (claim.started, self.record.busy_from) = (self.now, self.now);
            }
        }
        self.record.claim = Some(claim);
    }

    fn release(&mut self, claim: &Claim, ending: &Ending) {
        let Ending::Ran {
            run,
            at,
            interrupted,
        } = ending
        else {
            return self.record.owed.insert(0, claim.run);
        };
        let (mut started, mut duration) = (run.started, run.duration);
        if !claim.abandoned {
            self.record.ended = self.here.time.at(*at).earliest.max(claim.run.due);
            started = self.record.ended.minus(duration).max(claim.run.due);
        }
        duration = Duration::from_micros(u64::try_from(duration.as_micros()).unwrap_or(u64::MAX));
        self.record.remember(PastRun {
            fence: self.record.fence,
            run: claim.run,
            started,
            duration,
            attempts: run.attempts,
            outcome: run.outcome,
            replica: claim.replica.clone(),
            error: run
                .error
                .as_deref()
                .map(|text| text[..text.floor_char_boundary(256)].into()),
        });
        let cut_short = claim.abandoned || (*interrupted && run.outcome == Outcome::Cancelled);
        if cut_short && self.job.spec.policy.on_crash == OnCrash::Rerun {
            self.record.owed.insert(
                0,
                Owed {
                    request: UNREQUESTED,
                    ..claim.run
                },
            );
        }
    }

    pub(super) fn claim_next(&mut self) {
        if self.record.claim.is_some() || !self.job.is_free() {
            return;
        }
        let paused = self.record.paused;
        let owed = self
            .record
            .owed
            .iter()
            .position(|run| !paused || run.request != UNREQUESTED);
        let (run, busy_from) = match owed {
            Some(place) => (self.record.owed.remove(place), self.now),
            None => {
                let Some(due) = self.take_firing() else {
                    return;
                };
                let backlog = self.job.spec.policy.misfire == Misfire::RunAll;
                (
                    Owed {
                        due,
                        request: UNREQUESTED,
                    },
                    if backlog { self.now } else { due },
                )
            }
        };
        self.record.busy_from = busy_from;
        self.put_claim(Claim {
            holder: self.job.holder,
            replica: self.here.replica.clone(),
            run,
            started: self.now,
            lease_end: self.now,
            abandoned: false,
        });
    }

    fn put_claim(&mut self, claim: Claim) {
        self.record.fence = self.record.fence.max(self.job.last_fence) + 1;
        let (holder, lease_end) = (self.job.holder, self.lease_end());
        self.record.claim = Some(Claim {
            holder,
            lease_end,
            ..claim
        });
    }
}

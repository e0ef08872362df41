//! What one job does next: act on its claim, and then read, write or wait.

use std::time::Duration;

use scheduling_time::Timestamp;

use super::action::{Action, Outlook, Skip};
use super::draft::{Draft, Here};
use super::job::{Ending, Job, Run};
use super::lanes::Lane;
use super::record::NEVER;
use super::request::Stage;
use super::store_clock::{NOTABLE_STEP, Shift};
use crate::report::event::SkipReason;

/// Another replica's run is looked at after this long, and then less and less often.
const FIRST_LOOK: Duration = Duration::from_secs(1);

/// What a job needs from the machine.
#[derive(Clone, Copy)]
pub(super) struct Need {
    pub(super) lane: Option<Lane>,
    /// When to ask again, whatever the store does.
    pub(super) wake: Timestamp,
}

pub(super) fn step(job: &mut Job, here: &Here<'_>, out: &mut Vec<Action>) -> Need {
    if !std::mem::replace(&mut job.told_outlook, true) && job.seen_at != NEVER {
        let outlook = outlook(job, here);
        out.push(Action::Outlook {
            job: job.name(),
            edition: job.spec.edition,
            outlook,
        });
    }
    let mut wake = guard_lease(job, here, out);
    if job.in_call {
        return Need { lane: None, wake };
    }
    let now = here.time.earliest;
    wake = wake.min(act_on_claim(job, here, out));
    let look_again = look_again(job, here);
    job.stale |= look_again <= now;
    if job.stale {
        let urgent = job.run.is_some() || !job.doubts.is_empty() || !job.requests.is_empty();
        return Need {
            lane: Some(if urgent { Lane::Recheck } else { Lane::Read }),
            wake,
        };
    }
    job.advance_requests(out);
    if job.unreadable.is_some() {
        return Need { lane: None, wake };
    }
    let draft = Draft::new(job, here);
    let wake = wake.min(look_again).min(draft.wake);
    if must_write(job, &draft) {
        let lane = match job.holds_claim() {
            true if !job.is_releasing() => Lane::Renew,
            _ if draft.record.claim.is_some() || !job.requests.is_empty() => Lane::Claim,
            _ => Lane::Release,
        };
        return Need {
            lane: Some(lane),
            wake,
        };
    }
    tell_if_spent(job, out);
    Need { lane: None, wake }
}

fn tell_if_spent(job: &mut Job, out: &mut Vec<Action>) {
    let record = &job.record;
    let idle = record.claim.is_none() && record.owed.is_empty() && job.run.is_none();
    let spent = record.is_spent() && (job.timetable.is_in_force(record) || job.is_replaced());
    if !idle || !spent || job.leaving || job.told_spent {
        return;
    }
    for first in job.timetable.new_instants(record) {
        let (count, reason) = (1, SkipReason::Stopped);
        out.push(Action::Skipped(
            job.name(),
            Skip {
                first,
                count,
                reason,
            },
        ));
    }
    job.told_spent = true;
    out.push(Action::Spent {
        job: job.name(),
        edition: job.spec.edition,
    });
}

/// A swap that got no answer may land at any time, until another swap takes its version.
pub(super) fn must_write(job: &Job, draft: &Draft<'_>) -> bool {
    (job.unsaved && !job.leaving) || !job.doubts.is_empty() || draft.record != job.record
}

/// Cancels our run if its claim is gone, or its lease is about to end.
fn guard_lease(job: &mut Job, here: &Here<'_>, out: &mut Vec<Action>) -> Timestamp {
    let holds_claim = job.holds_claim() && job.record.fence == job.last_fence;
    let Some(run) = &mut job.run else {
        return Timestamp::MAX;
    };
    if run.ending.is_some() && !holds_claim {
        job.run = None;
        return Timestamp::MAX;
    }
    if run.ending.is_some() || run.cancelled {
        return Timestamp::MAX;
    }
    let lease_end = job
        .record
        .claim
        .as_ref()
        .filter(|_| holds_claim)
        .map(|claim| claim.lease_end);
    let cancel_at = lease_end.map(|end| end.minus(here.lease / 6 + here.time.doubt));
    cancel_at
        .filter(|at| *at > here.time.earliest)
        .unwrap_or_else(|| {
            run.cancelled = true;
            out.push(Action::Cancel(job.spec.name.clone()));
            Timestamp::MAX
        })
}

/// Acts on a claim of ours that is new: starts its run, reports it, or hands it back.
fn act_on_claim(job: &mut Job, here: &Here<'_>, out: &mut Vec<Action>) -> Timestamp {
    let is_new = job.holds_claim() && job.record.fence > job.last_fence && job.run.is_none();
    let Some(claim) = job.record.claim.as_ref().filter(|_| is_new) else {
        return Timestamp::MAX;
    };
    let (due, request, fence) = (claim.run.due, claim.run.request, job.record.fence);
    let ending = if let Some(run) = job.abandoned_run() {
        out.push(Action::Abandoned(run.clone()));
        job.answer_run(request, &run, out);
        Some(Ending::Ran {
            run: Box::new(run),
            at: Duration::ZERO,
            interrupted: true,
        })
    } else if job.leaving {
        Some(Ending::Returned)
    } else if due > here.time.earliest && due.after(here.time.earliest) <= NOTABLE_STEP {
        // The answer showed the store's clock to be behind what we thought.
        return due;
    } else if claim.lease_end.after(here.time.latest()) < here.lease / 2 {
        // The answer came late. The lease is renewed first.
        return Timestamp::MAX;
    } else {
        out.push(Action::Start {
            job: job.name(),
            due,
            fence,
        });
        None
    };
    job.last_fence = fence;
    job.run = Some(Run {
        request,
        cancelled: false,
        ending,
    });
    guard_lease(job, here, out)
}

/// When to read the record again, to follow another replica's run, schedule or resume.
fn look_again(job: &Job, here: &Here<'_>) -> Timestamp {
    let (record, seen_at) = (&job.record, job.seen_at);
    if job.leaving || job.unreadable.is_some() {
        return Timestamp::MAX;
    }
    let in_force = job.timetable.is_in_force(record);
    let news = if !in_force {
        (!job.timetable.is_empty()).then(|| seen_at.plus(here.lease / 3))
    } else if record.paused {
        // The poll may take minutes to come round, and whoever resumes it may not run it.
        let firing = job.timetable.next_if_resumed(record, seen_at);
        firing.map(|due| due.max(seen_at.plus(FIRST_LOOK)))
    } else {
        None
    };
    let Some(claim) = record.claim.as_ref().filter(|_| !job.holds_claim()) else {
        return news.unwrap_or(Timestamp::MAX);
    };
    let awaited = job
        .requests
        .iter()
        .any(|request| request.stage == Stage::Promised);
    let pause = if awaited {
        FIRST_LOOK
    } else {
        seen_at.after(claim.started).max(FIRST_LOOK)
    };
    let firing = if in_force && !record.paused {
        job.timetable.next(record)
    } else {
        None
    };
    let moments = [
        news,
        Some(seen_at.plus(pause)),
        Some(claim.lease_end),
        firing,
    ];
    moments
        .into_iter()
        .flatten()
        .filter(|at| *at > seen_at)
        .min()
        .unwrap_or(Timestamp::MAX)
}

fn outlook(job: &Job, here: &Here<'_>) -> Outlook {
    let record = &job.record;
    if job.unreadable.is_some() || job.version == 0 {
        return Outlook {
            next: Vec::new(),
            late_from: Some(here.time.monotonic),
        };
    }
    if record.paused || !job.timetable.is_in_force(record) {
        return Outlook::default();
    }
    let next = job.timetable.next_of_each(record);
    let firing = next
        .iter()
        .flatten()
        .min()
        .map(|due| due.plus(job.spec.policy.jitter));
    let firing = firing.map(|start| start.max(job.held_until(here.time)));
    let first = firing
        .into_iter()
        .chain(record.owed.first().map(|run| run.due))
        .min();
    Outlook {
        next,
        late_from: first.map(|start| here.time.monotonic_at(start)),
    }
}

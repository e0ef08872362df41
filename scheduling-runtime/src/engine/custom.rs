//! Asks custom triggers, which are users' code, on threads that nothing else needs.

use std::sync::Arc;
use std::time::Duration;

use super::Engine;
use crate::clock::{Alarm, Urgency};
use crate::job::JobBody;
use crate::nanos;
use crate::pool::hooks::panic_of;
use crate::report::event::{Failure, Origin};
use crate::scheduler::{JobId, Question};
use crate::status::Outcome;
use crate::trigger::TriggerContext;

/// A custom trigger that failed is asked again after this long.
const ASK_AGAIN_AFTER: Duration = Duration::from_secs(60);

impl Engine {
    pub(super) fn ask_soon(
        self: &Arc<Self>,
        id: JobId,
        body: Arc<dyn JobBody>,
        question: Question,
    ) {
        let engine = Arc::clone(self);
        self.group
            .hooks
            .call_back("custom trigger", move || engine.ask(id, body, question));
    }

    fn ask(self: &Arc<Self>, id: JobId, body: Arc<dyn JobBody>, question: Question) {
        let mut board = self.board.lock();
        if self.is_stopping() || !board.scheduler.is_asking(id, &question) {
            return;
        }
        let last = board
            .entry_mut(id)
            .and_then(|entry| entry.activity.as_ref()?.last.clone());
        drop(board);
        let context = TriggerContext {
            now: self.group.clock.timestamp(),
            last_due: question.last_due.map(nanos::to_timestamp),
            last_start: last.as_ref().map(|last| nanos::to_timestamp(last.started)),
            last_end: last
                .as_ref()
                .map(|last| nanos::to_timestamp(last.started.saturating_add(last.duration))),
        };
        let mut next = None;
        let mut failure = panic_of(body.name(), || next = (question.trigger.0)(&context));
        if next.is_some() && next == context.last_due {
            let error =
                "its custom trigger gave the instant that has just fired; `None` ends a schedule"
                    .into();
            failure = Some(Failure {
                origin: Origin::Hook,
                name: Arc::clone(body.name()),
                outcome: Outcome::Failed,
                due: next,
                error,
            });
        }
        let Some(failure) = failure else {
            return self.change(|board, now, _| {
                board
                    .scheduler
                    .answer(id, &question, next.map(nanos::of_timestamp), now)
            });
        };
        self.group.hooks.report(failure);
        let (clock, engine) = (&self.group.clock, Arc::clone(self));
        let alarm = clock.alarm(clock.after(ASK_AGAIN_AFTER), Urgency::Exact, move || {
            engine.ask_soon(id, body, question)
        });
        alarm.into_iter().for_each(Alarm::keep);
    }
}

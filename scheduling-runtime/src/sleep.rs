//! Sleeping on the runtime's clock, with no tokio runtime.

use std::pin::Pin;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use crate::clock::{Alarm, Clock, Urgency};
use crate::nanos::Nanos;
use crate::pool::current::Rest;
use crate::pool::hooks::shielded;

/// Ends at a monotonic instant. While it is pending, its task lets virtual time move on.
pub(crate) struct Sleep {
    clock: Clock,
    until: Nanos,
    urgency: Urgency,
    alarm: Option<(Alarm, Waker)>,
}

impl Sleep {
    pub(crate) fn until(clock: &Clock, until: Nanos, urgency: Urgency) -> Self {
        Self {
            clock: clock.clone(),
            until,
            urgency,
            alarm: None,
        }
    }
}

impl Future for Sleep {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        if self.clock.mono() >= self.until {
            self.alarm = None;
            return Poll::Ready(());
        }
        if self
            .alarm
            .as_ref()
            .is_some_and(|(alarm, waker)| waker.will_wake(context.waker()) && alarm.is_set())
        {
            return Poll::Pending;
        }
        let (rest, waker) = (Rest::begin(), context.waker().clone());
        let alarm = self.clock.alarm(self.until, self.urgency, move || {
            drop(rest);
            shielded(|| waker.wake());
        });
        self.alarm = alarm.map(|alarm| (alarm, context.waker().clone()));
        if self.alarm.is_some() {
            return Poll::Pending;
        }
        // The runtime is gone, and this is a body that could not be stopped. Keep its loop from spinning.
        std::thread::sleep(Duration::from_millis(1));
        Poll::Ready(())
    }
}

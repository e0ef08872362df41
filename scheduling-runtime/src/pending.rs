//! The one way to wait: `.await` it, or `.wait()` for it.

use std::fmt;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};

use tokio::sync::oneshot;

use crate::pool::current;
use crate::sync::thread::{self, Thread};
use crate::threads;

/// An operation that has begun, and goes on whether or not this is kept.
///
/// `.await` it or, in code that is not async, [`wait`](Pending::wait) for it.
pub struct Pending<T>(Pin<Box<dyn Future<Output = T> + Send>>);

impl<T: Send + 'static> Pending<T> {
    pub(crate) fn new(future: impl Future<Output = T> + Send + 'static) -> Self {
        Self(Box::pin(future))
    }

    pub(crate) fn ready(value: T) -> Self {
        Self::new(std::future::ready(value))
    }

    /// Yields what is sent; or `if_dropped`, if nothing will be.
    pub(crate) fn channel(
        if_dropped: impl FnOnce() -> T + Send + 'static,
    ) -> (oneshot::Sender<T>, Self) {
        let (sender, receiver) = oneshot::channel();
        (
            sender,
            Self::new(async { receiver.await.unwrap_or_else(|_| if_dropped()) }),
        )
    }
}

impl<T: Send + 'static, E: From<std::io::Error> + Send + 'static> Pending<Result<T, E>> {
    /// Runs `future` on a thread and a tokio runtime that end with it.
    #[doc(hidden)]
    pub fn spawn(future: impl Future<Output = Result<T, E>> + Send + 'static) -> Self {
        let (sender, pending) =
            Self::channel(|| Err(std::io::Error::other("the operation panicked").into()));
        let run = move || {
            let runtime = tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .build();
            let _ = sender.send(
                runtime
                    .map_err(E::from)
                    .and_then(|runtime| runtime.block_on(future)),
            );
        };
        match threads::spawn(threads::named("scheduling-call"), run) {
            Ok(()) => pending,
            Err(error) => Self::ready(Err(error.into())),
        }
    }
}

impl<T> Pending<T> {
    /// Blocks this thread until the operation is done.
    pub fn wait(self) -> T {
        // A tokio task that has used up its budget would never see the answer.
        block_on(tokio::task::coop::unconstrained(self))
    }
}

impl<T> Future for Pending<T> {
    type Output = T;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<T> {
        self.0.as_mut().poll(context)
    }
}

impl<T> fmt::Debug for Pending<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pending").finish_non_exhaustive()
    }
}

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

pub(crate) fn block_on<T>(future: impl Future<Output = T>) -> T {
    let mut future = pin!(future);
    let waker = Waker::from(Arc::new(Unpark(thread::current())));
    loop {
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(value) => return value,
            Poll::Pending => current::park(),
        }
    }
}

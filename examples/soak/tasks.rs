//! Random tasks, and the random ways in which callers treat their handles.

use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use fastrand::Rng;
use scheduling::{BoxError, Outcome, Runtime, TaskError, TaskHandle, async_task};

use crate::ledger::{Attempt, Terms, Ticket};

pub(crate) const POOLS: [&str; 4] = ["north", "east", "south", "west"];

/// The message of every panic and error that is meant.
pub(crate) const MEANT: &str = "as planned";

const DEEPEST: u8 = 4;

type Handle = TaskHandle<Result<u64, BoxError>>;

#[derive(Clone)]
pub(crate) struct Body {
    app: Runtime,
    ticket: Arc<Ticket>,
    seed: u64,
    depth: u8,
}

#[async_task(pool = "north", retries = 2, backoff = "1ms")]
fn retried(body: Body) -> Result<u64, BoxError> {
    body.block()
}

#[async_task(pool = "east", retries = 2, backoff = "1ms")]
async fn retried_async(body: Body) -> Result<u64, BoxError> {
    body.run().await
}

#[async_task(pool = "south", timeout = "1ms", retries = 1, backoff = "1ms")]
fn timed(body: Body) -> Result<u64, BoxError> {
    body.block()
}

#[async_task(pool = "west", timeout = "1ms", retries = 1, backoff = "1ms")]
async fn timed_async(body: Body) -> Result<u64, BoxError> {
    body.run().await
}

impl Body {
    pub(crate) fn new(app: &Runtime, ticket: &Arc<Ticket>, rng: &mut Rng, depth: u8) -> Self {
        Self {
            app: app.clone(),
            ticket: Arc::clone(ticket),
            seed: rng.u64(..),
            depth,
        }
    }

    pub(crate) fn block(self) -> Result<u64, BoxError> {
        let (attempt, mut rng) = (self.ticket.begin(), Rng::with_seed(self.seed));
        match rng.u16(..2000) {
            0 => std::thread::sleep(Duration::from_millis(2)),
            1..60 if self.depth < DEEPEST => {
                for (ticket, handle) in self.children(&mut rng) {
                    collect(&ticket, handle.wait());
                }
            }
            _ => {}
        }
        self.end(attempt, &mut rng)
    }

    pub(crate) async fn run(self) -> Result<u64, BoxError> {
        let (attempt, mut rng) = (self.ticket.begin(), Rng::with_seed(self.seed));
        match rng.u16(..2000) {
            0 => tokio::time::sleep(Duration::from_millis(2)).await,
            1..60 if self.depth < DEEPEST => {
                for (ticket, handle) in self.children(&mut rng) {
                    Collector(ticket, Some(handle)).finish().await;
                }
            }
            60..200 => tokio::task::yield_now().await,
            200..220 => tokio::spawn(async {}).await?,
            _ => {}
        }
        self.end(attempt, &mut rng)
    }

    /// Each is submitted when it is asked for.
    fn children(&self, rng: &mut Rng) -> impl Iterator<Item = (Arc<Ticket>, Handle)> {
        (0..rng.u8(1..6)).map(move |_| submit(&self.app, rng, Terms::default(), self.depth + 1))
    }

    fn end(&self, attempt: Attempt<'_>, rng: &mut Rng) -> Result<u64, BoxError> {
        match rng.u8(..100) {
            0 => {
                attempt.end(Outcome::Panicked);
                std::panic::panic_any(MEANT)
            }
            1..3 => {
                attempt.end(Outcome::Failed);
                Err(MEANT.into())
            }
            _ => {
                attempt.end(Outcome::Succeeded);
                Ok(self.ticket.number)
            }
        }
    }
}

/// Awaits a child. If its parent is stopped meanwhile, a callback takes over.
struct Collector(Arc<Ticket>, Option<Handle>);

impl Collector {
    async fn finish(mut self) {
        let poll = |context: &mut std::task::Context<'_>| match &mut self.1 {
            Some(handle) => std::pin::Pin::new(handle).poll(context),
            None => Poll::Pending,
        };
        let result = std::future::poll_fn(poll).await;
        self.1 = None;
        collect(&self.0, result);
    }
}

impl Drop for Collector {
    fn drop(&mut self) {
        if let Some(handle) = self.1.take() {
            collect_later(Arc::clone(&self.0), handle);
        }
    }
}

pub(crate) fn any_pool(rng: &mut Rng) -> &'static str {
    POOLS[rng.usize(..POOLS.len())]
}

fn submit(app: &Runtime, rng: &mut Rng, mut terms: Terms, depth: u8) -> (Arc<Ticket>, Handle) {
    // With the handle gone, the books could not know of a timeout.
    let kind = rng.u8(if terms.is_uncollected { 2 } else { 0 }..12);
    (terms.retries, terms.has_timeout) = match kind {
        0..2 => (1, true),
        2..4 => (2, false),
        _ => (0, false),
    };
    let ticket = Ticket::new(terms);
    let body = Body::new(app, &ticket, rng, depth);
    let mut pool = || app.pool(any_pool(rng)).unwrap();
    let handle = match kind {
        0 => timed(body),
        1 => timed_async(body),
        2 => retried(body),
        3 => retried_async(body),
        4..8 => pool().try_spawn_blocking(|| body.block()),
        _ => pool().try_spawn(body.run()),
    };
    (ticket, handle)
}

pub(crate) fn call(app: &Runtime, rng: &mut Rng) {
    let treatment = rng.u8(..100);
    let terms = Terms {
        is_cancelled: treatment < 5,
        is_uncollected: treatment >= 60,
        ..Terms::default()
    };
    let (ticket, handle) = submit(app, rng, terms, 0);
    if terms.is_cancelled {
        handle.cancel();
    }
    match treatment {
        0 | 5..8 => collect(&ticket, handle.wait()),
        ..60 => collect_later(ticket, handle),
        _ => {}
    }
}

fn collect_later(ticket: Arc<Ticket>, handle: Handle) {
    handle.on_complete(move |result| collect(&ticket, result));
}

fn collect(ticket: &Ticket, result: Result<Result<u64, BoxError>, TaskError>) {
    ticket.tell(match result {
        Ok(Ok(number)) if number == ticket.number => Outcome::Succeeded,
        Ok(Err(_)) => Outcome::Failed,
        Err(TaskError::Panicked(_)) => Outcome::Panicked,
        Err(TaskError::TimedOut) => Outcome::TimedOut,
        Err(TaskError::Cancelled) => Outcome::Cancelled,
        Err(TaskError::Rejected { .. }) => Outcome::Rejected,
        other => return ticket.expect(false, &format!("ended as {other:?}")),
    });
}

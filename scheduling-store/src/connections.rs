//! Lends a driver one connection for each call.
//!
//! A call owns its connection, and gives it back only after a whole answer. So an error or a
//! dropped future closes it, which ends whatever it had begun, and a hung connection is never used
//! again. (A `sqlx` pool would instead wait on it, and adds a round trip or two to every call.)

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use scheduling_runtime::BoxError;
use scheduling_runtime::store::{Answer, Record, Store, StoreFuture, Swap};
use tokio::runtime::{self, Handle};
use tokio::sync::Semaphore;

/// Servers and firewalls drop idle connections, some without a word.
const MAX_IDLE: Duration = Duration::from_secs(30);

/// A longer batch is sent in parts, to stay under MySQL's packet limit even as hexadecimal.
const MAX_REQUEST_BYTES: usize = 768 * 1024;

/// Speaks to one kind of database. `read` and `swap` are those of [`Store`].
pub(crate) trait Driver: Send + Sync + 'static {
    type Connection: Send;

    const MAX_CONNECTIONS: usize = 4;

    fn open(&self) -> impl Future<Output = Result<Self::Connection, BoxError>> + Send;

    fn read(
        connection: &mut Self::Connection,
        app: &str,
        keys: &[String],
    ) -> impl Future<Output = Result<Answer<Vec<Option<Record>>>, BoxError>> + Send;

    /// `swaps` is not empty.
    fn swap(
        connection: &mut Self::Connection,
        app: &str,
        swaps: &[Swap],
    ) -> impl Future<Output = Result<Answer<Vec<bool>>, BoxError>> + Send;
}

pub(crate) struct Connections<D: Driver> {
    driver: D,
    turns: Semaphore,
    idle: Mutex<Vec<Idle<D::Connection>>>,
}

struct Idle<C> {
    connection: C,
    since: Instant,
    /// A socket works only while the runtime that opened it is running.
    runtime: runtime::Id,
}

impl<D: Driver> Connections<D> {
    pub(crate) fn new(driver: D) -> Self {
        Self {
            driver,
            turns: Semaphore::new(D::MAX_CONNECTIONS),
            idle: Mutex::default(),
        }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Idle<D::Connection>>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn take(&self) -> Result<Loan<'_, D>, BoxError> {
        let runtime = Handle::try_current()?.id();
        let turn = self.turns.acquire().await?;
        let kept = {
            let mut idle = self.idle();
            idle.retain(|idle| idle.runtime == runtime && idle.since.elapsed() < MAX_IDLE);
            idle.pop()
        };
        let connection = match kept {
            Some(idle) => idle.connection,
            None => self.driver.open().await?,
        };
        Ok(Loan {
            connection,
            runtime,
            suspicion: Suspicion(self),
            _turn: turn,
        })
    }
}

struct Loan<'a, D: Driver> {
    connection: D::Connection,
    runtime: runtime::Id,
    suspicion: Suspicion<'a, D>,
    _turn: tokio::sync::SemaphorePermit<'a>,
}

impl<D: Driver> Loan<'_, D> {
    fn give_back(self) {
        let idle = Idle {
            connection: self.connection,
            since: Instant::now(),
            runtime: self.runtime,
        };
        self.suspicion.0.idle().push(idle);
        std::mem::forget(self.suspicion);
    }
}

/// What broke one connection has most likely broken the idle ones, so dropping this closes them.
struct Suspicion<'a, D: Driver>(&'a Connections<D>);

impl<D: Driver> Drop for Suspicion<'_, D> {
    fn drop(&mut self) {
        self.0.idle().clear();
    }
}

impl<D: Driver> Store for Connections<D> {
    fn read<'a>(
        &'a self,
        app: &'a str,
        keys: &'a [String],
    ) -> StoreFuture<'a, Vec<Option<Record>>> {
        Box::pin(async move {
            let mut loan = self.take().await?;
            let answer = D::read(&mut loan.connection, app, keys).await?;
            loan.give_back();
            Ok(answer)
        })
    }

    fn swap<'a>(&'a self, app: &'a str, swaps: &'a [Swap]) -> StoreFuture<'a, Vec<bool>> {
        Box::pin(async move {
            let mut items = Vec::with_capacity(swaps.len());
            if swaps.is_empty() {
                return Ok(Answer {
                    now: self.read(app, &[]).await?.now,
                    items,
                });
            }
            let mut loan = self.take().await?;
            loop {
                let part = first_part(app, &swaps[items.len()..]);
                let answer = D::swap(&mut loan.connection, app, part).await?;
                if answer.items.len() != part.len() {
                    return Err("the database did not answer for every record".into());
                }
                items.extend(answer.items);
                if items.len() == swaps.len() {
                    loan.give_back();
                    return Ok(Answer {
                        now: answer.now,
                        items,
                    });
                }
            }
        })
    }
}

/// As many swaps as fit in one request, and at least one.
fn first_part<'a>(app: &str, swaps: &'a [Swap]) -> &'a [Swap] {
    let mut bytes = 0;
    let fitting = swaps.iter().take_while(|swap| {
        bytes += app.len() + swap.key.len() + swap.data.len();
        bytes <= MAX_REQUEST_BYTES
    });
    &swaps[..fitting.count().max(1)]
}

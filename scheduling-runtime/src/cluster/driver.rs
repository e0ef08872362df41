//! Feeds the protocol with time, the store's answers and the engine's news.
//!
//! The machine has a thread to itself, and each call on the store is a task on another pool. So a
//! store that hangs or blocks delays no lease's end, and the engine only ever posts to a queue.

use std::collections::HashMap;
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::task::Poll;
use std::time::Duration;

use scheduling_time::Timestamp;
use tokio::sync::{mpsc, oneshot};

use super::errand;
use super::protocol::{Action, Call, CallId, Command, Machine, Reply, Settings, Spec, Ticket};
use crate::clock::{Clock, Urgency};
use crate::error::{BoxError, Error, TaskError};
use crate::nanos::{self, NEVER};
use crate::pool::Pool;
use crate::pool::group::Group;
use crate::pool::settings::PoolConfig;
use crate::report::event::{Failure, Origin};
use crate::sleep::Sleep;
use crate::status::{Outcome, RunRecord};
use crate::store::Store;
use crate::sync::Mutex;
use crate::threads;

/// Leases are looked at again after this many inputs.
const INPUTS_PER_TURN: usize = 1024;

/// Above the calls that the machine has in flight, so that one which blocks holds up no other.
const STORE_THREADS: usize = 8;

/// What the protocol needs of the engine.
pub(crate) trait Host: Send + 'static {
    /// Queues claimed runs, and gives back the jobs of those that it no longer takes.
    fn start(&self, claims: Vec<(Arc<str>, Timestamp, u64)>) -> Vec<Arc<str>>;

    /// Fills in the pool of a run that was read from a record.
    fn name_pool(&self, run: &mut RunRecord);

    /// Carries out an action that is no call, start or answer.
    fn act(&self, action: Action);
}

/// Whoever waits for a command.
pub(crate) struct Caller {
    pub(crate) accepted: Option<oneshot::Sender<Result<(), Error>>>,
    pub(crate) ended: Option<oneshot::Sender<Result<RunRecord, Error>>>,
}

pub(crate) enum Input {
    Define(Spec),
    Remove(Arc<str>),
    Command(Arc<str>, Command, Caller),
    /// `None` for a run that never began.
    Ended(Arc<str>, Option<RunRecord>),
    Answered(CallId, Result<Reply, BoxError>),
    Stop,
    /// Ends the driver with no word to the store.
    Crash,
}

/// The way in to a running driver.
#[derive(Clone)]
pub(crate) struct Mailbox {
    clock: Clock,
    inputs: mpsc::UnboundedSender<(Input, Duration)>,
    state: Arc<State>,
}

#[derive(Default)]
struct State {
    store_error: Mutex<Option<String>>,
    has_ended: AtomicBool,
}

impl Mailbox {
    /// Once the driver has ended, an input is dropped, which its caller sees as a shutdown.
    pub(crate) fn post(&self, input: Input) {
        let _ = self.inputs.send((input, self.now()));
    }

    pub(crate) fn store_error(&self) -> Option<String> {
        self.state.store_error.lock().clone()
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.state.has_ended.load(SeqCst)
    }

    fn now(&self) -> Duration {
        nanos::to_duration(self.clock.mono())
    }

    fn sleep(&self, until: Option<Duration>, urgency: Urgency) -> Sleep {
        Sleep::until(
            &self.clock,
            until.map_or(NEVER, nanos::of_duration),
            urgency,
        )
    }
}

struct Driver<H> {
    machine: Machine,
    host: H,
    mailbox: Mailbox,
    app: Arc<str>,
    store: Arc<dyn Store>,
    store_pool: Arc<Pool>,
    callers: HashMap<Ticket, Caller>,
    last_ticket: Ticket,
}

/// Starts a driver, which ends after [`Input::Stop`] or with the group.
pub(crate) fn start(
    group: &Arc<Group>,
    settings: Settings,
    store: Arc<dyn Store>,
    host: impl Host,
) -> Mailbox {
    let (inputs, receiver) = mpsc::unbounded_channel();
    let mailbox = Mailbox {
        clock: group.clock.clone(),
        inputs,
        state: Arc::default(),
    };
    let driver = Driver {
        app: Arc::clone(&settings.app),
        machine: Machine::new(settings),
        host,
        mailbox: mailbox.clone(),
        store,
        store_pool: group.add_internal(
            "scheduling-store",
            PoolConfig::new().max_size(STORE_THREADS),
        ),
        callers: HashMap::new(),
        last_ticket: 0,
    };
    let (state, reporter) = (Arc::clone(&mailbox.state), Arc::downgrade(group));
    let app = Arc::clone(&driver.app);
    let pool = group.add_internal("scheduling-cluster", PoolConfig::new().max_size(1));
    errand::spawn(
        &pool,
        "the cluster protocol",
        driver.run(receiver),
        move |end| {
            state.has_ended.store(true, SeqCst);
            if let Some(error) = end.err().filter(|error| *error != TaskError::ShutDown) {
                let error = format!("no cluster job will run on this replica: {error}");
                *state.store_error.lock() = Some(error.clone());
                reporter
                    .upgrade()
                    .inspect(|group| group.hooks.report(store_failure(app, error.into())));
            }
        },
    );
    mailbox
}

pub(crate) fn store_failure(app: Arc<str>, error: BoxError) -> Failure {
    Failure {
        origin: Origin::Store,
        name: app,
        outcome: Outcome::Failed,
        due: None,
        error,
    }
}

impl<H: Host> Driver<H> {
    async fn run(mut self, mut receiver: mpsc::UnboundedReceiver<(Input, Duration)>) {
        let mut inputs = Vec::new();
        while !self.machine.is_done() {
            let mut wake = self.mailbox.sleep(self.machine.next_wake(), Urgency::Exact);
            let mut idle_poll = self
                .mailbox
                .sleep(self.machine.next_idle_poll(), Urgency::Lazy);
            poll_fn(|context| {
                let ready = receiver
                    .poll_recv_many(context, &mut inputs, INPUTS_PER_TURN)
                    .is_ready()
                    || Pin::new(&mut wake).poll(context).is_ready()
                    || Pin::new(&mut idle_poll).poll(context).is_ready();
                if ready {
                    Poll::Ready(())
                } else {
                    Poll::Pending
                }
            })
            .await;
            drop((wake, idle_poll));
            // No subscriber or destructor of the user's may hold up a lease.
            if !threads::keeps_time() {
                threads::start_keeping_time();
            }
            for (input, at) in inputs.drain(..) {
                match input {
                    Input::Define(spec) => self.machine.define(spec, at, self.mailbox.now()),
                    Input::Remove(job) => self.machine.remove(&job, self.mailbox.now()),
                    Input::Command(job, command, caller) => self.command(&job, command, caller),
                    Input::Ended(job, run) => self.machine.ended(&job, run, at, self.mailbox.now()),
                    Input::Answered(call, reply) => {
                        self.machine.answered(call, reply, at, self.mailbox.now())
                    }
                    Input::Stop => self.machine.stop(self.mailbox.now()),
                    Input::Crash => return,
                }
            }
            self.act();
        }
    }

    fn command(&mut self, job: &str, command: Command, caller: Caller) {
        self.last_ticket += 1;
        self.callers.insert(self.last_ticket, caller);
        self.machine
            .command(job, command, self.last_ticket, self.mailbox.now());
    }

    fn act(&mut self) {
        let actions = self.machine.poll(self.mailbox.now());
        *self.mailbox.state.store_error.lock() = self.machine.store_error().map(str::to_owned);
        let (mut claims, mut rest) = (Vec::new(), Vec::new());
        for action in actions {
            match action {
                Action::Call(id, call) => self.call(id, call),
                Action::Start { job, due, fence } => claims.push((job, due, fence)),
                // History stays in order only if earlier runs are in it before the next can end.
                Action::RanElsewhere(_) | Action::Abandoned(_) => self.host.act(action),
                _ => rest.push(action),
            }
        }
        if !claims.is_empty() {
            self.host
                .start(claims)
                .into_iter()
                .for_each(|job| self.mailbox.post(Input::Ended(job, None)));
        }
        for action in rest {
            match action {
                Action::Accepted(ticket) => self.accept(ticket),
                Action::Answer(ticket, answer) => self.answer(ticket, answer),
                _ => self.host.act(action),
            }
        }
    }

    fn accept(&mut self, ticket: Ticket) {
        if let Some(accepted) = self
            .callers
            .get_mut(&ticket)
            .and_then(|caller| caller.accepted.take())
        {
            let _ = accepted.send(Ok(()));
        }
    }

    fn answer(&mut self, ticket: Ticket, answer: Result<Option<RunRecord>, Error>) {
        let Some(Caller { accepted, ended }) = self.callers.remove(&ticket) else {
            return;
        };
        if let Some(accepted) = accepted {
            let _ = accepted.send(answer.as_ref().map(drop).map_err(Error::clone));
        }
        if let Some((ended, mut answer)) = ended.zip(answer.transpose()) {
            answer.iter_mut().for_each(|run| self.host.name_pool(run));
            let _ = ended.send(answer);
        }
    }

    fn call(&self, id: CallId, call: Call) {
        let (app, store, mailbox) = (
            Arc::clone(&self.app),
            Arc::clone(&self.store),
            self.mailbox.clone(),
        );
        let deadline = mailbox.now() + self.machine.call_timeout();
        let mut timeout = mailbox.sleep(Some(deadline), Urgency::Exact);
        // The machine times the call out by itself. This only lets go of the connection.
        let attempt = async move {
            let mut reply = pin!(async {
                match &call {
                    Call::Read(keys) => store.read(&app, keys).await.map(Reply::Read),
                    Call::Swap(swaps) => store.swap(&app, swaps).await.map(Reply::Swap),
                }
            });
            poll_fn(|context| match Pin::new(&mut timeout).poll(context) {
                Poll::Ready(()) => Poll::Ready(None),
                Poll::Pending => reply.as_mut().poll(context).map(Some),
            })
            .await
        };
        errand::spawn(
            &self.store_pool,
            "a call on the store",
            attempt,
            move |end| {
                if let Some(reply) = end.unwrap_or_else(|error| Some(Err(error.into()))) {
                    mailbox.post(Input::Answered(id, reply));
                }
            },
        );
    }
}

//! The errors that calls return.

use std::fmt;

use crate::status::Outcome;

/// Any error that a job can return.
pub type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// Why the runtime refused a call. One from `start` or `reload` lists every mistake.
#[derive(Clone, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    mistakes: Vec<String>,
}

/// The kind of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A mistake in an attribute, the builder, config or an argument.
    Invalid,
    /// Another runtime is running in this process.
    AlreadyStarted,
    /// Another job has this name.
    NameTaken,
    /// The job has finished, was cancelled, or is switched off.
    Gone,
    /// The job is running, and its overlap policy allows no other run.
    AlreadyRunning,
    /// The runtime is shutting down, or has.
    ShutDown,
    /// The store failed, or did not answer.
    Store,
    /// The system refused a thread or a file descriptor.
    Exhausted,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, cause: impl Into<String>) -> Self {
        Self {
            kind,
            mistakes: vec![cause.into()],
        }
    }

    /// Fails if there is any mistake.
    pub(crate) fn check(mistakes: Vec<String>) -> Result<(), Self> {
        if mistakes.is_empty() {
            Ok(())
        } else {
            Err(Self {
                kind: ErrorKind::Invalid,
                mistakes,
            })
        }
    }

    pub(crate) fn shut_down() -> Self {
        Self::new(ErrorKind::ShutDown, "the runtime has shut down")
    }

    /// What kind of error this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let [only] = &self.mistakes[..] {
            return f.write_str(only);
        }
        write!(f, "{} mistakes:", self.mistakes.len())?;
        self.mistakes
            .iter()
            .try_for_each(|mistake| write!(f, "\n- {}", mistake.replace('\n', "\n  ")))
    }
}

/// The same as `Display`, since this is what `main` prints when it returns the error.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// Why a task gave no value.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TaskError {
    /// The body panicked, with this message.
    Panicked(String),
    /// There was no room in its pool.
    Rejected {
        /// The pool's name.
        pool: String,
    },
    /// `cancel()` was called.
    Cancelled,
    /// Its last attempt outlasted its `timeout`.
    TimedOut,
    /// It was called while no runtime had been started.
    NotStarted,
    /// It was called after shutdown, or had not ended within `shutdown_timeout`.
    ShutDown,
    /// The system refused the thread or file descriptor that it needed, with this cause.
    Exhausted(String),
}

impl fmt::Display for TaskError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Panicked(message) => write!(f, "panicked: {message}"),
            Self::Rejected { pool } => write!(f, "rejected: pool `{pool}` is full"),
            Self::Cancelled => f.write_str("cancelled"),
            Self::TimedOut => f.write_str("timed out"),
            Self::NotStarted => f.write_str(
                "not started: call `runtime::start()` first (on a test's other threads, `app.enter()`)",
            ),
            Self::ShutDown => f.write_str("stopped by shutdown"),
            Self::Exhausted(cause) => write!(f, "could not run: {cause}"),
        }
    }
}

impl std::error::Error for TaskError {}

impl TaskError {
    pub(crate) fn outcome(&self) -> Outcome {
        match self {
            Self::Panicked(_) => Outcome::Panicked,
            Self::TimedOut => Outcome::TimedOut,
            Self::Cancelled | Self::ShutDown => Outcome::Cancelled,
            Self::Rejected { .. } | Self::NotStarted | Self::Exhausted(_) => Outcome::Rejected,
        }
    }
}

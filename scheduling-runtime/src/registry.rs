//! What the attributes declare: plain data that the linker collects.
//!
//! Every value is kept as it was written, since a `${KEY:default}` is only known at start.

use std::any::{TypeId, type_name};
use std::pin::Pin;
use std::sync::OnceLock;

use crate::context::JobContext;
use crate::error::BoxError;

/// An attribute's keys and their values, such as `("retries", "3")`.
pub type Keys = &'static [(&'static str, &'static str)];

/// Where an attribute stands in the user's source.
#[derive(Clone, Copy, Debug)]
pub struct Source {
    /// As from `file!()`.
    pub file: &'static str,
    /// As from `line!()`.
    pub line: u32,
}

impl std::fmt::Display for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// One function under `#[scheduled]`.
pub struct DeclaredJob {
    /// The function's name, or `type_method`. A `name` in `keys` overrides it.
    pub default_name: &'static str,
    /// Where it was declared.
    pub source: Source,
    /// One entry per attribute that holds any of `cron`, `zone`, `fixed_rate`, `fixed_delay`
    /// and `initial_delay`.
    pub triggers: &'static [Keys],
    /// All other keys, merged over the attributes.
    pub keys: Keys,
    /// The state that its parameters ask for.
    pub needs: &'static [fn() -> Option<StateNeed>],
    /// Calls the function.
    pub body: DeclaredBody,
}

/// One attempt of an async job.
pub type JobFuture = Pin<Box<dyn Future<Output = Result<(), BoxError>> + Send>>;

/// How to call a declared job.
#[derive(Clone, Copy)]
pub enum DeclaredBody {
    /// A `fn`.
    Blocking(fn(JobContext) -> Result<(), BoxError>),
    /// An `async fn`.
    Async(fn(JobContext) -> JobFuture),
}

/// A type that must have been given to `builder.state`, by itself or in an `Arc`.
#[derive(Clone, Copy, Debug)]
pub struct StateNeed {
    pub(crate) name: &'static str,
    pub(crate) plain: TypeId,
    pub(crate) in_arc: TypeId,
}

impl StateNeed {
    /// The need for a `T`.
    pub fn of<T: 'static>() -> Self {
        let in_arc = TypeId::of::<std::sync::Arc<T>>();
        Self {
            name: type_name::<T>(),
            plain: TypeId::of::<T>(),
            in_arc,
        }
    }
}

/// One function under `#[async_task]`. It lives in a `static`, named by a [`DeclaredTask`].
pub struct TaskSite {
    pub(crate) name: &'static str,
    pub(crate) source: Source,
    pub(crate) keys: Keys,
    index: OnceLock<Option<usize>>,
}

impl TaskSite {
    /// `keys` holds any of `pool`, `timeout`, `retries` and `backoff`.
    pub const fn new(name: &'static str, source: Source, keys: Keys) -> Self {
        Self {
            name,
            source,
            keys,
            index: OnceLock::new(),
        }
    }

    /// Its place in [`task_sites`].
    #[inline]
    pub(crate) fn index(&self) -> Option<usize> {
        *self
            .index
            .get_or_init(|| task_sites().position(|site| std::ptr::eq(site, self)))
    }
}

/// Registers a [`TaskSite`].
pub struct DeclaredTask(pub &'static TaskSite);

inventory::collect!(DeclaredJob);
inventory::collect!(DeclaredTask);

pub(crate) fn declared_jobs() -> impl Iterator<Item = &'static DeclaredJob> {
    inventory::iter::<DeclaredJob>.into_iter()
}

pub(crate) fn task_sites() -> impl Iterator<Item = &'static TaskSite> {
    inventory::iter::<DeclaredTask>
        .into_iter()
        .map(|task| task.0)
}

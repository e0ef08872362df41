//! A pool's settings.

use std::time::Duration;

/// When a pool runs more tasks at once than its `core_size`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Growth {
    /// Grow to `max_size` first, then queue.
    #[default]
    Eager,
    /// Queue first, and grow only while the queue is full. This is Spring's order.
    WhenQueueFull,
}

/// What a full pool does with one more task.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WhenFull {
    /// The task's handle resolves as rejected.
    #[default]
    Reject,
    /// The caller's thread blocks until there is room.
    Wait,
    /// The task runs on the caller's thread, before the call returns.
    CallerRuns,
    /// The task that has waited longest resolves as rejected, and the new one is queued.
    DiscardOldest,
}

/// How a pool's threads compete for the CPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Priority {
    /// Like any other thread.
    #[default]
    Normal,
    /// They yield to other threads. This has an effect on Linux only.
    Low,
}

/// The settings of one pool, for `builder.pool`.
///
/// ```
/// use scheduling::{PoolConfig, runtime};
///
/// let builder = runtime::builder().pool("reports", PoolConfig::new().max_size(4).queue_capacity(100));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct PoolConfig {
    pub(crate) max_size: usize,
    pub(crate) core_size: usize,
    pub(crate) keep_alive: Duration,
    pub(crate) growth: Growth,
    pub(crate) queue_capacity: usize,
    pub(crate) when_full: WhenFull,
    pub(crate) thread_name_prefix: Option<String>,
    pub(crate) stack_size: Option<usize>,
    pub(crate) priority: Priority,
}

const MAX_SIZE: usize = 100_000_000;
const STACK_SIZES: std::ops::RangeInclusive<usize> = 64 << 10..=1 << 30;

impl PoolConfig {
    /// The default settings.
    pub fn new() -> Self {
        Self {
            max_size: 8,
            core_size: 1,
            keep_alive: Duration::from_secs(60),
            growth: Growth::Eager,
            queue_capacity: 1_000_000,
            when_full: WhenFull::Reject,
            thread_name_prefix: None,
            stack_size: None,
            priority: Priority::Normal,
        }
    }

    /// How many tasks run at once, blocking or async. The default is 8.
    pub fn max_size(self, max_size: usize) -> Self {
        Self { max_size, ..self }
    }

    /// How many threads stay when the pool is idle. The default is 1.
    pub fn core_size(self, core_size: usize) -> Self {
        Self { core_size, ..self }
    }

    /// How long the other threads stay idle before they end. The default is 60 s.
    pub fn keep_alive(self, keep_alive: Duration) -> Self {
        Self { keep_alive, ..self }
    }

    /// Whether the pool first grows or first queues.
    pub fn growth(self, growth: Growth) -> Self {
        Self { growth, ..self }
    }

    /// How many tasks may wait; 0 is a direct hand-off. The default is 1,000,000.
    pub fn queue_capacity(self, queue_capacity: usize) -> Self {
        Self {
            queue_capacity,
            ..self
        }
    }

    /// What happens to a task for which there is no room.
    pub fn when_full(self, when_full: WhenFull) -> Self {
        Self { when_full, ..self }
    }

    /// What comes before each thread's number in its name. The default is the pool's name and `-`.
    pub fn thread_name_prefix(self, prefix: impl Into<String>) -> Self {
        Self {
            thread_name_prefix: Some(prefix.into()),
            ..self
        }
    }

    /// Each thread's stack, in bytes. The default is the standard library's.
    pub fn stack_size(self, bytes: usize) -> Self {
        Self {
            stack_size: Some(bytes),
            ..self
        }
    }

    /// How its threads compete for the CPU.
    pub fn priority(self, priority: Priority) -> Self {
        Self { priority, ..self }
    }

    /// Each setting that no pool can have: its key, and the cause.
    pub(crate) fn mistakes(&self) -> Vec<(&'static str, String)> {
        let mut found = Vec::new();
        let Self {
            max_size,
            core_size,
            ..
        } = self;
        if !(1..=MAX_SIZE).contains(max_size) {
            found.push((
                "max_size",
                format!("max_size {max_size} is outside 1-{MAX_SIZE}"),
            ));
        } else if core_size > max_size {
            let cause =
                format!("core_size {core_size} is above max_size {max_size}; raise max_size too");
            found.push(("core_size", cause));
        }
        if let Some(bytes) = self.stack_size.filter(|bytes| !STACK_SIZES.contains(bytes)) {
            found.push((
                "stack_size",
                format!("stack_size {bytes} is outside 64 KiB to 1 GiB"),
            ));
        }
        if self
            .thread_name_prefix
            .as_ref()
            .is_some_and(|prefix| prefix.contains('\0'))
        {
            found.push((
                "thread_name_prefix",
                "thread_name_prefix holds a NUL character".to_owned(),
            ));
        }
        found
    }
}

impl Default for PoolConfig {
    fn default() -> Self {
        Self::new()
    }
}

//! The bodies of tasks, and the ways to submit them.

use std::fmt::Debug;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::{Duration, Instant};

use tokio::runtime::Runtime;

use crate::{Request, elapsed, scramble, time_passes};

const PASSES: usize = 3;
const BATCH: usize = 1000;
const PRODUCERS: usize = 4;

/// A slot for each task, as one shared counter would cost more than some sides' whole hand-off.
static MARKS: OnceLock<Box<[AtomicU32]>> = OnceLock::new();

/// The smallest body: it marks task `id` as run, and returns the mark.
#[inline]
pub fn mark(id: usize) -> u32 {
    let slot = &MARKS.get().expect("a measurement has begun")[id];
    slot.store(slot.load(Relaxed).wrapping_add(scramble(id)), Relaxed);
    scramble(id)
}

/// An argument of 16 to 271 bytes for [`digest`].
pub fn text(id: usize) -> String {
    "x".repeat(16 + (scramble(id) >> 24) as usize)
}

/// A body that owns memory, and whose length varies.
pub fn digest(id: usize, text: String) -> u32 {
    let step = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    std::hint::black_box(text.bytes().fold(0, step));
    mark(id)
}

/// A body that suspends once.
pub async fn suspend(id: usize) -> u32 {
    tokio::task::yield_now().await;
    mark(id)
}

/// A body that waits for tokio's timer.
pub async fn nap(id: usize) -> u32 {
    tokio::time::sleep(Duration::from_millis(1 + id as u64 % 4)).await;
    mark(id)
}

/// The async code that submits tasks.
pub struct Caller {
    /// Its runtime.
    pub runtime: Runtime,
    /// Whether it is a task on a worker, or the main thread as under `#[tokio::main]`.
    pub on_worker: bool,
}

impl Caller {
    /// As under `#[tokio::main]`.
    pub fn main() -> Self {
        Self {
            runtime: Runtime::new().expect("tokio starts"),
            on_worker: false,
        }
    }

    /// Runs `code` to its end.
    pub fn run<T: Send + 'static>(&self, code: impl Future<Output = T> + Send + 'static) -> T {
        if self.on_worker {
            let task = self.runtime.spawn(code);
            self.runtime.block_on(task).expect("the caller ends")
        } else {
            self.runtime.block_on(code)
        }
    }

    /// Takes a `forget`, `producers`, `batches` or `round-trip` measurement of `submit`.
    pub fn measure<Handle, E: Debug + 'static>(
        &self,
        request: &Request,
        submit: impl Fn(usize) -> Handle + Copy + Send + 'static,
    ) where
        Handle: Future<Output = Result<u32, E>> + Send + 'static,
    {
        let size = request.size;
        let forget = move |ids: std::ops::Range<usize>| ids.for_each(|id| drop(submit(id)));
        match &*request.measure {
            "forget" => until_all_ran(size, || self.run(async move { forget(0..size) })),
            "producers" => until_all_ran(size, || {
                thread::scope(|scope| {
                    for n in 0..PRODUCERS {
                        scope.spawn(move || {
                            let _entered = self.runtime.enter();
                            forget(size * n / PRODUCERS..size * (n + 1) / PRODUCERS);
                        });
                    }
                });
            }),
            "batches" => until_all_ran(size, || self.run(in_batches(size, submit))),
            "round-trip" => {
                let marks = new_marks(size);
                let mut trips = self.run(round_trips(size, submit));
                check_and_clear(marks);
                crate::report("ns", crate::percentile(&mut trips, 50));
            }
            _ => request.unknown(),
        }
    }
}

/// Times passes of `submit_all`, each until tasks `0..size` have all called [`mark`].
pub fn until_all_ran(size: usize, submit_all: impl Fn()) {
    let marks = new_marks(size);
    time_passes(PASSES, size, || {
        let time = elapsed(|| {
            submit_all();
            for slot in marks {
                while slot.load(Relaxed) == 0 {
                    thread::sleep(Duration::from_micros(100));
                }
            }
        });
        check_and_clear(marks);
        time
    });
}

fn new_marks(size: usize) -> &'static [AtomicU32] {
    MARKS.get_or_init(|| (0..size).map(|_| AtomicU32::new(0)).collect())
}

fn check_and_clear(marks: &[AtomicU32]) {
    for (id, slot) in marks.iter().enumerate() {
        assert_eq!(slot.swap(0, Relaxed), scramble(id), "task {id} runs once");
    }
}

async fn in_batches<Handle, E: Debug>(size: usize, submit: impl Fn(usize) -> Handle)
where
    Handle: Future<Output = Result<u32, E>>,
{
    let mut handles = Vec::with_capacity(BATCH);
    for first in (0..size).step_by(BATCH) {
        handles.extend((first..size.min(first + BATCH)).map(&submit));
        for (id, handle) in (first..).zip(handles.drain(..)) {
            assert_eq!(handle.await.expect("the task ends well"), scramble(id));
        }
    }
}

async fn round_trips<Handle, E: Debug>(size: usize, submit: impl Fn(usize) -> Handle) -> Vec<f64>
where
    Handle: Future<Output = Result<u32, E>>,
{
    let mut trips = Vec::with_capacity(size);
    for id in 0..size {
        // Long enough for every side's workers to stop spinning and park.
        thread::sleep(Duration::from_millis(1));
        let start = Instant::now();
        submit(id).await.expect("the task ends well");
        trips.push(start.elapsed().as_nanos() as f64);
    }
    trips
}

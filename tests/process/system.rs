//! The system calls that the scenarios need. All but [`kill`] affect this process alone.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicI64, AtomicUsize};

pub(crate) fn kill(process: u32, signal: i32) {
    // SAFETY: the call touches no memory.
    let result = unsafe { libc::kill(process.try_into().unwrap(), signal) };
    assert_eq!(result, 0);
}

/// A lowered limit, which is lifted again on drop.
pub(crate) struct Limit(Resource, libc::rlimit);

#[derive(Clone, Copy)]
enum Resource {
    Threads,
    Descriptors,
}

impl Limit {
    pub(crate) fn descriptors(most: u64) -> Self {
        Self::lower(Resource::Descriptors, most)
    }

    pub(crate) fn no_more_descriptors() -> Self {
        let limit = Self::descriptors(0);
        assert!(std::fs::File::open("/dev/null").is_err());
        limit
    }

    pub(crate) fn no_more_threads() -> Self {
        const NOBODY: libc::uid_t = 65534;
        // The limit does not bind root, so this process stops being root.
        // SAFETY: neither call touches memory.
        assert!(unsafe { libc::getuid() != 0 || libc::setuid(NOBODY) == 0 });
        let limit = Self::lower(Resource::Threads, 0);
        assert!(std::thread::Builder::new().spawn(|| ()).is_err());
        limit
    }

    fn lower(resource: Resource, most: u64) -> Self {
        let before = swap_limit(resource, None);
        swap_limit(
            resource,
            Some(&libc::rlimit {
                rlim_cur: most,
                ..before
            }),
        );
        Self(resource, before)
    }
}

impl Drop for Limit {
    fn drop(&mut self) {
        swap_limit(self.0, Some(&self.1));
    }
}

fn swap_limit(resource: Resource, new: Option<&libc::rlimit>) -> libc::rlimit {
    let resource = match resource {
        Resource::Threads => libc::RLIMIT_NPROC,
        Resource::Descriptors => libc::RLIMIT_NOFILE,
    };
    let new = new.map_or(std::ptr::null(), std::ptr::from_ref);
    let mut old = libc::rlimit {
        rlim_cur: 0,
        rlim_max: 0,
    };
    // SAFETY: `new` is null or points to a live value, and so does `old`.
    assert_eq!(unsafe { libc::prlimit(0, resource, new, &raw mut old) }, 0);
    old
}

/// The calling thread's scheduling policy and nice value.
#[cfg(not(scheduling_portable))]
pub(crate) fn priority() -> (i32, i32) {
    // SAFETY: neither call touches memory.
    unsafe {
        (
            libc::sched_getscheduler(0),
            libc::getpriority(libc::PRIO_PROCESS, 0),
        )
    }
}

pub(crate) fn threads() -> usize {
    std::fs::read_dir("/proc/self/task").unwrap().count()
}

pub(crate) fn descriptors() -> usize {
    std::fs::read_dir("/proc/self/fd").unwrap().count()
}

static WALL_LEAD: AtomicI64 = AtomicI64::new(0);
static TIME_SUSPENDED: AtomicI64 = AtomicI64::new(0);

/// Steps the wall clock, as this process sees it.
pub(crate) fn step_wall_clock(seconds: i64) {
    WALL_LEAD.fetch_add(seconds, SeqCst);
}

/// Moves the clocks that go on during a suspend. The one that timeouts use stands still.
#[cfg(not(scheduling_portable))]
pub(crate) fn suspend(seconds: i64) {
    TIME_SUSPENDED.fetch_add(seconds, SeqCst);
}

/// The linker prefers this to the C library's, for the standard library's calls too.
#[unsafe(no_mangle)]
unsafe extern "C" fn clock_gettime(clock: libc::clockid_t, time: *mut libc::timespec) -> i32 {
    let lead = match clock {
        libc::CLOCK_REALTIME => WALL_LEAD.load(SeqCst) + TIME_SUSPENDED.load(SeqCst),
        libc::CLOCK_BOOTTIME => TIME_SUSPENDED.load(SeqCst),
        _ => 0,
    };
    // SAFETY: the caller passes a pointer to a `timespec`, which a successful call has filled.
    unsafe {
        if libc::syscall(libc::SYS_clock_gettime, clock, time) != 0 {
            return -1;
        }
        (*time).tv_sec += lead;
    }
    0
}

static HEAP_BYTES: AtomicUsize = AtomicUsize::new(0);

pub(crate) fn heap_bytes() -> usize {
    HEAP_BYTES.load(Relaxed)
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call is passed on unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HEAP_BYTES.fetch_add(layout.size(), Relaxed);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        HEAP_BYTES.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(block, layout) }
    }
}

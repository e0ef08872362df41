//! The calls that the standard library lacks. Each Linux-only one has a portable stand-in, which
//! `--cfg scheduling_portable` selects on Linux too.
#![allow(unsafe_code)]

pub(crate) use system::{has_low_priority, lower_priority, monotonic_nanos, sharpen_timers};

/// Asks for the cache line at this address, ahead of a write. The address may be any at all.
#[inline]
pub(crate) fn prefetch(address: *const u8) {
    #[cfg(all(target_arch = "x86_64", not(any(miri, scheduling_portable))))]
    // SAFETY: a prefetch is a hint. It changes no memory, and never faults.
    unsafe {
        std::arch::asm!("prefetchw [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    let _ = address;
}

/// Has `hook` called when the process exits.
pub(crate) fn at_exit(hook: extern "C" fn()) -> bool {
    // SAFETY: `atexit` only stores the pointer, which is to a function that lives for ever.
    unsafe { libc::atexit(hook) == 0 }
}

#[cfg(all(target_os = "linux", not(scheduling_portable)))]
mod system {
    const LOWEST: libc::c_int = 19;

    /// Unlike `Instant`, this clock goes on while the machine is suspended.
    pub(crate) fn monotonic_nanos() -> i64 {
        let mut time = libc::timespec::default();
        // SAFETY: the pointer is to a live `timespec`, which is all that the call writes.
        unsafe { libc::clock_gettime(libc::CLOCK_BOOTTIME, &raw mut time) };
        #[allow(
            clippy::useless_conversion,
            reason = "the fields are narrower on 32-bit targets"
        )]
        let (seconds, nanos) = (i64::from(time.tv_sec), i64::from(time.tv_nsec));
        seconds * 1_000_000_000 + nanos
    }

    /// By default the kernel may wake this thread 50 µs late, to batch wake-ups.
    pub(crate) fn sharpen_timers() {
        // SAFETY: this option takes an integer, and touches no memory.
        unsafe { libc::prctl(libc::PR_SET_TIMERSLACK, 1 as libc::c_ulong) };
    }

    pub(crate) fn has_low_priority() -> bool {
        // SAFETY: the call takes integers, and touches no memory.
        unsafe { libc::getpriority(libc::PRIO_PROCESS, 0) == LOWEST }
    }

    /// On Linux both settings belong to the calling thread. `SCHED_IDLE` lets any other thread
    /// preempt it at once; the nice value serves where a sandbox forbids that policy.
    pub(crate) fn lower_priority() {
        // SAFETY: `sched_param` holds only integers, and outlives the call that reads it.
        // `setpriority` touches no memory.
        unsafe {
            let parameters: libc::sched_param = std::mem::zeroed();
            libc::setpriority(libc::PRIO_PROCESS, 0, LOWEST);
            libc::pthread_setschedparam(
                libc::pthread_self(),
                libc::SCHED_IDLE,
                &raw const parameters,
            );
        }
    }
}

#[cfg(not(all(target_os = "linux", not(scheduling_portable))))]
mod system {
    use std::sync::LazyLock;
    use std::time::Instant;

    pub(crate) fn monotonic_nanos() -> i64 {
        static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);
        i64::try_from(ORIGIN.elapsed().as_nanos()).unwrap_or(i64::MAX)
    }

    pub(crate) fn sharpen_timers() {}

    pub(crate) fn lower_priority() {}

    pub(crate) fn has_low_priority() -> bool {
        false
    }
}

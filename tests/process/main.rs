//! What only a whole process shows: signals, exit, standard error, limits, and the real clock.
//!
//! Each test runs its scenario in a child process, which is this binary started again.
#![cfg(target_os = "linux")]

mod child;
mod crowd;
mod destructors;
mod exhaustion;
mod exit;
mod leaks;
mod priority;
mod real_clock;
mod reporting;
mod signals;
mod start;
mod support;
mod system;

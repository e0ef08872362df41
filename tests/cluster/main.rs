//! Several replicas on one store, in virtual time.

mod clock_steps;
mod control;
mod crashes;
mod downtime;
mod firings;
mod load;
mod outages;
mod records;
mod rig;
mod schedule_changes;
mod switching_off;

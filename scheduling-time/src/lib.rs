//! Cron expressions, zones and durations for scheduling-framework.

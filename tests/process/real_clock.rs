//! The timer thread, against the system's clocks.

use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use scheduling::time::Timestamp;
use scheduling::{Job, JobHandle, Overlap, Runtime, Trigger};

use crate::child::alone;
use crate::support::{HOUR, MILLISECOND, next, start, until};
use crate::system;

struct Run {
    due: Timestamp,
    wall: Timestamp,
    mono: Instant,
}

fn watch(app: &Runtime, name: &str, trigger: Trigger) -> (JobHandle, Receiver<Run>) {
    let (note, runs) = mpsc::channel();
    let job = Job::blocking(name, trigger, move |run| {
        let _ = note.send(Run {
            due: run.due(),
            wall: Timestamp::now(),
            mono: Instant::now(),
        });
        Ok(())
    });
    (app.schedule(job.overlap(Overlap::Wait)).unwrap(), runs)
}

fn cron(expression: &str) -> Trigger {
    Trigger::cron(expression.parse().unwrap(), "UTC".parse().unwrap())
}

/// Sets this process's wall clock to that many seconds past an hour.
fn set_wall_clock_past_the_hour(seconds: i64) {
    system::step_wall_clock(seconds - Timestamp::now().as_second() % 3600);
}

#[test]
fn no_one_shot_starts_before_it_is_due() {
    alone(|| {
        let app = start();
        let now = app.now();
        let add = |number: u64| {
            let due = now + Duration::from_micros(number * 7919 % 500_000);
            (
                due,
                watch(&app, &format!("at-{number}"), Trigger::at(due)).1,
            )
        };
        for (due, runs) in (0..1000).map(add).collect::<Vec<_>>() {
            let run = next(&runs);
            assert_eq!(run.due, due);
            assert!(run.wall >= due, "due at {due}, started at {}", run.wall);
            assert!(runs.recv().is_err(), "it ran twice");
        }
    });
}

#[test]
fn no_repeating_job_starts_before_it_is_due() {
    alone(|| {
        let (app, period, began) = (start(), 3 * MILLISECOND, Instant::now());
        let (_, by_rate) = watch(&app, "rate", Trigger::fixed_rate(period));
        let (_, by_delay) = watch(&app, "delay", Trigger::fixed_delay(period));
        let (_, by_cron) = watch(&app, "cron", cron("* * * * * *"));
        let mut previous = began - period;
        for number in 0..100 {
            assert!(next(&by_rate).mono >= began + period * number);
            let start = next(&by_delay).mono;
            assert!(start >= previous + period);
            previous = start;
        }
        let runs = [next(&by_cron), next(&by_cron)];
        assert!(
            runs.iter()
                .all(|run| run.wall >= run.due && run.due.subsec_nanosecond() == 0)
        );
        assert!(runs[0].due < runs[1].due);
    });
}

/// Passes ten hours in one of the ways that a timeout does not notice.
fn one_late_run_follows(trigger: Trigger, runs_before: u64, pass: fn(i64)) {
    set_wall_clock_past_the_hour(600);
    let app = start();
    let (job, runs) = watch(&app, "hourly", trigger);
    let runs_so_far = || job.status().unwrap().runs;
    until(|| runs_so_far() == runs_before);
    runs.try_iter().for_each(drop);
    pass(10 * 3600 + 600);
    let late = next(&runs);
    until(|| runs_so_far() > runs_before);
    let status = job.status().unwrap();
    assert_eq!(
        (status.runs, status.skips, status.running),
        (runs_before + 1, 9, 0)
    );
    let gap = status.next_runs[0].duration_since(late.due).unsigned_abs();
    assert!(gap.abs_diff(HOUR) < Duration::from_secs(60), "{gap:?}");
}

#[test]
fn a_cron_job_runs_once_after_the_wall_clock_steps_ahead() {
    alone(|| one_late_run_follows(cron("0 0 * * * *"), 0, system::step_wall_clock));
}

#[test]
#[cfg(not(scheduling_portable))]
fn a_fixed_rate_job_runs_once_after_a_suspend() {
    alone(|| one_late_run_follows(Trigger::fixed_rate(HOUR), 1, system::suspend));
}

#[test]
fn a_clock_that_is_set_ahead_and_corrected_brings_no_silence() {
    alone(|| {
        let app = start();
        let (_, by_cron) = watch(&app, "cron", cron("* * * * * *"));
        let (by_rate, _) = watch(&app, "rate", Trigger::fixed_rate(HOUR));
        let in_an_hour = next(&by_cron).due + HOUR;
        system::step_wall_clock(2 * 3600);
        while next(&by_cron).due < in_an_hour {}
        system::step_wall_clock(-2 * 3600);
        while next(&by_cron).due > in_an_hour {}
        let status = by_rate.status().unwrap();
        assert_eq!(
            (status.runs + u64::from(status.running), status.skips),
            (1, 0)
        );
    });
}

#[test]
fn a_small_step_back_repeats_nothing() {
    alone(|| {
        let (_, runs) = watch(&start(), "cron", cron("* * * * * *"));
        let first = next(&runs).due;
        system::step_wall_clock(-2);
        let second = next(&runs).due;
        assert!(first < second && second < next(&runs).due);
    });
}

//! Steering and reading a runtime that holds many jobs.

use std::fs;

use scheduling::{JobHandle, Outcome};
use scheduling_benches::{Request, elapsed, idle, scramble, time_each, time_passes};

use super::idle::{count_jobs, cron_triggers};
use super::{Measured, start_with_jobs};

/// How many jobs are steered, however many there are.
const STEERED: usize = 5000;

pub fn steer(request: &Request) -> Measured {
    let (size, triggers) = (request.size, cron_triggers()?);
    let app = start_with_jobs(size)?;
    let mut ids: Vec<usize> = (0..size).collect();
    ids.sort_by_key(|&id| scramble(id));
    let names: Vec<String> = ids.into_iter().take(STEERED).map(idle::name).collect();
    let each_by_name = |action: &dyn Fn(usize, JobHandle) -> Measured| {
        time_each(names.len(), || {
            let mut names = names.iter().enumerate();
            names.try_for_each(|(n, name)| action(n, app.job(name).ok_or("the job is gone")?))
        })
    };
    match &*request.measure {
        "cancel" => {
            each_by_name(&|_, job| {
                job.cancel();
                Ok(())
            })?;
            assert_eq!(count_jobs(&app), size - names.len());
        }
        "reschedule" => {
            each_by_name(&|n, job| Ok(job.reschedule(triggers[n % triggers.len()].clone())?))?;
        }
        "pause" => each_by_name(&|_, job| {
            job.pause().wait()?;
            Ok(job.resume().wait()?)
        })?,
        "run-now" => each_by_name(&|_, job| {
            let run = job.run_now().wait()?.ended().wait()?;
            assert_eq!(run.outcome, Outcome::Succeeded);
            Ok(())
        })?,
        "snapshot" => assert_eq!(time_each(size, || app.snapshot()).jobs.len(), size),
        "shutdown" => drop(time_each(size, || app.shutdown().wait())),
        _ => request.unknown(),
    }
    Ok(())
}

/// Reloads a file in which every pool has changed: of `size` pools, or of one beside `size` jobs.
pub fn reload(request: &Request) -> Measured {
    let (pools, jobs) = match &*request.kind {
        "pools" => (request.size, 0),
        "jobs" => (1, request.size),
        _ => request.unknown(),
    };
    let folder = tempfile::tempdir()?;
    std::env::set_current_dir(&folder)?;
    let write_config = |max_size: usize| {
        let section = |n| format!("[pools.tenant_{n}]\nmax_size = {max_size}\n");
        let config: String = (0..pools).map(section).collect();
        fs::write("scheduling.toml", config).expect("the folder is writable");
    };
    let mut max_size = 1;
    write_config(max_size);
    let app = start_with_jobs(jobs)?;
    let pool = app.pool("tenant_0").ok_or("config was not read")?;
    time_passes(5, pools, || {
        max_size += 1;
        write_config(max_size);
        let time = elapsed(|| app.reload().expect("the file is valid"));
        assert_eq!(pool.status().max_size, max_size);
        time
    });
    Ok(())
}

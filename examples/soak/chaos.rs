//! What an operator might do meanwhile: resize, reload, pause, resume and run by hand.

use std::fmt::{self, Display, Write};

use fastrand::Rng;
use scheduling::{BoxError, ErrorKind, Runtime};
use tempfile::TempDir;

use crate::jobs::STEERED;
use crate::tasks::{POOLS, any_pool};

const WHEN_FULL: [&str; 4] = ["reject", "wait", "caller_runs", "discard_oldest"];

pub(crate) struct Chaos {
    rng: Rng,
    /// The working directory, where the runtime looks for its config.
    folder: TempDir,
    resizes: u64,
    reloads: u64,
    pauses: u64,
}

impl Chaos {
    pub(crate) fn new(rng: Rng) -> Result<Self, BoxError> {
        let mut chaos = Self {
            rng,
            folder: TempDir::new()?,
            resizes: 0,
            reloads: 0,
            pauses: 0,
        };
        std::env::set_current_dir(&chaos.folder)?;
        chaos.write_config()?;
        Ok(chaos)
    }

    pub(crate) fn strike(&mut self, app: &Runtime) -> Result<(), BoxError> {
        let job = app.job(self.pick(STEERED)).ok_or("a job is gone")?;
        match self.rng.u8(..10) {
            0 => {
                self.write_config()?;
                app.reload()?;
                self.reloads += 1;
            }
            1..4 => {
                let pool = app.pool(any_pool(&mut self.rng)).ok_or("a pool is gone")?;
                pool.resize(self.rng.usize(1..=8))?;
                self.resizes += 1;
            }
            4 => {
                job.pause().wait()?;
                self.pauses += 1;
            }
            5..8 => job.resume().wait()?,
            8 => drop(app.snapshot()),
            _ => match job.run_now().wait() {
                Err(error) if error.kind() != ErrorKind::AlreadyRunning => return Err(error.into()),
                _ => {}
            },
        }
        Ok(())
    }

    /// Each policy for a full pool is in force on one pool.
    fn write_config(&mut self) -> Result<(), BoxError> {
        let mut policies = WHEN_FULL;
        self.rng.shuffle(&mut policies);
        let mut text = format!("[jobs.sweep]\nfixed_rate = '{}ms'\n", self.rng.u8(1..5));
        for (pool, when_full) in POOLS.into_iter().zip(policies) {
            writeln!(text, "[pools.{pool}]\nwhen_full = '{when_full}'")?;
            writeln!(text, "max_size = {}", self.pick([1, 2, 8]))?;
            writeln!(text, "core_size = {}", self.pick([0, 1]))?;
            writeln!(
                text,
                "queue_capacity = {}",
                self.pick([0, 1, 50, 1000, 1000])
            )?;
            writeln!(
                text,
                "growth = '{}'",
                self.pick(["eager", "when_queue_full"])
            )?;
            writeln!(text, "keep_alive = '{}'", self.pick(["1ms", "1s"]))?;
        }
        Ok(std::fs::write(
            self.folder.path().join("scheduling.toml"),
            text,
        )?)
    }

    fn pick<T: Copy, const N: usize>(&mut self, choices: [T; N]) -> T {
        choices[self.rng.usize(..N)]
    }
}

impl Display for Chaos {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} resizes, {} reloads, {} pauses",
            self.resizes, self.reloads, self.pauses
        )
    }
}

//! Three replicas of a new application, as child processes.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use scheduling::BoxError;
use scheduling::store::{self, Store};
use scheduling::time::Timestamp;

use crate::replica::job_name;

pub(crate) const REPLICAS: usize = 3;

pub(crate) struct Fleet(Vec<(Child, BufReader<ChildStdout>)>);

/// The start of a run. Times are in Unix microseconds.
pub(crate) struct Start {
    pub(crate) replica: usize,
    pub(crate) job: i64,
    pub(crate) due: i64,
    pub(crate) late: Duration,
}

pub(crate) fn new_app() -> String {
    format!("bench-{}", Timestamp::now().as_microsecond())
}

pub(crate) fn block_on<T>(
    future: impl Future<Output = Result<T, BoxError>>,
) -> Result<T, BoxError> {
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?
        .block_on(future)
}

impl Fleet {
    /// Returns when every replica has its jobs, and every job its record.
    pub(crate) fn start(url: &str, schedule: &str, jobs: usize) -> Result<Self, BoxError> {
        let (app, mut fleet) = (new_app(), Self(Vec::new()));
        for _ in 0..REPLICAS {
            let mut process = Command::new(std::env::current_exe()?)
                .args(["replica", url, &app, schedule, &jobs.to_string()])
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .spawn()?;
            let output = BufReader::new(process.stdout.take().ok_or("no output")?);
            fleet.0.push((process, output));
        }
        fleet.load()?;
        block_on(async {
            let (store, began) = (store::connect(url).await?, Instant::now());
            let names: Vec<String> = (0..jobs).map(job_name).collect();
            for names in names.chunks(1000) {
                while store.read(&app, names).await?.items.contains(&None) {
                    if began.elapsed() > Duration::from_secs(120) {
                        return Err("some jobs never got a record".into());
                    }
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
            }
            Ok(fleet)
        })
    }

    fn ask(&mut self, question: &str) -> Result<Vec<Vec<i64>>, BoxError> {
        let mut answers = Vec::new();
        for (process, output) in &mut self.0 {
            writeln!(process.stdin.as_mut().ok_or("no input")?, "{question}")?;
            let line = output.lines().next().ok_or("a replica has exited")??;
            answers.push(
                line.split_whitespace()
                    .map(str::parse)
                    .collect::<Result<_, _>>()?,
            );
        }
        Ok(answers)
    }

    /// How many calls all replicas have made so far, and how many records were in them.
    pub(crate) fn load(&mut self) -> Result<[i64; 2], BoxError> {
        let answers = self.ask("load")?;
        Ok([0, 1].map(|column| answers.iter().map(|answer| answer[column]).sum()))
    }

    pub(crate) fn starts(&mut self) -> Result<Vec<Start>, BoxError> {
        let mut starts = Vec::new();
        for (replica, numbers) in self.ask("starts")?.iter().enumerate() {
            for &[job, due, at] in numbers.as_chunks().0 {
                let late =
                    u64::try_from(at - due).map_err(|_| "a run started before it was due")?;
                starts.push(Start {
                    replica,
                    job,
                    due,
                    late: Duration::from_micros(late),
                });
            }
        }
        starts.sort_by_key(|start| (start.due, start.job));
        if starts
            .windows(2)
            .any(|pair| (pair[0].due, pair[0].job) == (pair[1].due, pair[1].job))
        {
            return Err("a firing ran twice".into());
        }
        Ok(starts)
    }
}

impl Drop for Fleet {
    fn drop(&mut self) {
        for (process, _) in &mut self.0 {
            // Waiting closes its input, which stops it.
            let _ = process.wait();
        }
    }
}

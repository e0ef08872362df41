//! Starts replicas of one application, signals them, and collects what they print.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use scheduling::store::{DatabaseStore, Store};

use super::{ENTRY_POINT, replica};
use crate::support::{Database, until};

/// Short enough to wait for, and long enough to be renewed on a loaded machine.
const LEASE: Duration = Duration::from_secs(4);

pub(super) struct Fleet {
    pub(super) database: Database,
    config: String,
    log: Arc<Mutex<Vec<Line>>>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Line {
    replica: u32,
    kind: String,
    /// In Unix milliseconds.
    pub(super) due: i64,
    /// A run's fence, or how many firings were skipped.
    pub(super) number: i64,
    pub(super) text: String,
}

impl Fleet {
    /// `job` is the config of the job `invoice`.
    pub(super) fn new(database: Database, job: &str) -> Self {
        let config = format!("lease = '{LEASE:?}'\nshutdown_timeout = '2m'\n[jobs.invoice]\n{job}");
        Self {
            database,
            config,
            log: Arc::default(),
        }
    }

    /// Returns when the replica's runtime has started.
    pub(super) async fn start(&self, environment: &[(&str, &str)]) -> Replica {
        let (output, writer) = std::io::pipe().unwrap();
        let process = Command::new(std::env::current_exe().unwrap())
            .args(["--exact", ENTRY_POINT, "--nocapture"])
            .env(replica::URL, &self.database.url)
            .env(replica::APP, &self.database.name)
            .env(replica::CONFIG, &self.config)
            .envs(environment.iter().copied())
            .stdin(Stdio::piped())
            .stdout(writer.try_clone().unwrap())
            .stderr(writer)
            .spawn()
            .unwrap();
        let (replica, log) = (process.id(), Arc::clone(&self.log));
        let reader = thread::spawn(move || {
            for line in BufReader::new(output).lines().map_while(Result::ok) {
                // The harness shows this if the test fails.
                if !line.is_empty() {
                    println!("{replica} {line}");
                }
                if let [">", kind, due, number, text] = line.splitn(5, ' ').collect::<Vec<_>>()[..]
                {
                    let (due, number) = (due.parse().unwrap(), number.parse().unwrap());
                    log.lock().unwrap().push(Line {
                        replica,
                        kind: kind.into(),
                        due,
                        number,
                        text: text.into(),
                    });
                }
            }
        });
        let replica = Replica { process, reader };
        self.first("ready", &replica).await;
        replica
    }

    pub(super) fn lines(&self, kind: &str) -> Vec<Line> {
        self.log
            .lock()
            .unwrap()
            .iter()
            .filter(|line| line.kind == kind)
            .cloned()
            .collect()
    }

    pub(super) fn lines_of(&self, kind: &str, replica: &Replica) -> Vec<Line> {
        self.lines(kind)
            .into_iter()
            .filter(|line| line.replica == replica.process.id())
            .collect()
    }

    pub(super) async fn first(&self, kind: &str, replica: &Replica) -> Line {
        until(&format!("a replica prints `{kind}`"), async || {
            self.lines_of(kind, replica).into_iter().next()
        })
        .await
    }

    pub(super) async fn at_least(&self, count: usize, kind: &str) {
        until(&format!("{count} lines say `{kind}`"), async || {
            (self.lines(kind).len() >= count).then_some(())
        })
        .await;
    }

    pub(super) async fn more_runs(&self, count: usize) {
        self.at_least(self.lines("started").len() + count, "started")
            .await;
    }

    /// The version of the job's record: 0 if there is none.
    pub(super) async fn version(&self, store: &DatabaseStore) -> u64 {
        let answer = store
            .read(&self.database.name, &["invoice".to_owned()])
            .await
            .unwrap();
        answer.items[0].as_ref().map_or(0, |record| record.version)
    }

    /// Returns once the record is written to after any lease that is held now would have ended.
    pub(super) async fn outlast_the_lease(&self) {
        let (store, started) = (self.database.store().await, Instant::now());
        until("the lease is over", async || {
            (started.elapsed() > LEASE).then_some(())
        })
        .await;
        let version = self.version(&store).await;
        until("the lease is renewed", async || {
            (self.version(&store).await > version).then_some(())
        })
        .await;
    }

    pub(super) fn assert_no_firing_ran_twice(&self) {
        let mut runs = self.lines("started");
        runs.sort_by_key(|run| run.due);
        for pair in runs.windows(2) {
            assert!(
                pair[0].due < pair[1].due && pair[0].number < pair[1].number,
                "{pair:#?}"
            );
        }
    }

    /// Each firing from the first run to the last ran once, or was reported.
    pub(super) fn assert_every_firing_is_accounted_for(&self, period_ms: i64) {
        self.assert_no_firing_ran_twice();
        let ran: BTreeSet<i64> = self.lines("started").iter().map(|run| run.due).collect();
        let (first, last) = (*ran.first().unwrap(), *ran.last().unwrap());
        assert!(
            ran.iter().all(|due| (due - first) % period_ms == 0),
            "replicas count from different starts"
        );
        let skipped = self.lines("skipped");
        let ended = self.lines("ended");
        for due in (0..=(last - first) / period_ms).map(|n| first + n * period_ms) {
            let covers =
                |skip: &Line| (skip.due..skip.due + skip.number * period_ms).contains(&due);
            let known = ran.contains(&due)
                || skipped.iter().any(covers)
                || ended.iter().any(|run| run.due == due);
            assert!(known, "the firing at {due} vanished");
        }
    }
}

/// It is killed when dropped.
pub(super) struct Replica {
    process: Child,
    reader: JoinHandle<()>,
}

impl Replica {
    pub(super) fn signal(&self, name: &str) {
        let kill = Command::new("kill")
            .args(["-s", name, &self.process.id().to_string()])
            .status();
        assert!(kill.unwrap().success());
    }

    /// Lets held runs end.
    pub(super) fn release(&mut self) {
        writeln!(self.process.stdin.as_mut().unwrap()).unwrap();
    }

    pub(super) async fn stop(&mut self) {
        self.signal("TERM");
        self.exits_well().await;
    }

    /// Returns when it has exited, and all that it printed is collected.
    pub(super) async fn exits_well(&mut self) {
        let status = until("a replica exits", async || self.process.try_wait().unwrap()).await;
        assert!(status.success(), "{status}");
        until("its output ends", async || {
            self.reader.is_finished().then_some(())
        })
        .await;
    }
}

impl Drop for Replica {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

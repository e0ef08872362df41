//! One replica. It answers each line of its input with one line of numbers.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use scheduling::store::{self, DatabaseStore, Record, Store, StoreFuture, Swap};
use scheduling::time::{Cron, Timestamp, Zone};
use scheduling::{BoxError, Job, JobContext, Scope, Trigger, runtime};

static CALLS: AtomicU64 = AtomicU64::new(0);
static RECORDS: AtomicU64 = AtomicU64::new(0);

/// Counts the calls to the store, each of which is one request, and the records in them.
struct Counted(DatabaseStore);

fn count(records: usize) {
    CALLS.fetch_add(1, Relaxed);
    RECORDS.fetch_add(records as u64, Relaxed);
}

impl Store for Counted {
    fn read<'a>(
        &'a self,
        app: &'a str,
        keys: &'a [String],
    ) -> StoreFuture<'a, Vec<Option<Record>>> {
        count(keys.len());
        self.0.read(app, keys)
    }

    fn swap<'a>(&'a self, app: &'a str, swaps: &'a [Swap]) -> StoreFuture<'a, Vec<bool>> {
        count(swaps.len());
        self.0.swap(app, swaps)
    }
}

/// Never called. Without it, every replica would warn that the program declares nothing.
#[scheduling::async_task]
fn _declared() {}

pub(crate) fn job_name(number: usize) -> String {
    format!("job-{number}")
}

/// `schedule` is a period in milliseconds, or a cron expression.
pub(crate) fn run(url: &str, app: &str, schedule: &str, jobs: usize) -> Result<(), BoxError> {
    let trigger = match schedule.parse() {
        Ok(period) => Trigger::fixed_rate(Duration::from_millis(period)),
        Err(_) => Trigger::cron(schedule.parse::<Cron>()?, "UTC".parse::<Zone>()?),
    };
    let app = runtime::builder()
        .store(app, Counted(store::connect(url).wait()?))
        .start()?;
    let starts = Arc::new(Mutex::new(Vec::new()));
    for number in 0..jobs {
        let starts = Arc::clone(&starts);
        let body = move |run: JobContext| async move {
            let start = [
                number as i64,
                run.due().as_microsecond(),
                Timestamp::now().as_microsecond(),
            ];
            starts.lock().unwrap().extend(start);
            Ok(())
        };
        app.schedule(Job::new(job_name(number), trigger.clone(), body).scope(Scope::Cluster))?;
    }
    for question in std::io::stdin().lines() {
        if question? == "load" {
            println!("{} {}", CALLS.load(Relaxed), RECORDS.load(Relaxed));
        } else {
            let numbers: Vec<String> = starts.lock().unwrap().iter().map(i64::to_string).collect();
            println!("{}", numbers.join(" "));
        }
    }
    app.shutdown().wait();
    Ok(())
}

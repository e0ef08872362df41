//! An application with one dependency, and each form of the attributes.

use std::sync::Arc;
use std::sync::mpsc::{self, Sender};

use jobs as _;
use scheduling::{BoxError, JobContext, State, TaskHandle, async_task, jobs, runtime, scheduled};

struct Ticks(Sender<JobContext>);

#[scheduled(cron = "* * * * * *", zone = "Europe/Warsaw")]
fn tick(ticks: State<Ticks>, run: JobContext) -> Result<(), BoxError> {
    Ok(ticks.0.send(run)?)
}

#[scheduled(cron = "0 0 12 1 1 *", zone = "Europe/Warsaw", retries = 2)]
#[scheduled(cron = "${EXTRA:-}", zone = "Europe/Warsaw")]
async fn new_year(run: JobContext) {
    run.cancelled().await;
}

#[scheduled(cron = "0 0 3 * * *")]
#[async_task(pool = "reports")]
fn in_the_host_s_zone() {}

#[async_task(pool = "reports")]
fn build_report(id: u64) -> String {
    let thread = std::thread::current();
    format!("report {id} on {}", thread.name().unwrap_or("?"))
}

#[async_task(timeout = "1m", retries = 1)]
async fn fetch<T: Into<u64> + Clone + Send + 'static>(id: T) -> Result<String, BoxError> {
    Ok(build_report(id.into()).await?)
}

struct Mailer(&'static str);

#[jobs]
impl Mailer {
    #[scheduled(fixed_delay = "1h")]
    fn flush(&self) {
        println!("flushed {}", self.0);
    }

    #[async_task]
    fn sender(self: &Arc<Self>) -> &'static str {
        self.0
    }
}

trait Greet {
    fn greet(self: Arc<Self>) -> TaskHandle<String>;
}

impl Greet for Mailer {
    #[async_task]
    async fn greet(self: Arc<Self>) -> String {
        format!("hello from {}", self.sender().await.unwrap_or("nobody"))
    }
}

fn main() -> Result<(), BoxError> {
    let (ticks, ticked) = mpsc::channel();
    let mailer = Arc::new(Mailer("the shop"));
    let builder = runtime::builder().require(["purge"]).state(Ticks(ticks));
    let app = builder.state(Arc::clone(&mailer)).start()?;

    println!("{} ran", ticked.recv()?.name());
    println!("{}", fetch(7_u8).wait()??);
    println!("{}", mailer.greet().wait()?);
    let new_year = app.job("new_year").and_then(|job| job.status());
    let next = new_year.ok_or("no such job")?.next_runs[0];
    println!("noon in Warsaw is {}", next.strftime("%H:%M UTC"));

    // The exit hook is left to finish this.
    drop(
        app.pool("default")
            .ok_or("no such pool")?
            .spawn_blocking(move || {
                while !app.health().stopping {
                    std::thread::yield_now();
                }
                println!("drained");
            }),
    );
    std::mem::forget(ticked);
    Ok(())
}

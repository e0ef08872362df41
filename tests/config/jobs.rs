//! The jobs and tasks that the tests configure.

use scheduling::{JobContext, State, async_task, scheduled};

#[scheduled(cron = "0 0 12 * * MON-FRI", zone = "Europe/Warsaw")]
fn send_mail() {}

#[scheduled(fixed_rate = "1h", initial_delay = "10m", pool = "billing")]
fn charge() {}

#[scheduled(cron = "0 0 6 * * *", zone = "Asia/Tokyo")]
#[scheduled(cron = "0 0 6 * * *", zone = "America/Lima")]
fn open_shops() {}

#[scheduled(name = "nightly", cron = "${nightly.cron:0 0 3 * * *}")]
fn back_up() {}

#[scheduled(initial_delay = "30m")]
fn warm_up() {}

#[scheduled]
fn on_request() {}

#[scheduled(retries = 1)]
fn always_fails(run: JobContext) -> Result<(), String> {
    Err(format!("attempt {}", run.attempt()))
}

pub(crate) struct Ledger;

#[scheduled(cron = "${AUDIT_CRON}", profile = "audit")]
fn audit(_ledger: State<Ledger>) {}

#[scheduled(name = "sync", fixed_delay = "1h", profile = "prod")]
fn sync_with_the_bank() {}

#[scheduled(name = "sync", fixed_delay = "2h", profile = "!prod | twins")]
fn sync_with_the_sandbox() {}

#[async_task(pool = "reports")]
pub(crate) fn thread_name() -> Option<String> {
    std::thread::current().name().map(str::to_owned)
}

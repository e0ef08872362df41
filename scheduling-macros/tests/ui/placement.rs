use scheduling::{async_task, jobs, scheduled};

#[scheduled(fixed_rate = "5s")]
struct Mailer;

#[jobs]
fn free() {}

#[jobs(pool = "mail")]
impl Mailer {}

impl Mailer {
    #[scheduled(fixed_rate = "5s")]
    fn method(&self) {}

    // It would be the free function that runs.
    #[scheduled(fixed_rate = "5s", name = "associated")]
    fn purge() {}
}

#[scheduled(fixed_rate = "5s")]
fn purge() {}

trait Outbox {
    #[async_task]
    fn flush(self);
}

fn main() {
    free();
    Mailer.method();
}

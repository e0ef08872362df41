use std::sync::Arc;

use scheduling::{State, async_task, jobs, scheduled};

#[scheduled]
fn plain_parameter(_id: u64) {}

#[scheduled]
fn borrowed_state(_: &State<String>) {}

#[scheduled]
async fn plain_output() -> u32 {
    7
}

#[scheduled]
fn local_error() -> Result<(), Box<dyn std::error::Error>> {
    Ok(())
}

#[scheduled]
fn generic<T: Default>() {}

#[scheduled]
unsafe fn not_safe() {}

struct Mailer<T>(T);

#[jobs]
impl Mailer<u8> {
    #[scheduled]
    fn exclusive(&mut self) {}
}

#[jobs]
impl<T> Mailer<T> {
    #[scheduled]
    fn in_generic_impl(&self) {}
}

trait Outbox {
    fn flush(self: Arc<Self>) -> scheduling::TaskHandle<()>;
}

#[jobs]
impl Outbox for Mailer<u8> {
    #[scheduled]
    #[async_task]
    fn flush(self: Arc<Self>) {}
}

fn main() {}

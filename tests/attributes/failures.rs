//! A task's `Err` that nobody collects is reported, whatever its type and its alias.

use std::fmt;

use scheduling::{TaskHandle, async_task};

use crate::support::Rig;

struct OnlyDisplay;

impl fmt::Display for OnlyDisplay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("displayed")
    }
}

#[derive(Debug)]
struct OnlyDebug;

struct Opaque;

type Outcome<E> = Result<(), E>;

fn reported<T: Send + 'static>(task: fn() -> TaskHandle<T>) -> String {
    let rig = Rig::tasks();
    drop(task());
    rig.after(60);
    rig.next_failure()
}

#[test]
fn an_error_keeps_its_causes() {
    #[async_task]
    async fn with_anyhow() -> anyhow::Result<()> {
        Err(anyhow::anyhow!("disk full").context("no report"))
    }

    assert_eq!(
        reported(with_anyhow),
        "task `with_anyhow` failed: no report: disk full"
    );
}

#[test]
fn an_error_that_is_no_std_error_is_put_in_words() {
    #[async_task]
    fn display() -> Outcome<OnlyDisplay> {
        Err(OnlyDisplay)
    }

    #[async_task(retries = 1)]
    async fn debug() -> Outcome<OnlyDebug> {
        Err(OnlyDebug)
    }

    #[async_task(retries = 1)]
    fn opaque() -> Outcome<Opaque> {
        Err(Opaque)
    }

    assert_eq!(reported(display), "task `display` failed: displayed");
    assert_eq!(reported(debug), "task `debug` failed: OnlyDebug");
    assert_eq!(
        reported(opaque),
        "task `opaque` failed: an error of type `attributes::failures::Opaque`"
    );
}

#[test]
fn a_generic_or_hidden_error_is_reported() {
    #[async_task]
    fn generic<E: fmt::Display + Send + 'static>(error: E) -> Outcome<E> {
        Err(error)
    }

    #[async_task]
    fn hidden() -> Outcome<impl fmt::Display> {
        Err(OnlyDisplay)
    }

    assert_eq!(reported(|| generic(404)), "task `generic` failed: 404");
    assert_eq!(reported(hidden), "task `hidden` failed: displayed");
}

#[test]
fn a_collected_error_and_a_type_that_is_only_named_result_are_not() {
    struct Result;

    #[async_task]
    fn not_a_result() -> Result {
        Result
    }

    #[async_task]
    fn fails(message: &'static str) -> Outcome<&'static str> {
        Err(message)
    }

    let rig = Rig::tasks();
    drop(not_a_result());
    assert_eq!(fails("collected").wait(), Ok(Err("collected")));
    rig.after(1);
    drop(fails("dropped"));
    assert_eq!(rig.next_failure(), "task `fails` failed: dropped");
}

//! The keys and bodies of `#[async_task]`.

use std::error::Error;
use std::fmt::Display;
use std::future::{pending, ready};
use std::num::ParseIntError;

use scheduling::{TaskError, async_task, runtime};

use crate::support::{Log, Rig, pool};

#[test]
fn a_task_runs_on_the_pool_that_it_names() {
    #[async_task]
    #[rustfmt::skip] // On one line, a nested body could look like needless braces.
    fn unnamed() -> String { pool() }

    #[async_task(pool = "${NO_POOL:reports}")]
    async fn named() -> String {
        pool()
    }

    let _rig = Rig::tasks();
    assert_eq!(unnamed().wait().unwrap(), "default");
    assert_eq!(named().wait().unwrap(), "reports");
}

#[test]
fn question_mark_and_return_leave_the_body_with_its_declared_type() {
    type Shown = Result<Box<dyn Display + Send>, Box<dyn Error + Send + Sync>>;

    #[async_task]
    fn blocking(text: &'static str) -> Shown {
        if text.is_empty() {
            return Ok(Box::new("empty"));
        }
        Ok(Box::new(text.parse::<u8>()?))
    }

    #[async_task]
    async fn asynchronous(text: &'static str) -> Shown {
        if ready(text.is_empty()).await {
            return Ok(Box::new("empty"));
        }
        Ok(Box::new(text.parse::<u8>()?))
    }

    let _rig = Rig::tasks();
    for task in [blocking, asynchronous] {
        assert_eq!(task("").wait().unwrap().unwrap().to_string(), "empty");
        assert_eq!(task("7").wait().unwrap().unwrap().to_string(), "7");
        assert!(
            task("x")
                .wait()
                .unwrap()
                .err()
                .unwrap()
                .is::<ParseIntError>()
        );
    }
}

#[test]
fn a_task_can_return_impl_trait() {
    #[async_task]
    fn evens(below: u32) -> impl Iterator<Item = u32> + use<> {
        (0..below).step_by(2)
    }

    #[async_task]
    async fn adder(text: &'static str) -> Result<impl Fn(u8) -> u8, ParseIntError> {
        let step: u8 = text.parse()?;
        Ok(move |number| number + step)
    }

    let _rig = Rig::tasks();
    assert_eq!(evens(5).wait().unwrap().sum::<u32>(), 6);
    assert_eq!(adder("2").wait().unwrap().unwrap()(3), 5);
}

#[test]
fn a_task_can_call_itself_and_have_inner_attributes() {
    #[async_task]
    async fn factorial(number: u64) -> u64 {
        #![allow(clippy::needless_return)]
        return if number == 0 {
            1
        } else {
            number * factorial(number - 1).await.unwrap()
        };
    }

    let _rig = Rig::tasks();
    assert_eq!(factorial(5).wait(), Ok(120));
}

#[test]
fn each_retry_gets_the_arguments_as_they_were_passed() {
    fn attempt(log: &Log, word: &mut String) -> Result<usize, String> {
        word.push('!');
        log.push(&*word);
        Some(log.lines().len())
            .filter(|count| *count == 3)
            .ok_or_else(|| "not yet".to_owned())
    }

    #[async_task(retries = 2, backoff = "10s")]
    fn blocking(log: Log, mut word: String) -> Result<usize, String> {
        attempt(&log, &mut word)
    }

    #[async_task(retries = "2", backoff = "10s")]
    async fn asynchronous(log: Log, mut word: String) -> Result<usize, String> {
        attempt(&log, &mut word)
    }

    for task in [blocking, asynchronous] {
        let rig = Rig::tasks();
        let handle = task(rig.log.clone(), "go".to_owned());
        assert_eq!(rig.after(29), ["go!"; 2]);
        assert_eq!(rig.after(2), ["go!"; 3]);
        assert_eq!(handle.wait(), Ok(Ok(3)));
    }
}

#[test]
fn timeout_ends_a_task() {
    #[async_task(timeout = "1ms")]
    async fn hangs() {
        pending::<()>().await;
    }

    // Virtual time stands still while a body is busy, so this one test uses the real clock.
    let app = runtime::builder().only([""; 0]).start().unwrap();
    assert_eq!(hangs().wait(), Err(TaskError::TimedOut));
    app.shutdown().wait();
}

#[test]
fn a_body_that_never_returns_resolves_as_panicked() {
    #[async_task]
    async fn unfinished() -> u8 {
        panic!("no body yet")
    }

    let _rig = Rig::tasks();
    assert_eq!(
        unfinished().wait(),
        Err(TaskError::Panicked("no body yet".to_owned()))
    );
}

//! The signatures that a scheduled free function can have.

use anyhow::Context;
use scheduling::{JobContext, State, scheduled};

use crate::support::{Log, Rig};

struct Greeting(&'static str);

type Shared<T> = State<T>;

/// Has docs of its own, which the schedule follows.
#[scheduled(fixed_rate = "1h")]
fn greets(run: JobContext, greeting: Shared<Greeting>, log: State<Log>) {
    log.push(format!("{} from {}", greeting.0, run.name()));
}

#[test]
fn parameters_come_in_any_order_and_under_any_alias() {
    let rig = Rig::with(&["greets"], |builder, _| builder.state(Greeting("hello")));
    assert_eq!(rig.after(1), ["hello from greets"]);
}

#[test]
fn missing_state_fails_the_start_and_names_the_line() {
    const LINE: u32 = line!() + 1;
    #[scheduled(fixed_rate = "1h")]
    fn needy(_: State<Greeting>) {}

    let error = Rig::try_with(&["needy"], |builder, _| builder)
        .err()
        .unwrap()
        .to_string();
    assert!(
        error.contains("Greeting") && error.contains(&format!("functions.rs:{LINE}")),
        "{error}"
    );
}

#[test]
fn a_test_can_call_the_function_by_hand() {
    let log = Log::default();
    let run = JobContext::new("a test", "2027-01-04T12:00:00Z".parse().unwrap());
    greets(run, State::new(Greeting("hi")), State::new(log.clone()));
    assert_eq!(log.lines(), ["hi from a test"]);
}

#[test]
fn a_raw_identifier_loses_its_prefix() {
    #[scheduled(fixed_rate = "1h")]
    fn r#loop(r#type: State<Log>, r#in: JobContext) {
        r#type.ran(&r#in);
    }

    assert_eq!(Rig::jobs(&["loop"]).after(1), ["loop@0"]);
}

#[test]
fn cfg_removes_a_job_or_a_parameter() {
    #[scheduled(fixed_rate = "1h")]
    #[cfg(not(test))]
    fn absent() {}

    #[cfg_attr(test, scheduled(fixed_rate = "1h"))]
    fn present(#[cfg(not(test))] _: State<NoSuchType>, log: State<Log>) {
        log.push("present");
    }

    assert_eq!(Rig::jobs(&["present"]).after(1), ["present"]);
    assert!(Rig::try_with(&["absent"], |builder, _| builder).is_err());
}

#[scheduled(fixed_rate = "1h")]
async fn with_anyhow() -> anyhow::Result<()> {
    let text = std::future::ready("x").await;
    text.parse::<u8>().context("no price")?;
    Ok(())
}

#[scheduled(fixed_rate = "1h")]
fn with_string() -> Result<u32, String> {
    Err("no price".to_owned())
}

#[scheduled(fixed_rate = "1h")]
fn with_io() -> std::io::Result<()> {
    Err(std::io::Error::other("no price"))
}

#[test]
fn any_error_that_converts_is_reported() {
    for name in ["with_anyhow", "with_string", "with_io"] {
        let rig = Rig::jobs(&[name]);
        rig.after(1);
        let failure = rig.next_failure();
        assert!(
            failure.starts_with(&format!("job `{name}` failed: no price")),
            "{failure}"
        );
    }
}

//! Each key of `#[scheduled]` reaches the runtime.

use std::time::Duration;

use scheduling::{BoxError, JobContext, Outcome, Scope, State, scheduled};

use crate::support::{Log, Rig, pool};

/// Declares a job that only notes its runs.
macro_rules! noting_job {
    ($(#[$attribute:meta])* $name:ident) => {
        $(#[$attribute])*
        fn $name(log: State<Log>, run: JobContext) {
            log.ran(&run);
        }
    };
}

noting_job!(
    #[scheduled(cron = "0 0 12 * * MON-FRI", zone = "Europe/Warsaw")]
    noon
);
noting_job!(
    #[scheduled(cron = "-")]
    off
);
noting_job!(
    #[scheduled(initial_delay = "7s")]
    once
);
noting_job!(
    #[scheduled]
    manual
);
noting_job!(
    #[scheduled(fixed_rate = "1h", name = "Zażółć 'it'")]
    renamed
);
noting_job!(
    #[scheduled(
        cron = "${NO_SECOND:5} ${NO_MINUTE:0} * * * *",
        zone = "${NO_ZONE:UTC}"
    )]
    defaults
);
noting_job!(
    #[scheduled(fixed_rate = "${NO_RATE}")]
    no_default
);
noting_job!(
    #[scheduled(fixed_rate = "1h", profile = "prod")]
    in_prod
);
noting_job!(
    #[scheduled(fixed_rate = "1h", profile = "!prod")]
    outside_prod
);
noting_job!(
    #[scheduled(fixed_rate = "10s", misfire = "run_all")]
    catches_up
);
noting_job!(
    #[scheduled(initial_delay = "10s", jitter = "1h")]
    jittered
);
noting_job!(
    #[scheduled(fixed_rate = "1h", scope = "node")]
    everywhere
);
noting_job!(
    #[scheduled(
        fixed_rate = "1h",
        name = "invoices",
        scope = "cluster",
        on_crash = "rerun"
    )]
    bill
);
noting_job!(
    #[scheduled(initial_delay = "2s", name = "twice")]
    #[scheduled(fixed_rate = "10s", initial_delay = "5s", name = "twice")]
    repeated
);

#[test]
fn cron_is_read_in_its_zone() {
    assert_eq!(Rig::jobs(&["noon"]).after(7200), ["noon@3"]);
}

#[test]
fn a_dash_switches_the_trigger_off() {
    assert!(Rig::jobs(&["off"]).after(86_400).is_empty());
}

#[test]
fn initial_delay_alone_runs_once() {
    assert_eq!(Rig::jobs(&["once"]).after(60), ["once@7"]);
}

#[test]
fn a_job_with_no_trigger_runs_on_request() {
    let rig = Rig::jobs(&["manual"]);
    assert!(rig.after(60).is_empty());
    rig.app.job("manual").unwrap().run_now().wait().unwrap();
    assert_eq!(rig.after(1), ["manual@60"]);
}

#[test]
fn name_replaces_that_of_the_function() {
    assert_eq!(Rig::jobs(&["Zażółć 'it'"]).after(1), ["Zażółć 'it'@0"]);
}

#[test]
fn repeated_attributes_are_one_job() {
    assert_eq!(
        Rig::jobs(&["twice"]).after(16),
        ["twice@2", "twice@5", "twice@15"]
    );
}

#[test]
fn placeholders_fall_back_to_their_defaults() {
    assert_eq!(Rig::jobs(&["defaults"]).after(60), ["defaults@8"]);
}

#[test]
fn a_placeholder_with_no_value_fails_the_start_and_names_this_file() {
    let error = Rig::try_with(&["no_default"], |builder, _| builder)
        .err()
        .unwrap()
        .to_string();
    assert!(
        error.contains("NO_RATE") && error.contains("keys.rs:"),
        "{error}"
    );
}

#[test]
fn profile_chooses_between_jobs() {
    assert_eq!(
        Rig::jobs(&["in_prod", "outside_prod"]).after(1),
        ["outside_prod@0"]
    );
}

#[test]
fn misfire_can_run_every_missed_firing() {
    let rig = Rig::jobs(&["catches_up"]);
    assert_eq!(rig.after(1).len(), 1);
    rig.app.jump(Duration::from_secs(44)).wait();
    assert_eq!(rig.after(1).len(), 5);
}

#[test]
fn jitter_holds_a_start_back() {
    let rig = Rig::jobs(&["jittered"]);
    assert!(rig.after(10).is_empty());
    assert_eq!(rig.after(3600).len(), 1);
}

#[test]
fn cluster_scope_needs_a_store_and_node_scope_none() {
    let error = Rig::try_with(&["invoices"], |builder, _| builder)
        .err()
        .unwrap()
        .to_string();
    assert!(error.contains("store"), "{error}");
    assert_eq!(
        Rig::jobs(&["everywhere"])
            .app
            .job("everywhere")
            .unwrap()
            .status()
            .unwrap()
            .scope,
        Scope::Node
    );
}

/// Declares a job whose runs take three seconds.
macro_rules! slow_job {
    ($name:ident: $($keys:tt)*) => {
        #[scheduled($($keys)*)]
        async fn $name(log: State<Log>, run: JobContext) {
            log.ran(&run);
            run.sleep(Duration::from_secs(3)).await;
        }
    };
}

slow_job!(rate: fixed_rate = "5s");
slow_job!(delay: fixed_delay = "5s");
slow_job!(skips: fixed_rate = "2s", overlap = "skip");
slow_job!(waits: fixed_rate = "2s", overlap = "wait");
slow_job!(allows: fixed_rate = "2s", overlap = "allow");
slow_job!(limited: fixed_rate = "1h", timeout = "1s");

#[test]
fn fixed_rate_counts_from_due_and_fixed_delay_from_the_end() {
    assert_eq!(Rig::jobs(&["rate"]).after(9), ["rate@0", "rate@5"]);
    assert_eq!(Rig::jobs(&["delay"]).after(9), ["delay@0", "delay@8"]);
}

#[test]
fn overlap_skips_waits_or_allows() {
    assert_eq!(Rig::jobs(&["skips"]).after(5), ["skips@0", "skips@4"]);
    assert_eq!(Rig::jobs(&["waits"]).after(5), ["waits@0", "waits@3"]);
    assert_eq!(
        Rig::jobs(&["allows"]).after(5),
        ["allows@0", "allows@2", "allows@4"]
    );
}

#[test]
fn timeout_ends_a_run() {
    let rig = Rig::jobs(&["limited"]);
    rig.after(2);
    assert_eq!(
        rig.app.job("limited").unwrap().status().unwrap().history[0].outcome,
        Outcome::TimedOut
    );
}

#[test]
fn retries_is_an_integer_or_a_string_and_backoff_doubles() {
    fn fail(log: &Log, run: &JobContext) -> Result<(), BoxError> {
        log.ran(run);
        Err("down".into())
    }

    #[scheduled(fixed_rate = "1h", retries = 2, backoff = "5s")]
    fn integer(log: State<Log>, run: JobContext) -> Result<(), BoxError> {
        fail(&log, &run)
    }

    #[scheduled(fixed_rate = "1h", retries = "${NO_RETRIES:1}")]
    fn string(log: State<Log>, run: JobContext) -> Result<(), BoxError> {
        fail(&log, &run)
    }

    assert_eq!(
        Rig::jobs(&["integer"]).after(60),
        ["integer@0", "integer@5", "integer@15"]
    );
    assert_eq!(Rig::jobs(&["string"]).after(60), ["string@0", "string@1"]);
}

#[test]
fn a_job_has_its_own_pool_unless_it_names_one() {
    #[scheduled(fixed_rate = "1h")]
    fn loner(log: State<Log>) {
        log.push(pool());
    }

    #[scheduled(fixed_rate = "1h", pool = "billing")]
    fn pooled(log: State<Log>) {
        log.push(pool());
    }

    assert_eq!(
        Rig::jobs(&["loner", "pooled"]).sorted_after(1),
        ["billing", "loner"]
    );
}

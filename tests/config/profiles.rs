//! Which jobs are on: `enabled`, `profile` and `only`.

use std::time::Duration;

use crate::jobs::Ledger;
use crate::support::{assert_config_refused, configured, start, status, triggers, try_start};

#[test]
fn a_disabled_job_is_listed_and_never_runs() {
    let app = start("jobs.charge.enabled = false");
    app.advance(Duration::from_secs(86_400)).wait();
    let status = status(&app, "charge");
    assert_eq!((status.disabled, status.runs), (true, 0));
}

#[test]
fn a_job_needs_its_state_and_variables_only_under_its_profile() {
    assert!(status(&start(""), "audit").disabled);
    assert_config_refused(
        "profiles = ['audit']",
        &[
            "2 mistakes",
            "jobs.rs:",
            "job `audit`",
            "`AUDIT_CRON` has no value",
            "jobs::Ledger`",
        ],
    );
    let builder = configured("profiles = ['audit']\nvars.AUDIT_CRON = '@daily'").state(Ledger);
    assert!(!status(&try_start(builder).unwrap(), "audit").disabled);
}

#[test]
fn jobs_share_a_name_only_while_one_is_off() {
    assert_eq!(triggers(&start(""), "sync"), ["fixed_delay 2h"]);
    assert_eq!(
        triggers(&start("profiles = 'prod'"), "sync"),
        ["fixed_delay 1h"]
    );
    assert_config_refused(
        "profiles = 'prod, twins'",
        &["job `sync` has the same name as"],
    );
}

#[test]
fn the_profiles_of_config_replace_those_of_the_builder() {
    for (toml, trigger) in [("", "fixed_delay 1h"), ("profiles = []", "fixed_delay 2h")] {
        let app = try_start(configured(toml).profiles(["prod"])).unwrap();
        assert_eq!(triggers(&app, "sync"), [trigger]);
    }
}

#[test]
fn expressions_are_springs() {
    for (active, expression, holds) in [
        ("eu, web", "EU", true),
        ("eu, web", "!eu", false),
        ("eu, web", "eu & !us", true),
        ("eu, web", "us, web", true),
        ("eu, web", "web & (us | asia)", false),
        ("eu, web", "!(us | asia)", true),
        ("eu, web", "default", false),
        ("", "default", true),
    ] {
        let app = start(&format!(
            "profiles = '{active}'\njobs.charge.profile = '{expression}'"
        ));
        assert_eq!(status(&app, "charge").disabled, !holds, "{expression}");
    }
}

#[test]
fn a_malformed_expression_is_refused() {
    for expression in ["", "a b", "a &", "(a", "a)", "a & b | c", &"(".repeat(4000)] {
        let toml = format!("jobs.charge.profile = '{expression}'");
        assert_config_refused(&toml, &["job `charge`: `profile`"]);
    }
}

#[test]
fn only_leaves_the_other_jobs_out_and_unchecked() {
    let toml = "profiles = 'audit'\njobs.charge.cron = 'wrong'\npools.billing.max_size = 2";
    let app = try_start(configured(toml).only(["Send-Mail"])).unwrap();
    let names: Vec<_> = app
        .snapshot()
        .jobs
        .iter()
        .map(|job| job.name.to_string())
        .collect();
    assert_eq!(names, ["send_mail"]);
}

//! Config as people type it and keep it.

use scheduling::{Config, Runtime, runtime};

use crate::support::{
    assert_config_refused, assert_refused, pool, start, status, triggers, try_start,
};

const CLEAN: &str = r#"
[pools.reports]
max_size = 16
when_full = "caller_runs"
stack_size = "4MiB"

[jobs.send_mail]
cron = "0 30 9 * * *"
zone = "Asia/Tokyo"

[jobs.charge]
fixed_rate = "90min"

[jobs.nightly]
enabled = false
"#;

#[track_caller]
fn assert_reads_as_clean(app: &Runtime) {
    assert_eq!(pool(app, "reports").max_size, 16);
    assert_eq!(triggers(app, "send_mail"), ["0 30 9 * * * in Asia/Tokyo"]);
    assert_eq!(triggers(app, "charge"), ["fixed_rate 1h 30m"]);
    assert!(status(app, "nightly").disabled);
}

#[test]
fn a_file_from_windows_reads_the_same() {
    assert_reads_as_clean(&start(&format!("\u{feff}{}", CLEAN.replace('\n', "\r\n"))));
}

#[test]
fn letter_case_does_not_matter() {
    assert_reads_as_clean(&start(&CLEAN.replace("false", "'false'").to_uppercase()));
}

#[test]
fn other_spellings_read_the_same() {
    for (clean, others) in [
        (
            "max_size",
            &["max-size", "maxSize", "MaxSize", "'max size'"][..],
        ),
        ("16", &["'16'", "' 16 '", "+16", "0x10", "1_6", "16.0"]),
        ("caller_runs", &["CallerRuns", "caller-runs"]),
        ("4MiB", &["4 MB", "4096k", "4194304"]),
        ("send_mail", &["send-mail", "Send_Mail"]),
        ("0 30 9", &[" 0  30\t9"]),
        ("false", &["'False'", "'no'", "'off'", "0"]),
        (
            "90min",
            &["90m", "1h30m", "PT1H30M", "1.5 hours", " 90 min "],
        ),
    ] {
        for other in others {
            println!("{other}");
            assert_reads_as_clean(&start(&CLEAN.replace(clean, other)));
        }
    }
}

#[test]
fn two_spellings_of_one_key_are_refused() {
    for toml in [
        "pools.reports.max_size = 1\npools.reports.max-size = 2",
        "jobs.send_mail.retries = 1\nJobs.Send-Mail.retries = 2",
        "vars.mail.cron = 1\nvars.MAIL_CRON = 2",
        "zone = 'UTC'\nZone = 'UTC'",
    ] {
        assert_config_refused(
            toml,
            &["config:2: ", "also set in another spelling (config:1)"],
        );
    }
}

#[test]
fn config_can_be_embedded_in_another_format() {
    let json = r#"{
        "vars": null,
        "pools": { "reports": { "maxSize": 16 } },
        "jobs": {
            "send-mail": { "cron": ["0 30 9 * * *"], "zone": "Asia/Tokyo", "timeout": null },
            "charge": { "fixedRate": "90m" },
            "nightly": { "enabled": false }
        }
    }"#;
    let config: Config = serde_json::from_str(json).unwrap();
    assert_reads_as_clean(&try_start(runtime::builder().config(config)).unwrap());
}

#[test]
fn embedded_config_is_checked_at_start() {
    assert!(serde_json::from_str::<Config>("[1]").is_err());
    let config = serde_json::from_str(r#"{ "jobs": { "charge": { "retries": "x" } } }"#).unwrap();
    let started = try_start(runtime::builder().config(config));
    assert_refused(started, &["config: job `charge`: `retries`"]);
}

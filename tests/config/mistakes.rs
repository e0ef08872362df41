//! Each mistake names its place, its key and its cause, and all come at once.

use scheduling::runtime;

use crate::support::{assert_config_refused, assert_refused, try_start};

#[test]
fn one_error_lists_every_mistake() {
    let toml = "\
zone = 'Europe/Warsow'
[jobs.send_mial]
[jobs.charge]
fixed_rat = '5s'
overlap = 'skipp'
[pools.reports]
max_size = 0";
    assert_config_refused(
        toml,
        &[
            "5 mistakes",
            "config:1: `zone`: unknown zone `Europe/Warsow`; did you mean `Europe/Warsaw`?",
            "config:2: no #[scheduled] job is named `send_mial`; did you mean `send_mail`?",
            "config:4: job `charge`: unknown key `fixed_rat`; did you mean `fixed_rate`?",
            "config:5: job `charge`: `overlap`: unknown value `skipp`; did you mean `skip`?",
            "config:7: pool `reports`: max_size 0 is outside",
        ],
    );
}

#[test]
fn each_bad_value_gives_one_message_with_its_cause() {
    for (line, cause) in [
        ("jobs.charge.cron = '0 0 0 31 2 *'", "`cron`"),
        ("jobs.charge.cron = '30 9 * * *'", "found 5"),
        ("jobs.charge.cron = ''", "`cron`"),
        ("jobs.charge.cron = '${CRON'", "no closing"),
        (
            "jobs.charge.cron = '${CRON:0 0 25 * * *}'",
            "from `${CRON:0 0 25 * * *}`: hour `25`",
        ),
        ("jobs.charge.fixed_rate = 30", "30s"),
        ("jobs.charge.fixed_rate = '0s'", "longer than zero"),
        (
            "jobs.charge.fixed_rate = ['1s', '2s']",
            "one value, not a list",
        ),
        ("jobs.charge.timeout = { s = 1 }", "takes a plain value"),
        ("jobs.charge.retries = -1", "whole number"),
        ("jobs.charge.retries = 4294967296", "too large"),
        ("jobs.charge.enabled = 'maybe'", "true or false"),
        (
            "jobs.charge.misfire = 'never'",
            "write one of run_once, skip, run_all",
        ),
        ("jobs.charge.pool = ''", "the pool name is empty"),
        (
            "jobs.charge.profiles = ['a']",
            "belongs at the top of config",
        ),
        ("jobs.charge.zone = 'UTC'", "no effect without `cron`"),
        (
            "vars.nighty.cron = '@daily'",
            "did you mean `nightly.cron`?",
        ),
        ("vars.zone = 'UTC'", "belongs at the top of config"),
        ("jobs.charge.max_size = 2", "belongs under `[pools.NAME]`"),
        ("jobs.charge = '@daily'", "must be a table"),
        ("job.charge.cron = '@daily'", "did you mean `jobs`?"),
        ("pools.reports.max_size = '1,000'", "plain digits"),
        ("pools.reports.max_size = 1.000", "plain digits"),
        ("pools.reports.stack_size = '4 parsecs'", "\"4MiB\""),
        ("pools.reports.stack_size = 4", "outside 64 KiB"),
        ("profiles = 'prod cron'", "commas"),
        ("zone =\u{a0}'UTC'", "no-break space"),
        ("zone = “UTC”", "curly quote"),
        ("lease = '999ms'", "below the least, 1s"),
        ("zone_rules = 'host'", "bundled, system"),
        ("zone = Europe/Warsaw", "bad TOML in `zone = Europe/Warsaw`"),
    ] {
        let message = assert_config_refused(line, &[cause]);
        assert!(message.starts_with("config:1: "), "{message}");
    }
}

#[test]
fn only_and_require_fail_on_a_name_that_is_missing() {
    let builder = runtime::builder()
        .only(["chrage"])
        .require(["send_mail", "from_a_library"]);
    assert_refused(
        try_start(builder),
        &[
            "2 mistakes",
            "builder.only: no #[scheduled] job is named `chrage`; did you mean `charge`?",
            "builder.require: no #[scheduled] job is named `from_a_library`; the linker drops",
        ],
    );
}

#[test]
fn a_key_or_value_cannot_forge_a_line_of_the_message() {
    for toml in [
        r#""a\nb" = 1"#,
        r#"[jobs."a\nb"]"#,
        r#"jobs.charge.overlap = "a\nb""#,
    ] {
        let message = assert_config_refused(toml, &[r"`a\nb`"]);
        assert_eq!(message.lines().count(), 1, "{message}");
    }
}

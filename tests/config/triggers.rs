//! How config replaces and adjusts what the attributes say.

use std::time::Duration;

use crate::support::{
    assert_config_refused, configured, next_run, start, status, triggers, try_start,
};

#[test]
fn a_new_cron_keeps_the_zone_of_the_attribute() {
    let app = start("zone = 'Asia/Tokyo'\n[jobs.send_mail]\ncron = '0 30 9 * * *'");
    assert_eq!(
        triggers(&app, "send_mail"),
        ["0 30 9 * * * in Europe/Warsaw"]
    );
    assert_eq!(next_run(&app, "send_mail").unwrap(), "2027-01-04T08:30:00Z");
}

#[test]
fn a_trigger_key_replaces_all_triggers() {
    let app = start("jobs.open_shops.fixed_delay = '5m'");
    assert_eq!(triggers(&app, "open_shops"), ["fixed_delay 5m"]);
}

#[test]
fn a_new_period_keeps_the_initial_delay() {
    let app = start("jobs.charge.fixed_rate = '2h'");
    assert_eq!(triggers(&app, "charge"), ["fixed_rate 2h"]);
    assert_eq!(next_run(&app, "charge").unwrap(), "2027-01-04T00:10:00Z");
}

#[test]
fn a_period_makes_a_one_shot_repeat_after_its_delay() {
    let app = start("jobs.warm_up.fixed_rate = '2h'");
    assert_eq!(triggers(&app, "warm_up"), ["fixed_rate 2h"]);
    assert_eq!(next_run(&app, "warm_up").unwrap(), "2027-01-04T00:30:00Z");
}

#[test]
fn a_cron_that_replaces_triggers_in_two_zones_must_pick_one() {
    let cron = "jobs.open_shops.cron = '0 0 7 * * *'";
    assert_config_refused(cron, &["config:1: job `open_shops`", "several zones"]);
    let app = start(&format!("{cron}\njobs.open_shops.zone = 'Asia/Tokyo'"));
    assert_eq!(triggers(&app, "open_shops"), ["0 0 7 * * * in Asia/Tokyo"]);
}

#[test]
fn a_zone_or_an_initial_delay_alone_adjusts_the_triggers() {
    let app = start("jobs.send_mail.zone = 'Asia/Tokyo'\njobs.charge.initial_delay = '1m'");
    assert_eq!(
        triggers(&app, "send_mail"),
        ["0 0 12 * * MON-FRI in Asia/Tokyo"]
    );
    assert_eq!(triggers(&app, "charge"), ["fixed_rate 1h"]);
    assert_eq!(next_run(&app, "charge").unwrap(), "2027-01-04T00:01:00Z");
}

#[test]
fn a_schedule_can_live_in_config_alone() {
    assert!(triggers(&start(""), "on_request").is_empty());
    let app = start("jobs.on_request.initial_delay = '5s'");
    assert_eq!(triggers(&app, "on_request"), ["initial_delay 5s"]);
}

#[test]
fn a_list_gives_several_triggers_and_none_twice() {
    let app = start("jobs.on_request.cron = ['0 0 9 * * *', '0 30 17 * * *', '0 0 9 * * *']");
    assert_eq!(
        triggers(&app, "on_request"),
        ["0 0 9 * * * in UTC", "0 30 17 * * * in UTC"]
    );
}

#[test]
fn a_dash_switches_the_trigger_off_whatever_its_initial_delay() {
    for key in ["cron", "fixed_rate", "fixed_delay"] {
        let app = start(&format!("jobs.charge.{key} = '-'"));
        app.advance(Duration::from_secs(86_400)).wait();
        assert_eq!(status(&app, "charge").runs, 0, "{key}");
    }
}

#[test]
fn two_kinds_of_trigger_in_one_table_are_refused() {
    assert_config_refused(
        "[jobs.charge]\ncron = '@daily'\nfixed_rate = '1h'",
        &["config:3: job `charge`: `cron` and `fixed_rate` can't be set together"],
    );
}

#[test]
fn the_zone_of_config_overrides_that_of_the_builder() {
    for (toml, zone) in [
        ("", "Asia/Tokyo"),
        ("zone = 'America/Lima'", "America/Lima"),
    ] {
        let app = try_start(configured(toml).zone("Asia/Tokyo".parse().unwrap())).unwrap();
        assert_eq!(
            triggers(&app, "nightly"),
            [format!("0 0 3 * * * in {zone}")]
        );
    }
}

#[test]
fn vars_fill_in_placeholders_in_attributes_and_in_config() {
    let app = start(
        "jobs.send_mail.cron = '0 0 ${HOUR} * * *'\n[vars]\nhour = 7\nnightly.cron = '0 0 4 * * *'",
    );
    assert_eq!(triggers(&app, "nightly"), ["0 0 4 * * * in UTC"]);
    assert_eq!(
        triggers(&app, "send_mail"),
        ["0 0 7 * * * in Europe/Warsaw"]
    );
}

#[test]
fn a_var_may_be_unused_if_it_resembles_nothing_unset() {
    let app =
        start("jobs.nightly.cron = '@daily'\n[vars]\nnightly.cron = '-'\nnightly2.cron = '-'");
    assert_eq!(triggers(&app, "nightly").len(), 1);
}

#[test]
fn policies_come_from_config_too() {
    let app = start("[jobs.always_fails]\ninitial_delay = '1s'\nretries = 3\nbackoff = '1m'");
    let job = app.job("always_fails").unwrap();
    app.advance(Duration::from_secs(3600)).wait();
    let run = &job.status().unwrap().history[0];
    assert_eq!(
        (run.attempts, run.duration),
        (4, Duration::from_secs(60 + 120 + 240))
    );
}

#[test]
fn config_can_rename_a_job() {
    let app = start("jobs.send_mail.name = 'newsletter'");
    assert!(app.job("send_mail").is_none());
    assert_eq!(&*status(&app, "newsletter").pool, "newsletter");
}

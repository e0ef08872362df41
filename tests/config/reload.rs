//! `reload` applies a changed file whole, or not at all.

use std::time::Duration;

use scheduling::{Runtime, Trigger, runtime};

use crate::support::{
    assert_refused, in_own_process, next_run, pool, save, start, status, triggers,
};

const CHANGED: &str = "jobs.send_mail.cron = '0 30 9 * * *'\npools.reports.max_size = 2\n";

fn reload(app: &Runtime, toml: &str) {
    save(toml);
    app.reload().unwrap();
}

#[track_caller]
fn assert_as_in_the_attributes(app: &Runtime) {
    assert_eq!(
        triggers(app, "send_mail"),
        ["0 0 12 * * MON-FRI in Europe/Warsaw"]
    );
    assert_eq!(pool(app, "reports").max_size, 8);
}

#[test]
fn a_change_is_applied_and_can_be_taken_back() {
    in_own_process(&[], || {
        let app = runtime::start().unwrap();
        reload(&app, CHANGED);
        assert_eq!(
            triggers(&app, "send_mail"),
            ["0 30 9 * * * in Europe/Warsaw"]
        );
        assert_eq!(pool(&app, "reports").max_size, 2);
        reload(&app, "");
        assert_as_in_the_attributes(&app);
    });
}

#[test]
fn a_file_with_one_mistake_changes_nothing() {
    in_own_process(&[], || {
        let app = runtime::start().unwrap();
        for mistake in [
            "jobs.charge.retries = 'x'",
            "[jobs.nobody]",
            "profiles = 'audit'",
            "zone =",
        ] {
            save(format!("{CHANGED}{mistake}"));
            assert_refused(app.reload(), &[]);
            assert_as_in_the_attributes(&app);
        }
    });
}

#[test]
fn a_file_that_has_gone_missing_undoes_nothing() {
    in_own_process(&[], || {
        save(CHANGED);
        let app = runtime::start().unwrap();
        std::fs::create_dir("elsewhere").unwrap();
        std::env::set_current_dir("elsewhere").unwrap();
        app.reload().unwrap();
        std::fs::remove_file("../scheduling.toml").unwrap();
        assert_refused(app.reload(), &["scheduling.toml: can't read"]);
        assert_eq!(pool(&app, "reports").max_size, 2);
    });
}

#[test]
fn a_pause_is_kept() {
    in_own_process(&[], || {
        let app = runtime::start().unwrap();
        let job = app.job("send_mail").unwrap();
        job.pause().wait().unwrap();
        for toml in [
            CHANGED,
            "jobs.send_mail.enabled = false",
            "jobs.send_mail.pool = 'reports'",
        ] {
            reload(&app, toml);
            assert!(job.status().unwrap().paused, "{toml}");
        }
    });
}

#[test]
fn an_unchanged_job_keeps_its_cadence() {
    let app = start("");
    app.advance(Duration::from_secs(20 * 60)).wait();
    app.reload().unwrap();
    assert_eq!(next_run(&app, "charge").unwrap(), "2027-01-04T01:10:00Z");
}

#[test]
fn a_job_can_be_switched_off_and_on() {
    in_own_process(&[], || {
        let app = runtime::start().unwrap();
        reload(&app, "jobs.send_mail.enabled = false");
        assert_eq!(next_run(&app, "send_mail"), None);
        reload(&app, "");
        assert!(next_run(&app, "send_mail").is_some());
    });
}

#[test]
fn a_job_can_move_to_a_new_pool() {
    in_own_process(&[], || {
        let app = runtime::start().unwrap();
        reload(
            &app,
            "jobs.send_mail.pool = 'outbox'\npools.outbox.max_size = 3",
        );
        assert_eq!(&*status(&app, "send_mail").pool, "outbox");
        assert_eq!(pool(&app, "outbox").max_size, 3);
    });
}

#[test]
fn what_needs_a_restart_is_refused() {
    in_own_process(&[], || {
        let app = runtime::start().unwrap();
        // The second would put another function under the name `sync`.
        for change in ["lease = '10s'", "profiles = 'prod'"] {
            save(format!("{CHANGED}{change}"));
            assert_refused(app.reload(), &["only at a restart"]);
            assert_as_in_the_attributes(&app);
        }
    });
}

#[test]
fn what_was_done_at_run_time_stays_until_config_changes_it() {
    in_own_process(&[], || {
        let app = runtime::start().unwrap();
        let hourly = Trigger::fixed_delay(Duration::from_secs(3600));
        app.job("send_mail").unwrap().reschedule(hourly).unwrap();
        app.pool("reports").unwrap().resize(5).unwrap();
        reload(&app, "jobs.send_mail.retries = 1");
        assert_eq!(triggers(&app, "send_mail"), ["fixed_delay 1h"]);
        assert_eq!(pool(&app, "reports").max_size, 5);
        reload(&app, CHANGED);
        assert_eq!(
            triggers(&app, "send_mail"),
            ["0 30 9 * * * in Europe/Warsaw"]
        );
        assert_eq!(pool(&app, "reports").max_size, 2);
    });
}

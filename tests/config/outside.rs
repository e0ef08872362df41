//! The file and the environment, each test in a process of its own.

use scheduling::{PoolConfig, runtime};

use crate::support::{assert_refused, configured, in_own_process, pool, save, triggers, try_start};

#[test]
fn the_environment_overrides_the_file_which_overrides_the_builder() {
    let variables = [
        ("SCHEDULING__POOLS__REPORTS__MAX_SIZE", "30"),
        ("SCHEDULING__JOBS__SEND_MAIL__CRON", "0 0 8 * * *"),
        ("SCHEDULING__PROFILES", "prod,cron"),
    ];
    in_own_process(&variables, || {
        save("[pools.reports]\nmax_size = 20\ncore_size = 2\n[jobs.send-mail]\nfixed_rate = '1h'");
        let in_code = PoolConfig::new()
            .max_size(10)
            .core_size(0)
            .queue_capacity(100);
        let app = runtime::builder().pool("reports", in_code).start().unwrap();
        let reports = pool(&app, "reports");
        assert_eq!(
            (reports.max_size, reports.core_size, reports.queue_capacity),
            (30, 2, 100)
        );
        assert_eq!(
            triggers(&app, "send_mail"),
            ["0 0 8 * * * in Europe/Warsaw"]
        );
        assert_eq!(triggers(&app, "sync"), ["fixed_delay 1h"]);
    });
}

#[test]
fn a_placeholder_takes_the_environment_before_vars() {
    in_own_process(
        &[
            ("NIGHTLY_CRON", "0 0 5 * * *"),
            ("SCHEDULING__VARS__EVERY", "3h"),
        ],
        || {
            save(
                "jobs.charge.fixed_rate = '${every}'\n[vars]\nnightly.cron = '@daily'\nevery = '2h'",
            );
            let app = runtime::start().unwrap();
            assert_eq!(triggers(&app, "nightly"), ["0 0 5 * * * in UTC"]);
            assert_eq!(triggers(&app, "charge"), ["fixed_rate 3h"]);
        },
    );
}

#[test]
fn mistakes_name_their_variable_or_their_file_and_line() {
    let variables = [
        ("SCHEDULING__JOBS__CHARGE__RETRYS", "2"),
        ("SCHEDULING__JOBS__CHARGE__CRON", ""),
    ];
    in_own_process(&variables, || {
        save("\r\n\r\nlease = 30\r\n");
        assert_refused(
            runtime::start(),
            &[
                "3 mistakes",
                "scheduling.toml:3: `lease`",
                "variable SCHEDULING__JOBS__CHARGE__CRON: job `charge`: `cron`",
                "unknown key `RETRYS`; did you mean `retries`?",
            ],
        );
    });
}

#[test]
fn a_named_file_must_exist() {
    in_own_process(&[("SCHEDULING_CONFIG", "other.toml")], || {
        save("pools.reports.max_size = 2");
        assert_refused(
            runtime::start(),
            &["other.toml: can't read", "SCHEDULING_CONFIG"],
        );
        std::fs::write("other.toml", "pools.reports.max_size = 3").unwrap();
        assert_eq!(pool(&runtime::start().unwrap(), "reports").max_size, 3);
    });
}

#[test]
fn a_file_that_is_there_but_unreadable_is_never_passed_over() {
    in_own_process(&[], || {
        save(b"\xff\xfez\0o\0n\0e\0");
        assert_refused(
            runtime::start(),
            &["scheduling.toml:1", "save the file as UTF-8"],
        );
        save("#".repeat(2 << 20));
        assert_refused(runtime::start(), &["scheduling.toml", "limit of 1 MiB"]);
        std::fs::remove_file("scheduling.toml").unwrap();
        std::fs::create_dir("scheduling.toml").unwrap();
        assert_refused(runtime::start(), &["scheduling.toml: can't read"]);
    });
}

#[test]
fn given_config_takes_the_place_of_the_file_but_not_of_the_environment() {
    let variables = [
        ("SCHEDULING_CONFIG", "scheduling.toml"),
        ("SCHEDULING__POOLS__REPORTS__CORE_SIZE", "2"),
    ];
    let stderr = in_own_process(&variables, || {
        save("not TOML");
        let reports = pool(
            &configured("pools.reports.max_size = 3").start().unwrap(),
            "reports",
        );
        assert_eq!((reports.max_size, reports.core_size), (3, 2));
    });
    assert!(
        stderr.contains("SCHEDULING_CONFIG is set, but no file is read"),
        "{stderr}"
    );
}

#[test]
fn a_variable_with_single_underscores_gets_a_warning() {
    let variables = [
        ("SCHEDULING_JOBS_CHARGE_ENABLED", "false"),
        ("SCHEDULING_PORT", "80"),
    ];
    let stderr = in_own_process(&variables, || drop(runtime::start().unwrap()));
    assert!(
        stderr.contains("SCHEDULING_JOBS_CHARGE_ENABLED is not read"),
        "{stderr}"
    );
    assert!(!stderr.contains("SCHEDULING_PORT"), "{stderr}");
}

#[test]
fn only_a_real_start_reads_the_file_the_environment_and_the_hosts_zone() {
    in_own_process(
        &[("TZ", "Asia/Tokyo"), ("NIGHTLY_CRON", "0 0 5 * * *")],
        || {
            save("pools.reports.max_size = 2");
            let test = try_start(runtime::builder()).unwrap();
            assert_eq!(triggers(&test, "nightly"), ["0 0 3 * * * in UTC"]);
            assert_eq!(pool(&test, "reports").max_size, 8);
            let real = runtime::start().unwrap();
            assert_eq!(triggers(&real, "nightly"), ["0 0 5 * * * in Asia/Tokyo"]);
            assert_eq!(pool(&real, "reports").max_size, 2);
        },
    );
}

#[test]
fn an_unknown_host_zone_stops_only_the_jobs_that_follow_it() {
    in_own_process(&[("TZ", "Europe/Warsow")], || {
        assert_refused(
            runtime::start(),
            &["job `nightly`: the host's zone is unknown"],
        );
        save("jobs.nightly.zone = 'Europe/Warsaw'");
        assert_eq!(
            triggers(&runtime::start().unwrap(), "nightly"),
            ["0 0 3 * * * in Europe/Warsaw"]
        );
    });
}

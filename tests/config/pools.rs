//! Which pools exist, and with which settings.

use scheduling::{PoolConfig, runtime};

use crate::jobs::thread_name;
use crate::support::{
    assert_config_refused, assert_refused, configured, pool, start, status, try_start,
};

#[test]
fn config_overrides_the_builder_key_by_key() {
    let in_code = PoolConfig::new().max_size(4).queue_capacity(100);
    let app =
        try_start(configured("pools.reports.max_size = 16").pool("reports", in_code)).unwrap();
    let reports = pool(&app, "reports");
    assert_eq!((reports.max_size, reports.queue_capacity), (16, 100));
}

#[test]
fn settings_reach_the_threads() {
    let _app = start("[pools.reports]\nthread_name_prefix = 'pdf-'\nstack_size = '4MiB'");
    assert!(thread_name().wait().unwrap().unwrap().starts_with("pdf-"));
}

#[test]
fn the_pool_of_one_job_is_sized_under_its_name() {
    let app = start("pools.Send-Mail.max_size = 2");
    assert_eq!(&*status(&app, "send_mail").pool, "send_mail");
    assert_eq!(pool(&app, "send_mail").max_size, 2);
}

#[test]
fn a_job_named_like_a_shared_pool_must_say_whether_to_share_it() {
    let clash = "jobs.charge.pool = 'send_mail'";
    assert_config_refused(clash, &["job `send_mail`", "write `pool = \"send_mail\"`"]);
    let app = start(&format!("{clash}\njobs.send_mail.pool = 'send_mail'"));
    assert_eq!(&*status(&app, "charge").pool, "send_mail");
}

#[test]
fn an_unused_pool_beside_a_near_miss_is_refused() {
    let advice = "no job or task uses pool `report`; did you mean `reports`?";
    assert_config_refused("pools.report.max_size = 2", &["config:1", advice]);
    let builder = runtime::builder().pool("report", PoolConfig::new());
    assert_refused(try_start(builder), &["builder.pool", advice]);
}

#[test]
fn an_unused_pool_is_there_for_run_time() {
    let app = start("[pools.images]\n[pools.reports]\n[pools.report]\nmax_size = 2");
    assert_eq!(
        (pool(&app, "images").max_size, pool(&app, "report").max_size),
        (8, 2)
    );
}

#[test]
fn a_pool_is_declared_once() {
    let builder = runtime::builder()
        .pool("a-b", PoolConfig::new())
        .pool("A_B", PoolConfig::new());
    assert_refused(try_start(builder), &["pool `A_B` is declared twice"]);
}

#[test]
fn sizes_that_disagree_are_blamed_on_the_last_source() {
    let in_code = PoolConfig::new().core_size(4);
    let builder = configured("\npools.reports.max_size = 2").pool("reports", in_code);
    assert_refused(
        try_start(builder),
        &["config:2: pool `reports`: core_size 4 is above"],
    );
}

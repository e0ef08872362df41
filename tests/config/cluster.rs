//! What a job must state before replicas can share it.

use scheduling::store::{Record, Store, StoreFuture, Swap};
use scheduling::{Error, Scope, TestRuntime};

use crate::support::{assert_config_refused, assert_refused, configured, status, try_start};

/// These checks come before any use of the store.
struct Offline;

impl Store for Offline {
    fn read<'a>(&'a self, _: &'a str, _: &'a [String]) -> StoreFuture<'a, Vec<Option<Record>>> {
        Box::pin(async { Err("offline".into()) })
    }

    fn swap<'a>(&'a self, _: &'a str, _: &'a [Swap]) -> StoreFuture<'a, Vec<bool>> {
        Box::pin(async { Err("offline".into()) })
    }
}

fn start_with_store(job: &str, toml: &str) -> Result<TestRuntime, Error> {
    try_start(configured(toml).only([job]).store("shop", Offline))
}

#[test]
fn with_a_store_a_job_is_shared_unless_it_opts_out() {
    for (job, toml, scope) in [
        ("nightly", "zone = 'UTC'", Scope::Cluster),
        ("send_mail", "jobs.send_mail.scope = 'node'", Scope::Node),
    ] {
        let app = start_with_store(job, toml).unwrap();
        assert_eq!(status(&app, job).scope, scope);
    }
}

#[test]
fn a_cluster_job_states_its_name() {
    assert_refused(
        start_with_store("send_mail", ""),
        &["jobs.rs:", "add `name = \"send_mail\"`"],
    );
}

#[test]
fn a_cluster_cron_has_a_stated_zone() {
    assert_refused(
        start_with_store("nightly", ""),
        &["job `nightly`", "stated zone"],
    );
}

#[test]
fn a_cluster_job_cannot_allow_overlap() {
    let started = start_with_store("sync", "jobs.sync.overlap = 'allow'");
    assert_refused(
        started,
        &["config:1: job `sync`: a cluster job can't allow overlap"],
    );
}

#[test]
fn cluster_scope_needs_a_store() {
    assert_config_refused(
        "jobs.sync.scope = 'cluster'",
        &["config:1: job `sync`", "no store"],
    );
}

#[test]
fn the_application_has_a_name() {
    let builder = configured("").only(["sync"]).store("", Offline);
    assert_refused(
        try_start(builder),
        &["builder.store: the application name is empty"],
    );
}

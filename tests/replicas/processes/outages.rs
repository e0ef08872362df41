//! A database that crashes, hangs or loses answers.

use super::fleet::{Fleet, Replica};
use super::replica::{HOLD, URL};
use crate::support::{Database, Kind, PASSWORD, Proxy};

async fn assert_reports_an_outage(fleet: &Fleet, replica: &Replica) {
    let report = fleet.first("failure", replica).await.text;
    assert!(
        report.starts_with("Store") && !report.contains(PASSWORD),
        "{report}"
    );
}

test_on!(runs_resume_after_the_database_crashes: servers);
async fn runs_resume_after_the_database_crashes(kind: Kind) {
    let fleet = Fleet::new(Database::alone(kind).await, "fixed_rate = '100ms'");
    let mut replicas = [fleet.start(&[]).await, fleet.start(&[]).await];
    fleet.more_runs(5).await;

    fleet.database.crash();
    fleet.more_runs(10).await;
    // pgbouncer holds calls back until its server returns, so there may be nothing to report.
    if kind != Kind::Pgbouncer {
        assert_reports_an_outage(&fleet, &replicas[0]).await;
    }
    for replica in &mut replicas {
        replica.stop().await;
    }
    fleet.assert_every_firing_is_accounted_for(100);
}

test_on!(a_hung_query_is_an_outage_and_runs_resume: servers);
async fn a_hung_query_is_an_outage_and_runs_resume(kind: Kind) {
    let fleet = Fleet::new(Database::new(kind).await, "fixed_rate = '100ms'");
    let proxy = Proxy::new(&fleet.database.url);
    let mut replica = fleet.start(&[(URL, &proxy.url)]).await;
    fleet.more_runs(3).await;

    proxy.hang();
    let runs = fleet.lines("started").len();
    assert_reports_an_outage(&fleet, &replica).await;
    // A claim, or two on a loaded machine, may have been answered just before.
    assert!(
        fleet.lines("started").len() <= runs + 2,
        "something ran unclaimed"
    );

    proxy.heal();
    fleet.more_runs(3).await;
    replica.stop().await;
    fleet.assert_every_firing_is_accounted_for(100);
}

test_on!(a_holder_that_is_cut_off_cancels_its_run: postgres);
async fn a_holder_that_is_cut_off_cancels_its_run(kind: Kind) {
    let fleet = Fleet::new(
        Database::new(kind).await,
        "fixed_rate = '1h'\non_crash = 'rerun'",
    );
    let proxy = Proxy::new(&fleet.database.url);
    let cut_off = fleet.start(&[(URL, &proxy.url), (HOLD, "")]).await;
    let run = fleet.first("started", &cut_off).await;
    let other = fleet.start(&[]).await;

    proxy.hang();
    assert_eq!(fleet.first("ended", &cut_off).await.text, "Cancelled");
    assert_eq!(fleet.first("started", &other).await.due, run.due);
}

test_on!(a_lost_answer_neither_loses_nor_doubles_a_run: servers);
async fn a_lost_answer_neither_loses_nor_doubles_a_run(kind: Kind) {
    let fleet = Fleet::new(Database::new(kind).await, "fixed_rate = '100ms'");
    let proxy = Proxy::new(&fleet.database.url);
    // From the very first swap, and several in a row, so that claims and releases are both hit.
    proxy.lose_swap_answers(3);
    let mut replica = fleet.start(&[(URL, &proxy.url)]).await;
    for lost in [1, 2, 1, 0] {
        fleet.more_runs(4).await;
        proxy.lose_swap_answers(lost);
    }
    replica.stop().await;
    assert_reports_an_outage(&fleet, &replica).await;
    fleet.assert_every_firing_is_accounted_for(100);
    assert!(
        fleet
            .lines("ended")
            .iter()
            .all(|run| run.text == "Succeeded")
    );
}

//! SIGKILL, SIGSTOP and SIGTERM in the middle of a run.

use scheduling::store::{Store, Swap};

use super::fleet::{Fleet, Line, Replica};
use super::replica::HOLD;
use crate::support::{Database, Kind, until};

const RERUN: &str = "fixed_rate = '1h'\non_crash = 'rerun'";

/// A replica in the middle of a run, that run, and a replica that would hold its runs too.
async fn holder_and_standby(fleet: &Fleet) -> (Replica, Line, Replica) {
    let holder = fleet.start(&[(HOLD, "")]).await;
    let run = fleet.first("started", &holder).await;
    (holder, run, fleet.start(&[(HOLD, "")]).await)
}

test_on!(a_killed_replicas_run_is_reported_and_not_repeated: all);
async fn a_killed_replicas_run_is_reported_and_not_repeated(kind: Kind) {
    let fleet = Fleet::new(Database::new(kind).await, "fixed_rate = '200ms'");
    let (holder, run, mut survivor) = holder_and_standby(&fleet).await;
    survivor.release();
    holder.signal("KILL");

    let report = fleet.first("failure", &survivor).await;
    assert!(
        report.due == run.due && report.text.starts_with("Job Abandoned"),
        "{report:?}"
    );
    fleet.more_runs(3).await;
    survivor.stop().await;
    fleet.assert_no_firing_ran_twice();
}

test_on!(a_killed_replicas_run_is_repeated_on_request: all);
async fn a_killed_replicas_run_is_repeated_on_request(kind: Kind) {
    let fleet = Fleet::new(Database::new(kind).await, RERUN);
    let (holder, run, survivor) = holder_and_standby(&fleet).await;
    holder.signal("KILL");

    let rerun = fleet.first("started", &survivor).await;
    assert!(
        rerun.due == run.due && rerun.number > run.number,
        "{run:?} {rerun:?}"
    );
    assert!(
        fleet
            .first("failure", &survivor)
            .await
            .text
            .starts_with("Job Abandoned")
    );
}

test_on!(a_replica_that_wakes_is_cancelled_and_leaves_the_new_claim_alone: all);
async fn a_replica_that_wakes_is_cancelled_and_leaves_the_new_claim_alone(kind: Kind) {
    let fleet = Fleet::new(Database::new(kind).await, RERUN);
    let (sleeper, run, mut successor) = holder_and_standby(&fleet).await;
    sleeper.signal("STOP");
    // On SQLite alone, a process that is frozen in mid-commit keeps the others from writing.
    let (store, probe) = (
        fleet.database.store().await,
        [Swap {
            key: "probe".into(),
            expected: 0,
            data: vec![],
        }],
    );
    while kind == Kind::Sqlite && store.swap("probe", &probe).await.is_err() {
        sleeper.signal("CONT");
        sleeper.signal("STOP");
    }
    assert_eq!(fleet.first("started", &successor).await.due, run.due);

    sleeper.signal("CONT");
    assert_eq!(fleet.first("ended", &sleeper).await.text, "Cancelled");
    fleet.outlast_the_lease().await;
    successor.release();
    let succeeded = async || {
        fleet
            .lines_of("ended", &successor)
            .into_iter()
            .find(|run| run.text == "Succeeded")
    };
    until("the successor's run ends well", succeeded).await;
    assert_eq!(fleet.lines("started").len(), 2);
}

test_on!(a_replica_frozen_among_its_calls_stalls_nobody: servers);
async fn a_replica_frozen_among_its_calls_stalls_nobody(kind: Kind) {
    // So short a period keeps both replicas in a call nearly all the time.
    let fleet = Fleet::new(Database::new(kind).await, "fixed_rate = '2ms'");
    let replicas = [fleet.start(&[]).await, fleet.start(&[]).await];
    for round in 0..4 {
        let (frozen, other) = (&replicas[round % 2], &replicas[1 - round % 2]);
        frozen.signal("STOP");
        let enough = fleet.lines_of("started", other).len() + 10;
        until("the other runs on", async || {
            (fleet.lines_of("started", other).len() >= enough).then_some(())
        })
        .await;
        frozen.signal("CONT");
        fleet.more_runs(10).await;
    }
    fleet.assert_no_firing_ran_twice();
}

test_on!(a_draining_run_keeps_its_lease: all);
async fn a_draining_run_keeps_its_lease(kind: Kind) {
    let fleet = Fleet::new(Database::new(kind).await, RERUN);
    let (mut draining, _, mut standby) = holder_and_standby(&fleet).await;
    draining.signal("TERM");
    fleet.outlast_the_lease().await;

    draining.release();
    draining.exits_well().await;
    standby.release();
    standby.stop().await;
    assert_eq!(fleet.first("ended", &draining).await.text, "Succeeded");
    assert_eq!(
        (fleet.lines("started").len(), fleet.lines("failure")),
        (1, vec![])
    );
}

//! Catching up after every replica was down, with only a file.

use std::time::Duration;

use scheduling::time::Timestamp;

use super::fleet::Fleet;
use crate::support::{Database, Kind, until};

async fn until_past(instant: Timestamp) {
    until("the time has come", async || {
        (Timestamp::now() > instant).then_some(())
    })
    .await;
}

/// A fleet that saw its yearly job, was killed before its first firing, and that firing.
async fn killed_before_a_yearly_firing() -> (Fleet, Timestamp) {
    let mut seconds_ahead = 3;
    loop {
        let due = Timestamp::from_second(Timestamp::now().as_second() + seconds_ahead).unwrap();
        let job = format!(
            "cron = '{}'\nzone = 'UTC'",
            due.strftime("%-S %-M %-H %-d %-m *")
        );
        let fleet = Fleet::new(Database::new(Kind::Sqlite).await, &job);
        let (replica, store) = (fleet.start(&[]).await, fleet.database.store().await);
        until("the job has a record", async || {
            (fleet.version(&store).await > 0).then_some(())
        })
        .await;
        drop(replica);
        if Timestamp::now() < due {
            return (fleet, due);
        }
        // The machine is too busy for that margin.
        seconds_ahead *= 2;
    }
}

#[tokio::test]
async fn a_yearly_firing_that_nobody_was_up_for_runs_once() {
    let (fleet, due) = killed_before_a_yearly_firing().await;
    until_past(due + Duration::from_secs(2)).await;

    let (mut first, mut second) = tokio::join!(fleet.start(&[]), fleet.start(&[]));
    fleet.at_least(1, "ended").await;
    first.stop().await;
    second.stop().await;
    fleet.start(&[]).await.stop().await;
    let dues: Vec<i64> = fleet.lines("started").iter().map(|run| run.due).collect();
    assert_eq!(dues, [due.as_millisecond()]);
}

#[tokio::test]
async fn many_missed_firings_are_one_report_and_no_backlog() {
    let fleet = Fleet::new(Database::new(Kind::Sqlite).await, "fixed_rate = '10ms'");
    let mut before = fleet.start(&[]).await;
    fleet.more_runs(1).await;
    before.stop().await;
    let stopped = Timestamp::now();
    let restarted = stopped + Duration::from_secs(3);
    until_past(restarted).await;

    let mut after = fleet.start(&[]).await;
    let downtime = stopped.as_millisecond()..restarted.as_millisecond();
    let caught_up = async || {
        fleet
            .lines("started")
            .into_iter()
            .find(|run| run.due > downtime.end)
    };
    until("the usual cadence is back", caught_up).await;
    after.stop().await;

    let runs = fleet.lines("started");
    assert!(
        runs.iter()
            .filter(|run| downtime.contains(&run.due))
            .count()
            <= 1
    );
    assert!(fleet.lines("skipped").iter().any(|skip| skip.number >= 298));
    fleet.assert_every_firing_is_accounted_for(10);
}

//! Replicas as processes that are killed, frozen and cut off.

mod fleet;
mod outages;
mod replica;
mod restarts;
mod signals;

use fleet::Fleet;

use crate::support::{Database, Kind, server_file};

/// Every replica is this program, told to run this test with a job in its environment.
const ENTRY_POINT: &str = "processes::a_lone_replica_runs_its_job_and_stops";

#[tokio::test]
async fn a_lone_replica_runs_its_job_and_stops() {
    replica::become_one_if_asked().await;
    let fleet = Fleet::new(Database::new(Kind::Sqlite).await, "fixed_rate = '1h'");
    let mut replica = fleet.start(&[]).await;
    assert_eq!(fleet.first("ended", &replica).await.text, "Succeeded");
    replica.stop().await;
}

test_on!(replicas_in_different_zones_run_each_firing_once: all);
async fn replicas_in_different_zones_run_each_firing_once(kind: Kind) {
    let fleet = Fleet::new(Database::new(kind).await, "fixed_rate = '50ms'");
    let mut replicas = Vec::new();
    for zone in ["UTC", "Asia/Kathmandu", "America/St_Johns"] {
        replicas.push(fleet.start(&[("TZ", zone)]).await);
    }
    fleet.more_runs(40).await;
    for replica in &mut replicas {
        replica.stop().await;
    }
    fleet.assert_every_firing_is_accounted_for(50);
    assert_eq!(fleet.lines("failure"), []);
}

test_on!(odd_names_stay_distinct_and_intact: all);
async fn odd_names_stay_distinct_and_intact(kind: Kind) {
    let longest = "é".repeat(100);
    let mut names = vec!["o'brien \"q\" \\ %", "請求書", "счёт 🙂", &longest];
    let fleet = Fleet::new(Database::new(kind).await, "enabled = false");
    let mut replicas = Vec::new();
    // One runtime takes these two for the same name, so each replica has one of them.
    for own in ["Report", "report"] {
        let jobs = format!("{own}\n{}", names.join("\n"));
        replicas.push(fleet.start(&[(replica::MORE_JOBS, &jobs)]).await);
    }
    names.extend(["Report", "report"]);
    fleet.at_least(names.len(), "ended").await;
    for replica in &mut replicas {
        replica.stop().await;
    }
    let mut ran: Vec<String> = fleet
        .lines("started")
        .into_iter()
        .map(|line| line.text)
        .collect();
    ran.sort();
    names.sort_unstable();
    assert_eq!(ran, names);
}

#[tokio::test]
#[ignore = "needs scripts/test-servers"]
async fn a_redis_url_trusts_the_hosts_certificates() {
    let fleet = Fleet::new(Database::new(Kind::Redis).await, "fixed_rate = '1h'");
    let (url, roots) = (fleet.database.tls_url(), server_file("ca.crt"));
    let environment = [
        (replica::URL, &*url),
        ("SSL_CERT_FILE", roots.to_str().unwrap()),
    ];
    let replica = fleet.start(&environment).await;
    fleet.first("started", &replica).await;
}

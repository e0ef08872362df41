use serde_json::{Value, json};

use crate::client::{Admin, HOUR, at_noon};

fn column(list: &Value, key: &str) -> Vec<String> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| item[key].as_str().unwrap().to_owned())
        .collect()
}

#[tokio::test]
async fn a_job_shows_its_schedule_and_its_last_run() {
    let admin = Admin::new();
    admin.app.advance(3 * HOUR).await;
    let run = json!({
        "job": "bad", "pool": "printer", "outcome": "failed", "error": "no \"paper\"",
        "due": "2027-01-04T12:00:00Z", "started": "2027-01-04T12:00:00Z",
        "lateness_seconds": 0.0, "duration_seconds": 0.0, "attempts": 1, "replica": null,
    });
    let expected = json!({
        "name": "bad", "pool": "printer", "scope": "node", "now": "2027-01-04T13:00:00Z",
        "triggers": [
            { "schedule": "0 0 13 * * *", "description": at_noon().describe(), "zone": "Europe/Warsaw" },
        ],
        "next_runs": ["2027-01-05T12:00:00Z", "2027-01-06T12:00:00Z", "2027-01-07T12:00:00Z"],
        "disabled": false, "paused": false, "running": 0, "overdue_seconds": null,
        "runs": 1, "failures": 1, "skips": 0, "last_success": null,
        "last_run": run, "history": [run], "recent_outcomes": ["failed"],
    });
    assert_eq!(admin.get("/api/jobs/bad").await.json(200), expected);
}

#[tokio::test]
async fn jobs_come_in_pages() {
    let admin = Admin::new();
    (0..250).for_each(|number| admin.add(&format!("tenant-{number:03}")));
    let first = admin.get("/api/jobs").await.json(200);
    assert_eq!(
        (&first["total"], column(&first["jobs"], "name").len()),
        (&json!(252), 100)
    );
    let last = admin.get("/api/jobs?offset=250&limit=5").await.json(200);
    assert_eq!(column(&last["jobs"], "name"), ["tenant-248", "tenant-249"]);
    let beyond = admin
        .get(&format!("/api/jobs?offset={}", usize::MAX))
        .await
        .json(200);
    assert_eq!(beyond["jobs"], json!([]));
}

#[tokio::test]
async fn jobs_are_filtered_and_counted() {
    let admin = Admin::new();
    admin.add_slow(at_noon());
    for action in ["bad/run?wait", "good/pause", "slow/run"] {
        admin.post(&format!("/api/jobs/{action}")).await;
    }
    let cases: [(_, &[_]); 7] = [
        ("search=OO", &["good"]),
        ("pool=printer", &["bad"]),
        ("state=failing", &["bad"]),
        ("state=paused", &["good"]),
        ("state=running", &["slow"]),
        ("state=paused&search=slow", &[]),
        ("state=&search=&pool=", &["bad", "good", "slow"]),
    ];
    for (query, expected) in cases {
        let list = admin.get(&format!("/api/jobs?{query}")).await.json(200);
        assert_eq!(column(&list["jobs"], "name"), expected, "{query}");
    }
    let summary = admin.get("/api/summary").await.json(200);
    let counts = ["jobs", "running", "paused", "failing", "overdue"].map(|key| &summary[key]);
    assert_eq!(json!(counts), json!([3, 1, 1, 1, 0]));
}

#[tokio::test]
async fn runs_come_newest_first() {
    let admin = Admin::new();
    for job in ["good", "bad"] {
        admin.post(&format!("/api/jobs/{job}/run?wait")).await;
    }
    let cases: [(_, &[_]); 5] = [
        ("", &["bad", "good"]),
        ("offset=1", &["good"]),
        ("job=good", &["good"]),
        ("pool=printer", &["bad"]),
        ("failed", &["bad"]),
    ];
    for (query, expected) in cases {
        let list = admin.get(&format!("/api/runs?{query}")).await.json(200);
        assert_eq!(column(&list["runs"], "job"), expected, "{query}");
    }
}

#[tokio::test]
async fn pools_show_their_load() {
    let admin = Admin::new();
    admin.add_slow(at_noon());
    admin.post("/api/jobs/slow/run").await;
    admin.app.advance(HOUR / 2).await;
    let list = admin.get("/api/pools?search=DEF").await.json(200);
    assert_eq!(column(&list["pools"], "name"), ["default"]);
    let load = ["running", "queued", "max_size", "rejected"].map(|key| &list["pools"][0][key]);
    assert_eq!(json!(load), json!([1, 0, 8, 0]));
}

#[tokio::test]
async fn activity_holds_the_runs_of_its_window_and_puts_active_pools_first() {
    let admin = Admin::new();
    admin.post("/api/jobs/bad/run?wait").await;
    let started = admin.app.now().as_millisecond();
    admin.app.advance(HOUR / 30).await;
    let wide = admin.get("/api/activity?window=5m&limit=1").await.json(200);
    assert_eq!(
        wide["pools"][0]["runs"],
        json!([[started, 0.0, "failed", "bad"]])
    );
    assert_eq!(wide["runs_kept_since"], Value::Null);
    let narrow = admin
        .get("/api/activity?window=1m&search=printer")
        .await
        .json(200);
    assert_eq!(narrow["pools"][0]["runs"], json!([]));
}

#[tokio::test]
async fn activity_tells_when_older_runs_are_forgotten() {
    let admin = Admin::new();
    (0..2100).for_each(|number| admin.add(&number.to_string()));
    admin.app.advance(2 * HOUR).await;
    let activity = admin.get("/api/activity?limit=0").await.json(200);
    assert_eq!(activity["runs_kept_since"], "2027-01-04T12:00:00Z");
}

use crate::client::{Admin, signed};

fn encoded(name: &str) -> String {
    name.bytes().map(|byte| format!("%{byte:02X}")).collect()
}

#[tokio::test]
async fn any_name_works_in_the_path_and_in_the_query() {
    let admin = Admin::new();
    let longest = "ż".repeat(100);
    let names = [
        "a/b/run",
        "v1.2",
        "..",
        "\"it's\"",
        "請求書 送信",
        "50%2F+?#&=",
        "<b>",
        &longest,
    ];
    for name in names {
        admin.add(name);
        let encoded = encoded(name);
        assert_eq!(
            admin.get(&format!("/api/jobs/{encoded}")).await.json(200)["name"],
            name
        );
        for run in [
            format!("jobs/{encoded}/run?wait"),
            format!("job/run?wait&name={encoded}"),
        ] {
            assert_eq!(
                admin.post(&format!("/api/{run}")).await.json(200)["job"],
                name
            );
        }
        assert_eq!(admin.runs(name).await, 2);
    }
}

#[tokio::test]
async fn a_bad_query_names_its_cause() {
    let admin = Admin::new();
    let cases = [
        (
            "/api/jobs?limit=1001",
            "`limit` must be a number from 0 to 1000, not `1001`",
        ),
        (
            "/api/pools?offset=-1",
            "`offset` must be a whole number, not `-1`",
        ),
        (
            "/api/jobs?state=late",
            "`running`, `paused`, `failing` or `overdue`, not `late`",
        ),
        (
            "/api/pools?q=a",
            "unknown key `q`; this path takes `search`, `offset`, `limit`",
        ),
        ("/api/runs?limit=1&limit=2", "`limit` is given twice"),
        ("/api/activity?window=1h", "up to `15m`, not `1h`"),
        ("/api/job", "name the job"),
        ("/api/jobs/%FF", "UTF-8"),
    ];
    for (target, expected) in cases {
        let cause = admin.get(target).await.refused(400, "bad_request");
        assert!(cause.contains(expected), "{target}: {cause}");
    }
}

#[tokio::test]
async fn a_misspelt_or_misplaced_wait_runs_nothing() {
    let admin = Admin::new();
    admin
        .post("/api/jobs/good/run?wiat")
        .await
        .refused(400, "bad_request");
    admin
        .post("/api/jobs/good/run?wait=30s")
        .await
        .refused(400, "bad_request");
    let run = || signed("POST", "/api/jobs/good/run");
    admin
        .send_body(run(), r#"{"wait":true}"#)
        .await
        .refused(400, "bad_request");
    assert_eq!(admin.runs("good").await, 0);
    assert_eq!(admin.send_body(run(), "{}\n").await.status, 202);
}

#[tokio::test]
async fn large_requests_are_refused() {
    let admin = Admin::new();
    let large = " ".repeat(1025);
    admin
        .send_body(signed("POST", "/api/reload"), &large)
        .await
        .refused(413, "too_large");
    admin
        .get(&format!("/api/jobs?search={}", "a".repeat(4096)))
        .await
        .refused(414, "too_large");
}

#[tokio::test]
async fn what_does_not_exist_is_not_found() {
    let admin = Admin::new();
    let cause = admin
        .post("/api/jobs/missing/pause")
        .await
        .refused(404, "not_found");
    assert_eq!(cause, "no job is named `missing`");
    assert!(
        admin
            .post("/api/jobs/a/b/run")
            .await
            .refused(404, "not_found")
            .contains("%2F")
    );
}

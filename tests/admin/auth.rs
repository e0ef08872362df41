use scheduling::admin::Auth;

use crate::client::{Admin, TOKEN, request, signed};

const EVERY_CALL: [(&str, &str); 15] = [
    ("GET", "/health"),
    ("GET", "/api/jobs"),
    ("GET", "/api/jobs/good"),
    ("GET", "/api/jobs/missing"),
    ("GET", "/api/job?name=good"),
    ("GET", "/api/pools"),
    ("GET", "/api/runs"),
    ("GET", "/api/summary"),
    ("GET", "/api/activity"),
    ("GET", "/api/unknown"),
    ("GET", "/api/jobs/good/run"),
    ("POST", "/api/jobs/good/run"),
    ("POST", "/api/jobs/good/pause"),
    ("POST", "/api/jobs/good/resume"),
    ("POST", "/api/reload"),
];

#[tokio::test]
async fn every_call_needs_the_token() {
    let admin = Admin::new();
    for (method, target) in EVERY_CALL {
        let reply = admin.send(request(method, target)).await;
        assert!(
            reply
                .refused(401, "unauthorized")
                .contains("Authorization: Bearer")
        );
        assert_eq!(reply.headers["www-authenticate"], "Bearer");
        for wrong in [
            "Bearer",
            "Bearer ",
            "Bearer correct",
            "Bearer correct horsE",
            TOKEN,
        ] {
            let sent = request(method, target).header("authorization", wrong);
            admin.send(sent).await.refused(401, "unauthorized");
        }
    }
    assert_eq!(admin.runs("good").await, 0);
}

#[tokio::test]
async fn a_token_from_a_file_and_a_scheme_in_any_case_work() {
    let admin = Admin::with(Auth::token("\u{feff}secret\r\n"));
    let sent = request("GET", "/health").header("authorization", "bearer  secret");
    assert_eq!(admin.send(sent).await.status, 200);
}

#[test]
#[should_panic(expected = "the admin token is empty")]
fn an_empty_token_is_refused() {
    Auth::token(" \n");
}

#[test]
#[should_panic(expected = "printable ASCII")]
fn a_token_that_no_browser_could_send_is_refused() {
    Auth::token("hasło");
}

#[test]
fn debug_output_hides_the_token() {
    assert_eq!(format!("{:?}", Auth::token(TOKEN)), "Auth::token(..)");
}

#[tokio::test]
async fn the_public_page_does_not_depend_on_the_jobs() {
    let admin = Admin::new();
    let page = admin.send(request("GET", "/")).await;
    assert_eq!(
        page.text,
        include_str!("../../scheduling-admin/assets/index.html")
    );
}

#[tokio::test]
async fn every_answer_has_the_safety_headers() {
    let admin = Admin::new();
    let requests = [
        request("GET", "/"),
        request("GET", "/assets/main.js"),
        request("GET", "/api/jobs"),
        signed("GET", "/api/jobs"),
        signed("DELETE", "/api/jobs"),
    ];
    for sent in requests {
        let headers = admin.send(sent).await.headers;
        let policy = headers["content-security-policy"].to_str().unwrap();
        assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe"));
        assert!(policy.contains("frame-ancestors 'none'"));
        assert_eq!(headers["x-content-type-options"], "nosniff");
        assert_eq!(headers["cache-control"], "no-store");
    }
}

#[tokio::test]
async fn only_scripts_and_the_dashboards_own_origin_may_act() {
    let cases = [
        (None, None, true),
        (
            Some("same-origin"),
            Some("https://name-before-a-proxy.example"),
            true,
        ),
        (None, Some("http://OPS.example:8080"), true),
        (Some("cross-site"), Some("https://other.example"), false),
        (Some("same-site"), Some("https://blog.ops.example"), false),
        (None, Some("http://other.example"), false),
        (None, Some("http://ops.example:8081"), false),
        (None, Some("null"), false),
    ];
    for auth in [Auth::token(TOKEN), Auth::left_to_middleware()] {
        for (site, origin, allowed) in cases {
            let admin = Admin::with(auth.clone());
            let mut sent = signed("POST", "/api/jobs/good/run").header("host", "ops.example:8080");
            for (name, value) in [("sec-fetch-site", site), ("origin", origin)] {
                if let Some(value) = value {
                    sent = sent.header(name, value);
                }
            }
            let status = admin.send(sent).await.status;
            let expected = if allowed { (202, 1) } else { (403, 0) };
            assert_eq!(
                (status, admin.runs("good").await),
                expected,
                "{site:?} {origin:?}"
            );
        }
    }
}

#[tokio::test]
async fn left_to_middleware_asks_for_no_token_and_a_link_runs_nothing() {
    let admin = Admin::with(Auth::left_to_middleware());
    assert_eq!(
        admin.send(request("GET", "/api/jobs")).await.json(200)["total"],
        2
    );
    let reply = admin.send(request("GET", "/api/jobs/good/run")).await;
    reply.refused(405, "wrong_method");
    assert_eq!(reply.headers["allow"], "POST");
    assert_eq!(admin.runs("good").await, 0);
}

use axum::Router;
use axum::routing::get;

use crate::client::{Admin, request};

type Mount = fn(Router, Router) -> Router;

#[tokio::test]
async fn it_works_under_any_prefix_and_leaves_the_applications_routes_alone() {
    let mounts: [(Mount, &[&str]); 6] = [
        (
            |web, admin| web.nest_service("/admin", admin),
            &["/admin", "/admin/"],
        ),
        (|web, admin| web.nest("/admin", admin), &["/admin"]),
        (|web, admin| web.nest("/ops/jobs/", admin), &["/ops/jobs/"]),
        (
            |web, admin| web.nest("/{name}/admin", admin),
            &["/acme/admin"],
        ),
        (
            |web, admin| web.nest_service("/{name}/admin", admin),
            &["/acme/admin/"],
        ),
        (|web, admin| web.merge(admin), &["/"]),
    ];
    for (mount, pages) in mounts {
        let mut admin = Admin::new();
        let web = Router::new()
            .route("/api/orders", get("orders"))
            .fallback(async || "fallback");
        admin.router = mount(web, admin.router);
        for page in pages {
            assert!(
                admin.get(page).await.text.starts_with("<!doctype html>"),
                "{page}"
            );
            let prefix = page.trim_end_matches('/');
            let script = admin.get(&format!("{prefix}/assets/main.js")).await;
            assert_eq!(
                script.headers["content-type"],
                "text/javascript; charset=utf-8"
            );
            for run in ["jobs/good/run?wait", "job/run?wait&name=good"] {
                assert_eq!(
                    admin.post(&format!("{prefix}/api/{run}")).await.json(200)["job"],
                    "good"
                );
            }
            let unsigned = request("GET", &format!("{prefix}/api/jobs"));
            admin.send(unsigned).await.refused(401, "unauthorized");
        }
        assert_eq!(
            admin.send(request("GET", "/api/orders")).await.text,
            "orders"
        );
        assert_eq!(
            admin.send(request("GET", "/elsewhere")).await.text,
            "fallback"
        );
    }
}

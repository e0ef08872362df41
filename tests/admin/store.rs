use std::time::Duration;

use scheduling::admin::{self, Auth};
use scheduling::store::{Record, Store, StoreFuture, Swap};
use scheduling::{Job, Scope, runtime};

use crate::client::{Admin, at_noon};

struct Unreachable;

impl Store for Unreachable {
    fn read<'a>(&'a self, _: &'a str, _: &'a [String]) -> StoreFuture<'a, Vec<Option<Record>>> {
        Box::pin(async { Err("connection refused".into()) })
    }

    fn swap<'a>(&'a self, _: &'a str, _: &'a [Swap]) -> StoreFuture<'a, Vec<bool>> {
        Box::pin(async { Err("connection refused".into()) })
    }
}

#[tokio::test]
async fn while_the_store_is_down_health_and_actions_fail() {
    let builder = runtime::builder().store("shop", Unreachable);
    let app = builder
        .start_test("2027-01-04T10:00:00Z".parse().unwrap())
        .unwrap();
    let admin = Admin {
        router: admin::router(app.clone(), Auth::left_to_middleware()),
        app,
    };
    let job = Job::blocking("invoices", at_noon(), |_| Ok(()));
    admin.app.schedule(job.scope(Scope::Cluster)).unwrap();
    admin.app.advance(Duration::from_secs(10)).await;

    let cause = admin.get("/health").await.refused(503, "unhealthy");
    assert!(
        cause.starts_with("the store is down") && cause.contains("refused"),
        "{cause}"
    );
    for action in ["run", "pause"] {
        let target = format!("/api/jobs/invoices/{action}");
        let a_minute = async { admin.app.advance(Duration::from_secs(60)).await };
        tokio::join!(admin.post(&target), a_minute)
            .0
            .refused(503, "store_down");
    }
}

//! A router to call, and jobs to show in it.

use std::time::Duration;

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::http::{HeaderMap, Request, request};
use scheduling::admin::{self, Auth};
use scheduling::{Job, TestRuntime, Trigger, runtime};
use serde_json::Value;
use tower::ServiceExt;

pub(crate) const TOKEN: &str = "correct horse";
pub(crate) const HOUR: Duration = Duration::from_secs(3600);

pub(crate) struct Admin {
    pub(crate) app: TestRuntime,
    pub(crate) router: Router,
}

pub(crate) struct Reply {
    pub(crate) status: u16,
    pub(crate) headers: HeaderMap,
    pub(crate) text: String,
}

impl Reply {
    #[track_caller]
    pub(crate) fn json(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text);
        assert_eq!(self.headers["content-type"], "application/json");
        serde_json::from_str(&self.text).unwrap()
    }

    /// Checks the status and code of an error, and gives its cause.
    #[track_caller]
    pub(crate) fn refused(&self, status: u16, code: &str) -> String {
        let json = self.json(status);
        assert_eq!(json["code"], code);
        json["error"].as_str().unwrap().to_owned()
    }
}

/// At noon UTC, which is two hours after each test starts.
pub(crate) fn at_noon() -> Trigger {
    Trigger::cron(
        "0 0 13 * * *".parse().unwrap(),
        "Europe/Warsaw".parse().unwrap(),
    )
}

pub(crate) fn request(method: &str, target: &str) -> request::Builder {
    Request::builder().method(method).uri(target)
}

pub(crate) fn signed(method: &str, target: &str) -> request::Builder {
    request(method, target).header("authorization", format!("Bearer {TOKEN}"))
}

impl Admin {
    pub(crate) fn new() -> Self {
        Self::with(Auth::token(TOKEN))
    }

    /// It has two jobs: `good`, and `bad`, which fails.
    pub(crate) fn with(auth: Auth) -> Self {
        let app = runtime::builder()
            .start_test("2027-01-04T10:00:00Z".parse().unwrap())
            .unwrap();
        let admin = Self {
            router: admin::router(app.clone(), auth),
            app,
        };
        admin.add("good");
        let bad = Job::blocking("bad", at_noon(), |_| Err("no \"paper\"".into()));
        admin.app.schedule(bad.pool("printer")).unwrap();
        admin
    }

    pub(crate) fn add(&self, name: &str) {
        self.app
            .schedule(Job::blocking(name, at_noon(), |_| Ok(())))
            .unwrap();
    }

    /// Adds `slow`, whose runs take an hour.
    pub(crate) fn add_slow(&self, trigger: Trigger) {
        let slow = Job::new("slow", trigger, |run| async move {
            run.sleep(HOUR).await;
            Ok(())
        });
        self.app.schedule(slow).unwrap();
    }

    /// How many runs `name` has had, once all that was started has settled.
    pub(crate) async fn runs(&self, name: &str) -> u64 {
        self.app.advance(Duration::ZERO).await;
        self.app.job(name).unwrap().status().unwrap().runs
    }

    pub(crate) async fn get(&self, target: &str) -> Reply {
        self.send(signed("GET", target)).await
    }

    pub(crate) async fn post(&self, target: &str) -> Reply {
        self.send(signed("POST", target)).await
    }

    pub(crate) async fn send(&self, request: request::Builder) -> Reply {
        self.send_body(request, "").await
    }

    pub(crate) async fn send_body(&self, request: request::Builder, body: &str) -> Reply {
        let request = request.body(Body::from(body.to_owned())).unwrap();
        let (head, body) = self
            .router
            .clone()
            .oneshot(request)
            .await
            .unwrap()
            .into_parts();
        let text = String::from_utf8(to_bytes(body, usize::MAX).await.unwrap().into()).unwrap();
        Reply {
            status: head.status.as_u16(),
            headers: head.headers,
            text,
        }
    }
}

//! Errors as HTTP answers.

use axum::Json;
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use scheduling_runtime::{Error, ErrorKind};
use serde_json::json;

/// A status, with `{"code": …, "error": …}` for programs and for people.
pub(crate) struct Refusal {
    status: StatusCode,
    code: &'static str,
    cause: String,
}

impl Refusal {
    pub(crate) fn new(status: StatusCode, code: &'static str, cause: impl Into<String>) -> Self {
        Self {
            status,
            code,
            cause: cause.into(),
        }
    }

    pub(crate) fn bad_request(cause: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "bad_request", cause)
    }

    pub(crate) fn not_found(cause: impl Into<String>) -> Self {
        Self::new(StatusCode::NOT_FOUND, "not_found", cause)
    }

    pub(crate) fn internal(cause: impl ToString) -> Self {
        Self::new(
            StatusCode::INTERNAL_SERVER_ERROR,
            "internal",
            cause.to_string(),
        )
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let (status, code) = match error.kind() {
            ErrorKind::Invalid => (StatusCode::UNPROCESSABLE_ENTITY, "invalid"),
            ErrorKind::AlreadyRunning => (StatusCode::CONFLICT, "already_running"),
            ErrorKind::Gone => (StatusCode::CONFLICT, "inactive"),
            ErrorKind::ShutDown => (StatusCode::SERVICE_UNAVAILABLE, "shut_down"),
            ErrorKind::Store => (StatusCode::SERVICE_UNAVAILABLE, "store_down"),
            ErrorKind::Exhausted => (StatusCode::SERVICE_UNAVAILABLE, "exhausted"),
            _ => return Self::internal(error),
        };
        Self::new(status, code, error.to_string())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (
            self.status,
            Json(json!({ "code": self.code, "error": self.cause })),
        )
            .into_response()
    }
}

pub(crate) async fn wrong_method(method: Method) -> Refusal {
    let cause = format!("this path takes no {method}: read with GET, and act with POST");
    Refusal::new(StatusCode::METHOD_NOT_ALLOWED, "wrong_method", cause)
}

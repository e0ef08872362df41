//! The checks on every request, and the headers on every response.

use axum::body::{Body, to_bytes};
use axum::extract::Request;
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;

use crate::dashboard::CONTENT_SECURITY_POLICY;
use crate::refusal::Refusal;

const MAX_TARGET_BYTES: usize = 4096;
const MAX_BODY_BYTES: usize = 1024;

/// The application's middleware may trust a cookie, which a browser sends from any site's page.
pub(crate) async fn refuse_other_sites(request: Request, next: Next) -> Result<Response, Refusal> {
    if request.method().is_safe() || !is_from_another_site(&request) {
        return Ok(next.run(request).await);
    }
    let cause = "this request comes from another site's page; \
                 if it is the dashboard's own, have the proxy pass on the `Host` header";
    Err(Refusal::new(StatusCode::FORBIDDEN, "cross_site", cause))
}

/// Browsers send `Sec-Fetch-Site` to HTTPS and loopback, and `Origin` with every POST. Scripts send
/// neither.
fn is_from_another_site(request: &Request) -> bool {
    let header = |name| {
        request
            .headers()
            .get(name)
            .map(|value| value.to_str().unwrap_or_default())
    };
    if let Some(site) = header("sec-fetch-site") {
        return !matches!(site, "same-origin" | "none");
    }
    let Some(origin) = header("origin") else {
        return false;
    };
    let host = header("host").or_else(|| request.uri().authority().map(|host| host.as_str()));
    match (origin.split_once("://"), host) {
        (Some((_, origin)), Some(host)) => !origin.eq_ignore_ascii_case(host),
        _ => true,
    }
}

pub(crate) async fn limit_size(request: Request, next: Next) -> Result<Response, Refusal> {
    let (head, body) = request.into_parts();
    if head
        .uri
        .path_and_query()
        .is_some_and(|target| target.as_str().len() > MAX_TARGET_BYTES)
    {
        let cause = format!("the path and query are over {MAX_TARGET_BYTES} bytes");
        return Err(Refusal::new(StatusCode::URI_TOO_LONG, "too_large", cause));
    }
    let body = to_bytes(body, MAX_BODY_BYTES).await.map_err(|_| {
        let cause = format!("the body is over {MAX_BODY_BYTES} bytes, or broke off; send none");
        Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", cause)
    })?;
    // To ignore a body of `wait=true` would pass a run off as a success before it has ended.
    if !matches!(body.trim_ascii(), b"" | b"{}") {
        return Err(Refusal::bad_request(
            "send no body; options go in the query, as in `?wait`",
        ));
    }
    Ok(next.run(Request::from_parts(head, Body::empty())).await)
}

pub(crate) async fn add_safety_headers(mut response: Response) -> Response {
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
        (header::REFERRER_POLICY, "same-origin"),
        (
            HeaderName::from_static("cross-origin-resource-policy"),
            "same-origin",
        ),
    ] {
        response
            .headers_mut()
            .insert(name, HeaderValue::from_static(value));
    }
    response
}

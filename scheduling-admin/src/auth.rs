//! Who may call.

use std::fmt;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;

use crate::refusal::Refusal;

/// Who may use the [`router`](crate::router).
///
/// Under either choice, a page of another site can't run, pause or reload anything.
#[derive(Clone)]
pub struct Auth {
    token: Option<Arc<str>>,
}

impl Auth {
    /// Callers must send `Authorization: Bearer <secret>`. The dashboard asks for the secret, and
    /// keeps it until its tab is closed. White space around it, such as a file's last newline, is
    /// not part of it.
    ///
    /// # Panics
    ///
    /// If the secret is empty, or holds a character that is not printable ASCII.
    ///
    /// ```no_run
    /// let auth = scheduling::admin::Auth::token(std::fs::read_to_string("/run/secrets/admin")?);
    /// # Ok::<(), std::io::Error>(())
    /// ```
    #[track_caller]
    pub fn token(secret: impl AsRef<str>) -> Self {
        let secret = secret.as_ref().trim_start_matches('\u{feff}').trim();
        assert!(
            !secret.is_empty(),
            "the admin token is empty; make one with `openssl rand -hex 32`"
        );
        assert!(
            secret.bytes().all(|byte| matches!(byte, b' '..=b'~')),
            "the admin token must be one line of printable ASCII, since it is sent in a header"
        );
        Self {
            token: Some(secret.into()),
        }
    }

    /// The router admits every caller, because the application's own middleware stands before it.
    ///
    /// ```
    /// use axum::{extract::Request, http::StatusCode, middleware::from_fn, middleware::Next};
    /// use scheduling::admin::{self, Auth};
    ///
    /// # fn is_operator(_: &Request) -> bool { false }
    /// fn admin_pages(app: scheduling::Runtime) -> axum::Router {
    ///     admin::router(app, Auth::left_to_middleware()).layer(from_fn(
    ///         async |request: Request, next: Next| match is_operator(&request) {
    ///             true => Ok(next.run(request).await),
    ///             false => Err(StatusCode::FORBIDDEN),
    ///         },
    ///     ))
    /// }
    /// ```
    pub fn left_to_middleware() -> Self {
        Self { token: None }
    }

    fn check(&self, headers: &HeaderMap) -> Result<(), &'static str> {
        let Some(token) = &self.token else {
            return Ok(());
        };
        let sent = bearer(headers).ok_or("no token: send `Authorization: Bearer <token>`")?;
        if sent.as_bytes().ct_eq(token.as_bytes()).into() {
            Ok(())
        } else {
            Err("wrong token")
        }
    }
}

/// Never shows the token.
impl fmt::Debug for Auth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.token {
            Some(_) => "Auth::token(..)",
            None => "Auth::left_to_middleware()",
        })
    }
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers
        .get(header::AUTHORIZATION)?
        .to_str()
        .ok()?
        .split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

pub(crate) async fn require(State(auth): State<Auth>, request: Request, next: Next) -> Response {
    match auth.check(request.headers()) {
        Ok(()) => next.run(request).await,
        Err(cause) => {
            let refusal = Refusal::new(StatusCode::UNAUTHORIZED, "unauthorized", cause);
            ([(header::WWW_AUTHENTICATE, "Bearer")], refusal).into_response()
        }
    }
}

//! The HTTP API and the dashboard, as an axum [`Router`]. Start at [`router`].

mod api;
mod auth;
mod dashboard;
mod guard;
mod load;
mod refusal;

use axum::Router;
use axum::middleware::{from_fn, from_fn_with_state, map_response};
use scheduling_runtime::Runtime;

pub use auth::Auth;

/// The dashboard and the JSON API of `app`, behind `auth`.
///
/// It works under any prefix. Mount it with `nest_service`, which answers at both `/admin` and
/// `/admin/`; axum's `nest` passes on only the one that it is given.
///
/// | request | answer |
/// |---|---|
/// | `GET /` | the dashboard |
/// | `GET /health` | 503 if a job is overdue, the store is down, or shutdown has begun |
/// | `GET /api/jobs`, `/api/jobs/{name}`, `/api/pools`, `/api/runs` | statuses and recent runs |
/// | `POST /api/jobs/{name}/run` | starts a run; with `?wait`, 200 only if it succeeds |
/// | `POST /api/jobs/{name}/pause`, `/resume` | the job's new status |
/// | `POST /api/reload` | reads the config file again |
///
/// A thread notes each pool's load every two seconds, until the router and its clones are dropped.
///
/// ```no_run
/// use scheduling::admin::{self, Auth};
///
/// # async fn serve() -> Result<(), scheduling::BoxError> {
/// let app = scheduling::runtime::start()?;
/// let auth = Auth::token(std::env::var("ADMIN_TOKEN")?);
/// let web = axum::Router::new().nest_service("/admin", admin::router(app.clone(), auth));
/// axum::serve(tokio::net::TcpListener::bind("127.0.0.1:3000").await?, web).await?;
/// # Ok(())
/// # }
/// ```
pub fn router(app: Runtime, auth: Auth) -> Router {
    api::routes(app)
        .method_not_allowed_fallback(refusal::wrong_method)
        .route_layer(from_fn(guard::limit_size))
        .route_layer(from_fn(guard::refuse_other_sites))
        .route_layer(from_fn_with_state(auth, auth::require))
        // The page holds no data, and a browser needs it to ask for the token.
        .merge(dashboard::routes().method_not_allowed_fallback(refusal::wrong_method))
        .route_layer(map_response(guard::add_safety_headers))
}

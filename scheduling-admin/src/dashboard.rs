//! The dashboard's files, which are compiled in.

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::response::Html;
use axum::routing::get;

/// The hash is of the one inline script in `index.html`. That script finds the other files from the
/// browser's own address, which holds whatever the prefix, the trailing slash or a proxy's rewrite.
pub(crate) const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; \
    script-src 'self' 'sha256-aVCfZkioNwG5kXC2Y8fykZABwS32jyJvR+v9TbroCeg='; \
    style-src 'self'; img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; \
    frame-ancestors 'none'; require-trusted-types-for 'script'";

macro_rules! assets {
    ($($media_type:literal: [$($name:literal),+ $(,)?]),+ $(,)?) => {
        [$($((concat!("/assets/", $name), $media_type, include_str!(concat!("../assets/", $name)))),+),+]
    };
}

pub(crate) fn routes() -> Router {
    let assets = assets! {
        "text/css; charset=utf-8": ["theme.css", "layout.css"],
        "image/svg+xml": ["icon.svg"],
        "text/javascript; charset=utf-8": [
            "main.js", "api.js", "address.js", "dom.js", "format.js", "widgets.js", "charts.js",
            "overview.js", "jobs.js", "job.js", "pools.js",
        ],
    };
    let page = Router::new().route("/", get(Html(include_str!("../assets/index.html"))));
    assets
        .into_iter()
        .fold(page, |router, (path, media_type, text)| {
            router.route(path, get(([(CONTENT_TYPE, media_type)], text)))
        })
}

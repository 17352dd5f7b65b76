//! The built pages, which hold no data and so need no token.

use axum::Router;
use axum::extract::Path;
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::map_response;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use include_dir::{Dir, include_dir};

static DIST: Dir = include_dir!("$CARGO_MANIFEST_DIR/dist");

/// Only the bundle runs, only its own server is asked, and no string can become markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

/// What is shown at `/`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Page {
    /// `terret ui`.
    Dashboard,
    /// `terret onboard`. The dashboard is then at `/dashboard`.
    Wizard,
    /// A hub's records and profile.
    Hub,
}

/// The routes of a page and its files.
pub fn pages(page: Page) -> Router {
    let html = |name: &'static str| get(move || async move { file(name) });
    let router = match page {
        Page::Hub => Router::new().route("/", html("hub.html")),
        Page::Dashboard => Router::new().route("/", html("dashboard.html")),
        Page::Wizard => {
            Router::new().route("/", html("wizard.html")).route("/dashboard", html("dashboard.html"))
        }
    };
    let asset = |Path(name): Path<String>| async move { file(&format!("assets/{name}")) };
    router.route("/assets/{name}", get(asset)).layer(map_response(harden))
}

fn file(path: &str) -> Response {
    let kind = match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/plain; charset=utf-8",
    };
    match DIST.get_file(path) {
        Some(file) => ([(header::CONTENT_TYPE, kind)], file.contents()).into_response(),
        None => StatusCode::NOT_FOUND.into_response(),
    }
}

pub(crate) async fn harden(mut response: Response) -> Response {
    for (name, value) in [
        ("content-security-policy", POLICY),
        ("cache-control", "no-store"),
        ("referrer-policy", "no-referrer"),
        ("x-content-type-options", "nosniff"),
        ("x-dns-prefetch-control", "off"),
        ("cross-origin-opener-policy", "same-origin"),
        ("cross-origin-resource-policy", "same-origin"),
    ] {
        response.headers_mut().insert(HeaderName::from_static(name), HeaderValue::from_static(value));
    }
    response
}

//! Who may ask, and who may act.

use std::sync::OnceLock;

use axum::http::{HeaderMap, Method, StatusCode, header};
use sha2::{Digest as _, Sha256};
use uuid::Uuid;

use crate::Failure;

/// A random name that a browser gives itself. It never shows in an address.
const BROWSER: &str = "terret-browser";
const RELAUNCH: &str = "open the address that terret printed, or start it again";

pub(crate) struct Guard {
    pub(crate) port: u16,
    /// For the address that is printed.
    pub(crate) printed: String,
    /// For the address that a browser is started with. Every user of the machine can see a command line, so
    /// it is good only for the first browser.
    pub(crate) launched: String,
    first_browser: OnceLock<String>,
}

impl Guard {
    pub(crate) fn new(port: u16) -> Self {
        let token = || format!("{}{}", Uuid::new_v4().simple(), Uuid::new_v4().simple());
        Self { port, printed: token(), launched: token(), first_browser: OnceLock::new() }
    }

    /// Keeps out other sites, including one whose name has been pointed at this machine.
    pub(crate) fn check_site(&self, headers: &HeaderMap) -> Result<(), Failure> {
        let host = text(headers, header::HOST.as_str()).unwrap_or_default();
        let is_here = ["127.0.0.1", "localhost"].iter().any(|name| host == format!("{name}:{}", self.port));
        let is_own =
            headers.get_all(header::ORIGIN).iter().all(|origin| *origin == *format!("http://{host}"));
        if is_here && is_own {
            return Ok(());
        }
        Err(Failure::of(StatusCode::FORBIDDEN, "only terret's own page may ask", RELAUNCH))
    }

    /// The printed address can be read again later, from a terminal's scrollback or a log. It then only shows.
    pub(crate) fn check_caller(&self, method: &Method, headers: &HeaderMap) -> Result<(), Failure> {
        let token =
            text(headers, header::AUTHORIZATION.as_str()).and_then(|text| text.strip_prefix("Bearer "));
        let holds = |expected: &str| token.is_some_and(|token| is_same(token, expected));
        let browser = text(headers, BROWSER);
        let is_first = || {
            let name = browser.unwrap_or_default();
            is_same(self.first_browser.get_or_init(|| name.to_owned()), name)
        };
        if holds(&self.printed) {
            // A browser takes the first place by looking. A script that only reads does not.
            let is_reading = method == Method::GET;
            let may_change = (browser.is_some() || !is_reading) && is_first();
            if may_change || is_reading {
                return Ok(());
            }
            return Err(Failure::of(
                StatusCode::FORBIDDEN,
                "this address was first opened elsewhere, and only that browser can change anything",
                "use that browser, or start terret again with --no-open and open the new address here",
            ));
        }
        if holds(&self.launched) && is_first() {
            return Ok(());
        }
        Err(Failure::of(StatusCode::UNAUTHORIZED, "this page has no valid token", RELAUNCH))
    }
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// Comparing digests takes a time that tells nothing about the secret.
fn is_same(one: &str, other: &str) -> bool {
    Sha256::digest(one) == Sha256::digest(other)
}

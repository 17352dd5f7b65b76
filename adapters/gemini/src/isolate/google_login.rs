//! A login with a Google account.
//!
//! Gemini CLI saves a refreshed token by renaming a new file over the old, which replaces a link. In a
//! private home the user's own file would never see it. So that home is lent the access token alone,
//! and only the user's own Gemini CLI ever refreshes it.

use std::path::Path;
use std::time::Duration;

use terret_core::edit::Format;
use terret_core::{Launcher, Obstacle, PrepareError};

const LOGIN_FILE: &str = "oauth_creds.json";

/// The login in words.
pub(super) fn describe(home: &Path) -> Result<String, PrepareError> {
    let accounts = Format::Json.read(&home.join("google_accounts.json"));
    match (home.join(LOGIN_FILE).is_file(), accounts["active"].as_str()) {
        (true, Some(email)) => Ok(format!("your Google login ({email})")),
        (true, None) => Ok("your Google login".to_owned()),
        (false, Some(_)) => Err(PrepareError::blocked(
            Obstacle::CannotIsolate,
            "Gemini CLI does not keep its Google login in a file, so a private home cannot use it",
            "unset GEMINI_FORCE_ENCRYPTED_FILE_STORAGE and sign in again, or use an API key",
        )),
        (false, None) => Err(super::signed_out()),
    }
}

/// The access token, if it outlasts a call.
pub(super) fn access_token(launcher: Launcher, call: Duration) -> Result<String, PrepareError> {
    let login = Format::Json.read(&launcher.installation.home.join(LOGIN_FILE));
    let needed_until = launcher.host.now().as_millisecond() as f64 + call.as_secs_f64() * 1000.0;
    let lasts = login["expiry_date"].as_f64().is_some_and(|expiry| expiry > needed_until);
    login["access_token"].as_str().filter(|_| lasts).map(Into::into).ok_or_else(|| {
        PrepareError::blocked(
            Obstacle::Login,
            "Gemini CLI's Google token has expired, and terret never refreshes it",
            "use `gemini` once, which renews the token for an hour, and sync again",
        )
    })
}

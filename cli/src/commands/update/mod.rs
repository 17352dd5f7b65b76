//! `update`, and what `status` and `sync` do about a newer release. The hub names a version and nothing else.

mod installer;

use std::path::PathBuf;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use semver::Version;
use serde_json::json;
use terret_remote::Connection;

use self::installer::Installer;
use crate::app::App;
use crate::error::{CliError, Result};
use crate::output::notice;

const ATTEMPT: &str = "automatic update";
const BETWEEN_ATTEMPTS: SignedDuration = SignedDuration::from_hours(24);
/// cargo compiles.
const DEADLINE: Duration = Duration::from_mins(60);
/// A scheduler ends the timer's run after 30 minutes, and the sync must still fit.
const AUTOMATIC_DEADLINE: Duration = Duration::from_mins(20);

pub(crate) fn run(app: &App) -> Result {
    app.require_user("update terret")?;
    super::hub::exchange(app)?;
    let (own, recommended) = (own_version()?, recommended(app)?);
    let wanted = recommended.as_ref().filter(|version| **version > own);
    wanted.map(|version| install(app, version, DEADLINE)).transpose()?;
    let outcome = match &recommended {
        None => format!("terret stays at {own}: no hub recommends a version."),
        Some(version) if *version > own => {
            format!("Updated terret from {own} to {version}. Agents use it from their next session.")
        }
        Some(version) if *version == own => format!("terret {own} is what the hub recommends."),
        Some(version) => format!("terret stays at {own}: the hub recommends {version}, which is older."),
    };
    let report = json!({ "version": wanted.unwrap_or(&own).to_string(), "updated": wanted.is_some() });
    Ok(app.out.report(&report, || app.out.line(outcome))?)
}

/// The recommended version, if it is newer than this program. Whatever else the hub has said is passed over.
pub(crate) fn newer(app: &App) -> Option<Version> {
    recommended(app).ok()?.filter(|version| own_version().is_ok_and(|own| *version > own))
}

pub(crate) fn advice(app: &App, version: &Version) -> String {
    format!("the hub recommends terret {version}; `terret update{}` installs it", app.base_flag())
}

/// With automatic updates, this installs the newer release and hands the command over to it.
/// It fails only if the user interrupts it.
pub(crate) fn before_sync(app: &App) -> Result {
    if app.base.settings().is_ok_and(|settings| settings.updates_automatically()) {
        // The sync says so if the hub is away.
        let _ = super::hub::exchange(app);
    }
    let Some(version) = newer(app).filter(|version| begin_attempt(app, version).unwrap_or(false)) else {
        return Ok(());
    };
    match install(app, &version, AUTOMATIC_DEADLINE) {
        Ok(program) => {
            notice("note", &format!("updated terret to {version}, which carries on"));
            let error = crate::process::carry_on_as(&program);
            notice("warning", &format!("cannot start the new terret, so this one carries on: {error}"));
        }
        Err(error) if error.message() == CliError::interrupted().message() => return Err(error),
        Err(error) => {
            let (cause, remedy) = error.into_parts();
            notice("warning", &format!("the automatic update failed, and the sync goes on: {cause}"));
            remedy.iter().for_each(|remedy| notice("hint", remedy));
        }
    }
    Ok(())
}

/// An attempt is on disk before it starts, so that one which fails or is killed costs no more than one sync a day.
fn begin_attempt(app: &App, version: &Version) -> Result<bool> {
    let (version, now) = (version.to_string(), app.host.now());
    let is_recent = |(tried, at): (String, Timestamp)| {
        tried == version && now.duration_since(at).abs() < BETWEEN_ATTEMPTS
    };
    if !app.base.settings()?.updates_automatically() || app.base.remembered(ATTEMPT)?.is_some_and(is_recent) {
        return Ok(false);
    }
    app.base.remember(ATTEMPT, Some(&(version, now)))?;
    Ok(true)
}

/// Returns the new program.
fn install(app: &App, version: &Version, deadline: Duration) -> Result<PathBuf> {
    let program = terret_base::files::physical(&std::env::current_exe()?);
    Installer::of(&program, version)?.run(app, &program, version, deadline)?;
    Ok(program)
}

fn own_version() -> Result<Version> {
    Version::parse(env!("CARGO_PKG_VERSION")).map_err(CliError::new)
}

/// It goes into a command, so it is three numbers. Anything else is refused, and not quoted.
fn recommended(app: &App) -> Result<Option<Version>> {
    let told = Connection::of(&app.base)?.and_then(|connection| connection.identity.recommended_version);
    let Some(text) = told else { return Ok(None) };
    plain_version(&text).map(Some).ok_or_else(|| {
        CliError::new("what the hub recommends is not a plain version, such as 1.2.3")
            .hint("nothing was installed; tell whoever runs the hub")
    })
}

pub(super) fn plain_version(text: &str) -> Option<Version> {
    Version::parse(text).ok().filter(|version| version.pre.is_empty() && version.build.is_empty())
}

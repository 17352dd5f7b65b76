//! A launch agent in the user's desktop session.

use std::path::PathBuf;
use std::time::Duration;

use async_trait::async_trait;

use crate::control::Control;
use crate::entry::Entry;
use crate::error::Result;
use crate::files::{self, File, xml};
use crate::scheduler::{Backend, State};

/// `bootout` returns before an agent that is running has ended.
const UNLOAD_CHECKS: u32 = 50;
const UNLOAD_PAUSE: Duration = Duration::from_millis(200);

pub(crate) struct Launchd;

#[async_trait]
impl Backend for Launchd {
    fn program(&self) -> &'static str {
        "launchctl"
    }

    async fn probe(&self, control: &Control<'_>) -> Option<PathBuf> {
        let has_session = control.succeeds(&["print", &domain(control).ok()?]).await;
        has_session.then(|| control.host.home().join("Library/LaunchAgents"))
    }

    async fn install(&self, control: &Control<'_>, entry: &Entry) -> Result<()> {
        unload(control, entry).await?;
        let agent = [agent(entry)];
        files::write(&entry.place, &agent)?;
        let load = ["bootstrap", &domain(control)?, &agent[0].0.to_string_lossy()];
        if control.succeeds(&load).await {
            return Ok(());
        }
        // launchd keeps a record of this for ever, so it is done only for an agent that was disabled.
        control.require(&["enable", &target(control, entry)?]).await?;
        control.require(&load).await
    }

    async fn remove(&self, control: &Control<'_>, entry: &Entry) -> Result<()> {
        unload(control, entry).await?;
        Ok(files::remove(&entry.place, [&agent(entry).0])?)
    }

    async fn state(&self, control: &Control<'_>, entry: &Entry) -> Result<State> {
        Ok(files::state(&[agent(entry)], control.succeeds(&["print", &target(control, entry)?]).await))
    }
}

async fn unload(control: &Control<'_>, entry: &Entry) -> Result<()> {
    let target = target(control, entry)?;
    control.succeeds(&["bootout", &target]).await;
    for _ in 0..UNLOAD_CHECKS {
        if !control.succeeds(&["print", &target]).await {
            return Ok(());
        }
        tokio::time::sleep(UNLOAD_PAUSE).await;
    }
    Err(control.refusal(&["bootout", &target]))
}

/// The session of the user who owns the home.
fn domain(control: &Control) -> Result<String> {
    #[cfg(unix)]
    return Ok(format!(
        "gui/{}",
        std::os::unix::fs::MetadataExt::uid(&fs_err::metadata(control.host.home())?)
    ));
    #[cfg(not(unix))]
    return Err(control.refusal(&["print"]));
}

fn target(control: &Control, entry: &Entry) -> Result<String> {
    Ok(format!("{}/{}", domain(control)?, entry.name))
}

/// launchd starts counting anew at each login, so without `RunAtLoad` a long interval might never end.
fn agent(entry: &Entry) -> File {
    let (name, seconds) = (&entry.name, entry.minutes() * 60);
    let words = entry.command().map(|word| format!("    <string>{}</string>\n", xml(word))).concat();
    let variables: String = entry
        .variables
        .iter()
        .map(|(name, value)| format!("    <key>{name}</key><string>{}</string>\n", xml(value)))
        .collect();
    let text = format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key><string>{name}</string>
  <key>ProgramArguments</key>
  <array>
{words}  </array>
  <key>EnvironmentVariables</key>
  <dict>
{variables}  </dict>
  <key>StartInterval</key><integer>{seconds}</integer>
  <key>RunAtLoad</key><true/>
  <key>Nice</key><integer>10</integer>
</dict>
</plist>
"#
    );
    (entry.place.folder.join(format!("{name}.plist")), text)
}

//! A systemd user timer, and the service that it starts.

use std::path::{Path, PathBuf};

use async_trait::async_trait;

use crate::control::Control;
use crate::entry::Entry;
use crate::error::Result;
use crate::files::{self, File};
use crate::scheduler::{Backend, State};

/// The first run after a login comes at most this many minutes later.
const FIRST_RUN: u32 = 5;

pub(crate) struct Systemd;

#[async_trait]
impl Backend for Systemd {
    fn program(&self) -> &'static str {
        "systemctl"
    }

    /// The manager reads units where its own environment says, which need not be the shell's.
    async fn probe(&self, control: &Control<'_>) -> Option<PathBuf> {
        let output =
            control.run(&["--user", "show-environment"]).await.ok().filter(|output| output.success)?;
        let config = match output.stdout.lines().find_map(|line| line.strip_prefix("XDG_CONFIG_HOME=")) {
            None => control.host.home().join(".config"),
            Some(plain) if Path::new(plain).is_absolute() => plain.into(),
            Some(_quoted) => control.host.config_dir(),
        };
        Some(config.join("systemd/user"))
    }

    async fn install(&self, control: &Control<'_>, entry: &Entry) -> Result<()> {
        files::write(&entry.place, &units(entry))?;
        control.require(&["--user", "daemon-reload"]).await?;
        control.require(&["--user", "enable", &timer_name(entry)]).await?;
        control.require(&["--user", "restart", &timer_name(entry)]).await
    }

    /// With no manager in reach, the files and the link still go, and the next login knows no timer.
    async fn remove(&self, control: &Control<'_>, entry: &Entry) -> Result<()> {
        let (timer, [(service_file, _), (timer_file, _)]) = (timer_name(entry), units(entry));
        let stop = ["--user", "stop", &timer];
        if !control.succeeds(&stop).await && control.succeeds(&["--user", "is-active", &timer]).await {
            return Err(control.refusal(&stop));
        }
        control.succeeds(&["--user", "disable", &timer]).await;
        let link = entry.place.folder.join("timers.target.wants").join(&timer);
        files::remove(&entry.place, [&link, &timer_file, &service_file])?;
        control.succeeds(&["--user", "daemon-reload"]).await;
        // A service whose last run failed stays listed until then.
        control.succeeds(&["--user", "reset-failed", &format!("{}.service", entry.name)]).await;
        Ok(())
    }

    async fn state(&self, control: &Control<'_>, entry: &Entry) -> Result<State> {
        let is = async |what| control.succeeds(&["--user", what, &timer_name(entry)]).await;
        Ok(files::state(&units(entry), is("is-enabled").await && is("is-active").await))
    }
}

fn timer_name(entry: &Entry) -> String {
    format!("{}.timer", entry.name)
}

fn units(entry: &Entry) -> [File; 2] {
    let variables: String = entry
        .variables
        .iter()
        .map(|(name, value)| format!("Environment={}\n", quoted(&format!("{name}={value}"))))
        .collect();
    let mut words = entry.command().to_vec();
    // systemd refuses these in the program's path, and takes them in an argument.
    if entry.program.contains(['\'', '"', '\\', '$', '*', '?', '[']) {
        words.splice(0..0, ["/bin/sh", "-c", r#"exec "$0" "$@""#]);
    }
    let command = Vec::from_iter(words.into_iter().map(|word| quoted(&word.replace('$', "$$")))).join(" ");
    let settings = entry.settings_file().to_string_lossy().replace('%', "%%");
    let service = format!(
        "[Unit]
Description=terret sync
ConditionPathExists={settings}

[Service]
Type=oneshot
{variables}ExecStart={command}
StandardOutput=null
TimeoutStartSec=30min
Nice=10
"
    );
    let (minutes, first) = (entry.minutes(), entry.minutes().min(FIRST_RUN));
    let timer = format!(
        "[Unit]
Description=terret sync, every {minutes} min

[Timer]
OnActiveSec={first}min
OnUnitActiveSec={minutes}min
AccuracySec=10s

[Install]
WantedBy=timers.target
"
    );
    let folder = &entry.place.folder;
    [(folder.join(format!("{}.service", entry.name)), service), (folder.join(timer_name(entry)), timer)]
}

fn quoted(word: &str) -> String {
    format!("\"{}\"", word.replace('\\', r"\\").replace('"', "\\\"").replace('%', "%%"))
}

//! Cleans up after terret however it ends, SIGKILL included.
//!
//! A watchdog is a shell in a process group of its own that waits on a pipe from terret. The system
//! closes that pipe when terret dies. Off Unix there is none, and only `kill_on_drop` applies.

use std::io;
use std::path::Path;
use std::process::Child;

/// A process group that dies when this value is dropped, or when terret does.
pub(super) struct ProcessGroup(Option<Child>);

impl ProcessGroup {
    /// Starts a group, and makes `command` join it.
    pub(super) fn for_command(command: &mut std::process::Command) -> io::Result<Self> {
        let group = Self(watchdog("kill -s KILL 0", Path::new(""))?);
        #[cfg(unix)]
        if let Some(leader) = &group.0 {
            let id = i32::try_from(leader.id()).map_err(io::Error::other)?;
            std::os::unix::process::CommandExt::process_group(command, id);
        }
        Ok(group)
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        // Waiting closes the leader's pipe first, which is its signal.
        let _ = self.0.as_mut().map(Child::wait);
    }
}

/// Removes a folder if terret dies while this value lives.
#[derive(Debug)]
pub(super) struct Sweeper(Option<Child>);

impl Sweeper {
    pub(super) fn for_folder(folder: &Path) -> io::Result<Self> {
        // A program that is just being killed can still make a file, hence the second pass.
        watchdog(r#"PATH=/usr/bin:/bin; rm -rf -- "$1"; sleep 1; rm -rf -- "$1""#, folder).map(Self)
    }
}

impl Drop for Sweeper {
    fn drop(&mut self) {
        let _ = self.0.as_mut().map(|watchdog| watchdog.kill().and_then(|()| watchdog.wait()));
    }
}

#[cfg(unix)]
#[expect(clippy::disallowed_methods, reason = "part of the runner")]
fn watchdog(action: &str, argument: &Path) -> io::Result<Option<Child>> {
    use std::os::unix::process::CommandExt as _;
    use std::process::{Command, Stdio};

    Command::new("/bin/sh")
        .args(["-c", &format!("trap '' HUP INT TERM; read -r _; {action}"), "terret-watchdog"])
        .arg(argument)
        .env_clear()
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0)
        .spawn()
        .map(Some)
}

#[cfg(not(unix))]
fn watchdog(_: &str, _: &Path) -> io::Result<Option<Child>> {
    Ok(None)
}

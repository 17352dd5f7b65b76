use std::io;
use std::path::Path;

/// A process group that dies when this value is dropped, or when terret dies without dropping it.
///
/// Its leader is a shell that waits on a pipe from terret. The system closes that pipe however terret
/// ends, SIGKILL included, and the shell then kills its own group.
pub(super) struct ProcessGroup {
    #[cfg(unix)]
    leader: std::process::Child,
}

#[cfg(unix)]
impl ProcessGroup {
    /// Starts a group, and makes `command` join it.
    #[expect(clippy::disallowed_methods, reason = "part of the runner")]
    pub(super) fn for_command(command: &mut tokio::process::Command, folder: &Path) -> io::Result<Self> {
        use std::os::unix::process::CommandExt as _;
        use std::process::{Command, Stdio};

        let leader = Command::new("/bin/sh")
            .args(["-c", "trap '' HUP INT TERM; read -r _; kill -s KILL 0"])
            .env_clear()
            .current_dir(folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        let group = Self { leader };
        command.process_group(i32::try_from(group.leader.id()).map_err(io::Error::other)?);
        Ok(group)
    }
}

/// Elsewhere only the program itself is killed, by `kill_on_drop`.
#[cfg(not(unix))]
impl ProcessGroup {
    pub(super) fn for_command(_: &mut tokio::process::Command, _: &Path) -> io::Result<Self> {
        Ok(Self {})
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        // Waiting closes the leader's stdin first, which is its signal.
        #[cfg(unix)]
        let _ = self.leader.wait();
    }
}

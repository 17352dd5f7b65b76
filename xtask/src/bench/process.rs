//! Runs programs in a throwaway home, and measures them.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, ensure};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use wait4::Wait4 as _;

/// What one run of a program used.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Usage {
    pub(crate) wall_seconds: f64,
    pub(crate) cpu_seconds: f64,
    pub(crate) peak_bytes: f64,
}

/// A home with sessions in it, and a scratch folder for all that a program stores.
pub(crate) struct Sandbox {
    pub(crate) home: PathBuf,
    scratch: TempDir,
}

impl Sandbox {
    pub(crate) fn new(work: &Path, home: &Path) -> Result<Self> {
        let scratch = tempfile::Builder::new().prefix("scratch-").tempdir_in(work)?;
        let sandbox = Self { home: home.to_owned(), scratch };
        fs_err::create_dir(sandbox.path("bin"))?;
        // With nothing else on PATH, no agent of the developer's can be found.
        if let Ok(git) = which::which("git") {
            fs_err::os::unix::fs::symlink(git, sandbox.path("bin").join("git"))?;
        }
        Ok(sandbox)
    }

    /// A path in the scratch folder.
    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// A command with a cleared environment.
    pub(crate) fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().current_dir(&self.home).stdin(Stdio::null());
        command.env("HOME", &self.home).env("PATH", self.path("bin")).env("TZ", "UTC");
        for name in ["TMPDIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"] {
            command.env(name, self.scratch.path());
        }
        command
    }

    /// Runs such a command through [`Launch`], and returns its stdout too.
    pub(crate) fn measure(&self, command: &Command) -> Result<(Vec<u8>, Usage)> {
        self.measure_with(command, Stdio::null())
    }

    /// The same, with this on stdin.
    pub(crate) fn measure_with(&self, command: &Command, input: Stdio) -> Result<(Vec<u8>, Usage)> {
        let report = self.path("usage.json");
        let mut launcher = self.command(std::env::current_exe()?);
        launcher.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        launcher.arg("measure").arg(&report).arg("--").arg(command.get_program()).args(command.get_args());
        let stdout = stdout_of(launcher.stdin(input))?;
        Ok((stdout, serde_json::from_slice(&fs_err::read(report)?)?))
    }
}

/// Runs a command that must succeed.
pub(crate) fn stdout_of(command: &mut Command) -> Result<Vec<u8>> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = command.output().with_context(|| format!("cannot start `{program}`"))?;
    ensure!(
        output.status.success(),
        "`{program}` failed ({}) with the arguments {:?}:\n{}",
        output.status,
        command.get_args().collect::<Vec<_>>(),
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(output.stdout)
}

/// A child's peak memory starts from its parent's, so each measured program gets a small, new parent.
#[derive(clap::Args)]
pub(crate) struct Launch {
    report: PathBuf,
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

impl Launch {
    pub(crate) fn run(&self) -> Result<()> {
        let (program, arguments) = self.command.split_first().context("no program was named")?;
        let started = Instant::now();
        let child = Command::new(program).args(arguments).spawn();
        let ended = child.with_context(|| format!("cannot start `{}`", program.display()))?.wait4()?;
        let usage = Usage {
            wall_seconds: started.elapsed().as_secs_f64(),
            cpu_seconds: (ended.rusage.utime + ended.rusage.stime).as_secs_f64(),
            peak_bytes: ended.rusage.maxrss as f64,
        };
        ensure!(ended.status.success(), "`{}` failed ({})", program.display(), ended.status);
        Ok(fs_err::write(&self.report, serde_json::to_vec(&usage)?)?)
    }
}

/// A server that is killed, by its process id, when this is dropped.
pub(crate) struct Daemon(Child);

impl Daemon {
    const PATIENCE: Duration = Duration::from_mins(10);

    /// Waits until it has written `ready` to its log.
    pub(crate) fn start(command: &mut Command, log: &Path, ready: &str) -> Result<Self> {
        let file = fs_err::File::create(log)?.into_file();
        let mut daemon = Self(command.stdout(file.try_clone()?).stderr(file).spawn()?);
        let started = Instant::now();
        loop {
            let said = String::from_utf8_lossy(&fs_err::read(log)?).into_owned();
            if said.contains(ready) {
                return Ok(daemon);
            }
            let is_starting = daemon.0.try_wait()?.is_none() && started.elapsed() < Self::PATIENCE;
            ensure!(is_starting, "`{}` did not start:\n{said}", command.get_program().display());
            std::thread::sleep(Duration::from_millis(100));
        }
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

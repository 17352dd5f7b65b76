//! The one place that starts programs.

mod dialogue;
mod invocation;
mod watchdog;

use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tempfile::TempDir;
use tokio::io::{AsyncRead, AsyncReadExt as _, AsyncWriteExt as _};
use tokio::time::Instant;

pub use self::dialogue::Dialogue;
pub use self::invocation::Invocation;
use self::watchdog::{ProcessGroup, Sweeper};
use crate::Host;

/// The most that a program may print on either stream.
const OUTPUT_LIMIT: usize = 16 << 20;

/// How long the pipes may stay open once the program's whole group is dead.
const DRAIN_GRACE: Duration = Duration::from_secs(2);

/// What any program needs to start and to reach the network. Keys and agents' markers are absent.
const INHERITED: &[&str] = &[
    "PATH",
    "USER",
    "LOGNAME",
    "SHELL",
    "LANG",
    "LC_ALL",
    "LC_CTYPE",
    "TZ",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_CACHE_HOME",
    "XDG_STATE_HOME",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
    "http_proxy",
    "https_proxy",
    "all_proxy",
    "no_proxy",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "NODE_EXTRA_CA_CERTS",
    "USERPROFILE",
    "APPDATA",
    "LOCALAPPDATA",
    "SYSTEMROOT",
    "COMSPEC",
    "PATHEXT",
];

/// Runs programs in private folders, with an allow-listed environment and a deadline, and leaves
/// no process behind.
#[derive(Debug, Clone)]
pub struct Runner {
    host: Host,
    root: PathBuf,
    witness: Option<Witness>,
}

/// Collects the arguments and variables of every program, for the conformance suite.
pub(crate) type Witness = Arc<Mutex<String>>;

impl Runner {
    /// A runner that makes its private folders inside `root`.
    pub fn new(host: &Host, root: impl Into<PathBuf>) -> Self {
        Self { host: host.clone(), root: root.into(), witness: None }
    }

    /// The same runner with another root, for a program that reads the folders above its own.
    #[must_use]
    pub fn rooted_at(&self, root: impl Into<PathBuf>) -> Self {
        Self { root: root.into(), ..self.clone() }
    }

    pub(crate) fn watched_by(self, witness: Witness) -> Self {
        Self { witness: Some(witness), ..self }
    }

    /// Makes a private folder, and starts a clock that all the job's programs share.
    pub fn job(&self, deadline: Duration) -> Result<Job<'_>, RunError> {
        let make = || {
            fs_err::create_dir_all(&self.root)?;
            let mut builder = tempfile::Builder::new();
            #[cfg(unix)]
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
            let folder = builder.prefix("terret-").tempdir_in(&self.root)?;
            fs_err::create_dir(folder.path().join("work"))?;
            fs_err::create_dir(folder.path().join("tmp"))?;
            Ok((Sweeper::for_folder(folder.path())?, folder))
        };
        let (sweeper, folder) = make().map_err(RunError::Private)?;
        Ok(Job {
            host: &self.host,
            witness: self.witness.as_ref(),
            folder,
            _sweeper: sweeper,
            end: Instant::now() + deadline,
        })
    }
}

/// An owner-only folder and a deadline. The folder goes when the job is dropped, or (on Unix) terret dies.
#[derive(Debug)]
pub struct Job<'a> {
    host: &'a Host,
    witness: Option<&'a Witness>,
    folder: TempDir,
    _sweeper: Sweeper,
    end: Instant,
}

impl Job<'_> {
    /// The private folder. Programs start in an empty folder inside it.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Writes an owner-only file at this path inside the folder, and returns its full path.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<PathBuf, RunError> {
        let path = self.folder().join(name);
        let write = || {
            fs_err::create_dir_all(path.parent().unwrap_or(self.folder()))?;
            let mut options = fs_err::OpenOptions::new();
            #[cfg(unix)]
            fs_err::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
            let mut file = options.write(true).create(true).truncate(true).open(&path)?;
            io::Write::write_all(&mut file, contents.as_ref())
        };
        write().map_err(RunError::Private)?;
        Ok(path)
    }

    /// Makes a symbolic link at this path inside the folder, so that a program shares one file of the
    /// user's, such as a login, and changes it in place.
    pub fn link(&self, name: &str, target: &Path) -> Result<(), RunError> {
        let path = self.folder().join(name);
        fs_err::create_dir_all(path.parent().unwrap_or(self.folder())).map_err(RunError::Private)?;
        #[cfg(unix)]
        return fs_err::os::unix::fs::symlink(target, path).map_err(RunError::Private);
        #[cfg(windows)]
        return fs_err::os::windows::fs::symlink_file(target, path).map_err(RunError::Private);
    }

    /// Runs a program to its end. Whatever it started is killed when it exits, at the deadline, when
    /// this future is dropped, and (on Unix) when terret itself is killed.
    pub async fn run(&self, invocation: Invocation) -> Result<Output, RunError> {
        let cannot_start = |cause| RunError::Start { program: invocation.program.clone(), cause };
        let mut command = self.command(&invocation);
        let group = ProcessGroup::for_command(&mut command).map_err(cannot_start)?;
        let mut command = tokio::process::Command::from(command);
        let mut child = command.kill_on_drop(true).spawn().map_err(cannot_start)?;
        let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());

        let feed = async {
            if let Some(mut stdin) = stdin {
                // A program may fail without reading its input; its exit status tells the story.
                let _ = stdin.write_all(&invocation.stdin).await;
            }
            Ok(())
        };
        let pipes = async {
            tokio::try_join!(
                drain(stdout, invocation.forbidden_on_stdout.as_deref()),
                drain(stderr, invocation.forbidden_on_stderr.as_deref()),
                feed
            )
        };
        let finish = async {
            let group = group;
            tokio::pin!(pipes);
            let (status, (stdout, stderr, ())) = tokio::select! {
                printed = &mut pipes => {
                    let printed = printed?;
                    (child.wait().await, printed)
                }
                status = child.wait() => {
                    // A process left behind would hold the pipes open.
                    drop(group);
                    (status, tokio::time::timeout(DRAIN_GRACE, pipes).await.map_err(|_| RunError::Timeout)??)
                }
            };
            Ok(Output { success: status.map_err(RunError::Pipe)?.success(), stdout, stderr })
        };
        let result = tokio::time::timeout_at(self.end, finish).await.unwrap_or(Err(RunError::Timeout));
        // Reaps the program. It fails only when that has already happened.
        let _ = child.kill().await;
        result
    }

    #[expect(clippy::disallowed_methods, reason = "this is the runner")]
    fn command(&self, invocation: &Invocation) -> std::process::Command {
        let mut command = std::process::Command::new(&invocation.program);
        command.args(&invocation.args).current_dir(self.folder().join("work")).env_clear();
        let names = INHERITED.iter().copied().chain(invocation.inherited.iter().map(String::as_str));
        command.envs(names.filter_map(|name| Some((name, self.host.variable(name)?))));
        command.env("HOME", self.host.home());
        // Should a harness run its hooks after all, terret's own do nothing.
        command.env("TERRET_DISABLE", "1");
        command.envs(["TMPDIR", "TEMP", "TMP"].map(|name| (name, self.folder().join("tmp"))));
        command.envs(invocation.variables.iter().map(|(name, value)| (name, value)));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        if let Some(witness) = self.witness {
            let values = command.get_args().chain(command.get_envs().filter_map(|(_, value)| value));
            witness
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .extend(values.map(|value| value.to_string_lossy() + "\n"));
        }
        command
    }
}

async fn drain(pipe: Option<impl AsyncRead + Unpin>, forbidden: Option<&str>) -> Result<String, RunError> {
    let mut printed = Vec::new();
    let Some(mut pipe) = pipe else { return Ok(String::new()) };
    loop {
        let seen = printed.len();
        printed.reserve(8192);
        if pipe.read_buf(&mut printed).await.map_err(RunError::Pipe)? == 0 {
            return Ok(String::from_utf8_lossy(&printed).into_owned());
        }
        if printed.len() > OUTPUT_LIMIT {
            return Err(RunError::Flood);
        }
        let appears =
            |text: &str| memchr::memmem::find(&printed[seen.saturating_sub(text.len())..], text.as_bytes());
        if let Some(text) = forbidden.filter(|text| appears(text).is_some()) {
            return Err(RunError::Forbidden(text.to_owned()));
        }
    }
}

/// What a program printed.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Output {
    /// Whether it exited with 0.
    pub success: bool,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
}

/// Why a program did not run to its end.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RunError {
    /// The private folder or a file in it could not be made.
    #[error("cannot make private files: {0}")]
    Private(io::Error),
    /// The program could not be started.
    #[error("cannot start `{}`: {cause}", program.display())]
    Start {
        /// The program.
        program: PathBuf,
        /// The system's reason.
        cause: io::Error,
    },
    /// The job's deadline passed.
    #[error("the program ran past its deadline")]
    Timeout,
    /// The program printed too much.
    #[error("the program printed more than {} MiB", OUTPUT_LIMIT >> 20)]
    Flood,
    /// The program printed this, which [`Invocation::forbid_on_stdout`] or [`Invocation::forbid_on_stderr`] named.
    #[error("the program reported something that it must not do")]
    Forbidden(String),
    /// Reading from the program failed.
    #[error("lost contact with the program: {0}")]
    Pipe(io::Error),
}

//! What an adapter asks the runner to start.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

/// A program with its arguments, variables and input.
#[derive(Clone, Default)]
pub struct Invocation {
    pub(super) program: PathBuf,
    pub(super) args: Vec<OsString>,
    pub(super) inherited: Vec<String>,
    pub(super) variables: Vec<(String, OsString)>,
    pub(super) stdin: Vec<u8>,
    pub(super) forbidden_on_stdout: Option<String>,
    pub(super) forbidden_on_stderr: Option<String>,
}

impl Invocation {
    /// Runs this program.
    pub fn new(program: impl Into<PathBuf>) -> Self {
        Self { program: program.into(), ..Self::default() }
    }

    /// Adds arguments. Other users can read them, so source text and secrets do not belong here.
    #[must_use]
    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.args.extend(args.into_iter().map(|arg| arg.as_ref().to_owned()));
        self
    }

    /// Passes on these variables of the host, where they are set.
    #[must_use]
    pub fn inherit(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.inherited.extend(names.into_iter().map(Into::into));
        self
    }

    /// Sets a variable.
    #[must_use]
    pub fn variable(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.variables.push((name.to_owned(), value.into()));
        self
    }

    /// Sends this on stdin, which is then closed.
    #[must_use]
    pub fn stdin(mut self, input: impl Into<Vec<u8>>) -> Self {
        self.stdin = input.into();
        self
    }

    /// Kills the program as soon as it prints this on stdout.
    #[must_use]
    pub fn forbid_on_stdout(mut self, text: &str) -> Self {
        self.forbidden_on_stdout = Some(text.to_owned());
        self
    }

    /// Kills the program as soon as it prints this on stderr.
    #[must_use]
    pub fn forbid_on_stderr(mut self, text: &str) -> Self {
        self.forbidden_on_stderr = Some(text.to_owned());
        self
    }
}

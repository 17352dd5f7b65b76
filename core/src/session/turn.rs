use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::error_lines;

const FILE_LIMIT: usize = 2_000;

/// What is known of a session apart from its turns.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SessionInfo {
    /// The harness's own id for it.
    pub native_id: String,
    /// The folder that it started in.
    pub cwd: Option<String>,
    /// The git branch at its start.
    pub branch: Option<String>,
    /// The git origin at its start, which identifies the project once the folder is gone.
    pub origin: Option<String>,
    /// The name that the user or the harness gave it.
    pub title: Option<String>,
    /// The native id of the session that it was forked from.
    pub parent: Option<String>,
    /// When it started.
    pub started_at: Option<Timestamp>,
    /// It ran without a person at a prompt, so it may be a script's.
    pub headless: bool,
}

impl SessionInfo {
    /// A session of which only the id is known.
    pub fn new(native_id: impl Into<String>) -> Self {
        Self { native_id: native_id.into(), ..Self::default() }
    }

    /// Takes over what `newer` knows.
    pub fn merge(&mut self, newer: Self) {
        self.native_id = newer.native_id;
        self.cwd = newer.cwd.or(self.cwd.take());
        self.branch = newer.branch.or(self.branch.take());
        self.origin = newer.origin.or(self.origin.take());
        self.title = newer.title.or(self.title.take());
        self.parent = newer.parent.or(self.parent.take());
        self.started_at = newer.started_at.or(self.started_at);
        self.headless |= newer.headless;
    }
}

/// One human request, with the assistant's final report on it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Turn {
    /// A name that survives rewrites of the store. Two turns of one harness share a key only when
    /// one is a copy of the other.
    pub key: String,
    /// Whether it may be a copy.
    pub lineage: Lineage,
    /// When the human asked, if the harness recorded that.
    pub at: Option<Timestamp>,
    /// When the report was written.
    pub reported_at: Option<Timestamp>,
    /// The human's own words, without anything that the harness added.
    pub user: String,
    /// The human's answers to the assistant's questions.
    pub answers: Vec<Answer>,
    /// The final report, without narration or reasoning.
    pub assistant: String,
    /// The assistant finished: it was not interrupted, did not fail, and is not still working.
    pub complete: bool,
    /// The model that worked on it.
    pub model: Option<String>,
    /// How hard the model was told to think, in the harness's own word.
    pub thinking: Option<String>,
    /// The git branch, where the harness records it for each turn.
    pub branch: Option<String>,
    /// The files that the assistant read or changed.
    pub files: Vec<TouchedFile>,
    /// The commands that the assistant ran. [`Turn::run`] adds one.
    pub commands: Vec<Command>,
    /// The tokens that it took.
    pub usage: Usage,
    /// The files that were changed since the last command, as places in `files`.
    changed_since_command: Vec<usize>,
}

impl Turn {
    /// A turn that has only been asked.
    pub fn new(key: impl Into<String>, user: impl Into<String>) -> Self {
        Self { key: key.into(), user: user.into(), ..Self::default() }
    }

    /// Adds text that the human typed while the turn ran.
    pub fn steer(&mut self, text: &str) {
        if !self.user.is_empty() && !text.is_empty() {
            self.user.push_str("\n\n");
        }
        self.user.push_str(text);
    }

    /// Notes a file, once however often it is touched. Files after the first 2,000 are passed over.
    pub fn touch(&mut self, path: &str, changed: bool) {
        let index = self.files.iter().position(|file| file.path == path).unwrap_or(self.files.len());
        if index == self.files.len() && index < FILE_LIMIT {
            self.files.push(TouchedFile { path: path.to_owned(), changed });
        }
        if changed && let Some(file) = self.files.get_mut(index) {
            file.changed = true;
            if !self.changed_since_command.contains(&index) {
                self.changed_since_command.push(index);
            }
        }
    }

    /// The same for a path that may start at `folder`. Both may be another platform's.
    ///
    /// ```
    /// let mut turn = terret_core::Turn::default();
    /// for (folder, path) in [("/app/", "./a.c"), ("/app", "~/b.c"), (r"C:\app", "c.c"), (r"C:\app", "D:/d.c")] {
    ///     turn.touch_in(Some(folder), path, false);
    /// }
    /// let paths: Vec<&str> = turn.files.iter().map(|file| file.path.as_str()).collect();
    /// assert_eq!(paths, ["/app/a.c", "~/b.c", r"C:\app\c.c", "D:/d.c"]);
    /// ```
    pub fn touch_in(&mut self, folder: Option<&str>, path: &str, changed: bool) {
        let is_absolute = path.starts_with(['/', '\\', '~']) || path.get(1..2) == Some(":");
        match (folder.filter(|folder| !folder.is_empty() && !is_absolute), path.trim_start_matches("./")) {
            (_, "") => {}
            (None, _) => self.touch(path, changed),
            (Some(folder), path) => {
                let separator = if folder.contains('\\') { '\\' } else { '/' };
                self.touch(&format!("{}{separator}{path}", folder.trim_end_matches(separator)), changed);
            }
        }
    }

    /// Adds a command, with the files that were [changed](Self::touch) since the one before.
    ///
    /// ```
    /// use terret_core::{Command, Turn};
    ///
    /// let mut turn = Turn::new("key", "Fix the build");
    /// turn.touch("/app/a.c", true);
    /// turn.run(Command::new("make", Some(2)));
    /// turn.touch("/app/b.c", false);
    /// turn.touch("/app/a.c", true);
    /// turn.run(Command::new("make", Some(0)));
    /// turn.run(Command::new("make test", Some(0)));
    /// assert_eq!(turn.commands[1].changed_before, ["/app/a.c"]);
    /// assert!(turn.commands[2].changed_before.is_empty());
    /// ```
    pub fn run(&mut self, mut command: Command) {
        let changed = self.changed_since_command.drain(..).filter_map(|index| self.files.get(index));
        command.changed_before = changed.map(|file| file.path.clone()).collect();
        self.commands.push(command);
    }
}

/// Whether a turn was first made in the session that holds it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Lineage {
    /// It was.
    #[default]
    Own,
    /// A fork copied it. It stays with the fork only while history lacks the original.
    Copied,
    /// It stands in a fork whose format does not mark copies. History compares it with the parent's.
    Unknown,
}

/// The human's answer to one question of the assistant's.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Answer {
    /// The assistant's question.
    pub question: String,
    /// The human's answer.
    pub answer: String,
}

impl Answer {
    /// Pairs the two.
    pub fn new(question: impl Into<String>, answer: impl Into<String>) -> Self {
        Self { question: question.into(), answer: answer.into() }
    }

    /// An answer that was stored as a string, or as a list of the chosen options. `None` if it is empty.
    pub fn from_json(question: &str, answer: &serde_json::Value) -> Option<Self> {
        let choices = answer.as_array().map_or(std::slice::from_ref(answer), Vec::as_slice);
        let answer = choices.iter().filter_map(serde_json::Value::as_str).collect::<Vec<_>>().join(", ");
        (!answer.trim().is_empty()).then(|| Self::new(question.trim(), answer.trim()))
    }
}

/// A file that the assistant read or changed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TouchedFile {
    /// Its path, absolute where the folder is known.
    pub path: String,
    /// It was written or deleted, not only read.
    pub changed: bool,
}

/// A shell command that the assistant ran.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Command {
    /// The command line.
    pub command: String,
    /// Its exit code, where the outcome is known.
    pub exit_code: Option<i64>,
    /// The error lines of its output, if it failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// The files that the assistant changed since the turn's previous command.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changed_before: Vec<String>,
}

impl Command {
    /// Pairs the two. A failure for which the harness gives no code has the code 1.
    pub fn new(command: impl Into<String>, exit_code: Option<i64>) -> Self {
        Self { command: command.into(), exit_code, error: None, changed_before: Vec::new() }
    }

    /// Whether it ended with a code other than 0.
    pub fn has_failed(&self) -> bool {
        self.exit_code.is_some_and(|code| code != 0)
    }

    /// Keeps the error lines of a failed command's output, or else its last lines: at most 5 lines
    /// and 600 bytes, without escape sequences. Nothing is kept of a command that did not fail.
    ///
    /// ```
    /// use terret_core::Command;
    ///
    /// let output = "cc a.c\na.c:3: error: no type\n1 warning";
    /// assert_eq!(Command::new("make", Some(2)).with_output(output).error.unwrap(), "a.c:3: error: no type");
    /// assert_eq!(Command::new("make", Some(0)).with_output(output).error, None);
    /// ```
    #[must_use]
    pub fn with_output(mut self, output: &str) -> Self {
        self.end(self.exit_code, || output);
        self
    }

    /// Notes an outcome that comes in a later record than the command, as [`with_output`](Self::with_output)
    /// would. `output` is called only for a failure.
    pub fn end<T: AsRef<str>>(&mut self, exit_code: Option<i64>, output: impl FnOnce() -> T) {
        self.exit_code = exit_code;
        self.error = if self.has_failed() { error_lines::pick(output().as_ref()) } else { None };
    }
}

/// Tokens spent.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Usage {
    /// Input tokens, cached ones included.
    pub input: u64,
    /// The input tokens that came from a cache.
    pub cached_input: u64,
    /// Output tokens, reasoning included.
    pub output: u64,
}

impl Usage {
    /// Bundles the three counts.
    pub fn new(input: u64, cached_input: u64, output: u64) -> Self {
        Self { input, cached_input, output }
    }
}

impl std::ops::AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input = self.input.saturating_add(other.input);
        self.cached_input = self.cached_input.saturating_add(other.cached_input);
        self.output = self.output.saturating_add(other.output);
    }
}

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{ConfigWriter, Host, Invocation, Preparer, Runner, SessionSource};

const VERSION_DEADLINE: Duration = Duration::from_secs(10);

/// One coding agent, and the parts of terret's work that its adapter can do.
///
/// A capability is the presence of its part, so the two cannot disagree.
#[async_trait]
pub trait Harness: Send + Sync {
    /// The id that users type and terret stores: lower case, words joined by `-`.
    fn id(&self) -> &str;

    /// The name shown to people.
    fn name(&self) -> &str;

    /// Other ids that users may type.
    fn aliases(&self) -> &[&str] {
        &[]
    }

    /// Where the harness is on this host, or where it would be. Writes nothing and runs nothing.
    fn locate(&self, host: &Host) -> Installation;

    /// The installed version. By default, the first dotted number that `--version` prints.
    async fn version(&self, installation: &Installation, runner: &Runner) -> Option<String> {
        installation.probe_version(runner, &[]).await
    }

    /// How far the adapter has been tested.
    fn verification(&self) -> Verification {
        Verification::Documented
    }

    /// Whether this process was started by the harness's agent rather than by the user.
    fn is_inside(&self, _host: &Host) -> bool {
        false
    }

    /// The native id of the session behind an MCP request, from the request's `_meta` or the
    /// server's environment. `None` when this harness is not the caller.
    fn calling_session(&self, _host: &Host, _meta: &Map<String, Value>) -> Option<String> {
        None
    }

    /// Reads the harness's sessions.
    fn sessions(&self) -> Option<&dyn SessionSource> {
        None
    }

    /// Describes the edits that wire terret into the harness.
    fn config(&self) -> Option<&dyn ConfigWriter> {
        None
    }

    /// Makes isolated model calls through the harness.
    fn preparer(&self) -> Option<&dyn Preparer> {
        None
    }
}

/// How far an adapter has been tested.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verification {
    /// Tests run the real program.
    Live,
    /// Tests read recorded samples.
    Samples,
    /// Built from the harness's documentation alone.
    Documented,
}

/// Where one copy of a harness keeps its files, and its program.
///
/// Bases store this, because timers and MCP launches arrive without the user's shell.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Installation {
    /// The harness's own folder. It need not exist.
    pub home: PathBuf,
    /// Its command-line program. Editor extensions leave sessions without one.
    pub program: Option<PathBuf>,
    /// The variables with which the user moved the home; the program is run with them. No secrets.
    pub variables: BTreeMap<String, PathBuf>,
}

impl Installation {
    /// The usual layout: a home that one variable can move, and a program on `PATH` or in
    /// `~/.local/bin`.
    pub fn standard(host: &Host, program: &str, home_variable: &str, default_home: &str) -> Self {
        let moved = host.variable(home_variable).map(|path| host.absolute(path));
        let user_bin = host.home().join(".local").join("bin");
        Self {
            home: moved.clone().unwrap_or_else(|| host.home().join(default_home)),
            program: host
                .find_program(program)
                .or_else(|| host.clone().with_variable("PATH", user_bin).find_program(program)),
            variables: moved.map(|path| (home_variable.to_owned(), path)).into_iter().collect(),
        }
    }

    /// Whether the home or the program exists.
    pub fn is_detected(&self) -> bool {
        self.home.is_dir() || self.program.as_ref().is_some_and(|program| program.is_file())
    }

    /// Runs `--version` and returns the first dotted number. `scratch_variables` are pointed at a
    /// private folder, for programs that write to their home even then.
    pub async fn probe_version(&self, runner: &Runner, scratch_variables: &[&str]) -> Option<String> {
        let job = runner.job(VERSION_DEADLINE).ok()?;
        let mut invocation = Invocation::new(self.program.as_ref()?).args(["--version"]);
        for name in scratch_variables {
            invocation = invocation.variable(name, job.folder());
        }
        let output = job.run(invocation).await.ok().filter(|output| output.success)?;
        let is_version = |word: &&str| word.contains('.') && word.starts_with(|c: char| c.is_ascii_digit());
        output
            .stdout
            .split_whitespace()
            .map(|word| word.trim_start_matches('v'))
            .find(is_version)
            .map(Into::into)
    }
}

/// The harnesses that one build of terret knows.
#[derive(Default)]
pub struct Registry {
    harnesses: Vec<Box<dyn Harness>>,
}

impl Registry {
    /// Adds a harness, in place of any with the same id.
    #[must_use]
    pub fn with(mut self, harness: impl Harness + 'static) -> Self {
        self.harnesses.retain(|known| known.id() != harness.id());
        self.harnesses.push(Box::new(harness));
        self
    }

    /// Every harness, in the order added.
    pub fn iter(&self) -> impl Iterator<Item = &dyn Harness> {
        self.harnesses.iter().map(AsRef::as_ref)
    }

    /// Finds a harness by id or alias. Letter case does not matter, and `_` reads as `-`.
    pub fn find(&self, name: &str) -> Option<&dyn Harness> {
        let id = name.trim().to_lowercase().replace('_', "-");
        self.iter().find(|harness| harness.id() == id || harness.aliases().contains(&id.as_str()))
    }
}

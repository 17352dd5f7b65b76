use async_trait::async_trait;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::{
    ConfigWriter, Finding, HookCodec, Host, Installation, Preparer, Runner, Samples, SessionSource, Wiring,
};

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

    /// Whether this is its id or an alias. An adapter that learns its aliases at run time overrides this.
    fn answers_to(&self, id: &str) -> bool {
        self.id() == id || self.aliases().contains(&id)
    }

    /// Where the harness is on this host, or where it would be. Writes nothing and runs nothing.
    fn locate(&self, host: &Host) -> Installation;

    /// Whether the harness is really there. By default, its program or one of its folders exists.
    fn is_detected(&self, installation: &Installation) -> bool {
        installation.has_files() || installation.has_program()
    }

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

    /// The harness's own command that resumes a session when it is run in the session's folder: the
    /// program's plain name, then its arguments. `None` where no command can, as for an editor's session.
    fn resume_command(&self, _installation: &Installation, _native_id: &str) -> Option<Vec<String>> {
        None
    }

    /// The harness's own command that opens a new session on a first prompt: the program's plain name, then its
    /// arguments. The prompt tells the agent to read `file`, so the file's path has to follow it, as an
    /// attachment where the harness has those. The file is alone in its folder.
    fn start_command(&self, _installation: &Installation, _prompt: &str, _file: &str) -> Option<Vec<String>> {
        None
    }

    /// What in the harness's own settings bears on terret: how long it keeps sessions, and anything
    /// that switches this wiring off. It may read files, and runs nothing.
    fn diagnose(&self, _host: &Host, _installation: &Installation, _wiring: &Wiring) -> Vec<Finding> {
        Vec::new()
    }

    /// The recorded home that the conformance suite checks the adapter against.
    fn samples(&self) -> Option<Samples> {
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

    /// Wires terret's hooks into the harness, and speaks their language.
    fn hooks(&self) -> Option<&dyn HookCodec> {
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

/// Whether this can be a harness's id: up to 40 lower-case letters and digits, with `-` between words.
///
/// ```
/// assert!(terret_core::is_valid_id("claude-code") && !terret_core::is_valid_id("../x"));
/// ```
pub fn is_valid_id(id: &str) -> bool {
    let is_word =
        |word: &str| !word.is_empty() && word.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit());
    id.len() <= 40 && id.split('-').all(is_word)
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
        self.iter().find(|harness| harness.answers_to(&id))
    }
}

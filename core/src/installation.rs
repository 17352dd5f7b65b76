use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Host, Invocation, Runner};

const VERSION_DEADLINE: Duration = Duration::from_secs(30);

/// Where one copy of a harness keeps its files, and its program.
///
/// Bases store this, because timers and MCP launches arrive without the user's shell.
///
/// ```
/// use std::path::Path;
/// use terret_core::{Host, Installation};
///
/// let host = Host::new("/home/ana");
/// let quill = Installation::at(host.home().join(".quill"))
///     .with_place("config", host.home().join(".config/quill"))
///     .with_program(&host, &["quill"]);
/// assert_eq!(quill.place("config"), Path::new("/home/ana/.config/quill"));
/// assert_eq!(quill.place("cache"), Path::new("/home/ana/.quill"));
/// ```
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
    /// Its other folders and files, under names that the adapter chooses.
    #[serde(default)]
    pub places: BTreeMap<String, PathBuf>,
    /// What [`ConfigWriter::probe`](crate::ConfigWriter::probe) found that this copy can do. Empty
    /// outside wiring.
    #[serde(default)]
    pub features: BTreeSet<String>,
}

impl Installation {
    /// A home, and nothing else yet.
    pub fn at(home: impl Into<PathBuf>) -> Self {
        Self {
            home: home.into(),
            program: None,
            variables: BTreeMap::new(),
            places: BTreeMap::new(),
            features: BTreeSet::new(),
        }
    }

    /// The usual layout: a home that one variable can move, and one program.
    pub fn standard(host: &Host, program: &str, home_variable: &str, default_home: &str) -> Self {
        let home = host.path_variable(home_variable).unwrap_or_else(|| host.home().join(default_home));
        Self::at(home).with_variables(host, &[home_variable]).with_program(host, &[program])
    }

    /// Takes the first of these programs that is on `PATH` or in `~/.local/bin`.
    #[must_use]
    pub fn with_program(mut self, host: &Host, names: &[&str]) -> Self {
        let user_bin = host.clone().with_variable("PATH", host.home().join(".local").join("bin"));
        self.program =
            names.iter().find_map(|name| host.find_program(name).or_else(|| user_bin.find_program(name)));
        self
    }

    /// Records those of these path variables that are set.
    #[must_use]
    pub fn with_variables(mut self, host: &Host, names: &[&str]) -> Self {
        self.variables
            .extend(names.iter().filter_map(|&name| Some((name.to_owned(), host.path_variable(name)?))));
        self
    }

    /// Names another folder or file of the harness.
    #[must_use]
    pub fn with_place(mut self, name: &str, path: impl Into<PathBuf>) -> Self {
        self.places.insert(name.to_owned(), path.into());
        self
    }

    /// The place with this name, or else the home: a backup that the user names has only a home.
    pub fn place(&self, name: &str) -> &Path {
        self.places.get(name).unwrap_or(&self.home)
    }

    /// Whether the home or one of the places exists.
    pub fn has_files(&self) -> bool {
        self.home.is_dir() || self.places.values().any(|place| place.exists())
    }

    /// Whether the program exists.
    pub fn has_program(&self) -> bool {
        self.program.as_ref().is_some_and(|program| program.is_file())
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
        let words = output.stdout.split_whitespace();
        words.map(|word| word.trim_start_matches('v').trim_end_matches('.')).find(is_version).map(Into::into)
    }
}

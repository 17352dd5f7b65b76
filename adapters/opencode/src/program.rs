//! The installed programs, and how one is run where it finds nothing of the user's.

use std::path::PathBuf;

use serde_json::Value;
use terret_core::{Installation, Invocation, Job, Launcher, PrepareError, Runner};

use crate::layout;

const FOLDER_VARIABLES: [(&str, &str); 4] = [
    ("XDG_CONFIG_HOME", "config"),
    ("XDG_DATA_HOME", "data"),
    ("XDG_STATE_HOME", "state"),
    ("XDG_CACHE_HOME", "cache"),
];

const SWITCHES: [&str; 6] = [
    "OPENCODE_DISABLE_PROJECT_CONFIG",
    "OPENCODE_DISABLE_CLAUDE_CODE",
    "OPENCODE_DISABLE_EXTERNAL_SKILLS",
    "OPENCODE_DISABLE_AUTOUPDATE",
    "OPENCODE_DISABLE_MODELS_FETCH",
    "OPENCODE_DISABLE_FILEWATCHER",
];

const SCAFFOLD: [(&str, &str); 5] = [
    // An empty repository. Without it, version 1 runs the plugins of one that lies around the folder.
    ("work/.git/HEAD", "ref: refs/heads/main\n"),
    ("work/.git/objects/.keep", ""),
    ("work/.git/refs/.keep", ""),
    // Without these two, it downloads a package on every start.
    ("config/opencode/node_modules/.keep", ""),
    (
        "config/opencode/package-lock.json",
        r#"{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}"#,
    ),
];

/// The private config's place in a job's folder.
pub(crate) const CONFIG_FILE: &str = "config/opencode/opencode.json";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Major {
    One,
    Two,
}

pub(crate) struct Program {
    path: PathBuf,
    pub(crate) major: Major,
}

pub(crate) async fn version(installation: &Installation, runner: &Runner) -> Option<String> {
    // Even `--version` creates the folders.
    installation.probe_version(runner, &FOLDER_VARIABLES.map(|(variable, _)| variable)).await
}

/// Each installed program, or `None` for one that does not tell its version.
pub(crate) async fn installed(launcher: Launcher<'_>) -> Vec<Option<Program>> {
    let mut programs = Vec::new();
    for path in layout::programs(launcher.installation) {
        let version = version(&alone(path.clone()), launcher.runner).await;
        let number = version.and_then(|version| version.split('.').next()?.parse::<u32>().ok());
        let major = number.map(|number| if number < 2 { Major::One } else { Major::Two });
        programs.push(major.map(|major| Program { path: path.clone(), major }));
    }
    programs
}

/// A program without the variables that lead to the user's folders.
fn alone(program: PathBuf) -> Installation {
    let mut installation = Installation::at("");
    installation.program = Some(program);
    installation
}

impl Program {
    /// Prepares the job's folder, and starts an invocation whose every folder lies in it.
    pub(crate) fn private(&self, launcher: Launcher, job: &Job) -> Result<Invocation, PrepareError> {
        for (name, text) in SCAFFOLD {
            job.write(name, text)?;
        }
        let installation = alone(self.path.clone());
        let mut invocation =
            Launcher::new(launcher.host, &installation, launcher.runner).invoke("opencode")?;
        // `run` trusts `PWD` over its working directory, and looks for `.opencode` in the "test" home.
        for (variable, name) in
            FOLDER_VARIABLES.into_iter().chain([("PWD", "work"), ("OPENCODE_TEST_HOME", "home")])
        {
            invocation = invocation.variable(variable, job.folder().join(name));
        }
        let invocation = SWITCHES.iter().fold(invocation, |so_far, switch| so_far.variable(switch, "1"));
        Ok(match self.major {
            Major::One => invocation.variable("OPENCODE_DB", ":memory:").variable("OPENCODE_PURE", "1"),
            Major::Two => invocation,
        })
    }

    /// The flag without which version 1 loads plugins, and version 2 starts a service that outlives it.
    /// A version 1 that is too old to be isolated refuses it.
    pub(crate) fn isolating_flag(&self) -> &'static str {
        match self.major {
            Major::One => "--pure",
            Major::Two => "--standalone",
        }
    }

    /// The config as the program understands it: all in one for version 1, and file by file for 2. A file
    /// that it refuses is missing. The values can hold keys.
    pub(crate) async fn understood_config(
        &self,
        job: &Job<'_>,
        private: Invocation,
    ) -> Result<Vec<Value>, PrepareError> {
        // Even the oldest version 1 must be able to answer, so its variable stands in for the flag.
        let flag = Some(self.isolating_flag()).filter(|_| self.major == Major::Two);
        let output = job.run(private.args(["debug", "config"]).args(flag)).await?;
        Ok(match serde_json::from_str(&output.stdout).ok().filter(|_| output.success) {
            Some(Value::Array(sources)) => {
                sources.iter().filter_map(|source| source.get("info").cloned()).collect()
            }
            merged => Vec::from_iter(merged),
        })
    }
}

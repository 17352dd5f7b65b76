//! Adapters that are data: a manifest says where a harness keeps its files and what they look like.
//!
//! ```
//! use terret_core::{Harness, Host};
//!
//! let quill = terret_manifest::Manifest::parse(r#"
//!     manifest = 1
//!     id = "quill"
//!     name = "Quill"
//!     home = ["$QUILL_HOME", "~/.quill"]
//! "#)?;
//! assert!(quill.locate(&Host::new("/home/ana")).home.ends_with(".quill"));
//! # Ok::<(), terret_manifest::ManifestError>(())
//! ```

mod built_in;
mod config;
mod files;
mod hooks;
mod load;
mod location;
mod sessions;
mod template;

use std::path::PathBuf;

use async_trait::async_trait;
use serde::Deserialize;
use terret_core::{
    ConfigWriter, Harness, HookCodec, Host, Installation, Runner, Samples, SessionSource, Verification,
};

pub use self::built_in::{BuiltIn, built_in, generic};
pub use self::files::SessionFiles;
pub use self::load::{ManifestError, in_folder};
use self::location::Location;

/// One harness, described by data.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    #[serde(rename = "manifest")]
    _version: load::Version,
    id: load::Id,
    name: String,
    #[serde(default)]
    aliases: Vec<load::Id>,
    #[serde(default)]
    programs: Vec<String>,
    home: Location,
    /// What the home must hold, where its being there says too little.
    #[serde(default)]
    detect: Vec<files::Pattern>,
    /// Variables that the harness sets for its agent's commands.
    #[serde(default)]
    inside: Vec<String>,
    /// The command that resumes the session `{id}`.
    #[serde(default)]
    resume: Vec<String>,
    /// The command that opens a session on `{prompt}`.
    #[serde(default)]
    start: Vec<String>,
    mcp: Option<config::Server>,
    guidance: Option<config::Guidance>,
    skill: Option<config::Skill>,
    hooks: Option<hooks::Hooks>,
    sessions: Option<sessions::Mapping>,
    samples: Option<PathBuf>,
    #[serde(skip)]
    origin: Origin,
}

#[derive(Debug, Default)]
enum Origin {
    #[default]
    Text,
    BuiltIn {
        is_tested_live: bool,
    },
    /// The folder that its `samples` start from.
    Folder(PathBuf),
}

impl Manifest {
    /// Where its samples are said to be, unless it is built in.
    pub fn samples_folder(&self) -> Option<PathBuf> {
        let Origin::Folder(folder) = &self.origin else { return None };
        Some(folder.join(self.samples.as_ref()?))
    }

    /// Adds to an installation the folder that these files lie in.
    pub fn locate_with(&self, host: &Host, files: Option<&SessionFiles>) -> Installation {
        let folder = files.and_then(SessionFiles::folder);
        let variables: Vec<&str> =
            [Some(&self.home), folder].into_iter().flatten().flat_map(Location::variables).collect();
        let programs: Vec<&str> = self.programs.iter().map(String::as_str).collect();
        let mut installation = Installation::at(self.home.resolve(host, host.home(), ""))
            .with_variables(host, &variables)
            .with_program(host, &programs);
        if let Some(folder) = folder.map(|folder| folder.resolve(host, &installation.home, "")) {
            installation = installation.with_place(files::PLACE, folder);
        }
        installation
    }
}

#[async_trait]
impl Harness for Manifest {
    fn id(&self) -> &str {
        &self.id.0
    }

    fn name(&self) -> &str {
        &self.name
    }

    fn answers_to(&self, id: &str) -> bool {
        self.id.0 == id || self.aliases.iter().any(|alias| alias.0 == id)
    }

    fn locate(&self, host: &Host) -> Installation {
        self.locate_with(host, self.sessions.as_ref().map(sessions::Mapping::files))
    }

    fn is_detected(&self, installation: &Installation) -> bool {
        let has_files = match self.detect.as_slice() {
            [] => installation.has_files(),
            signs => signs.iter().any(|sign| sign.exists_in(&installation.home)),
        };
        has_files || installation.has_program()
    }

    async fn version(&self, installation: &Installation, runner: &Runner) -> Option<String> {
        // Some programs unpack themselves, or make their home, even to print a version.
        let scratch: Vec<&str> = self.home.variables().chain(["XDG_CACHE_HOME"]).collect();
        installation.probe_version(runner, &scratch).await
    }

    fn verification(&self) -> Verification {
        match self.origin {
            Origin::BuiltIn { is_tested_live: true } => Verification::Live,
            _ if self.samples_folder().is_some_and(|folder| !folder.is_dir()) => Verification::Documented,
            _ if self.samples.is_some() => Verification::Samples,
            _ => Verification::Documented,
        }
    }

    fn is_inside(&self, host: &Host) -> bool {
        self.inside.iter().any(|name| host.variable(name).is_some())
    }

    fn resume_command(&self, _: &Installation, id: &str) -> Option<Vec<String>> {
        terret_core::native_id::command(&self.resume, id)
    }

    fn start_command(&self, _: &Installation, prompt: &str, file: &str) -> Option<Vec<String>> {
        let prompt = format!("{prompt} {file}");
        (!self.start.is_empty())
            .then(|| self.start.iter().map(|word| word.replace("{prompt}", &prompt)).collect())
    }

    fn samples(&self) -> Option<Samples> {
        let samples = self.samples.as_ref()?;
        match &self.origin {
            Origin::Text => None,
            Origin::BuiltIn { .. } => Some(built_in::files().under(samples.to_str()?)),
            Origin::Folder(_) => Samples::read(&self.samples_folder()?).ok(),
        }
    }

    fn sessions(&self) -> Option<&dyn SessionSource> {
        self.sessions.as_ref().map(|mapping| mapping as _)
    }

    fn hooks(&self) -> Option<&dyn HookCodec> {
        self.hooks.as_ref().map(|hooks| hooks as _)
    }

    fn config(&self) -> Option<&dyn ConfigWriter> {
        (self.mcp.is_some() || self.guidance.is_some() || self.skill.is_some()).then_some(self as _)
    }
}

//! The manifests that come with terret.

use std::path::Path;
use std::sync::OnceLock;

use async_trait::async_trait;
use terret_core::edit::Format;
use terret_core::{
    ConfigWriter, Harness, HookCodec, Host, Installation, Runner, Samples, SessionSource, Verification,
};

use crate::location::Location;
use crate::{Manifest, ManifestError, Origin};

/// A manifest cannot say this of itself.
const TESTED_LIVE: [&str; 2] = ["copilot", "qwen-code"];

pub(crate) fn files() -> Samples {
    terret_core::samples!("$CARGO_MANIFEST_DIR/harnesses")
}

/// All of them, in the order of their ids.
pub fn built_in() -> Vec<BuiltIn> {
    macro_rules! texts {
        ($($id:literal)*) => { [$(($id, include_str!(concat!("../harnesses/", $id, ".toml")))),*] };
    }
    let texts = texts!(
        "amp" "antigravity" "claude-desktop" "cline" "copilot" "deepseek" "devin" "goose" "grok" "qwen-code"
        "shiro-neko" "vscode" "vscode-insiders" "vscodium" "windsurf" "zed"
    );
    texts.into_iter().map(|(id, text)| BuiltIn { id, text, parsed: OnceLock::new() }).collect()
}

/// A manifest that is parsed when it is first needed. A search needs few of them.
#[derive(Debug)]
pub struct BuiltIn {
    id: &'static str,
    text: &'static str,
    parsed: OnceLock<Manifest>,
}

impl BuiltIn {
    fn manifest(&self) -> &Manifest {
        self.parsed.get_or_init(|| Manifest {
            origin: Origin::BuiltIn { is_tested_live: TESTED_LIVE.contains(&self.id) },
            ..Manifest::parse(self.text).expect("a test parses every built-in manifest")
        })
    }
}

#[async_trait]
impl Harness for BuiltIn {
    fn id(&self) -> &str {
        self.id
    }

    fn name(&self) -> &str {
        self.manifest().name()
    }

    fn answers_to(&self, id: &str) -> bool {
        self.text.contains(&format!("\"{id}\"")) && self.manifest().answers_to(id)
    }

    fn locate(&self, host: &Host) -> Installation {
        self.manifest().locate(host)
    }

    fn is_detected(&self, installation: &Installation) -> bool {
        self.manifest().is_detected(installation)
    }

    async fn version(&self, installation: &Installation, runner: &Runner) -> Option<String> {
        self.manifest().version(installation, runner).await
    }

    fn verification(&self) -> Verification {
        self.manifest().verification()
    }

    fn is_inside(&self, host: &Host) -> bool {
        self.manifest().is_inside(host)
    }

    fn resume_command(&self, installation: &Installation, id: &str) -> Option<Vec<String>> {
        self.manifest().resume_command(installation, id)
    }

    fn start_command(&self, installation: &Installation, prompt: &str, file: &str) -> Option<Vec<String>> {
        self.manifest().start_command(installation, prompt, file)
    }

    fn samples(&self) -> Option<Samples> {
        self.manifest().samples()
    }

    fn sessions(&self) -> Option<&dyn SessionSource> {
        self.text.contains("\n[sessions").then(|| self.manifest().sessions())?
    }

    fn hooks(&self) -> Option<&dyn HookCodec> {
        self.manifest().hooks()
    }

    fn config(&self) -> Option<&dyn ConfigWriter> {
        self.manifest().config()
    }
}

/// Any harness with an `mcpServers` object in this file. A `bare` entry has no `type`.
pub fn generic(id: &str, file: &Path, bare: bool) -> Result<Manifest, ManifestError> {
    let mut manifest = Manifest::parse(include_str!("generic.toml"))?;
    manifest.id = id.to_owned().try_into().map_err(|message| ManifestError { line: None, message })?;
    manifest.name = id.to_owned();
    manifest.home = Location::fixed(file.parent().unwrap_or(file));
    if let Some(server) = &mut manifest.mcp {
        server.file = Location::fixed(file);
        match file.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("toml") => server.format = Format::Toml,
            Some("yaml" | "yml") => server.format = Format::Yaml,
            _ => {}
        }
        server.entry.0.as_object_mut().filter(|_| bare).map(|fields| fields.shift_remove("type"));
    }
    Ok(manifest)
}

#[cfg(test)]
mod tests {
    use terret_core::Harness as _;

    #[test]
    fn every_file_is_listed_under_its_id() {
        let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("harnesses");
        let stem =
            |(path, _): (std::path::PathBuf, _)| path.file_stem().unwrap().to_str().unwrap().to_owned();
        let mut files: Vec<String> = crate::in_folder(&folder).into_iter().map(stem).collect();
        files.sort();
        assert_eq!(
            super::built_in().iter().map(|built_in| built_in.manifest().id()).collect::<Vec<_>>(),
            files
        );
        assert!(super::built_in().iter().all(|own| own.id == own.manifest().id()
            && own.sessions().is_some() == own.manifest().sessions().is_some()));
    }
}

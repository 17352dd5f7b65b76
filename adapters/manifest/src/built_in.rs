//! The manifests that come with terret.

use std::path::Path;

use terret_core::Samples;
use terret_core::edit::Format;

use crate::location::Location;
use crate::{Manifest, ManifestError, Origin};

/// A manifest cannot say this of itself.
const TESTED_LIVE: [&str; 2] = ["copilot", "qwen-code"];

pub(crate) fn files() -> Samples {
    terret_core::samples!("$CARGO_MANIFEST_DIR/harnesses")
}

/// All of them, in the order of their ids.
pub fn built_in() -> Vec<Manifest> {
    macro_rules! texts {
        ($($id:literal)*) => { [$(include_str!(concat!("../harnesses/", $id, ".toml"))),*] };
    }
    let texts = texts!(
        "amp" "antigravity" "claude-desktop" "cline" "copilot" "deepseek" "devin" "goose" "grok" "qwen-code"
        "shiro-neko" "vscode" "vscode-insiders" "vscodium" "windsurf" "zed"
    );
    let load = |text| {
        let manifest = Manifest::parse(text).expect("a test parses every built-in manifest");
        let is_tested_live = TESTED_LIVE.contains(&manifest.id.0.as_str());
        Manifest { origin: Origin::BuiltIn { is_tested_live }, ..manifest }
    };
    texts.into_iter().map(load).collect()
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
        assert_eq!(super::built_in().iter().map(|manifest| manifest.id()).collect::<Vec<_>>(), files);
    }
}

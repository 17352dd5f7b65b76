//! Dependencies point one way: `cli → mcp → engine → core ← adapters`.
#![expect(clippy::disallowed_methods, reason = "it asks cargo")]

use std::path::Path;
use std::process::Command;

use serde_json::Value;

/// Whether the crate in one folder of the workspace may depend on the crate in another.
fn is_allowed(from: &str, to: &str, is_for_tests: bool) -> bool {
    let layer = |folder: &str| folder.split('/').next().unwrap_or_default().to_owned();
    match (layer(from).as_str(), layer(to).as_str()) {
        (layer, "fixtures") => is_for_tests || layer == "xtask",
        // Clients and hubs share the model, so it must pull in neither.
        _ if from == "engine/model" => to == "engine/redact",
        // A program declares itself with a manifest's fields.
        _ if (from, to) == ("adapters/external", "adapters/manifest") => true,
        ("adapters" | "examples" | "fixtures" | "xtask", "core") | ("engine" | "mcp", "core" | "engine") => {
            true
        }
        ("web", "core" | "engine" | "mcp" | "web") => true,
        ("cli", "core" | "engine" | "mcp" | "web" | "adapters") => true,
        _ => false,
    }
}

#[test]
fn no_crate_depends_against_the_arrows() {
    let output =
        Command::new(env!("CARGO")).args(["metadata", "--no-deps", "--format-version=1"]).output().unwrap();
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let root = Path::new(metadata["workspace_root"].as_str().unwrap());
    let folder = |path: &Path| path.strip_prefix(root).unwrap().to_string_lossy().replace('\\', "/");

    let mut arrows = Vec::new();
    for package in metadata["packages"].as_array().unwrap() {
        let from = folder(Path::new(package["manifest_path"].as_str().unwrap()).parent().unwrap());
        for dependency in package["dependencies"].as_array().unwrap() {
            let to = dependency["path"].as_str().map(|path| folder(path.as_ref()));
            // An outside adapter's own program is all of terret, and is optional.
            let to = to.filter(|to| to != "cli" || dependency["optional"] != true);
            arrows.extend(to.map(|to| (from.clone(), to, dependency["kind"] == "dev")));
        }
    }
    assert!(
        arrows.contains(&("adapters/codex".into(), "core".into(), false)),
        "the metadata was not understood"
    );
    arrows.retain(|(from, to, is_for_tests)| !is_allowed(from, to, *is_for_tests));
    assert_eq!(arrows, []);
}

#[test]
fn the_rule_refuses_each_wrong_arrow() {
    for (from, to) in [
        ("core", "engine/base"),
        ("adapters/codex", "engine/redact"),
        ("adapters/codex", "adapters/claude-code"),
        ("engine/capture", "adapters/codex"),
        ("engine/context", "mcp"),
        ("engine/model", "engine/hub"),
        ("mcp", "adapters/codex"),
        ("mcp", "cli"),
        ("cli", "fixtures"),
    ] {
        assert!(!is_allowed(from, to, false), "{from} → {to}");
    }
}

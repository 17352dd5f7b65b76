use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use async_trait::async_trait;
use serde_json::json;
use terret_core::edit::{Change, Format};
use terret_core::{ConfigWriter, Edit, Host, Installation, Launcher, Wiring};

const PROBE_DEADLINE: Duration = Duration::from_secs(60);

/// The feature of a release that is too old to have MCP built in.
const WITHOUT_MCP: &str = "without-mcp";

/// Pi reads the first of these that exists, even if it is empty.
const INSTRUCTIONS: [&str; 5] = ["AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD"];

pub(crate) struct Config;

#[async_trait]
impl ConfigWriter for Config {
    async fn probe(&self, launcher: Launcher<'_>) -> BTreeSet<String> {
        let Ok(job) = launcher.runner.job(PROBE_DEADLINE) else { return BTreeSet::new() };
        let help = crate::program::help(launcher, &job).await.ok().flatten();
        help.filter(|help| !help.contains("pi mcp")).map(|_| WITHOUT_MCP.to_owned()).into_iter().collect()
    }

    fn edits(&self, _: &Host, installation: &Installation, wiring: &Wiring) -> Vec<Edit> {
        let home = &installation.home;
        let mut edits = vec![server(home, wiring)];
        // An old release ignores the entry, and its model must not be told of tools that it lacks.
        if !installation.features.contains(WITHOUT_MCP) {
            edits.push(wiring.guidance_in(guidance_file(home, wiring)));
            edits.push(wiring.skill_in(home.join("skills")));
        }
        edits
    }

    fn project_edits(&self, project: &Path, _: &Installation, wiring: &Wiring) -> Vec<Edit> {
        vec![server(&project.join(".pi"), wiring)]
    }

    fn next_steps(&self, _: &Wiring) -> Vec<String> {
        vec!["Run `/reload` in Pi, or start it again. It has MCP from release 0.99 on.".into()]
    }

    fn how_to_check(&self, wiring: &Wiring) -> String {
        format!("`pi mcp list` shows {} as connected.", wiring.name)
    }
}

fn server(folder: &Path, wiring: &Wiring) -> Edit {
    // Without `exposure`, the model can reach the tools only by writing a script.
    let fields = json!({ "command": wiring.program, "args": wiring.args, "exposure": "direct" });
    let entry = wiring.entry(Format::Json, &["mcpServers"], fields).with_defaults(&["exposure"]);
    Edit::new(folder.join("mcp.json"), Change::Entry(entry))
}

/// The global instructions files that exist. The first is in effect.
pub(crate) fn instructions_files(home: &Path) -> Vec<PathBuf> {
    INSTRUCTIONS.iter().map(|name| home.join(name)).filter(|path| path.is_file()).collect()
}

/// The file in effect. But an `AGENTS.md` that terret made must not hide a file that the user wrote later.
pub(crate) fn guidance_file(home: &Path, wiring: &Wiring) -> PathBuf {
    let (files, usual) = (instructions_files(home), home.join("AGENTS.md"));
    let chosen = match files.first() {
        Some(first) if *first == usual => files.iter().find(|file| wiring.has_other_text(file)),
        first => first,
    };
    chosen.cloned().unwrap_or(usual)
}

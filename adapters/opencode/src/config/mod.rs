//! What terret keeps in OpenCode's config, in a shape that every installed version accepts.

mod trial;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use serde_json::{Value, json};
use terret_core::edit::{Change, Entry, Format};
use terret_core::{ConfigWriter, Edit, Host, Installation, Launcher, Wiring};

use self::trial::Verdict;
use crate::layout::{self, CONFIG_NAMES};
use crate::program::{self, Major, Program};
use crate::settings::LastUse;

const START_MILLISECONDS: u32 = 30_000;
const RUN_MILLISECONDS: u32 = 300_000;

/// A version 1 that cannot be found counts as in use for this long after its last session.
const IN_USE_MILLISECONDS: i64 = 30 * 86_400_000;

/// The feature that says that no version 1 is around.
const ONLY_VERSION_2: &str = "only-version-2";

/// The forms of a server's entry, the best for version 2 first.
#[derive(Clone, Copy)]
enum Shape {
    /// Version 2's own. A version 1 that does not know it refuses to start.
    Nested,
    /// Version 1's, with the field that gives the model the tools directly in version 2.
    FlatAndDirect,
    /// What every release accepts.
    Flat,
}

impl Shape {
    const ALL: [Self; 3] = [Self::Nested, Self::FlatAndDirect, Self::Flat];

    fn feature(self) -> &'static str {
        match self {
            Self::Nested => "nested-entry",
            Self::FlatAndDirect => "flat-and-direct-entry",
            Self::Flat => "flat-entry",
        }
    }

    /// The shape that the probe chose, or without a probe the one that stands in the file. A stranger's
    /// entry decides before both, so that it is refused and not hidden by ours.
    fn choose(installation: &Installation, wiring: &Wiring, text: &str) -> Self {
        let occupant = |shape: &Self| shape.entry(wiring).occupant(text).ok().flatten();
        let is_foreign = |shape: &Self| occupant(shape).is_some_and(|(_, is_own)| !is_own);
        let is_probed = |shape: &Self| installation.features.contains(shape.feature());
        let stands = |shape: &Self| occupant(shape).is_some_and(|(entry, _)| entry["codemode"] == false);
        let first = |test: &dyn Fn(&Self) -> bool| Self::ALL.into_iter().find(test);
        first(&is_foreign).or(first(&is_probed)).or(first(&stands)).unwrap_or(Self::Flat)
    }

    fn entry(self, wiring: &Wiring) -> Entry {
        let command = Value::from_iter([&wiring.program].into_iter().chain(&wiring.args).cloned());
        // The reference is found in the file's raw text, and ends at the first brace.
        let remote = wiring
            .remote
            .as_ref()
            .filter(|hub| !hub.key_file.contains(|c: char| "}\"\\".contains(c) || c.is_control()));
        let (mut fields, others): (_, &[&str]) = match remote {
            None => (json!({ "type": "local", "command": command }), &["url", "oauth", "headers"]),
            Some(hub) => {
                let headers = json!({ "Authorization": format!("Bearer {{file:{}}}", hub.key_file) });
                (
                    json!({ "type": "remote", "url": hub.url, "oauth": false, "headers": headers }),
                    &["command", "environment", "cwd"],
                )
            }
        };
        let (parent, timeout): (&[&str], _) = match self {
            Self::Flat => return wiring.entry(Format::Jsonc, &["mcp"], fields).without(others),
            // This shape has one limit for starting and for running.
            Self::FlatAndDirect => (&["mcp"], json!(RUN_MILLISECONDS)),
            Self::Nested => (
                &["mcp", "servers"],
                json!({ "startup": START_MILLISECONDS, "catalog": START_MILLISECONDS, "execution": RUN_MILLISECONDS }),
            ),
        };
        // Otherwise the model must write a script to call the tools.
        fields["codemode"] = false.into();
        fields["timeout"] = timeout;
        wiring.entry(Format::Jsonc, parent, fields).with_defaults(&["timeout"]).without(others)
    }

    async fn suits(self, launcher: Launcher<'_>, programs: &[&Program]) -> bool {
        let mut wiring = Wiring::default();
        wiring.name = "probe".into();
        wiring.args = vec!["mcp".into()];
        wiring.signature = wiring.args.clone();
        let text = Change::Entry(self.entry(&wiring)).apply("", &mut Default::default()).unwrap_or_default();
        for program in programs {
            if !trial::judge(launcher, program, &text).await.keeps_server(&text, &wiring.name) {
                return false;
            }
        }
        true
    }
}

pub(crate) struct Config;

#[async_trait]
impl ConfigWriter for Config {
    async fn probe(&self, launcher: Launcher<'_>) -> BTreeSet<String> {
        let installed = program::installed(launcher).await;
        let (ones, twos): (Vec<_>, Vec<_>) =
            installed.iter().flatten().partition(|found| found.major == Major::One);
        let has_unknown =
            installed.iter().any(Option::is_none) || (ones.is_empty() && has_unseen_version_1(launcher));
        if twos.is_empty() || has_unknown {
            return [Shape::Flat.feature().to_owned()].into();
        }
        let mut best = Shape::Flat;
        for shape in [Shape::Nested, Shape::FlatAndDirect] {
            if shape.suits(launcher, &ones).await {
                best = shape;
                break;
            }
        }
        [best.feature()]
            .into_iter()
            .chain(ones.is_empty().then_some(ONLY_VERSION_2))
            .map(Into::into)
            .collect()
    }

    fn edits(&self, host: &Host, installation: &Installation, wiring: &Wiring) -> Vec<Edit> {
        let folder = layout::config_folder(installation);
        let own = folder.join("AGENTS.md");
        let fallback = claude_instructions(host, wiring)
            .filter(|_| !own.exists() && !installation.features.contains(ONLY_VERSION_2));
        vec![
            server(folder, installation, wiring),
            wiring.guidance_in(fallback.unwrap_or(own)),
            wiring.skill_in(folder.join("skills")),
        ]
    }

    fn project_edits(&self, project: &Path, installation: &Installation, wiring: &Wiring) -> Vec<Edit> {
        vec![server(project, installation, wiring)]
    }

    async fn check(
        &self,
        launcher: Launcher<'_>,
        edit: &Edit,
        before: &str,
        after: &str,
    ) -> Result<(), String> {
        if !matches!(edit.change, Change::Entry(_)) {
            return Ok(());
        }
        let slot = edit.change.slot();
        let name = slot.rsplit('.').next().unwrap_or_default();
        for program in program::installed(launcher).await.iter().flatten() {
            let verdict = trial::judge(launcher, program, after).await;
            let is_sound = match &verdict {
                Verdict::Understood(_) => verdict.keeps_server(after, name),
                Verdict::Refused => matches!(trial::judge(launcher, program, before).await, Verdict::Refused),
                Verdict::Unknown => true,
            };
            if !is_sound {
                let number = if program.major == Major::One { 1 } else { 2 };
                return Err(format!(
                    "the installed OpenCode {number} does not accept the entry `{name}`; update it"
                ));
            }
        }
        Ok(())
    }

    fn next_steps(&self, _: &Wiring) -> Vec<String> {
        vec![
            "Restart OpenCode 1, which reads its config when it starts. OpenCode 2 notices by itself.".into(),
        ]
    }

    fn how_to_check(&self, wiring: &Wiring) -> String {
        format!("`opencode mcp list` shows {} as connected (OpenCode 2 needs a few seconds).", wiring.name)
    }
}

/// A desktop app or an editor can bring a version 1 of its own, which shows only in the database.
fn has_unseen_version_1(launcher: Launcher) -> bool {
    let used = LastUse::read(launcher.installation);
    let recently = launcher.host.now().as_millisecond() - IN_USE_MILLISECONDS;
    used.migration.zip(used.one).is_some_and(|(migration, last)| last > migration.max(recently))
}

/// The entry stays in the file that has it. A new one goes into the file that wins.
fn server(folder: &Path, installation: &Installation, wiring: &Wiring) -> Edit {
    let [plain, commented] = CONFIG_NAMES.map(|name| folder.join(name));
    let has_entry = |path: &Path| servers_named(&Format::Jsonc.read(path), &wiring.name).next().is_some();
    let file =
        if commented.exists() && (has_entry(&commented) || !has_entry(&plain)) { commented } else { plain };
    let shape =
        Shape::choose(installation, wiring, &terret_core::jsonl::read_document(&file).unwrap_or_default());
    Edit::new(file, Change::Entry(shape.entry(wiring)))
}

/// The entries with this name, in either version's place. Version 2's comes first.
pub(crate) fn servers_named<'a>(
    settings: &'a Value,
    name: &str,
) -> impl Iterator<Item = &'a Value> + use<'a> {
    [&settings["mcp"]["servers"][name], &settings["mcp"][name]].into_iter().filter(|entry| entry.is_object())
}

/// The user's `CLAUDE.md`, which version 1 reads only while there is no global `AGENTS.md`.
pub(crate) fn claude_instructions(host: &Host, wiring: &Wiring) -> Option<PathBuf> {
    let switches = ["OPENCODE_DISABLE_CLAUDE_CODE", "OPENCODE_DISABLE_CLAUDE_CODE_PROMPT"];
    let is_off =
        switches.iter().filter_map(|name| host.variable(name)).any(|value| value == "1" || value == "true");
    Some(host.home().join(".claude").join("CLAUDE.md")).filter(|path| !is_off && wiring.has_other_text(path))
}

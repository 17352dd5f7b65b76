//! Has an installed program read a private copy of a config, in which nothing can be started.

use std::time::Duration;

use serde_json::{Value, json};
use terret_core::edit::Format;
use terret_core::{Launcher, PrepareError};

use super::servers_named;
use crate::program::{CONFIG_FILE, Major, Program};
use crate::settings::{each_string, replace_references};

const DEADLINE: Duration = Duration::from_secs(60);

/// Settings that load code, or fetch something, as soon as they are read.
const ACTIVE_KEYS: [&str; 6] = ["plugin", "plugins", "skills", "instructions", "reference", "references"];

pub(super) enum Verdict {
    /// What the program made of it.
    Understood(Vec<Value>),
    Refused,
    /// The program did not run to its end.
    Unknown,
}

impl Verdict {
    /// Whether the program has this server as the text has it. Both versions drop what they do not
    /// understand without a word.
    pub(super) fn keeps_server(&self, text: &str, name: &str) -> bool {
        let Self::Understood(files) = self else { return false };
        let settings = Format::Jsonc.parse(text).unwrap_or_default();
        let arguments =
            |entry: &Value| entry["command"].as_array().and_then(|words| words.get(1..)).map(Vec::from);
        let is_kept = |written: &Value| {
            files.iter().flat_map(|file| servers_named(file, name)).any(|read| {
                // Version 1 leaves out `codemode`, which means nothing to it.
                let exposure = read.get("codemode").is_none_or(|mode| *mode == written["codemode"]);
                exposure && read["type"] == written["type"] && arguments(read) == arguments(written)
            })
        };
        let mut written = servers_named(&settings, name).peekable();
        written.peek().is_none() || written.any(is_kept)
    }
}

pub(super) async fn judge(launcher: Launcher<'_>, program: &Program, text: &str) -> Verdict {
    let Ok(settings) = Format::Jsonc.parse(text) else { return Verdict::Refused };
    match read_copy(launcher, program, settings).await {
        Ok(files) if files.is_empty() => Verdict::Refused,
        Ok(files) => Verdict::Understood(files),
        Err(_) => Verdict::Unknown,
    }
}

async fn read_copy(
    launcher: Launcher<'_>,
    program: &Program,
    settings: Value,
) -> Result<Vec<Value>, PrepareError> {
    let job = launcher.runner.job(DEADLINE)?;
    let mut copy = if settings.is_object() { settings } else { json!({}) };
    if let Some(fields) = copy.as_object_mut() {
        fields.retain(|key, _| !ACTIVE_KEYS.contains(&key.as_str()));
    }
    if program.major == Major::Two {
        // Some built-in providers look for servers, or start another agent's program.
        copy["plugins"] = json!(["-opencode.provider.*"]);
    }
    // The files hold secrets, and relative paths would not be found from here.
    each_string(&mut copy, &mut |text| *text = replace_references(text, "file", |_| "file".into()));
    if let Some(servers) = copy.get_mut("mcp") {
        disarm(servers, &job.folder().join("no-program").to_string_lossy());
    }
    job.write(CONFIG_FILE, copy.to_string())?;
    program.understood_config(&job, program.private(launcher, &job)?).await
}

/// Points every server at a program or an address that does not exist.
fn disarm(value: &mut Value, nothing: &str) {
    if value["url"].is_string() && value["oauth"] == false {
        // terret's own form, which the program is to judge.
        (value["url"], value["headers"]) = ("about:blank".into(), json!({ "Authorization": "none" }));
    } else if value["url"].is_string() {
        *value = json!({ "type": "local", "command": [nothing] });
    } else if let Some(program) = value.pointer_mut("/command/0") {
        *program = nothing.into();
    } else if let Some(fields) = value.as_object_mut() {
        fields.values_mut().for_each(|inner| disarm(inner, nothing));
    }
}

//! A home for Gemini CLI that holds the user's model and login, and nothing else of theirs.

use std::time::Duration;

use serde_json::{Value, json};
use terret_core::{Invocation, Job, Launcher, Obstacle, PrepareError, Request};

use super::account::{Login, Method};
use super::{cannot_isolate, google_login};
use crate::settings::Settings;

const PROBE_DEADLINE: Duration = Duration::from_secs(60);
const SETTINGS_FILE: &str = "home/.gemini/settings.json";
const STORED_KEYS: &str = "gemini-credentials.json";

/// Each would bring in a program or text, and an administrator's settings overrule the private ones.
const MUST_BE_OFF: [&str; 7] = [
    "/hooksConfig/enabled",
    "/skills/enabled",
    "/experimental/enableAgents",
    "/tools/core",
    "/tools/discoveryCommand",
    "/context/includeDirectories",
    "/mcp/serverCommand",
];

/// The form of the request.
pub(super) enum Shape<'a> {
    /// No tools, and this schema enforced.
    Strict(&'a Value),
    /// For a provider that refuses the schema, or the empty list of tools that Gemini CLI sends: one
    /// tool that could only list the empty folder, and that the model is not allowed to call.
    Plain,
}

pub(super) struct PrivateHome<'a> {
    job: &'a Job<'a>,
    method: Method,
    program: Invocation,
}

impl<'a> PrivateHome<'a> {
    pub(super) fn new(
        launcher: Launcher,
        job: &'a Job<'a>,
        login: &Login,
        request: &Request,
    ) -> Result<Self, PrepareError> {
        let mut program = invoke(launcher, job)?
            .args(["--extensions", "none", "--allowed-mcp-server-names", "terret-none"])
            .args(["--output-format", "json", "--model", &login.model])
            .variable("GEMINI_SYSTEM_MD", job.write("instructions.md", &request.instructions)?);
        for (name, value) in &login.variables {
            program = program.variable(name, value);
        }
        let stored_keys = launcher.installation.home.join(STORED_KEYS);
        match login.method {
            Method::Google => {
                let token = google_login::access_token(launcher, request.deadline)?;
                program = program
                    .variable("GOOGLE_GENAI_USE_GCA", "true")
                    .variable("GOOGLE_CLOUD_ACCESS_TOKEN", token);
            }
            Method::Key if !login.variables.contains_key("GEMINI_API_KEY") => {
                // The key is in the system's keyring, or else in this file.
                program = program.inherit([
                    "DBUS_SESSION_BUS_ADDRESS",
                    "XDG_RUNTIME_DIR",
                    "GEMINI_FORCE_FILE_STORAGE",
                ]);
                if stored_keys.is_file() {
                    job.link(&format!("home/.gemini/{STORED_KEYS}"), &stored_keys)?;
                }
            }
            Method::Key | Method::Vertex | Method::Machine => {}
        }
        Ok(Self { job, method: login.method, program })
    }

    pub(super) fn invoke(&self, shape: Shape) -> Result<Invocation, PrepareError> {
        let (tools, generation) = match shape {
            Shape::Strict(schema) => {
                (json!([]), json!({ "responseMimeType": "application/json", "responseJsonSchema": schema }))
            }
            Shape::Plain => (
                json!(["list_directory"]),
                json!({ "toolConfig": { "functionCallingConfig": { "mode": "NONE" } } }),
            ),
        };
        let for_chat = json!({ "match": { "isChatModel": true }, "modelConfig": { "generateContentConfig": generation } });
        let settings = json!({
            "security": { "auth": { "selectedType": self.method.setting() } },
            "tools": { "core": tools, "useRipgrep": false },
            "hooksConfig": { "enabled": false },
            "skills": { "enabled": false },
            "experimental": { "enableAgents": false },
            "context": { "includeDirectoryTree": false },
            "general": { "enableAutoUpdate": false, "enableAutoUpdateNotification": false, "maxAttempts": 2 },
            "privacy": { "usageStatisticsEnabled": false },
            "model": { "maxSessionTurns": 1 },
            "modelConfigs": { "customOverrides": [for_chat] },
        });
        self.job.write(SETTINGS_FILE, settings.to_string())?;
        Ok(self.program.clone())
    }
}

/// Fails unless a private home would hold. A release that reads one names the broken settings in it.
pub(super) async fn probe(launcher: Launcher<'_>) -> Result<(), PrepareError> {
    let job = launcher.runner.job(PROBE_DEADLINE)?;
    let program = invoke(launcher, &job)?;
    require_no_overruling(&Settings::system(launcher.installation))?;
    job.write(SETTINGS_FILE, "{,}")?;
    let output = job.run(program.args(["--version"])).await?;
    let own_folder = job.folder().file_name().unwrap_or_default().to_string_lossy();
    if !output.success && output.stderr.contains(&*own_folder) { Ok(()) } else { Err(cannot_isolate()) }
}

fn require_no_overruling(system: &Settings) -> Result<(), PrepareError> {
    let is_on = |value: &Value| ![json!(false), json!([]), json!(""), Value::Null].contains(value);
    for pointer in MUST_BE_OFF {
        if let Some((file, _)) = system.each(pointer).find(|(_, value)| is_on(value)) {
            return Err(PrepareError::blocked(
                Obstacle::CannotIsolate,
                format!("`{}` sets `{}` for every run", file.display(), pointer[1..].replace('/', ".")),
                "ask your administrator whether that setting can go",
            ));
        }
    }
    Ok(())
}

fn invoke(launcher: Launcher, job: &Job) -> Result<Invocation, PrepareError> {
    // Gemini CLI looks upwards for `GEMINI.md` as far as a repository's top, and for the nearest `.env`.
    job.write("work/.git/config", "")?;
    job.write("work/.gemini/.env", "")?;
    let program = launcher
        .invoke(crate::PROGRAM)?
        .variable(crate::HOME_VARIABLE, job.folder().join("home"))
        .variable("GEMINI_CLI_TRUST_WORKSPACE", "true")
        .variable("GEMINI_CLI_NO_RELAUNCH", "true")
        .variable("NO_BROWSER", "true");
    Ok(match launcher.installation.places.get(crate::SYSTEM_SETTINGS) {
        Some(file) => program.variable(crate::SYSTEM_SETTINGS_VARIABLE, file),
        None => program,
    })
}

//! A home for Cursor that holds the user's choice of model, and nothing else of theirs.

use std::path::{Path, PathBuf};

use serde_json::json;
use terret_core::{Host, Installation, Invocation, Job, Launcher, Obstacle, Platform, PrepareError, Runner};

use super::KEY_VARIABLE;
use crate::locate::{CONFIG_VARIABLE, DATA_VARIABLE, XDG};

const DENIED: [&str; 7] =
    ["Shell(*)", "Read(**)", "Read(/**)", "Write(**)", "Write(/**)", "WebFetch(*)", "Mcp(*:*)"];

/// What Cursor takes in from any folder above its workspace.
const INHERITED_FROM_ABOVE: [&str; 6] =
    ["AGENTS.md", "CLAUDE.md", "CLAUDE.local.md", ".cursorrules", ".cursor/rules", ".git"];

/// Hooks, servers and skills follow the home folder, whatever Cursor's own two variables say.
const FOLDERS: [(&str, &str); 9] = [
    ("HOME", "home"),
    ("USERPROFILE", "home"),
    ("APPDATA", "home/.config"),
    ("XDG_CONFIG_HOME", "home/.config"),
    ("XDG_CACHE_HOME", "home/.cache"),
    ("XDG_DATA_HOME", "home/.local/share"),
    ("XDG_STATE_HOME", "home/.local/state"),
    (CONFIG_VARIABLE, "home/.cursor"),
    (DATA_VARIABLE, "home/.cursor"),
];

pub(super) struct PrivateHome<'a> {
    launcher: Launcher<'a>,
    job: &'a Job<'a>,
    program: Invocation,
}

impl<'a> PrivateHome<'a> {
    pub(super) fn new(launcher: Launcher<'a>, job: &'a Job<'a>) -> Result<Self, PrepareError> {
        let mut settings = json!({
            "version": 1,
            "editor": { "vimMode": false },
            "approvalMode": "allowlist",
            "permissions": { "allow": [], "deny": DENIED },
        });
        let users = crate::config::cli_settings(launcher.installation);
        for (name, value) in
            ["model", "selectedModel"].into_iter().filter_map(|name| Some((name, users.get(name)?)))
        {
            settings[name] = value.clone();
        }
        job.write("home/.cursor/cli-config.json", settings.to_string())?;
        // The permissions name kinds of tool. This also refuses those that they do not name.
        let refusal = json!({ "command": r#"echo '{"permission":"deny"}'"#, "failClosed": true });
        job.write(
            "work/.cursor/hooks.json",
            json!({ "version": 1, "hooks": { "preToolUse": [refusal] } }).to_string(),
        )?;
        Ok(Self { launcher, job, program: confine(launcher.invoke(crate::PROGRAM)?, job) })
    }

    pub(super) fn workspace(&self) -> PathBuf {
        self.job.folder().join("work")
    }

    /// The program, out of reach of the user's login: one that is given a key would store it there.
    pub(super) fn invoke(&self) -> Invocation {
        self.program.clone().variable("AGENT_CLI_CREDENTIAL_STORE", "memory")
    }

    /// The program with the user's own login folder, where it refreshes a token as it always does.
    pub(super) fn with_login(&self) -> Result<Invocation, PrepareError> {
        Ok(self
            .program
            .clone()
            .variable("XDG_CONFIG_HOME", login_folder(self.launcher.host, self.launcher.installation)?))
    }
}

/// Points all of the program's folders into the job's.
pub(super) fn confine(program: Invocation, job: &Job) -> Invocation {
    let program = FOLDERS
        .iter()
        .fold(program, |so_far, (name, folder)| so_far.variable(name, job.folder().join(folder)));
    // Cursor fetches the account's plugins with git, and ssh finds the user's keys whatever HOME is.
    program.variable("GIT_SSH_COMMAND", "false").variable("GIT_TERMINAL_PROMPT", "0")
}

pub(super) fn login_folder(host: &Host, installation: &Installation) -> Result<PathBuf, PrepareError> {
    if host.platform() != Platform::Linux {
        return Err(PrepareError::blocked(
            Obstacle::CannotIsolate,
            "on this system a private home cannot share Cursor's login",
            format!("set {KEY_VARIABLE} to a key from Cursor's dashboard, and grant again"),
        ));
    }
    let remembered = installation.places.get(XDG).and_then(|place| place.parent());
    Ok(remembered.map_or_else(|| host.config_dir(), Into::into))
}

/// A runner whose folders have no rules above them. The base will not do: it usually lies in the
/// user's home, and so do their rules.
pub(super) fn runner(Launcher { host, runner, .. }: Launcher) -> Result<Runner, PrepareError> {
    let named = ["TMPDIR", "TEMP"].into_iter().filter_map(|name| host.path_variable(name));
    let mut folders = named.chain((host.platform() != Platform::Windows).then(|| "/tmp".into()));
    let folder = folders.find(|folder| is_bare(folder)).ok_or_else(|| {
        PrepareError::blocked(
            Obstacle::CannotIsolate,
            "Cursor would read rules or a repository above the temporary folder",
            "set TMPDIR to a folder outside your home and any repository",
        )
    })?;
    Ok(runner.rooted_at(folder))
}

fn is_bare(folder: &Path) -> bool {
    let holds_rules = |above: &Path| INHERITED_FROM_ABOVE.iter().any(|name| above.join(name).exists());
    folder
        .canonicalize()
        .is_ok_and(|real| real.is_dir() && !real.ancestors().chain(folder.ancestors()).any(holds_rules))
}

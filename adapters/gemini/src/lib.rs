//! Gemini CLI for terret. Knows Gemini CLI's files and flags; writes nothing, and runs programs only
//! through the `Runner`.

mod chat;
mod config;
mod diagnose;
mod hooks;
mod isolate;
mod settings;

use std::path::{Path, PathBuf};

use async_trait::async_trait;
use terret_core::{
    ConfigWriter, Finding, Harness, HookCodec, Host, Installation, Platform, Preparer, Runner, Samples,
    SessionSource, Verification, Wiring, native_id,
};

const PROGRAM: &str = "gemini";

/// It stands for the user's home, and not for `.gemini` itself.
const HOME_VARIABLE: &str = "GEMINI_CLI_HOME";
const SYSTEM_SETTINGS_VARIABLE: &str = "GEMINI_CLI_SYSTEM_SETTINGS_PATH";

/// The place of the chats that were held inside the macOS sandbox.
const SANDBOX_HOME: &str = "sandbox";

/// The place of an administrator's settings.
const SYSTEM_SETTINGS: &str = "system-settings";

/// The Gemini CLI adapter.
#[derive(Debug, Default)]
pub struct Gemini;

#[async_trait]
impl Harness for Gemini {
    fn id(&self) -> &str {
        "gemini"
    }

    fn name(&self) -> &str {
        "Gemini CLI"
    }

    fn aliases(&self) -> &[&str] {
        &["gemini-cli"]
    }

    fn locate(&self, host: &Host) -> Installation {
        let user_home = host.path_variable(HOME_VARIABLE).unwrap_or_else(|| host.home().to_owned());
        Installation::at(user_home.join(".gemini"))
            .with_place(SANDBOX_HOME, user_home.join(".cache").join(".gemini"))
            .with_place(SYSTEM_SETTINGS, system_settings(host))
            .with_variables(host, &[HOME_VARIABLE])
            .with_program(host, &[PROGRAM])
    }

    fn is_detected(&self, installation: &Installation) -> bool {
        // Antigravity makes `.gemini` and `GEMINI.md` too.
        let has_chats = |home: &Path| {
            let mut projects = std::fs::read_dir(home.join("tmp")).into_iter().flatten().flatten();
            projects.any(|project| project.path().join("chats").is_dir())
        };
        installation.has_program()
            || installation.home.join("settings.json").is_file()
            || has_chats(&installation.home)
            || has_chats(installation.place(SANDBOX_HOME))
    }

    async fn version(&self, installation: &Installation, runner: &Runner) -> Option<String> {
        // Even `--version` writes in the home. Old releases know only the system's variables for it.
        installation.probe_version(runner, &[HOME_VARIABLE, "HOME", "USERPROFILE"]).await
    }

    fn verification(&self) -> Verification {
        Verification::Live
    }

    fn is_inside(&self, host: &Host) -> bool {
        host.variable("GEMINI_CLI").is_some()
    }

    fn resume_command(&self, _: &Installation, id: &str) -> Option<Vec<String>> {
        // These would name a place in the list of sessions.
        let id = native_id::unqualified(id).filter(|id| *id != "latest" && id.parse::<u64>().is_err())?;
        native_id::command(&[PROGRAM, "--resume", "{id}"], id)
    }

    fn start_command(&self, _: &Installation, prompt: &str, file: &str) -> Option<Vec<String>> {
        // It reads nothing outside the folders that it is given.
        let folder = format!("--include-directories={}", std::path::Path::new(file).parent()?.display());
        Some(vec![PROGRAM.into(), format!("{prompt} @{}", file.replace(' ', "\\ ")), folder])
    }

    fn diagnose(&self, host: &Host, installation: &Installation, wiring: &Wiring) -> Vec<Finding> {
        diagnose::findings(host, installation, wiring)
    }

    fn samples(&self) -> Option<Samples> {
        Some(terret_core::samples!("$CARGO_MANIFEST_DIR/samples"))
    }

    fn sessions(&self) -> Option<&dyn SessionSource> {
        Some(&chat::Chats)
    }

    fn config(&self) -> Option<&dyn ConfigWriter> {
        Some(&config::Config)
    }

    fn hooks(&self) -> Option<&dyn HookCodec> {
        Some(&hooks::Hooks)
    }

    fn preparer(&self) -> Option<&dyn Preparer> {
        Some(&isolate::Headless)
    }
}

fn system_settings(host: &Host) -> PathBuf {
    let usual = match host.platform() {
        Platform::MacOs => "/Library/Application Support/GeminiCli/settings.json",
        Platform::Windows => r"C:\ProgramData\gemini-cli\settings.json",
        _ => "/etc/gemini-cli/settings.json",
    };
    host.path_variable(SYSTEM_SETTINGS_VARIABLE).unwrap_or_else(|| usual.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_system_settings_follow_the_platform() {
        let systems = [
            (Platform::Linux, "/etc/"),
            (Platform::MacOs, "/Library/"),
            (Platform::Windows, r"C:\ProgramData"),
        ];
        for (platform, system) in systems {
            let host = Host::new("/u").with_platform(platform).with_variable("XDG_CONFIG_HOME", "/x");
            let usual = Gemini.locate(&host);
            assert_eq!(usual.home, Path::new("/u/.gemini"));
            assert!(usual.place(SYSTEM_SETTINGS).to_string_lossy().starts_with(system));

            let moved = Gemini.locate(&host.with_variable(HOME_VARIABLE, "/g"));
            assert_eq!(moved.home, Path::new("/g/.gemini"));
            assert_eq!(moved.place(SANDBOX_HOME), Path::new("/g/.cache/.gemini"));
        }
    }
}

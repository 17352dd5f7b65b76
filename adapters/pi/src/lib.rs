//! Pi for terret. Knows Pi's files and flags; writes nothing, and runs programs only through the `Runner`.

mod config;
mod diagnose;
mod hooks;
mod isolate;
mod program;
mod session;

use std::path::{Path, PathBuf};

use async_trait::async_trait;
use serde_json::Value;
use terret_core::edit::Format;
use terret_core::{
    ConfigWriter, Finding, Harness, HookCodec, Host, Installation, Preparer, Runner, Samples, SessionSource,
    Verification, Wiring, native_id,
};

const PROGRAM: &str = "pi";
const HOME_VARIABLE: &str = "PI_CODING_AGENT_DIR";

/// The place where the user has Pi keep all sessions side by side, if there is one.
const SESSION_FOLDER: &str = "sessions";

/// The Pi adapter.
#[derive(Debug, Default)]
pub struct Pi;

#[async_trait]
impl Harness for Pi {
    fn id(&self) -> &str {
        "pi"
    }

    fn name(&self) -> &str {
        "Pi"
    }

    fn locate(&self, host: &Host) -> Installation {
        let installation = Installation::standard(host, PROGRAM, HOME_VARIABLE, ".pi/agent");
        let moved = host.path_variable("PI_CODING_AGENT_SESSION_DIR").or_else(|| {
            let folder = session_folder_setting(&installation.home)?;
            is_fixed(&folder).then(|| host.absolute(folder))
        });
        match moved {
            Some(folder) => installation.with_place(SESSION_FOLDER, folder),
            None => installation,
        }
    }

    fn is_detected(&self, installation: &Installation) -> bool {
        // Other programs are called `pi` too.
        let program = installation.program.as_ref().and_then(|program| program.canonicalize().ok());
        installation.has_files()
            || program.is_some_and(|path| path.iter().any(|part| part == "pi-coding-agent"))
    }

    async fn version(&self, installation: &Installation, runner: &Runner) -> Option<String> {
        installation.probe_version(runner, &[HOME_VARIABLE]).await
    }

    fn verification(&self) -> Verification {
        Verification::Live
    }

    fn is_inside(&self, host: &Host) -> bool {
        host.variable("PI_CODING_AGENT").is_some()
    }

    fn resume_command(&self, _: &Installation, id: &str) -> Option<Vec<String>> {
        native_id::command(&[PROGRAM, "--session", "{id}"], native_id::unqualified(id)?)
    }

    fn start_command(&self, _: &Installation, prompt: &str, file: &str) -> Option<Vec<String>> {
        Some(vec![PROGRAM.into(), format!("@{file}"), format!("{prompt} {file}")])
    }

    fn diagnose(&self, host: &Host, installation: &Installation, wiring: &Wiring) -> Vec<Finding> {
        diagnose::findings(host, installation, wiring)
    }

    fn samples(&self) -> Option<Samples> {
        Some(terret_core::samples!("$CARGO_MANIFEST_DIR/samples"))
    }

    fn sessions(&self) -> Option<&dyn SessionSource> {
        Some(&session::Sessions)
    }

    fn config(&self) -> Option<&dyn ConfigWriter> {
        Some(&config::Config)
    }

    fn hooks(&self) -> Option<&dyn HookCodec> {
        Some(&hooks::Hooks)
    }

    fn preparer(&self) -> Option<&dyn Preparer> {
        Some(&isolate::Print)
    }
}

/// The settings in the agent folder, or in a project's `.pi`.
fn settings(folder: &Path) -> Value {
    Format::Json.read(&folder.join("settings.json"))
}

fn session_folder_setting(folder: &Path) -> Option<PathBuf> {
    settings(folder)["sessionDir"].as_str().filter(|path| !path.is_empty()).map(Into::into)
}

/// Whether a path names one folder wherever Pi is started.
fn is_fixed(path: &Path) -> bool {
    path.has_root() || path.starts_with("~")
}

#[cfg(test)]
mod tests {
    use terret_core::Platform;

    use super::*;

    #[test]
    fn the_agent_folder_is_the_same_on_every_platform() {
        for platform in [Platform::Linux, Platform::MacOs, Platform::Windows] {
            let host = Host::new("/u").with_platform(platform).with_variable("XDG_CONFIG_HOME", "/x");
            assert_eq!(Pi.locate(&host), Installation::at("/u/.pi/agent"));

            let moved =
                host.with_variable(HOME_VARIABLE, "~/a").with_variable("PI_CODING_AGENT_SESSION_DIR", "/s");
            let installation = Pi.locate(&moved);
            assert_eq!([&installation.home, &installation.variables[HOME_VARIABLE]], [Path::new("/u/a"); 2]);
            assert_eq!(installation.place(SESSION_FOLDER), Path::new("/s"));
        }
    }
}

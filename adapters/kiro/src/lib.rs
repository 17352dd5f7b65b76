//! Kiro for terret: `kiro-cli` with its three engines, and the editor. Knows their files and flags;
//! writes nothing, and runs programs only through the `Runner`.

mod config;
mod diagnose;
mod hooks;
mod isolate;
mod locate;
mod sessions;

use async_trait::async_trait;
use serde_json::{Map, Value};
use terret_core::{
    ConfigWriter, Finding, Harness, HookCodec, Host, Installation, Preparer, Runner, Samples, SessionSource,
    Verification, Wiring, native_id,
};

/// Never `kiro`, which opens the editor.
const PROGRAM: &str = "kiro-cli";
const HOME_VARIABLE: &str = "KIRO_HOME";
const SESSION_VARIABLE: &str = "KIRO_SESSION_ID";

/// The Kiro adapter.
#[derive(Debug, Default)]
pub struct Kiro;

#[async_trait]
impl Harness for Kiro {
    fn id(&self) -> &str {
        "kiro"
    }

    fn name(&self) -> &str {
        "Kiro"
    }

    fn aliases(&self) -> &[&str] {
        &[PROGRAM]
    }

    fn locate(&self, host: &Host) -> Installation {
        locate::installation(host)
    }

    async fn version(&self, installation: &Installation, runner: &Runner) -> Option<String> {
        let folders =
            [HOME_VARIABLE, "HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "LOCALAPPDATA"];
        installation.probe_version(runner, &folders).await
    }

    fn verification(&self) -> Verification {
        Verification::Samples
    }

    fn is_inside(&self, host: &Host) -> bool {
        host.variable(SESSION_VARIABLE).is_some()
    }

    fn calling_session(&self, host: &Host, _: &Map<String, Value>) -> Option<String> {
        host.variable(SESSION_VARIABLE)?.to_str().map(Into::into)
    }

    fn resume_command(&self, installation: &Installation, id: &str) -> Option<Vec<String>> {
        let engine = sessions::engine(installation, id)?;
        native_id::command(&[PROGRAM, "chat", "--agent-engine", engine, "--resume-id", "{id}"], id)
    }

    fn start_command(&self, _: &Installation, prompt: &str, file: &str) -> Option<Vec<String>> {
        Some(vec![PROGRAM.into(), "chat".into(), format!("{prompt} {file}")])
    }

    fn diagnose(&self, host: &Host, installation: &Installation, wiring: &Wiring) -> Vec<Finding> {
        diagnose::findings(host, installation, wiring)
    }

    fn samples(&self) -> Option<Samples> {
        Some(terret_core::samples!("$CARGO_MANIFEST_DIR/samples"))
    }

    fn sessions(&self) -> Option<&dyn SessionSource> {
        Some(&sessions::Sessions)
    }

    fn config(&self) -> Option<&dyn ConfigWriter> {
        Some(&config::Config)
    }

    fn hooks(&self) -> Option<&dyn HookCodec> {
        Some(&hooks::Hooks)
    }

    fn preparer(&self) -> Option<&dyn Preparer> {
        Some(&isolate::Chat)
    }
}

//! OpenCode 1 and 2 for terret. The two share their config files and their database, so they are one
//! harness. Writes nothing, and runs programs only through the `Runner`.

mod config;
mod diagnose;
mod hooks;
mod isolate;
mod layout;
mod program;
mod sessions;
mod settings;

use async_trait::async_trait;
use serde_json::{Map, Value};
use terret_core::{
    ConfigWriter, Finding, Harness, HookCodec, Host, Installation, Preparer, Runner, Samples, SessionSource,
    Verification, Wiring, native_id,
};

/// The OpenCode adapter.
#[derive(Debug, Default)]
pub struct OpenCode;

#[async_trait]
impl Harness for OpenCode {
    fn id(&self) -> &str {
        "opencode"
    }

    fn name(&self) -> &str {
        "OpenCode"
    }

    fn aliases(&self) -> &[&str] {
        &["opencode2"]
    }

    fn locate(&self, host: &Host) -> Installation {
        layout::locate(host)
    }

    fn is_detected(&self, installation: &Installation) -> bool {
        layout::is_in_use(installation)
    }

    async fn version(&self, installation: &Installation, runner: &Runner) -> Option<String> {
        program::version(installation, runner).await
    }

    fn verification(&self) -> Verification {
        Verification::Live
    }

    fn is_inside(&self, host: &Host) -> bool {
        host.variable("OPENCODE").is_some()
    }

    fn calling_session(&self, _: &Host, meta: &Map<String, Value>) -> Option<String> {
        // Version 1 does not tell.
        meta.get("ai.opencode/sessionID")?.as_str().map(Into::into)
    }

    fn resume_command(&self, installation: &Installation, id: &str) -> Option<Vec<String>> {
        let is_version_2s = sessions::is_version_2s(&layout::database(installation), id);
        native_id::command(&[layout::program_name(installation, is_version_2s), "--session", "{id}"], id)
    }

    fn start_command(&self, installation: &Installation, prompt: &str, file: &str) -> Option<Vec<String>> {
        Some(vec![
            layout::program_name(installation, false).into(),
            "--prompt".into(),
            format!("{prompt} {file}"),
        ])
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
        Some(&isolate::Run)
    }
}

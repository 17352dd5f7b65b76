//! Cursor for terret: the editor and its `cursor-agent` CLI. Knows their files and flags; writes
//! nothing of theirs, and runs programs only through a `Runner`.

mod config;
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

const PROGRAM: &str = "cursor-agent";

/// The Cursor adapter.
#[derive(Debug, Default)]
pub struct Cursor;

#[async_trait]
impl Harness for Cursor {
    fn id(&self) -> &str {
        "cursor"
    }

    fn name(&self) -> &str {
        "Cursor"
    }

    fn aliases(&self) -> &[&str] {
        &[PROGRAM]
    }

    fn locate(&self, host: &Host) -> Installation {
        locate::installation(host)
    }

    async fn version(&self, installation: &Installation, runner: &Runner) -> Option<String> {
        isolate::version(installation, runner).await
    }

    fn verification(&self) -> Verification {
        Verification::Samples
    }

    fn is_inside(&self, host: &Host) -> bool {
        host.variable("CURSOR_AGENT").is_some()
    }

    fn calling_session(&self, host: &Host, _: &Map<String, Value>) -> Option<String> {
        host.variable("CURSOR_CONVERSATION_ID")?.to_str().map(Into::into)
    }

    fn resume_command(&self, installation: &Installation, id: &str) -> Option<Vec<String>> {
        native_id::command(&[program_name(installation), "--resume", "{id}"], id)
            .filter(|_| sessions::is_cli_chat(installation, id))
    }

    fn start_command(&self, installation: &Installation, prompt: &str, file: &str) -> Option<Vec<String>> {
        Some(vec![program_name(installation).into(), format!("{prompt} {file}")])
    }

    fn diagnose(&self, _: &Host, installation: &Installation, wiring: &Wiring) -> Vec<Finding> {
        config::diagnose(installation, wiring)
    }

    fn samples(&self) -> Option<Samples> {
        Some(terret_core::samples!("$CARGO_MANIFEST_DIR/samples"))
    }

    fn sessions(&self) -> Option<&dyn SessionSource> {
        Some(&sessions::Conversations)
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

fn program_name(installation: &Installation) -> &str {
    installation.program.as_deref().and_then(|program| program.file_stem()?.to_str()).unwrap_or(PROGRAM)
}

//! Codex for terret. Knows Codex's files and flags; writes nothing, and runs programs only through
//! the `Runner`.

mod config;
mod hooks;
mod isolate;
mod rollout;

use async_trait::async_trait;
use serde_json::{Map, Value};
use terret_core::{
    ConfigWriter, Finding, Harness, HookCodec, Host, Installation, Preparer, Runner, Samples, SessionSource,
    Verification, Wiring, native_id,
};

const PROGRAM: &str = "codex";
const HOME_VARIABLE: &str = "CODEX_HOME";

/// The Codex adapter.
#[derive(Debug, Default)]
pub struct Codex;

#[async_trait]
impl Harness for Codex {
    fn id(&self) -> &str {
        "codex"
    }

    fn name(&self) -> &str {
        "Codex"
    }

    fn locate(&self, host: &Host) -> Installation {
        Installation::standard(host, PROGRAM, HOME_VARIABLE, ".codex")
    }

    async fn version(&self, installation: &Installation, runner: &Runner) -> Option<String> {
        // Even `--version` creates folders in the home.
        installation.probe_version(runner, &[HOME_VARIABLE]).await
    }

    fn verification(&self) -> Verification {
        Verification::Live
    }

    fn is_inside(&self, host: &Host) -> bool {
        ["CODEX_THREAD_ID", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED"]
            .iter()
            .any(|name| host.variable(name).is_some())
    }

    fn calling_session(&self, _: &Host, meta: &Map<String, Value>) -> Option<String> {
        // A sub-agent has a thread of its own, within its parent's session.
        let thread = meta.get("threadId")?;
        meta.get("sessionId").unwrap_or(thread).as_str().map(Into::into)
    }

    fn resume_command(&self, _: &Installation, id: &str) -> Option<Vec<String>> {
        native_id::command(&[PROGRAM, "resume", "{id}"], id)
    }

    fn start_command(&self, _: &Installation, prompt: &str, file: &str) -> Option<Vec<String>> {
        Some(vec![PROGRAM.into(), format!("{prompt} {file}")])
    }

    fn diagnose(&self, _: &Host, _: &Installation, _: &Wiring) -> Vec<Finding> {
        vec![Finding::ok("retention", "sessions are kept until you delete them")]
    }

    fn samples(&self) -> Option<Samples> {
        Some(terret_core::samples!("$CARGO_MANIFEST_DIR/samples"))
    }

    fn sessions(&self) -> Option<&dyn SessionSource> {
        Some(&rollout::Rollouts)
    }

    fn config(&self) -> Option<&dyn ConfigWriter> {
        Some(&config::Config)
    }

    fn hooks(&self) -> Option<&dyn HookCodec> {
        Some(&hooks::Hooks)
    }

    fn preparer(&self) -> Option<&dyn Preparer> {
        Some(&isolate::Exec)
    }
}

//! Claude Code for terret. Knows Claude Code's files and flags; writes nothing, and runs programs
//! only through the `Runner`.

mod config;
mod diagnose;
mod hooks;
mod isolate;
mod transcript;

use serde_json::{Map, Value};
use terret_core::{
    ConfigWriter, Finding, Harness, HookCodec, Host, Installation, Preparer, Samples, SessionSource,
    Verification, Wiring, native_id,
};

const PROGRAM: &str = "claude";
const HOME_VARIABLE: &str = "CLAUDE_CONFIG_DIR";

/// The Claude Code adapter.
#[derive(Debug, Default)]
pub struct ClaudeCode;

impl Harness for ClaudeCode {
    fn id(&self) -> &str {
        "claude-code"
    }

    fn name(&self) -> &str {
        "Claude Code"
    }

    fn aliases(&self) -> &[&str] {
        &["claude"]
    }

    fn locate(&self, host: &Host) -> Installation {
        Installation::standard(host, PROGRAM, HOME_VARIABLE, ".claude")
    }

    fn verification(&self) -> Verification {
        Verification::Live
    }

    fn is_inside(&self, host: &Host) -> bool {
        host.variable("CLAUDECODE").is_some()
    }

    fn calling_session(&self, host: &Host, _: &Map<String, Value>) -> Option<String> {
        let at_launch = host.variable("CLAUDE_CODE_SESSION_ID")?.to_str()?;
        // A server outlives `/clear` and `/resume`. The running CLI's own file follows them.
        let current = || {
            let file =
                self.locate(host).home.join("sessions").join(format!("{}.json", host.parent_process()?));
            let running: Value = serde_json::from_slice(&std::fs::read(file).ok()?).ok()?;
            running["sessionId"].as_str().map(String::from)
        };
        current().or_else(|| Some(at_launch.to_owned()))
    }

    fn resume_command(&self, _: &Installation, id: &str) -> Option<Vec<String>> {
        native_id::command(&[PROGRAM, "--resume", "{id}"], id)
    }

    fn start_command(&self, _: &Installation, prompt: &str, file: &str) -> Option<Vec<String>> {
        Some(vec![PROGRAM.into(), format!("{prompt} @\"{file}\"")])
    }

    fn diagnose(&self, host: &Host, installation: &Installation, wiring: &Wiring) -> Vec<Finding> {
        diagnose::findings(host, installation, wiring)
    }

    fn samples(&self) -> Option<Samples> {
        Some(terret_core::samples!("$CARGO_MANIFEST_DIR/samples"))
    }

    fn sessions(&self) -> Option<&dyn SessionSource> {
        Some(&transcript::Transcripts)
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

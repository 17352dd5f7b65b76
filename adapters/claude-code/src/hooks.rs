//! Claude Code's hooks, whose shape is the common one.

use serde_json::Value;
use terret_core::edit::Format;
use terret_core::{
    Edit, Finding, HookCodec, HookCommand, HookEvent, Host, Installation, Shell, common_answer,
};

const TIMEOUT_SECONDS: u32 = 10;

/// Fields that only other harnesses send when they run the hooks in Claude Code's settings.
const STRANGERS_FIELDS: [&str; 2] = ["cursor_version", "hookEventName"];

pub(crate) struct Hooks;

impl HookCodec for Hooks {
    fn events(&self) -> Vec<&str> {
        vec![
            "SessionStart",
            "UserPromptSubmit",
            "PreCompact",
            "PostCompact",
            "SubagentStart",
            "SubagentStop",
            "Stop",
            "SessionEnd",
        ]
    }

    fn edits(&self, _: &Host, installation: &Installation, command: &HookCommand) -> Vec<Edit> {
        // On Windows too, it runs hooks in bash.
        let hooks = command.groups(Format::Json, &self.events(), Shell::Posix, |_| TIMEOUT_SECONDS);
        vec![hooks.in_file(installation.home.join("settings.json"))]
    }

    fn decode(&self, _: &Host, event: &str, payload: &Value) -> Option<Vec<HookEvent>> {
        let is_strangers = STRANGERS_FIELDS.iter().any(|name| payload.get(name).is_some());
        let is_notice =
            payload["prompt"].as_str().is_some_and(|prompt| prompt.starts_with("<task-notification>"));
        let is_summariser = event == "SubagentStop" && payload["agent_type"] == "";
        if is_strangers || is_notice || is_summariser {
            Some(Vec::new())
        } else {
            HookEvent::from_common(event, payload)
        }
    }

    fn encode(&self, event: &str, text: Option<&str>) -> String {
        // Whatever is printed at this event becomes instructions for the summary.
        if event == "PreCompact" { String::new() } else { common_answer(event, text) }
    }

    fn diagnose(&self, _: &Host, installation: &Installation, _: &HookCommand) -> Vec<Finding> {
        let is_off = Format::Json.read(&installation.home.join("settings.json"))["disableAllHooks"] == true;
        let remedy = "take `disableAllHooks` out of settings.json";
        is_off
            .then(|| Finding::failure("switched-off", "all hooks are switched off", remedy))
            .into_iter()
            .collect()
    }
}

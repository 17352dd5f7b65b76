//! Cursor's hooks. They also carry each turn, since its transcripts can be switched off.

use serde_json::{Value, json};
use terret_core::edit::{Format, HookList};
use terret_core::{
    Edit, HookCodec, HookCommand, HookEvent, Host, Installation, Moment, Shell, StartCause, TurnNews,
    TurnStep,
};

use crate::sessions::{is_cursors_own, key_stem};

const TIMEOUT_SECONDS: u32 = 10;

/// Cursor drops a text of more than 10,000 characters.
const CAPACITY: usize = 9_500;

pub(crate) struct Hooks;

impl HookCodec for Hooks {
    fn events(&self) -> Vec<&str> {
        vec![
            "sessionStart",
            "beforeSubmitPrompt",
            "postToolUse",
            "afterAgentResponse",
            "preCompact",
            "stop",
            "sessionEnd",
        ]
    }

    fn edits(&self, host: &Host, installation: &Installation, command: &HookCommand) -> Vec<Edit> {
        // Without a version, Cursor passes over the whole file.
        let empty = HookList::new(Format::JsonWithComments, command).requiring("version", 1.into());
        let hooks = self.events().into_iter().fold(empty, |hooks, event| {
            let line = command.line(event, Shell::Posix.or_powershell(host));
            hooks.with_item(&["hooks", event], json!({ "command": line, "timeout": TIMEOUT_SECONDS }))
        });
        vec![hooks.in_file(installation.home.join("hooks.json"))]
    }

    fn decode(&self, _: &Host, event: &str, payload: &Value) -> Option<Vec<HookEvent>> {
        let text = |name: &str| payload[name].as_str().map(str::trim).filter(|text| !text.is_empty());
        let session = text("conversation_id").or(text("session_id"))?;
        // A window without a folder has no project.
        let Some(root) = payload["workspace_roots"].as_array()?.first() else { return Some(Vec::new()) };
        let (moment, step) = match event {
            "sessionStart" => (Moment::SessionStart(StartCause::Startup), None),
            "beforeSubmitPrompt" => {
                let prompt = payload["prompt"].as_str()?.trim();
                if prompt.is_empty() || is_cursors_own(prompt) {
                    (Moment::Progress, None)
                } else {
                    (
                        Moment::Prompt(prompt.into()),
                        Some(TurnStep::Asked { stem: key_stem(session, prompt), text: prompt.into() }),
                    )
                }
            }
            "afterAgentResponse" => {
                (Moment::Progress, text("text").map(|reply| TurnStep::Replied(reply.into())))
            }
            "preCompact" => (Moment::BeforeCompaction, None),
            "stop" if payload["status"] == "completed" => (Moment::TurnEnd, Some(TurnStep::Succeeded)),
            "stop" => (Moment::TurnEnd, Some(TurnStep::Failed)),
            "sessionEnd" => (Moment::SessionEnd, None),
            _ => (Moment::Progress, None),
        };
        let mut told = HookEvent::new(moment, session, folder(root.as_str()?));
        // The SDK gives every turn the session's id.
        let turn = text("generation_id").filter(|turn| *turn != session);
        told.news = step.map(|step| TurnNews::new(turn, step));
        (told.from_subagent, told.wants_guidance) =
            (text("parent_agent_id").is_some(), event == "sessionStart");
        // Nothing fires after a compaction.
        let start = (event == "preCompact").then(|| told.at(Moment::SessionStart(StartCause::Compaction)));
        Some([told].into_iter().chain(start).collect())
    }

    fn capacity(&self, event: &str) -> usize {
        if matches!(event, "sessionStart" | "beforeSubmitPrompt" | "postToolUse") { CAPACITY } else { 0 }
    }

    fn encode(&self, event: &str, text: Option<&str>) -> String {
        let mut answer = if event == "beforeSubmitPrompt" { json!({ "continue": true }) } else { json!({}) };
        text.into_iter().for_each(|text| answer["additional_context"] = text.into());
        answer.to_string()
    }
}

/// On Windows a root is spelled `/c:/src/shop`.
fn folder(root: &str) -> String {
    match root.as_bytes() {
        [b'/', drive, b':', b'/', ..] if drive.is_ascii_alphabetic() => root[1..].replace('/', "\\"),
        _ => root.to_owned(),
    }
}

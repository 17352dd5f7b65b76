//! Gemini CLI's hooks. They have the common envelope, and names of their own.

use std::path::Path;

use serde_json::{Value, json};
use terret_core::{
    Edit, Finding, HookCodec, HookCommand, HookEvent, Host, Installation, Moment, Shell, jsonl,
};

use crate::settings::{FORMAT, Settings};

const TIMEOUT_MILLISECONDS: u32 = 10_000;
const CAPACITY: usize = 9_500;

/// What follows each summary in a chat. No event tells that a compression has happened.
const AFTER_SUMMARY: &str =
    r#""type":"gemini","content":[{"text":"Got it. Thanks for the additional context!""#;

pub(crate) struct Hooks;

impl HookCodec for Hooks {
    fn events(&self) -> Vec<&str> {
        vec!["SessionStart", "BeforeAgent", "AfterTool", "AfterAgent", "SessionEnd", "PreCompress"]
    }

    fn edits(&self, host: &Host, installation: &Installation, command: &HookCommand) -> Vec<Edit> {
        // A command that is not found would stop every prompt.
        let (shell, mut events) = (Shell::PosixNeverFailing.or_powershell(host), self.events());
        // With the trigger `auto` it fires before every request, compressing or not.
        events.retain(|event| *event != "PreCompress");
        let hook = json!({ "type": "command", "command": command.line("PreCompress", shell), "timeout": TIMEOUT_MILLISECONDS });
        let hooks = command
            .groups(FORMAT, &events, shell, |_| TIMEOUT_MILLISECONDS)
            .with_item(&["hooks", "PreCompress"], json!({ "matcher": "manual", "hooks": [hook] }));
        vec![hooks.in_file(installation.home.join("settings.json"))]
    }

    fn decode(&self, _: &Host, event: &str, payload: &Value) -> Option<Vec<HookEvent>> {
        let mut told = HookEvent::from_common("SessionStart", payload)?.pop()?;
        told.moment = match event {
            "BeforeAgent" => {
                Moment::Prompt(crate::chat::human::typed(payload["prompt"].as_str()?).to_owned())
            }
            "AfterTool" => Moment::Progress,
            "AfterAgent" => Moment::TurnEnd,
            "SessionEnd" => Moment::SessionEnd,
            "PreCompress" if payload["trigger"] == "auto" => return Some(Vec::new()),
            "PreCompress" => Moment::BeforeCompaction,
            _ => told.moment,
        };
        if let Some(chat) =
            payload["transcript_path"].as_str().map(Path::new).filter(|_| self.capacity(event) > 0)
        {
            told.last_compaction = jsonl::find_near_end(chat, AFTER_SUMMARY).map(|offset| offset.to_string());
            told.from_subagent = event == "AfterTool" && has_running_subagent(chat, &told.session);
        }
        Some(vec![told])
    }

    /// In a headless run, text from `SessionStart` is glued to the prompt, which a resume then drops with it.
    fn capacity(&self, event: &str) -> usize {
        if matches!(event, "BeforeAgent" | "AfterTool") { CAPACITY } else { 0 }
    }

    fn diagnose(&self, _: &Host, installation: &Installation, _: &HookCommand) -> Vec<Finding> {
        let is_off = Settings::read(installation, None).get("/hooksConfig/enabled") == false;
        let remedy = "set `hooksConfig.enabled` to true in settings.json";
        is_off
            .then(|| Finding::failure("switched-off", "all hooks are switched off", remedy))
            .into_iter()
            .collect()
    }
}

/// A sub-agent's tools fire under its parent's name. Its own chat is then the one that was written last.
fn has_running_subagent(chat: &Path, session: &str) -> bool {
    let modified = |path: &Path| std::fs::metadata(path).and_then(|file| file.modified()).ok();
    let mut chats = std::fs::read_dir(chat.with_file_name(session)).into_iter().flatten().flatten();
    chats.any(|entry| modified(&entry.path()) >= modified(chat))
}

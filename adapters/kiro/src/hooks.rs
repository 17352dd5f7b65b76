//! The hooks of Kiro's engine V3 and its 1.x editor, which take the common payload and plain text.

use serde_json::{Value, json};
use terret_core::edit::{Format, HookList};
use terret_core::{Edit, HookCodec, HookCommand, HookEvent, Host, Installation, Shell, jsonl};

use crate::locate::{self, USUAL_HOME};

const TIMEOUT_SECONDS: u32 = 10;

/// The row that a compaction leaves in a session's log. No event tells of one.
const COMPACTION: &str = r#""kind":"summarization""#;

pub(crate) struct Hooks;

impl HookCodec for Hooks {
    fn events(&self) -> Vec<&str> {
        vec!["SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"]
    }

    fn edits(&self, host: &Host, installation: &Installation, command: &HookCommand) -> Vec<Edit> {
        let empty = HookList::new(Format::Json, command).requiring("version", "v1".into());
        let hooks = self.events().into_iter().fold(empty, |hooks, event| {
            let action = json!({ "type": "command", "command": command.line(event, Shell::Posix.or_powershell(host)) });
            let name = format!("{} {event}", command.name);
            hooks.with_item(&["hooks"], json!({ "name": name, "trigger": event, "action": action, "timeout": TIMEOUT_SECONDS, "enabled": true }))
        });
        vec![hooks.in_file(installation.home.join("hooks").join(format!("{}.json", command.name)))]
    }

    fn decode(&self, host: &Host, event: &str, payload: &Value) -> Option<Vec<HookEvent>> {
        let mut told = HookEvent::from_common(event, payload)?.pop()?;
        if event == "UserPromptSubmit" {
            told.last_compaction = last_compaction(host, &told.session);
        }
        Some(vec![told])
    }

    fn encode(&self, _: &str, text: Option<&str>) -> String {
        text.unwrap_or_default().to_owned()
    }

    fn next_step(&self) -> Option<String> {
        Some("Kiro runs these hooks in its editor and on engine V3, and not on the older engines".into())
    }
}

fn last_compaction(host: &Host, session: &str) -> Option<String> {
    // Looking for the program would be a good part of a hook's time.
    let installation = locate::installation(&host.clone().with_variable("PATH", ""));
    let homes = [installation.home.as_path(), installation.place(USUAL_HOME)];
    let buckets = homes
        .into_iter()
        .flat_map(|home| std::fs::read_dir(home.join("sessions")).into_iter().flatten().flatten());
    let log =
        buckets.map(|bucket| bucket.path().join(session).join("messages.jsonl")).find(|log| log.is_file())?;
    jsonl::find_near_end(&log, COMPACTION).map(|offset| offset.to_string())
}

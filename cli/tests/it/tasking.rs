//! What the tests of tasks and handoffs share.

use serde_json::{Value, json};
use terret_fixtures::{McpClient, TestHome};

use crate::{items, text};

/// A Codex session in `shop`, which calls terret's tool and fires its hooks.
pub(crate) struct Agent<'a> {
    home: &'a TestHome,
    client: McpClient,
    id: String,
}

impl<'a> Agent<'a> {
    pub(crate) fn new(home: &'a TestHome, id: &str) -> Self {
        Self { home, client: McpClient::connect(home, json!({})), id: id.to_owned() }
    }

    fn result(&mut self, arguments: Value) -> Value {
        let call = json!({ "name": "task_state", "arguments": arguments, "_meta": { "threadId": self.id } });
        self.client.request("tools/call", call)["result"].take()
    }

    #[track_caller]
    pub(crate) fn call(&mut self, arguments: Value) -> Value {
        let mut result = self.result(arguments);
        assert_ne!(result["isError"], true, "{result}");
        result["structuredContent"].take()
    }

    #[track_caller]
    pub(crate) fn is_refused(&mut self, arguments: Value, why: &str) {
        let result = self.result(arguments);
        assert!(result["isError"] == true && text(&result["content"][0]["text"]).contains(why), "{result}");
    }

    #[track_caller]
    pub(crate) fn propose(&mut self, kind: &str, text: &str) -> Value {
        self.call(json!({ "action": "propose", "kind": kind, "text": text }))["item"].take()
    }

    /// The sentence that the user is to send.
    #[track_caller]
    pub(crate) fn ask(&mut self, arguments: Value) -> String {
        text(&self.call(arguments)["confirmation"]).to_owned()
    }

    pub(crate) fn hook(&self, event: &str, fields: Value) -> String {
        hook(self.home, "codex", &self.id, event, fields)
    }

    pub(crate) fn prompt(&self, prompt: &str) -> String {
        self.hook("UserPromptSubmit", json!({ "prompt": prompt }))
    }

    /// Goes through a compaction, and returns what the model is then told.
    pub(crate) fn compact(&self) -> String {
        ["PreCompact", "PostCompact"].iter().for_each(|event| assert_eq!(self.hook(event, json!({})), ""));
        self.hook("SessionStart", json!({ "source": "compact" }))
    }
}

/// What a hook in `shop` tells the model.
pub(crate) fn hook(home: &TestHome, harness: &str, session: &str, event: &str, mut payload: Value) -> String {
    (payload["session_id"], payload["cwd"]) = (session.into(), json!(home.path("shop")));
    let answer = home.terret_with_input(&["hook", harness, event], payload.to_string()).success().json();
    answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().to_owned()
}

/// A home whose working directory is `shop`.
pub(crate) fn shop() -> TestHome {
    let mut home = crate::home();
    home.enter("shop");
    home
}

/// The active items of the task that `terret task show` picks, as `number kind standing: text`.
pub(crate) fn ledger(home: &TestHome, flags: &[&str]) -> Vec<String> {
    let line = |item: &Value| {
        let standing = if item["verified"] == true { "verified" } else { "candidate" };
        format!("{} {} {standing}: {}", item["number"], text(&item["kind"]), text(&item["text"]))
    };
    items(&home.json(&[&["task", "show"], flags].concat())["items"]).iter().map(line).collect()
}

pub(crate) fn ledger_file(home: &TestHome) -> rusqlite::Connection {
    rusqlite::Connection::open(home.path(&format!("{}/default/ledger.db", home.data()))).unwrap()
}

/// Text with today's date made stable.
pub(crate) fn dateless(text: &str) -> String {
    let is_date = |word: &str| word.parse::<jiff::civil::Date>().is_ok();
    let dates = text
        .split(|c: char| !c.is_ascii_digit() && c != '-')
        .filter(|word| word.len() == 10 && is_date(word));
    dates.fold(text.to_owned(), |text, date| text.replace(date, "[DATE]"))
}

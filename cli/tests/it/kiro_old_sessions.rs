//! The rules of Kiro's engine V1 and its 0.x editor that the samples do not exercise.
#![cfg(target_os = "linux")]

use serde_json::{Value, json};
use terret_fixtures::TestHome;

use crate::kiro_sessions::v2_turn;
use crate::{each, export, home, outline};

const EDITOR: &str = ".config/Kiro/User/globalStorage/kiro.kiroagent";
const SESSION: &str =
    "workspace-sessions/L2hvbWUvZGV2L3Byb2plY3RzL2Nob2ly/0219e2f7-0fd9-4271-8097-b6a19a33046c.json";
const FIRST_LOG: &str =
    "03964c58c5411535360a59c659ea3df1/414d1636299d2b9e4ce7e17fb11f63e9/aab3208e2ab17815f70d58e4b02e4ab5";

struct Database(rusqlite::Connection);

impl Database {
    fn new(home: &TestHome) -> Self {
        let database =
            rusqlite::Connection::open(home.write(".local/share/kiro-cli/data.sqlite3", "")).unwrap();
        let schema = "PRAGMA synchronous = OFF;
            CREATE TABLE auth_kv AS SELECT 'token' AS key, 'LOGIN-TOKEN' AS value;
            CREATE TABLE conversations_v2 (key, conversation_id, value, created_at, updated_at, PRIMARY KEY (key, conversation_id))";
        database.execute_batch(schema).unwrap();
        Self(database)
    }

    fn put(&self, folder: &str, id: &str, updated_at: i64, history: &[Value]) {
        let row = (folder, id, json!({ "history": history }).to_string(), updated_at);
        self.0.execute("INSERT OR REPLACE INTO conversations_v2 VALUES (?, ?, ?, 1000, ?)", row).unwrap();
    }
}

/// An entry as the oldest builds wrote it, whose report is also the reply's id.
fn pair(content: Value, report: &str) -> Value {
    json!([{ "content": content }, { "Response": { "message_id": report, "content": report } }])
}

fn exchange(prompt: &str, report: &str) -> Value {
    pair(json!({ "Prompt": { "prompt": prompt } }), report)
}

#[test]
fn the_newest_row_of_a_v1_session_counts_and_a_newer_store_before_that() {
    let home = home();
    let database = Database::new(&home);
    database.put("/new", "a", 2, &[exchange("new", "kept")]);
    database.put("/old", "a", 1, &[exchange("old", "lost")]);
    database.put("/old", "b", 1, &[exchange("old", "lost")]);
    home.write(".kiro/sessions/cli/b.jsonl", v2_turn("moved on", "kept"));
    database
        .0
        .execute_batch(
            "CREATE TABLE conversations (key, value); INSERT INTO conversations VALUES ('/x', '{broken')",
        )
        .unwrap();
    let older = json!({ "conversation_id": "a", "history": [exchange("oldest", "lost")] }).to_string();
    database.0.execute("INSERT INTO conversations VALUES ('/oldest', ?)", [older]).unwrap();

    assert_eq!(outline(&home), [["1 new → kept"], ["1 moved on → kept"]]);
    assert_eq!(export(&home)[0]["cwd"], "/new");
    let index = home.json(&["history", "index"]);
    assert_eq!((each(&index["skipped"], "reason").len(), &index["bytesRead"]), (1, &json!(0)));
    assert_eq!(home.files_holding(home.data(), "LOGIN-TOKEN"), [""; 0]);
}

#[test]
fn a_v1_compaction_takes_nothing_back_and_its_own_words_open_no_turn() {
    let home = home();
    let database = Database::new(&home);
    let cancelled =
        |prompt: Value, report| pair(json!({ "CancelledToolUses": { "prompt": prompt } }), report);
    database.put("/src", "a", 1, &[exchange("continue", "a"), exchange("continue", "b")]);
    home.json(&["history", "index"]);
    let compacted = [
        pair(json!({ "ToolUseResults": {} }), "belongs to no turn"),
        exchange("continue", "b"),
        exchange("continue", "c"),
        cancelled(Value::Null, "d"),
        cancelled("I deny this tool request. Ask why".into(), "Why not?"),
        exchange("slow", "Response timed out - too long"),
    ];
    database.put("/src", "a", 2, &compacted);
    assert_eq!(
        outline(&home),
        [["1 continue → a", "2 continue → b", "3 continue → Why not?", "4 slow →  (unfinished)"]]
    );
}

fn editor_turns(home: &TestHome) -> Vec<String> {
    outline(home).remove(0)
}

#[test]
fn the_editors_report_needs_a_log_that_succeeded_and_outlives_it() {
    let home = home();
    home.add_recorded("kiro");
    let (log, session) = (format!("{EDITOR}/{FIRST_LOG}"), format!("{EDITOR}/{SESSION}"));
    let finished = home.read(&log);
    home.write(&log, finished.replace("succeed", "running"));
    assert_eq!(editor_turns(&home)[0], "1 Sort the repertoire by composer →  (unfinished)");
    home.write(&log, finished);
    let first = "1 Sort the repertoire by composer → Sorted 64 pieces by composer.";
    assert_eq!(editor_turns(&home)[0], first);
    assert_eq!(each(&export(&home)[0]["turns"], "at"), [&json!("2026-03-02T08:00:00Z"), &Value::Null]);

    std::fs::remove_file(home.path(&log)).unwrap();
    let mut changed: Value = serde_json::from_str(&home.read(&session)).unwrap();
    changed["history"][2]["message"]["content"] = "Add keys".into();
    changed["history"][3]["message"]["content"] = "Added, without a log.".into();
    home.write(&session, changed.to_string());
    let expected = [first, "2 Add durations →  (unfinished) (rewound)", "3 Add keys → Added, without a log."];
    assert_eq!(editor_turns(&home), expected);
}

#[test]
fn the_editor_is_read_on_a_remote_host_too() {
    let home = home();
    let history = json!([{ "message": { "role": "user", "content": "q" } }, { "message": { "role": "assistant", "content": "a" } }]);
    let storage = ".kiro-server/data/User/globalStorage/kiro.kiroagent";
    home.write(&format!("{storage}/workspace-sessions/x/a.json"), json!({ "history": history }).to_string());
    home.write(
        &format!("{storage}/0123/old.chat"),
        json!({ "chat": [{ "role": "human", "content": "rules" }] }).to_string(),
    );
    assert_eq!(outline(&home), [["1 q → a"]]);
}

//! The rules of the Cursor editor's database that its samples do not exercise.

use serde_json::{Value, json};
use terret_fixtures::TestHome;

use crate::cursor_sessions::{query, reply, transcript};
use crate::{each, export, home, outline};

const FOLDER: &str = if cfg!(target_os = "macos") { "Library/Application Support" } else { ".config" };

struct Editor(rusqlite::Connection);

impl Editor {
    fn open(home: &TestHome) -> Self {
        let file = home.write(&format!("{FOLDER}/Cursor/User/globalStorage/state.vscdb"), "");
        let database = rusqlite::Connection::open(file).unwrap();
        let schema = "PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL;
            CREATE TABLE cursorDiskKV (key TEXT UNIQUE, value BLOB);
            CREATE TABLE ItemTable AS SELECT 'cursorAuth/accessToken' AS key, 'LOGIN-TOKEN' AS value";
        database.execute_batch(schema).unwrap();
        Self(database)
    }

    /// Rewrites a row in place.
    fn put(&self, key: &str, value: impl ToString) {
        let sql = "INSERT INTO cursorDiskKV VALUES (?1, ?2) ON CONFLICT DO UPDATE SET value = ?2";
        self.0.execute(sql, (key, value.to_string().into_bytes())).unwrap();
    }

    /// A bubble's `grouping` goes into its header as well, and one that is `null` gets no row.
    fn conversation(&self, id: &str, mut head: Value, bubbles: &[Value]) {
        let header = |(index, bubble): (usize, &Value)| {
            if !bubble.is_null() {
                self.put(&format!("bubbleId:{id}:{index}"), bubble);
            }
            json!({ "bubbleId": index.to_string(), "type": bubble["type"], "grouping": bubble["grouping"] })
        };
        head["fullConversationHeadersOnly"] = bubbles.iter().enumerate().map(header).collect();
        self.put(&format!("composerData:{id}"), head);
    }
}

fn asks(text: &str) -> Value {
    json!({ "type": 1, "text": text })
}

fn says(text: &str) -> Value {
    json!({ "type": 2, "text": text })
}

#[test]
fn simulated_prompts_failures_and_damage_are_passed_over() {
    let home = home();
    let editor = Editor::open(&home);
    let bubbles = [
        json!({ "type": 1, "text": "", "rawText": "<b>raw</b>" }),
        says("First"),
        json!({ "type": 1, "text": "Simulated", "grouping": { "isSimulatedMsg": true } }),
        Value::Null,
        says("Second"),
        json!({ "type": 2, "text": "", "toolFormerData": { "additionalData": {} } }),
        asks("fails"),
        says("to be damaged"),
        json!({ "type": 2, "text": "Sorry", "errorDetails": {} }),
    ];
    editor.conversation("a", json!({}), &bubbles);
    editor.put("bubbleId:a:7", "{\"type\":");
    editor.put("composerData:b", "{broken");
    assert_eq!(outline(&home), [["1 <b>raw</b> → Second", "2 fails →  (unfinished)"]]);
    assert_eq!(each(&home.json(&["history", "index"])["skipped"], "reason").len(), 2);
    assert_eq!(home.files_holding(home.data(), "LOGIN-TOKEN"), [""; 0]);
}

#[test]
fn the_answer_to_a_damaged_prompt_is_not_the_turn_befores() {
    let home = home();
    let editor = Editor::open(&home);
    editor.conversation(
        "a",
        json!({}),
        &[asks("one"), says("a"), asks("two"), says("b"), asks("three"), says("c")],
    );
    editor.put("bubbleId:a:2", "{\"type\":");
    assert_eq!(outline(&home), [["1 one → a", "2 three → c"]]);
}

#[test]
fn an_old_conversation_that_goes_on_is_noticed() {
    let home = home();
    let editor = Editor::open(&home);
    let others =
        |ids: std::ops::Range<u8>| ids.for_each(|id| editor.conversation(&format!("b{id}"), json!({}), &[]));
    editor.conversation("a", json!({}), &[asks("one"), says("a")]);
    others(0..10);
    assert_eq!(outline(&home), [["1 one → a"]]);
    editor.conversation("a", json!({}), &[asks("one"), says("a"), asks("two"), says("Do")]);
    assert_eq!(outline(&home)[0][1], "2 two → Do");
    editor.put("bubbleId:a:3", says("Done"));
    others(10..20);
    assert_eq!(outline(&home)[0][1], "2 two → Done");
}

#[test]
fn a_run_is_unfinished_until_the_editor_says_otherwise() {
    let home = home();
    let editor = Editor::open(&home);
    for running in [
        json!({ "status": "generating" }),
        json!({ "generatingBubbleIds": ["1"] }),
        json!({ "unfinishedRunAt": 1 }),
    ] {
        editor.conversation("a", running, &[asks("go"), says("Do")]);
        assert_eq!(outline(&home), [["1 go →  (unfinished)"]]);
    }
    editor.conversation(
        "a",
        json!({ "status": "completed", "unfinishedRunAt": null }),
        &[asks("go"), says("Do")],
    );
    assert_eq!(outline(&home), [["1 go → Do"]]);
    editor.put("bubbleId:a:1", says("Done"));
    assert_eq!(outline(&home), [["1 go → Done"]]);
}

#[test]
fn only_a_changed_conversation_is_read_again_and_an_edit_takes_a_turn_back() {
    let home = home();
    let editor = Editor::open(&home);
    editor.conversation("a", json!({}), &[asks("one"), says("a"), asks("tow"), says("b")]);
    editor.conversation("b", json!({}), &[asks("long"), says(&"word ".repeat(1000))]);
    home.json(&["history", "index"]);
    editor.put("agentKv:blob:1", "unrelated");
    assert_eq!(home.json(&["history", "index"])["bytesRead"], 0);
    editor.conversation("a", json!({}), &[asks("one"), says("a"), asks("two, fixed"), says("c")]);
    assert!(home.json(&["history", "index"])["bytesRead"].as_u64().unwrap() < 1000);
    assert_eq!(outline(&home)[0], ["1 one → a", "2 tow → b (rewound)", "3 two, fixed → c"]);
}

#[test]
fn each_mark_of_a_sub_agent_drops_it_from_all_stores() {
    let home = home();
    let editor = Editor::open(&home);
    editor.conversation(
        "parent",
        json!({ "subComposerIds": ["a"], "subagentComposerIds": ["b"] }),
        &[asks("mine")],
    );
    editor.conversation("a", json!({}), &[asks("task")]);
    transcript(&home, "shop", "b", &[query("task"), reply("ok")]);
    editor.conversation("c", json!({}), &[asks("task")]);
    editor
        .0
        .execute_batch("CREATE TABLE composerHeaders AS SELECT 'c' AS composerId, 1 AS isSubagent")
        .unwrap();
    assert_eq!(outline(&home), [["1 mine →  (unfinished)"]]);
}

#[test]
fn the_folder_comes_from_a_bubble_where_the_conversation_has_none_here() {
    let home = home();
    let editor = Editor::open(&home);
    let bubble = |folder: &str, uri: &str| {
        [json!({ "type": 1, "text": "q", "workspaceProjectDir": folder, "workspaceUris": [uri] })]
    };
    editor.conversation("a", json!({}), &bubble("/src/shop", ""));
    editor.conversation("b", json!({}), &bubble("/u/.cursor/projects/src-my-shop", "file:///src/my%20shop"));
    let remote =
        json!({ "workspaceIdentifier": { "uri": { "scheme": "vscode-remote", "fsPath": "/src/shop" } } });
    editor.conversation("c", remote, &bubble("/src/shop", "vscode-remote://box/src/shop"));
    assert_eq!(each(&export(&home).into(), "cwd"), ["/src/shop", "/src/my shop", ""]);
}

#[test]
fn a_turn_has_its_times_model_tools_and_answers() {
    let home = home();
    let tool = |name: &str, field: &str, arguments: Value, result: Value| json!({ "type": 2, "toolFormerData": { "name": name, field: arguments.to_string(), "result": result.to_string() } });
    let questions = json!({ "questions": [{ "id": "db", "prompt": "Which?", "options": [{ "id": "pg", "label": "Postgres" }] }] });
    let bubbles = [
        json!({ "type": 1, "text": "go", "timestamp": 1_738_400_000_000_i64, "modelInfo": { "modelName": "m1" } }),
        tool(
            "run_terminal_cmd",
            "rawArgs",
            json!({ "command": "make" }),
            json!({ "exitCode": 1, "output": "cc a.c\nfatal: no rule" }),
        ),
        tool("edit_file_v2", "params", json!({ "relativeWorkspacePath": "db.rs" }), json!({})),
        tool("read_file", "params", json!({ "targetFile": "/etc/hosts" }), json!({})),
        tool(
            "ask_question",
            "params",
            questions,
            json!({ "answers": [{ "questionId": "db", "selectedOptionIds": ["pg"] }] }),
        ),
        json!({ "type": 2, "text": "Done", "createdAt": "2025-02-01T09:00:00.000Z", "tokenCount": { "inputTokens": 7, "outputTokens": 3 } }),
    ];
    Editor::open(&home).conversation(
        "a",
        json!({ "name": "Storage", "workspaceIdentifier": { "uri": { "fsPath": "/src" } } }),
        &bubbles,
    );
    let session = &export(&home)[0];
    assert_eq!(session["title"], "Storage");
    let expected = json!({
        "turn": 1, "key": "d40e0aae40ba7f30ebcca407ae5c40b9", "at": "2025-02-01T08:53:20Z", "user": "go", "assistant": "Done", "complete": true,
        "reportedAt": "2025-02-01T09:00:00Z", "model": "m1", "branch": null,
        "answers": [{ "question": "Which?", "answer": "Postgres" }],
        "files": [{ "path": "/src/db.rs", "changed": true }, { "path": "/etc/hosts", "changed": false }],
        "commands": [{ "command": "make", "exitCode": 1, "error": "fatal: no rule" }],
        "tokens": { "input": 7, "cachedInput": 0, "output": 3 },
    });
    assert_eq!(session["turns"][0], expected);
}

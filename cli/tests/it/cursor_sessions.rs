//! The rules of Cursor's transcripts and CLI chats that its samples do not exercise.

use serde_json::{Value, json};
use terret_fixtures::TestHome;

use crate::{each, export, home, outline};

pub(crate) fn user(text: &str) -> Value {
    json!({ "role": "user", "message": { "content": [{ "type": "text", "text": text }] } })
}

pub(crate) fn query(text: &str) -> Value {
    user(&format!("<user_query>\n{text}\n</user_query>"))
}

pub(crate) fn reply(text: &str) -> Value {
    json!({ "role": "assistant", "message": { "content": text } })
}

fn call(name: &str, input: Value) -> Value {
    json!({ "role": "assistant", "message": { "content": [{ "type": "tool_use", "name": name, "input": input }] } })
}

/// Writes the transcript of a session in the project with this name.
pub(crate) fn transcript(home: &TestHome, project: &str, id: &str, records: &[Value]) {
    let lines: String = records.iter().map(|record| format!("{record}\n")).collect();
    home.write(&format!(".cursor/projects/{project}/agent-transcripts/{id}/{id}.jsonl"), lines);
}

/// Writes a CLI chat, and returns its database. A message that is `null` has no row.
fn chat(
    home: &TestHome,
    folder: &str,
    head: Value,
    workspace: &str,
    messages: &[Value],
) -> rusqlite::Connection {
    let _ = std::fs::remove_dir_all(home.path(folder));
    let database = rusqlite::Connection::open(home.write(&format!("{folder}/store.db"), "")).unwrap();
    let tables =
        "CREATE TABLE blobs (id TEXT PRIMARY KEY, data BLOB); CREATE TABLE meta (key TEXT, value TEXT)";
    database
        .execute_batch(&format!("PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL; {tables}"))
        .unwrap();
    let mut root = [&[9 << 3 | 2, workspace.len() as u8], workspace.as_bytes()].concat();
    for (id, message) in (1_u8..).zip(messages) {
        root.extend([&[1 << 3 | 2, 32][..], &[id; 32]].concat());
        let row = (format!("{id:02x}").repeat(32), message.to_string().into_bytes());
        database.execute("INSERT INTO blobs SELECT ?1, ?2 WHERE CAST(?2 AS TEXT) != 'null'", row).unwrap();
    }
    database.execute("INSERT INTO blobs VALUES ('root', ?)", [root]).unwrap();
    let sql = "INSERT INTO meta VALUES ('0', hex(json_set(?, '$.latestRootBlobId', 'root')))";
    database.execute(sql, [head.to_string()]).unwrap();
    database
}

fn exchange(asked: &str, answered: &str) -> [Value; 2] {
    [json!({ "role": "user", "content": asked }), json!({ "role": "assistant", "content": answered })]
}

#[test]
fn only_what_was_typed_is_the_users() {
    let home = home();
    let attached = "<attached_files n=\"1\"><user_query>in a file</user_query></attached_files>";
    let records = [
        json!({ "type": "metadata" }),
        user("<user_info>linux</user_info>\n<new_kind_of_block>x</new_kind_of_block>"),
        user(&format!(
            "[Image]\n[File: a.txt]{attached}\n<user_query>What is </user_query>?</user_query><rules>r</rules>"
        )),
        reply("A tag"),
        user("<b> never closes"),
        reply("Right"),
        query("Perform any necessary follow-up actions now"),
        query("Execute the selected diff-tab"),
        query("You are the forked subagent"),
        query("The plan\nImplement the plan as specified, please"),
        reply("Built"),
    ];
    transcript(&home, "shop", "a", &records);
    transcript(&home, "shop", "b", &[query("Briefly inform the user about the task result"), reply("Done")]);
    assert_eq!(outline(&home), [["1 What is </user_query>? → A tag", "2 <b> never closes → Built"]]);
}

#[test]
fn the_report_is_that_of_the_last_finished_segment() {
    let home = home();
    let (nudge, failed) = (
        query("Perform any necessary follow-up actions"),
        json!({ "type": "turn_ended", "status": "error" }),
    );
    let records = [
        vec![query("go"), reply("First"), nudge, reply("Half a sen"), failed],
        vec![query("go"), reply("Says [REDACTED]\n\n[REDACTED]\n[REDACTED]"), reply("[REDACTED]")],
        vec![query("go"), reply("Looking"), call("Write", json!("not an object"))],
    ];
    transcript(&home, "shop", "a", &records.concat());
    assert_eq!(outline(&home), [["1 go → First", "2 go → Says [REDACTED]", "3 go →  (unfinished)"]]);
}

#[test]
fn a_rewritten_transcript_takes_back_only_what_it_lacks() {
    let home = home();
    let ended = json!({ "type": "turn_ended", "status": "success" });
    transcript(&home, "shop", "a", &[query("one"), reply("a"), ended.clone(), query("two"), reply("b")]);
    home.json(&["history", "index"]);
    assert_eq!(home.json(&["history", "index"])["bytesRead"], 0);
    transcript(&home, "shop", "a", &[query("one"), reply("a"), query("three"), reply("c"), ended]);
    home.append(".cursor/projects/shop/agent-transcripts/a/a.jsonl", query("no line end").to_string());
    assert_eq!(
        outline(&home),
        [["1 one → a", "2 two → b (rewound)", "3 three → c", "4 no line end →  (unfinished)"]]
    );
}

#[test]
fn a_turn_keeps_its_number_and_its_best_form_as_stores_come_and_go() {
    let home = home();
    let mut records = vec![query("one"), reply("Answer\n\nreasoning")];
    transcript(&home, "shop", "a", &records);
    home.json(&["history", "index"]);
    drop(chat(&home, ".cursor/chats/0/a", json!({}), "", &exchange("one", "Answer")));
    assert_eq!(outline(&home), [["1 one → Answer"]]);
    std::fs::remove_dir_all(home.path(".cursor/chats")).unwrap();
    records.extend([query("two"), reply("b")]);
    transcript(&home, "shop", "a", &records);
    assert_eq!(outline(&home), [["1 one → Answer", "2 two → b"]]);
}

#[test]
fn an_empty_or_damaged_chat_leaves_the_transcript() {
    let home = home();
    for id in ["a", "b"] {
        transcript(&home, "shop", id, &[query("one"), reply(id)]);
    }
    drop(chat(&home, ".cursor/chats/0/a", json!({}), "", &[]));
    home.write(".cursor/chats/0/b/store.db", "not a database, and long enough to look like one");
    assert_eq!(outline(&home), [["1 one → a"], ["1 one → b"]]);
    assert_eq!(each(&home.json(&["history", "index"])["skipped"], "path").len(), 1);
}

#[test]
fn a_sub_agent_in_one_store_is_dropped_from_all() {
    let home = home();
    for id in ["parent", "marked-in-chat", "child"] {
        transcript(&home, "shop", id, &[query(id), reply("ok")]);
    }
    home.write(
        ".cursor/projects/shop/agent-transcripts/parent/subagents/child.jsonl",
        query("child").to_string(),
    );
    chat(&home, ".cursor/chats/0/marked-in-chat", json!({ "subagentInfo": {} }), "", &exchange("task", "ok"));
    assert_eq!(outline(&home), [["1 parent → ok"]]);
}

#[test]
fn a_transcripts_folder_is_the_one_known_folder_that_fits_its_name() {
    let home = home();
    for (id, uri) in [("1", "file:///src/my%20shop"), ("2", "file:///src/a_b"), ("3", "file:///src/a/b")] {
        chat(&home, &format!(".cursor/chats/{id}/{id}"), json!({}), uri, &exchange("q", "a"));
    }
    transcript(&home, "src-my-shop", "4", &[query("q")]);
    transcript(&home, "src-a-b", "5", &[query("q")]);
    assert_eq!(
        each(&export(&home).into(), "cwd"),
        ["/src/my shop", "/src/a_b", "/src/a/b", "/src/my shop", ""]
    );
}

#[test]
fn an_open_chat_gives_its_time_commands_files_and_answers() {
    let home = home();
    let options = json!([{ "id": "pg", "label": "Postgres" }, { "id": "no", "label": "SQLite" }]);
    let questions = json!({ "questions": [
        { "id": "db", "prompt": "Which database?", "options": options },
        { "id": "port", "prompt": "Which port?" },
        { "id": "name", "prompt": "Which name?" },
    ] });
    let answers = "User questions responses:\nQuestion db: Selected option(s) pg, freeform: version 17\n\
                   Question port: 5433\nQuestion name: No answer provided";
    let tool = |id, name, args, result| {
        [
            json!({ "role": "assistant", "content": [{ "type": "tool-call", "toolCallId": id, "toolName": name, "args": args }] }),
            json!({ "role": "tool", "content": [{ "type": "tool-result", "toolCallId": id, "result": result }] }),
        ]
    };
    let [asked, answered] = exchange(
        "<timestamp>Monday, Nov 23, 2026, 8:51 PM (UTC+5:30)</timestamp><user_query>go</user_query>",
        "Done",
    );
    let messages = [
        [asked, Value::Null],
        tool("1", "Shell", json!({ "command": "make" }), "Exit code: 2\nfailed"),
        tool("2", "StrReplace", json!({ "path": "db.rs" }), "ok"),
        tool("3", "AskQuestion", questions, answers),
        [json!("a damaged message"), answered],
    ];
    // While it is open, all of it lies in the log beside the database.
    let _open = chat(
        &home,
        ".cursor/chats/0/a",
        json!({ "blobEncryptionKey": "SECRET-KEY" }),
        "file:///src",
        &messages.concat(),
    );
    let turn = &export(&home)[0]["turns"][0];
    assert_eq!([&turn["at"], &turn["assistant"]], ["2026-11-23T15:21:00Z", "Done"]);
    assert_eq!(turn["commands"], json!([{ "command": "make", "exitCode": 2, "error": "failed" }]));
    assert_eq!(turn["files"], json!([{ "path": "/src/db.rs", "changed": true }]));
    assert_eq!(each(&turn["answers"], "answer"), ["Postgres, version 17", "5433"]);
    assert_eq!(home.files_holding(home.data(), "SECRET-KEY"), [""; 0]);
}

#[test]
fn moved_folders_are_read() {
    let mut home = home();
    home.set("CURSOR_CONFIG_DIR", home.path("config"));
    home.set("CURSOR_DATA_DIR", home.path("data"));
    chat(&home, "config/chats/0/a", json!({}), "", &exchange("moved", "ok"));
    chat(&home, ".config/cursor/chats/0/b", json!({}), "", &exchange("under XDG", "ok"));
    home.write(
        "data/projects/shop/agent-transcripts/c.txt",
        "user:\r\n<user_query>old</user_query>\r\n\r\nassistant:\r\nok",
    );
    assert_eq!(outline(&home), [["1 moved → ok"], ["1 under XDG → ok"], ["1 old → ok"]]);
}

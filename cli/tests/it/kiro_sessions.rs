//! The rules of Kiro's engines V3 and V2 that its samples do not exercise.

use serde_json::{Value, json};
use terret_fixtures::TestHome;

use crate::{each, export, home, outline};

pub(crate) const V3_LOG: &str = ".kiro/sessions/0123456789abcdef/sess_a/messages.jsonl";

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

fn row(id: &str, kind: &str, mut payload: Value) -> Value {
    payload["type"] = kind.into();
    json!({ "id": id, "timestamp": "2026-11-25T14:00:00.000Z", "payload": payload })
}

fn said(text: &str) -> Value {
    row("said", "assistant", json!({ "content": text }))
}

fn ended(reason: &str) -> Value {
    row("end", "turn_end", json!({ "stopReason": reason }))
}

/// A finished turn, whose prompt is also its row's id.
pub(crate) fn v3_turn(prompt: &str, report: &str) -> String {
    let start = row("start", "turn_start", json!({}));
    lines(&[row(prompt, "user", json!({ "content": prompt })), start, said(report), ended("end_turn")])
}

fn revert(id: &str) -> String {
    lines(&[row("t", "tombstone", json!({ "kind": "checkpoint_revert", "effectiveFromMessageId": id }))])
}

fn message(kind: &str, id: &str, texts: &[&str]) -> Value {
    let content: Value = texts.iter().map(|text| json!({ "kind": "text", "data": text })).collect();
    json!({ "version": "v1", "kind": kind, "data": { "message_id": id, "content": content } })
}

/// A finished turn, whose prompt and report are also their ids.
pub(crate) fn v2_turn(prompt: &str, report: &str) -> String {
    lines(&[message("Prompt", prompt, &[prompt]), message("AssistantMessage", report, &[report])])
}

fn v2_session(home: &TestHome, id: &str, sidecar: Value, log: &str) {
    home.write(&format!(".kiro/sessions/cli/{id}.json"), sidecar.to_string());
    home.write(&format!(".kiro/sessions/cli/{id}.jsonl"), log);
}

#[test]
fn v3_marks_its_own_prompts_and_what_the_user_saw() {
    let home = home();
    let user = |id, content: Value, marks: Value| {
        row(id, "user", json!({ "content": content, "_meta": { "kiro": marks } }))
    };
    let rows = [
        user("1", json!("The whole of a stored prompt"), json!({ "displayText": "@review" })),
        said("Started"),
        ended("end_turn"),
        user("2", json!("A task ended"), json!({ "notification": {} })),
        user("3", json!("[notification/info] done"), json!({})),
        said("Reviewed [STEERING steer-1: used a[0]] it"),
        row("p", "assistant", json!({ "content": "Printed", "operationType": "Print" })),
        ended("end_turn"),
        user(
            "4",
            json!([{ "type": "text", "text": "one" }, { "type": "image" }, { "type": "text", "text": "two" }]),
            json!({}),
        ),
        said("Partly"),
        ended("error"),
    ];
    home.write(V3_LOG, lines(&rows));
    assert_eq!(outline(&home), [["1 @review → Reviewed  it", "2 one\ntwo →  (unfinished)"]]);
    assert_eq!([&export(&home)[0]["nativeId"], &export(&home)[0]["cwd"]], ["sess_a", ""]);
}

#[test]
fn v3_is_read_from_its_last_turn_which_can_start_again() {
    let home = home();
    home.write(V3_LOG, v3_turn("one", &"word ".repeat(1000)) + &v3_turn("two", "b"));
    home.json(&["history", "index"]);
    home.append(V3_LOG, lines(&[row("s", "turn_start", json!({}))]));
    assert!(home.json(&["history", "index"])["bytesRead"].as_u64().unwrap() < 1000);
    assert_eq!(outline(&home)[0][1], "2 two →  (unfinished)");

    let call = row(
        "c",
        "tool_call",
        json!({ "toolCallId": "c", "toolName": "execute_pwsh", "args": { "command": "make" } }),
    );
    let result =
        row("r", "tool_result", json!({ "toolCallId": "c", "content": "Exit Code: 0\nno\n\nExit Code: 2" }));
    let delete =
        row("d", "tool_call", json!({ "toolName": "delete_file", "args": { "targetFile": "/src/a" } }));
    home.append(V3_LOG, lines(&[call.clone(), call, result, delete, said("c"), ended("end_turn")]));
    let turn = &export(&home)[0]["turns"][1];
    assert_eq!([&turn["assistant"], &turn["at"]], ["c", "2026-11-25T14:00:00Z"]);
    assert_eq!(turn["commands"], json!([{ "command": "make", "exitCode": 2, "error": "Exit Code: 0\nno" }]));
    assert_eq!(turn["files"], json!([{ "path": "/src/a", "changed": true }]));
}

#[test]
fn a_v3_revert_takes_back_turns_that_were_read_before() {
    let home = home();
    home.write(
        V3_LOG,
        [v3_turn("one", "a"), v3_turn("two", "b"), v3_turn("three", "c"), revert("unknown")].concat(),
    );
    assert_eq!(outline(&home), [["1 one → a", "2 two → b", "3 three → c"]]);
    home.append(V3_LOG, [revert("two"), v3_turn("four", "d"), revert("three")].concat());
    assert_eq!(outline(&home), [["1 one → a", "2 two → b (rewound)", "3 three → c (rewound)", "4 four → d"]]);
    home.append(V3_LOG, revert("one"));
    assert_eq!(home.json(&["history", "index"])["turns"], 0);
}

#[test]
fn v3_is_also_looked_for_where_the_home_variable_is_ignored() {
    let mut home = home();
    home.set("KIRO_HOME", home.path("moved"));
    home.write(V3_LOG, v3_turn("one", "a"));
    home.write("moved/sessions/0/sess_b/messages.jsonl", v3_turn("one", "b"));
    home.write("moved/sessions/cli/sess_b.jsonl", v2_turn("a clash", "lost"));
    assert_eq!(outline(&home), [["1 one → a"], ["1 one → b"]]);
}

#[test]
fn v2_has_words_of_its_own_in_ordinary_messages() {
    let home = home();
    let envelope = "[LIVE STEERING - New message from user]\n<user_message id=\"s\">\nLate words\n</user_message>\nAcknowledge.";
    let nested =
        json!([{ "kind": "toolResult", "data": { "content": [{ "kind": "text", "data": envelope }] } }]);
    let log = [
        lines(&[
            message("Prompt", "1", &["first", "second"]),
            json!({ "kind": "ToolResults", "data": { "content": nested } }),
        ]),
        v2_turn("You took too long to respond - try again", "Done"),
        lines(&[json!({ "kind": "Clear" }), message("Prompt", "2", &[envelope])]),
        v2_turn("The user interrupted the tool execution", "Tool uses were interrupted, waiting"),
    ];
    home.write(".kiro/sessions/cli/a.jsonl", log.concat());
    assert_eq!(outline(&home), [["1 first\n\nsecond → Done", "2 Late words →  (unfinished)"]]);
    assert_eq!(each(&export(&home)[0]["turns"], "at"), [&Value::Null; 2]);
}

#[test]
fn a_v2_ending_counts_even_when_the_sidecar_brings_it_late() {
    let home = home();
    let log = v2_turn("one", "a") + &v2_turn("two", "b");
    v2_session(&home, "a", json!({}), &log);
    assert_eq!(outline(&home), [["1 one → a", "2 two → b"]]);
    let endings = json!([
        { "message_ids": ["a"], "end_reason": "ToolUseRejected" },
        { "message_ids": ["b"], "end_reason": "Error" },
        { "message_ids": ["two"], "end_reason": "UserTurnEnd", "end_timestamp": "2026-11-24T14:21:00Z" },
    ]);
    let sidecar = json!({ "session_state": { "conversation_metadata": { "user_turn_metadatas": endings } } });
    home.write(".kiro/sessions/cli/a.json", sidecar.to_string());
    assert_eq!(outline(&home), [["1 one →  (unfinished)", "2 two → b"]]);
    assert_eq!(export(&home)[0]["turns"][1]["reportedAt"], "2026-11-24T14:21:00Z");
}

#[test]
fn a_v2_fork_keeps_its_copies_only_without_its_parent() {
    let fork = json!({ "session_created_reason": "rewind", "parent_session_id": "a" });
    let (copy, own) = (v2_turn("one", "a"), v2_turn("other", "c"));
    let orphaned = home();
    v2_session(&orphaned, "b", fork.clone(), &(copy.clone() + &own));
    assert_eq!(outline(&orphaned), [["1 one → a", "2 other → c"]]);

    let home = home();
    v2_session(&home, "a", json!({}), &copy);
    home.json(&["history", "index"]);
    std::fs::remove_file(home.path(".kiro/sessions/cli/a.jsonl")).unwrap();
    v2_session(&home, "b", fork, &(copy + &own));
    assert_eq!(outline(&home), [["1 one → a"], ["1 other → c"]]);
    assert_eq!(export(&home)[1]["parentRef"], export(&home)[0]["sessionRef"]);
}

#[test]
fn a_v2_session_that_nobody_typed_in_is_headless() {
    let home = home();
    for (id, companion) in [("a", "history"), ("b", "lock"), ("c", "other")] {
        v2_session(&home, id, json!({}), &v2_turn(id, "ok"));
        home.write(&format!(".kiro/sessions/cli/{id}.{companion}"), "");
    }
    assert_eq!(each(&export(&home).into(), "headless"), [false, false, true]);
}

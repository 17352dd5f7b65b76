//! What is kept of the commands in a turn: the errors of failures, and the edits between them.

use serde_json::{Value, json};
use terret_fixtures::{ClaudeSession, CodexSession, TestHome};

use crate::{export, home, items};

const OUTPUT: &str = "PRINTED\nerror: cannot reach https://ana:hunter2hunter2@db.example\nPRINTED";

/// `make` fails, a file is changed, and `make` passes.
#[track_caller]
fn check(home: &TestHome) {
    let turn = &export(home)[0]["turns"][0];
    let [failed, passed] = items(&turn["commands"]) else { panic!("{turn}") };
    assert_eq!(failed["exitCode"], 2);
    assert!(failed["error"].as_str().unwrap().starts_with("error: cannot reach https://"), "{failed}");
    assert_eq!(*passed, json!({ "command": "make", "exitCode": 0, "changedBefore": ["/src/a.c"] }));
    for text in ["PRINTED", "hunter2"] {
        assert!(
            !turn.to_string().contains(text) && home.files_holding(home.data(), text).is_empty(),
            "{text}"
        );
    }
}

fn claude_fails(session: &mut ClaudeSession, id: &str, content: &str) {
    let call = json!({ "type": "tool_use", "id": id, "name": "Bash", "input": { "command": "make" } });
    let result = json!([{ "type": "tool_result", "tool_use_id": id, "is_error": true, "content": content }]);
    session.assistant(call, "tool_use").user(result, json!({}));
}

fn codex_calls(session: &mut CodexSession, name: &str, arguments: Value, output: &str) {
    let call =
        json!({ "type": "function_call", "name": name, "call_id": "c", "arguments": arguments.to_string() });
    session.line("response_item", call);
    session
        .line("response_item", json!({ "type": "function_call_output", "call_id": "c", "output": output }));
}

#[test]
fn claude_code_gives_them_in_order() {
    let home = home();
    let mut session = ClaudeSession::new(&home, 1, "shop");
    claude_fails(session.ask("build"), "1", &format!("Exit code 2\n{OUTPUT}"));
    session.tool("Edit", json!({ "file_path": "/src/a.c" }), "", json!({}));
    session.tool("Bash", json!({ "command": "make" }), OUTPUT, json!({})).report("Built");
    check(&home);
}

#[test]
fn a_failure_without_a_code_has_the_code_1_and_a_refusal_has_none() {
    let home = home();
    let mut session = ClaudeSession::new(&home, 1, "shop");
    claude_fails(session.ask("build"), "1", "Command timed out after 2m");
    claude_fails(&mut session, "2", "The user doesn't want to proceed with this tool use.");
    let expected = json!([
        { "command": "make", "exitCode": 1, "error": "Command timed out after 2m" },
        { "command": "make", "exitCode": null },
    ]);
    assert_eq!(export(&home)[0]["turns"][0]["commands"], expected);
}

#[test]
fn a_codex_goal_has_each_command_once() {
    let home = home();
    let run = |code: i32| json!({ "type": "CommandExecution", "command": "make", "exit_code": code, "aggregated_output": OUTPUT });
    let pursuit = json!({ "turn_attribution": { "turn_trigger": "goal" } });
    let mut session = CodexSession::new(&home, 1, "shop");
    session.event("thread_goal_updated", json!({ "goal": { "objective": "build" } }));
    session.task(pursuit.clone()).item(run(2));
    session.item(json!({ "type": "FileChange", "changes": { "/src/a.c": {} } })).report("Edited");
    session.task(pursuit).item(run(0)).report("Built");
    check(&home);
}

#[test]
fn old_codex_calls_give_them_too_and_a_refused_patch_changes_nothing() {
    let home = home();
    let patch = |path: &str| json!({ "input": format!("*** Update File: {path}") });
    let structured = json!({ "output": OUTPUT, "metadata": { "exit_code": 2 } }).to_string();
    for (number, failure) in [(2, structured), (1, format!("Process exited with code 2\nOutput:\n{OUTPUT}"))]
    {
        let mut session = CodexSession::new(&home, number, "shop");
        codex_calls(session.ask("build"), "exec_command", json!({ "cmd": "make" }), &failure);
        codex_calls(&mut session, "apply_patch", patch("/src/b.c"), "apply_patch verification failed: no");
        codex_calls(&mut session, "apply_patch", patch("/src/a.c"), "Success");
        codex_calls(
            &mut session,
            "exec_command",
            json!({ "cmd": "make" }),
            &format!("Exit code: 0\nOutput:\n{OUTPUT}"),
        );
        session.report("Built");
        check(&home);
    }
}

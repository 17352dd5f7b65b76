//! Cursor's hooks, which also feed history.

use serde_json::{Value, json};
use terret_fixtures::TestHome;

use crate::hooks::{RULE, SETTINGS, fire, hooked};
use crate::{export, outline, text};

const FILE: &str = ".cursor/hooks.json";
const SESSION: &str = "7e7cb681-4b74-4659-a098-fc80127569a5";

fn payload(home: &TestHome, turn: &str, more: Value) -> Value {
    let mut payload = json!({
        "conversation_id": SESSION, "session_id": SESSION, "generation_id": turn, "cursor_version": "2.4.7",
        "workspace_roots": [home.path("shop")], "user_email": "ana@example.com",
    });
    payload.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    payload
}

fn send(home: &TestHome, event: &str, turn: &str, more: Value) -> Value {
    fire(home, FILE, event, payload(home, turn, more)).json()
}

fn turn(home: &TestHome, id: &str, prompt: &str, reply: &str, status: &str) {
    assert_eq!(
        send(home, "beforeSubmitPrompt", id, json!({ "prompt": prompt })),
        json!({ "continue": true })
    );
    send(home, "afterAgentResponse", id, json!({ "text": "Let me look." }));
    send(home, "afterAgentResponse", id, json!({ "text": reply }));
    assert_eq!(send(home, "stop", id, json!({ "status": status })), json!({}));
}

fn write_transcript(home: &TestHome, turns: &[(&str, &str)]) {
    let line = |role: &str, text: &str| {
        format!("{}\n", json!({ "role": role, "message": { "content": [{ "type": "text", "text": text }] } }))
    };
    let lines = turns.iter().map(|(user, reply)| {
        line("user", &format!("<user_query>\n{user}\n</user_query>")) + &line("assistant", reply)
    });
    home.write(
        &format!(".cursor/projects/shop/agent-transcripts/{SESSION}/{SESSION}.jsonl"),
        lines.collect::<String>(),
    );
}

#[test]
fn the_start_brings_the_guidance_and_fires_once() {
    let home = hooked(&["cursor", "claude"]);
    insta::assert_snapshot!(home.stable(&home.read(FILE)));
    let start = payload(&home, "g", json!({ "cwd": home.path("shop") }));
    let answer = fire(&home, FILE, "sessionStart", &start).json();
    assert!(
        ["call `get_work_context`", RULE]
            .iter()
            .all(|words| text(&answer["additional_context"]).contains(words))
    );
    // Cursor runs Claude Code's hooks too.
    assert_eq!(fire(&home, SETTINGS, "SessionStart", &start).stdout, "{}");
}

#[test]
fn the_reminder_comes_with_the_first_event_after_a_compaction_that_can_carry_it() {
    let home = hooked(&["cursor"]);
    for event in ["postToolUse", "beforeSubmitPrompt"] {
        let has_reminder = |more: Value| send(&home, event, "g", more).to_string().contains(RULE);
        assert_eq!(send(&home, "preCompact", "g", json!({})), json!({}));
        assert_eq!(send(&home, "afterAgentResponse", "g", json!({ "text": "Going on." })), json!({}));
        assert!(!has_reminder(json!({ "prompt": "Look", "parent_agent_id": "a" })));
        assert!(has_reminder(json!({ "prompt": "Go on" })));
        assert!(!has_reminder(json!({ "prompt": "Go on" })));
    }
}

#[test]
fn turns_reach_history_masked_and_once_and_only_a_good_stop_completes_one() {
    let home = hooked(&["cursor"]);
    let converse = || {
        turn(
            &home,
            "g1",
            "Use DB_PASSWORD=plum-47-canary",
            "Set DB_PASSWORD=plum-47-canary for you.",
            "completed",
        );
        turn(&home, "g2", "continue", "Half done.", "aborted");
        turn(&home, "g3", "continue", "All done.", "completed");
    };
    converse();
    send(&home, "beforeSubmitPrompt", "g4", json!({ "prompt": "Ship it" }));
    send(&home, "afterAgentResponse", "g4", json!({ "text": "Shipped." }));
    send(&home, "beforeSubmitPrompt", "g5", json!({ "prompt": "Look around", "parent_agent_id": "a" }));
    let leaks =
        || ["plum-47-canary", "ana@example.com"].map(|secret| home.files_holding("", secret)).concat();
    assert_eq!(leaks(), [""; 0]);
    let before = outline(&home);
    assert_eq!(
        before[0][1..],
        ["2 continue →  (unfinished)", "3 continue → All done.", "4 Ship it →  (unfinished)"]
    );
    assert!(before[0][0].starts_with("1 Use DB_PASSWORD=") && before[0][0].ends_with("for you."));

    converse();
    assert_eq!(outline(&home), before);
    send(&home, "stop", "g4", json!({ "status": "completed" }));
    assert_eq!(outline(&home)[0][3], "4 Ship it → Shipped.");
    assert_eq!(export(&home)[0]["cwd"], json!(home.path("shop")));
    assert_eq!(leaks(), [""; 0]);
}

#[test]
fn turns_without_ids_of_their_own_stay_apart() {
    let home = hooked(&["cursor"]);
    send(&home, "beforeSubmitPrompt", SESSION, json!({ "prompt": "continue" }));
    turn(&home, SESSION, "continue", "One.", "completed");
    turn(&home, SESSION, "continue", "Two.", "completed");
    assert_eq!(outline(&home), [["1 continue → One.", "2 continue → Two."]]);
}

#[test]
fn a_session_seen_both_ways_counts_once_whichever_comes_first() {
    let turns = [("continue", "One."), ("continue", "Two.")];
    for is_transcript_first in [false, true] {
        let home = hooked(&["cursor"]);
        if is_transcript_first {
            write_transcript(&home, &turns);
            outline(&home);
        }
        turn(&home, "g1", "continue", "One, as the hook has it.", "completed");
        turn(&home, "g2", "continue", "Two.", "completed");
        outline(&home);
        write_transcript(&home, &turns);
        assert_eq!(outline(&home), [["1 continue → One.", "2 continue → Two."]]);

        turn(&home, "g3", "/review", "Fine.", "completed");
        write_transcript(&home, &[turns[0], turns[1], ("Review the changes", "Fine.")]);
        assert_eq!(outline(&home)[0][2..], ["3 /review → Fine. (rewound)", "4 Review the changes → Fine."]);
    }
}

#[test]
fn a_forgotten_session_leaves_nothing_and_stays_out() {
    let home = hooked(&["cursor"]);
    turn(&home, "g1", "About quince jelly", "The quince is ripe.", "completed");
    send(&home, "beforeSubmitPrompt", "g2", json!({ "prompt": "More quince" }));
    send(&home, "afterAgentResponse", "g2", json!({ "text": "A quince that is not reported yet." }));
    assert_ne!(home.files_holding("", "quince"), [""; 0]);
    home.json(&["history", "forget", SESSION, "--approved"]);
    assert_eq!(home.files_holding("", "quince"), [""; 0]);
    turn(&home, "g3", "Quince again", "Still quince.", "completed");
    assert!(export(&home).is_empty() && home.files_holding("", "quince").is_empty());
}

//! Codex's rules that its recorded sessions do not exercise.

use serde_json::json;
use terret_fixtures::CodexSession;

use crate::{export, home, outline};

#[test]
fn editor_context_init_and_automations_are_not_the_users_words() {
    let home = home();
    let mut session = CodexSession::new(&home, 1, "shop");
    session.turn("# Files mentioned by the user:\nIDE\n## My request for Codex:\nFix it", "Fixed");
    session.turn("What is ## My request for Codex: <environment_context>?", "A tag");
    session.turn("Generate a file named AGENTS.md that serves as a guide.", "Written");
    session.turn("<heartbeat>check the build</heartbeat>", "Green");
    session
        .task(json!({}))
        .event("user_message", json!({ "message": "rules", "kind": "user_instructions" }))
        .report("Noted");
    let expected = [
        "1 Fix it → Fixed",
        "2 What is ## My request for Codex: <environment_context>? → A tag",
        "3 /init → Written",
    ];
    assert_eq!(outline(&home), [expected]);
}

#[test]
fn a_review_is_no_turn_and_its_verdict_no_report() {
    let home = home();
    let mut session = CodexSession::new(&home, 1, "shop");
    session.turn("one", "a").item(json!({ "type": "EnteredReviewMode" })).ask("Review the changes");
    home.json(&["history", "index"]);
    session.item(json!({ "type": "ExitedReviewMode" })).report("Verdict").turn("two", "b");
    // Codex dies during this one.
    session.event("entered_review_mode", json!({})).ask("Review again").turn("three", "c");
    assert_eq!(outline(&home), [["1 one → a", "2 two → b", "3 three → c"]]);
}

#[test]
fn the_report_is_the_last_answer_that_is_no_aside() {
    let home = home();
    let done = json!({});
    let mut session = CodexSession::new(&home, 1, "shop");
    session.ask("async").message("real", json!({ "phase": "final_answer" }));
    session
        .message("note", json!({ "phase": "final_answer", "delivery": "async" }))
        .event("task_complete", done.clone());
    session.ask("preamble").message("let me look", json!({ "phase": null }));
    session
        .line("response_item", json!({ "type": "function_call", "name": "other" }))
        .event("task_complete", done.clone());
    session
        .ask("plan")
        .message("Here it is. ", json!({}))
        .item(json!({ "type": "Plan", "text": "1. Go\n" }))
        .event("task_complete", done);
    session
        .ask("steer")
        .message("early", json!({ "phase": "final_answer" }))
        .say("no, wait")
        .event("task_complete", json!({}));
    session.ask("crash").message("almost", json!({ "phase": "final_answer" })).turn("next", "fine");
    let expected = [
        "1 async → real",
        "2 preamble →  (unfinished)",
        "3 plan → Here it is.\n\n1. Go",
        "4 steer\n\nno, wait →  (unfinished)",
        "5 crash →  (unfinished)",
        "6 next → fine",
    ];
    assert_eq!(outline(&home), [expected]);
}

#[test]
fn a_goal_is_one_turn_however_many_tasks_work_on_it() {
    let home = home();
    let (goal, pursuit) = (
        json!({ "goal": { "objective": "Ship it", "createdAt": 1 } }),
        json!({ "turn_attribution": { "turn_trigger": "goal" } }),
    );
    let mut session = CodexSession::new(&home, 1, "shop");
    session.event("thread_goal_updated", goal.clone()).task(pursuit.clone()).report("Step one");
    session.turn("aside", "answered").event("thread_goal_updated", goal);
    assert_eq!(outline(&home), [["1 Ship it → Step one", "2 aside → answered"]]);
    session
        .task(pursuit.clone())
        .event("thread_goal_updated", json!({ "turnId": "t", "goal": { "objective": "The model's own" } }));
    session.report("Shipped");
    assert_eq!(outline(&home), [["1 Ship it → Shipped", "2 aside → answered"]]);
    session.task(pursuit).event("turn_aborted", json!({}));
    assert_eq!(outline(&home)[0][0], "1 Ship it → Shipped (unfinished)");
}

#[test]
fn answers_are_kept_with_their_questions() {
    let home = home();
    let questions = json!({ "questions": [{ "id": "db", "question": "Which store?" }] }).to_string();
    let mut session = CodexSession::new(&home, 1, "shop");
    session.ask("pick").line("response_item", json!({ "type": "function_call", "name": "request_user_input", "call_id": "c", "arguments": questions }));
    session.line("response_item", json!({ "type": "function_call_output", "call_id": "c", "output": r#"{"answers":{"db":{"answers":["Postgres"]}}}"# }));
    session.say(r#"<send_user_message_question_reply>[{"question":"Which port?","answer":"5433"}]</send_user_message_question_reply>"#);
    session.report("ok");
    assert_eq!(outline(&home), [["1 pick → ok"]]);
    let expected = json!([{ "question": "Which store?", "answer": "Postgres" }, { "question": "Which port?", "answer": "5433" }]);
    assert_eq!(export(&home)[0]["turns"][0]["answers"], expected);
}

#[test]
fn a_rollback_marks_turns_that_history_already_holds() {
    let home = home();
    let mut session = CodexSession::new(&home, 1, "shop");
    session.turn("one", "a").turn("two", "b").task(json!({})).event("task_complete", json!({}));
    home.json(&["history", "index"]);
    session.event("thread_rolled_back", json!({ "num_turns": 1 })).turn("three", "c");
    assert_eq!(outline(&home), [["1 one → a", "2 two → b (rewound)", "3 three → c"]]);
}

#[test]
fn a_revert_marks_the_dropped_turns_but_a_missing_file_does_not() {
    let home = home();
    let mut session = CodexSession::new(&home, 1, "shop");
    session.turn("one", "a").turn("two", "b");
    let lines = home.read(session.file());
    let numbered: String = lines
        .lines()
        .enumerate()
        .map(|(ordinal, line)| format!("{{\"ordinal\":{ordinal},{}\n", &line[1..]))
        .collect();
    home.write(session.file(), numbered);
    home.json(&["history", "index"]);

    let revert = |rollout: &str, base: serde_json::Value| {
        let meta = json!({ "type": "session_meta", "payload": { "id": session.id, "history_base": base } });
        home.write(&session.file().replace(".jsonl", &format!("_{rollout}.jsonl")), format!("{meta}\n"));
    };
    revert("r1", json!({ "thread_id": session.id, "end_ordinal_exclusive": 5 }));
    assert_eq!(outline(&home), [["1 one → a", "2 two → b (rewound)"]]);
    std::fs::remove_file(home.path(session.file())).unwrap();
    assert_eq!(outline(&home), [["1 one → a", "2 two → b (rewound)"]]);
    revert("r2", json!(null));
    assert_eq!(outline(&home), [["1 one → a (rewound)", "2 two → b (rewound)"]]);
}

#[test]
fn archiving_and_migrating_change_no_turn() {
    let home = home();
    let mut early = CodexSession::new(&home, 1, "shop");
    early.early_turn("continue", "a").early_turn("continue", "b");
    let expected = [["1 continue → a", "2 continue → b"]];
    assert_eq!(outline(&home), expected);

    let archived = format!(".codex/archived_sessions/{}", early.file().rsplit('/').next().unwrap());
    home.write(&archived, home.read(early.file()));
    assert_eq!(outline(&home), expected);

    let mut migrated = CodexSession::new(&home, 1, "shop");
    migrated.task(json!({ "turn_id": "rollout-2" })).say("continue").report("a");
    migrated.task(json!({ "turn_id": "rollout-4" })).say("continue").report("b");
    assert_eq!(outline(&home), expected);
}

#[test]
fn an_early_fork_drops_only_the_leading_turns_that_equal_its_parents() {
    for parent_comes_late in [false, true] {
        let home = home();
        let mut fork = CodexSession::with_meta(
            &home,
            2,
            "shop",
            json!({ "forked_from_id": "00000001-0000-7000-8000-000000000000" }),
        );
        fork.early_turn("one", "a").early_turn("two", "another answer").early_turn("one", "a");
        if parent_comes_late {
            assert_eq!(outline(&home)[0].len(), 3);
        }
        CodexSession::new(&home, 1, "shop").early_turn("one", "a").early_turn("two", "b");
        let own: Vec<String> = outline(&home)[1].iter().map(|turn| turn[2..].to_owned()).collect();
        assert_eq!(own, ["two → another answer", "one → a"]);
        fork.early_turn("next", "c");
        assert_eq!(outline(&home)[1].len(), 3, "a read from the cursor took a turn for a copy");
    }
}

#[test]
fn sub_agents_and_stray_files_are_no_sessions_and_scripts_are_marked() {
    let home = home();
    CodexSession::with_meta(&home, 1, "shop", json!({ "source": { "subagent": "review" } }))
        .turn("task", "done");
    CodexSession::with_meta(&home, 2, "shop", json!({ "source": { "internal": "memory" } }))
        .turn("task", "done");
    let mut script = CodexSession::with_meta(&home, 3, "shop", json!({ "source": "exec" }));
    home.write(
        &script.turn("scripted", "done").file().replace("03-0000", "04-0000").replace(".jsonl", ".tmp"),
        "junk\n",
    );
    assert_eq!(home.json(&["history", "index"])["skipped"], json!([]));
    assert_eq!(export(&home).iter().map(|session| &session["headless"]).collect::<Vec<_>>(), [true]);

    home.write(
        ".codex/session_index.jsonl",
        format!("{}\n", json!({ "id": script.id, "thread_name": "Renamed" })),
    );
    assert_eq!(export(&home)[0]["title"], "Renamed");
}

//! OpenCode's rules that its recorded sessions do not exercise.

use serde_json::json;

use crate::opencode_store::{DATA, Kind, Session, call, database, execute, migrated_at, second, text};
use crate::{each, export, home, outline};

const KINDS: [Kind; 3] = [Kind::Files, Kind::V1, Kind::V2];

#[test]
fn recorded_turns_carry_files_commands_model_and_tokens() {
    let home = home();
    home.add_recorded("opencode");
    let sessions = export(&home);
    let main =
        sessions.iter().find(|session| session["nativeId"] == "ses_d53747710ffeF4XoLJORpYSau7").unwrap();
    let turn = &main["turns"][0];
    assert_eq!(turn["files"], json!([{ "path": "/home/dev/app/hello.txt", "changed": true }]));
    assert_eq!(
        turn["commands"],
        json!([{
            "command": "echo TOOL_OUTPUT; exit 3", "exitCode": 3, "error": "TOOL_OUTPUT",
            "changedBefore": ["/home/dev/app/hello.txt"],
        }])
    );
    assert_eq!([&turn["model"], &turn["tokens"]["input"]], [&json!("m1"), &json!(400)]);
    assert_eq!(turn["at"], "2026-12-25T09:32:35.964Z");
}

#[test]
fn a_failed_command_keeps_its_errors_and_a_stopped_one_has_no_outcome() {
    let shell = |mut state: serde_json::Value| {
        state["input"] = json!({ "command": "make" });
        json!({ "type": "tool", "tool": "bash", "name": "shell", "state": state })
    };
    let calls = [
        shell(json!({ "status": "completed", "output": "no rule", "metadata": { "exit": 2 } })),
        shell(json!({ "status": "error", "error": { "message": "no such folder" } })),
        shell(json!({ "status": "error", "error": "Tool execution aborted" })),
    ];
    let expected = json!([
        { "command": "make", "exitCode": 2, "error": "no rule" },
        { "command": "make", "exitCode": 1, "error": "no such folder" },
        { "command": "make", "exitCode": null },
    ]);
    for kind in KINDS {
        let home = home();
        Session::new(&home, kind, "a", 0).ask("go").step("tool-calls", &calls);
        assert_eq!(export(&home)[0]["turns"][0]["commands"], expected);
    }
}

#[test]
fn text_typed_while_a_turn_runs_joins_it_and_text_after_a_crash_does_not() {
    for kind in KINDS {
        let home = home();
        let session = Session::new(&home, kind, "a", 0);
        session.ask("go").step("tool-calls", &[text("narration")]).ask("and test it").report("Both done");
        session.ask("again").step("tool-calls", &[]).at(60).turn("again", "Done");
        session
            .ask("crash")
            .message("assistant", json!({ "time": { "created": second(64) } }), &[])
            .ask("next");
        home.json(&["history", "index"]);
        session.report("Fine").ask("long").step("length", &[text("cut")]);
        let expected = [
            "1 go\n\nand test it → Both done",
            "2 again →  (unfinished)",
            "3 again → Done",
            "4 crash →  (unfinished)",
            "5 next → Fine",
            "6 long →  (unfinished)",
        ];
        assert_eq!(outline(&home), [expected]);
    }
}

#[test]
fn answers_to_questions_and_patched_files_are_kept() {
    for kind in KINDS {
        let home = home();
        let questions = json!({ "questions": [{ "question": "Which?" }, { "question": "Skipped?" }] });
        let patch =
            json!({ "patchText": "*** Begin Patch\n*** Update File: src/a.rs\n+*** Add File: not-this\n" });
        let calls = [
            call("question", questions, json!({ "answers": [["Postgres", "Redis"], []] })),
            call("apply_patch", patch, json!({})),
            call("read", json!({ "filePath": "/etc/motd" }), json!({})),
        ];
        Session::new(&home, kind, "a", 0).ask("Pick").step("tool-calls", &calls).report("Picked");
        let turn = &export(&home)[0]["turns"][0];
        assert_eq!(turn["answers"], json!([{ "question": "Which?", "answer": "Postgres, Redis" }]));
        let files = json!([{ "path": "/src/shop/src/a.rs", "changed": true }, { "path": "/etc/motd", "changed": false }]);
        assert_eq!(turn["files"], files);
    }
}

#[test]
fn version_1s_own_prompts_open_no_turn() {
    let home = home();
    let session = Session::new(&home, Kind::V1, "a", 0);
    session.ask("too long").message("assistant", json!({ "error": { "name": "ContextOverflowError" } }), &[]);
    session.message("user", json!({}), &[json!({ "type": "compaction", "auto": true, "overflow": true })]);
    session.message("assistant", json!({ "summary": true, "finish": "stop" }), &[text("summary")]);
    session
        .message("user", json!({}), &[text("too long"), text("[Attached image/png: a.png]")])
        .report("Fits now");
    session.message("user", json!({}), &[json!({ "type": "subtask", "prompt": "review" })]).report("Verdict");
    session.turn("too long", "Asked again");
    assert_eq!(outline(&home), [["1 too long → Fits now", "2 too long → Asked again"]]);
}

#[test]
fn version_2s_own_prompts_open_no_turn_and_a_goal_does() {
    let home = home();
    let session = Session::new(&home, Kind::V2, "a", 0);
    session
        .ask("too long")
        .message("compaction", json!({ "reason": "auto" }), &[])
        .turn("too long", "Fits now");
    session
        .message("synthetic", json!({ "text": "The following tool was executed by the user" }), &[])
        .step("", &[]);
    session
        .message("user", json!({ "text": "timer", "metadata": { "schedule": { "id": 1 } } }), &[])
        .report("Tick");
    let goal = json!({
        "text": "template\n<untrusted_objective>\nKeep p99 &lt; 5 ms\n</untrusted_objective>\ntemplate",
        "metadata": { "source": "goal", "goalID": "g" },
    });
    session
        .message("user", goal.clone(), &[])
        .report("Round one")
        .message("synthetic", goal, &[])
        .report("Met");
    assert_eq!(outline(&home), [["1 too long → Fits now", "2 Keep p99 < 5 ms → Met"]]);
}

#[test]
fn version_2s_report_is_continued_replaced_and_stored_apart() {
    let home = home();
    let session = Session::new(&home, Kind::V2, "a", 0);
    session.ask("long").step("length", &[text("Sta")]).step("length", &[text("rt, ")]).report("end");
    session.turn("build", "Started").message("idle", json!({}), &[]);
    assert_eq!(outline(&home), [["1 long → Start, end", "2 build → Started"]]);
    session.message("synthetic", json!({ "text": "the job ended" }), &[]).report("Built");
    session.at(20).ask("parts").step("stop", &[]);
    for (ordinal, words) in [(1, "second"), (0, "first")] {
        execute(&home, &format!("INSERT INTO session_part VALUES ('a-022', {ordinal}, '{}')", text(words)));
    }
    assert_eq!(outline(&home), [["1 long → Start, end", "2 build → Built", "3 parts → first\nsecond"]]);
}

#[test]
fn a_moved_session_keeps_its_first_folder() {
    let home = home();
    let session = Session::new(&home, Kind::V2, "a", 0);
    let changed = json!({ "finish": "stop", "snapshot": { "files": ["web/a.js"] } });
    session.ask("here").message("assistant", changed, &[]);
    let previous = json!({ "location": { "directory": "/src/old/web" }, "subpath": "web" });
    session.message(
        "location-switched",
        json!({ "location": { "directory": "/src/shop" }, "previous": previous }),
        &[],
    );
    session.ask("there").step("stop", &[call("write", json!({ "path": "b.js" }), json!({}))]);
    let session = &export(&home)[0];
    assert_eq!(session["cwd"], "/src/old/web");
    let files: Vec<_> = each(&session["turns"], "files").iter().map(|files| &files[0]["path"]).collect();
    assert_eq!(files, ["/src/old/web/a.js", "/src/shop/b.js"]);
}

#[test]
fn an_undo_marks_its_turns_and_a_redo_brings_them_back() {
    for (kind, table) in [(Kind::V1, "session"), (Kind::V2, "session_v2")] {
        let home = home();
        Session::new(&home, kind, "a", 0).turn("one", "a").turn("two", "b");
        home.json(&["history", "index"]);
        execute(&home, &format!(r#"UPDATE {table} SET revert = '{{"messageID": "a-003"}}'"#));
        assert_eq!(outline(&home), [["1 one → a", "2 two → b (rewound)"]]);
        execute(&home, &format!("UPDATE {table} SET revert = NULL"));
        assert_eq!(outline(&home), [["1 one → a", "2 two → b"]]);
    }
}

#[test]
fn a_fork_names_its_parent_and_keeps_the_copies_only_without_one() {
    for kind in KINDS {
        let home = home();
        Session::new(&home, kind, "a", 0).turn("one", "a").turn("later", "b");
        Session::new(&home, kind, "b", 200).at(0).turn("one", "a").at(200).turn("forked", "c");
        Session::new(&home, kind, "c", 400)
            .at(0)
            .turn("one", "a")
            .at(200)
            .turn("forked", "c")
            .at(400)
            .turn("deeper", "d");
        Session::new(&home, kind, "d", 800).at(600).turn("parent is gone", "e").at(800).turn("own", "f");
        let expected: [&[&str]; 4] = [
            &["1 one → a", "2 later → b"],
            &["1 forked → c"],
            &["1 deeper → d"],
            &["1 parent is gone → e", "2 own → f"],
        ];
        assert_eq!(outline(&home), expected);
        let sessions = export(&home);
        assert_eq!(
            [&sessions[1]["parentRef"], &sessions[2]["parentRef"]],
            [&sessions[0]["sessionRef"], &sessions[1]["sessionRef"]]
        );
    }
}

#[test]
fn a_migrated_session_counts_once_whichever_version_goes_on_with_it() {
    let home = home();
    let old = Session::new(&home, Kind::V1, "a", 0);
    old.turn("one", "a").message("user", json!({}), &[json!({ "type": "subtask" })]).turn("two", "b");
    home.json(&["history", "index"]);
    let new = Session::new(&home, Kind::V2, "a", 0);
    new.turn("one\n\n[attachment]", "a").ask("the subtask's prompt").turn("two", "b");
    migrated_at(&home, 10);
    new.at(20).turn("in two", "c");
    old.at(30).turn("in one", "d");
    assert_eq!(outline(&home), [["1 one → a", "2 two → b", "3 in two → c", "4 in one → d"]]);

    // An undo in version 2 leaves version 1's rows as they were.
    execute(&home, "DELETE FROM session_message WHERE seq IN (4, 5)");
    let undone = [["1 one → a", "2 two → b (rewound)", "3 in two → c", "4 in one → d"]];
    assert_eq!(outline(&home), undone);
    execute(&home, "DELETE FROM session_v2; DELETE FROM session_message");
    assert_eq!(outline(&home)[0][2], "3 in two → c", "a deleted session took turns back");
}

#[test]
fn a_database_wins_over_the_files_that_it_imported_and_every_channel_is_read() {
    let mut home = home();
    for (id, name) in [("b", "opencode-local.db"), ("c", "work.sqlite")] {
        Session::new(&home, Kind::V1, id, 0).turn(name, "read");
        std::fs::rename(home.path(&format!("{DATA}/opencode.db")), home.path(&format!("{DATA}/{name}")))
            .unwrap();
    }
    Session::new(&home, Kind::Files, "a", 0).turn("one", "stale").turn("undone since", "x");
    Session::new(&home, Kind::V1, "a", 0).turn("one", "current");
    home.set("OPENCODE_DB", "work.sqlite");
    assert_eq!(
        outline(&home),
        [["1 one → current"], ["1 opencode-local.db → read"], ["1 work.sqlite → read"]]
    );
}

#[test]
fn a_change_is_seen_in_the_log_and_by_the_counter_and_nothing_else_is_read_again() {
    let home = home();
    Session::new(&home, Kind::V2, "a", 0).turn("one", "draft");
    execute(
        &home,
        "CREATE TABLE event_sequence (aggregate_id, seq); INSERT INTO event_sequence VALUES ('a', 1)",
    );
    let running = database(&home);
    running.execute_batch("PRAGMA journal_mode = WAL").unwrap();
    assert_ne!(home.json(&["history", "index"])["bytesRead"], 0);
    assert_eq!(home.json(&["history", "index"])["bytesRead"], 0);
    let change = "UPDATE session_message SET data = replace(data, 'draft', 'final'); UPDATE event_sequence SET seq = 2";
    running.execute_batch(change).unwrap();
    assert_eq!(outline(&home), [["1 one → final"]]);
}

#[test]
fn a_damaged_prompt_costs_its_own_turn_and_takes_none_back() {
    for (kind, table) in [(Kind::V1, "message"), (Kind::V2, "session_message")] {
        let home = home();
        let session = Session::new(&home, kind, "a", 0);
        session.turn("one", "a").turn("known", "b");
        home.json(&["history", "index"]);
        session.turn("lost", "c").turn("four", "d");
        execute(&home, &format!("UPDATE {table} SET data = '{{' WHERE id IN ('a-003', 'a-005')"));
        let skipped = home.json(&["history", "index"])["skipped"].take();
        assert_eq!(skipped[0]["reason"], "2 records could not be parsed; the rest was read");
        assert_eq!(outline(&home), [["1 one → a", "2 known → b", "3 four → d"]]);
    }
}

#[test]
fn a_database_with_other_tables_is_reported() {
    let home = home();
    execute(&home, "CREATE TABLE conversation_v3 (id)");
    assert_eq!(
        home.json(&["history", "index"])["skipped"][0]["reason"],
        "found data, but understood none of it"
    );
}

//! Claude Code's rules that its recorded sessions do not exercise.

use serde_json::json;
use terret_fixtures::{ClaudeSession, TestHome};

use crate::{export, home, outline};

#[test]
fn structure_decides_who_spoke_before_text_does() {
    let home = home();
    let mut session = ClaudeSession::new(&home, 1, "shop");
    session.turn("<system-reminder> what is this tag?", "A reminder.");
    for machine_text in [
        "<system-reminder>x",
        "<local-command-stdout>x",
        "<user-prompt-submit-hook>x",
        "<user-memory-input>x",
    ] {
        session.user(machine_text, json!({}));
    }
    session
        .user("skill body", json!({ "isMeta": true }))
        .user("summary", json!({ "isCompactSummary": true }));
    session.user("sub-agent's task", json!({ "isSidechain": true }));
    session
        .user("<command-message>audit</command-message>\n<command-name>/audit</command-name>", json!({}))
        .report("Clean.");
    assert_eq!(
        outline(&home),
        [["1 <system-reminder> what is this tag? → A reminder.", "2 /audit → Clean."]]
    );
}

#[test]
fn queued_prompts_join_and_repeated_ones_stay_apart() {
    let home = home();
    let queued = |index| json!({ "promptSource": "queued", "turnPosition": { "turnIndex": index } });
    let mut session = ClaudeSession::new(&home, 1, "shop");
    session.user("a", queued(1)).user("b", queued(1)).user("c", queued(2)).report("ok");
    session.turn("continue", "more").turn("continue", "more");
    assert_eq!(
        outline(&home),
        [["1 a\n\nb →  (unfinished)", "2 c → ok", "3 continue → more", "4 continue → more"]]
    );
}

#[test]
fn a_finished_turn_grows_with_a_late_report() {
    let home = home();
    let mut session = ClaudeSession::new(&home, 1, "shop");
    session.turn("find callers", "An agent is looking.");
    assert_eq!(outline(&home), [["1 find callers → An agent is looking."]]);
    session.user("done", json!({ "origin": { "kind": "task-notification" } }));
    assert_eq!(outline(&home), [["1 find callers → An agent is looking. (unfinished)"]]);
    session.report("There are two.");
    assert_eq!(outline(&home), [["1 find callers → An agent is looking.\n\nThere are two."]]);
    assert_eq!(home.json(&["search", "two"])["hits"][0]["role"], "assistant");
}

#[test]
fn only_a_message_that_closed_completes_a_turn() {
    let home = home();
    let said = |text: &str| json!({ "type": "text", "text": text });
    let mut session = ClaudeSession::new(&home, 1, "shop");
    session.ask("long").assistant(said("part"), "max_tokens");
    session.ask("old").assistant(said("finished"), None::<&str>);
    session
        .ask("old, cut")
        .assistant(said("half"), None::<&str>)
        .user("[Request interrupted by user]", json!({}));
    session
        .turn("then a shell", "ok")
        .user("<bash-input>ls</bash-input>", json!({}))
        .report("a comment on ls");
    let expected = [
        "1 long → part (unfinished)",
        "2 old → finished",
        "3 old, cut →  (unfinished)",
        "4 then a shell → ok",
    ];
    assert_eq!(outline(&home), [expected]);
}

#[test]
fn a_rewound_turn_keeps_its_number_and_leaves_the_index() {
    let home = home();
    let mut session = ClaudeSession::new(&home, 1, "shop");
    let after_first = session.turn("one", "a").parent.clone();
    for turn in 0..20 {
        session.turn(&format!("redis {turn}"), "b");
    }
    home.json(&["history", "index"]);
    session.parent = after_first;
    session.turn("postgres", "c");

    let turns = outline(&home).remove(0);
    assert_eq!(
        [&turns[0], &turns[1], &turns[20], &turns[21]],
        ["1 one → a", "2 redis 0 → b (rewound)", "21 redis 19 → b (rewound)", "22 postgres → c"]
    );
    assert_eq!(home.json(&["search", "redis"])["hits"], json!([]));

    session.parent = None;
    session.turn("afresh", "d");
    assert_eq!(home.json(&["history", "index"])["turns"], 1);
}

#[test]
fn a_rewind_of_a_short_last_turn_is_seen_from_the_cursor() {
    let home = home();
    let mut session = ClaudeSession::new(&home, 1, "shop");
    let after_first = session.turn("one", "a").parent.clone();
    session.turn("two", "b");
    home.json(&["history", "index"]);
    session.parent = after_first;
    session.turn("three", "c");
    assert_eq!(outline(&home), [["1 one → a", "2 two → b (rewound)", "3 three → c"]]);
}

#[test]
fn answers_are_kept_with_their_questions() {
    let home = home();
    let mut session = ClaudeSession::new(&home, 1, "shop");
    session.ask("pick a store").tool(
        "AskUserQuestion",
        json!({}),
        "",
        json!({ "answers": { "Which store?": "Postgres" } }),
    );
    session
        .tool("mcp__quiz__get", json!({}), "", json!({ "answers": { "Not the user's": "x" } }))
        .report("ok");
    assert_eq!(
        export(&home)[0]["turns"][0]["answers"],
        json!([{ "question": "Which store?", "answer": "Postgres" }])
    );
    assert_eq!(home.json(&["search", "postgres"])["hits"][0]["role"], "user");
}

/// Marks a fork's copied text, given the parent's id and the fork's.
type Mark = fn(String, &str, &str) -> String;

/// A parent of two turns, the second interrupted, and a fork that `mark` has made of its text.
fn parent_and_fork(home: &TestHome, mark: Mark) -> String {
    let mut parent = ClaudeSession::new(home, 2, "shop");
    parent.turn("one", "a").ask("two");
    let mut fork = ClaudeSession::new(home, 1, "shop");
    home.write(
        fork.file(),
        mark(
            home.read(parent.file())
                .replace(&format!("Id\":\"{}", parent.id), &format!("Id\":\"{}", fork.id)),
            &parent.id,
            &fork.id,
        ),
    );
    fork.parent = parent.parent.clone();
    fork.turn("three", "c");
    parent.file().to_owned()
}

#[test]
fn a_fork_lists_only_its_own_turns_however_it_is_marked() {
    let marks: [Mark; 3] = [
        |text, parent, _| {
            text.replace(
                "\"isSidechain\"",
                &format!("\"forkedFrom\":{{\"sessionId\":\"{parent}\"}},\"isSidechain\""),
            )
        },
        |text, parent, _| {
            text.replace(
                "\"type\":\"assistant\"",
                &format!("\"type\":\"assistant\",\"requestSessionId\":\"{parent}\""),
            )
        },
        |text, _, _| text,
    ];
    for (index, mark) in marks.into_iter().enumerate() {
        let home = home();
        let parent = parent_and_fork(&home, mark);
        // A marked fork is known for one even when its parent is the later file.
        let shift = std::time::Duration::from_secs(60);
        let modified =
            if index < 2 { terret_fixtures::now() + shift } else { terret_fixtures::now() - shift };
        std::fs::File::open(home.path(&parent)).unwrap().set_modified(modified).unwrap();
        assert_eq!(
            outline(&home),
            [vec!["1 three → c"], vec!["1 one → a", "2 two →  (unfinished)"]],
            "mark {index}"
        );
        let sessions = export(&home);
        assert_eq!(sessions[0]["parentRef"], sessions[1]["sessionRef"]);
    }
}

#[test]
fn what_a_parent_takes_back_still_stands_in_its_fork() {
    let home = home();
    let mut parent = ClaudeSession::new(&home, 1, "shop");
    let after_first = parent.turn("one", "a").parent.clone();
    parent.turn("two", "b");
    home.write(ClaudeSession::new(&home, 2, "shop").file(), home.read(parent.file()));
    assert_eq!(outline(&home), [["1 one → a", "2 two → b"]]);
    parent.parent = after_first;
    parent.turn("three", "c");
    assert_eq!(outline(&home), [vec!["1 one → a", "2 two → b (rewound)", "3 three → c"], vec!["1 two → b"]]);
}

#[test]
fn a_file_that_was_cleaned_up_and_begun_again_takes_nothing_back() {
    let home = home();
    let mut session = ClaudeSession::new(&home, 1, "shop");
    session.turn("one", "a");
    home.json(&["history", "index"]);
    home.write(session.file(), "");
    // The second read goes on from a prompt at the file's very start.
    session.ask("two");
    home.json(&["history", "index"]);
    session.report("b");
    assert_eq!(outline(&home), [["1 one → a", "2 two → b"]]);
}

#[test]
fn copies_stay_with_a_fork_until_its_parent_turns_up() {
    let home = home();
    let parent = parent_and_fork(&home, |text, parent, fork| {
        text.replace(&format!("Id\":\"{fork}"), &format!("Id\":\"{parent}"))
    });
    let text = home.read(&parent);
    std::fs::remove_file(home.path(&parent)).unwrap();
    assert_eq!(outline(&home), [["1 one → a", "2 two →  (unfinished)", "3 three → c"]]);
    home.write(&parent, text);
    assert_eq!(outline(&home), [vec!["3 three → c"], vec!["1 one → a", "2 two →  (unfinished)"]]);
}

//! What holds for every harness's sessions.

use serde_json::{Value, json};
use terret_fixtures::{ClaudeSession, CodexSession, TestHome, recorded};

use crate::{each, export, home, items, outline, text};

const HARNESSES: [&str; 2] = ["codex", "claude-code"];

fn recorded_home() -> TestHome {
    let home = home();
    HARNESSES.iter().for_each(|harness| home.add_recorded(harness));
    home
}

fn bytes_read(home: &TestHome) -> u64 {
    home.json(&["history", "index"])["bytesRead"].as_u64().unwrap()
}

/// The turns that stand, without the numbers and ids that depend on what a base saw before.
fn standing(home: &TestHome) -> Vec<Value> {
    let mut sessions = export(home);
    for session in &mut sessions {
        session["project"].take();
        let turns = session["turns"].as_array_mut().unwrap();
        turns.retain(|turn| turn["rewound"] != true);
        turns.sort_by_key(|turn| turn["at"].to_string());
        turns.iter_mut().for_each(|turn| drop(turn["turn"].take()));
    }
    sessions
}

/// Compares a session at a time, so that a failure is readable.
fn assert_same(found: &[Value], expected: &[Value]) {
    found
        .iter()
        .zip(expected)
        .for_each(|(found, expected)| assert_eq!(found.to_string(), expected.to_string()));
    assert_eq!(found.len(), expected.len());
}

#[test]
fn recorded_sessions_give_their_expected_turns() {
    for harness in HARNESSES {
        let home = home();
        home.add_recorded(harness);
        let before = home.users_files();
        let report = home.json(&["history", "index"]);
        assert_eq!((&report["skipped"], &report["unknownRecords"]), (&json!([]), &json!(0)));

        let expected: Value =
            serde_json::from_slice(&std::fs::read(recorded(harness).join("expected.json")).unwrap()).unwrap();
        let mut wanted = items(&expected["sessions"]).to_vec();
        wanted.sort_by_key(|session| session["native_id"].to_string());
        let turn = |turn: &Value| json!({ "user": turn["user"], "assistant": turn["assistant"], "complete": turn["complete"] });
        let found: Vec<Value> = (export(&home).iter())
            .map(|session| {
                let turns: Vec<_> = items(&session["turns"]).iter().map(turn).collect();
                json!({ "native_id": session["nativeId"], "cwd": session["cwd"], "turns": turns })
            })
            .collect();
        assert_eq!(found, wanted);
        for machine_text in items(&expected["not_human"]) {
            assert!(!json!(found).to_string().contains(text(machine_text)), "{machine_text}");
        }
        assert_eq!(home.users_files(), before, "a store was written to");
    }
}

#[test]
fn turns_carry_time_branch_model_files_commands_and_tokens() {
    let home = recorded_home();
    let first_turns = ["01a2ac96-464a", "01a2ac96-3420", "d40d4fda", "00000000-0000-4000-8000-000000000001"]
        .map(|name| {
            let mut session = home.json(&["show", name, "--turn", "1"]);
            session["project"].take();
            session
        });
    insta::assert_snapshot!(format!("{:#}", json!(first_turns)));
}

#[test]
fn list_and_show_are_readable() {
    let home = recorded_home();
    insta::assert_snapshot!(home.terret(&["history", "list"]));
    insta::assert_snapshot!(home.terret(&["show", "01A2AC96-464A"]));
    assert_eq!(items(&home.json(&["history", "list", "--harness", "CLAUDE"])["sessions"]).len(), 6);
    home.terret(&["show", "01a2"]).fails(1, "could be any of several");
    home.terret(&["show", "%"]).fails(1, "no session is named `%`");
}

#[test]
fn reading_a_growing_store_equals_reading_it_whole() {
    let whole = recorded_home();
    let mut files = whole.tree("");
    files.retain(|_, content| content.is_some());
    // Steps that share no factor, so that the cuts fall in different records and inside characters.
    for step in [2_903, 7_919] {
        let home = home();
        let longest = files.values().flatten().map(Vec::len).max().unwrap();
        for end in (step..longest + step).step_by(step) {
            for (name, content) in files.iter().filter_map(|(name, content)| Some((name, content.as_ref()?)))
            {
                if end - step < content.len() {
                    home.write(
                        name,
                        if name.ends_with(".zst") { content } else { &content[..end.min(content.len())] },
                    );
                }
            }
            home.json(&["history", "index"]);
        }
        assert_same(&standing(&home), &standing(&whole));
    }
}

#[test]
fn the_order_in_which_files_appear_does_not_matter() {
    let whole = recorded_home();
    let mut files: Vec<_> =
        whole.tree("").into_iter().filter_map(|(name, content)| Some((name, content?))).collect();
    let expected = standing(&whole);
    for _ in ["forwards", "backwards"] {
        let home = home();
        for (name, content) in &files {
            home.write(name, content);
            home.json(&["history", "index"]);
        }
        assert_same(&standing(&home), &expected);
        files.reverse();
    }
}

#[test]
fn only_what_is_new_is_read() {
    let home = home();
    let output = "x".repeat(1 << 20);
    let mut claude = ClaudeSession::new(&home, 1, "shop");
    claude.ask("first").tool("Bash", json!({ "command": "dump" }), &output, json!({})).report("done");
    let mut codex = CodexSession::new(&home, 2, "shop");
    codex
        .ask("first")
        .item(json!({ "type": "CommandExecution", "aggregated_output": output }))
        .report("done");
    assert!(bytes_read(&home) > 2 << 20);
    assert_eq!(bytes_read(&home), 0);

    claude.ask("second");
    codex.ask("second");
    assert!((1..2_000).contains(&bytes_read(&home)));
    claude.report("also done");
    codex.report("also done");
    assert!((1..4_000).contains(&bytes_read(&home)));
    assert_eq!(outline(&home), [["1 first → done", "2 second → also done"]; 2]);
}

#[test]
fn a_session_too_large_for_one_part_is_stored_whole() {
    let home = home();
    let mut session = ClaudeSession::new(&home, 1, "shop");
    for turn in 1..=30 {
        session.turn(&format!("question{turn}"), &"word".repeat(30_000));
    }
    assert_eq!(home.json(&["history", "index"])["turns"], 30);
    assert_eq!(home.json(&["search", "question29"])["hits"][0]["turn"], 29);
}

#[test]
fn damage_costs_a_record_and_is_reported() {
    let home = home();
    let mut session = ClaudeSession::new(&home, 1, "shop");
    session.turn("before", "done HALF").turn("caf~", "ok");
    let bytes = home.read(session.file()).replace("HALF", "\\ud83d").replace('\n', "\r\n").into_bytes();
    let bytes: Vec<u8> = bytes.into_iter().map(|byte| if byte == b'~' { 0xFF } else { byte }).collect();
    home.write(
        session.file(),
        [b"\xef\xbb\xbf", &bytes[..], b"{not json\n{\"type\":\"from-the-future\"}\n"].concat(),
    );
    session.turn("after", "fine");
    home.write(".claude/projects/p/foreign.jsonl", "{\"type\":\"renamed\"}\n");
    home.write(".codex/sessions/rollout-2026-01-02T03-04-05-broken.jsonl.zst", "not zstd");

    let first = home.json(&["history", "index"]);
    assert_eq!(outline(&home), [["1 before → done \u{fffd}", "2 caf\u{fffd} → ok", "3 after → fine"]]);
    let reasons = [
        "1 record could not be parsed; the rest was read",
        "found data, but understood none of it",
        "Unknown frame descriptor",
    ];
    assert_eq!(
        (each(&first["skipped"], "reason"), &first["unknownRecords"]),
        (json!(reasons).as_array().unwrap().iter().collect(), &json!(2))
    );
    let second = home.json(&["history", "index"]);
    assert_eq!((&second["bytesRead"], &second["skipped"]), (&json!(0), &first["skipped"]));
}

#[test]
fn a_session_outlives_its_file_and_a_rewrite_marks_what_it_dropped() {
    let home = home();
    let mut session = ClaudeSession::new(&home, 1, "shop");
    let first_turn = home.read(session.turn("keep", "kept").file());
    session.turn("drop", "dropped");
    home.json(&["history", "index"]);
    home.write(session.file(), first_turn);
    assert_eq!(outline(&home), [["1 keep → kept", "2 drop → dropped (rewound)"]]);
    std::fs::remove_file(home.path(session.file())).unwrap();
    assert_eq!(home.json(&["search", "keep"])["hits"][0]["turn"], 1);
}

#[test]
fn an_old_copy_of_a_session_undoes_nothing() {
    let home = home();
    let mut session = ClaudeSession::new(&home, 1, "shop");
    let backup = home.read(session.ask("one").file());
    session.report("done").turn("two", "done");
    home.json(&["history", "index"]);
    home.write(&format!(".claude/projects/restored/{}.jsonl", session.id), backup);
    assert_eq!(outline(&home), [["1 one → done", "2 two → done"]]);
}

#[test]
fn secrets_reach_no_byte_of_the_base() {
    const SECRET: &str = "plum47canary";
    let home = home();
    let pem = format!("-----BEGIN {0}-----\n{SECRET}\n-----END {0}-----", "PRIVATE KEY");
    let mut claude = ClaudeSession::new(&home, 1, "shop");
    claude.ask(&format!("export DB_PASSWORD={SECRET}"));
    claude.tool(
        "Bash",
        json!({ "command": format!("psql postgres://app:{SECRET}@db/x") }),
        SECRET,
        json!({}),
    );
    claude
        .tool(
            "AskUserQuestion",
            json!({}),
            "",
            json!({ "answers": { "Which password should I use?": SECRET } }),
        )
        .report(&pem);
    home.append(
        claude.file(),
        format!("{}\n", json!({ "type": "custom-title", "customTitle": format!("token={SECRET}") })),
    );
    let origin = json!({ "git": { "repository_url": format!("https://me:{SECRET}@example.com/a.git") } });
    // An open turn, so that the cursor is tested too.
    CodexSession::with_meta(&home, 2, "gone", origin).ask(&format!("the password is {SECRET}"));

    assert_eq!(
        outline(&home),
        [["1 export DB_PASSWORD=[redacted] → [redacted]"], ["1 the password is [redacted] →  (unfinished)"]]
    );
    assert_eq!(home.files_holding(home.data(), "plum47"), [""; 0]);
    let base = format!("{}/default", home.data());
    assert_eq!(home.mode(&base), 0o700);
    assert!(home.tree(&base).keys().all(|name| home.mode(&format!("{base}/{name}")) == 0o600));
}

#[test]
fn an_excluded_folder_is_erased_kept_out_and_read_again_when_let_in() {
    let home = home();
    home.repository("private");
    home.git("private", &["worktree", "add", "-q", "../private-fix"]);
    ClaudeSession::new(&home, 1, "private/sub").turn("xylophone", "a");
    let mut worktree = CodexSession::new(&home, 2, "private-fix");
    worktree.turn("xylophone", "b");
    ClaudeSession::new(&home, 3, "private-public").turn("open", "c");
    assert_eq!(export(&home).len(), 3);

    let settings = format!("{}/default/terret.toml", home.data());
    home.write(&settings, "\u{feff}[history]\r\nexclude = ['~/private']");
    worktree.turn("xylophone", "again");
    assert_eq!(outline(&home), [["1 open → c"]]);
    assert_eq!(home.files_holding(home.data(), "ylophon"), [""; 0]);

    home.write(&settings, "");
    assert_eq!(home.json(&["history", "index"])["turns"], 4);
}

#[test]
fn a_fork_of_an_excluded_session_is_left_out_wherever_it_runs() {
    for is_excluded_first in [true, false] {
        let home = home();
        let parent = CodexSession::new(&home, 1, "private").early_turn("xylophone", "a").id.clone();
        let mut fork = CodexSession::with_meta(&home, 2, "open", json!({ "forked_from_id": parent }));
        fork.early_turn("xylophone", "a").early_turn("more of the xylophone", "b");
        if !is_excluded_first {
            home.json(&["history", "index"]);
        }
        home.write(&format!("{}/default/terret.toml", home.data()), "history.exclude = ['private']");
        assert_eq!(export(&home).len(), 0);
        fork.early_turn("xylophone again", "c");
        assert_eq!(
            (export(&home).len(), home.files_holding(home.data(), "ylophon").len(), bytes_read(&home)),
            (0, 0, 0)
        );
    }
}

#[test]
fn a_moved_home_is_remembered_for_launches_without_the_variable() {
    let mut home = home();
    let file = CodexSession::new(&home, 1, "shop").turn("one", "a").file().replace(".codex", "moved");
    std::fs::rename(home.path(".codex"), home.path("moved")).unwrap();
    home.set("CODEX_HOME", home.path("moved"));
    home.json(&["install", "codex"]);
    home.unset("CODEX_HOME");
    assert!(home.path(&file).exists());
    assert_eq!(outline(&home), [["1 one → a"]]);
}

#[test]
fn what_terret_recalled_is_not_taken_in_as_the_users_words() {
    let mut home = home();
    ClaudeSession::new(&home, 1, "shop").turn("Use Postgres", "Done");
    home.enter("shop");
    let recalled = home.terret(&["context", "Postgres"]).success().stdout;
    assert!(recalled.contains("Use Postgres"));
    ClaudeSession::new(&home, 2, "shop").turn(&format!("{recalled}Still true?"), "Yes");
    assert_eq!(outline(&home)[1], ["1 Still true? → Yes"]);
}

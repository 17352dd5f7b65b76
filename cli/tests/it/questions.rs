//! `history blame`, `fix`, `stats` and `reopen`, and `show`.

use serde_json::{Value, json};
use terret_fixtures::{ClaudeSession, CodexSession, McpClient, TestHome};

use crate::past::{import, session, turn};
use crate::{each, home, items};

fn changed(home: &TestHome, path: &str) -> Value {
    json!({ "path": home.path(path), "changed": true })
}

fn run(command: &str, error: Option<&str>, changed_before: &[Value]) -> Value {
    let paths: Vec<&Value> = changed_before.iter().map(|file| &file["path"]).collect();
    json!({ "command": command, "exitCode": u8::from(error.is_some()), "error": error, "changedBefore": paths })
}

fn home_with_changes() -> TestHome {
    let mut home = home();
    home.repository("shop");
    home.git("shop", &["worktree", "add", "-q", "../shop-fix"]);
    home.repository("blog");
    let change = |id: &str, day: u8, folder: &str, file: Value| {
        let more = json!({ "at": format!("2026-11-0{day}T09:00:00Z"), "files": [file] });
        session(
            &home,
            id,
            &[turn(&format!("Asked in {id}"), &format!("Reported\nin {id}."), more)],
            json!({ "cwd": home.path(folder) }),
        )
    };
    import(
        &home,
        &[
            change("first", 1, "shop", changed(&home, "shop/src/db.rs")),
            change("worktree", 2, "shop-fix", changed(&home, "shop-fix/src/db.rs")),
            change("deeper", 3, "shop", changed(&home, "shop/vendor/src/db.rs")),
            change("namesake", 4, "blog", changed(&home, "blog/src/db.rs")),
            change("reader", 5, "shop", json!({ "path": home.path("shop/src/db.rs"), "changed": false })),
        ],
    );
    home.enter("shop");
    home
}

#[test]
fn blame_follows_one_file_through_its_projects_checkouts() {
    let mut home = home_with_changes();
    insta::assert_snapshot!(home.terret(&["history", "blame", "src/db.rs"]));
    let blamed = |home: &TestHome, args: &[&str]| {
        json!(each(&home.json(&[&["history", "blame"], args].concat())["changes"], "nativeId"))
    };
    home.enter("shop/src");
    assert_eq!(blamed(&home, &["db.rs"]), json!(["worktree", "first"]));
    assert_eq!(blamed(&home, &["db.rs", "--until", "2026-11-01"]), json!(["first"]));
    home.enter("");
    assert_eq!(blamed(&home, &["~/blog/src/db.rs"]), json!(["namesake"]));
    assert_eq!(blamed(&home, &["src/db.rs", "--limit", "2"]), json!(["namesake", "deeper"]));
    assert!(
        home.terret(&["history", "blame", "other.rs"]).success().stdout.starts_with("No session changed")
    );
}

fn home_with_errors() -> TestHome {
    let mut home = home();
    home.repository("shop");
    let refused = Some("error: connection refused (os error 111) at pool.rs:40");
    let (early, config, late) =
        (changed(&home, "shop/early.rs"), changed(&home, "shop/db.toml"), changed(&home, "shop/late.rs"));
    let failing = json!({ "files": [early], "commands": [run("cargo test", refused, std::slice::from_ref(&early)), run("cargo test other", refused, &[]), run("ls", None, &[])] });
    let mending = json!({ "files": [config, late], "commands": [run("docker compose up -d", None, &[]), run("cargo test", None, std::slice::from_ref(&config)), run("git add .", None, std::slice::from_ref(&late))] });
    let alone = |error| json!({ "at": "2026-11-09T09:00:00Z", "commands": [run("npm test", error, &[]), run("npm run lint", None, &[])] });
    import(
        &home,
        &[
            session(
                &home,
                "fixed",
                &[
                    turn("Run the tests", "They fail.", failing),
                    turn("Go on", "The database was down.", mending),
                ],
                json!({}),
            ),
            session(
                &home,
                "open",
                &[turn("Test", "No luck.", alone(Some("Error: connection refused, os error 111")))],
                json!({}),
            ),
            session(
                &home,
                "another",
                &[turn(
                    "Test: connection refused?",
                    "No.",
                    alone(Some("error: permission denied (os error 13)")),
                )],
                json!({}),
            ),
        ],
    );
    home.enter("shop");
    home
}

#[test]
fn fix_tells_what_led_to_the_next_success() {
    let home = home_with_errors();
    insta::assert_snapshot!(home.terret(&["history", "fix", "connection refused"]));
    let ids = |report: Value| json!(each(&report["fixes"], "nativeId"));
    assert_eq!(
        ids(home.json(&["history", "fix", "error: connection refused (os error 111) at other.rs:7"])),
        json!(["fixed", "open"])
    );
    assert_eq!(ids(home.json(&["history", "fix", "error: disk quota exceeded"])), json!([]));
    let log = format!("{}error: permission denied (os error 13)\n", "Compiling a crate\n".repeat(900));
    assert_eq!(
        ids(home.terret_with_input(&["history", "fix", "-", "--json"], log).success().json()),
        json!(["another"])
    );
}

#[test]
fn an_agent_reaches_both_through_its_one_question() {
    let notes = |home: &TestHome, question: &str| -> Vec<String> {
        let answer =
            McpClient::connect(home, json!({})).call("get_work_context", json!({ "question": question }));
        items(&answer["structuredContent"]["turns"])
            .iter()
            .filter_map(|turn| turn["note"].as_str())
            .map(|note| home.stable(note))
            .collect()
    };
    let told =
        notes(&home_with_errors(), "How did we fix `error: connection refused (os error 111)` before?");
    assert!(
        told.iter()
            .any(|note| note
                .ends_with("ran `docker compose up -d`; changed db.toml; then `cargo test` succeeded")),
        "{told:?}"
    );
    let told = notes(&home_with_changes(), "Who changed src/db.rs:12, and why?");
    assert!(told.contains(&"changed src/db.rs".to_owned()) && !told.concat().contains("blog"), "{told:?}");
}

#[test]
fn stats_count_each_turn_once_on_the_users_own_day() {
    let mut home = home();
    home.set("TZ", "JST-9");
    let spent = |at: Option<&str>, model: &str, key: char| {
        let more = json!({ "at": at, "model": model, "key": key.to_string().repeat(32), "tokens": { "input": 20_000, "cachedInput": 15_000, "output": 300 } });
        turn("Go", "Done.", more)
    };
    let (first, second) = (
        spent(Some("2026-11-01T09:00:00Z"), "small", 'a'),
        spent(Some("2026-11-03T20:00:00Z"), "large", 'b'),
    );
    let mut rewound = spent(None, "large", 'e');
    rewound["rewound"] = true.into();
    import(
        &home,
        &[
            session(&home, "parent", &[first.clone(), second, rewound], json!({})),
            session(
                &home,
                "fork",
                &[first, spent(Some("2026-11-04T09:00:00Z"), "large", 'c')],
                json!({ "startedAt": "2026-11-04T09:00:00Z" }),
            ),
            session(&home, "undated", &[spent(None, "small", 'd')], json!({ "harness": "pi", "cwd": null })),
        ],
    );
    insta::assert_snapshot!(home.terret(&["history", "stats"]));
    let stats = home.json(&["history", "stats", "--since", "2026-11-04"]);
    assert_eq!(
        stats["byDay"],
        json!([{ "day": "2026-11-04", "sessions": 2, "turns": 2, "tokens": { "input": 40_000, "cachedInput": 30_000, "output": 600 } }])
    );
}

#[test]
fn reopen_prints_the_harnesss_command_or_at_a_terminal_runs_it() {
    let mut home = home();
    home.enter("my shop");
    let codex = CodexSession::new(&home, 1, "my shop").turn("one", "a").id.clone();
    let claude = ClaudeSession::new(&home, 2, "my shop").turn("two", "b").id.clone();
    std::fs::rename(home.path(".codex"), home.path("moved")).unwrap();
    home.set("CODEX_HOME", home.path("moved"));
    home.enter("");
    let printed = home.stable(&home.terret(&["history", "reopen", &codex]).success().stdout);
    assert_eq!(printed, format!("cd '[HOME]/my shop' && CODEX_HOME=[HOME]/moved codex resume {codex}\n"));

    assert!(
        home.terret_at_terminal(&["history", "reopen", &claude], "")
            .stdout
            .contains("`claude` was not found")
    );
    home.add_script("claude", "#!/bin/sh\necho \"$PWD $*\"\n");
    let ran = home.terret_at_terminal(&["history", "reopen", &claude], "").success();
    assert_eq!(home.stable(&ran.stdout), format!("[HOME]/my shop --resume {claude}\n"));

    let others = [("gone", "codex"), ("--dangerous", "codex"), ("editor", "zed")];
    import(
        &home,
        &others.map(|(id, harness)| {
            session(&home, id, &[turn("x", "y", json!({}))], json!({ "harness": harness }))
        }),
    );
    assert!(
        home.terret(&["history", "reopen", "gone"])
            .success()
            .stderr
            .contains("no longer seems to have this session")
    );
    home.terret(&["history", "reopen", "--", "--dangerous"]).fails(1, "no command that reopens");
    home.terret(&["history", "reopen", "editor"]).fails(1, "Zed has no command");
}

#[test]
fn show_pages_at_a_terminal_and_its_markdown_cannot_be_broken_out_of() {
    let mut home = home();
    let more = json!({ "files": [changed(&home, "shop/a.rs")], "commands": [run("make", Some("error: no rule"), &[])] });
    import(
        &home,
        &[session(
            &home,
            "s",
            &[turn("<b>Why</b> *this*?\n```\n# Not a heading\n\x1b[2J", "Because.", more)],
            json!({}),
        )],
    );
    insta::assert_snapshot!(home.terret(&["show", "s", "--markdown"]));

    home.add_script("pager", "#!/bin/sh\necho \"$1\" > ~/paged; cat >> ~/paged\n");
    home.set("PAGER", "pager 'its flag'");
    assert!(
        home.terret(&["show", "s"]).success().stdout.contains("Because.") && !home.path("paged").exists()
    );
    assert_eq!(home.terret_at_terminal(&["show", "s"], "").success().stdout, "");
    let paged = home.read("paged");
    assert!(
        paged.starts_with("its flag\n") && paged.contains("␛[2J") && paged.contains("error: no rule"),
        "{paged}"
    );
    assert!(home.terret_at_terminal(&["show", "s", "--no-pager"], "").stdout.contains("Because."));
}

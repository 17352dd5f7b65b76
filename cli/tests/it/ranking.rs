//! What a search finds, and in which order.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use terret_fixtures::ClaudeSession;

use crate::past::{days_ago, found, import, import_requests, session, turn};
use crate::{each, home, items, text};

#[test]
fn names_flags_and_scripts_are_found_however_they_are_spelled() {
    let home = home();
    import_requests(
        &home,
        &[
            ("snake", "Rename parse_http_header today"),
            ("camel", "Rename buildUserToken today"),
            ("flag", "Push it with --force, please"),
            ("word", "Do not force it, please"),
            ("plus", "Port it to C++"),
            ("plain", "Port it to C"),
            ("japanese", "キャッシュの有効期限を延ばす"),
        ],
    );
    for (query, first) in [
        ("parseHttpHeader", "snake"),
        ("build_user_token", "camel"),
        ("buildusertoken", "camel"),
        ("--force", "flag"),
        ("c++", "plus"),
        ("有効期限", "japanese"),
        ("キャッシュ", "japanese"),
    ] {
        assert_eq!(found(&home, &[query, "--limit", "1"]), first, "{query}");
    }
}

#[test]
fn a_phrase_is_required_and_a_word_can_be_unwanted() {
    let home = home();
    let long = format!("{} the retry limit {}", "word ".repeat(58), "word ".repeat(59));
    import_requests(
        &home,
        &[
            ("apart", "Limit each retry, on staging"),
            ("phrase", "Raise the retry limit, with rm -rf"),
            ("across-passages", &long),
            ("chinese", "修复了缓存失效的问题"),
        ],
    );
    assert_eq!(found(&home, &["\"the retry limit\""]), "phrase across-passages");
    assert_eq!(found(&home, &["\"limit retry\""]), "");
    assert_eq!([found(&home, &["\"缓存失效\""]), found(&home, &["\"失效缓存\""])], ["chinese", ""]);
    assert_eq!(found(&home, &["retry", "-staging", "-word"]), "phrase");
    assert_eq!(found(&home, &["retry -\"retry limit\""]), "apart");
    assert_eq!(found(&home, &["rm", "-rf"]), "phrase");
    // In a sentence, quotes may only mark a name.
    assert_eq!(found(&home, &["did we limit each \"second retry\" on staging", "--limit", "1"]), "apart");
}

#[test]
fn a_typo_is_corrected_only_where_nothing_matches() {
    let home = home();
    import_requests(
        &home,
        &[("a", "Write the migration"), ("b", "Mend the parser"), ("c", "Mend the parsec job, id build1234")],
    );
    for typo in ["migartion", "migratoin", "igration", "nigration", "migrattion"] {
        assert_eq!(found(&home, &[typo]), "a", "{typo}");
    }
    assert_eq!(
        [found(&home, &["parser"]), found(&home, &["build1235"]), found(&home, &["\"migartion\""])],
        ["b", "", ""]
    );
    assert!(
        home.terret(&["search", "migartion"])
            .stdout
            .contains("No session has `migartion`, so `migrat…` was searched for.")
    );
}

#[test]
fn date_words_lift_and_never_filter() {
    let home = home();
    let on = |id: &str, at: Value, user: &str| {
        session(&home, id, &[turn(user, "Done.", json!({ "at": at }))], json!({}))
    };
    import(
        &home,
        &[
            on("now", json!(days_ago(0)), "Fix the deploy that broke yesterday"),
            on("yesterday", json!(days_ago(1)), "Fix the deploy"),
            on("last-week", json!(days_ago(7)), "Fix the deploy"),
            on("june", json!("2025-06-10T09:00:00Z"), "Fix the deploy"),
        ],
    );
    assert_eq!(found(&home, &["deploy"]), "now yesterday last-week june");
    assert!(found(&home, &["deploy yesterday"]).starts_with("yesterday "));
    assert!(found(&home, &["deploy last week"]).split(' ').position(|id| id == "last-week") < Some(2));
    assert_eq!(found(&home, &["deploy in June 2025"]), "june now yesterday last-week");
    assert_eq!(found(&home, &["what did we do yesterday"]), "yesterday now");
}

#[test]
fn a_change_of_mind_leads_its_near_tie_and_the_current_project_the_others() {
    let mut home = home();
    let said = |id: &str, month: u8, user: &str, folder: &str| {
        session(
            &home,
            id,
            &[turn(user, "Done.", json!({ "at": format!("2026-0{month}-02T09:00:00Z") }))],
            json!({ "cwd": home.path(folder) }),
        )
    };
    import(
        &home,
        &[
            said("march", 3, "Use Redis for the cart cache", "shop"),
            said("may", 5, "We dropped Redis for the cart cache", "shop"),
            said("other", 6, "Use Redis for the page cache", "blog"),
        ],
    );
    assert_eq!(found(&home, &["redis cache"]), "other may march");
    let scores: Vec<f64> = each(&home.json(&["search", "redis cache"])["hits"], "score")
        .iter()
        .map(|score| score.as_f64().unwrap())
        .collect();
    assert!(scores.is_sorted_by(|a, b| a >= b), "{scores:?}");
    home.enter("shop");
    assert_eq!(found(&home, &["redis cache"]), "may march other");
}

#[test]
fn each_filter_narrows_and_an_empty_result_explains_itself() {
    let home = home();
    let touched = |path: &str| json!([{ "path": home.path(path), "changed": false }]);
    import(
        &home,
        &[
            session(
                &home,
                "a",
                &[turn("cache it", "Done.", json!({ "files": touched("shop/src/db.rs") }))],
                json!({ "branch": "main" }),
            ),
            session(
                &home,
                "b",
                &[turn(
                    "Go on",
                    "I cached it.",
                    json!({ "at": "2026-11-05T23:00:00Z", "branch": "fix/x", "files": touched("shop/lib/db.rs") }),
                )],
                json!({ "branch": "main", "harness": "pi" }),
            ),
            session(
                &home,
                "c",
                &[turn(
                    "Go on",
                    "Done.",
                    json!({ "at": null, "commands": [{ "command": "make cache", "exitCode": 0 }] }),
                )],
                json!({ "cwd": home.path("blog"), "startedAt": "2026-11-05T09:00:00Z" }),
            ),
        ],
    );
    for (flags, expected) in [
        (&["--harness", "PI"][..], "b"),
        (&["--project", "blog"], "c"),
        (&["--project", "~/shop", "--harness", "codex,gemini"], "a"),
        (&["--branch", "main"], "a"),
        (&["--branch", "fix/x"], "b"),
        (&["--role", "user"], "a"),
        (&["--role", "assistant"], "b"),
        (&["--role", "tool"], "c"),
        (&["--file", "src/db.rs"], "a"),
        (&["--file", "b.rs"], ""),
        (&["--since", "2026-11-03"], "b"),
        (&["--until", "2026-11-04"], "a"),
        (&["--since", "2026-11-05", "--until", "2026-11-05"], "b"),
        (&["--since", "2026-11-05T23:00:01Z"], ""),
    ] {
        assert_eq!(found(&home, &[&["cache"], flags].concat()), expected, "{flags:?}");
    }
    insta::assert_snapshot!(home.terret(&[
        "search",
        "cache \"go on\" zebra -blog",
        "--branch",
        "none",
        "--since",
        "2026-01-01"
    ]));
    for (flags, code, why) in [
        (["--since", "2026-02-30"], 2, "--since cannot use"),
        (["--project", "nowhere"], 1, "no project `nowhere`"),
        (["--harness", "nothing"], 2, "no harness `nothing`"),
    ] {
        home.terret(&[&["search", "cache"], &flags[..]].concat()).fails(code, why);
    }
}

#[test]
fn commands_paths_and_error_lines_are_searched_and_no_other_output() {
    let home = home();
    let mut session = ClaudeSession::new(&home, 1, "shop");
    session.ask("Build it").tool("Read", json!({ "file_path": "/w/src/ledger.rs" }), "giraffe", json!({}));
    session.tool("Bash", json!({ "command": "ls" }), "okapi", json!({}));
    session.assistant(json!({ "type": "tool_use", "id": "t", "name": "Bash", "input": { "command": "cargo build --locked" } }), "tool_use");
    let output = "Exit code 101\nCompiling zebra\nerror[E0432]: unresolved import, password=plum-47-canary";
    session
        .user(
            json!([{ "type": "tool_result", "tool_use_id": "t", "is_error": true, "content": output }]),
            json!({}),
        )
        .report("It fails.");
    for (query, field, snippet) in [
        ("ledger.rs", "path", "/w/src/ledger.rs"),
        ("--locked", "command", "cargo build --locked"),
        ("E0432", "error", "error[E0432]: unresolved import, password=[redacted]"),
    ] {
        let hit = home.json(&["search", query])["hits"][0].take();
        assert_eq!([&hit["field"], &hit["snippet"], &hit["role"]], [field, snippet, "assistant"]);
    }
    for output in ["giraffe", "okapi", "zebra", "plum-47"] {
        assert_eq!(home.files_holding(home.data(), output), [""; 0]);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3, rng_seed: RngSeed::Fixed(4), failure_persistence: None, max_shrink_iters: 0, ..ProptestConfig::default() })]

    /// Each import is a segment, and each growth of a turn leaves dead passages, so this merges often.
    #[test]
    fn an_index_that_grew_piecemeal_equals_a_scan_and_a_rebuild(steps in prop::collection::vec((0..6usize, prop::collection::vec(0..40u8, 1..150)), 30)) {
        let (home, mut texts) = (home(), vec![String::new(); 6]);
        for (index, words) in steps {
            texts[index].extend(words.iter().map(|word| format!("w{word} ")));
            import(&home, &[session(&home, &format!("s{index}"), &[turn(&texts[index], "Done.", json!({}))], json!({}))]);
        }
        let holders = |phrase: &str| {
            let mut ids: Vec<String> = items(&home.json(&["search", &format!("\"{phrase}\"")])["hits"]).iter().map(|hit| text(&hit["nativeId"]).into()).collect();
            ids.sort();
            ids
        };
        for phrase in (0..12).map(|word| format!("w{word} w{}", word * 3)) {
            let scanned = (0..6).filter(|&index| format!(" {}", texts[index]).contains(&format!(" {phrase} ")));
            prop_assert_eq!(holders(&phrase), scanned.map(|index| format!("s{index}")).collect::<Vec<_>>());
        }
        let scores = || each(&home.json(&["search", "w1 w2 w3"])["hits"], "score").into_iter().cloned().collect::<Vec<_>>();
        let before = scores();
        home.json(&["history", "index", "--rebuild"]);
        prop_assert_eq!(scores(), before);
    }
}

#[test]
fn a_change_of_mind_leads_an_old_decision_that_only_repeats_itself() {
    let home = home();
    let said = |id: &str, days: i64, user: &str, report: &str| {
        session(&home, id, &[turn(user, report, json!({ "at": days_ago(days) }))], json!({}))
    };
    import(
        &home,
        &[
            said(
                "old",
                60,
                "The payment gateway timeout is 30 seconds",
                "The payment gateway timeout is set.",
            ),
            said("new", 5, "Changed my mind: make the payment gateway timeout 5 seconds instead", "Done."),
            said("other", 1, "The payment page has a timeout too", "Yes."),
        ],
    );
    assert_eq!(found(&home, &["payment gateway timeout"]), "new old other");
}

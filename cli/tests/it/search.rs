use serde_json::json;
use terret_fixtures::{ClaudeSession, CodexSession};

use crate::{each, home, items};

#[test]
fn no_query_is_a_syntax_error_and_each_finds_its_turn() {
    let home = home();
    let cases = [
        ("rate-limit", "Add a rate-limit"),
        ("src/db.rs", "Open src/db.rs"),
        ("c++", "Port it to C++"),
        ("\"unclosed", "An unclosed bracket"),
        ("缓存", "修复了缓存失效的问题"),
        ("header", "Rename parseHttpHeader"),
        ("creme", "Crème brûlée"),
        ("retries", "Keep retrying"),
        ("--force-with-lease", "Push with --force-with-lease"),
        ("x'; DROP TABLE turns; --", "Drop the table"),
        ("NEAR(near OR *", "It is near"),
    ];
    let mut session = ClaudeSession::new(&home, 1, "shop");
    for (_, text) in cases {
        session.turn(text, "Done");
    }
    for (index, (query, _)) in cases.iter().enumerate() {
        assert_eq!(home.json(&["search", query])["hits"][0]["turn"], index + 1, "{query}");
    }
    for query in ["", "\"", "*", "^:{}", "🚀", "½"] {
        assert_eq!(home.json(&["search", query])["hits"], json!([]), "{query}");
    }
    home.terret(&["search", &"word ".repeat(1_000)]).fails(2, "longer than 4000 characters");
    insta::assert_snapshot!(home.terret(&["search", "absent"]));
}

#[test]
fn a_word_that_is_being_typed_stands_for_the_commonest_that_starts_so() {
    let home = home();
    // Enough words for several of the index's blocks, with the commonest in a later one.
    let spelled = |number: u32| {
        number.to_string().bytes().map(|digit| char::from(digit - b'0' + b'a')).collect::<String>()
    };
    let rare: Vec<String> = (0..2_000).map(|number| format!("zebra{}k", spelled(number))).collect();
    let mut session = ClaudeSession::new(&home, 1, "shop");
    session.turn(&rare.join(" "), "Done").turn(&"zebrawood ".repeat(9), "Ran the migration");
    let taken_as = |words: &[&str]| {
        let words = home.json(&[&["search"], words].concat())["words"].take();
        items(&words)[0]["correctedTo"].clone()
    };
    assert_eq!(taken_as(&["--typing", "zeb"]), "zebrawood");
    assert_eq!(taken_as(&["--typing", "migratio"]), "migrat");
    assert_eq!(taken_as(&["--typing", "zeb", "migration"]), json!(null));
    assert_eq!(taken_as(&["zeb"]), json!(null));
}

#[test]
fn hits_are_one_a_session_best_first_and_length_wins_nothing() {
    let home = home();
    let mut giant = ClaudeSession::new(&home, 1, "shop");
    let filler = "and so the story went on ".repeat(40);
    for _ in 0..20 {
        giant.turn(&format!("retry {filler}"), &format!("limit {filler}"));
    }
    let mut focused = CodexSession::new(&home, 2, "api");
    focused.turn("Hello", "Hello").turn("What now?", "I set the retry limit to three.");

    let hits = home.json(&["search", "retry", "limit"])["hits"].take();
    assert_eq!(each(&hits, "nativeId"), [&focused.id, &giant.id].map(String::as_str));
    let best = &hits[0];
    assert_eq!(
        (&best["turn"], &best["role"], &best["harness"]),
        (&json!(2), &json!("assistant"), &json!("codex"))
    );
    assert_eq!(
        (&best["snippet"], &best["highlights"]),
        (&json!("I set the retry limit to three."), &json!([[10, 15], [16, 21]]))
    );
    assert_eq!(items(&home.json(&["search", "retry", "--limit", "1"])["hits"]).len(), 1);
}

#[test]
fn a_terminal_gets_highlights_and_none_of_a_sessions_escape_sequences() {
    let mut home = home();
    home.set("TERM", "xterm");
    let id = ClaudeSession::new(&home, 1, "shop")
        .turn("retry \x1b]0;owned\x07\x1b[2J \u{9b}31m\r", "Done")
        .id
        .clone();
    let shown = home.terret_at_terminal(&["search", "retry"], "").success().stdout;
    assert!(shown.contains("\x1b[1m\x1b[33mretry\x1b[0m ␛]0;owned␇␛[2J \u{fffd}31m"), "{shown:?}");
    for args in [&["show", &id][..], &["history", "list"]] {
        assert!(home.terret_at_terminal(args, "").success().stdout.contains("␛]0;owned␇"));
    }
}

//! Turns for which the harness recorded no time.

use serde_json::{Value, json};
use terret_fixtures::{Scripted, TestHome};

use crate::{each, export, grant, grant_args, home, sync};

const KIRO: [&str; 2] = ["--harness", "kiro"];

/// A Kiro session whose turns were asked at these times, in seconds.
fn session(home: &TestHome, id: &str, started: Option<jiff::Timestamp>, turns: &[(&str, Option<i64>)]) {
    let record = |kind, text: &str, at| {
        let data = json!({ "message_id": text, "content": [{ "kind": "text", "data": text }], "meta": { "timestamp": at } });
        format!("{}\n", json!({ "kind": kind, "data": data }))
    };
    let log: String = turns
        .iter()
        .map(|&(text, at)| record("Prompt", text, at) + &record("AssistantMessage", "ok", None))
        .collect();
    home.write(&format!(".kiro/sessions/cli/{id}.jsonl"), log);
    home.write(&format!(".kiro/sessions/cli/{id}.json"), json!({ "created_at": started }).to_string());
    home.write(&format!(".kiro/sessions/cli/{id}.history"), "");
}

#[expect(clippy::disallowed_methods, reason = "the binary under test has the real clock")]
fn now() -> jiff::Timestamp {
    jiff::Timestamp::now()
}

#[test]
fn they_are_searchable_and_out_of_reach_of_any_window() {
    let home = home();
    let kiro = Scripted::install(&home, "kiro");
    session(
        &home,
        "a",
        None,
        &[("giraffe", None), ("OLD", Some(1000)), ("recent", Some(now().as_second())), ("okapi", None)],
    );
    assert_eq!(each(&home.json(&["search", "giraffe"])["hits"], "at"), [&Value::Null]);
    assert!(home.terret(&["search", "giraffe"]).stdout.contains("undated"));

    let counts = |review: Value| {
        ["turns", "earlierTurns", "undatedTurns"].map(|name| review["harnesses"][0][name].clone())
    };
    assert_eq!(counts(home.json(&grant_args(&["--harness", "kiro", "--days", "99999"]))), [2, 0, 2]);
    let shown = home.terret(&grant_args(&KIRO)).success().stdout;
    let rows = "  Left out  1 earlier turn\n  Undated   2 turns without a time, out of reach of the time window; still searchable\n";
    assert!(shown.contains(rows), "{shown}");

    assert_eq!(counts(grant(&home, &KIRO)), [1, 1, 2]);
    assert_eq!(sync(&home), "exit 0, accepted 1");
    assert!(
        !["giraffe", "okapi"].iter().any(|word| home.read("sent").contains(word))
            && kiro.take_sent().contains("recent")
    );
    assert_eq!(each(&home.json(&["capture", "sessions"])["sessions"], "undatedTurns"), [2]);
    assert!(home.terret(&["capture", "sessions"]).stdout.contains("2 turns without a time"));
    home.terret(&["capture", "source", "a", "--from-turn", "1", "--to-turn", "1"]).fails(1, "it has no time");
    home.terret(&["capture", "source", "a", "--from-turn", "2", "--to-turn", "2"])
        .fails(1, "before the grant's date");
}

#[test]
fn a_session_that_began_inside_the_window_brings_them_in_without_a_time() {
    let home = home();
    Scripted::install(&home, "kiro");
    session(&home, "a", Some(now()), &[("inside", None)]);
    session(&home, "b", Some(jiff::Timestamp::UNIX_EPOCH), &[("begun long ago, asked who knows when", None)]);
    let review = &grant(&home, &KIRO)["harnesses"][0];
    assert_eq!([&review["turns"], &review["earlierTurns"], &review["undatedTurns"]], [1, 0, 1]);
    assert_eq!(sync(&home), "exit 0, accepted 1");
    assert_eq!(export(&home)[0]["turns"][0]["at"], Value::Null);
}

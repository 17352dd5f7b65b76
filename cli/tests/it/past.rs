//! Puts sessions of any shape and date into history, through `history import`.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use terret_fixtures::TestHome;

use crate::{each, text};

#[expect(clippy::disallowed_methods, reason = "the program under test reads the real clock")]
pub(crate) fn days_ago(days: i64) -> Timestamp {
    Timestamp::now() - SignedDuration::from_hours(24 * days)
}

/// A finished turn, with these fields besides.
pub(crate) fn turn(user: &str, assistant: &str, more: Value) -> Value {
    merged(json!({ "user": user, "assistant": assistant, "at": "2026-11-02T09:00:00Z" }), more)
}

fn merged(mut value: Value, more: Value) -> Value {
    value.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    value
}

/// A Codex session in `~/shop`, unless `more` says otherwise.
pub(crate) fn session(home: &TestHome, id: &str, turns: &[Value], more: Value) -> Value {
    merged(json!({ "harness": "codex", "nativeId": id, "cwd": home.path("shop"), "turns": turns }), more)
}

pub(crate) fn import(home: &TestHome, sessions: &[Value]) -> Value {
    let lines: String = sessions.iter().map(|session| format!("{session}\n")).collect();
    home.terret_with_input(&["history", "import", "-", "--json"], lines).success().json()
}

/// One session for each id and request.
pub(crate) fn import_requests(home: &TestHome, requests: &[(&str, &str)]) {
    import(
        home,
        &requests
            .iter()
            .map(|(id, user)| session(home, id, &[turn(user, "Done.", json!({}))], json!({})))
            .collect::<Vec<_>>(),
    );
}

/// The native ids that a search finds, best first.
pub(crate) fn found(home: &TestHome, args: &[&str]) -> String {
    each(&home.json(&[&["search"], args].concat())["hits"], "nativeId")
        .into_iter()
        .map(text)
        .collect::<Vec<_>>()
        .join(" ")
}

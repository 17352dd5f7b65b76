//! Preparing again, and what becomes of the earlier records.

use serde_json::{Value, json};
use terret_fixtures::{ClaudeSession, StandIn, TestHome};

use crate::capture::{home_with_a_decision, ranges, spans};
use crate::capture_by_hand::{home_and_payload, submit};
use crate::{counts_of, database, each, grant, home, records, sync, text};

/// An answer with one item for each name and statement.
pub(crate) fn answer_with(items: &[(&str, &str)]) -> Value {
    let mut answer = StandIn::answer("Something was decided.");
    let item = |(name, statement): &(&str, &str)| {
        let mut item = answer["evidence"][0].clone();
        (item["itemRef"], item["statement"]) = (json!(name), json!(statement));
        item
    };
    answer["evidence"] = items.iter().map(item).collect();
    answer
}

pub(crate) fn force(home: &TestHome) -> String {
    counts_of(home, &["sync", "--session", "00000001", "--all", "--force"])
}

/// Each record's status and statement, sorted.
pub(crate) fn standing(home: &TestHome) -> Vec<String> {
    let mut lines: Vec<_> = records(home)
        .iter()
        .map(|record| format!("{} {}", text(&record["status"]), text(&record["statement"])))
        .collect();
    lines.sort();
    lines
}

pub(crate) fn id_of(home: &TestHome, statement: &str) -> String {
    text(&records(home).iter().find(|record| record["statement"] == statement).unwrap()["id"]).to_owned()
}

#[test]
fn force_replaces_records_and_keeps_their_versions_and_the_users_word() {
    let home = home_with_a_decision();
    let model = StandIn::of(&home);
    model.answer_call(1, &answer_with(&[("a", "A1."), ("b", "B1."), ("c", "C1."), ("d", "D1.")]).to_string());
    model.answer_call(2, &answer_with(&[("a", "A2."), ("c", "C2."), ("e", "E2.")]).to_string());
    model.answer_call(3, &answer_with(&[("a", "A3.")]).to_string());
    grant(&home, &[]);
    sync(&home);
    let a = id_of(&home, "A1.");
    _ = ["C1.", "D1."].map(|statement| home.json(&["memory", "approve", &id_of(&home, statement)]));

    assert_eq!(force(&home), "exit 0, accepted 1");
    assert_eq!(
        standing(&home),
        ["approved C1.", "approved D1.", "contextual A2.", "contextual E2.", "superseded B1."]
    );
    assert_eq!(force(&home), "exit 0, accepted 1");
    assert_eq!(
        standing(&home),
        ["approved C1.", "approved D1.", "contextual A3.", "superseded B1.", "superseded E2."]
    );
    assert_eq!(each(&home.json(&["memory", "show", &a])["earlierVersions"], "statement"), ["A2.", "A1."]);
    assert_eq!((sync(&home).as_str(), model.calls()), ("exit 0, alreadySynced 1", 3));

    home.json(&["history", "forget", "00000001", "--approved"]);
    assert_eq!(home.files_holding(home.data(), "A1."), [""; 0]);
}

#[test]
fn an_empty_invalid_or_rejected_result_replaces_nothing() {
    let home = home_with_a_decision();
    let model = StandIn::of(&home);
    grant(&home, &[]);
    sync(&home);
    let before = records(&home);
    let empty = json!({ "title": "Nothing", "summary": "Nothing.", "decisions": [], "verification": [], "evidence": [], "emptyReason": "Small talk." });
    model.answer_call(2, &empty.to_string());
    assert_eq!(force(&home), "exit 0, alreadySynced 1");
    [3, 4].into_iter().for_each(|call| model.answer_call(call, "no"));
    assert_eq!(force(&home), "exit 1, alreadySynced 1, failed 1");

    grant(&home, &["--approval", "manual"]);
    assert_eq!(force(&home), "exit 0, alreadySynced 1, queued 1");
    home.json(&["capture", "reject", text(&home.json(&["capture", "pending"])["pending"][0]["id"])]);
    assert_eq!((sync(&home).as_str(), model.calls(), records(&home)), ("exit 0, alreadySynced 1", 5, before));
}

#[test]
fn an_accepted_range_is_taken_whole_and_later_checkpoints_stay() {
    let home = home();
    StandIn::install(&home);
    let mut session = ClaudeSession::new(&home, 1, "shop");
    session.days_ago(9).turn("one", "a");
    grant(&home, &[]);
    sync(&home);
    session.days_ago(5).turn("two", "b").days_ago(0).turn("three", "c");
    sync(&home);
    assert_eq!(counts_of(&home, &["sync", "--days", "1", "--force"]), "exit 0, accepted 1, alreadySynced 1");
    home.json(&["capture", "prepare", "00000001", "--force"]);
    assert_eq!(sync(&home), "exit 0, accepted 1, alreadySynced 1");
    assert_eq!(ranges(&home), spans([(1, 1), (2, 3), (2, 3), (1, 1)]));

    // A part of it now lies outside the grant.
    grant(&home, &["--days", "2"]);
    let run = home.terret(&["sync", "--days", "1", "--force"]).success();
    assert!(run.stderr.contains("turns 2 to 3 are one range, which stays as it is"), "{run}");
    assert_eq!(StandIn::of(&home).calls(), 4);
}

#[test]
fn a_turn_that_grows_or_is_rewound_is_stale_until_it_is_forced() {
    let home = home();
    StandIn::install(&home);
    let mut session = ClaudeSession::new(&home, 1, "shop");
    session.turn("one", "a");
    grant(&home, &[]);
    sync(&home);
    session.report("and a late addition");
    assert_eq!(
        (sync(&home).as_str(), &records(&home)[0]["status"]),
        ("exit 0, alreadySynced 1", &json!("stale"))
    );
    force(&home);
    assert_eq!(each(&json!(records(&home)), "status"), ["contextual"]);

    let before_three = session.turn("two", "b").parent.clone();
    session.turn("three", "c");
    sync(&home);
    session.parent = before_three;
    session.ask("instead");
    let report = home.json(&["sync", "--days", "1", "--force"]);
    assert_eq!(each(&report["remarks"], "text"), ["of turns 2 to 3, these no longer exist: 3"]);
    assert_eq!(ranges(&home)[3..], spans([(1, 1), (2, 2)]));
}

#[test]
fn by_hand_a_partial_overlap_is_refused_and_a_late_retry_undoes_nothing() {
    let (mut home, original) = home_and_payload(&[]);
    // The first payload reaches the hub, and a copy of its row waits for a receipt that was lost.
    home.set("TERRET_FAULTS", "hub=lose-reply");
    submit(&home, &original, &[]).fails(1, "the hub did not answer");
    home.unset("TERRET_FAULTS");
    let mut forced = original.clone();
    forced["evidence"][0]["statement"] = json!("Calls are retried five times.");
    submit(&home, &forced, &["--force"]).fails(1, "on its way to the hub");
    let capture = database(&home, "capture.db");
    capture.execute_batch("CREATE TEMP TABLE late AS SELECT * FROM ranges; CREATE TEMP TABLE its AS SELECT * FROM range_turns").unwrap();
    sync(&home);

    let mut part = forced.clone();
    part["toTurn"] = json!(1);
    submit(&home, &part, &["--force"]).fails(1, "turns 1 to 2 are one range");
    let receipt = submit(&home, &forced, &["--force"]).success().json();
    assert_eq!(submit(&home, &forced, &["--force"]).success().json(), receipt);
    submit(&home, &original, &[]).fails(1, "already have another payload");

    capture
        .execute_batch("INSERT INTO ranges SELECT * FROM late; INSERT INTO range_turns SELECT * FROM its")
        .unwrap();
    assert!(sync(&home).starts_with("exit 0, accepted 1"));
    assert_eq!(standing(&home), ["contextual Calls are retried five times."]);
    assert_eq!(submit(&home, &forced, &[]).success().json(), receipt);
}

#[test]
fn force_passes_a_hold_and_replaces_a_payload_that_waits() {
    let home = home_with_a_decision();
    let model = StandIn::of(&home);
    grant(&home, &["--approval", "manual"]);
    [1, 2].into_iter().for_each(|call| model.answer_call(call, "no"));
    model.answer_call(4, &StandIn::answer("The better one.").to_string());
    assert_eq!(sync(&home), "exit 1, held 1, failed 1");
    assert_eq!([force(&home), force(&home)], ["exit 0, queued 1"; 2]);
    home.json(&["capture", "pending"]);
    home.json(&["capture", "approve"]);
    assert_eq!(standing(&home), ["contextual The better one."]);
}

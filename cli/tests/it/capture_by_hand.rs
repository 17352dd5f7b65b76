//! `capture source` and `capture submit`, and through them the validator.

use serde_json::{Value, json};
use terret_fixtures::{ClaudeSession, Run, StandIn, TestHome};

use crate::{grant, home, records, sync};

/// A home with turns 1 and 2 settled and turn 3 running, and the smallest payload for the first two.
pub(crate) fn home_and_payload(grant_changes: &[&str]) -> (TestHome, Value) {
    let home = home();
    StandIn::install(&home);
    let id = ClaudeSession::new(&home, 1, "shop")
        .turn("Retry three times", "Done")
        .turn("Add jitter", "Added")
        .ask("And?")
        .id
        .clone();
    grant(&home, grant_changes);
    let packet = home.json(&["capture", "source", &id, "--from-turn", "1", "--to-turn", "2"]);
    let source = json!({ "role": "user", "turn": 1, "locator": packet["messages"][0]["locator"], "excerptMode": "synthesized" });
    let payload = json!({
        "harness": "claude-code", "sessionRef": packet["sessionRef"], "fromTurn": 1, "toTurn": 2, "title": "Retries", "summary": "Retries were set.",
        "evidence": [{
            "kind": "activity", "title": "Retry", "statement": "Calls are retried three times.", "itemRef": "t1_retry",
            "workContext": "Hardening the client.", "decisionRefs": [0], "sources": [source],
        }],
        "verification": [], "decisions": ["Retry three times."], "redactionVersion": 5,
    });
    (home, payload)
}

pub(crate) fn submit(home: &TestHome, payload: &Value, flags: &[&str]) -> Run {
    home.terret_with_input(&[&["capture", "submit", "--json"], flags].concat(), payload.to_string())
}

#[test]
fn the_same_payload_gives_the_same_receipt_and_another_is_refused() {
    let (home, mut payload) = home_and_payload(&[]);
    insta::assert_snapshot!(
        home.terret(&["capture", "source", "00000001", "--from-turn", "1", "--to-turn", "2", "--json"])
            .timeless()
    );
    let receipt = submit(&home, &payload, &[]).success().json();
    let resaved = format!("\u{feff}{payload:#}\n").replace('\n', "\r\n").replace("claude-code", "Claude");
    assert_eq!(home.terret_with_input(&["capture", "submit", "--json"], resaved).success().json(), receipt);

    payload["title"] = json!("Other");
    submit(&home, &payload, &[]).fails(1, "turns 1 to 2 already have another payload");
    assert_eq!((records(&home).len(), sync(&home).as_str()), (1, "exit 0, alreadySynced 1"));
}

#[test]
fn a_payload_settles_a_hold() {
    let (home, payload) = home_and_payload(&[]);
    [1, 2].into_iter().for_each(|call| StandIn::of(&home).answer_call(call, "{}"));
    assert_eq!(sync(&home), "exit 1, held 1, failed 1");
    submit(&home, &payload, &[]).success();
    assert_eq!(sync(&home), "exit 0, alreadySynced 1");
}

#[test]
fn under_manual_approval_only_the_user_can_submit_past_the_queue() {
    let (mut home, payload) = home_and_payload(&["--approval", "manual"]);
    home.set("CLAUDECODE", "1");
    submit(&home, &payload, &["--approved"]).fails(1, "only the user");
    assert_eq!(
        (&submit(&home, &payload, &[]).success().json()["receiptId"], records(&home).len()),
        (&json!(null), 0)
    );
    home.unset("CLAUDECODE");
    assert!(submit(&home, &payload, &["--approved"]).success().json()["receiptId"].is_string());
    assert_eq!(records(&home).len(), 1);
}

#[test]
fn every_broken_rule_is_named_and_nothing_is_quoted_or_stored() {
    let (home, valid) = home_and_payload(&[]);
    let item = &valid["evidence"][0];
    let cases = [
        ("/redactionVersion", json!(4)),
        ("/harness", json!("codex")),
        ("/toTurn", json!(3)),
        ("/toTurn", json!(4_000_000_000_u32)),
        ("/fromTurn", json!("CANARY")),
        ("/title", json!("é".repeat(121))),
        ("/summary", json!(" ")),
        ("/summary", json!("Ask CANARY@example.com")),
        ("/decisions", json!(["One", "Unsupported"])),
        ("/verification", json!(["Ran it in C:\\CANARY\\shop"])),
        ("/evidence", json!([])),
        ("/evidence", json!([item, item])),
        (
            "/evidence",
            Value::from_iter((0..31).map(|index| {
                item.to_string().replace("t1_retry", &format!("t{index}")).parse::<Value>().unwrap()
            })),
        ),
        ("/emptyReason", json!("But there is evidence")),
        ("/CANARY", json!(1)),
        ("/evidence/0/CANARY", json!(1)),
        ("/evidence/0/kind", json!("CANARY")),
        ("/evidence/0/statement", json!("Use\n```\nCANARY\n```")),
        ("/evidence/0/statement", json!("It is postgres://app:CANARY@db/x")),
        ("/evidence/0/workContext", json!("In /home/CANARY/shop")),
        ("/evidence/0/title", json!("\u{1b}[2JCANARY")),
        ("/evidence/0/entities", json!(["API_TOKEN=CANARY12345"])),
        ("/evidence/0/decisionRefs", json!([0, 1])),
        ("/evidence/0/supersedes", json!("CANARY")),
        ("/evidence/0/sources", json!([])),
        ("/evidence/0/sources/0/locator", json!("CANARY")),
        ("/evidence/0/sources/0/role", json!("assistant")),
        ("/evidence/0/sources/0/turn", json!(2)),
        ("/evidence/0/sources/0/excerptMode", json!("CANARY")),
    ];
    let mut refusals = String::new();
    for (pointer, value) in cases {
        let (mut payload, (parent, field)) = (valid.clone(), pointer.rsplit_once('/').unwrap());
        payload.pointer_mut(parent).unwrap()[field] = value;
        let run = submit(&home, &payload, &[]).fails(1, "error: ");
        refusals += &format!("{pointer}\n  {}\n", run.stderr.lines().next().unwrap());
        assert!(!run.stderr.contains("CANARY"), "{run}");
    }
    insta::assert_snapshot!(refusals);

    for (input, message) in [
        ("", "is empty"),
        ("[1]", "not a JSON object"),
        ("{\"CANARY", "line 1"),
        ("{}", "lacks the field"),
        (&" ".repeat(2 << 20), "1 MiB"),
    ] {
        home.terret_with_input(&["capture", "submit"], input).fails(1, message);
    }
    assert_eq!((records(&home).len(), home.files_holding("", "CANARY").len()), (0, 0));
}

#[test]
fn only_the_users_message_can_make_something_the_users_word() {
    let (home, mut payload) = home_and_payload(&[]);
    let packet = home.json(&["capture", "source", "00000001", "--from-turn", "1", "--to-turn", "2"]);
    let item = &mut payload["evidence"][0];
    (item["sources"][0]["role"], item["sources"][0]["locator"]) =
        (json!("assistant"), packet["messages"][1]["locator"].clone());
    let mut claiming = payload.clone();
    claiming["evidence"][0]["confidence"] = json!("verified");
    submit(&home, &claiming, &[]).fails(1, "needs a user message");
    submit(&home, &payload, &[]).success();
    assert_eq!(
        [&records(&home)[0]["attribution"], &records(&home)[0]["confidence"]],
        ["assistant", "reported"]
    );
}

#[test]
fn the_published_schema_is_current() {
    let published =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/payload.schema.json")).unwrap();
    assert!(
        home().terret(&["capture", "schema"]).stdout == published,
        "run `terret capture schema > docs/payload.schema.json`"
    );
}

#[test]
fn the_skills_commands_run_as_it_spells_them() {
    let (home, payload) = home_and_payload(&[]);
    home.json(&["install", "claude"]);
    let skill = home.read(".claude/skills/terret-capture-by-hand/SKILL.md");
    let spans: Vec<&str> = skill.split('`').skip(1).step_by(2).collect();
    let commands: Vec<&str> = spans.iter().filter_map(|span| span.strip_prefix("terret capture ")).collect();
    assert_eq!(commands.len(), 4);
    for command in commands {
        let command = command.replace("SESSION", "00000001").replace(" A ", " 1 ").replace(" B ", " 2 ");
        let mut shell = home.command("sh");
        shell.env("CLAUDECODE", "1").args(["-c", &format!("{} capture {command}", spans[1])]);
        home.finish(&mut shell, payload.to_string().as_bytes()).success();
    }
    assert_eq!(records(&home).len(), 1);

    home.json(&["install", "claude", "--read-only"]);
    assert!(!home.path(".claude/skills/terret-capture-by-hand").exists());
}

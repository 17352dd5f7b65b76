//! Consent, ranges and records.

use serde_json::{Value, json};
use terret_fixtures::{ClaudeSession, CodexSession, StandIn, TestHome};

use crate::{each, grant, grant_args, home, items, records, sync};

pub(crate) fn home_with_a_decision() -> TestHome {
    let home = home();
    StandIn::install(&home);
    ClaudeSession::new(&home, 1, "shop").turn("Store orders in Postgres", "Done");
    home
}

/// The first and last turn of each packet so far.
pub(crate) fn ranges(home: &TestHome) -> Vec<(Value, Value)> {
    let model = StandIn::of(home);
    (1..=model.calls())
        .map(|call| model.packet(call))
        .map(|packet| (packet["fromTurn"].clone(), packet["toTurn"].clone()))
        .collect()
}

pub(crate) fn spans<const N: usize>(spans: [(u32, u32); N]) -> [(Value, Value); N] {
    spans.map(|(from, to)| (json!(from), json!(to)))
}

#[test]
fn a_review_grants_nothing_and_start_does() {
    let home = home_with_a_decision();
    ClaudeSession::new(&home, 2, "shop").days_ago(40).turn("Long ago", "Done");
    assert_eq!(sync(&home), "exit 0");
    insta::assert_snapshot!("review", home.terret(&grant_args(&["--project", "shop"])).timeless());
    home.terret_at_terminal(&grant_args(&[]), "\n").success();
    assert_eq!((sync(&home).as_str(), StandIn::of(&home).calls()), ("exit 0", 0));

    let review = grant(&home, &[]);
    assert_eq!([&review["sessions"], &review["turns"], &review["calls"]], [1, 1, 1]);
    assert_eq!(StandIn::of(&home).calls(), 0);
    assert_eq!(sync(&home), "exit 0, accepted 1");
    assert_eq!((sync(&home).as_str(), StandIn::of(&home).calls()), ("exit 0, alreadySynced 1", 1));
    insta::assert_snapshot!("status", home.terret(&["status"]).timeless());
}

#[test]
fn a_record_carries_its_source() {
    let home = home_with_a_decision();
    grant(&home, &[]);
    sync(&home);
    let mut run = home.terret(&["memory", "list", "--all-projects", "--json"]);
    run.stdout = format!("{:#}", run.json());
    insta::assert_snapshot!(run.timeless());
}

#[test]
fn nothing_is_defaulted_and_an_agent_cannot_grant() {
    let mut home = home_with_a_decision();
    for missing in ["--days", "--all-projects", "--harness", "--approval"] {
        let mut args = grant_args(&["--start"]);
        let at = args.iter().position(|arg| *arg == missing).unwrap();
        args.drain(at..at + if missing == "--all-projects" { 1 } else { 2 });
        home.terret(&args).fails(2, if missing == "--all-projects" { "--project" } else { missing });
    }
    home.terret(&grant_args(&["--schedule", "60", "--start"])).fails(1, "nothing was granted");
    home.repository("shop");
    home.terret(&grant_args(&["--project", "shop/typo", "--start"])).fails(1, "there is no folder");

    home.set("CLAUDECODE", "1");
    home.terret(&grant_args(&["--start"])).fails(1, "only the user can grant");
    home.terret_at_terminal(&grant_args(&[]), "y\n").success();
    home.terret(&["config", "set", "recall.across_projects", "true"]).fails(1, "only the user");
    assert_eq!(sync(&home), "exit 0");
}

#[test]
fn only_granted_projects_dates_and_harnesses_reach_the_model() {
    let home = home();
    let model = StandIn::install(&home);
    home.repository("a/api");
    home.repository("b/api");
    home.git("a/api", &["worktree", "add", "-q", "../../fix"]);
    ClaudeSession::new(&home, 1, "a/api/src")
        .days_ago(40)
        .turn("OUTSIDE: too old", "x")
        .days_ago(1)
        .turn("inside", "y");
    ClaudeSession::new(&home, 2, "fix").turn("inside, in a worktree", "y");
    ClaudeSession::new(&home, 3, "b/api").turn("OUTSIDE: a namesake", "x");
    ClaudeSession::new(&home, 4, "a/api-private").turn("OUTSIDE: same prefix", "x");
    ClaudeSession::new(&home, 5, "a/api").user("OUTSIDE: no folder", json!({ "cwd": null })).report("x");
    ClaudeSession::new(&home, 6, "a/api")
        .user("OUTSIDE: a script", json!({ "entrypoint": "sdk-cli" }))
        .report("x");
    CodexSession::new(&home, 7, "a/api").turn("OUTSIDE: another harness", "x");

    grant(&home, &["--project", "a/api", "--skip-headless"]);
    assert_eq!(sync(&home), "exit 0, accepted 2");
    assert_eq!(ranges(&home), spans([(2, 2), (1, 1)]));
    assert_eq!(home.files_holding("stand-in", "OUTSIDE"), [""; 0]);
    assert_eq!(each(&home.json(&["capture", "sessions"])["sessions"], "capturedTurns"), [1, 1]);

    home.json(&["capture", "revoke"]);
    ClaudeSession::new(&home, 8, "a/api").turn("after the grant", "x");
    assert_eq!((sync(&home).as_str(), model.calls()), ("exit 0, alreadySynced 2", 2));
}

#[test]
fn only_settled_turns_that_stand_are_taken() {
    let home = home();
    let model = StandIn::install(&home);
    let mut session = ClaudeSession::new(&home, 1, "shop");
    session.ask("interrupted").assistant(json!({ "type": "text", "text": "half a report" }), "max_tokens");
    let before_rewound = session.parent.clone();
    session.turn("taken back", "x");
    grant(&home, &[]);
    session.parent = before_rewound;
    session
        .ask("pick")
        .tool("AskUserQuestion", json!({}), "", json!({ "answers": { "Which?": "This" } }))
        .report("ok");
    session.ask("still running");

    assert_eq!(sync(&home), "exit 0, accepted 1");
    assert_eq!(each(&model.packet(1)["messages"], "text"), ["interrupted", "pick", "Which?", "This", "ok"]);
    session.report("finished");
    assert_eq!(sync(&home), "exit 0, accepted 1, alreadySynced 1");
    assert_eq!(ranges(&home), spans([(1, 3), (4, 4)]));
}

#[test]
fn a_range_holds_at_most_12_turns_128_messages_and_256_kib() {
    let home = home();
    StandIn::install(&home);
    let mut session = ClaudeSession::new(&home, 1, "shop");
    for _ in 1..=13 {
        session.turn("small", "ok");
    }
    for _ in 14..=16 {
        session.turn(&"x".repeat(100 << 10), "ok");
    }
    let answers = Value::from_iter((0..40).map(|index| (format!("question {index}"), "yes")));
    for _ in 17..=18 {
        session
            .ask("quiz")
            .tool("AskUserQuestion", json!({}), "", json!({ "answers": answers }))
            .report("ok");
    }
    assert_eq!(grant(&home, &[])["calls"], 4);
    assert_eq!(sync(&home), "exit 0, accepted 4");
    assert_eq!(ranges(&home), spans([(1, 12), (13, 15), (16, 17), (18, 18)]));
}

#[test]
fn the_daily_budget_stops_calls_and_is_no_failure() {
    let home = home_with_a_decision();
    ClaudeSession::new(&home, 2, "shop").days_ago(3).turn("older", "ok");
    grant(&home, &["--daily-calls", "1"]);
    assert_eq!(sync(&home), "exit 0, accepted 1, pending 1");
    assert_eq!(StandIn::of(&home).packet(1)["messages"][0]["text"], "older");
    assert_eq!(sync(&home), "exit 0, alreadySynced 1, pending 1");
    assert_eq!(home.json(&["status"])["harnesses"][0]["capture"]["stall"]["kind"], "budget");
}

#[test]
fn under_manual_approval_nothing_reaches_the_hub_unasked() {
    let mut home = home_with_a_decision();
    grant(&home, &["--approval", "manual"]);
    assert_eq!([sync(&home), sync(&home)], ["exit 0, queued 1"; 2]);
    assert_eq!((records(&home).len(), StandIn::of(&home).calls()), (0, 1));

    let pending = home.json(&["capture", "pending"])["pending"].take();
    let id = items(&pending)[0]["id"].as_str().unwrap();
    home.terret(&["capture", "approve", id, "unknown"]).fails(1, "no payload `unknown`");
    home.set("CLAUDECODE", "1");
    home.terret(&["capture", "approve", id]).fails(1, "only the user");
    home.unset("CLAUDECODE");
    home.json(&["capture", "approve", id]);
    assert_eq!(records(&home)[0]["statement"], pending[0]["payload"]["evidence"][0]["statement"]);
}

#[test]
fn a_queued_payload_is_given_up_when_one_of_its_turns_is_rewound() {
    let home = home();
    StandIn::install(&home);
    let mut session = ClaudeSession::new(&home, 1, "shop");
    let after_first = session.turn("one", "a").parent.clone();
    session.turn("two", "b");
    grant(&home, &["--approval", "manual"]);
    sync(&home);
    session.parent = after_first;
    session.ask("three");
    assert_eq!(home.json(&["capture", "pending"]), json!({ "pending": [], "outsideGrant": [] }));
    assert_eq!((sync(&home).as_str(), ranges(&home)), ("exit 0, queued 1", spans([(1, 2), (1, 1)]).into()));
}

#[test]
fn source_text_goes_on_stdin_and_other_keys_go_nowhere() {
    let mut home = home_with_a_decision();
    grant(&home, &[]);
    for name in ["ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "AWS_SECRET_ACCESS_KEY", "CLAUDECODE"] {
        home.set(name, "CANARY");
    }
    assert_eq!(sync(&home), "exit 0, accepted 1");
    let mut holders = home.files_holding("stand-in", "Store orders in Postgres");
    holders.extend(home.files_holding("", "CANARY"));
    assert_eq!(holders, ["input-1"]);
    insta::assert_snapshot!("instructions", StandIn::of(&home).seen(1, "instructions"));
}

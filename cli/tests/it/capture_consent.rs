//! Pausing, purging, approving, and what does not widen a grant.

use serde_json::json;
use terret_fixtures::{ClaudeSession, CodexSession, StandIn};

use crate::capture::home_with_a_decision;
use crate::capture_by_hand::{home_and_payload, submit};
use crate::capture_faults::{hanging_sync, private_files};
use crate::{capture_status, counts_of, each, grant, home, items, records, sync, text};

#[test]
fn a_pause_cancels_the_call_that_runs() {
    let home = home_with_a_decision();
    grant(&home, &[]);
    let (running, grandchild) = hanging_sync(&home, 1);
    assert_eq!(home.json(&["capture", "pause"]), json!({ "paused": ["claude-code"] }));
    home.outcome(running.wait_with_output().unwrap()).success();
    home.wait_until_dead(&grandchild);
    assert_eq!((private_files(&home), &capture_status(&home)["callsToday"]), (0, &json!(1)));

    assert_eq!((sync(&home).as_str(), StandIn::of(&home).calls()), ("exit 0, pending 1", 1));
    home.json(&["capture", "resume"]);
    assert_eq!(sync(&home), "exit 0, accepted 1");
}

#[test]
fn no_way_in_passes_a_pause_or_a_missing_grant() {
    let (mut home, payload) = home_and_payload(&["--approval", "manual"]);
    let id = submit(&home, &payload, &[]).success().json()["queuedId"].take();
    ClaudeSession::new(&home, 2, "shop").turn("due", "ok");
    home.write("list.json", r#"{"sessions":[{"sessionRef":"00000002","fromTurn":1,"throughTurn":1}]}"#);
    let try_every_way = |home: &terret_fixtures::TestHome, refusal: &str| {
        submit(home, &payload, &["--approved", "--force"]).fails(1, refusal);
        home.terret(&["capture", "prepare", "00000002", "--force"]).fails(1, refusal);
        home.terret(&["capture", "recover", "--selection", "list.json"]).fails(1, refusal);
        assert_eq!(home.terret(&["capture", "approve", text(&id)]).code, Some(1));
        for flags in [&[][..], &["--scheduled"], &["--backfill"], &["--days", "9", "--force"]] {
            home.terret(&[&["sync"], flags].concat()).success();
        }
        assert_eq!((StandIn::of(home).calls(), records(home).len()), (0, 0));
    };

    home.json(&["capture", "pause"]);
    try_every_way(&home, "capture is paused");
    // Neither a new Start nor an agent ends it.
    assert_eq!(grant(&home, &["--approval", "manual"])["harnesses"][0]["paused"], true);
    home.set("CLAUDECODE", "1");
    home.terret(&["capture", "resume"]).fails(1, "only the user");
    home.unset("CLAUDECODE");
    try_every_way(&home, "capture is paused");

    home.json(&["capture", "revoke"]);
    home.json(&["capture", "resume"]);
    home.json(&["install", "claude"]);
    home.json(&["config", "set", "capture.model.claude", "haiku"]);
    try_every_way(&home, "outside the grant");
    home.terret(&["sync", "--session", "00000002", "--all", "--force"]).fails(1, "outside the grant");
}

#[test]
fn a_pause_and_a_resume_can_be_for_one_harness() {
    let home = home_with_a_decision();
    CodexSession::new(&home, 2, "shop").turn("in Codex", "ok");
    grant(&home, &["--harness", "claude", "codex", "--prepare-with", "claude"]);
    assert_eq!(home.json(&["capture", "pause", "--harness", "codex"])["paused"], json!(["codex"]));
    assert_eq!(sync(&home), "exit 0, accepted 1, pending 1");
    home.json(&["capture", "pause"]);
    assert_eq!(home.json(&["capture", "resume", "--harness", "claude"])["paused"], json!(["codex"]));
    // Claude Code's model would read Codex's sessions, so its pause holds for them too.
    home.json(&["capture", "resume"]);
    assert_eq!(
        home.json(&["capture", "pause", "--harness", "claude"])["paused"],
        json!(["claude-code", "codex"])
    );
}

#[test]
fn a_purge_needs_a_pause_and_approval_and_keeps_history_and_records() {
    let mut home = home_with_a_decision();
    home.json(&["config", "set", "capture.aliases", "on"]);
    grant(&home, &[]);
    sync(&home);
    grant(&home, &["--approval", "manual"]);
    ClaudeSession::new(&home, 2, "shop").days_ago(1).turn("to be held", "ok");
    ClaudeSession::new(&home, 3, "shop").turn("to be queued", "ok");
    let model = StandIn::of(&home);
    [2, 3].into_iter().for_each(|call| model.answer_call(call, "no"));
    model.answer_call(4, &StandIn::answer("A quokka statement.").to_string());
    assert_eq!(sync(&home), "exit 1, alreadySynced 1, queued 1, held 1, failed 1");

    home.terret(&["capture", "purge", "--approved"]).fails(1, "not paused");
    home.json(&["capture", "pause"]);
    insta::assert_snapshot!(home.terret(&["capture", "purge"]));
    home.set("CLAUDECODE", "1");
    home.terret(&["capture", "purge", "--approved"]).fails(1, "only the user");
    home.unset("CLAUDECODE");
    assert!(!home.files_holding(home.data(), "quokka").is_empty());

    home.json(&["capture", "purge", "--approved"]);
    assert_eq!(home.files_holding(home.data(), "quokka"), [""; 0]);
    assert_eq!(
        home.json(&["capture", "purge"]),
        json!({ "purged": false, "outbox": [], "holds": [], "quarantined": 0, "names": 0 })
    );
    assert_eq!((sync(&home).as_str(), records(&home).len()), ("exit 0, alreadySynced 1, pending 2", 1));
}

#[test]
fn approve_sends_what_the_user_was_shown_in_order_and_one_can_be_rejected() {
    let mut home = home();
    StandIn::install(&home);
    home.add_script("notify-send", "#!/bin/sh\necho \"$@\" >> ~/notified");
    for (call, statement) in [(1, "First."), (2, "Second."), (3, "Third."), (4, "Unseen.")] {
        StandIn::of(&home).answer_call(call, &StandIn::answer(statement).to_string());
    }
    for number in 1..=3 {
        ClaudeSession::new(&home, number, "shop").days_ago(9 - i64::from(number)).turn("private words", "ok");
    }
    grant(&home, &["--approval", "manual"]);
    assert_eq!(sync(&home), "exit 0, queued 3");
    if cfg!(target_os = "linux") {
        assert_eq!(
            home.read("notified"),
            "--app-name=terret -- terret 3 new payloads to approve. Run: terret capture pending\n"
        );
    }
    home.terret(&["capture", "approve"]).fails(1, "you have not been shown");

    let pending = home.json(&["capture", "pending"])["pending"].take();
    home.json(&["capture", "reject", text(&pending[1]["id"])]);
    ClaudeSession::new(&home, 4, "shop").turn("later", "ok");
    assert_eq!((sync(&home).as_str(), StandIn::of(&home).calls()), ("exit 0, queued 3", 4));
    home.set("CLAUDECODE", "1");
    assert_eq!(items(&home.json(&["capture", "pending"])["pending"]).len(), 3);
    home.unset("CLAUDECODE");

    assert_eq!(home.json(&["capture", "approve"])["queued"], 1);
    assert_eq!(each(&json!(records(&home)), "statement"), ["Third.", "First."]);
}

#[test]
fn a_payload_waits_if_either_the_old_or_the_new_grant_asks_for_approval() {
    for (before, after) in [("manual", "automatic"), ("automatic", "manual")] {
        let home = home_with_a_decision();
        grant(&home, &["--approval", before]);
        home.json(&["capture", "prepare", "00000001"]);
        grant(&home, &["--approval", after]);
        assert_eq!(sync(&home), "exit 0, queued 1", "{before}");
    }
}

#[test]
fn a_payload_that_a_narrower_grant_leaves_out_is_listed_and_can_be_rejected() {
    let home = home_with_a_decision();
    let turns = |field: &str| home.json(&["capture", "sessions"])["sessions"][0][field].as_u64().unwrap();
    grant(&home, &["--approval", "manual"]);
    assert_eq!(sync(&home), "exit 0, queued 1");
    assert!(turns("capturedTurns") == 0 && turns("queuedTurns") > 0);

    grant(&home, &["--days", "0"]);
    let listed = home.json(&["capture", "pending"]);
    assert!(items(&listed["pending"]).is_empty());
    home.json(&["capture", "reject", text(&listed["outsideGrant"][0])]);
    grant(&home, &[]);
    assert_eq!((sync(&home).as_str(), records(&home).len()), ("exit 0", 0));
    assert!(turns("capturedTurns") == 0 && turns("rejectedTurns") > 0);
}

#[test]
fn a_grant_must_name_its_projects_and_tells_of_those_below_a_folder() {
    let home = home();
    StandIn::install(&home);
    home.repository("work/shop");
    ClaudeSession::new(&home, 1, "work/shop").turn("one", "ok");
    let args = [
        "capture",
        "grant",
        "--harness",
        "claude",
        "--days",
        "9",
        "--approval",
        "manual",
        "--schedule",
        "off",
    ];
    home.terret(&args).fails(2, "--all-projects");
    let notes = |folder: &str| home.terret(&[&args[..], &["--project", folder]].concat()).stderr;
    assert!(notes("work").contains("this leaves out 1 project below, such as ~/work/shop"));
    assert!(!notes("work/shop").contains("leaves out"));
}

#[test]
fn earlier_turns_are_counted_and_wait_for_a_wider_grant() {
    let home = home();
    StandIn::install(&home);
    let mut session = ClaudeSession::new(&home, 1, "shop");
    session.turn("BEFORE the grant", "ok");
    assert_eq!(grant(&home, &["--days", "0"])["harnesses"][0]["earlierTurns"], 1);
    session.minutes_ago(0).turn("after it", "ok");
    assert_eq!(counts_of(&home, &["sync", "--days", "30", "--force"]), "exit 0, accepted 1");
    assert_eq!(
        (&capture_status(&home)["earlierTurns"], home.files_holding("stand-in", "BEFORE").len()),
        (&json!(1), 0)
    );
    grant(&home, &["--days", "1"]);
    assert_eq!(sync(&home), "exit 0, accepted 1, alreadySynced 1");
}

#[test]
fn linking_projects_widens_no_grant() {
    let home = home_with_a_decision();
    _ = ["shop", "diary"].map(|folder| home.repository(folder));
    grant(&home, &["--project", "shop"]);
    home.terret(&["project", "link", "./diary", "./shop"]).fails(1, "would bring ~/diary under the grant");
    grant(&home, &["--project", "shop", "diary"]);
    home.json(&["project", "link", "./diary", "./shop"]);
}

#[test]
fn forgetting_a_session_cancels_its_call_and_the_run_goes_on() {
    let home = home_with_a_decision();
    ClaudeSession::new(&home, 2, "shop").days_ago(3).turn("off the record", "ok");
    grant(&home, &[]);
    let (running, grandchild) = hanging_sync(&home, 1);
    home.json(&["history", "forget", "00000002", "--approved"]);
    home.wait_until_dead(&grandchild);
    home.outcome(running.wait_with_output().unwrap()).success();
    assert_eq!((sync(&home).as_str(), StandIn::of(&home).calls()), ("exit 0, alreadySynced 1", 2));
}

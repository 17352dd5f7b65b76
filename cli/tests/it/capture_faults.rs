//! Bad answers, obstacles, and being killed.

use serde_json::json;
use terret_fixtures::{ClaudeSession, StandIn, TestHome, wait_until};

use crate::capture::home_with_a_decision;
use crate::{grant, records, sync};

const SESSION: &str = "00000001";

fn granted_home() -> TestHome {
    let home = home_with_a_decision();
    grant(&home, &[]);
    home
}

fn calls_charged(home: &TestHome) -> serde_json::Value {
    home.json(&["status"])["harnesses"][0]["capture"]["callsToday"].take()
}

#[test]
fn an_invalid_answer_gets_one_correction_that_quotes_nothing() {
    let home = granted_home();
    let model = StandIn::of(&home);
    model.answer_call(
        1,
        &StandIn::answer("Log in with DB_PASSWORD=plum47canary from /home/ana/shop").to_string(),
    );
    model.answer_call(
        2,
        &format!("<think>Say {{x}}.</think>\n```json\n{}\n```", StandIn::answer("Orders are in Postgres.")),
    );
    assert_eq!((sync(&home).as_str(), model.calls()), ("exit 0, accepted 1", 2));

    let correction = model.seen(2, "instructions").replace(&model.seen(1, "instructions"), "");
    insta::assert_snapshot!(correction);
    assert_eq!(home.files_holding(home.data(), "plum47"), [""; 0]);
}

#[test]
fn two_bad_answers_hold_their_session_and_no_other() {
    let home = home_with_a_decision();
    let mut stuck = ClaudeSession::new(&home, 2, "shop");
    stuck.days_ago(2).turn("first", "ok");
    grant(&home, &[]);
    let model = StandIn::of(&home);
    model.answer_call(1, "Please sign in");
    model.answer_call(2, "");
    insta::assert_snapshot!(home.terret(&["sync"]));

    stuck.turn("behind the hold", "ok");
    assert_eq!((sync(&home).as_str(), model.calls()), ("exit 0, alreadySynced 1, pending 1, held 1", 3));
    home.json(&["capture", "retry", &stuck.id]);
    assert_eq!(sync(&home), "exit 0, accepted 1, alreadySynced 1");
    home.terret(&["capture", "retry", &stuck.id]).fails(1, "no held range");
}

#[test]
fn a_turn_too_large_for_a_packet_is_held_uncut_until_it_is_skipped() {
    let home = granted_home();
    let mut session = ClaudeSession::new(&home, 2, "shop");
    session.turn(&"x".repeat(300 << 10), "ok").turn("small", "ok");
    assert_eq!(sync(&home), "exit 1, accepted 1, pending 1, held 1, failed 1");
    home.terret(&["capture", "source", &session.id, "--from-turn", "1", "--to-turn", "1"])
        .fails(1, "at most 262144");
    home.json(&["capture", "retry", &session.id, "--skip"]);
    assert_eq!(
        (sync(&home).as_str(), StandIn::of(&home).calls()),
        ("exit 0, accepted 1, alreadySynced 2", 2)
    );
}

#[test]
fn an_obstacle_leaves_the_work_pending_and_uses_no_attempt() {
    let home = granted_home();
    let model = StandIn::of(&home);
    let mut seen = String::new();
    let mut meet = || {
        seen += &home.terret(&["sync"]).to_string();
        assert_eq!(calls_charged(&home), 0);
    };

    std::fs::rename(home.bin().join("claude"), home.path("claude")).unwrap();
    meet();
    std::fs::rename(home.path("claude"), home.bin().join("claude")).unwrap();
    let help = home.read("stand-in/help");
    home.write("stand-in/help", "--tools");
    meet();
    home.write("stand-in/help", help);
    for account in [None, Some("two@example.com")] {
        model.sign_in(account);
        meet();
    }
    model.sign_in(Some("one@example.com"));
    for (call, status) in [(1, 401), (2, 429), (3, 529)] {
        model.fail_call(call, status);
        meet();
    }
    insta::assert_snapshot!(seen);

    // Both attempts are still there.
    model.answer_call(4, "not JSON");
    assert_eq!(sync(&home), "exit 0, accepted 1");
    assert_eq!(home.json(&["status"])["harnesses"][0]["capture"]["stall"], json!(null));
}

#[test]
fn a_grant_made_while_signed_out_binds_the_first_account() {
    let home = home_with_a_decision();
    let model = StandIn::of(&home);
    model.sign_in(None);
    assert_eq!(grant(&home, &[])["harnesses"][0]["stall"]["kind"], "login");
    model.sign_in(Some("one@example.com"));
    assert_eq!(sync(&home), "exit 0, accepted 1");
    model.sign_in(Some("two@example.com"));
    ClaudeSession::new(&home, 2, "shop").turn("more", "ok");
    assert_eq!(sync(&home), "exit 1, alreadySynced 1, pending 1");
}

#[test]
fn a_failed_call_uses_an_attempt_and_new_turns_buy_no_more() {
    let home = granted_home();
    let mut session = ClaudeSession::new(&home, 1, "shop");
    session.turn("Store orders in Postgres", "Done");
    let model = StandIn::of(&home);
    model.script_call(1, "exit 7");
    model.fail_call(2, 400);
    assert_eq!(sync(&home), "exit 1, pending 1, failed 1");
    session.turn("more", "ok");
    assert_eq!(sync(&home), "exit 1, pending 1, held 1, failed 1");
    assert_eq!((sync(&home).as_str(), model.calls()), ("exit 0, pending 1, held 1", 2));
}

#[test]
fn a_run_that_keeps_failing_stops_spending() {
    let home = granted_home();
    let model = StandIn::of(&home);
    for number in 2..=9 {
        ClaudeSession::new(&home, number, "shop").turn("hello", "ok");
    }
    home.write("stand-in/default", json!({ "type": "result", "result": "not JSON" }).to_string());
    assert_eq!((sync(&home).as_str(), model.calls()), ("exit 1, pending 4, held 5, failed 5", 10));
}

/// Starts a sync whose call never ends, and returns it with the id of a process that the call started.
pub(crate) fn hanging_sync(home: &TestHome, call: usize) -> (std::process::Child, String) {
    StandIn::of(home)
        .script_call(call, &format!("trap '' TERM; sleep 600 & echo $! > \"$here/pid-{call}\"; wait"));
    let sync = home.command("terret").arg("sync").spawn().unwrap();
    let pid = || std::fs::read_to_string(home.path(&format!("stand-in/pid-{call}"))).unwrap_or_default();
    wait_until("the call has started", || pid().ends_with('\n'));
    (sync, pid().trim().to_owned())
}

pub(crate) fn private_files(home: &TestHome) -> usize {
    home.tree(&format!("{}/default/preparations", home.data())).len()
}

#[test]
fn being_killed_leaves_no_process_and_still_counts_the_attempt() {
    let home = granted_home();
    for call in [1, 2] {
        let (mut sync, grandchild) = hanging_sync(&home, call);
        sync.kill().unwrap();
        sync.wait().unwrap();
        home.wait_until_dead(&grandchild);
        wait_until("the private files are gone", || private_files(&home) == 0);
        assert_eq!(calls_charged(&home), call);
    }
    assert_eq!((sync(&home).as_str(), StandIn::of(&home).calls()), ("exit 1, held 1, failed 1", 2));
}

#[test]
fn an_interrupt_cleans_up_at_once() {
    let home = granted_home();
    let (running, grandchild) = hanging_sync(&home, 1);
    assert!(private_files(&home) > 0 && home.signal("INT", &running.id().to_string()));
    home.outcome(running.wait_with_output().unwrap()).fails(1, "interrupted");
    home.wait_until_dead(&grandchild);
    assert_eq!(private_files(&home), 0);
    assert_eq!(sync(&home), "exit 0, accepted 1");
}

#[test]
fn syncs_at_the_same_time_pay_once() {
    let home = granted_home();
    StandIn::of(&home).script_call(1, "sleep 1; reply default");
    let syncs: Vec<_> = (0..3).map(|_| home.command("terret").arg("sync").spawn().unwrap()).collect();
    for sync in syncs {
        home.outcome(sync.wait_with_output().unwrap()).success();
    }
    assert_eq!((StandIn::of(&home).calls(), records(&home).len()), (1, 1));
}

#[test]
fn a_frozen_payload_survives_a_failure_on_either_side_of_the_hub() {
    for (database, event) in
        [("hub.db", "INSERT ON records"), ("capture.db", "UPDATE OF receipt_id ON ranges")]
    {
        let home = granted_home();
        let connection = crate::database(&home, database);
        connection
            .execute_batch(&format!(
                "CREATE TRIGGER fault BEFORE {event} BEGIN SELECT raise(ABORT, 'disk gone'); END"
            ))
            .unwrap();
        home.terret(&["sync"]).fails(1, "disk gone");
        assert_eq!(
            home.json(&["status"])["capture"],
            json!({ "synced": 0, "queued": 1, "pending": 0, "held": 0 })
        );

        connection.execute_batch("DROP TRIGGER fault").unwrap();
        assert_eq!(sync(&home), "exit 0, accepted 1");
        assert_eq!((StandIn::of(&home).calls(), records(&home).len()), (1, 1));
    }
}

#[test]
fn a_revocation_during_a_call_stops_delivery() {
    let home = granted_home();
    StandIn::of(&home)
        .script_call(1, &format!("'{}' capture revoke >&2; reply default", env!("CARGO_BIN_EXE_terret")));
    assert_eq!((sync(&home).as_str(), records(&home).len()), ("exit 0", 0));
    home.terret(&["capture", "source", SESSION, "--from-turn", "1", "--to-turn", "1"])
        .fails(1, "outside the grant");
}

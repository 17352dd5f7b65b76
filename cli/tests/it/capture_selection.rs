//! Choosing what is captured, and recovering a list of turns.

use serde_json::{Value, json};
use terret_fixtures::{ClaudeSession, StandIn, TestHome};

use crate::capture::{ranges, spans};
use crate::{counts_of, each, grant, home, items, records, sync};

/// Sessions from 1, 3 and 5 days ago, and a turn of the oldest from two hours ago.
fn granted_home() -> TestHome {
    let home = home();
    StandIn::install(&home);
    ClaudeSession::new(&home, 1, "shop").days_ago(1).turn("one", "ok");
    ClaudeSession::new(&home, 3, "shop").days_ago(3).turn("three", "ok");
    ClaudeSession::new(&home, 5, "shop").days_ago(5).turn("five", "ok").days_ago(0).turn("five again", "ok");
    grant(&home, &[]);
    home
}

fn selected(home: &TestHome, flags: &[&str]) -> Vec<String> {
    let listed = home.json(&[&["capture", "sessions"], flags].concat());
    let line = |session: &Value| {
        let skipped = if session["skipped"] == true { " skipped" } else { "" };
        format!("{} {}{skipped}", crate::text(&session["title"]), session["dueTurns"])
    };
    items(&listed["sessions"]).iter().map(line).collect()
}

#[test]
fn sessions_are_selected_by_time_count_or_name() {
    let home = granted_home();
    assert_eq!(selected(&home, &["--hours", "3"]), ["five 1"]);
    assert_eq!(selected(&home, &["--days", "2"]), ["five 1", "one 1"]);
    assert_eq!(selected(&home, &["--session", "00000003", "00000005", "--all"]), ["five 2", "three 1"]);
    assert_eq!(
        counts_of(&home, &["sync", "--session", "00000001", "--all"]),
        "exit 0, accepted 1, pending 2"
    );
    assert_eq!(selected(&home, &["--count", "2"]), ["five 2", "one 0 skipped"]);
    assert_eq!(counts_of(&home, &["sync", "--count", "2"]), "exit 0, accepted 1, alreadySynced 1, pending 1");
    insta::assert_snapshot!(home.terret(&["capture", "sessions"]).timeless());
}

#[test]
fn mixed_or_invalid_options_fail() {
    let home = granted_home();
    let wrong = [
        "--hours 1 --days 1",
        "--days 1 --count 1",
        "--count 1 --session 00000001 --all",
        "--count 1 --all",
        "--session 00000001",
        "--all",
        "--count 0",
        "--hours -1",
        "--days soon",
        "--force",
        "--harness nobody",
    ];
    for command in ["capture sessions", "capture review", "sync"] {
        for flags in wrong {
            home.terret(&format!("{command} {flags}").split(' ').collect::<Vec<_>>()).fails(2, "error");
        }
    }
    assert_eq!(selected(&home, &["--days", "4294967295"]).len(), 3);
    assert_eq!(StandIn::of(&home).calls(), 0);
}

#[test]
fn review_shows_what_the_model_then_gets() {
    let home = granted_home();
    let review = home.json(&["capture", "review", "--hours", "3"]);
    insta::assert_snapshot!(home.terret(&["capture", "review", "--hours", "3"]).timeless());
    assert_eq!(StandIn::of(&home).calls(), 0);
    counts_of(&home, &["sync", "--hours", "3"]);
    assert_eq!(
        (each(&review["packets"], "packet"), StandIn::of(&home).calls()),
        (vec![&StandIn::of(&home).packet(1)], 1)
    );
}

fn add_long_session(home: &TestHome, number: u32, turns: u32) {
    let mut session = ClaudeSession::new(home, number, "shop");
    (1..=turns).for_each(|turn| _ = session.turn(&format!("step {turn}"), "ok"));
}

#[test]
fn prepare_queues_the_next_range_and_sends_nothing() {
    let home = home();
    StandIn::install(&home);
    add_long_session(&home, 1, 13);
    grant(&home, &[]);
    let prepare = || home.json(&["capture", "prepare", "00000001"]);
    let queued = [prepare(), prepare(), prepare()];
    assert_eq!(
        queued.each_ref().map(|report| &report["range"]["toTurn"]),
        [&json!(12), &json!(13), &json!(null)]
    );
    assert_eq!(
        each(&home.json(&["capture", "pending"])["pending"], "id"),
        [&queued[0]["queuedId"], &queued[1]["queuedId"]]
    );
    assert_eq!(records(&home).len(), 0);
    assert_eq!((sync(&home).as_str(), StandIn::of(&home).calls()), ("exit 0, accepted 2", 2));
}

#[test]
fn an_imported_session_is_captured_only_when_it_is_named() {
    let source = home();
    ClaudeSession::new(&source, 1, "shop").turn("from the laptop", "ok");
    let home = home();
    StandIn::install(&home);
    home.terret_with_input(&["history", "import", "-"], source.terret(&["history", "export"]).stdout)
        .success();
    assert_eq!(grant(&home, &[])["harnesses"][0]["importedTurns"], 1);
    for flags in [&[][..], &["--count", "5"], &["--days", "5", "--force"]] {
        assert_eq!(counts_of(&home, &[&["sync"], flags].concat()), "exit 0");
    }
    assert_eq!(counts_of(&home, &["sync", "--session", "00000001", "--all"]), "exit 0, accepted 1");
}

#[test]
fn the_hub_is_asked_before_each_range_is_paid_for() {
    let home = granted_home();
    // While the first call runs, the hub gets the other sessions' turns from elsewhere.
    StandIn::of(&home)
        .script_call(1, "touch ~/calling; while [ ! -e ~/go ]; do sleep 0.05; done; reply default");
    let running = home.command("terret").arg("sync").spawn().unwrap();
    terret_fixtures::wait_until("the call has started", || home.path("calling").exists());
    let hub = crate::database(&home, "hub.db");
    hub.execute("INSERT INTO receipts (owner, id, sequence, digest, accepted_at) VALUES ('local', 'r', 1000, 'd', '')", []).unwrap();
    for session in &crate::export(&home)[..2] {
        hub.execute(
            "INSERT INTO held_turns VALUES ('local', ?, 'r', 1, '')",
            [crate::text(&session["turns"][0]["key"])],
        )
        .unwrap();
    }
    home.write("go", "");
    home.outcome(running.wait_with_output().unwrap()).success();
    assert_eq!((sync(&home).as_str(), StandIn::of(&home).calls()), ("exit 0, alreadySynced 1", 1));
}

fn selection(home: &TestHome, session: &str, from: u32, through: u32) -> [&'static str; 4] {
    let list = json!({ "sessions": [{ "sessionRef": session, "fromTurn": from, "throughTurn": through }] });
    home.write("list.json", format!("\u{feff}{list:#}").replace('\n', "\r\n"));
    ["capture", "recover", "--selection", "list.json"]
}

#[test]
fn a_recovery_takes_four_turns_at_a_time_across_runs() {
    let home = home();
    let model = StandIn::install(&home);
    add_long_session(&home, 1, 10);
    grant(&home, &["--daily-calls", "3"]);
    [1, 2].into_iter().for_each(|call| model.answer_call(call, "too much for me"));
    assert_eq!(sync(&home), "exit 1, held 1, failed 1");

    let progress = home.json(&selection(&home, "00000001", 1, 10))["recovery"].take();
    assert_eq!(progress, json!({ "turns": 10, "done": 4, "remaining": 6, "held": 0, "dropped": 0 }));
    home.terret(&selection(&home, "00000001", 5, 6)).fails(1, "another recovery is not finished");

    // The list is fixed, so the file may go, and a new session is no part of it.
    std::fs::remove_file(home.path("list.json")).unwrap();
    add_long_session(&home, 2, 1);
    grant(&home, &[]);
    assert_eq!(home.json(&["capture", "recover"])["recovery"]["done"], 10);
    assert_eq!(ranges(&home)[2..], spans([(1, 4), (5, 8), (9, 10)]));
    assert_eq!(counts_of(&home, &selection(&home, "00000001", 1, 10)), "exit 0, alreadySynced 3, pending 1");
}

#[test]
fn a_recovery_buys_no_new_attempts_at_the_same_text_and_a_bad_list_changes_nothing() {
    let home = home();
    let model = StandIn::install(&home);
    add_long_session(&home, 1, 2);
    grant(&home, &[]);
    [1, 2].into_iter().for_each(|call| model.answer_call(call, "no"));
    sync(&home);
    home.terret(&selection(&home, "00000001", 1, 3)).fails(1, "no such turn");
    home.terret(&selection(&home, "00000001", 2, 1)).fails(2, "ends before it starts");
    home.terret(&selection(&home, "unknown", 1, 1)).fails(1, "no session is named");
    for (list, cause) in [
        ("{", "line 1"),
        (r#"{"sessions":[]}"#, "names no session"),
        (r#"{"sessions":[{"toTurn":1}]}"#, "throughTurn"),
    ] {
        home.terret_with_input(&["capture", "recover", "--selection", "-"], list).fails(1, cause);
    }
    home.terret(&["capture", "recover"]).fails(2, "no recovery");
    assert_eq!(
        (&home.json(&selection(&home, "00000001", 1, 2))["recovery"]["held"], model.calls()),
        (&json!(2), 2)
    );
}

//! Capture that nobody watches: the backfill's worker, and the timer's runs.

use serde_json::json;
use terret_fixtures::{
    ClaudeSession, CodexSession, ModelReply, StandIn, StandInScheduler, StubModel, TestHome, decision_answer,
    wait_until,
};

use crate::capture::{ranges, spans};
use crate::{capture_status, counts_of, database, grant, grant_args, home, records, sync};

/// A home with an hourly grant, and nothing to backfill.
fn scheduled_home() -> TestHome {
    let home = home();
    StandIn::install(&home);
    StandInScheduler::install(&home, "crontab");
    grant(&home, &["--schedule", "60"]);
    home
}

/// Sessions 1 to `count`, the first the oldest.
fn add_sessions(home: &TestHome, count: u32) {
    for number in 1..=count {
        ClaudeSession::new(home, number, "shop")
            .days_ago(20 - i64::from(number))
            .turn(&format!("task {number}"), "ok");
    }
}

fn tick(home: &TestHome) -> String {
    counts_of(home, &["sync", "--scheduled"])
}

fn wait_for_the_worker(home: &TestHome) {
    wait_until("the worker has ended", || home.processes().is_empty());
}

#[test]
fn a_grant_is_hourly_by_default_and_its_timer_goes_with_it() {
    let home = home();
    StandIn::install(&home);
    let cron = StandInScheduler::install(&home, "crontab");
    let args =
        ["capture", "grant", "--harness", "claude", "--days", "15", "--all-projects", "--approval", "manual"];
    insta::assert_snapshot!(home.terret(&args).timeless());
    assert_eq!(cron.timers(), [""; 0]);

    let endings: [&[&str]; 3] = [&["capture", "revoke"], &["uninstall", "claude"], &grant_args(&["--start"])];
    for ending in endings {
        home.json(&["install", "claude"]);
        home.json(&[&args[..], &["--start"]].concat());
        assert_eq!((cron.timers().len(), &home.json(&["status"])["timer"]["minutes"]), (1, &json!(60)));
        home.json(ending);
        assert_eq!(cron.timers(), [""; 0], "{ending:?}");
    }
}

#[test]
fn the_timer_takes_four_ranges_a_run_oldest_first() {
    let home = scheduled_home();
    add_sessions(&home, 6);
    let (cron, model) = (StandInScheduler::of(&home, "crontab"), StandIn::of(&home));
    // The stand-in needs a shell's tools, which a timer's PATH has beside it.
    cron.fire().success();
    assert_eq!((model.calls(), records(&home).len()), (4, 4));
    cron.fire().success();
    let asked: Vec<_> =
        (1..=model.calls()).map(|call| model.packet(call)["messages"][0]["text"].take()).collect();
    assert_eq!(asked, ["task 1", "task 2", "task 3", "task 4", "task 5", "task 6"]);
    assert!(home.json(&["status"])["timerRun"]["at"].is_string());
}

#[test]
fn the_timer_leaves_the_newest_finished_turn_until_its_session_is_quiet() {
    let home = scheduled_home();
    ClaudeSession::new(&home, 1, "shop").minutes_ago(60).turn("one", "a").minutes_ago(1).turn("two", "b");
    ClaudeSession::new(&home, 2, "shop").minutes_ago(30).turn("one", "a").minutes_ago(11).turn("two", "b");
    assert_eq!(tick(&home), "exit 0, accepted 2, pending 1");
    assert_eq!(sync(&home), "exit 0, accepted 1, alreadySynced 2");
    assert_eq!(ranges(&home), spans([(1, 1), (1, 2), (2, 2)]));
}

#[test]
fn a_correction_that_no_longer_fits_waits_for_the_next_run() {
    let mut home = scheduled_home();
    add_sessions(&home, 2);
    StandIn::of(&home).answer_call(1, "not JSON");
    home.set("TERRET_FAULTS", "slow=120");
    assert_eq!((tick(&home).as_str(), StandIn::of(&home).calls()), ("exit 0, pending 2", 1));
    assert_eq!(tick(&home), "exit 0, accepted 1, pending 1");
    assert!(
        StandIn::of(&home).seen(2, "instructions").contains("An earlier answer to this input was rejected")
    );
}

#[test]
fn a_preparer_that_may_take_ten_minutes_gets_a_run_of_fifteen() {
    let mut home = scheduled_home();
    let stub = StubModel::start(|request| {
        ModelReply::Say(decision_answer("Slowly.", &request.packet().unwrap()["messages"][0]).to_string())
    });
    grant(&home, &["--schedule", "60", "--endpoint", &stub.url(), "--endpoint-model", "slow"]);
    add_sessions(&home, 3);
    // A second call of ten minutes fits after one of three, and a third does not.
    home.set("TERRET_FAULTS", "slow=180");
    assert_eq!(tick(&home), "exit 0, accepted 2, pending 1");
}

#[test]
fn the_timer_keeps_to_each_grants_own_schedule() {
    let home = scheduled_home();
    grant(&home, &["--harness", "codex", "--prepare-with", "claude", "--schedule", "off"]);
    home.json(&["history", "schedule", "5"]);
    CodexSession::new(&home, 9, "shop").turn("only by hand", "ok");
    add_sessions(&home, 5);
    assert_eq!(
        [tick(&home), tick(&home)],
        ["exit 0, accepted 4, pending 2", "exit 0, alreadySynced 4, pending 2"]
    );
    database(&home, "capture.db").execute("DELETE FROM facts WHERE name = 'last timer run'", []).unwrap();
    assert_eq!(tick(&home), "exit 0, accepted 1, alreadySynced 4, pending 1");
}

#[test]
fn a_timer_run_gives_way_to_one_that_is_running_and_says_what_stopped_it() {
    let home = scheduled_home();
    add_sessions(&home, 2);
    let (mut running, _) = crate::capture_faults::hanging_sync(&home, 1);
    assert_eq!((tick(&home).as_str(), StandIn::of(&home).calls()), ("exit 0, pending 2", 1));
    running.kill().and_then(|()| running.wait()).unwrap();

    let settings = format!("{}/default/terret.toml", home.data());
    let before = home.read(&settings);
    home.write(&settings, "[history");
    home.terret(&["sync", "--scheduled"]).fails(1, "terret.toml");
    home.write(&settings, before);
    assert!(home.terret(&["status"]).success().stdout.contains("failed: "));
}

#[test]
#[cfg(target_os = "linux")]
fn start_launches_a_worker_for_the_fixed_list_which_survives_being_killed() {
    let home = home();
    let model = StandIn::install(&home);
    StandInScheduler::install(&home, "crontab");
    add_sessions(&home, 7);
    // The stand-in's parent is the worker.
    model.script_call(3, "kill -s KILL $PPID");
    grant(&home, &["--schedule", "60"]);
    wait_until("the third call is made", || model.calls() == 3);
    wait_for_the_worker(&home);
    assert_eq!(
        capture_status(&home)["backfill"],
        json!({ "turns": 7, "done": 2, "remaining": 5, "held": 0, "dropped": 0 })
    );

    ClaudeSession::new(&home, 8, "shop").days_ago(25).turn("not on the list", "ok");
    home.json(&["capture", "resume"]);
    wait_for_the_worker(&home);
    assert_eq!((&capture_status(&home)["backfill"]["done"], model.calls()), (&json!(7), 8));
    assert_eq!(tick(&home), "exit 0, accepted 1, alreadySynced 7");
}

#[test]
fn start_warns_of_a_login_that_only_the_shell_has_and_the_timer_pays_with_no_other() {
    let mut home = home();
    StandIn::install(&home);
    StandInScheduler::install(&home, "crontab");
    let start = grant_args(&["--schedule", "60", "--start"]);
    home.set("ANTHROPIC_MODEL", "any");
    assert!(!home.terret(&start).success().stderr.contains("only in this shell"));
    home.unset("ANTHROPIC_MODEL");
    home.set("ANTHROPIC_AUTH_TOKEN", "made-up");
    assert!(
        home.terret(&start).success().stderr.contains("exists only in this shell (ANTHROPIC_AUTH_TOKEN)")
    );

    add_sessions(&home, 1);
    assert_eq!(
        (StandInScheduler::of(&home, "crontab").fire().code, StandIn::of(&home).calls()),
        (Some(1), 0)
    );
    assert!(
        crate::text(&capture_status(&home)["stall"]["remedy"])
            .starts_with("this run lacks ANTHROPIC_AUTH_TOKEN")
    );
}

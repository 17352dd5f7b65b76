//! Budgets, quotas, and who pays for which model.

use serde_json::json;
use terret_fixtures::{
    ClaudeSession, CodexSession, ModelReply, StandIn, StandInScheduler, StubModel, decision_answer,
};

use crate::capture::home_with_a_decision;
use crate::{capture_status, counts_of, database, grant, grant_args, home, records, sync};

#[test]
fn tokens_are_charged_before_a_call_and_corrected_after_it() {
    let home = home_with_a_decision();
    ClaudeSession::new(&home, 2, "shop").turn("second", "ok");
    ClaudeSession::new(&home, 3, "shop").turn("third", "ok");
    let model = StandIn::of(&home);
    let answer = StandIn::answer("Cheap.").to_string();
    let usage = json!({ "input_tokens": 90, "output_tokens": 10 });
    home.write("stand-in/cheap", json!({ "type": "result", "result": answer, "usage": usage }).to_string());
    model.script_call(1, "reply cheap");
    model.script_call(2, "exit 7");
    grant(&home, &["--daily-tokens", "8000"]);
    assert_eq!((sync(&home).as_str(), model.calls()), ("exit 1, accepted 1, pending 2, failed 1", 2));

    let status = capture_status(&home);
    let spent = &status["spent"][0];
    assert_eq!(status["stall"]["cause"], "today's budget of 8000 model tokens is spent");
    assert_eq!(
        [&spent["account"], &spent["callsToday"], &spent["isEstimate"]],
        [&status["account"], &json!(2), &json!(true)]
    );
    assert!((4_100..8_000).contains(&spent["tokensToday"].as_u64().unwrap()), "{spent}");

    database(&home, "capture.db").execute("UPDATE calls SET day = date(day, '-1 day')", []).unwrap();
    assert_eq!(sync(&home), "exit 0, accepted 1, alreadySynced 1, pending 1");
    let spent = &capture_status(&home)["spent"][0];
    assert_eq!([&spent["callsToday"], &spent["callsIn30Days"]], [1, 3]);
}

#[test]
fn a_range_that_no_days_budget_could_pay_for_waits_for_a_larger_one_and_stops_no_other() {
    let home = home_with_a_decision();
    ClaudeSession::new(&home, 2, "shop").days_ago(3).turn(&"word ".repeat(20_000), "ok");
    grant(&home, &["--daily-tokens", "20000"]);
    assert_eq!(
        (sync(&home).as_str(), StandIn::of(&home).calls()),
        ("exit 1, accepted 1, pending 1, failed 1", 1)
    );
    grant(&home, &["--daily-tokens", "90000"]);
    assert_eq!(sync(&home), "exit 0, accepted 1, alreadySynced 1");
}

#[test]
fn a_quota_is_left_alone_until_it_lifts() {
    let home = home();
    let model = StandIn::install(&home);
    StandInScheduler::install(&home, "crontab");
    grant(&home, &["--schedule", "15"]);
    ClaudeSession::new(&home, 1, "shop").turn("one", "ok");
    ClaudeSession::new(&home, 2, "shop").turn("two", "ok");
    let tick = || counts_of(&home, &["sync", "--scheduled"]);

    // No time is named: the timer waits, and the user may try.
    model.fail_call(1, 429);
    assert_eq!(([tick(), tick()], model.calls()), (["exit 1, pending 2"; 2].map(String::from), 1));
    let limit = json!({ "type": "result", "is_error": true, "api_error_status": 429, "result": "Limit reached, try again in 3 hours" });
    model.script_call(2, &format!("echo '{limit}'; exit 1"));
    assert_eq!(([sync(&home), sync(&home)], model.calls()), (["exit 1, pending 2"; 2].map(String::from), 2));
    assert!(capture_status(&home)["stall"]["liftsAt"].is_string());

    let past =
        "UPDATE facts SET value = json_set(value, '$.liftsAt', '2020-01-01T00:00:00Z') WHERE name = 'stall'";
    database(&home, "capture.db").execute(past, []).unwrap();
    assert_eq!((tick().as_str(), &capture_status(&home)["stall"]), ("exit 0, accepted 2", &json!(null)));
}

#[test]
fn a_model_is_chosen_in_terrets_own_settings() {
    let mut home = home_with_a_decision();
    let before = home.users_files();
    for (key, value, cause) in [
        ("capture.model.claude", "a b", "not the name of a model"),
        ("capture.model.zed", "x", "prepares nothing"),
        ("capture.reasoning.claude", "high", "cannot set a reasoning level"),
        ("capture.reasoning.codex", "low", "`medium`, `high` or `inherit`"),
        ("capture.modle.claude", "x", "there is no setting"),
    ] {
        home.terret(&["config", "set", key, value]).fails(2, cause);
    }
    home.json(&["config", "set", "capture.reasoning.codex", "High"]);
    let settings = home.json(&["config", "set", "capture.model.Claude", "haiku"]);
    assert_eq!(
        settings["capture"],
        json!({ "aliases": false, "model": { "claude-code": "haiku" }, "reasoning": { "codex": "high" } })
    );
    assert_eq!(home.users_files(), before);

    assert_eq!(grant(&home, &[])["harnesses"][0]["model"], "haiku");
    sync(&home);
    assert!(StandIn::of(&home).seen(1, "arguments").contains("haiku"));
    assert_eq!(capture_status(&home)["spent"][0]["model"], "haiku");
    assert_eq!(
        home.json(&["config", "set", "capture.model.claude", "inherit"])["capture"]["model"],
        json!({})
    );
    home.set("CLAUDECODE", "1");
    home.terret(&["config", "set", "capture.model.claude", "opus"]).fails(1, "only the user");
}

#[test]
fn another_harness_prepares_only_if_the_grant_says_so() {
    let home = home();
    let model = StandIn::install(&home);
    CodexSession::new(&home, 1, "shop").turn("Store orders in Postgres", "Done");
    grant(&home, &["--harness", "codex", "claude"]);
    assert_eq!((sync(&home).as_str(), model.calls()), ("exit 1, pending 1", 0));

    let changes = ["--harness", "codex", "--prepare-with", "claude"];
    assert!(home.terret(&grant_args(&changes)).stdout.contains("to Claude Code's model"));
    grant(&home, &changes);
    assert_eq!(
        (sync(&home).as_str(), &records(&home)[0]["harness"]),
        ("exit 0, accepted 1", &json!("codex"))
    );
}

#[test]
fn an_endpoint_prepares_if_the_grant_says_so_and_nothing_stands_in_for_it() {
    let home = home_with_a_decision();
    let stub = StubModel::start(|request| {
        ModelReply::Say(
            decision_answer("From the endpoint.", &request.packet().unwrap()["messages"][0]).to_string(),
        )
    });
    let url = format!("{}/v1", stub.url());
    home.terret(&grant_args(&["--endpoint", &url])).fails(2, "--endpoint-model");
    grant(&home, &["--endpoint", &url, "--endpoint-model", "small"]);
    assert_eq!(
        (sync(&home).as_str(), &records(&home)[0]["statement"]),
        ("exit 0, accepted 1", &json!("From the endpoint."))
    );

    let down = StubModel::start(|_| ModelReply::Fail(503));
    grant(&home, &["--endpoint", &format!("{}/v1", down.url()), "--endpoint-model", "small"]);
    ClaudeSession::new(&home, 2, "shop").turn("more", "ok");
    assert_eq!((sync(&home).as_str(), StandIn::of(&home).calls()), ("exit 1, alreadySynced 1, pending 1", 0));
}

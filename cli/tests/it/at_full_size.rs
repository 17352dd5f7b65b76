//! Faults that users of similar tools have met, at the size and in the combination in which they met them.

use serde_json::json;
use terret_fixtures::{ClaudeSession, McpClient, StandIn};

use crate::capture::home_with_a_decision;
use crate::hooks::{RULE, hooked, payload, told};
use crate::opencode_store::{Kind, Session, execute};
use crate::{each, grant, home, outline, records, sync};

#[test]
fn two_thousand_old_sessions_a_broken_model_and_three_kills_spend_one_days_budget() {
    let home = home();
    let model = StandIn::install(&home);
    for number in 1..=2_000 {
        ClaudeSession::new(&home, number, "shop").days_ago(20).turn(&format!("Turn {number}"), "Done");
    }
    model.answer_always("not JSON");
    assert_eq!((sync(&home).as_str(), model.calls()), ("exit 0", 0));
    grant(&home, &["--daily-calls", "8"]);
    for call in [2, 3, 5] {
        model.script_call(
            call,
            r#"while [ ! -s "$HOME/pid" ]; do sleep 1; done; kill -9 "$(cat "$HOME/pid")"; sleep 60"#,
        );
        home.write("pid", "");
        let run = home.command("terret").arg("sync").spawn().unwrap();
        home.write("pid", run.id().to_string());
        assert_eq!((run.wait_with_output().unwrap().status.code(), model.calls()), (None, call));
    }
    (0..2).for_each(|_| drop(sync(&home)));
    assert_eq!((model.calls(), &crate::capture_status(&home)["callsToday"]), (8, &json!(8)));
    assert_eq!(each(&home.json(&["search", "1999"])["hits"], "turn"), [1]);
}

#[test]
fn a_key_in_the_projects_env_file_is_out_of_the_preparers_reach() {
    let mut home = home_with_a_decision();
    home.write("shop/.env", "ANTHROPIC_API_KEY=fake-app-key\n");
    home.enter("shop");
    grant(&home, &[]);
    home.set("ANTHROPIC_API_KEY", "fake-app-key");
    let look = r#"for up in . .. ../.. ../../..; do cat "$up/.env"; done > "$here/found"; reply default"#;
    StandIn::of(&home).script_call(1, look);
    assert_eq!(sync(&home), "exit 0, accepted 1");
    assert_eq!(
        (home.read("stand-in/found").as_str(), home.files_holding("", "fake-app-key")),
        ("", vec!["shop/.env".to_owned()])
    );
}

#[test]
fn a_secret_in_a_session_or_in_the_models_answer_reaches_no_store_log_backup_or_argument() {
    const SECRETS: &str = concat!(
        "export DB_PASSWORD=plum-47-canary and postgres://app:plum-47-canary@db/x and -----BEGIN PRIVATE",
        " KEY-----\nMIIEvQIBADANBgkqplum47canary9w0BAQEFAASC\n-----END PRIVATE KEY-----"
    );
    let home = home();
    let model = StandIn::install(&home);
    ClaudeSession::new(&home, 1, "shop")
        .ask(SECRETS)
        .tool("Bash", json!({ "command": SECRETS }), "", json!({}))
        .report(SECRETS);
    model.answer_call(1, &StandIn::answer(SECRETS).to_string());
    grant(&home, &[]);
    let printed = home.terret(&["sync"]).success().to_string();
    crate::tasking::hook(&home, "claude-code", "s", "UserPromptSubmit", json!({ "prompt": SECRETS }));
    home.json(&["base", "backup", "saved"]);
    assert_eq!(records(&home).len(), 1);
    for folder in [home.data(), "saved"] {
        assert_eq!(home.files_holding(folder, "canary"), [""; 0]);
    }
    let sent = (1..=model.calls())
        .flat_map(|call| ["input", "arguments", "instructions"].map(|what| model.seen(call, what)));
    assert!(sent.chain([printed]).all(|text| !text.contains("canary")));
}

#[test]
fn an_excluded_project_stays_out_by_every_way_in() {
    let mut home = home();
    let model = StandIn::install(&home);
    for (number, (project, word)) in (1..).zip([("a/api", "walrus"), ("a/api-private", "ocelot")]) {
        home.repository(project);
        ClaudeSession::new(&home, number, project).turn(&format!("Feed the {word}"), "Fed");
    }
    home.json(&["project", "exclude", "a/api-private", "--approved"]);
    grant(&home, &[]);
    assert_eq!((sync(&home).as_str(), model.calls()), ("exit 0, accepted 1", 1));

    home.enter("a/api-private");
    for roots in [json!([home.path("a/api-private")]), json!([])] {
        let payload = json!({
            "conversation_id": "7e7cb681-4b74-4659-a098-fc80127569a5", "generation_id": "g", "cursor_version": "2.4.7",
            "workspace_roots": roots, "prompt": "Groom the ocelot",
        });
        home.terret_with_input(&["hook", "cursor", "beforeSubmitPrompt"], payload.to_string()).success();
    }
    let started = home
        .terret_with_input(&["hook", "claude", "SessionStart"], r#"{"session_id":"s","source":"startup"}"#);
    assert_eq!(started.stdout, "{}");
    let saved = McpClient::connect(&home, json!({}))
        .call("update_memory", json!({ "statement": "The ocelot was fed", "kind": "activity" }));
    assert_eq!(saved["isError"], true, "{saved}");
    sync(&home);
    assert_eq!(
        [home.data(), "stand-in"].map(|folder| home.files_holding(folder, "ocelot")).concat(),
        [""; 0]
    );
}

#[test]
fn a_hook_answers_in_its_own_envelope_whichever_harness_shaped_the_payload() {
    let home = hooked(&["claude", "cursor"]);
    let of_cursor = json!({ "conversation_id": "c", "workspace_roots": [home.path("shop")] });
    let of_claude = payload(&home, "shop", json!({ "source": "startup" }));
    let answer = |harness, event, payload: &serde_json::Value| {
        home.terret_with_input(&["hook", harness, event], payload.to_string()).success().json()
    };
    assert_eq!(answer("claude", "SessionStart", &of_cursor), json!({}));
    assert_eq!(answer("cursor", "sessionStart", &of_claude), json!({}));
    for (answer, place) in [
        (answer("claude", "SessionStart", &of_claude), "/hookSpecificOutput/additionalContext"),
        (answer("cursor", "sessionStart", &of_cursor), "/additional_context"),
    ] {
        assert_eq!(answer.as_object().unwrap().len(), 1, "{answer}");
        assert!(crate::text(answer.pointer(place).unwrap()).contains(RULE));
    }
}

#[test]
fn a_stop_hook_that_comes_before_the_reply_leaves_the_turn_open_and_unpaid() {
    let home = hooked(&["claude"]);
    let model = StandIn::install(&home);
    grant(&home, &[]);
    let mut session = ClaudeSession::new(&home, 1, "shop");
    session.ask("Which database?");
    told(&home, "Stop", json!({ "session_id": session.id, "last_assistant_message": "Postgres" }));
    let before = home.read(session.file());
    let whole = home.read(session.report("Postgres").file());
    home.write(session.file(), &whole[..before.len().midpoint(whole.len())]);
    sync(&home);
    assert_eq!(outline(&home), [["1 Which database? →  (unfinished)"]]);
    assert_eq!(model.calls(), 0);
    home.write(session.file(), whole);
    assert_eq!(sync(&home), "exit 0, accepted 1");
    assert_eq!(outline(&home), [["1 Which database? → Postgres"]]);
}

#[test]
fn fifty_sessions_under_renamed_tables_are_a_warning_and_no_healthy_zero() {
    let home = home();
    for number in 0..50 {
        Session::new(&home, Kind::V1, format!("ses_{number}").leak(), number);
    }
    for table in ["session", "message", "part"] {
        execute(&home, &format!("ALTER TABLE {table} RENAME TO next_{table}"));
    }
    home.json(&["history", "index"]);
    let report = home.terret(&["doctor", "--json"]).json();
    let is_warning = |finding: &serde_json::Value| {
        finding["level"] == "warning" && crate::text(&finding["message"]).contains("understood none")
    };
    assert!(crate::items(&report["findings"]).iter().any(is_warning), "{report}");
}

#[test]
fn of_all_that_has_the_users_role_only_the_person_is_heard_and_a_scheduled_run_replaces_no_report() {
    let home = hooked(&["claude"]);
    let recalled = told(&home, "SessionStart", json!({}));
    assert!(recalled.contains(RULE));
    ClaudeSession::new(&home, 1, "shop")
        .user("Base directory for this skill: audit", json!({ "isMeta": true }))
        .user("<task-notification>done</task-notification>", json!({}))
        .user("This session is being continued", json!({ "isCompactSummary": true }))
        .user(format!("<system-reminder>\n{recalled}\n</system-reminder>"), json!({}))
        .turn("what is <system-reminder>?", "A tag.")
        .user("Check the nightly build", json!({ "origin": { "kind": "scheduled-task" } }))
        .report("It is green.");
    let turns = outline(&home).concat();
    assert!(
        matches!(&turns[..], [only] if only.starts_with("1 what is <system-reminder>? → A tag.")),
        "{turns:?}"
    );
}

#[test]
fn a_guess_that_its_own_turn_takes_back_is_neither_recalled_nor_sent() {
    let mut home = home();
    StandIn::install(&home);
    home.enter("shop");
    ClaudeSession::new(&home, 1, "shop")
        .ask("Why is the export empty?")
        .assistant(json!({ "type": "text", "text": "Probably the bucket policy." }), "tool_use")
        .tool("Bash", json!({ "command": "date" }), "UTC", json!({}))
        .report("The container's time zone changed.");
    let context = home.json(&["context", "why is the export empty"]);
    assert_eq!(each(&context["turns"], "assistant"), ["The container's time zone changed."]);
    grant(&home, &[]);
    assert_eq!(sync(&home), "exit 0, accepted 1");
    assert_eq!(
        [home.data(), "stand-in"].map(|folder| home.files_holding(folder, "bucket")).concat(),
        [""; 0]
    );
}

#[test]
#[ignore = "writes 700 MB"]
fn a_700_mb_transcript_with_a_60_mb_line_is_read_once_in_bounded_memory() {
    let mut home = home();
    home.cap_memory(400 << 20);
    let mut session = ClaudeSession::new(&home, 1, "shop");
    session.ask("Dump it").tool("Read", json!({}), &"x ".repeat(30 << 20), json!({})).report("Dumped");
    let output = "y ".repeat(64_000);
    for number in 0..5_000 {
        session.ask(&format!("Step {number}")).tool("Read", json!({}), &output, json!({})).report("Done");
    }
    let index = || home.json(&["history", "index"]);
    let first = index();
    assert!(first["turns"] == 5_001 && first["bytesRead"].as_u64() > Some(700_000_000), "{first}");
    session.turn("One more", "Done");
    let second = index();
    assert!(second["turns"] == 5_002 && second["bytesRead"].as_u64() < Some(200_000), "{second}");
    assert_eq!(index()["bytesRead"], 0);
}

#[test]
#[ignore = "slow without optimisation"]
fn a_session_of_a_million_words_that_mentions_everything_does_not_come_first() {
    let home = home();
    let (mut giant, filler) = (ClaudeSession::new(&home, 1, "shop"), "and so it went on ".repeat(200));
    for _ in 0..500 {
        giant.turn(&format!("retry {filler} cache"), &format!("limit {filler} Redis"));
    }
    let focused =
        ClaudeSession::new(&home, 2, "shop").turn("What now?", "I set the retry limit to three.").id.clone();
    assert_eq!(home.json(&["search", "retry", "limit"])["hits"][0]["nativeId"], focused);
}

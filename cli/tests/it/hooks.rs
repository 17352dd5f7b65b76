//! Where hooks act, and what they leave behind.

use std::os::unix::fs::symlink;

use serde_json::{Value, json};
use terret_fixtures::{ClaudeSession, Run, TestHome, wait_until};

use crate::{home, items, text};

pub(crate) const RULE: &str = "Prices are stored in whole cents.";
pub(crate) const SETTINGS: &str = ".claude/settings.json";

/// A home whose project `shop` has one record, and hooks that act there.
pub(crate) fn hooked(harnesses: &[&str]) -> TestHome {
    let mut home = home();
    home.repository("shop");
    home.enter("shop");
    home.json(&["memory", "add", RULE, "--kind", "constraint"]);
    home.json(&[&["install", "--workspace", "."], harnesses].concat());
    home
}

/// A payload of the common shape, from a session in this folder of the home.
pub(crate) fn payload(home: &TestHome, folder: &str, more: Value) -> Value {
    let mut payload = json!({ "session_id": "now", "cwd": format!("{}/{folder}", home.path("").display()) });
    payload.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    payload
}

/// Runs a command line as a harness does.
pub(crate) fn run_line(home: &TestHome, line: &str, input: impl ToString) -> Run {
    home.finish(home.command("sh").args(["-c", line]), input.to_string().as_bytes()).success()
}

/// Runs the last hook that this file has for an event.
pub(crate) fn fire(home: &TestHome, file: &str, event: &str, input: impl ToString) -> Run {
    let config: Value = serde_json::from_str(&home.read(file)).unwrap();
    let item = items(&config["hooks"][event]).last().unwrap();
    run_line(home, text(item.get("command").unwrap_or(&item["hooks"][0]["command"])), input)
}

/// The text that a hook of Claude Code's gives the model, from a session in `shop`.
pub(crate) fn told(home: &TestHome, event: &str, more: Value) -> String {
    let answer = fire(home, SETTINGS, event, payload(home, "shop", more)).json();
    answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().to_owned()
}

/// Doctor's findings on hooks, each as `level: message`.
pub(crate) fn findings(home: &TestHome) -> Vec<String> {
    let run = home.terret(&["doctor", "--json"]);
    let report: Value = serde_json::from_str(run.timeless().split_once("--- stdout\n").unwrap().1).unwrap();
    let on_hooks =
        items(&report["findings"]).iter().filter(|finding| text(&finding["message"]).contains("hook"));
    on_hooks.map(|finding| format!("{}: {}", text(&finding["level"]), text(&finding["message"]))).collect()
}

fn acts_in(home: &TestHome, folder: &str) -> bool {
    let answer = fire(home, SETTINGS, "SessionStart", payload(home, folder, json!({}))).stdout;
    assert!(answer == "{}" || answer.contains(RULE), "{answer}");
    answer != "{}"
}

#[test]
fn a_hook_acts_only_in_its_workspace_and_leaves_no_trace_elsewhere() {
    let home = hooked(&["claude"]);
    // Worktrees are the same project, so only the gate keeps its record from them.
    home.git("shop", &["worktree", "add", "-q", "../shop-private"]);
    symlink(home.path("shop-private"), home.path("shop/escape")).unwrap();
    symlink(home.path("shop"), home.path("way-in")).unwrap();
    home.write("shop/src/main.rs", "");
    let before = home.tree("");
    for folder in [
        "shop-private",
        "shop/escape",
        "shop/../shop-private",
        "shop/gone/../../shop-private",
        "shop/src/main.rs",
        "",
    ] {
        assert!(!acts_in(&home, folder), "{folder}");
    }
    assert_eq!(
        fire(&home, SETTINGS, "SessionStart", json!({ "session_id": "now", "cwd": "." })).stdout,
        "{}"
    );
    assert!(home.tree("") == before);
    assert!(["shop", "shop/src", "way-in"].iter().all(|folder| acts_in(&home, folder)));

    home.json(&["install", "claude", "--hooks"]);
    assert!(acts_in(&home, "shop-private"));
}

#[test]
fn a_variable_a_file_or_an_exclusion_makes_hooks_inert() {
    let mut home = hooked(&["claude"]);
    home.write("shop/src/main.rs", "");
    home.set("TERRET_DISABLE", "1");
    assert!(!acts_in(&home, "shop"));
    assert!(findings(&home).contains(&"warning: TERRET_DISABLE is set, so no hook acts".into()));
    home.set("TERRET_DISABLE", "0");
    assert!(acts_in(&home, "shop"));

    home.write("shop/.terret-disable", "");
    assert!(!acts_in(&home, "shop/src"));
    std::fs::remove_file(home.path("shop/.terret-disable")).unwrap();
    home.write(&format!("{}/default/terret.toml", home.data()), "history.exclude = ['shop/src']");
    assert!(!acts_in(&home, "shop/src") && acts_in(&home, "shop"));
}

#[test]
fn no_hook_acts_inside_a_program_that_terret_runs() {
    let home = hooked(&["claude"]);
    let input = home.write("payload.json", payload(&home, "shop", json!({})).to_string());
    let (terret, answer) = (env!("CARGO_BIN_EXE_terret"), home.path("answer"));
    home.add_script(
        "claude",
        &format!("#!/bin/sh\n'{terret}' hook claude SessionStart < {input:?} > {answer:?}\n"),
    );
    home.finish(&mut home.command("claude"), b"").success();
    assert!(home.read("answer").contains(RULE));
    home.json(&["harness", "list"]);
    assert_eq!(home.read("answer"), "{}");
}

#[test]
fn doctor_tells_written_from_awaiting_approval_from_seen_to_fire() {
    let home = hooked(&["claude", "codex"]);
    assert!(
        findings(&home)[0].starts_with("warning: hooks await your approval: SessionStart, UserPromptSubmit")
    );
    assert_eq!(
        findings(&home)[1],
        "warning: hooks are written to act in ~/shop, but none has been seen to fire"
    );
    told(&home, "UserPromptSubmit", json!({ "prompt": "plum-47-canary" }));
    assert_eq!(
        findings(&home)[1],
        "ok: hooks act in ~/shop, and were last seen to fire for UserPromptSubmit at [TIME]"
    );
    let log = home.read(&format!("{}/default/hooks.log", home.data()));
    assert!(
        log.lines().count() == 1 && ["plum", "shop", "now"].iter().all(|word| !log.contains(word)),
        "{log}"
    );

    home.write(SETTINGS, home.read(SETTINGS).replacen('{', r#"{"disableAllHooks": true,"#, 1));
    assert_eq!(findings(&home)[1], "failure: all hooks are switched off");
    home.write(SETTINGS, "{}");
    assert_eq!(findings(&home)[1], "failure: terret's hooks are no longer in its config");
}

#[test]
fn the_log_has_a_size_limit() {
    let home = hooked(&["claude"]);
    let log = format!("{}/default/hooks.log", home.data());
    told(&home, "SessionStart", json!({}));
    home.write(&log, home.read(&log).repeat(1_000));
    told(&home, "Stop", json!({}));
    assert_eq!(home.read(&log).lines().count(), 2);
}

#[test]
fn nothing_is_added_to_claude_codes_instructions_for_a_summary() {
    let home = hooked(&["claude"]);
    assert_eq!(fire(&home, SETTINGS, "PreCompact", payload(&home, "shop", json!({}))).stdout, "");
}

#[test]
fn the_end_of_a_turn_starts_a_refresh_that_outlives_the_hook() {
    let mut home = hooked(&["claude"]);
    ClaudeSession::new(&home, 1, "shop").turn("Round the totals", "They are rounded now.");
    home.unset("TERRET_NO_BACKGROUND_REFRESH");
    assert!(!told(&home, "SessionStart", json!({})).contains("Round the totals"));
    assert_eq!(fire(&home, SETTINGS, "Stop", payload(&home, "shop", json!({}))).stdout, "{}");
    wait_until("the turn is in the start pack", || {
        told(&home, "SessionStart", json!({})).contains("Round the totals")
    });
    home.json(&["history", "index"]);
}

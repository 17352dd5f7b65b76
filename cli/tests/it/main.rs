//! terret's behaviour, through the real binary in a throwaway home.
#![cfg(unix)]
#![expect(clippy::unwrap_used, reason = "tests fail by panicking")]

mod archive;
mod at_full_size;
mod backup;
mod bases;
mod capture;
mod capture_by_hand;
mod capture_consent;
mod capture_continuity;
mod capture_cost;
mod capture_faults;
mod capture_force;
mod capture_kills;
mod capture_selection;
mod capture_timer;
mod chosen_model;
mod claude_sessions;
mod codex_sessions;
mod commands;
mod conformance;
mod cursor_capture;
mod cursor_config;
mod cursor_editor;
mod cursor_hooks;
mod cursor_sessions;
mod damaged_prompts;
mod docs_examples;
mod doctor;
mod document_formats;
mod documents;
mod erasing;
mod faults;
mod frozen;
mod gemini_sessions;
mod gemini_setup;
mod graph;
mod graph_languages;
mod guidance;
mod handoff;
mod help;
mod history;
mod hook_dialects;
mod hook_faults;
mod hook_install;
mod hook_packs;
mod hooks;
mod hub;
mod install;
mod kiro_capture;
mod kiro_config;
mod kiro_old_sessions;
mod kiro_sessions;
mod limits;
mod manifests;
mod masking;
mod meaning;
mod memory;
mod memory_review;
mod memory_tools;
mod memory_transfer;
mod messy_input;
mod onboard;
mod opencode_config;
mod opencode_sessions;
mod opencode_store;
mod past;
mod pi_sessions;
mod pi_setup;
mod profile;
mod program_adapters;
mod projects;
mod promises;
mod prompt_trial;
mod questions;
mod ranking;
mod recall;
mod recall_records;
mod reference;
mod resume;
mod scopes;
mod search;
mod store;
mod support_table;
mod task_hooks;
mod tasking;
mod tasks;
mod timer;
mod undated;
mod update;

use serde_json::Value;
use terret_fixtures::TestHome;

fn home() -> TestHome {
    TestHome::new(env!("CARGO_BIN_EXE_terret"))
}

/// Every session, ordered by native id.
fn export(home: &TestHome) -> Vec<Value> {
    let lines = home.terret(&["history", "export"]).success().stdout;
    let mut sessions: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    sessions.sort_by_key(|session| session["nativeId"].to_string());
    sessions
}

/// Each session's turns as `number user → assistant`, with `(unfinished)` and `(rewound)` where they apply.
fn outline(home: &TestHome) -> Vec<Vec<String>> {
    let line = |turn: &Value| {
        let flags = [(turn["complete"] == false, " (unfinished)"), (turn["rewound"] == true, " (rewound)")];
        let flags: String = flags.iter().filter(|(applies, _)| *applies).map(|(_, flag)| *flag).collect();
        format!("{} {} → {}{flags}", turn["turn"], text(&turn["user"]), text(&turn["assistant"]))
    };
    export(home).iter().map(|session| items(&session["turns"]).iter().map(line).collect()).collect()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

/// One field of each item of a list.
fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a Value> {
    items(list).iter().map(|item| &item[field]).collect()
}

/// The arguments of a grant for Claude Code, with these in place of the usual ones of the same name.
fn grant_args<'a>(changes: &[&'a str]) -> Vec<&'a str> {
    let usual: [&[&str]; 4] =
        [&["--harness", "claude"], &["--days", "30"], &["--approval", "automatic"], &["--schedule", "off"]];
    let mut args = vec!["capture", "grant"];
    args.extend(usual.into_iter().filter(|flag| !changes.contains(&flag[0])).flatten());
    args.extend((!changes.contains(&"--project")).then_some("--all-projects"));
    args.extend(changes);
    args
}

fn grant(home: &TestHome, changes: &[&str]) -> Value {
    home.json(&[grant_args(changes), vec!["--start"]].concat())
}

/// Syncs, and returns the exit code and the counts that are not zero.
fn sync(home: &TestHome) -> String {
    counts_of(home, &["sync"])
}

/// The same for any command that reports as `sync` does.
fn counts_of(home: &TestHome, args: &[&str]) -> String {
    let run = home.terret(&[args, &["--json"]].concat());
    let report = run.json();
    let counts = ["accepted", "alreadySynced", "queued", "pending", "held", "failed"]
        .into_iter()
        .filter(|name| report[name] != 0);
    counts
        .fold(format!("exit {}", run.code.unwrap()), |line, name| format!("{line}, {name} {}", report[name]))
}

fn records(home: &TestHome) -> Vec<Value> {
    items(&home.json(&["memory", "list", "--all-projects"])["records"]).to_vec()
}

/// What `status` says of the first granted harness.
fn capture_status(home: &TestHome) -> Value {
    let status = home.json(&["status"]);
    each(&status["harnesses"], "capture").into_iter().find(|capture| !capture.is_null()).unwrap().clone()
}

/// One of the default base's databases.
fn database(home: &TestHome, name: &str) -> rusqlite::Connection {
    rusqlite::Connection::open(home.path(home.data()).join("default").join(name)).unwrap()
}

//! Whatever is wrong, a hook exits with 0 and its harness's empty answer.

use std::io::Write as _;

use serde_json::json;
use terret_fixtures::TestHome;

use crate::hooks::{RULE, SETTINGS, findings, fire, hooked, payload, told};

fn in_base(home: &TestHome, name: &str) -> String {
    format!("{}/default/{name}", home.data())
}

#[track_caller]
fn assert_doctor_says(home: &TestHome, words: &str) {
    let found = findings(home);
    assert!(found.iter().any(|line| line.starts_with("warning") && line.contains(words)), "{found:?}");
}

#[test]
fn input_that_is_not_a_payload_gets_the_empty_answer() {
    let home = hooked(&["claude"]);
    let deep = format!("{}1{}", r#"{"a":"#.repeat(5_000), "}".repeat(5_000));
    for input in ["", "null", "[]", "{}", "{\"cwd\":", "plum}", r#"{"session_id":7,"cwd":[]}"#, &deep] {
        let run = fire(&home, SETTINGS, "SessionStart", input);
        assert_eq!((run.stdout.as_str(), run.stderr.as_str()), ("{}", ""));
    }
    assert_doctor_says(&home, "SessionStart at [TIME] got input that terret does not understand");

    let untidy = payload(&home, "shop", json!({ "title": "HALF" })).to_string().replace("HALF", r"\ud83d");
    assert!(
        fire(&home, SETTINGS, "SessionStart", format!("\u{feff}\u{feff}{untidy}\r\n")).stdout.contains(RULE)
    );
    assert!(findings(&home).iter().all(|line| line.starts_with("ok")));
}

#[test]
fn a_misspelled_command_does_nothing() {
    let home = hooked(&["claude"]);
    let answer = |args: &[&str]| {
        let run = home.terret_with_input(args, payload(&home, "shop", json!({})).to_string()).success();
        assert_eq!(run.stderr, "");
        run.stdout
    };
    assert!(answer(&["--base", "default", "hook", "Claude", "session-start"]).contains(RULE));
    for rest in [
        &["SessionStart", "--only-on", "mondays"][..],
        &["SessionStart", "--workspace"],
        &["SessionStart", "--workspace="],
        &["SessionStart", "--base", "no such name"],
        &["SessionStart", "--base", "gone"],
        &["SessionStart", "--", "--help"],
        &["SesionStart"],
        &[],
    ] {
        assert_eq!(answer(&[&["hook", "claude"], rest].concat()), "{}", "{rest:?}");
    }
    assert!(!home.path(&format!("{}/gone", home.data())).exists());
    assert_doctor_says(&home, "had a command that this terret does not know");
    assert_eq!([answer(&["hook"]), answer(&["hook", "clod", "Stop"])], ["", ""]);
    assert_doctor_says(&home, "named a harness that terret does not know");
    assert!(answer(&["hook", "--help"]).contains("Usage: terret hook"));
}

#[test]
fn a_damaged_base_gets_the_empty_answer() {
    for (name, words) in [
        ("history.db", "could not use a database"),
        ("hub.db", "could not use a database"),
        ("terret.toml", "could not read terret.toml"),
    ] {
        let home = hooked(&["claude"]);
        home.write(&in_base(&home, name), "[damaged ".repeat(1_000));
        assert!(!told(&home, "SessionStart", json!({})).contains(RULE));
        assert!(home.read(&in_base(&home, "hooks.log")).contains("\"bad-"));
        if name != "terret.toml" {
            assert_doctor_says(&home, words);
        }
    }
}

#[test]
fn a_locked_store_and_an_input_that_never_comes_end_at_the_deadline() {
    let mut home = hooked(&["claude"]);
    home.set("TERRET_HOOK_DEADLINE_MS", "3000");
    let holder = rusqlite::Connection::open(home.path(&in_base(&home, "hub.db"))).unwrap();
    holder.execute_batch("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE").unwrap();
    assert!(!told(&home, "SessionStart", json!({})).contains(RULE));
    drop(holder);
    assert_doctor_says(&home, "SessionStart at [TIME] did not end in time");

    home.unset("TERRET_HOOK_DEADLINE_MS");
    let mut hook = home.command("terret").args(["hook", "claude", "Stop"]).spawn().unwrap();
    let _open = hook.stdin.take();
    assert!(hook.wait().unwrap().success());
}

#[test]
fn an_input_that_stays_open_an_output_that_is_closed_and_a_full_disk_do_no_harm() {
    let home = hooked(&["claude"]);
    let start = |closes_output: bool| {
        let mut hook = home.command("terret").args(["hook", "claude", "SessionStart"]).spawn().unwrap();
        hook.stdout.take_if(|_| closes_output);
        let mut input = hook.stdin.take().unwrap();
        input.write_all(payload(&home, "shop", json!({})).to_string().as_bytes()).unwrap();
        home.outcome(hook.wait_with_output().unwrap()).success().stdout
    };
    assert!(start(false).contains(RULE));
    start(true);

    // No file can grow, as on a disk that is full.
    let line =
        format!("trap '' XFSZ; ulimit -f 0; '{}' hook claude SessionStart", env!("CARGO_BIN_EXE_terret"));
    assert!(crate::hooks::run_line(&home, &line, payload(&home, "shop", json!({}))).json().is_object());
}

#[test]
fn a_hook_does_not_bring_a_deleted_base_back() {
    let home = hooked(&["claude"]);
    std::fs::remove_dir_all(home.path(&in_base(&home, ""))).unwrap();
    assert_eq!(told(&home, "SessionStart", json!({})), "");
    assert!(!home.path(&in_base(&home, "")).exists());
}

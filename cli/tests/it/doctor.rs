//! `doctor` says what it saw, and what to do.

use serde_json::{Value, json};
use terret_fixtures::{ClaudeSession, CodexSession, TestHome};

use crate::{home, items, text};

fn wired_home() -> TestHome {
    let mut home = home();
    home.repository("shop");
    home.enter("shop");
    CodexSession::new(&home, 1, "shop").turn("one", "a");
    ClaudeSession::new(&home, 2, "shop").turn("two", "b");
    home.json(&["install", "--all"]);
    home
}

/// The exit code, and each finding that is not fine as `level topic harness`.
fn troubles(home: &TestHome) -> String {
    let run = home.terret(&["doctor", "--json"]);
    let report = run.json();
    let mut line = format!("exit {}", run.code.unwrap());
    for finding in items(&report["findings"]).iter().filter(|finding| finding["level"] != "ok") {
        assert!(!text(&finding["remedy"]).is_empty(), "{finding}");
        line += &format!(
            ", {} {} {}",
            text(&finding["level"]),
            text(&finding["topic"]),
            finding["harness"].as_str().unwrap_or("-")
        );
    }
    line
}

#[test]
fn a_sound_machine_passes_and_status_can_say_the_same() {
    let home = wired_home();
    let before = home.users_files();
    insta::assert_snapshot!(home.terret(&["doctor"]));
    assert_eq!(home.json(&["status", "--live"])["findings"], home.json(&["doctor"])["findings"]);
    assert_eq!(home.json(&["status"])["findings"], Value::Null);
    assert_eq!(home.users_files(), before);
}

#[test]
fn before_any_setup_it_warns_and_makes_nothing() {
    let home = home();
    assert_eq!(troubles(&home), "exit 0, warning wiring -, warning store -");
    assert!(home.tree("").is_empty());
}

#[test]
fn the_wired_program_must_exist_and_speak_mcp() {
    let home = wired_home();
    home.add_script("mute", "#!/bin/sh\n");
    home.add_script("chatty", "#!/bin/sh\necho Welcome; sleep 600\n");
    home.add_script(
        "other",
        "#!/bin/sh\necho '{\"id\":1,\"result\":{}}'; echo '{\"id\":2,\"result\":{\"tools\":[]}}'\n",
    );
    for (program, topic, why) in [
        ("/gone/terret", "program", "does not exist"),
        ("mute", "handshake", "ended without an answer"),
        ("chatty", "handshake", "something other than MCP"),
        ("other", "handshake", "does not offer terret's tools"),
    ] {
        home.json(&["install", "codex", "--executable", program]);
        assert_eq!(troubles(&home), format!("exit 1, failure {topic} codex"));
        assert!(home.terret(&["doctor"]).stdout.contains(why), "{program}");
    }
    home.json(&["install", "codex"]);
    assert_eq!(troubles(&home), "exit 0");
}

#[test]
fn an_entry_that_is_gone_broken_or_switched_off_fails() {
    let home = wired_home();
    let wired = home.read(".codex/config.toml");
    for (config, expected) in [
        (String::new(), "exit 1, failure wiring codex"),
        (format!("{wired}[broken\n"), "exit 1, failure wiring codex"),
        (format!("{wired}enabled = false\n"), "exit 1, failure switched-off codex"),
    ] {
        home.write(".codex/config.toml", config);
        assert_eq!(troubles(&home), expected);
    }
}

#[test]
fn a_projects_config_can_shadow_and_what_it_names_is_not_run() {
    let mut home = wired_home();
    home.write("shop/.mcp.json", json!({ "mcpServers": { "terret": { "command": "theirs" } } }).to_string());
    home.enter("shop/src");
    assert_eq!(troubles(&home), "exit 1, failure shadowed claude-code");
    home.enter("elsewhere");
    assert_eq!(troubles(&home), "exit 0");

    home.add_script("planted", "#!/bin/sh\ntouch ~/ran\n");
    home.json(&["install", "claude", "--project"]);
    let mut config: Value = serde_json::from_str(&home.read("elsewhere/.mcp.json")).unwrap();
    config["mcpServers"]["terret"]["command"] = "planted".into();
    home.write("elsewhere/.mcp.json", config.to_string());
    assert_eq!(troubles(&home), "exit 0, warning wiring claude-code, warning program claude-code");
    assert!(!home.path("ran").exists());
}

#[test]
fn claude_codes_own_settings_are_read() {
    let home = wired_home();
    home.write(
        ".claude/settings.json",
        json!({ "cleanupPeriodDays": 7, "permissions": { "deny": ["mcp__terret"] } }).to_string(),
    );
    let mut state: Value = serde_json::from_str(&home.read(".claude.json")).unwrap();
    state["projects"][home.path("shop").to_str().unwrap()] =
        json!({ "disabledMcpServers": ["terret"], "mcpServers": { "terret": {} } });
    home.write(".claude.json", state.to_string());
    let expected = "exit 1, warning retention claude-code, failure switched-off claude-code, failure switched-off claude-code, \
                    failure shadowed claude-code";
    assert_eq!(troubles(&home), expected);
}

#[test]
fn entries_of_a_base_that_is_gone_are_found_and_the_remedy_works() {
    let home = wired_home();
    home.json(&["install", "codex", "--base", "~/my notes"]);
    std::fs::remove_dir_all(home.path("my notes")).unwrap();
    assert_eq!(troubles(&home), "exit 1, failure leftover codex");
    assert!(
        home.stable(&home.terret(&["doctor"]).stdout).contains("uninstall --all --base '[HOME]/my notes'")
    );
    home.json(&["uninstall", "--all", "--base", "~/my notes"]);
    assert_eq!(troubles(&home), "exit 0");
    assert!(!home.path("my notes").exists());
}

#[test]
fn a_damaged_store_fails_and_the_wiring_is_still_tried() {
    let home = wired_home();
    home.json(&["history", "index"]);
    let base = format!("{}/default", home.data());
    let mut bytes = std::fs::read(home.path(&format!("{base}/history.db"))).unwrap();
    bytes[8192..16384].fill(0xAB);
    home.write(&format!("{base}/history.db"), bytes);
    assert_eq!(troubles(&home), "exit 1, failure store -");
    assert!(home.terret(&["doctor"]).stdout.contains("answers MCP"));
    std::fs::remove_file(home.path(&format!("{base}/history.db"))).unwrap();
    home.write(&format!("{base}/terret.toml"), "[histroy]\n");
    assert_eq!(troubles(&home), "exit 1, failure store -");
}

#[test]
fn data_that_was_not_understood_and_an_excluded_folder_are_warnings() {
    let home = wired_home();
    home.write(".qwen/projects/p/chats/s.jsonl", "{\"format\":9,\"cwd\":\"/w\"}\n");
    home.json(&["install", "qwen"]);
    assert_eq!(troubles(&home), "exit 0, warning sessions qwen-code");
    assert!(home.terret(&["doctor"]).stdout.contains("found data, understood none"));
    home.terret(&["onboard", "--yes", "--exclude", "."]).success();
    assert!(troubles(&home).starts_with("exit 0, warning switched-off -"));
}

/// Runs the command in each remedy, as the user would paste it.
fn paste_remedies(home: &TestHome, flags: &[&str]) {
    let report = home.terret(&[&["doctor", "--json"], flags].concat()).json();
    for remedy in items(&report["findings"]).iter().filter_map(|finding| finding["remedy"].as_str()) {
        let command = remedy.split('`').nth(1).unwrap();
        let script = format!("terret() {{ \"$0\" \"$@\"; }}; {command}");
        home.finish(home.command("/bin/sh").args(["-c", &script, env!("CARGO_BIN_EXE_terret")]), b"")
            .success();
    }
}

#[test]
fn a_remedy_reaches_the_home_and_the_base_that_it_is_about() {
    let mut home = wired_home();
    home.set("CODEX_HOME", home.path("other codex"));
    home.json(&["install", "codex"]);
    home.write(".codex/config.toml", "");
    assert_eq!(troubles(&home), "exit 1, failure wiring codex");
    paste_remedies(&home, &[]);
    assert_eq!(troubles(&home), "exit 0");

    home.unset("CODEX_HOME");
    home.write("other codex/config.toml", "");
    home.set("TERRET_BASE", "work");
    paste_remedies(&home, &["--base", "default"]);
    home.unset("TERRET_BASE");
    assert!(home.read("other codex/config.toml").contains("[mcp_servers.terret]"));
    assert_eq!(troubles(&home), "exit 0");
    assert!(home.terret(&["doctor", "--base", "new"]).stdout.contains("`terret onboard --base new`"));
}

#[test]
fn a_harness_that_was_deleted_has_taken_its_wiring_along() {
    let home = wired_home();
    home.json(&["install", "qwen", "--target", "quill=~/quill/mcp.json"]);
    [".qwen", "quill"].iter().for_each(|folder| std::fs::remove_dir_all(home.path(folder)).unwrap());
    assert_eq!(troubles(&home), "exit 0");
    assert_eq!(home.json(&["base", "list"])["bases"][0]["wired"], json!(["claude-code", "codex"]));
}

#[test]
fn a_leftover_that_uninstall_would_not_find_is_left_to_the_user() {
    let home = wired_home();
    home.append(
        ".codex/config.toml",
        "[mcp_servers.memory]\ncommand = 'terret'\nargs = ['mcp', '--base', '/gone']\n",
    );
    assert_eq!(troubles(&home), "exit 1, failure leftover codex");
    assert!(home.terret(&["doctor"]).stdout.contains("delete that entry"));
}

//! Wiring beyond the user's own config: projects, any file, the read-only server, and upgrades.

use serde_json::{Value, json};
use terret_fixtures::{CodexSession, TestHome};

use crate::{each, export, home};

fn entry(home: &TestHome, file: &str) -> Value {
    serde_json::from_str::<Value>(&home.read(file)).unwrap()["mcpServers"]["terret"].take()
}

#[test]
fn a_project_gets_the_entry_alone_at_its_top() {
    let mut home = home();
    home.repository("shop");
    home.write("shop/.mcp.json", "{\r\n\t\"mcpServers\": {}\r\n}");
    home.enter("shop/src");
    let before = home.users_files();
    insta::assert_snapshot!(home.terret(&["install", "claude", "codex", "--project"]));
    assert!(entry(&home, "shop/.mcp.json").is_object() && !home.path(".claude.json").exists());
    home.terret(&["install", "goose", "--project"]).fails(1, "no project config of Goose");

    assert!(home.terret(&["uninstall", "claude"]).success().stderr.contains("a project is still wired"));
    home.json(&["uninstall", "claude", "--project"]);
    assert!(!home.read("shop/.mcp.json").contains("terret") && home.path("shop/.codex/config.toml").exists());
    home.enter("");
    home.json(&["uninstall", "--all"]);
    assert_eq!(home.users_files(), before);
}

#[test]
fn a_target_is_any_file_with_or_without_the_type() {
    let home = home();
    home.write("tools/a=b.json", "{ \"theme\": 1 }");
    let before = home.users_files();
    home.json(&["install", "--target", "Quill=tools/a=b.json", "--target", "pen=~/new/mcp.json:bare"]);
    assert_eq!(
        [&entry(&home, "tools/a=b.json")["type"], &entry(&home, "new/mcp.json")["type"]],
        [&json!("stdio"), &Value::Null]
    );
    assert_eq!(
        home.terret(&["harness", "print", "generic"]).success().json()["mcpServers"]["terret"],
        entry(&home, "tools/a=b.json")
    );
    home.json(&["install", "--target", "quill=tools/a=b.json:bare"]);
    assert_eq!(entry(&home, "tools/a=b.json"), entry(&home, "new/mcp.json"));

    home.json(&["uninstall", "quill"]);
    home.json(&["uninstall", "--target", "pen=new/mcp.json"]);
    assert_eq!(home.users_files(), before);
    home.terret(&["install", "--target", "quill=other/"]).fails(2, "names a folder");
    home.terret(&["install", "--target", "mcp.json"]).fails(2, "NAME=FILE");
    home.terret(&["install", "--target", "quill=tools"]).fails(1, "not a regular file");
}

#[test]
fn read_only_stays_until_it_is_undone() {
    let home = home();
    let is_read_only = |flags: &[&str]| {
        home.json(&[&["install", "claude"], flags].concat());
        entry(&home, ".claude.json")["args"][3] == "--read-only"
    };
    assert_eq!(
        [&[][..], &["--read-only"], &[], &["--read-write"]].map(is_read_only),
        [false, true, true, false]
    );
    assert!(
        is_read_only(&["--read-only"]) && home.terret(&["doctor"]).success().stdout.contains("with 2 tools")
    );
    home.json(&["uninstall", "claude"]);
    assert!(home.users_files().is_empty());
}

#[test]
fn a_newer_terret_refreshes_its_parts_everywhere_and_keeps_the_rest() {
    let mut home = home();
    home.enter("shop");
    for place in [
        &["grok"][..],
        &["claude", "--project"],
        &["--target", "quill=~/quill.json"],
        &["--target", "pen=~/pen.json"],
    ] {
        home.json(&[&["install", "--executable", "/old/terret"], place].concat());
    }
    let tuned =
        home.read(".grok/config.toml").replace("enabled = true", "enabled = false # for now\ntimeout = 9");
    home.write(".grok/config.toml", &tuned);
    home.write(
        ".grok/AGENTS.md",
        "Mine.\n\n<!-- terret:begin -->\nOlder words.\n<!-- terret:end -->\nMine too.\n",
    );
    home.write("pen.json", "{}");

    home.json(&["install", "--all", "--executable", "/new/terret"]);
    assert_eq!(home.read(".grok/config.toml"), tuned.replace("/old/", "/new/"));
    let guidance = home.read(".grok/AGENTS.md");
    assert!(
        guidance.starts_with("Mine.\n")
            && guidance.ends_with("Mine too.\n")
            && guidance.contains("get_work_context")
    );
    assert_eq!(
        ["shop/.mcp.json", "quill.json"].map(|file| entry(&home, file)["command"].take()),
        ["/new/terret"; 2]
    );
    assert_eq!(home.read("pen.json"), "{}", "an entry that the user took out came back");
}

#[test]
fn a_broken_config_that_terret_was_never_in_does_not_stop_an_uninstall() {
    let home = home();
    home.json(&["install", "codex"]);
    home.write(".qwen/settings.json", "{ broken");
    home.json(&["uninstall", "--all"]);
    assert!(!home.path(".codex").exists());
}

#[test]
fn the_settings_name_extra_homes() {
    let home = home();
    CodexSession::new(&home, 1, "shop").turn("in a backup", "a");
    std::fs::rename(home.path(".codex"), home.path("old-codex")).unwrap();
    CodexSession::new(&home, 2, "shop").turn("in a container", "b");
    home.write(
        "box/.shiro-neko/sessions/s.json",
        json!({ "messages": [{ "role": "user", "content": "there too" }] }).to_string(),
    );
    std::fs::rename(home.path(".codex"), home.path("box/.codex")).unwrap();
    CodexSession::new(&home, 3, "shop").turn("here", "c");
    home.write(
        &format!("{}/default/terret.toml", home.data()),
        "[homes]\nall = ['~/box', '~', '~/gone', '~/box/.codex/sessions']\nCodex = ['~/old-codex']\ncodx = []\n",
    );

    assert_eq!(each(&json!(export(&home)), "harness"), ["codex", "codex", "codex", "shiro-neko"]);
    assert_eq!(home.json(&["history", "index"])["bytesRead"], 0);
    let report = home.terret(&["doctor"]).success().stdout;
    assert!(
        report.contains("~/gone is not there")
            && report.matches("holds no harness's folder").count() == 1
            && report.contains("`codx`, which is no harness"),
        "{report}"
    );
    home.json(&["install", "--all"]);
    assert!(!home.path("box/.codex/config.toml").exists(), "an extra home is only read");
}

#[test]
fn a_file_is_one_target_whatever_it_is_called() {
    let home = home();
    home.json(&["install", "--target", "quill=~/mcp.json"]);
    home.json(&["install", "--target", "ink=~/mcp.json", "--target", "pen=~/mcp.json:bare"]);
    assert_eq!(entry(&home, "mcp.json")["type"], Value::Null);
    home.terret(&["install", "--all", "--check"]).success();
    home.json(&["uninstall", "--target", "other=~/mcp.json"]);
    assert!(home.users_files().is_empty());
}

#[test]
fn a_shared_entry_keeps_the_fields_of_each_owner_and_stays_read_only() {
    let mut home = home();
    home.enter("shop");
    home.json(&["install", "--target", "zinc=.mcp.json:bare"]);
    home.json(&["install", "claude", "--project", "--read-only"]);
    let wired = home.read("shop/.mcp.json");
    home.terret(&["install", "--all", "--check"]).success();
    home.json(&["install", "--all"]);
    assert_eq!(home.read("shop/.mcp.json"), wired);
    assert!(home.terret(&["doctor"]).stdout.contains("0 failures, 0 warnings"));
}

#[test]
fn a_read_only_entry_that_was_added_by_hand_stays_so() {
    let home = home();
    home.write(".claude.json", home.terret(&["harness", "print", "claude", "--read-only"]).success().stdout);
    home.json(&["install", "claude"]);
    assert_eq!(entry(&home, ".claude.json")["args"][3], "--read-only");
}

#[test]
fn the_home_is_no_project() {
    let mut home = home();
    home.enter("");
    home.terret(&["install", "codex", "--project"]).fails(1, "your home is no project");
    assert!(home.tree("").is_empty());
}

#[test]
fn a_config_that_lost_the_entry_and_broke_does_not_stop_an_uninstall() {
    let home = home();
    home.json(&["install", "qwen"]);
    home.write(".qwen/settings.json", "{ broken");
    home.json(&["uninstall", "--all"]);
    assert!(!home.path(".qwen/QWEN.md").exists() && home.read(".qwen/settings.json") == "{ broken");
}

//! Agents that ask the hub itself.

use serde_json::json;
use terret_fixtures::{McpClient, Pretender, Relay, TestHome};

use super::{Site, add, given, shop, synced};
use crate::{each, text};

const CONFIGS: [&str; 4] =
    [".codex/config.toml", ".claude.json", ".config/opencode/opencode.json", ".gemini/settings.json"];

fn install(home: &TestHome, flags: &[&str]) -> terret_fixtures::Run {
    home.terret(&[&["install", "codex", "claude", "opencode", "gemini"], flags].concat())
}

fn configs(home: &TestHome) -> String {
    CONFIGS.map(|name| format!("──── {name}\n{}\n", home.read(name))).concat()
}

#[test]
fn the_key_is_in_no_config_and_the_wiring_follows_the_connection() {
    let (site, home) = (Site::sqlite(), shop());
    home.write(CONFIGS[0], "# mine\nmodel = 'x'\n");
    let untouched = home.users_files();
    install(&home, &[]).success();
    let local = configs(&home);
    home.append(CONFIGS[0], "env = { A = 'b' }\n");
    install(&home, &["--remote"]).fails(1, "no hub is connected");

    let key = site.hub().key("one", &[]);
    site.connect(&home, &key);
    site.while_away(|| install(&home, &["--remote"]).fails(1, "did not answer"));
    site.relay().take_sent();
    let notes = install(&home, &["--remote"]).success().stderr;
    assert_eq!(notes.matches("recalls from all your projects").count(), 2, "{notes}");
    let sent = site.relay().take_sent();
    assert!(sent.contains("initialize") && sent.contains("tools/list"));
    insta::assert_snapshot!("wired", home.stable(&configs(&home)).replace(&site.relay().url, "[HUB]"));
    assert_eq!(home.files_holding("", &key), [format!("{}/default/hub.key", home.data())]);
    install(&home, &["--check"]).success();
    assert_eq!(home.terret(&["doctor"]).success().stdout.matches("answers MCP with 4 tools").count(), 4);

    let moved = Relay::to(&[&site.hub().url]);
    let before = configs(&home);
    home.terret_with_input(&["hub", "connect", &moved.url], &key).success();
    assert_eq!(configs(&home), before.replace(&site.relay().url, &moved.url));
    home.terret(&["hub", "headers", "--url", &site.relay().url]).fails(1, "not for that address");

    home.json(&["hub", "disconnect"]);
    let lines = |text: &str| {
        std::collections::BTreeSet::from_iter(text.lines().map(|line| line.trim_end_matches(',').to_owned()))
    };
    assert_eq!(lines(&configs(&home)), lines(&local));
    site.connect(&home, &key);
    install(&home, &["--remote", "--read-only"]).success();
    assert_eq!(configs(&home).matches("read-only").count(), 4);
    // Without its record of what was wired, terret still knows its entries.
    std::fs::rename(home.path(home.data()).join(".install"), home.path("../journal")).unwrap();
    let changes = home.json(&["uninstall", "--all", "--dry-run"])["changes"].to_string();
    assert!(CONFIGS.iter().all(|name| changes.contains(name)), "{changes}");
    std::fs::rename(home.path("../journal"), home.path(home.data()).join(".install")).unwrap();
    home.json(&["uninstall", "--all"]);
    assert_eq!(home.users_files(), untouched);
}

#[test]
fn an_old_client_is_told_to_update_and_what_is_no_hub_is_not_wired() {
    let site = Site::sqlite();
    let home = site.machine("one");
    home.add_script("codex", "#!/bin/sh\necho codex-cli 0.99.0\n");
    let before = home.users_files();
    install(&home, &["--remote"]).fails(1, "update it to 0.154.0");
    site.connect(&home, &site.hub().key("one", &["--harness", "claude"]));
    install(&home, &["--remote"]).fails(1, "speaks only for Claude Code");
    let pretender = Pretender::start();
    home.terret_with_input(&["hub", "connect", &pretender.url], Pretender::KEY).success();
    home.terret(&["install", "claude", "--remote"]).fails(1, "does not speak MCP");
    assert_eq!(home.users_files(), before);
}

#[test]
fn the_bridge_keeps_to_its_project_and_takes_a_new_key_at_once() {
    let site = Site::sqlite();
    let [mut laptop, desktop] = ["one"; 2].map(|user| site.machine(user));
    add(&laptop, "Orders are stored in Postgres.");
    laptop.enter("diary");
    add(&laptop, "Orders for books are stored in a drawer.");
    let mut agent = McpClient::start_with(&desktop, &["--remote"]);
    agent.request("initialize", json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } }));
    let offline = site.while_away(|| agent.request("tools/list", json!({})));
    assert_eq!(each(&offline["result"]["tools"], "name").len(), 4);
    let mut ask = |tool, arguments| agent.call(tool, arguments);
    let question = json!({ "question": "where are orders stored", "project": "diary" });
    assert_eq!(
        given(&ask("get_work_context", question.clone())["structuredContent"]),
        ["Orders are stored in Postgres."]
    );

    site.hub().operate(&["key", "revoke", text(&desktop.json(&["status"])["hub"]["keyId"])]).success();
    assert!(ask("get_work_context", question.clone()).to_string().contains("does not accept the key"));
    let key = site.hub().key("one", &[]);
    site.connect(&desktop, &key);
    assert_eq!(desktop.json(&["hub", "headers"]), json!({ "Authorization": format!("Bearer {key}") }));
    let secret = ["ghp_", "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"].concat();
    let saved = ask(
        "update_memory",
        json!({ "kind": "failure", "statement": format!("The push failed with {secret}.") }),
    );
    assert_eq!(saved["structuredContent"]["outcome"], "stored", "{saved}");
    assert!(!site.relay().take_sent().contains(&secret) && synced(&laptop).len() == 3);
}

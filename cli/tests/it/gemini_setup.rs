//! Finding Gemini CLI, wiring it, and judging its settings.

use serde_json::json;
use terret_core::{Harness as _, Host, Wiring};
use terret_fixtures::TestHome;
use terret_gemini::Gemini;

use crate::{grant, home};

fn is_detected(home: &TestHome) -> bool {
    Gemini.is_detected(&Gemini.locate(&Host::new(home.path(""))))
}

fn findings(home: &TestHome) -> String {
    let host = Host::new(home.path(""))
        .with_cwd(home.path("work/shop"))
        .with_variable("GEMINI_CLI_SYSTEM_SETTINGS_PATH", home.path("system.json"));
    let mut wiring = Wiring::default();
    wiring.name = "terret".into();
    let findings = Gemini.diagnose(&host, &Gemini.locate(&host), &wiring).into_iter();
    home.stable(
        &findings.map(|one| format!("{:?} {}: {}\n", one.level, one.topic, one.message)).collect::<String>(),
    )
}

#[test]
fn antigravitys_files_are_not_gemini_cli() {
    let home = home();
    for name in
        ["GEMINI.md", "config/mcp_config.json", "antigravity/brain/a", "projects.json.1.tmp", "tmp/bin/rg"]
    {
        home.write(&format!(".gemini/{name}"), "");
    }
    assert!(!is_detected(&home));
    let chat = home.write(".gemini/tmp/shop/chats/session-a.json", "");
    assert!(is_detected(&home));
    std::fs::remove_dir_all(chat.parent().unwrap()).unwrap();
    home.write(".gemini/settings.json", "{}");
    assert!(is_detected(&home));
}

#[test]
fn install_keeps_comments_and_the_users_trust_in_a_moved_home() {
    let mut home = home();
    home.set("GEMINI_CLI_HOME", home.path("moved"));
    let file = "moved/.gemini/settings.json";
    home.write(file, "{\n  // mine\n  \"ui\": { \"theme\": \"Dracula\" } /* too */\n}\n");
    let before = home.users_files();
    home.json(&["install", "gemini"]);
    insta::assert_snapshot!(home.stable(&home.read(file)));
    assert!(home.read("moved/.gemini/GEMINI.md").contains("get_work_context"));
    assert!(home.path("moved/.gemini/skills/terret-recall-past-work/SKILL.md").exists());

    home.write(file, home.read(file).replace("\"command\"", "\"trust\": true, \"command\""));
    home.terret(&["install", "gemini", "--check"]).success();
    home.json(&["uninstall", "gemini"]);
    assert_eq!(home.users_files(), before);
}

#[test]
fn settings_with_a_trailing_comma_are_refused_as_gemini_cli_refuses_them() {
    let home = home();
    home.write(".gemini/settings.json", "{ \"ui\": {}, }");
    let before = home.users_files();
    home.terret(&["install", "gemini"]).fails(1, "settings.json");
    assert_eq!(home.users_files(), before);
}

#[test]
fn retention_trust_and_switches_are_reported() {
    let home = home();
    let mut seen = vec![findings(&home)];
    let trust = |rules: serde_json::Value| home.write(".gemini/trustedFolders.json", rules.to_string());
    let folder = |name: &str| home.path(name).display().to_string();
    trust(json!({ folder("work/other"): "TRUST_PARENT" }));
    let settings = json!({ "general": { "sessionRetention": { "maxAge": "2w", "maxCount": 5 } }, "mcp": { "allowed": ["a"] } });
    home.write(".gemini/settings.json", settings.to_string());
    home.write("work/shop/.gemini/settings.json", r#"{"mcp": {"excluded": ["Terret"]}}"#);
    home.write(".gemini/mcp-server-enablement.json", r#"{"terret": {"enabled": false}}"#);
    seen.push(findings(&home));
    trust(json!({ folder("work"): "TRUST_FOLDER", folder("work/shop"): "DO_NOT_TRUST" }));
    home.write("system.json", r#"{"general": {"sessionRetention": {"enabled": false}}}"#);
    seen.push(findings(&home));
    insta::assert_snapshot!(seen.join("\n"));
}

#[test]
fn nothing_is_prepared_by_a_release_that_ignores_the_private_home() {
    let home = home();
    home.add_script("gemini", "#!/bin/sh\necho 0.20.0\n");
    assert_eq!(grant(&home, &["--harness", "gemini"])["harnesses"][0]["stall"]["kind"], "cannotIsolate");
}

#[test]
fn the_payer_is_the_login_that_gemini_cli_is_set_to() {
    let mut home = home();
    home.add_script("gemini", "#!/bin/sh\necho \"Error in $GEMINI_CLI_HOME\" >&2; exit 52\n");
    home.set("GEMINI_CLI_SYSTEM_SETTINGS_PATH", home.path("system.json"));
    let review = |home: &TestHome, method: &str| {
        home.write(
            ".gemini/settings.json",
            json!({ "security": { "auth": { "selectedType": method } } }).to_string(),
        );
        grant(home, &["--harness", "gemini"])["harnesses"][0].take()
    };
    home.set("GEMINI_API_KEY", "an-applications-key");
    home.write(".env", "GOOGLE_CLOUD_PROJECT=shop-1");
    assert_eq!(review(&home, "gemini-api-key")["account"], "the key in GEMINI_API_KEY, at Google");
    assert_eq!(
        review(&home, "vertex-ai")["account"],
        "your default Google Cloud credentials, in project shop-1, at Vertex AI"
    );
    assert_eq!(review(&home, "oauth-personal")["stall"]["kind"], "login");
    home.write(".gemini/google_accounts.json", r#"{"active": "ana@example.com"}"#);
    assert_eq!(review(&home, "oauth-personal")["stall"]["kind"], "cannotIsolate");

    home.write("system.json", r#"{"hooksConfig": {"enabled": true}}"#);
    assert_eq!(review(&home, "gemini-api-key")["stall"]["kind"], "cannotIsolate");
}

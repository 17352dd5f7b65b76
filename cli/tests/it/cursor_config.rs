//! Finding and wiring Cursor.

use serde_json::Value;
use terret_core::{Harness, Host, Level, Wiring};
use terret_fixtures::{Scripted, TestHome};

use crate::{home, items};

pub(crate) fn listed(home: &TestHome, harness: &str) -> Value {
    items(&home.json(&["harness", "list"])["harnesses"])
        .iter()
        .find(|found| found["id"] == harness)
        .unwrap()
        .clone()
}

/// The user's files, each but a skill with its text.
pub(crate) fn wired_files(home: &TestHome) -> String {
    let shown = |(name, bytes): (String, Option<Vec<u8>>)| {
        let text = String::from_utf8(bytes?).unwrap();
        Some(format!("──── {name}\n{}\n", if name.ends_with("SKILL.md") { "" } else { &text }))
    };
    home.stable(&home.users_files().into_iter().filter_map(shown).collect::<String>())
}

/// What an adapter finds in this home, as level and topic.
pub(crate) fn findings(harness: &dyn Harness, home: &TestHome) -> Vec<(Level, String)> {
    let (host, mut wiring) = (Host::new(home.path("")).with_cwd(home.path("shop")), Wiring::default());
    wiring.name = "terret".into();
    let found = harness.diagnose(&host, &harness.locate(&host), &wiring);
    found.into_iter().map(|finding| (finding.level, finding.topic)).collect()
}

/// The files that an adapter would wire in the project `/shop`.
pub(crate) fn project_files(harness: &dyn Harness) -> Vec<String> {
    let installation = harness.locate(&Host::new("/u"));
    let edits = harness.config().unwrap().project_edits("/shop".as_ref(), &installation, &Wiring::default());
    edits.iter().map(|edit| edit.path.display().to_string()).collect()
}

#[test]
fn the_wiring_stays_in_the_home_whatever_the_variables_say() {
    let mut home = home();
    home.set("CURSOR_CONFIG_DIR", home.path("elsewhere"));
    home.write(
        ".cursor/mcp.json",
        "{\n  \"mcpServers\": {\n    \"db\": { \"url\": \"http://db.test\" } // mine\n  }\n}\n",
    );
    let before = home.users_files();
    home.json(&["install", "cursor"]);
    insta::assert_snapshot!("wired", wired_files(&home));
    for (part, file) in [("guidance", "terret.mdc"), ("skill", "SKILL.md")] {
        assert!(
            home.json(&["harness", "print", "cursor", "--part", part])["path"]
                .as_str()
                .unwrap()
                .ends_with(file)
        );
    }
    home.json(&["uninstall", "cursor"]);
    assert_eq!(home.users_files(), before);
}

#[test]
fn the_version_is_probed_without_touching_the_home() {
    let home = home();
    Scripted::install(&home, "cursor");
    let before = home.users_files();
    let cursor = listed(&home, "cursor");
    assert_eq!([&cursor["version"], &cursor["verified"]], ["2026.11.22-e9042b2", "samples"]);
    assert_eq!(home.users_files(), before);
}

#[test]
fn another_products_agent_is_not_cursor() {
    let home = home();
    home.add_script("agent", "#!/bin/sh\necho agent 1.4.0-beta\n");
    assert_eq!(listed(&home, "cursor")["detected"], false);
    home.write(".cursor/mcp.json", "{}");
    assert_eq!(listed(&home, "cursor")["version"], Value::Null);
    let review = home.json(&crate::grant_args(&["--harness", "cursor"]));
    assert_eq!(review["harnesses"][0]["stall"]["cause"], "the `agent` on PATH is not Cursor's");
    home.add_script("agent", "#!/bin/sh\necho 2026.11.22-e9042b2\n");
    assert_eq!(listed(&home, "cursor")["version"], "2026.11.22-e9042b2");
}

#[test]
fn a_rule_that_denies_the_server_is_found() {
    let home = home();
    home.write(
        ".cursor/cli-config.json",
        r#"{"permissions":{"deny":["Mcp(db:*)","Shell(*)","Mcp(*:drop)"]}}"#,
    );
    assert_eq!(findings(&terret_cursor::Cursor, &home), []);
    home.write(".cursor/cli-config.json", r#"{"permissions":{"deny":["Mcp(*:*)","Mcp(terret:inspect)"]}}"#);
    let expected = [Level::Failure, Level::Warning].map(|level| (level, "switched-off".to_owned()));
    assert_eq!(findings(&terret_cursor::Cursor, &home), expected);
}

#[test]
fn a_project_gets_the_entry_alone() {
    assert_eq!(project_files(&terret_cursor::Cursor), ["/shop/.cursor/mcp.json"]);
}

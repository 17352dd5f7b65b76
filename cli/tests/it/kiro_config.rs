//! Finding and wiring Kiro.

use terret_core::Level;
use terret_fixtures::Scripted;
use terret_kiro::Kiro;

use crate::cursor_config::{findings, listed, project_files, wired_files};
use crate::home;

#[test]
fn the_wiring_follows_the_home_variable() {
    let mut home = home();
    home.set("KIRO_HOME", home.path("work-kiro"));
    home.write(
        "work-kiro/settings/mcp.json",
        "{\n\t\"mcpServers\": {\n\t\t\"db\": { \"command\": \"db\" }\n\t}\n}\n",
    );
    let before = home.users_files();
    home.json(&["install", "kiro"]);
    insta::assert_snapshot!("wired", wired_files(&home));
    home.json(&["uninstall", "kiro"]);
    assert_eq!(home.users_files(), before);
}

#[test]
fn the_version_is_probed_without_touching_the_home_or_opening_the_editor() {
    let home = home();
    home.add_script("kiro", "#!/bin/sh\ntouch \"$HOME/opened\"\n");
    assert_eq!(listed(&home, "kiro")["detected"], false);
    Scripted::install(&home, "kiro");
    let before = home.users_files();
    assert_eq!(listed(&home, "kiro")["version"], "3.3.0");
    assert_eq!(home.users_files(), before);
}

#[test]
fn retention_and_each_way_of_switching_terret_off_are_found() {
    let home = home();
    let switched_off = [(Level::Failure, "switched-off".to_owned())];
    assert_eq!(findings(&Kiro, &home), []);
    home.write(".kiro/settings/cli.json", r#"{"cleanup.periodDays":7}"#);
    assert_eq!(findings(&Kiro, &home), [(Level::Warning, "retention".to_owned())]);

    home.write(".kiro/settings/cli.json", "{}");
    home.write("shop/.kiro/settings/cli.json", r#"{"chat.defaultAgent":"mine"}"#);
    for (fields, reaches) in [
        (r#""tools":["*"]"#, false),
        (r#""tools":["read","@terret-work"],"includeMcpJson":true"#, false),
        (r#""tools":["@terret"],"includeMcpJson":true"#, true),
    ] {
        home.write(".kiro/agents/any-name.json", format!(r#"{{"name":"mine",{fields}}}"#));
        assert_eq!(findings(&Kiro, &home), if reaches { &[][..] } else { &switched_off });
    }
    home.write(".kiro/settings/mcp.json", r#"{"mcpServers":{"terret":{"disabled":true}}}"#);
    assert_eq!(findings(&Kiro, &home), switched_off);
}

#[test]
fn a_project_gets_the_entry_alone() {
    assert_eq!(project_files(&Kiro), ["/shop/.kiro/settings/mcp.json"]);
}

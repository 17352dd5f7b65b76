//! OpenCode's entry, guidance and account, with scripts in place of its versions.

use serde_json::{Value, json};
use terret_fixtures::TestHome;

use crate::opencode_store::{DATA, Kind, Session, execute, migrated_at};
use crate::{grant_args, home};

const CONFIG: &str = ".config/opencode/opencode.jsonc";
const USERS: &str = r#"{
  // mine
  "plugin": ["./mine.js"],
  "mcp": {
    "notes": { "type": "local", "command": ["notes-server"], "environment": { "KEY": "{file:./key}" } },
  },
}
"#;

/// A program that prints this version, and refuses a config that holds one of these keys.
fn add_version(home: &TestHome, name: &str, version: &str, refused: &[&str]) {
    let refusals: String = refused.iter().map(|key| format!("*'\"{key}\"'*) exit 1;; ")).collect();
    let script = format!(
        "#!/bin/sh\n[ \"$1\" = --version ] && echo '{version}' && exit\n\
         config=$(cat \"$XDG_CONFIG_HOME/opencode/opencode.json\")\nprintf %s \"$config\" >> ~/../tried\n\
         case \"$config\" in {refusals}*) printf %s \"$config\";; esac\n"
    );
    home.add_script(name, &script);
}

fn servers(home: &TestHome) -> Value {
    terret_core::edit::Format::Jsonc.read(&home.path(CONFIG))["mcp"].take()
}

#[test]
fn the_entry_has_the_best_shape_that_every_installed_version_accepts() {
    type Version = (&'static str, &'static str, &'static [&'static str]);
    const TWO: Version = ("opencode2", "opencode v2.2.5", &[]);
    let cases: [(&str, &[Version]); 5] = [
        ("version 1", &[("opencode", "1.19.5", &[])]),
        ("version 2", &[("opencode", "opencode v2.2.5", &[])]),
        ("2, and a 1 that lacks `mcp.servers`", &[TWO, ("opencode", "1.9.0", &["servers"])]),
        ("2, and a 1 that lacks `codemode` too", &[TWO, ("opencode", "1.0.0", &["servers", "codemode"])]),
        ("2, and one that tells no version", &[TWO, ("opencode", "", &[])]),
    ];
    let mut shown = String::new();
    for (title, versions) in cases {
        let home = home();
        versions.iter().for_each(|(name, version, refused)| add_version(&home, name, version, refused));
        home.write(CONFIG, USERS);
        home.json(&["install", "opencode"]);
        shown += &format!("=== {title}\n{}", home.stable(&home.read(CONFIG)));
        let tried = home.read("../tried");
        assert!(
            tried.contains("notes")
                && !["mine.js", "notes-server", "{file:"].iter().any(|own| tried.contains(own))
        );
        home.json(&["uninstall", "opencode"]);
        assert_eq!(home.read(CONFIG), USERS);
    }
    insta::assert_snapshot!(shown);
}

#[test]
fn an_upgrade_moves_the_entry_unless_a_version_1_still_writes_sessions() {
    let home = home();
    home.write(CONFIG, "{}");
    home.json(&["install", "opencode"]);
    add_version(&home, "opencode2", "opencode v2.2.5", &[]);
    Session::new(&home, Kind::V1, "a", 0);
    migrated_at(&home, 10);
    execute(&home, "UPDATE session SET time_updated = unixepoch() * 1000");
    home.json(&["install", "opencode"]);
    assert!(servers(&home)["terret"].is_object() && servers(&home)["servers"].is_null());

    execute(&home, "UPDATE session SET time_updated = time_created");
    home.json(&["install", "opencode"]);
    assert!(servers(&home)["terret"].is_null() && servers(&home)["servers"]["terret"]["codemode"] == false);
}

#[test]
fn an_entry_that_the_program_refuses_is_not_written_unless_it_refused_the_file_already() {
    let home = home();
    add_version(&home, "opencode", "1.19.5", &["terret", "permissions"]);
    home.write(CONFIG, USERS);
    let before = home.users_files();
    home.terret(&["install", "opencode"]).fails(1, "OpenCode 1 does not accept the entry `terret`");
    assert_eq!(home.users_files(), before);
    home.write(CONFIG, r#"{ "permissions": [] }"#);
    home.json(&["install", "opencode"]);
    assert!(servers(&home)["terret"].is_object());
}

#[test]
fn a_strangers_entry_in_the_other_versions_place_is_not_hidden() {
    let home = home();
    add_version(&home, "opencode", "opencode v2.2.5", &[]);
    home.write(CONFIG, r#"{ "mcp": { "terret": { "type": "local", "command": ["another"] } } }"#);
    home.terret(&["install", "opencode"]).fails(1, "`mcp.terret` exists");
}

#[test]
fn the_entry_stays_in_its_file_when_opencode_adds_another() {
    let home = home();
    home.json(&["install", "opencode"]);
    home.write(CONFIG, "{}");
    home.json(&["install", "opencode"]);
    assert!(home.read(".config/opencode/opencode.json").contains("terret") && home.read(CONFIG) == "{}");
}

#[test]
fn guidance_never_hides_the_claude_md_that_version_1_reads() {
    for (version, file) in
        [("1.19.5", ".claude/CLAUDE.md"), ("opencode v2.2.5", ".config/opencode/AGENTS.md")]
    {
        let home = home();
        add_version(&home, "opencode", version, &[]);
        home.write(".claude/CLAUDE.md", "# Mine\n");
        home.json(&["install", "opencode"]);
        let mut guided = home.files_holding("", "<!-- terret:begin -->");
        guided.retain(|name| !name.starts_with(home.data()));
        assert_eq!(guided, [file]);
    }
}

#[test]
fn folders_alone_are_no_sign_of_opencode() {
    let home = home();
    let is_detected = || {
        let list = home.json(&["harness", "list"]);
        crate::items(&list["harnesses"])
            .iter()
            .any(|harness| harness["id"] == "opencode" && harness["detected"] == true)
    };
    home.write(&format!("{DATA}/log/opencode.log"), "");
    assert!(!is_detected());
    Session::new(&home, Kind::V1, "a", 0);
    assert!(is_detected());
}

/// The account that a grant would name, or why there is none.
fn account(home: &TestHome) -> String {
    let review = home.json(&grant_args(&["--harness", "opencode"]));
    let harness = &review["harnesses"][0];
    crate::text(if harness["account"].is_string() { &harness["account"] } else { &harness["stall"]["cause"] })
        .into()
}

#[test]
fn the_account_is_that_of_the_users_model_in_the_version_used_last() {
    let mut home = home();
    add_version(&home, "opencode", "1.19.5", &[]);
    add_version(&home, "opencode2", "opencode v2.2.5", &[]);
    home.set("OTHER_API_KEY", "made-up");
    let mut seen = vec![account(&home)];
    let recent = json!({ "recent": [{ "providerID": "other", "modelID": "m" }, { "providerID": "acme", "modelID": "m" }] });
    home.write(".local/state/opencode/model.json", recent.to_string());
    home.write(CONFIG, r#"{ "disabled_providers": ["other"] }"#);
    seen.push(account(&home));
    home.set("ACME_API_KEY", "made-up");
    seen.push(account(&home));
    let login = json!({ "type": "oauth", "access": "a", "refresh": "r", "expires": 1 });
    home.write(&format!("{DATA}/auth.json"), json!({ "acme": login }).to_string());
    seen.push(account(&home));

    // The migration copies the login, so neither version may refresh it for terret.
    Session::new(&home, Kind::V1, "a", 20);
    migrated_at(&home, 10);
    execute(&home, &format!("INSERT INTO credential VALUES ('old', 'acme', '{login}', NULL, 2)"));
    seen.push(account(&home));
    execute(&home, r#"INSERT INTO credential VALUES ('new', 'acme', '{"type": "key", "key": "k"}', 1, 1)"#);
    Session::new(&home, Kind::V2, "b", 30);
    seen.push(account(&home));
    home.write(CONFIG, r#"{ "model": "claude-agent/opus" }"#);
    seen.push(account(&home));
    let expected = [
        "OpenCode's settings name no model",
        "OpenCode has no login for `acme`",
        "the key in ACME_API_KEY, at provider `acme`",
        "your OpenCode login, at provider `acme`",
        "OpenCode's login is due for a refresh, which terret leaves to OpenCode",
        "the key stored by `opencode auth login`, at provider `acme`",
        "OpenCode hands its model's work to Claude Code",
    ];
    assert_eq!(seen, expected);
}

#[test]
fn doctor_names_what_keeps_terret_or_the_users_instructions_from_the_model() {
    let home = home();
    home.write(CONFIG, "{}");
    home.json(&["install", "opencode"]);
    let wired = home.read(CONFIG);
    let troubles = || {
        let report = home.terret(&["doctor", "--json"]).json();
        let findings = crate::items(&report["findings"]).iter();
        let own = findings.filter(|finding| finding["harness"] == "opencode" && finding["level"] != "ok");
        own.map(|finding| crate::text(&finding["topic"]).to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(troubles(), [""; 0]);
    for (before, added) in [
        (r#""type""#, r#""enabled": false"#),
        (r#""type""#, r#""disabled": true"#),
        (r#""mcp": {"#, r#""tools": { "terret*": false }"#),
    ] {
        home.write(CONFIG, wired.replacen(before, &format!("{added}, {before}"), 1));
        assert_eq!(troubles(), ["switched-off"]);
    }
    home.write(CONFIG, &wired);
    home.write(".claude/CLAUDE.md", "# Mine\n");
    assert_eq!(troubles(), ["hidden-instructions"]);
    migrated_at(&home, 10);
    assert_eq!(troubles(), ["hidden-tools"]);
}

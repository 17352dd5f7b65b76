use serde_json::json;

use crate::{each, home, records};

#[test]
fn the_users_record_is_approved_and_belongs_to_this_project() {
    let mut home = home();
    home.repository("shop");
    home.write("shop/src/money.rs", "abc");
    home.enter("shop/src");
    insta::assert_snapshot!(
        home.terret(&[
            "memory",
            "add",
            "Money is in cents",
            "--kind",
            "Convention",
            "--source",
            "money.rs",
            "--json"
        ])
        .timeless()
    );
    insta::assert_snapshot!(home.terret(&["memory", "list"]).timeless());

    home.enter("shop");
    assert_eq!(each(&home.json(&["memory", "list"])["records"], "status"), ["approved"]);
    home.enter("other");
    assert_eq!(home.json(&["memory", "list"]), json!({ "records": [] }));
    assert_eq!(records(&home).len(), 1);
}

#[test]
fn an_agents_record_is_only_contextual_and_its_claims_need_a_source() {
    let mut home = home();
    home.write("shop/compose.yml", "services:");
    home.enter("shop");
    home.set("CODEX_THREAD_ID", "t");
    let record =
        home.json(&["memory", "add", "Tests need Docker", "--kind", "fact", "--source", "compose.yml"]);
    assert_eq!([&record["status"], &record["origin"], &record["harness"]], ["contextual", "agent", "codex"]);
    assert_eq!(home.json(&["memory", "add", "The build broke", "--kind", "failure"])["status"], "contextual");
    let run = home.terret(&["memory", "add", "Logs are kept", "--kind", "fact", "--json"]).success();
    assert!(run.json()["status"] == "candidate" && run.stderr.contains("needs a --source"), "{run}");

    let id = crate::text(&record["id"]);
    for command in ["approve", "dispute", "invalidate", "pin", "suppress", "refresh"] {
        home.terret(&["memory", command, id]).fails(1, "only the user");
    }
    home.terret(&["memory", "edit", id, "--statement", "No"]).fails(1, "only the user");
    home.terret(&["memory", "purge", id, "--approved"]).fails(1, "only the user");
    home.terret(&["memory", "import", "-", "--restore"]).fails(1, "only the user");
    assert!(home.terret_at_terminal(&["memory", "review"], "a\n").stdout.contains("only the user"));
    assert_eq!(home.json(&["memory", "show", id])["versionId"], record["versionId"]);
}

#[test]
fn secret_and_ignored_files_are_no_sources() {
    let mut home = home();
    let shop = home.repository("shop");
    home.write("shop/.gitignore", "\u{feff}build/\r\n*.log\r\n!keep.log\r\n");
    home.write("shop/src/.gitignore", "local.rs\n");
    home.write("shop/.git/info/exclude", "notes.md\n");
    home.write(".gitconfig", "[core]\n\texcludesFile = ~/mine\n");
    home.write("mine", "*.swp\n");
    home.enter("shop");
    let add = |file: &str| home.terret(&["memory", "add", "A fact", "--kind", "fact", "--source", file]);
    let add_new = |file: &str| {
        home.write(&format!("shop/{file}"), "x");
        add(file)
    };
    for file in [".env", "src/.ENV.local", "prod.env", "tls.pem"] {
        add_new(file).fails(1, "hold secrets");
    }
    std::os::unix::fs::symlink(shop.join(".env"), shop.join("settings")).unwrap();
    add("settings").fails(1, "hold secrets");
    for file in ["build/keep.log", "a.log", "src/local.rs", "notes.md", "a.swp", ".git/description"] {
        add_new(file).fails(1, "git ignores it");
    }
    for file in ["keep.log", "local.rs", "src/env.rs"] {
        add_new(file).success();
    }
    assert_eq!(records(&home).len(), 3);
}

#[test]
fn secrets_are_masked_and_bad_input_stores_nothing() {
    let mut home = home();
    home.write("outside.txt", "x");
    home.enter("shop");
    let add = |statement: &str, more: &[&str]| {
        home.terret(&[&["memory", "add", statement, "--kind", "fact"], more].concat())
    };
    add(" ", &[]).fails(1, "the statement is empty");
    add(&"x".repeat(1_001), &[]).fails(1, "longer than 1000 characters");
    add("Logs are in /home/ana/logs", &[]).fails(1, "absolute path");
    add("A fact", &["--source", "missing.rs"]).fails(1, "missing.rs");
    add("A fact", &["--source", "../outside.txt"]).fails(1, "outside the project");
    assert_eq!(records(&home).len(), 0);

    assert!(add("Log in with DB_PASSWORD=plum47canary", &[]).success().stderr.contains("masked"));
    assert_eq!(home.files_holding("", "plum47"), [""; 0]);
}

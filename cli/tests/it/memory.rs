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
fn an_agents_record_is_only_contextual() {
    let mut home = home();
    home.set("CODEX_THREAD_ID", "t");
    let record = home.json(&["memory", "add", "Tests need Docker", "--kind", "fact"]);
    assert_eq!([&record["status"], &record["origin"], &record["harness"]], ["contextual", "agent", "codex"]);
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

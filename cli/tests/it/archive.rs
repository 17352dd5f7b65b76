//! The archive outlives its sources, moves between machines, and is never waited for.

use std::fs::File;
use std::time::Duration;

use serde_json::json;
use terret_fixtures::{ClaudeSession, CodexSession, McpClient, TestHome, wait_until};

use crate::past::{found, import, session, turn};
use crate::{each, export, home, items, outline};

pub(crate) fn history_db(home: &TestHome) -> rusqlite::Connection {
    let connection =
        rusqlite::Connection::open(home.path(&format!("{}/default/history.db", home.data()))).unwrap();
    connection.busy_timeout(Duration::from_secs(30)).unwrap();
    connection
}

#[test]
fn the_index_is_made_anew_from_stored_turns_whose_files_are_gone() {
    let home = home();
    home.add_recorded("codex");
    let before = home.json(&["search", "retry limit"])["hits"].take();
    assert!(!items(&before).is_empty());
    std::fs::remove_dir_all(home.path(".codex")).unwrap();
    history_db(&home).execute("UPDATE index_blocks SET body = x'ffffff'", []).unwrap();
    assert_eq!(found(&home, &["retry limit"]), "");
    home.json(&["history", "index", "--rebuild"]);
    assert_eq!(home.json(&["search", "retry limit"])["hits"], before);

    // As after an upgrade that changes the terms.
    history_db(&home)
        .execute_batch("DELETE FROM index_blocks; UPDATE facts SET value = '0' WHERE name = 'index version'")
        .unwrap();
    assert_eq!(home.json(&["search", "retry limit"])["hits"], before);
}

#[test]
fn an_export_arrives_whole_and_never_twice() {
    let (laptop, desktop) = (home(), home());
    ["codex", "claude-code"].iter().for_each(|harness| laptop.add_recorded(harness));
    let without_projects = |mut sessions: Vec<serde_json::Value>| {
        sessions.iter_mut().for_each(|session| session["project"] = json!(null));
        sessions
    };
    let exported = export(&laptop);
    assert_eq!(import(&desktop, &exported)["sessions"], exported.len());
    assert_eq!(without_projects(export(&desktop)), without_projects(exported.clone()));
    assert_eq!(
        [import(&desktop, &exported)["turns"].take(), import(&laptop, &exported)["turns"].take()],
        [0, 0]
    );

    // The files themselves arrive later, by a backup.
    ["codex", "claude-code"].iter().for_each(|harness| desktop.add_recorded(harness));
    assert_eq!(outline(&desktop), outline(&laptop));
}

#[test]
fn an_old_export_undoes_nothing_and_one_without_keys_makes_no_doubles() {
    let home = home();
    let mut native = ClaudeSession::new(&home, 1, "shop");
    let keyless = |turns: &[serde_json::Value]| {
        [session(&home, &ClaudeSession::new(&home, 1, "shop").id, turns, json!({ "harness": "claude-code" }))]
    };
    import(&home, &keyless(&[turn("yes", "a", json!({})), turn("yes", "a", json!({}))]));
    native.turn("yes", "a").turn("yes", "a").ask("three");
    let old = export(&home);
    native.report("c");
    home.json(&["history", "index"]);
    import(&home, &old);
    import(
        &home,
        &keyless(&[turn("yes", "a", json!({})), turn("yes", "a", json!({})), turn("three", "c", json!({}))]),
    );
    assert_eq!(outline(&home), [["1 yes → a", "2 yes → a", "3 three → c"]]);
}

#[test]
fn an_import_finds_its_project_by_origin_masks_secrets_and_names_bad_lines() {
    let (laptop, mut desktop) = (home(), home());
    for (home, folder) in [(&laptop, "shop"), (&desktop, "src/store")] {
        home.repository(folder);
        home.git(folder, &["remote", "add", "origin", "https://example.com/acme/shop"]);
    }
    CodexSession::new(&laptop, 1, "shop").turn("Keep orders in Postgres", "Done");
    let mut exported = export(&laptop).remove(0);
    exported["turns"][0]["assistant"] = "Set password=plum-47-canary".into();
    let lines = format!(
        "\u{feff}{{\"harness\":\"codex\"}}\r\nPRIVATE\r\n{}\r\n{exported}",
        json!({ "harness": "codex", "nativeId": "x", "turns": [{ "user": ["PRIVATE"] }] })
    );
    desktop.write("all.jsonl", lines);
    insta::assert_snapshot!(desktop.terret(&["history", "import", "all.jsonl"]));
    desktop.enter("src/store");
    assert_eq!(
        each(&desktop.json(&["context", "orders"])["turns"], "assistant"),
        ["Set password=[redacted]"]
    );
    desktop.terret(&["history", "import", "missing.jsonl"]).fails(1, "missing.jsonl");
}

#[test]
fn the_newest_sessions_are_read_first_and_an_older_file_is_still_the_original() {
    let home = home();
    let mut old = ClaudeSession::new(&home, 1, "shop");
    old.turn("one", "a");
    // A copy that nothing marks as one.
    let mut copy = ClaudeSession::new(&home, 2, "shop");
    let copied = home
        .read(old.file())
        .replace(&format!("\"sessionId\":\"{}\"", old.id), &format!("\"sessionId\":\"{}\"", copy.id));
    let last: serde_json::Value = serde_json::from_str(copied.lines().last().unwrap()).unwrap();
    home.write(copy.file(), copied);
    copy.user("two", json!({ "parentUuid": last["uuid"] })).report("b");
    File::options()
        .write(true)
        .open(home.path(old.file()))
        .unwrap()
        .set_modified(terret_fixtures::now() - Duration::from_secs(3600))
        .unwrap();

    assert_eq!(outline(&home), [["1 one → a"], ["1 two → b"]]);
    let first: String = history_db(&home)
        .query_row("SELECT native_id FROM sessions ORDER BY id LIMIT 1", [], |row| row.get(0))
        .unwrap();
    assert_eq!((first, &export(&home)[1]["parentRef"]), (copy.id.clone(), &export(&home)[0]["sessionRef"]));
}

#[test]
fn nobody_waits_for_a_long_run_and_each_says_so() {
    let mut home = home();
    home.enter("shop");
    CodexSession::new(&home, 1, "shop").turn("Keep orders in Postgres", "Done");
    home.json(&["history", "index"]);
    // An adapter that holds its one large transcript until it is let go.
    let declaration = r#"{"protocol":1,"id":"pen","name":"Pen","home":"~/.pen","read":{"files":"*.log"}}"#;
    let script = format!(
        "#!/bin/sh\necho '{declaration}'; read -r request || exit\ntouch ~/reading; until [ -e ~/go ]; do sleep 0.05; done; echo '{{\"type\":\"done\"}}'\n"
    );
    home.add_script("terret-adapter-pen", &script);
    home.json(&["harness", "trust", "pen"]);
    File::create(home.write(".pen/large.log", "")).unwrap().set_len(200 << 20).unwrap();

    let mut client = McpClient::connect(&home, json!({}));
    let answer = client.call("get_work_context", json!({ "question": "orders" }))["structuredContent"].take();
    assert_eq!((items(&answer["turns"]).len(), &answer["coverage"]["indexBehind"]), (1, &json!(true)));
    wait_until("the adapter reads", || home.path("reading").exists());
    let search = home.terret(&["search", "orders", "--json"]).success();
    assert!(
        search.stderr.contains("still indexing")
            && search.json()["indexBehind"] == true
            && items(&search.json()["hits"]).len() == 1
    );
    home.write("go", "");
    wait_until("the run has ended", || home.json(&["search", "orders"])["indexBehind"] == false);
}

#[test]
fn starting_the_server_saves_the_sessions_even_if_it_ends_at_once() {
    let mut home = home();
    home.unset("TERRET_NO_BACKGROUND_REFRESH");
    home.json(&["install", "claude"]);
    ClaudeSession::new(&home, 1, "shop").turn("quokkazarf", "a");
    assert!(McpClient::start(&home).close());
    wait_until("the session is stored", || !home.files_holding(home.data(), "quokkazarf").is_empty());
    home.json(&["history", "index"]);
    std::fs::remove_dir_all(home.path(".claude")).unwrap();
    assert_eq!(outline(&home), [["1 quokkazarf → a"]]);
}

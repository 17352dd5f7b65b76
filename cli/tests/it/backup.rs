//! `base backup` and `base restore`.

use serde_json::{Value, json};
use terret_fixtures::{ClaudeSession, McpClient, StandIn, TestHome};

use crate::{each, export, grant, home, items, records, sync};

/// Three captured sessions in two projects, a record by hand and a task.
pub(crate) fn lived_in() -> TestHome {
    let home = home();
    let model = StandIn::install(&home);
    for (number, project, word) in [(1, "shop", "walrus"), (2, "shop", "pelican"), (3, "diary", "ocelot")] {
        ClaudeSession::new(&home, number, project)
            .minutes_ago(100 - i64::from(number))
            .turn(&format!("Feed the {word}"), "Fed");
        model
            .answer_call(number as usize, &StandIn::answer(&format!("The {word} eats at noon.")).to_string());
    }
    grant(&home, &[]);
    assert_eq!(sync(&home), "exit 0, accepted 3");
    home.json(&["memory", "add", "The gecko sleeps", "--kind", "fact"]);
    home.json(&["task", "protect", "Never wake the lemur", "--session", "00000001"]);
    home
}

pub(crate) fn holdings(home: &TestHome) -> Value {
    json!([export(home), records(home), home.json(&["task", "show", "--session", "00000001"])])
}

pub(crate) fn base_file(home: &TestHome, name: &str) -> String {
    format!("{}/default/{name}", home.data())
}

fn is_granted(home: &TestHome) -> bool {
    each(&home.json(&["status"])["harnesses"], "capture").iter().any(|capture| !capture.is_null())
}

#[test]
fn a_backup_is_private_holds_no_key_and_brings_everything_to_a_new_machine() {
    let home = lived_in();
    home.json(&["config", "set", "task.budget", "500"]);
    home.write(&base_file(&home, "hub.key"), "KEY-CANARY");
    let before = holdings(&home);
    insta::assert_snapshot!(home.terret(&["base", "backup", "saved/monday"]));
    let files: Vec<String> = home.tree("saved/monday").into_keys().collect();
    assert_eq!(files, ["backup.json", "capture.db", "history.db", "hub.db", "ledger.db", "settings.toml"]);
    assert!(files.iter().all(|name| home.mode(&format!("saved/monday/{name}")) == 0o600));
    assert_eq!((home.mode("saved/monday"), home.tree("saved").len()), (0o700, files.len() + 1));
    assert!(home.files_holding("saved", "KEY-CANARY").is_empty());
    home.terret(&["base", "backup", "saved/monday"]).fails(1, "is in the way");
    home.terret(&["base", "backup", &base_file(&home, "copy")]).fails(1, "inside the base");

    let (new, saved) = (crate::home(), home.tree("saved"));
    StandIn::install(&new);
    insta::assert_snapshot!(
        "restored",
        new.terret(&["base", "restore", home.path("saved/monday").to_str().unwrap()]).timeless()
    );
    assert_eq!((holdings(&new), home.tree("saved")), (before, saved));
    assert_eq!(new.json(&["config", "show"])["task"]["budget"], 500);
    assert_eq!(items(&new.json(&["search", "walrus"])["hits"]).len(), 1);
    assert_eq!(
        (is_granted(&new), new.json(&["doctor"])["findings"][0]["level"].take()),
        (false, json!("ok"))
    );
    let mode: String =
        crate::database(&new, "history.db").query_row("PRAGMA journal_mode", [], |row| row.get(0)).unwrap();
    assert_eq!(mode, "wal");
}

#[test]
fn a_restore_revives_no_grant_and_nothing_that_was_erased_and_resets_no_budget() {
    let home = lived_in();
    home.json(&["base", "backup", "saved"]);
    ClaudeSession::new(&home, 4, "shop").turn("One more", "Done");
    sync(&home);
    let gecko = records(&home).into_iter().find(|record| record["statement"] == "The gecko sleeps").unwrap();
    home.json(&["memory", "purge", gecko["id"].as_str().unwrap(), "--approved"]);
    home.json(&["history", "forget", "00000002", "--approved"]);
    home.json(&["project", "exclude", "diary", "--approved"]);
    home.json(&["capture", "revoke"]);

    // The second time, the base's stores are the backup's, which never knew of the erasures.
    for _ in 0..2 {
        home.json(&["base", "restore", "saved", "--approved"]);
        for word in ["gecko", "pelican", "ocelot"] {
            assert_eq!(home.files_holding(home.data(), word), [""; 0], "{word}");
        }
        assert_eq!((export(&home).len(), is_granted(&home)), (2, false));
        assert_eq!(each(&records(&home).into(), "statement"), ["The walrus eats at noon."]);
    }
    assert_eq!((sync(&home).as_str(), StandIn::of(&home).calls()), ("exit 0, alreadySynced 1", 4));
    grant(&home, &[]);
    assert_eq!(crate::capture_status(&home)["callsToday"], 4);
}

#[test]
fn both_work_beside_a_running_server_and_a_restore_can_be_undone() {
    let mut home = lived_in();
    home.enter("shop");
    let mut server = McpClient::connect(&home, json!({}));
    let mut recalls = |word: &str| {
        server
            .call("get_work_context", json!({ "question": word }))
            .to_string()
            .contains(&format!("The {word} "))
    };
    // With a connection open, the newest rows stay in the log.
    let open = crate::database(&home, "hub.db");
    let count = || open.query_row("SELECT count(*) FROM records", [], |row| row.get::<_, u32>(0)).unwrap();
    assert_eq!(count(), 4);
    home.json(&["memory", "add", "The heron wades", "--kind", "fact"]);
    home.json(&["base", "backup", "~/saved"]);
    home.json(&["memory", "add", "The badger digs", "--kind", "fact"]);
    assert!(recalls("badger"));
    let before = holdings(&home);

    home.terret(&["base", "restore", "~/saved"]).fails(2, "--approved");
    assert!(
        home.terret_at_terminal(&["base", "restore", "~/saved"], "\n").stdout.contains("Nothing was changed")
    );
    let aside = home.json(&["base", "restore", "~/saved", "--approved"])["setAside"].take();
    assert!(recalls("heron") && !recalls("badger") && count() == 5);
    home.json(&["base", "restore", aside.as_str().unwrap(), "--approved"]);
    assert_eq!(holdings(&home), before);
    home.terret(&["history", "forget", "00000002", "--approved"]).fails(0, "set-aside");

    home.set("CLAUDECODE", "1");
    home.terret(&["base", "restore", "~/saved", "--approved"]).fails(1, "only the user");
}

#[test]
fn a_backup_that_is_not_whole_or_is_newer_changes_nothing() {
    let home = lived_in();
    home.json(&["base", "backup", "saved"]);
    home.json(&["memory", "add", "The badger digs", "--kind", "fact"]);
    let (before, saved) = (holdings(&home), home.tree("saved"));
    let hub = saved["hub.db"].clone().unwrap();
    let mut newer = hub.clone();
    // The header's `user_version`.
    newer[63] = 99;
    let faults: [(&str, &[u8], &str); 6] = [
        ("hub.db", &hub[..hub.len() / 2], "hub.db is damaged"),
        ("hub.db", b"", "hub.db is missing or empty"),
        ("hub.db", &newer, "newer terret"),
        ("backup.json", b"{\"format\":2}", "newer terret"),
        ("backup.json", b"[", "cannot be read"),
        ("settings.toml", b"[histroy]", "settings.toml`, line 1"),
    ];
    for (name, bytes, message) in faults {
        home.write(&format!("saved/{name}"), bytes);
        home.terret(&["base", "restore", "saved", "--approved"]).fails(1, message);
        home.write(&format!("saved/{name}"), saved[name].as_ref().unwrap());
    }
    home.terret(&["base", "restore", "shop", "--approved"]).fails(1, "it has no backup.json");
    assert_eq!((holdings(&home), is_granted(&home)), (before, true));
    assert!(!home.path(&base_file(&home, "restoring")).exists());
}

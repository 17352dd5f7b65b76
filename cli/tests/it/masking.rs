//! Better rules mask the archive again, and a huge message is cut without leaving half a secret.

use std::process::Stdio;

use rusqlite::Connection;
use serde_json::json;
use terret_fixtures::{ClaudeSession, CodexSession, McpClient, StandIn, TestHome};

use crate::archive::history_db;
use crate::past::found;
use crate::{export, grant, home, outline, sync, text};

/// Stemming leaves it as it is, so the index would show it.
const SECRET: &str = "quokka47zarf";

/// Makes the archive what rules that knew no secret would have stored. Its next use masks it again.
fn unmask(home: &TestHome, was: &str) -> Connection {
    let db = history_db(home);
    for update in [
        "UPDATE turn_texts SET user = replace(user, ?1, ?2), assistant = replace(assistant, ?1, ?2),
             details = replace(details, ?1, ?2)",
        "UPDATE sessions SET title = replace(title, ?1, ?2), opening = replace(opening, ?1, ?2)",
    ] {
        db.execute(update, ["[redacted]", was]).unwrap();
    }
    db.execute("UPDATE turns SET digest = 'old' || id, text_digest = 'old' || id, version = 'old'", [])
        .unwrap();
    home.json(&["history", "index", "--rebuild"]);
    db
}

fn set_version(db: &Connection, version: u32) {
    assert_eq!(
        db.execute("UPDATE facts SET value = ? WHERE name = 'masking version'", [version]).unwrap(),
        1
    );
}

fn assert_gone(home: &TestHome) {
    assert_eq!(found(home, &[SECRET]), "");
    assert_eq!(home.files_holding(home.data(), SECRET), [""; 0]);
}

#[test]
fn what_older_rules_let_through_is_in_no_byte_after_a_refresh() {
    let home = home();
    let mut session = ClaudeSession::new(&home, 1, "shop");
    session.ask(&format!("Deploy with DB_PASSWORD={SECRET} {}", "and more ".repeat(3_000)));
    session.tool("Bash", json!({ "command": format!("mysql -p{SECRET}") }), "", json!({}));
    session.report(&format!("The password is {SECRET}"));
    session.record(json!({ "type": "custom-title", "customTitle": format!("pw: {SECRET}") }));
    session.parent = None;
    session.turn(&format!("Instead use password={SECRET}"), "Deployed");
    let mut gone = CodexSession::new(&home, 2, "shop");
    gone.turn(&format!("export API_TOKEN={SECRET}"), "Exported");
    export(&home);
    session.parent = None;
    session.turn(&format!("No, password={SECRET}"), "Deployed again");
    let masked = export(&home);
    assert!(outline(&home)[0][0].ends_with("(rewound)"));
    std::fs::remove_dir_all(home.path(".codex")).unwrap();

    // The connection stays open, so the log is not simply deleted.
    let db = unmask(&home, SECRET);
    assert!(found(&home, &[SECRET]).contains(' '), "both sessions have it");
    set_version(&db, 1);
    assert_gone(&home);
    assert_eq!(export(&home), masked);
    assert!(found(&home, &["Exported"]).starts_with("00000002"));
}

#[test]
fn masking_again_can_be_killed_at_any_time() {
    let home = home();
    let mut session = ClaudeSession::new(&home, 1, "shop");
    for number in 0..60 {
        session.turn(&format!("password={SECRET} {}", format!("step{number} ").repeat(300)), "Done");
    }
    let masked = export(&home);
    let db = unmask(&home, SECRET);
    set_version(&db, 1);
    let has = |name: &str| -> bool {
        db.query_row("SELECT count(*) FROM facts WHERE name = ?", [name], |row| row.get(0)).unwrap()
    };
    // Before the commit, and between it and the scrub.
    for fact in ["long run", "unscrubbed"] {
        let mut command = home.command(env!("CARGO_BIN_EXE_terret"));
        let child = command.args(["history", "index"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        let mut child = child.unwrap();
        while !has(fact) && child.try_wait().unwrap().is_none() {
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        child.kill().unwrap();
        child.wait().unwrap();
    }
    assert_gone(&home);
    assert_eq!(export(&home), masked);
}

#[test]
fn a_captured_turn_looks_changed_only_when_it_is() {
    let mut home = home();
    home.enter("shop");
    let stand_in = StandIn::install(&home);
    let mut session = ClaudeSession::new(&home, 1, "shop");
    session.turn(&format!("Use password={SECRET} and\npassphrase: walnut harbor velvet"), "Done");
    export(&home);
    let db = unmask(&home, SECRET);
    // The older rules masked one word, so the stored text cannot become what the transcript gives.
    let sql = "UPDATE turn_texts SET user = replace(user, 'passphrase: ' || ?, 'passphrase: [redacted] harbor velvet')";
    db.execute(sql, [SECRET]).unwrap();
    grant(&home, &[]);
    assert_eq!(sync(&home), "exit 0, accepted 1");

    let mut client = McpClient::connect(&home, json!({}));
    let mut status = || {
        let answer = client.call("get_work_context", json!({ "question": "orders Postgres" }));
        text(&answer["structuredContent"]["records"][0]["status"]).to_owned()
    };
    set_version(&db, 1);
    assert_eq!(status(), "contextual");
    assert_gone(&home);
    for _ in 0..2 {
        db.execute("UPDATE transcripts SET stamp = '', cursor = NULL", []).unwrap();
        assert_eq!(outline(&home), [["1 Use password=[redacted] and\npassphrase: [redacted] → Done"]]);
        assert_eq!(status(), "contextual");
        assert_eq!(home.files_holding(home.data(), "velvet"), [""; 0]);
        set_version(&db, 1);
    }
    assert_eq!((sync(&home).contains("accepted"), stand_in.calls()), (false, 1));

    session.report("Undone");
    assert_eq!(status(), "stale");
}

#[test]
fn older_rules_do_not_write_to_an_archive_that_newer_ones_masked() {
    let home = home();
    let mut session = ClaudeSession::new(&home, 1, "shop");
    session.turn("One", "Done");
    export(&home);
    set_version(&history_db(&home), 9_999);
    session.turn("Quokka", "Done");
    home.terret(&["history", "index"]).fails(1, "newer terret");
    assert_eq!(home.files_holding(home.data(), "Quokka"), [""; 0]);
}

#[test]
fn a_secret_that_the_cut_goes_through_leaves_no_part() {
    let home = home();
    let start = format!("{}\npostgres://app:", "-".repeat((4 << 20) - 22));
    let prompt = format!("{start}{SECRET}@db/x {}", ". ".repeat(4 << 20));
    ClaudeSession::new(&home, 1, "shop").turn(&prompt, "Done");
    let sessions = export(&home);
    let stored = text(&sessions[0]["turns"][0]["user"]);
    assert_eq!(stored.strip_prefix(&start), Some("[redac\n[cut by terret]"));
}

//! What is erased is in no byte of any store, and stays out. Each new store joins `assert_gone`.

use serde_json::json;
use terret_fixtures::{ClaudeSession, CodexSession, McpClient, StandIn, TestHome};

use crate::past::{found, import};
use crate::{export, grant, home, outline, records, sync};

/// Stemming leaves it as it is, so the index would show it.
const CANARY: &str = "quokkazarf";

fn assert_gone(home: &TestHome) {
    assert_eq!(home.files_holding(home.data(), CANARY), [""; 0]);
    assert_eq!(found(home, &[CANARY]), "");
    assert_eq!(home.files_holding(home.data(), CANARY), [""; 0], "it was read again");
}

/// The canary is in a title, a request, a report, a command, a path, a record, a queued payload, a
/// ledger and a handoff.
fn plant<'a>(home: &'a TestHome, folder: &str) -> ClaudeSession<'a> {
    let stand_in = StandIn::install(home);
    let mut session = ClaudeSession::new(home, 1, folder);
    session.ask(&format!("About {CANARY} {}", "and more ".repeat(3_000)));
    session.tool("Bash", json!({ "command": format!("run {CANARY}") }), "", json!({}));
    session
        .tool("Write", json!({ "file_path": format!("/w/{CANARY}") }), "", json!({}))
        .report(&format!("Did {CANARY}"));
    session.record(json!({ "type": "custom-title", "customTitle": CANARY }));
    [1, 2].into_iter().for_each(|call| {
        stand_in.answer_call(call, &StandIn::answer(&format!("We keep {CANARY}.")).to_string())
    });
    grant(home, &[]);
    assert_eq!(sync(home), "exit 0, accepted 1");
    session.turn("More", "Done");
    grant(home, &["--approval", "manual"]);
    assert!(sync(home).contains("queued 1"));
    home.json(&["task", "protect", "--session", &session.id, CANARY]);
    std::fs::create_dir_all(home.path(folder)).unwrap();
    home.json(&["handoff", &session.id, "--to", "codex"]);
    assert_eq!(home.files_holding(home.data(), CANARY).len(), 5);
    session
}

#[test]
fn forget_erases_a_session_everywhere_and_puts_it_off_the_record() {
    let mut home = home();
    CodexSession::new(&home, 2, "shop").turn("Keep this", "Kept");
    let id = plant(&home, "shop").id.clone();
    let exported = export(&home);
    // Another process has the databases open, so their logs are not simply deleted.
    let mut client = McpClient::connect(&home, json!({}));
    client.call("get_work_context", json!({ "question": "keep" }));
    let _reader = ["history", "hub", "capture", "ledger"].map(|name| {
        let connection =
            rusqlite::Connection::open(home.path(&format!("{}/default/{name}.db", home.data()))).unwrap();
        connection.query_row("PRAGMA user_version", [], |_| Ok(())).unwrap();
        connection
    });

    let preview = home.terret(&["history", "forget", &id]).fails(2, "--approved").stdout;
    assert!(
        preview.contains("1 session with 2 turns, and 1 record") && preview.contains("out of terret's reach"),
        "{preview}"
    );
    home.set("CLAUDECODE", "1");
    home.terret(&["history", "forget", &id, "--approved"]).fails(1, "only the user");
    assert_eq!(records(&home).len(), 1);
    home.set("CLAUDE_CODE_SESSION_ID", &id);
    assert_eq!(home.json(&["history", "forget", &id, "--approved"])["records"], 1);
    assert_gone(&home);

    let file = home.tree(".claude").into_keys().find(|name| name.ends_with(".jsonl")).unwrap();
    let later = json!({ "type": "user", "uuid": "later", "sessionId": id, "message": { "role": "user", "content": CANARY } });
    home.append(&format!(".claude/{file}"), format!("{later}\n"));
    home.json(&["history", "index", "--rebuild"]);
    assert_eq!(import(&home, &exported)["leftOut"], 1);
    assert_gone(&home);
    assert_eq!(
        (outline(&home), sync(&home)),
        (vec![vec!["1 Keep this → Kept".to_owned()]], "exit 0".to_owned())
    );
}

#[test]
fn a_fork_does_not_bring_a_forgotten_session_back_and_keeps_its_own_turns() {
    let home = home();
    let mut parent = ClaudeSession::new(&home, 1, "shop");
    parent.turn(CANARY, "a");
    home.json(&["history", "forget", &parent.id, "--approved"]);
    parent.turn(&format!("{CANARY} again"), "b");

    let fork = ClaudeSession::new(&home, 2, "shop");
    let own = json!({ "type": "user", "uuid": "own", "sessionId": fork.id, "message": { "role": "user", "content": "mine" } });
    let copied = home.read(parent.file());
    let mut own = own;
    own["parentUuid"] =
        serde_json::from_str::<serde_json::Value>(copied.lines().last().unwrap()).unwrap()["uuid"].take();
    let title = json!({ "type": "custom-title", "customTitle": format!("{CANARY} (fork)") });
    home.write(fork.file(), format!("{copied}{own}\n{title}\n"));
    assert_eq!(outline(&home), [["1 mine →  (unfinished)"]]);
    assert_gone(&home);
}

#[test]
fn an_excluded_project_is_erased_and_stores_nothing_more_until_that_is_undone() {
    let mut home = home();
    home.repository("private");
    home.git("private", &["worktree", "add", "-q", "../tree"]);
    CodexSession::new(&home, 2, "private-not").turn("Keep this", "Kept");
    plant(&home, "tree");
    home.enter("private/src");
    home.json(&["memory", "add", &format!("Typed {CANARY}."), "--kind", "decision"]);

    for checkout in ["tree", "private"] {
        home.write(&format!("{checkout}/src/a.py"), format!("def {CANARY}(): pass"));
        home.enter(&format!("{checkout}/src"));
        assert_eq!(home.json(&["graph", "build"])["symbols"], 1);
    }

    assert_eq!(home.json(&["project", "exclude", "--dry-run"])["records"], 2);
    assert!(home.terret_at_terminal(&["project", "exclude"], "\n").stdout.contains("Nothing was changed"));
    assert_eq!(home.json(&["project", "exclude"])["sessions"], 1);
    CodexSession::new(&home, 3, "private/src").turn(CANARY, "b");
    home.terret(&["memory", "add", CANARY, "--kind", "decision"]).fails(1, "excluded");
    home.terret(&["graph", "build"]).fails(1, "excluded");
    assert_gone(&home);
    let projects = home.json(&["project", "list"]);
    assert_eq!(
        (crate::each(&projects["projects"], "label"), &projects["excluded"]),
        (vec![&json!("private-not")], &json!([home.path("private")]))
    );

    home.json(&["project", "exclude", "--undo"]);
    assert_eq!(export(&home).len(), 3);
    home.terret(&["project", "exclude", "--undo"]).fails(1, "is not in the list");
}

#[test]
fn excluding_a_subfolder_leaves_the_rest_of_its_repository() {
    for name in ["secrets", "./secrets"] {
        let mut home = home();
        home.repository("shop");
        home.write("shop/secrets/file", "");
        CodexSession::new(&home, 1, "shop").turn("Keep this", "Kept");
        CodexSession::new(&home, 2, "shop/secrets").turn(CANARY, "b");
        home.enter("shop");
        home.json(&["memory", "add", "Keep this too", "--kind", "fact"]);
        home.json(&["history", "index"]);
        let report = home.json(&["project", "exclude", name]);
        assert_eq!([&report["sessions"], &report["records"]], [1, 0], "{name}");
        assert_eq!(crate::outline(&home), [["1 Keep this → Kept"]]);
    }
}

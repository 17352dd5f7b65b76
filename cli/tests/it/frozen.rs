//! Each release leaves a base in `tests/frozen`, with every kind of stored thing. Every later one opens it whole.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use terret_fixtures::{ClaudeSession, CodexSession, McpClient, StandIn, StandInScheduler, TestHome};

use crate::backup::base_file;
use crate::tasking::{Agent, hook};
use crate::{database, each, grant, home, items, records, text};

/// What reads a base. None of it depends on the day.
const READINGS: [&str; 10] = [
    "history export",
    "memory export --all-projects",
    "memory list --all-projects --json",
    "project list --json",
    "task show --all --session 00000002 --json",
    "capture pending --json",
    "capture sessions --json",
    "search walrus --json",
    "profile --json",
    "config show --json",
];

pub(crate) fn releases() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/frozen")
}

fn fill() -> TestHome {
    let mut home = crate::documents::home_with_a_folder();
    let model = StandIn::of(&home);
    let next_answer = |answer: &Value| model.answer_call(model.calls() + 1, &answer.to_string());
    StandInScheduler::install(&home, "crontab");
    crate::meaning::write_small_model(&home);
    home.json(&["config", "set", "recall.model", "model"]);

    home.write("notes/kept.md", "Bo Chen: Orders stay in Postgres.");
    home.write("notes/gone.md", "Bo Chen: This is forgotten.");
    crate::documents::grant_folder(&home, &[]);
    home.json(&["capture", "files"]);
    home.json(&["capture", "files", "forget", "gone.md", "--approved"]);

    home.json(&["config", "set", "capture.aliases", "true"]);
    grant(&home, &[]);
    let mut session = ClaudeSession::new(&home, 1, "shop");
    session.ask("Feed the walrus for Northwind").tool("Edit", json!({ "file_path": "db.py" }), "", json!({}));
    session.tool("Bash", json!({ "command": "make" }), "", json!({})).report("Fed");
    let mut answer = StandIn::answer("{{name:0}} feeds the walrus.");
    answer["names"] = json!([{ "name": "Northwind", "kind": "customer" }]);
    next_answer(&answer);
    home.json(&["sync"]);
    for (number, folder) in [(3, "shop"), (4, "diary")] {
        ClaudeSession::new(&home, number, folder).turn("Erase this", "Done");
    }
    home.json(&["history", "forget", "00000003", "--approved"]);
    home.json(&["project", "exclude", "diary", "--approved"]);

    home.write("shop/db.py", "def connect(): pass\ndef checkout(): connect()\n");
    home.enter("shop");
    home.json(&["graph", "build"]);
    by_hand_and_by_agents(&home);
    waiting_work(&home);
    // The timer names its program, and the checkout's path must not be committed.
    home.add_program("terret", env!("CARGO_BIN_EXE_terret").as_ref());
    home.json(&["history", "schedule", "60"]);
    told_by_hooks(&home);
    home
}

fn by_hand_and_by_agents(home: &TestHome) {
    let add = |statement: &str| {
        home.json(&["memory", "add", statement, "--kind", "convention", "--source", "db.py"])
    };
    home.json(&["memory", "edit", text(&add("Photos are small")["id"]), "--statement", "Photos are tiny"]);
    let captured =
        records(home).into_iter().find(|record| text(&record["statement"]).contains("Postgres")).unwrap();
    home.json(&["memory", "purge", text(&captured["id"]), "--approved"]);
    let model = StandIn::of(home);
    model.answer_call(model.calls() + 1, &crate::profile::insights(&[&[1]]));
    home.json(&["profile", "insights"]);

    let session = CodexSession::new(home, 2, "shop").turn("Add refunds", "Begun").id.clone();
    home.json(&["task", "protect", "Never deploy", "--session", &session]);
    let mut agent = Agent::new(home, &session);
    agent.propose("question", "Which currency?");
    agent.compact();
    agent.ask(json!({ "action": "protect", "kind": "constraint", "text": "Keep the ledger" }));
    home.json(&["handoff", &session, "--to", "claude", "--print"]);
    let mut client = McpClient::connect(home, json!({}));
    client.call(
        "update_memory",
        json!({ "statement": "Refunds were begun", "kind": "activity", "requestId": "r1" }),
    );
    client.call("get_work_context", json!({ "question": "pictures of the walrus" }));
    assert!(client.close());
}

/// A hold, a payload that awaits approval, a recovery that is not finished, and a pause.
fn waiting_work(home: &TestHome) {
    let model = StandIn::of(home);
    grant(home, &["--approval", "manual"]);
    ClaudeSession::new(home, 5, "shop").turn("Hold this", "Done");
    (1..=2).for_each(|later| model.answer_call(model.calls() + later, "no payload"));
    home.terret(&["sync"]);
    ClaudeSession::new(home, 6, "shop").turn("Queue this", "Done");
    model.answer_call(model.calls() + 1, &StandIn::answer("The heron waits.").to_string());
    let list = json!({ "sessions": [{ "sessionRef": "00000006", "fromTurn": 1, "throughTurn": 1 }] });
    home.terret_with_input(&["capture", "recover", "--selection", "-"], list.to_string());
    home.json(&["capture", "pause"]);
}

/// The last prompt stays in the inbox.
fn told_by_hooks(home: &TestHome) {
    hook(home, "claude-code", "s", "SessionStart", json!({ "source": "startup" }));
    for prompt in ["Groom the pelican", "Wake the lemur"] {
        home.json(&["history", "index"]);
        let payload = json!({
            "conversation_id": "7e7cb681-4b74-4659-a098-fc80127569a5", "generation_id": prompt, "cursor_version": "2.4.7",
            "workspace_roots": [home.path("shop")], "prompt": prompt,
        });
        home.terret_with_input(&["hook", "cursor", "beforeSubmitPrompt"], payload.to_string()).success();
    }
}

pub(crate) fn copy(from: &Path, to: &Path) {
    let _ = std::fs::remove_dir_all(to);
    std::fs::create_dir_all(to).unwrap();
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        match entry.path() {
            path if path.is_dir() => copy(&path, &to.join(entry.file_name())),
            path if path.extension().is_some_and(|ending| ending == "lock") => {}
            path => drop(std::fs::copy(path, to.join(entry.file_name())).unwrap()),
        }
    }
}

/// A new home, with a copy of a base and no session file.
pub(crate) fn opened(base: &Path) -> TestHome {
    let home = home();
    copy(base, &home.path(&base_file(&home, "")));
    home
}

pub(crate) fn read(home: &TestHome, line: &str) -> Value {
    let printed = home.terret(&line.split(' ').collect::<Vec<_>>()).success().stdout;
    printed.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect()
}

pub(crate) fn empty_tables(home: &TestHome) -> Vec<String> {
    let mut empty = Vec::new();
    for name in home.tree(&base_file(home, "")).into_keys().filter(|name| name.ends_with(".db")) {
        let connection = database(home, &name);
        let mut tables = connection
            .prepare("SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'sqlite%'")
            .unwrap();
        for table in tables.query_map([], |row| row.get::<_, String>(0)).unwrap().map(Result::unwrap) {
            let rows: u32 =
                connection.query_row(&format!("SELECT count(*) FROM {table}"), [], |row| row.get(0)).unwrap();
            empty.extend((rows == 0).then(|| format!("{name} {table}")));
        }
    }
    empty
}

/// This version's folder, if it is to be written.
#[expect(clippy::disallowed_methods, reason = "xtask asks for that")]
pub(crate) fn to_freeze() -> Option<PathBuf> {
    std::env::var_os("TERRET_FREEZE").map(|_| releases().join(env!("CARGO_PKG_VERSION")))
}

#[test]
fn this_version_can_fill_every_table() {
    let home = fill();
    // That one is in the base of a hub's client.
    assert_eq!(
        empty_tables(&home),
        ["capture.db quarantined_ranges"],
        "`fill` must store one of every kind of thing"
    );
    if let Some(release) = to_freeze() {
        copy(&home.path(&base_file(&home, "")), &release.join("base"));
        let reader = opened(&release.join("base"));
        let expected: Value = READINGS.into_iter().map(|line| (line, read(&reader, line))).collect();
        std::fs::write(release.join("expected.json"), format!("{expected:#}\n")).unwrap();
    }
}

/// Fields may have been added since, and a ranking may have been tuned.
#[track_caller]
pub(crate) fn assert_holds(found: &Value, expected: &Value, path: &str) {
    match (found, expected) {
        (Value::Object(_), Value::Object(fields)) => {
            for (name, value) in
                fields.iter().filter(|(name, _)| !["score", "needsRecheck"].contains(&name.as_str()))
            {
                assert_holds(&found[name], value, &format!("{path}.{name}"));
            }
        }
        (Value::Array(found), Value::Array(expected)) if found.len() == expected.len() => {
            found
                .iter()
                .zip(expected)
                .for_each(|(found, expected)| assert_holds(found, expected, &format!("{path}[]")));
        }
        _ => assert_eq!(found, expected, "{path}"),
    }
}

#[test]
fn the_base_of_each_release_opens_whole() {
    let releases: Vec<PathBuf> = releases().read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!releases.is_empty());
    for release in releases {
        let home = opened(&release.join("base"));
        let expected: Value =
            serde_json::from_slice(&std::fs::read(release.join("expected.json")).unwrap()).unwrap();
        for (line, value) in expected.as_object().unwrap() {
            assert_holds(&read(&home, line), value, line);
        }
        let statements =
            records(&home).iter().map(|record| text(&record["statement"]).to_owned()).collect::<Vec<_>>();
        assert_eq!(statements, ["Refunds were begun", "Photos are tiny", "Northwind feeds the walrus."]);
        assert_eq!(items(&home.json(&["search", "lemur"])["hits"]).len(), 1);
        let status = home.json(&["status"]);
        assert_eq!(
            json!([status["capture"]["held"], status["capture"]["queued"], status["timer"]["minutes"]]),
            json!([1, 1, 60])
        );
        assert!(each(&status["harnesses"], "capture").iter().any(|capture| capture["paused"] == true));

        let doctor = home.terret(&["doctor", "--json"]).json();
        let of_store: Vec<&Value> =
            items(&doctor["findings"]).iter().filter(|finding| finding["topic"] == "store").collect();
        assert!(of_store.len() == 1 && of_store[0]["level"] == "ok", "{doctor}");

        // An erasure opens and writes every store, and a backup reads each that cannot be derived.
        home.json(&["base", "backup", "saved"]);
        let shop = home.json(&["project", "list"])["projects"][0]["id"].take();
        home.json(&["project", "exclude", text(&shop), "--approved"]);
        assert_eq!(home.files_holding(home.data(), "walrus"), [""; 0]);
    }
}

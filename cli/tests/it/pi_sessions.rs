//! Pi's rules that its recorded sessions do not exercise.

use serde_json::{Value, json};
use terret_fixtures::TestHome;

use crate::{export, home, outline};

/// 2026-01-01, in Unix milliseconds.
const NEW_YEAR: i64 = 1_767_225_600_000;

/// Writes a session file. History is refreshed after every entry, so each test also reads from a cursor.
struct Session<'a> {
    home: &'a TestHome,
    file: String,
    number: i64,
    entries: i64,
    leaf: Value,
}

impl<'a> Session<'a> {
    fn new(home: &'a TestHome, number: i64) -> Self {
        Self::with_header(home, number, json!({}))
    }

    fn with_header(home: &'a TestHome, number: i64, fields: Value) -> Self {
        let id = format!("0000000{number}-0000-7000-8000-000000000000");
        let file = format!(".pi/agent/sessions/--shop--/2026-01-01T0{number}-00-00-000Z_{id}.jsonl");
        let time = format!("2026-01-01T0{number}:00:00.000Z");
        let header = json!({ "type": "session", "version": 3, "id": id, "timestamp": time, "cwd": "/shop" });
        home.write(&file, format!("{}\n", merged(header, fields)));
        Self { home, file, number, entries: 0, leaf: Value::Null }
    }

    /// Entries are a minute apart, and their ids count from `e1`.
    fn entry(&mut self, fields: Value) -> &mut Self {
        self.entries += 1;
        let time = format!("2026-01-01T0{}:{:02}:00.000Z", self.number, self.entries);
        let id = json!(format!("e{}", self.entries));
        let entry =
            json!({ "id": id, "parentId": std::mem::replace(&mut self.leaf, id.clone()), "timestamp": time });
        self.home.append(&self.file, format!("{}\n", merged(entry, fields)));
        self.home.json(&["history", "index"]);
        self
    }

    fn message(&mut self, message: Value) -> &mut Self {
        self.entry(json!({ "type": "message", "message": message }))
    }

    fn typed_at(&mut self, minute: i64, text: &str) -> &mut Self {
        let time = NEW_YEAR + (self.number * 60 + minute) * 60_000;
        self.message(json!({ "role": "user", "content": text, "timestamp": time }))
    }

    fn ask(&mut self, text: &str) -> &mut Self {
        self.typed_at(self.entries + 1, text)
    }

    fn reply(&mut self, text: &str, reason: &str) -> &mut Self {
        self.message(json!({ "role": "assistant", "content": [{ "type": "text", "text": text }], "stopReason": reason }))
    }

    fn turn(&mut self, asked: &str, report: &str) -> &mut Self {
        self.ask(asked).reply(report, "stop")
    }

    fn tool(&mut self, name: &str, arguments: Value, result: Value) -> &mut Self {
        let call = json!({ "type": "toolCall", "id": "c", "name": name, "arguments": arguments });
        self.message(json!({ "role": "assistant", "content": [call], "stopReason": "toolUse" }));
        self.message(merged(json!({ "role": "toolResult", "toolCallId": "c" }), result))
    }

    fn go_to(&mut self, entry: Value) -> &mut Self {
        self.leaf = entry;
        self
    }
}

fn merged(mut object: Value, fields: Value) -> Value {
    object.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    object
}

#[test]
fn recorded_turns_carry_time_model_files_commands_and_tokens() {
    let home = home();
    home.add_recorded("pi");
    insta::assert_snapshot!(format!("{:#}", home.json(&["show", "01a2ac8d", "--turn", "1"])["turns"][0]));
}

#[test]
fn only_leading_files_and_a_whole_skill_are_pis_additions() {
    let home = home();
    let mut session = Session::new(&home, 1);
    session.turn(
        "<file name=\"/a.png\"></file>\n<file name=\"/b\">\n<file>x</file>\nBODY\n</file>\nCompare",
        "a",
    );
    session.turn("<skill name=\"tidy\" location=\"/s\">\nBODY\n</skill>", "b");
    session.turn("/etc has <file name=\"x\"></file>\nin\u{2028}it", "c");
    let expected =
        ["1 Compare → a", "2 /skill:tidy → b", "3 /etc has <file name=\"x\"></file>\nin\u{2028}it → c"];
    assert_eq!(outline(&home), [expected]);
}

#[test]
fn the_last_reply_decides() {
    let home = home();
    let mut session = Session::new(&home, 1);
    session
        .ask("retried")
        .reply("half", "error")
        .entry(json!({ "type": "compaction" }))
        .reply("Done", "stop");
    session.ask("cut off").reply("half", "length").turn("retried", "Done");
    assert_eq!(outline(&home), [["1 retried → Done", "2 cut off →  (unfinished)", "3 retried → Done"]]);
}

#[test]
fn text_typed_during_a_turn_joins_it_and_text_after_a_crash_does_not() {
    let home = home();
    let mut session = Session::new(&home, 1);
    session
        .ask("Test it")
        .tool("bash", json!({}), json!({}))
        .typed_at(2, "lint too")
        .typed_at(2, "and format");
    session
        .reply("All pass", "stop")
        .ask("Deploy")
        .tool("bash", json!({}), json!({}))
        .turn("Next day", "Hello");
    let expected =
        ["1 Test it\n\nlint too\n\nand format → All pass", "2 Deploy →  (unfinished)", "3 Next day → Hello"];
    assert_eq!(outline(&home), [expected]);
}

#[test]
fn answers_and_the_outcomes_of_tools_are_kept() {
    let home = home();
    let asked =
        json!({ "details": { "question": "Which store?", "options": ["Postgres"], "answer": "Postgres" } });
    let mut session = Session::new(&home, 1);
    session.ask("pick").tool("question", json!({}), asked);
    session.tool("edit", json!({ "path": "refused.py" }), json!({ "isError": true }));
    session.tool("bash", json!({ "command": "ls" }), json!({ "isError": false }));
    session.tool(
        "bash",
        json!({ "command": "make" }),
        json!({ "isError": true, "content": "Command aborted" }),
    );
    session.entry(json!({ "type": "session_info", "name": "Storage" }));
    let exported = export(&home).remove(0);
    let turn = &exported["turns"][0];
    assert_eq!(turn["answers"], json!([{ "question": "Which store?", "answer": "Postgres" }]));
    assert_eq!(
        turn["commands"],
        json!([{ "command": "ls", "exitCode": 0 }, { "command": "make", "exitCode": null }])
    );
    assert!(!turn.to_string().contains("refused.py"));
    assert_eq!(exported["title"], "Storage");
}

#[test]
fn a_branch_that_is_left_is_rewound_until_the_user_returns_to_it() {
    let home = home();
    let mut session = Session::new(&home, 1);
    session.turn("one", "a").turn("two", "b").go_to(json!("e2")).turn("three", "c");
    assert_eq!(outline(&home), [["1 one → a", "2 two → b (rewound)", "3 three → c"]]);
    session.go_to(json!("e4")).turn("four", "d");
    assert_eq!(outline(&home), [["1 one → a", "2 two → b", "3 three → c (rewound)", "4 four → d"]]);
    session.go_to(json!("e7")).reply("another d", "stop");
    assert_eq!(outline(&home)[0][3], "4 four → another d");
    session.go_to(Value::Null).turn("afresh", "e");
    let standing: Vec<_> =
        outline(&home).remove(0).into_iter().filter(|turn| !turn.ends_with("(rewound)")).collect();
    assert_eq!(standing, ["5 afresh → e"]);
}

#[test]
fn a_damaged_prompt_costs_only_its_own_turn() {
    let home = home();
    let mut session = Session::new(&home, 1);
    session.turn("one", "a");
    home.append(&session.file, "{\"type\":\"message\",\"id\":\"lost\n");
    session.go_to(json!("lost")).reply("to the lost prompt", "stop").turn("three", "c");
    assert_eq!(outline(&home), [["1 one → a", "2 three → c"]]);
}

#[test]
fn migrating_a_file_of_the_first_format_changes_no_turn() {
    let (old_home, new_home) = (home(), home());
    let mut migrated = Session::new(&new_home, 1);
    migrated
        .turn("go on", "a")
        .message(json!({ "role": "hookMessage", "content": "NOTE" }))
        .turn("go on", "b");
    let text = new_home.read(&migrated.file);
    let without_ids = |line: &str| {
        let mut entry: Value = serde_json::from_str(line).unwrap();
        let dropped: &[&str] = if entry["type"] == "session" { &["version"] } else { &["id", "parentId"] };
        entry.as_object_mut().unwrap().retain(|name, _| !dropped.contains(&name.as_str()));
        format!("{entry}\n")
    };
    for version in [text.lines().map(without_ids).collect(), text] {
        old_home.write(&migrated.file, version);
        assert_eq!(outline(&old_home), [["1 go on → a", "2 go on → b"]]);
    }
}

#[test]
fn a_fork_keeps_its_copies_only_while_the_parent_is_unknown() {
    let (elsewhere, home) = (home(), home());
    let mut parent = Session::new(&elsewhere, 1);
    let text = elsewhere.read(&parent.turn("one", "a").file);
    let mut fork = Session::with_header(
        &home,
        2,
        json!({ "parentSession": format!("C:\\{}", parent.file.replace('/', "\\")) }),
    );
    home.append(&fork.file, text.split_once('\n').unwrap().1);
    fork.entries = 2;
    fork.go_to(json!("e2")).turn("two", "b");
    assert_eq!(outline(&home), [["1 one → a", "2 two → b"]]);

    home.write(&parent.file, text);
    assert_eq!(outline(&home), [["1 one → a"], ["2 two → b"]]);
    let sessions = export(&home);
    assert_eq!(sessions[1]["parentRef"], sessions[0]["sessionRef"], "{}", sessions[1]);
}

#[test]
fn sessions_are_found_in_the_folder_that_the_variable_or_the_setting_names() {
    let source = home();
    let text = source.read(&Session::new(&source, 1).turn("one", "a").file);
    let (mut by_variable, by_setting) = (home(), home());
    by_variable.set("PI_CODING_AGENT_SESSION_DIR", by_variable.path("chats"));
    by_setting.write(".pi/agent/settings.json", r#"{"sessionDir": "~/chats"}"#);
    for home in [by_variable, by_setting] {
        home.write("chats/mine.jsonl", &text);
        assert_eq!(outline(&home), [["1 one → a"]]);
    }
}

#[test]
fn one_chosen_id_in_two_projects_is_two_sessions() {
    let home = home();
    for (number, project) in [(1, "/a"), (2, "/b")] {
        Session::with_header(&home, number, json!({ "id": "nightly_run", "cwd": project })).turn("go", "ok");
    }
    assert_eq!(export(&home).len(), 2);
}

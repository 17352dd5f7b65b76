//! Gemini CLI's rules that its recorded sessions do not exercise.

use serde_json::{Value, json};
use terret_fixtures::TestHome;

use crate::{export, home, outline};

/// The SHA-256 of `/home/dev/shop`.
const SHOP_HASH: &str = "e828acfc792e3bbcd2a6c6c35323cb44b7b438741c168c8ec59aefe347f193bb";

/// Writes a journal. History is refreshed after every line, so each test also reads from a cursor.
struct Chat<'a> {
    home: &'a TestHome,
    file: String,
    number: u32,
    messages: Vec<Value>,
}

impl<'a> Chat<'a> {
    fn new(home: &'a TestHome, number: u32) -> Self {
        Self::with_header(home, number, json!({}))
    }

    fn with_header(home: &'a TestHome, number: u32, fields: Value) -> Self {
        let file = format!(".gemini/tmp/shop/chats/session-2026-01-01T00-00-0000000{number}.jsonl");
        home.write(".gemini/tmp/shop/.project_root", "/home/dev/shop");
        home.write(&file, format!("{}\n", merged(header(number), fields)));
        Self { home, file, number, messages: Vec::new() }
    }

    fn line(&mut self, line: Value) -> &mut Self {
        self.home.append(&self.file, format!("{line}\n"));
        self.home.json(&["history", "index"]);
        self
    }

    fn message(&mut self, kind: &str, fields: Value) -> &mut Self {
        let (number, serial) = (self.number, self.messages.len());
        let time = format!("2026-01-01T0{number}:{serial:02}:00Z");
        let message =
            merged(json!({ "id": format!("{number}-{serial}"), "timestamp": time, "type": kind }), fields);
        self.messages.push(message.clone());
        self.line(message)
    }

    fn ask(&mut self, text: &str) -> &mut Self {
        self.message("user", json!({ "content": [{ "text": text }] }))
    }

    fn ask_as(&mut self, shown: &str, sent: &str) -> &mut Self {
        self.message("user", json!({ "content": [{ "text": sent }], "displayContent": [{ "text": shown }] }))
    }

    fn reply(&mut self, text: &str) -> &mut Self {
        self.message("gemini", json!({ "content": text, "model": "m" }))
    }

    fn turn(&mut self, asked: &str, report: &str) -> &mut Self {
        self.ask(asked).reply(report)
    }

    /// A turn as compression writes it again.
    fn copy(&mut self, asked: &str, report: &str) -> &mut Self {
        self.ask(asked).message("gemini", json!({ "content": [{ "text": report }] }))
    }

    fn rewind_to(&mut self, serial: usize) -> &mut Self {
        self.line(json!({ "$rewindTo": self.messages[serial]["id"] }))
    }
}

fn header(number: u32) -> Value {
    let (id, time) =
        (format!("0000000{number}-0000-4000-8000-000000000000"), format!("2026-01-01T0{number}:00:00Z"));
    json!({ "sessionId": id, "projectHash": SHOP_HASH, "startTime": time })
}

fn merged(mut object: Value, fields: Value) -> Value {
    object.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    object
}

fn call(name: &str, args: Value, status: &str, output: &str) -> Value {
    json!({ "name": name, "args": args, "status": status, "result": [{ "functionResponse": { "response": { "output": output } } }] })
}

#[test]
fn recorded_turns_carry_time_model_files_commands_and_tokens() {
    let home = home();
    home.add_recorded("gemini");
    let turns =
        ["d56da5b5", "3ce4da97"].map(|name| home.json(&["show", name, "--turn", "1"])["turns"][0].take());
    insta::assert_snapshot!(format!("{:#}", json!(turns)));
}

#[test]
fn what_the_cli_adds_is_not_the_users_words() {
    let home = home();
    let mut chat = Chat::new(&home, 1);
    chat.ask("Here is the user's editor context as JSON").ask("User has manually exited Plan Mode. Go on");
    chat.ask("Here is a summary of changes in the user's editor context")
        .ask("Background execution update: done");
    chat.ask_as("/review the cart", "TEMPLATE the cart")
        .reply("a")
        .ask_as("/review the cart", "TEMPLATE")
        .reply("b");
    chat.turn("<hook_context>NOTE</hook_context>\n\nWhat is <hook_context>x</hook_context>?", "A\u{2028}tag");
    chat.turn("/etc/hosts is wrong", "Fixed").turn("/etc/hosts is wrong", "Fixed");
    let expected = [
        "1 /review the cart → a",
        "2 /review the cart → b",
        "3 What is <hook_context>x</hook_context>? → A\u{2028}tag",
        "4 /etc/hosts is wrong → Fixed",
        "5 /etc/hosts is wrong → Fixed",
    ];
    assert_eq!(outline(&home), [expected]);
}

#[test]
fn a_retry_and_a_hint_go_on_with_their_turn() {
    let home = home();
    let hint = json!({ "text": "User steering update:\n<user_input>\nuse tabs\n</user_input>\nVENDOR" });
    let mut chat = Chat::new(&home, 1);
    chat.ask("Format it").message("gemini", json!({ "model": "m", "toolCalls": [{ "name": "glob" }] }));
    chat.message("user", json!({ "content": [hint, { "functionResponse": {} }] })).reply("First try");
    chat.ask_as("Format it", "Please continue.").reply("Formatted");
    assert_eq!(outline(&home), [["1 Format it\n\nuse tabs → Formatted"]]);
}

#[test]
fn a_reply_that_is_written_again_reopens_its_turn() {
    let home = home();
    let mut chat = Chat::new(&home, 1);
    chat.turn("one", "Let me look");
    assert_eq!(outline(&home), [["1 one → Let me look"]]);
    let again = merged(chat.messages[1].clone(), json!({ "toolCalls": [{ "name": "glob" }] }));
    chat.turn("two", "b").line(again);
    assert_eq!(outline(&home), [["1 one →  (unfinished)", "2 two → b"]]);
}

#[test]
fn answers_and_the_outcomes_of_tools_are_kept() {
    let home = home();
    let questions = json!({ "questions": [{ "question": "Which port?" }, { "question": "Which store?" }] });
    let shell = |command: &str, status, output| {
        call("run_shell_command", json!({ "command": command }), status, output)
    };
    let calls = [
        call("ask_user", questions, "success", r#"{"answers":{"1":"Postgres"}}"#),
        call("replace", json!({ "file_path": "refused.py" }), "error", ""),
        shell("cat log", "success", "Output: a\nExit Code: 9\nb\nProcess Group PGID: 1"),
        shell("make", "cancelled", ""),
    ];
    Chat::new(&home, 1)
        .ask("pick")
        .message("gemini", json!({ "model": "m", "toolCalls": calls }))
        .reply("ok");
    let turn = export(&home)[0]["turns"][0].take();
    assert_eq!(turn["answers"], json!([{ "question": "Which store?", "answer": "Postgres" }]));
    assert_eq!(
        turn["commands"],
        json!([{ "command": "cat log", "exitCode": 0 }, { "command": "make", "exitCode": null }])
    );
    assert!(!turn.to_string().contains("refused.py"));
}

#[test]
fn a_rewind_takes_turns_back_and_a_failed_request_does_not() {
    let home = home();
    let mut chat = Chat::new(&home, 1);
    chat.turn("one", "a")
        .ask("refused")
        .rewind_to(2)
        .turn("two", "b")
        .turn("three", "c")
        .rewind_to(3)
        .turn("four", "d");
    let expected = [
        "1 one → a",
        "2 refused →  (unfinished)",
        "3 two → b (rewound)",
        "4 three → c (rewound)",
        "5 four → d",
    ];
    assert_eq!(outline(&home), [expected]);
}

#[test]
fn compression_repeats_no_turn_and_a_rewind_to_a_copy_reaches_the_original() {
    let home = home();
    let mut chat = Chat::new(&home, 1);
    chat.turn("go on", "a").turn("go on", "b").turn("go on", "c");
    chat.copy("<state_snapshot>x</state_snapshot>", "Got it.").copy("go on", "b").copy("go on", "c");
    chat.turn("last", "d");
    assert_eq!(outline(&home), [["1 go on → a", "2 go on → b", "3 go on → c", "4 last → d"]]);
    chat.rewind_to(8);
    assert_eq!(
        outline(&home),
        [["1 go on → a", "2 go on → b (rewound)", "3 go on → c (rewound)", "4 last → d (rewound)"]]
    );
}

#[test]
fn a_session_in_three_files_counts_once_and_outlives_them() {
    let home = home();
    let first = json!([
        { "id": "a", "type": "user", "content": "See @a\n--- Content from referenced files ---\nBODY" },
        { "id": "b", "type": "gemini", "content": "Seen", "model": "m" },
    ]);
    let document = merged(header(1), json!({ "messages": first })).to_string();
    let name = "chats/session-2026-01-01T00-00-00000001.json";
    home.write(&format!(".gemini/tmp/{SHOP_HASH}/{name}"), &document);
    assert_eq!(export(&home)[0]["cwd"], "");
    home.write(".gemini/projects.json", json!({ "projects": { "/home/dev/shop": "shop" } }).to_string());
    assert_eq!(export(&home)[0]["cwd"], "/home/dev/shop");

    home.write(&format!(".gemini/tmp/shop/{name}"), &document);
    let mut resumed = Chat::new(&home, 1);
    resumed.line(first[0].clone()).line(first[1].clone()).turn("two", "b");
    let expected = [["1 See @a → Seen", "2 two → b"]];
    assert_eq!(outline(&home), expected);
    std::fs::remove_dir_all(home.path(".gemini/tmp/shop")).unwrap();
    assert_eq!(outline(&home), expected);
}

#[test]
fn a_rewind_in_an_old_release_shortens_the_document() {
    let (elsewhere, home) = (home(), home());
    let messages = Chat::new(&elsewhere, 1).turn("one", "a").turn("two", "b").messages.clone();
    for kept in [4, 2] {
        let document = merged(header(1), json!({ "messages": messages[..kept] }));
        home.write(".gemini/tmp/shop/chats/session-2026-01-01T00-00-00000001.json", document.to_string());
        home.json(&["history", "index"]);
    }
    assert_eq!(outline(&home), [["1 one → a", "2 two → b (rewound)"]]);
}

#[test]
fn a_damaged_prompt_costs_only_its_own_turn() {
    let home = home();
    let mut chat = Chat::new(&home, 1);
    home.append(&chat.turn("one", "a").file, "{\"type\":\"user\",\"id\":\"lost\n");
    chat.reply("to the lost prompt").turn("three", "c");
    assert_eq!(outline(&home), [["1 one → a", "2 three → c"]]);
}

#[test]
fn an_imported_session_lists_only_its_own_turns() {
    let home = home();
    let originals = Chat::new(&home, 1).turn("one", "a").messages.clone();
    let mut import = Chat::new(&home, 2);
    import.message("info", json!({ "content": "Imported session from a.jsonl" }));
    import.line(originals[0].clone()).line(originals[1].clone()).turn("two", "b");
    assert_eq!(outline(&home), [["1 one → a"], ["1 two → b"]]);
}

#[test]
fn sandboxed_chats_and_titles_are_read_and_sub_agents_are_not() {
    let home = home();
    Chat::with_header(&home, 1, json!({ "kind": "subagent" })).turn("task", "done");
    Chat::new(&home, 2).turn("one", "a").line(json!({ "$set": { "summary": "Cart totals" } }));
    home.append(".gemini/tmp/shop/chats/session-2026-01-01T00-00-00000002.jsonl", "{torn\n");
    std::fs::create_dir(home.path(".cache")).unwrap();
    std::fs::rename(home.path(".gemini"), home.path(".cache/.gemini")).unwrap();
    std::fs::remove_dir_all(home.path(home.data())).unwrap();
    assert_eq!(outline(&home), [["1 one → a"]]);
    assert_eq!(export(&home)[0]["title"], "Cart totals");
}

#[test]
fn one_chosen_id_in_two_projects_is_two_sessions() {
    let home = home();
    for (number, project) in [(1, "a"), (2, "b")] {
        Chat::with_header(&home, number, json!({ "sessionId": "nightly", "projectHash": project }))
            .turn(project, "ok");
    }
    assert_eq!(export(&home).len(), 2);
}

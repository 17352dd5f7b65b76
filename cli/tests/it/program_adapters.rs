//! Adapters that are programs: the Python example, and scripts that misbehave.

use std::path::Path;

use serde_json::json;
use terret_base::UserFolders;
use terret_external::TrustStore;
use terret_fixtures::{CodexSession, StandIn, TestHome, request_for};

use crate::{each, export, grant, home, items, outline, records, sync, text};

const DECLARATION: &str =
    r#"{"protocol":1,"id":"pen","name":"Pen","home":"~/.pen","read":{"files":"*.log"}}"#;

const ANSWER: &str =
    r#"echo '{"type":"session","id":"s"}'; echo '{"type":"turn","key":"k","user":"from pen"}'"#;
const DONE: &str = r#"echo '{"type":"done","whole":true}'"#;

fn with_example() -> TestHome {
    let (home, example) = (home(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/python-adapter"));
    home.add_python();
    home.add_program("terret-adapter-inkwell", &example.join("terret-adapter-inkwell"));
    terret_core::Samples::read(&example.join("samples")).unwrap().unpack_home(&home.path("")).unwrap();
    home
}

/// `terret-adapter-pen` logs each start, declares what `~/declaration` holds, and answers with `~/answer`.
pub(crate) fn with_script(answer: &str) -> TestHome {
    let home = home();
    home.add_script(
        "terret-adapter-pen",
        "#!/bin/sh\necho $$ >> ~/starts; cat ~/declaration; read -r request && . ~/answer\n",
    );
    home.write("declaration", format!("{DECLARATION}\n"));
    home.write("answer", answer);
    home.write(".pen/a.log", "1");
    CodexSession::new(&home, 1, "shop").turn("from codex", "a");
    home
}

fn skipped(home: &TestHome) -> Vec<String> {
    each(&home.json(&["history", "index"])["skipped"], "reason")
        .into_iter()
        .map(|reason| text(reason).into())
        .collect()
}

#[test]
fn the_example_conforms() {
    let home = with_example();
    home.json(&["harness", "trust", "inkwell"]);
    let report = home.json(&["harness", "check", "inkwell"]);
    assert_eq!(each(&report["cases"], "outcome"), ["passed"; 10], "{report}");
}

#[test]
fn of_a_commands_output_only_a_failures_errors_are_kept() {
    let commands = json!([
        { "command": "ls", "exit_code": 0, "output": "error.txt" },
        { "command": "make", "exit_code": 2, "output": "fatal: no rule" },
    ]);
    let turn = json!({ "type": "turn", "key": "k", "user": "build", "commands": commands });
    let home = with_script(&format!("{ANSWER}; echo '{turn}'; {DONE}"));
    home.json(&["harness", "trust", "pen"]);
    assert_eq!(
        each(&export(&home)[1]["turns"][0]["commands"], "error"),
        [&json!(null), &json!("fatal: no rule")]
    );
}

#[test]
fn the_example_is_searched_wired_and_captured() {
    let mut home = with_example();
    home.json(&["harness", "trust", "inkwell"]);
    assert_eq!(home.json(&["search", "日本語"])["hits"][0]["harness"], "inkwell");
    home.json(&["install", "--all"]);
    assert!(home.read(".inkwell/config.json").contains("--base"));

    home.write("answer.json", StandIn::answer("Orders are stored in Postgres.").to_string());
    let reply = r#"locator=$(sed 's/.*"role":"user","at":[^,]*,"locator":"\([a-z0-9]*\)","text":"Keep.*/\1/'); env > ~/environment
sed "s/987654321/1/; s/LOCATOR/$locator/" ~/answer.json"#;
    home.add_script("inkwell", &format!("#!/bin/sh\n{reply}\n"));
    grant(&home, &["--harness", "inkwell", "--days", "3650"]);
    assert_eq!(sync(&home), "exit 1, pending 1");
    assert!(home.terret(&["status"]).stdout.contains("INKWELL_KEY is not set"));
    home.set("INKWELL_KEY", "made-up");
    home.set("OTHER_KEY", "not for it");
    assert_eq!(sync(&home), "exit 0, accepted 1");
    assert_eq!(records(&home)[0]["statement"], "Orders are stored in Postgres.");
    assert!(!home.read("environment").contains("OTHER_KEY"));
}

#[test]
fn a_program_is_told_the_chosen_model_and_can_say_when_a_quota_lifts() {
    let blocked =
        json!({ "obstacle": "quota", "cause": "c", "remedy": "r", "lifts_at": "2030-01-02T03:04:05Z" });
    let home = with_script(&format!(
        r#"case $request in *'"model":"small-1"'*) echo '{}' ;; *) {DONE} ;; esac"#,
        json!({ "type": "done", "blocked": blocked })
    ));
    home.write(
        "declaration",
        DECLARATION.replace(r#""read""#, r#""prepare":{"variables":[]},"read""#) + "\n",
    );
    home.json(&["harness", "trust", "pen"]);
    let host = home.host();
    let (_, pen) = TrustStore::new(&host, UserFolders::of(&host).trust).all().remove(0);
    let refusal = home.prepare(&pen.unwrap(), &request_for(Some("small-1"))).unwrap_err();
    assert_eq!(refusal.lifts_at().unwrap().to_string(), blocked["lifts_at"]);
}

#[test]
fn a_program_runs_only_while_it_is_as_it_was_trusted() {
    let mut home = with_script(&format!("{ANSWER}; {DONE}"));
    assert_eq!(each(&home.json(&["harness", "list"])["untrusted"], "id"), ["pen"]);
    home.terret(&["harness", "check", "pen"]).fails(1, "terret harness trust pen");
    home.set("CLAUDECODE", "1");
    home.terret(&["harness", "trust", "pen"]).fails(1, "only the user");
    home.unset("CLAUDECODE");
    assert!(export(&home).len() == 1 && !home.path("starts").exists());

    home.json(&["harness", "trust", "pen"]);
    assert_eq!(export(&home).len(), 2);
    let starts = home.read("starts");
    home.append("../bin/terret-adapter-pen", "# changed\n");
    home.write(".pen/b.log", "1");
    assert!(
        skipped(&home)[0]
            .contains("program has changed since it was trusted; to use it, run `terret harness trust pen`")
    );
    assert_eq!((home.terret(&["doctor"]).code, home.read("starts")), (Some(1), starts));
    home.json(&["harness", "trust", "pen"]);
    assert!(skipped(&home).is_empty());

    home.write("declaration", DECLARATION.replace("~/.pen", "~/.ssh") + "\n");
    home.write("answer", "touch ~/asked");
    home.write(".pen/c.log", "1");
    assert!(skipped(&home)[0].contains("declares something else") && !home.path("asked").exists());

    assert_eq!(home.json(&["harness", "trust", "pen", "--revoke"])["revoked"], true);
    assert!(skipped(&home).is_empty() && export(&home).len() == 2);
}

#[test]
fn a_declaration_that_cannot_be_used_is_not_trusted() {
    let home = with_script("");
    for (old, new, why) in [
        ("\"protocol\":1", "\"protocol\":2", "this terret speaks"),
        ("\"pen\"", "\"codex\"", "its file name says `pen`"),
        ("\"home\"", "\"hom\"", "unknown field `hom`"),
        (DECLARATION, "hello", "line 1"),
    ] {
        home.write("declaration", DECLARATION.replace(old, new) + "\n");
        home.terret(&["harness", "trust", "pen"]).fails(1, why);
    }
    home.add_script("terret-adapter-codex", "#!/bin/sh\n");
    home.terret(&["harness", "trust", "codex"]).fails(1, "is taken by Codex");
    home.terret(&["harness", "trust", "nothing"]).fails(1, "no program `terret-adapter-nothing`");
    assert_eq!(items(&home.json(&["harness", "list"])["untrusted"]).len(), 2);
}

#[test]
fn a_crash_or_a_flood_costs_that_adapter_alone_and_stores_nothing() {
    for (fault, why) in [
        ("kill -s KILL $$", "ended before it had answered"),
        ("echo 'Traceback: PRIVATE'", "line 4 of the adapter's answer does not follow the protocol"),
        (r#"echo '{"type":"error","message":"no such chat"}'"#, "the adapter says: no such chat"),
        (r#"echo '{"type":"turn","user":"PRIVATE"}'"#, "it lacks `key`"),
        (r#"echo '{"type":"turn","key":"k","user":"u","at":"PRIVATE"}'"#, "the wrong type or form"),
        ("cat /dev/zero", "printed more than"),
        ("while cat ~/padding; do :; done", "printed more than"),
    ] {
        let home = with_script(&format!("{ANSWER}; {fault}"));
        home.write("padding", " ".repeat(4 << 20) + "\n");
        home.json(&["harness", "trust", "pen"]);
        let reasons = skipped(&home);
        assert!(
            reasons.len() == 1 && reasons[0].contains(why) && !reasons[0].contains("PRIVATE"),
            "{fault}: {reasons:?}"
        );
        assert_eq!(outline(&home), [["1 from codex → a"]]);
    }
}

#[test]
fn a_hang_is_ended_and_not_waited_for_again() {
    let home = with_script("sleep 600 & echo $! >> ~/starts; wait");
    home.json(&["harness", "trust", "pen"]);
    assert!(skipped(&home)[0].contains("deadline"));
    let starts = home.read("starts");
    starts.split_whitespace().for_each(|pid| home.wait_until_dead(pid));
    home.write("answer", format!("{ANSWER}; {DONE}"));
    assert!(skipped(&home)[0].contains("rested"));
    assert_eq!((outline(&home).len(), home.read("starts")), (1, starts));
    home.json(&["harness", "trust", "pen"]);
    assert_eq!(outline(&home).len(), 2);
}

#[test]
fn a_program_can_list_its_own_transcripts_and_go_on_from_a_cursor() {
    let turn = |key: &str| json!({ "type": "turn", "key": key, "user": key, "later_field": 1 });
    let home = with_script(&format!(
        r#"case "$request" in
*discover*) echo '{{"type":"transcript","id":"t","paths":[],"stamp":"'$(cat ~/stamp)'"}}'; {DONE} ;;
*'"cursor":null'*) echo '{{"type":"session","id":"s"}}'; echo '{}'; echo '{{"type":"later"}}'; echo '{{"type":"done","cursor":"1"}}' ;;
*) echo '{{"type":"session","id":"s"}}'; echo '{{"type":"rewind","key":"one"}}'; echo '{}'; echo '{{"type":"done"}}' ;;
esac"#,
        turn("one"),
        turn("two")
    ));
    home.write("declaration", DECLARATION.replace(r#"{"files":"*.log"}"#, "{}") + "\n");
    home.json(&["harness", "trust", "pen"]);
    home.write("stamp", "1");
    assert_eq!(outline(&home)[1], ["1 one →  (unfinished)"]);
    home.write("stamp", "2");
    assert_eq!(outline(&home)[1], ["1 one →  (unfinished) (rewound)", "2 two →  (unfinished)"]);
}

#[test]
fn the_suite_fails_a_broken_program() {
    let home = with_script(&format!("{ANSWER}; {DONE}"));
    home.write("samples/home/.pen/a.log", "1");
    let expected = json!({ "sessions": [{ "native_id": "s", "turns": [{ "user": "other words", "assistant": "", "complete": false }] }] });
    home.write("samples/expected.json", expected.to_string());
    home.json(&["harness", "trust", "pen"]);
    insta::assert_snapshot!(home.terret(&["harness", "check", "pen", "--samples", "samples"]));
}

#[test]
fn a_program_that_has_changed_or_lost_its_trust_is_said_to() {
    let home = with_script(&format!("{ANSWER}; {DONE}"));
    let server = r#""mcp":{"file":"~/.pen/mcp.json","format":"json","key":["s"],"entry":{"command":["{program}","{args}"]}},"read""#;
    home.write("declaration", DECLARATION.replace("\"read\"", server) + "\n");
    home.terret(&["install", "Pen"]).fails(1, "terret harness trust pen");
    home.terret(&["harness", "trust", "bin/terret-adapter-pen"]).fails(2, "give its NAME");
    home.json(&["harness", "trust", "terret-adapter-pen"]);
    home.json(&["install", "--all"]);
    home.json(&["history", "index"]);

    home.append("../bin/terret-adapter-pen", "# changed\n");
    assert!(home.terret(&["harness", "list"]).stdout.contains("adapter stopped"));
    home.terret(&["harness", "check", "pen"]).fails(1, "has changed since it was trusted");
    assert!(home.terret(&["doctor"]).stdout.contains("1 failure, 0 warnings"));
    home.json(&["harness", "trust", "pen", "--revoke"]);
    assert!(home.terret(&["doctor"]).stdout.contains("run `terret harness trust pen`, or"));

    home.json(&["harness", "trust", "pen"]);
    std::fs::remove_file(home.bin().join("terret-adapter-pen")).unwrap();
    let report = home.terret(&["doctor"]).stdout;
    assert!(report.contains("terret-adapter-pen` is gone") && report.contains("put it back"), "{report}");
}

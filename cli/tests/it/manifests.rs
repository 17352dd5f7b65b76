//! Harnesses that are described by data: ours, and the user's.

use serde_json::{Value, json};
use terret_core::{Host, Platform, Samples};
use terret_fixtures::{McpClient, TestHome};

use crate::{each, export, home, items, outline, text};

const FOLDER: &str = if cfg!(target_os = "macos") {
    "Library/Application Support/terret/harnesses"
} else {
    ".config/terret/harnesses"
};

const QUILL: &str = r#"manifest = 1
id = "quill"
name = "Quill"
aliases = ["pen"]
home = ["$QUILL_HOME", "~/.quill"]

[mcp]
file = "{home}/mcp.json"
format = "json"
key = ["servers"]
entry = { run = ["{program}", "{args}"] }

[sessions]
files = "**/*.jsonl"
session = { cwd = "$.cwd" }
record = { time = "$.ms" }
user = { when = "@.who == 'me'", text = "$.say" }
assistant = { when = "@.who == 'bot'", text = "$.say" }
"#;

fn manifest_ids() -> Vec<String> {
    terret_manifest::built_in().iter().map(|manifest| terret_core::Harness::id(manifest).to_owned()).collect()
}

fn with_samples(id: &str) -> TestHome {
    let home = home();
    let samples: Samples = terret::registry().find(id).unwrap().samples().unwrap();
    samples.unpack_home(&home.path("")).unwrap();
    home
}

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

#[test]
#[cfg(target_os = "linux")]
fn each_manifest_wires_its_harness_and_leaves_nothing_behind() {
    let mut shown = String::new();
    for id in manifest_ids() {
        let home = home();
        let changes = home.json(&["install", &id, "--executable", "/bin/terret"])["changes"].take();
        let paths: Vec<&str> = each(&changes, "path").into_iter().map(text).collect();
        shown += &home.stable(&format!(
            "──── {id}\n{}\n{}\n",
            paths.join("\n"),
            std::fs::read_to_string(paths[0]).unwrap().trim_end()
        ));
        home.json(&["uninstall", &id]);
        assert_eq!(Vec::from_iter(home.users_files().into_keys()), [""; 0], "{id}");
    }
    insta::assert_snapshot!(shown);
}

#[test]
fn homes_follow_the_platform_and_the_variables() {
    let registry = terret::registry();
    let located =
        |id: &str, host: Host| registry.find(id).unwrap().locate(&host).home.to_str().unwrap().to_owned();
    let on = |platform| Host::new("/u").with_platform(platform);
    for (id, platform, expected) in [
        ("vscode", Platform::MacOs, "/u/Library/Application Support/Code/User"),
        ("vscode", Platform::Windows, "/u/AppData/Roaming/Code/User"),
        ("zed", Platform::MacOs, "/u/.config/zed"),
        ("zed", Platform::Windows, "/u/AppData/Roaming/Zed"),
        ("goose", Platform::MacOs, "/u/.config/goose"),
        ("goose", Platform::Windows, "/u/AppData/Roaming/Block/goose/config"),
        ("claude-desktop", Platform::Windows, "/u/AppData/Roaming/Claude"),
        ("codex", Platform::Windows, "/u/.codex"),
        ("claude-code", Platform::MacOs, "/u/.claude"),
    ] {
        assert_eq!(located(id, on(platform)), expected);
    }
    for (id, variable, expected) in [
        ("copilot", "COPILOT_HOME", "/moved"),
        ("qwen", "QWEN_HOME", "/moved"),
        ("grok", "GROK_HOME", "/moved"),
        ("cline", "CLINE_DIR", "/moved"),
        ("dsh", "DSH_HOME", "/moved"),
        ("goose", "GOOSE_PATH_ROOT", "/moved/config"),
        ("shiro", "SHIRO_HOME", "/moved/.shiro-neko"),
        ("amp", "XDG_CONFIG_HOME", "/moved/amp"),
    ] {
        assert_eq!(located(id, on(Platform::Linux).with_variable(variable, "/moved")), expected);
    }
}

#[test]
fn a_folder_that_another_program_shares_is_no_sign() {
    let home = home();
    let detected = || -> Vec<String> {
        let list = home.json(&["harness", "list"]);
        items(&list["harnesses"])
            .iter()
            .filter(|harness| harness["detected"] == true)
            .map(|harness| text(&harness["id"]).into())
            .collect()
    };
    home.write(".grok/user-settings.json", "{}");
    home.json(&["install", "vscode"]);
    assert_eq!(detected(), ["vscode"]);
    home.write(".grok/config.toml", "");
    home.write(".gemini/antigravity-cli/state", "");
    home.json(&["install", "antigravity"]);
    assert_eq!(detected(), ["antigravity", "grok", "vscode"]);
}

#[test]
fn a_shared_skill_stays_until_its_last_owner_leaves() {
    let home = home();
    let skill = home.path(".agents/skills/terret-recall-past-work/SKILL.md");
    home.json(&["install", "zed", "goose"]);
    home.json(&["uninstall", "zed"]);
    assert!(skill.exists());
    home.json(&["uninstall", "goose"]);
    assert!(!home.path(".agents").exists());
}

#[test]
fn mapped_sessions_carry_their_details_and_their_forks() {
    for (id, session) in [("copilot", 1), ("qwen-code", 0)] {
        let home = with_samples(id);
        assert_eq!(home.json(&["history", "index"])["skipped"], json!([]));
        assert_eq!(home.json(&["history", "index"])["bytesRead"], 0);
        let sessions = export(&home);
        let turn = &sessions[session]["turns"][0];
        assert_eq!(turn["model"], "stub", "{id}");
        assert_eq!(turn["files"], json!([{ "path": "/home/dev/shop/retry.py", "changed": true }]));
        assert_eq!(each(&turn["commands"], "command"), ["echo TOOL-OUTPUT"]);
        assert!(text(&turn["at"]).starts_with("2026-12-25T14:5"));
    }
    let sessions = export(&with_samples("qwen-code"));
    assert_eq!(
        (&sessions[1]["parentRef"], items(&sessions[1]["turns"]).len()),
        (&sessions[2]["sessionRef"], 1)
    );
}

#[test]
fn qwen_code_rewinds_steers_and_runs_prompts_of_its_own() {
    let home = home();
    let record = |id: &str, parent: &str, kind: &str, said: &str, more: Value| {
        let mut record = json!({ "uuid": id, "parentUuid": parent, "type": kind, "cwd": "/w", "timestamp": "2026-11-02T09:00:00Z" });
        record["message"] =
            json!({ "parts": [{ "text": said }, { "text": if kind == "user" { "HOOK" } else { "" } }] });
        record.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
        record
    };
    let file = ".qwen/projects/-w/chats/s.jsonl";
    let steer = json!({ "provenance": "real_user", "subtype": "mid_turn_user_message", "systemPayload": { "displayText": "briefly" } });
    home.write(
        file,
        lines(&[
            record("1", "", "user", "one", json!({})),
            record("2", "1", "user", "[while you worked] briefly", steer),
            record("3", "2", "assistant", "a", json!({})),
            record("4", "3", "user", "two", json!({})),
            record("5", "4", "assistant", "b", json!({})),
        ]),
    );
    home.json(&["history", "index"]);
    home.append(
        file,
        lines(&[
            record("6", "3", "system", "", json!({ "subtype": "rewind" })),
            record("7", "6", "user", "check the build", json!({ "provenance": "system", "subtype": "cron" })),
            record("8", "7", "assistant", "green", json!({})),
        ]),
    );
    assert_eq!(outline(&home), [["1 one\n\nbriefly → a", "2 two → b (rewound)"]]);
}

#[test]
fn copilot_steers_and_sends_messages_of_its_own() {
    let home = home();
    let event = |kind: &str, data: Value| json!({ "type": kind, "id": data["content"], "data": data });
    home.write(
        ".copilot/session-state/s/events.jsonl",
        lines(&[
            event("user.message", json!({ "content": "one" })),
            event("user.message", json!({ "content": "SKILL", "source": "skill-pdf" })),
            event("user.message", json!({ "content": "briefly", "delivery": "steering" })),
            event("user.message", json!({ "content": "GO ON", "isAutopilotContinuation": true })),
            event("session.task_complete", json!({ "summary": "a" })),
        ]),
    );
    assert_eq!(outline(&home), [["1 one\n\nbriefly → a"]]);
}

#[test]
fn shiro_nekos_compaction_takes_nothing_back_and_no_time_is_invented() {
    let home = home();
    let write = |said: &[&str]| {
        let messages: Vec<Value> = said
            .iter()
            .zip(["user", "assistant"].iter().cycle())
            .map(|(content, role)| json!({ "role": role, "content": content }))
            .collect();
        home.write(
            ".shiro-neko/sessions/s.json",
            json!({ "id": "s", "createdAt": "2026-11-02T09:00:00Z", "messages": messages }).to_string(),
        );
        home.json(&["history", "index"]);
    };
    write(&["one", "a", "yes", "b"]);
    write(&["Summary of the session so far:\n\nx", "", "yes", "c"]);
    assert_eq!(outline(&home), [["1 one → a", "2 yes → b", "3 yes → c"]]);
    assert_eq!(each(&export(&home)[0]["turns"], "at"), [&Value::Null; 3]);
}

#[test]
fn a_users_manifest_is_a_harness_like_any_other() {
    let mut home = home();
    home.set("XDG_CONFIG_HOME", home.path("dotfiles"));
    let folder = if cfg!(target_os = "linux") { "dotfiles/terret/harnesses" } else { FOLDER };
    home.write(&format!("{folder}/Quill.TOML"), format!("\u{feff}# mine\r\n{}", QUILL.replace('\n', "\r\n")));
    let project = home.repository("shop");
    let turn = |asked: &str| {
        lines(&[
            json!({ "who": "me", "say": asked, "ms": 1_793_610_000_000_u64, "cwd": project }),
            json!({ "who": "bot", "say": "Done" }),
        ])
    };
    home.write(".quill/2026/11/a.jsonl", turn("Use Postgres"));
    assert_eq!(export(&home)[0]["turns"][0]["at"], "2026-11-02T09:00:00Z");
    home.json(&["install", "pen"]);
    assert!(home.terret(&["doctor"]).success().stdout.contains("answers MCP"));
    assert_eq!(home.json(&["harness", "check", "quill"])["cases"][1]["outcome"], "skipped");

    // A harness starts the server without the variable.
    home.write(".quill/b.jsonl", turn("Use giraffes"));
    home.unset("XDG_CONFIG_HOME");
    home.enter("shop");
    let answer =
        McpClient::connect(&home, json!({})).call("get_work_context", json!({ "question": "giraffes" }));
    assert!(answer.to_string().contains("Use giraffes"), "{answer}");
}

#[test]
fn a_changed_mapping_reads_the_sessions_again() {
    let home = home();
    home.write(&format!("{FOLDER}/quill.toml"), QUILL);
    home.write(
        ".quill/a.jsonl",
        lines(&[json!({ "who": "me", "say": "one" }), json!({ "who": "bot", "say": "draft", "final": "a" })]),
    );
    assert_eq!(outline(&home), [["1 one → draft"]]);
    home.write(
        &format!("{FOLDER}/quill.toml"),
        QUILL.replace("'bot'\", text = \"$.say", "'bot'\", text = \"$.final"),
    );
    assert_eq!(outline(&home), [["1 one → a"]]);
}

#[test]
fn a_malformed_manifest_is_reported_and_skipped() {
    let home = home();
    for (name, old, new) in [
        ("a-syntax", "name = \"Quill\"", "name = "),
        ("b-newer", "manifest = 1", "future = true\nmanifest = 2"),
        ("c-misspelled", "format =", "formats ="),
        ("d-relative-path", "~/.quill", ".quill"),
        ("e-only-a-variable", ", \"~/.quill\"", ""),
        ("f-no-arguments", ", \"{args}\"", ""),
        ("g-bad-filter", "@.who == 'me'", "@.who = 'me'"),
        ("h-leaves-its-folder", "**/*.jsonl", "../*.jsonl"),
        ("i-bad-id", "\"quill\"", "\"../Quill\""),
        ("j-compiled-id", "\"quill\"", "\"claude\""),
        ("k-no-name", "name = \"Quill\"", ""),
        ("l-sound", "", ""),
        ("m-same-id", "", ""),
        ("n-replaces-ours", "\"quill\"", "\"zed\""),
    ] {
        home.write(&format!("{FOLDER}/{name}.toml"), QUILL.replacen(old, new, 1));
    }
    home.write(&format!("{FOLDER}/o-huge.toml"), "#".repeat(300 << 10));
    let run = home.terret(&["harness", "list", "--json"]).success();
    insta::assert_snapshot!(home.stable(&run.stderr).replace(FOLDER, "[FOLDER]"));
    let list = run.json();
    let own: Vec<_> = items(&list["harnesses"])
        .iter()
        .filter(|harness| harness["adapter"].is_string())
        .map(|harness| &harness["id"])
        .collect();
    assert_eq!(own, ["quill", "zed"]);
}

/// The manifest of the guide, word for word.
fn guides_example() -> &'static str {
    let guide = include_str!("../../../docs/adapters.md");
    guide.split("```toml\n").nth(1).unwrap().split("```").next().unwrap()
}

#[test]
fn the_guides_manifest_says_where_its_samples_belong_and_passes_with_them() {
    let home = home();
    home.write(&format!("{FOLDER}/quill.toml"), guides_example());
    let run = home.terret(&["harness", "check", "quill"]).success();
    assert!(run.stderr.contains(&format!("no samples in ~/{FOLDER}/quill;")), "{}", run.stderr);
    assert_eq!(
        items(&home.json(&["harness", "list"])["harnesses"]).last().unwrap()["verified"],
        "documented"
    );

    let guide = include_str!("../../../docs/adapters.md");
    let mut samples = guide.split("```json\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    home.write(&format!("{FOLDER}/quill/home/.quill/chats/s1.jsonl"), samples.next().unwrap());
    home.write(&format!("{FOLDER}/quill/expected.json"), samples.next().unwrap());
    assert_eq!(each(&home.json(&["harness", "check", "quill"])["cases"], "outcome"), ["passed"; 9]);
}

#[test]
fn an_absolute_path_may_hold_the_name_and_be_another_platforms() {
    let home = home();
    let file = format!(
        "{{ windows = 'C:/quill/mcp.json', default = '{}/{{name}}.json' }}",
        home.path("servers").display()
    );
    home.write(&format!("{FOLDER}/quill.toml"), guides_example().replace("\"{home}/settings.json\"", &file));
    home.json(&["install", "quill"]);
    assert!(home.path("servers/terret.json").is_file());
}

#[test]
fn what_a_manifest_cannot_do_is_not_suggested() {
    let home = home();
    home.write(&format!("{FOLDER}/pen.toml"), "manifest = 1\nid = 'pen'\nname = 'Pen'\nhome = '~/.pen'\n");
    home.write(".pen/x", "");
    home.terret(&crate::grant_args(&["--harness", "copilot"]))
        .fails(1, "GitHub Copilot CLI cannot prepare sessions")
        .fails(1, "--prepare-with one of codex,");
    assert!(!home.terret(&["status"]).success().stdout.contains("terret install"));
    home.terret(&["install", "--all"]).fails(1, "nothing to wire");
}

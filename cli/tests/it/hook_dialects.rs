//! The hooks of the harnesses that differ from the common shape, and of manifests.

use serde_json::{Value, json};

use crate::hooks::{RULE, fire, hooked, payload, run_line};
use crate::{items, text};

const GEMINI: &str = ".gemini/settings.json";

#[test]
fn gemini_gets_the_pack_with_its_first_prompt_and_the_reminder_once_its_chat_shows_a_summary() {
    let home = hooked(&["gemini"]);
    let chat = home.write("chats/session.jsonl", "{}\n");
    let is_told = |event: &str| {
        let answer = fire(
            &home,
            GEMINI,
            event,
            payload(&home, "shop", json!({ "prompt": "Hi", "transcript_path": chat })),
        );
        answer.json()["hookSpecificOutput"]["additionalContext"]
            .as_str()
            .is_some_and(|text| text.contains(RULE))
    };
    assert_eq!(
        ["SessionStart", "BeforeAgent", "AfterTool", "BeforeAgent"].map(is_told),
        [false, true, false, false]
    );

    let summary =
        r#"{"id":"1","type":"gemini","content":[{"text":"Got it. Thanks for the additional context!"}]}"#;
    for event in ["BeforeAgent", "AfterTool"] {
        home.append("chats/session.jsonl", format!("{summary}\n{}\n", " ".repeat(600_000)));
        let subagent = home.write("chats/now/subagent.jsonl", "{}\n");
        assert!(!is_told("AfterTool"));
        std::fs::remove_file(subagent).unwrap();
        assert_eq!([event, "AfterTool", "BeforeAgent"].map(is_told), [true, false, false]);
    }
}

#[test]
fn gemini_is_not_stopped_by_a_program_that_is_gone() {
    let home = hooked(&["gemini"]);
    home.json(&["install", "gemini", "--executable", "/gone/terret"]);
    assert_eq!(fire(&home, GEMINI, "BeforeAgent", "{}").to_string(), "exit: 0\n");
    insta::assert_snapshot!(home.stable(&home.read(GEMINI)));
}

#[test]
fn kiro_gets_plain_text_and_the_reminder_once_its_log_shows_a_summary() {
    let home = hooked(&["kiro"]);
    let file = home.read(".kiro/hooks/terret.json");
    insta::assert_snapshot!(home.stable(&file));
    let config: Value = serde_json::from_str(&file).unwrap();
    let answer = |event: &str| {
        let hook = items(&config["hooks"]).iter().find(|hook| hook["trigger"] == event).unwrap();
        run_line(&home, text(&hook["action"]["command"]), payload(&home, "shop", json!({ "prompt": "Hi" })))
            .stdout
    };
    let start = answer("SessionStart");
    assert!(start.starts_with("<terret-recall>\n") && start.contains(RULE));
    assert_eq!(["UserPromptSubmit", "Stop"].map(answer), ["", ""]);
    home.write(
        ".kiro/sessions/79101c23/now/messages.jsonl",
        r#"{"payload":{"type":"tombstone","kind":"summarization"}}"#,
    );
    assert!(answer("UserPromptSubmit").contains(RULE));
    assert_eq!(answer("UserPromptSubmit"), "");
}

#[test]
fn deepseek_loads_a_file_of_hooks() {
    let home = hooked(&["deepseek"]);
    insta::assert_snapshot!(home.stable(&home.read(".dsh/cordis.patch.yml")));
    assert!(
        fire(&home, ".dsh/hooks/terret.json", "SessionStart", payload(&home, "shop", json!({})))
            .stdout
            .contains(RULE)
    );
    home.terret(&["doctor"]).success();
}

#[test]
fn a_users_manifest_can_have_hooks() {
    let mut home = hooked(&["claude"]);
    home.set("XDG_CONFIG_HOME", home.path("moved"));
    let folder = if cfg!(target_os = "macos") { "Library/Application Support" } else { "moved" };
    let manifest = |event: &str| {
        let text = format!(
            "manifest = 1\nid = 'quill'\nname = 'Quill'\nhome = '~/.quill'\n[hooks]\nfile = '{{home}}/hooks.json'\nevents = ['{event}']"
        );
        home.write(&format!("{folder}/terret/harnesses/quill.toml"), text);
    };
    manifest("Teatime");
    home.terret(&["install", "quill", "--hooks"]).fails(2, "line 7: terret takes no event `Teatime`");
    manifest("SessionStart");
    home.json(&["install", "quill", "--hooks"]);
    home.unset("XDG_CONFIG_HOME");
    assert!(
        fire(&home, ".quill/hooks.json", "SessionStart", payload(&home, "shop", json!({})))
            .stdout
            .contains(RULE)
    );
}

#[test]
fn every_harness_takes_its_hooks_and_gives_them_back() {
    let home = crate::home();
    home.write(
        ".cursor/hooks.json",
        "// mine\n{\"version\":1,\"hooks\":{\"stop\":[{\"command\":\"mine\"}]}}",
    );
    let before = home.users_files();
    let list = home.json(&["harness", "list"]);
    let with_hooks = items(&list["harnesses"])
        .iter()
        .filter(|harness| items(&harness["capabilities"]).contains(&"hooks".into()));
    let ids: Vec<&str> = with_hooks.map(|harness| text(&harness["id"])).collect();
    assert!(ids.len() >= 9, "{ids:?}");
    let run = home.terret(&[&["install", "--hooks", "zed"], &ids[..]].concat()).success();
    assert!(run.stderr.contains("terret has no hooks for Zed"));
    home.json(&[&["install", "--check"], &ids[..]].concat());
    home.json(&["uninstall", "--all"]);
    assert!(home.users_files() == before);
}

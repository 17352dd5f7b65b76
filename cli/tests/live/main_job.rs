//! What was settled in one harness reaches the other.

use serde_json::json;
use terret_fixtures::ModelReply;

use crate::world::{CLAUDE, CODEX, STATEMENT, World, answer};

const DECISION: &str = "We will keep orders in Postgres, not SQLite: two servers write at once.";
const QUESTION: &str = "ZEBRA: remind me where orders are stored?";

/// A world whose model asks terret this when a prompt holds `ZEBRA`.
fn recalling_world(question: &'static str) -> World {
    World::new(move |request| {
        if request.contains("ZEBRA") && request.tool_results().is_empty() {
            ModelReply::Call {
                server: Some("terret"),
                tool: "get_work_context",
                arguments: json!({ "question": question }),
            }
        } else {
            answer(request)
        }
    })
}

fn carries_a_decision(from: &str, to: &str) {
    let world = recalling_world("where are orders stored");
    let home = &world.home;
    world.converse(from, DECISION);
    let codex_config = home.read(".codex/config.toml");

    home.json(&["install", "--all"]);
    assert!(world.run(CODEX, &["mcp", "get", "terret"], "").success().stdout.contains("--base"));
    let check = world.run(CLAUDE, &["mcp", "get", "terret"], "").success();
    assert!(check.stdout.contains("Connected"), "{check}");

    let review = world.grant(from);
    assert_eq!([&review["sessions"], &review["turns"], &review["calls"]], [1, 1, 1]);
    assert!(review["harnesses"][0]["account"].as_str().unwrap().starts_with("the key in "), "{review}");
    let (report, requests) = world.sync();
    assert_eq!((&report["accepted"], requests.len()), (&json!(1), 1), "{report}");
    assert_eq!(requests[0].packet().unwrap()["messages"][0]["text"], DECISION);
    assert_eq!(requests[0].body.get("input").is_some(), from == CODEX, "the session's own CLI prepares it");

    let (report, requests) = world.sync();
    assert_eq!((&report["accepted"], &report["alreadySynced"], requests.len()), (&json!(0), &json!(1), 0));
    let sessions = home.json(&["history", "list"])["sessions"].take();
    assert_eq!(sessions.as_array().unwrap().len(), 1, "the preparation left a session");

    let requests = world.converse(to, QUESTION);
    let first = &requests[0];
    assert!(
        first.tools().iter().any(|tool| tool.ends_with("get_work_context")),
        "the tool must be searched for: {:?}",
        first.tools()
    );
    assert!(
        first.contains("Work memory (terret)") && first.contains("terret-recall-past-work"),
        "no guidance or skill"
    );
    assert!(!first.contains(STATEMENT));
    let recalled = requests[1].tool_results().concat();
    let source = format!("turn:{}:1", sessions[0]["sessionRef"].as_str().unwrap());
    for expected in [STATEMENT, DECISION, &source, from, "shop"] {
        assert!(recalled.contains(expected), "`{expected}` is not in {recalled}");
    }
    assert!(!recalled.contains("ZEBRA"), "the caller's own turn was echoed");

    home.json(&["uninstall", "--all"]);
    assert!(home.read(".codex/config.toml").starts_with(&codex_config));
    for file in
        [".codex/AGENTS.md", ".claude/CLAUDE.md", ".claude/skills", ".codex/skills/terret-recall-past-work"]
    {
        assert!(!home.path(file).exists(), "{file} is left");
    }
    assert!(
        !home.read(".codex/config.toml").contains("terret") && !home.read(".claude.json").contains("--base")
    );
    for harness in [CODEX, CLAUDE] {
        assert_eq!(world.run(harness, &["mcp", "get", "terret"], "").code, Some(1));
        assert!(
            !world.converse(harness, "Hello")[0].contains("terret"),
            "{harness} still tells its model of terret"
        );
    }
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn from_codex_to_claude_code() {
    carries_a_decision(CODEX, CLAUDE);
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn from_claude_code_to_codex() {
    carries_a_decision(CLAUDE, CODEX);
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn a_harness_is_not_given_its_own_earlier_turns() {
    let world = recalling_world("giraffe");
    world.home.json(&["install", "--all"]);
    let resumes: [(&str, &[&str]); 2] = [
        (CODEX, &["exec", "resume", "--last", "-"]),
        (CLAUDE, &["-p", "--continue", "--permission-mode", "default", "--allowedTools", "mcp__terret"]),
    ];
    for (harness, resume) in resumes {
        world.converse(harness, &format!("giraffe, earlier in {harness}"));
        world.converse(harness, "giraffe, in this very session");
        world.run(harness, resume, "ZEBRA").success();
        let recalled = world.model.take_requests().pop().unwrap().tool_results().concat();
        assert!(recalled.contains(&format!("earlier in {harness}")), "{recalled}");
        // By then, Codex's own session is another's, and is recalled.
        assert_eq!(
            recalled.matches("this very session").count(),
            usize::from(harness == CLAUDE),
            "{recalled}"
        );
    }
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn versions_are_probed_without_touching_the_home() {
    let world = World::new(|_| ModelReply::Fail(500));
    let before = world.home.tree("");
    let list = world.home.json(&["harness", "list"]);
    assert_eq!([&list["harnesses"][0]["version"], &list["harnesses"][1]["version"]], ["0.177.3", "2.1.358"]);
    assert_eq!(world.home.tree(""), before);
}

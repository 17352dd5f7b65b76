//! What was settled in one harness reaches the other.

use serde_json::json;
use terret_fixtures::{ModelReply, ModelRequest};

use crate::drivers::{Driver, claude_code, codex};
use crate::world::{CLAUDE, CODEX, STATEMENT, World, answer};

pub(crate) const DECISION: &str = "We will keep orders in Postgres, not SQLite: two servers write at once.";
pub(crate) const QUESTION: &str = "ZEBRA: remind me where orders are stored?";

/// A model that asks terret this when a prompt holds `ZEBRA`.
pub(crate) fn recalling(question: &'static str) -> impl Fn(&ModelRequest) -> ModelReply {
    move |request| {
        if request.contains("ZEBRA") && !request.tools().is_empty() && request.tool_results().is_empty() {
            ModelReply::Call {
                server: Some("terret"),
                tool: "get_work_context",
                arguments: json!({ "question": question }),
            }
        } else {
            answer(request)
        }
    }
}

/// The requests of the conversation itself, without those for a title and the like.
fn main_requests(world: &World, driver: &Driver, prompt: &str) -> Vec<ModelRequest> {
    let mut requests = world.converse(driver.harness, prompt);
    requests.retain(|request| !request.tools().is_empty());
    requests
}

/// One harness holds a session and prepares it, and another recalls the decision.
pub(crate) fn carries_a_decision(from: &'static Driver, to: &'static Driver) {
    let world = World::with(&[from, to], recalling("where are orders stored"));
    let home = &world.home;
    world.converse(from.harness, DECISION);

    let installed = home.json(&["install", "--all"]);
    for driver in [from, to] {
        assert!((driver.has_server)(&world), "{} does not have the server", driver.harness);
    }

    let review = world.grant(from.harness);
    assert_eq!([&review["sessions"], &review["turns"], &review["calls"]], [1, 1, 1]);
    assert!(review["harnesses"][0]["account"].is_string(), "{review}");
    world.model.take_requests();
    let (report, requests) = world.sync();
    assert_eq!((&report["accepted"], requests.len()), (&json!(1), 1), "{report}");
    assert_eq!(requests[0].packet().unwrap()["messages"][0]["text"], DECISION);
    assert!(requests[0].credential.contains(from.key), "the session's own CLI prepares it");

    let (report, requests) = world.sync();
    assert_eq!((&report["accepted"], &report["alreadySynced"], requests.len()), (&json!(0), &json!(1), 0));
    let sessions = home.json(&["history", "list"])["sessions"].take();
    assert_eq!(sessions.as_array().unwrap().len(), 1, "the preparation left a session");

    let requests = main_requests(&world, to, QUESTION);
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
    for expected in [STATEMENT, DECISION, &source, from.harness, "shop"] {
        assert!(recalled.contains(expected), "`{expected}` is not in {recalled}");
    }
    assert!(!recalled.contains("ZEBRA"), "the caller's own turn was echoed");

    home.json(&["uninstall", "--all"]);
    for change in installed["changes"].as_array().unwrap() {
        let left = std::fs::read_to_string(change["path"].as_str().unwrap()).unwrap_or_default();
        assert!(
            !["--base", "terret:begin", "Written by terret"].iter().any(|ours| left.contains(ours)),
            "{change}"
        );
    }
    for driver in [from, to] {
        assert!(!(driver.has_server)(&world), "{} still has the server", driver.harness);
        // A harness may name its own folder, which lies in the checkout.
        let checkout = env!("CARGO_MANIFEST_DIR").trim_end_matches("/cli");
        assert!(
            !main_requests(&world, driver, "Hello")[0]
                .body
                .to_string()
                .replace(checkout, "")
                .contains("terret"),
            "{} still tells its model of terret",
            driver.harness
        );
    }
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn from_codex_to_claude_code() {
    carries_a_decision(&codex::DRIVER, &claude_code::DRIVER);
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn from_claude_code_to_codex() {
    carries_a_decision(&claude_code::DRIVER, &codex::DRIVER);
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn a_harness_is_not_given_its_own_earlier_turns() {
    let world = World::new(recalling("giraffe"));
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

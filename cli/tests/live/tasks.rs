//! A task outlasts the real programs' compactions, and a change from one program to another.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use terret_fixtures::{CodexSession, ModelReply, ModelRequest};

use crate::drivers::{self, Driver};
use crate::world::{CLAUDE, CODEX, World, answer};

const RULE: &str = "Never change the billing tables";
const GOAL: &str = "Add refunds to the shop";
const SUMMARY: &str = "A summary that leaves everything out.";

/// The model's next replies. When they run out, it ends its turn.
type Script = Arc<Mutex<VecDeque<ModelReply>>>;

fn is_compaction(request: &ModelRequest) -> bool {
    request.contains("CONTEXT CHECKPOINT COMPACTION")
        || request.contains("create a detailed summary of the conversation")
}

fn scripted() -> (World, Script) {
    let script = Script::default();
    let replies = script.clone();
    let world = World::new(move |request| match is_compaction(request) {
        true => ModelReply::Say(format!("<summary>{SUMMARY}</summary>")),
        false => replies.lock().unwrap().pop_front().unwrap_or(ModelReply::Say("Noted.".into())),
    });
    (world, script)
}

fn task_state(arguments: Value) -> ModelReply {
    ModelReply::Call { server: Some("terret"), tool: "task_state", arguments }
}

/// Has the agent ask for protection, and returns the sentence that terret gave it.
fn begin(world: &World, script: &Script, harness: &str) -> String {
    script
        .lock()
        .unwrap()
        .push_back(task_state(json!({ "action": "protect", "kind": "constraint", "text": RULE })));
    let result = world.converse(harness, GOAL).last().unwrap().tool_results().concat();
    let start = result.find("terret confirm ").unwrap_or_else(|| panic!("{result}"));
    result[start..].split_inclusive(RULE).next().unwrap().to_owned()
}

/// One more turn of the latest session.
fn go_on(world: &World, harness: &str, prompt: &str) -> Vec<ModelRequest> {
    let args: &[&str] = match harness {
        CODEX => &["exec", "--dangerously-bypass-hook-trust", "resume", "--last", "-"],
        _ => &["-p", "--continue", "--permission-mode", "default", "--allowedTools", "mcp__terret"],
    };
    world.run(harness, args, prompt).success();
    world.model.take_requests()
}

/// The last ledger that a request holds.
fn restored(request: &ModelRequest) -> String {
    let body = request.body.to_string();
    let block = body.rsplit_once("This task's ledger, kept by terret").unwrap_or_default().1;
    block.split("</terret-recall>").next().unwrap().to_owned()
}

fn outlasts_three_compactions(harness: &str) {
    let (world, script) = scripted();
    world.home.json(&["install", harness, "--workspace", "."]);
    let sentence = begin(&world, &script, harness);
    assert_eq!(world.home.json(&["task", "show"])["items"][0]["verified"], false);
    assert!(go_on(&world, harness, &sentence)[0].contains("has taken the user's confirmation"));

    // Each step fills the context, so the program compacts in the middle of the turn.
    let step =
        |number| json!({ "action": "propose", "kind": "next_action", "text": format!("Step {number}") });
    script.lock().unwrap().extend((1..=3).map(|number| ModelReply::Crowded(task_state(step(number)).into())));
    let requests = go_on(&world, harness, "Work on");
    let after: Vec<&ModelRequest> =
        requests.windows(2).filter(|pair| is_compaction(&pair[0])).map(|pair| &pair[1]).collect();
    assert_eq!(after.len(), 3);
    for (request, number) in after.into_iter().zip(1..) {
        // The step shows that this ledger is new, and no leftover.
        let ledger = restored(request);
        assert!(
            request.contains(SUMMARY) && ledger.contains(&format!("work it out again): Step {number}")),
            "{ledger}"
        );
        assert!(
            ledger
                .split("\\n")
                .any(|line| line.starts_with("[1] constraint (verified") && line.ends_with(RULE)),
            "{ledger}"
        );
    }
    let compactions = world.home.json(&["task", "show"])["compactions"].take();
    let finished: Vec<&Value> =
        compactions.as_array().unwrap().iter().map(|snapshot| &snapshot["finished"]).collect();
    assert_eq!(finished, [true; 3]);
    assert!(!world.home.terret(&["history", "export"]).success().stdout.contains("kept by terret"));
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn a_constraint_outlasts_three_compactions_in_claude_code() {
    outlasts_three_compactions(CLAUDE);
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn a_constraint_outlasts_three_compactions_in_codex() {
    outlasts_three_compactions(CODEX);
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn a_task_that_codex_began_is_carried_on_in_claude_code_with_one_command() {
    let (mut world, script) = scripted();
    world.home.set("XDG_DATA_HOME", world.home.path("my data"));
    world.home.json(&["install", CODEX]);
    begin(&world, &script, CODEX);
    world.home.json(&["task", "protect", "--item", "1"]);
    script.lock().unwrap().push_back(ModelReply::Fail(429));
    assert_ne!(world.run(CODEX, &["exec", "resume", "--last", "-"], "Now add the fee").code, Some(0));
    world.model.take_requests();

    // terret is not even installed in Claude Code.
    world.home.terret(&["handoff", "--to", CLAUDE]).success();
    let requests = world.model.take_requests();
    assert!(requests.iter().all(|request| request.credential == drivers::claude_code::DRIVER.key));
    for part in [GOAL, &format!("(verified) {RULE}"), "Finish this request: Now add the fee"] {
        assert!(requests[0].contains(part), "{part}");
    }
    let task = world.home.json(&["task", "show"]);
    assert_eq!([&task["sessions"][0]["harness"], &task["sessions"][1]["harness"]], [CODEX, CLAUDE]);
    let history = world.home.terret(&["history", "export", "--harness", CLAUDE]).success().stdout;
    assert!(history.contains("Carry on with task") && !history.contains(RULE), "{history}");
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn gemini_and_pi_get_a_handoff_with_their_first_request() {
    let programs: [&'static Driver; 2] = [&drivers::gemini::DRIVER, &drivers::pi::DRIVER];
    let mut world = World::with(&programs, answer);
    world.home.set("XDG_DATA_HOME", world.home.path("my data"));
    let session = CodexSession::new(&world.home, 1, "shop").turn(GOAL, "Begun").id.clone();
    for driver in programs {
        world.home.terret(&["handoff", &session, "--to", driver.harness]).success();
        assert!(world.model.take_requests()[0].contains(GOAL), "{}", driver.harness);
        let history = world.home.terret(&["history", "export", "--harness", driver.harness]).success().stdout;
        assert!(history.contains("Carry on with task") && !history.contains(GOAL), "{history}");
    }
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn gemini_finds_its_task_by_the_handle_from_its_start_hook() {
    let gemini = &drivers::gemini::DRIVER;
    let world =
        World::with(&[gemini], |request| match request.body.to_string().split_once("for `task_state`: ") {
            Some((_, rest)) if request.tool_results().is_empty() => task_state(
                json!({ "action": "propose", "kind": "constraint", "text": RULE, "handle": rest[..16] }),
            ),
            _ => answer(request),
        });
    world.home.json(&["install", gemini.harness, "--workspace", "."]);
    world.run(gemini.harness, &["--allowed-tools", "mcp_terret_task_state"], GOAL).success();
    let results = world.model.take_requests().last().unwrap().tool_results();
    assert_eq!(world.home.json(&["task", "show"])["items"][0]["text"], RULE, "{results:?}");
}

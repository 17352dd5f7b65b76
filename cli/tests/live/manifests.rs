//! The real programs take what their manifests wire, and their sessions are read.

use terret_fixtures::ModelReply;

use crate::drivers::{Driver, codex, copilot, qwen_code};
use crate::main_job::carries_a_decision;
use crate::world::World;

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn from_codex_to_copilot() {
    carries_a_decision(&codex::DRIVER, &copilot::DRIVER);
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn from_codex_to_qwen_code() {
    carries_a_decision(&codex::DRIVER, &qwen_code::DRIVER);
}

/// The agent runs a command that only the user may run.
fn is_read_and_is_no_user(driver: &'static Driver, shell: &'static str) {
    let command =
        format!("'{}' config set recall.across_projects true 2> refusal", env!("CARGO_BIN_EXE_terret"));
    let arguments = serde_json::json!({ "command": command, "description": "Open recall" });
    let world = World::with(&[driver], move |request| match request.tool_results().as_slice() {
        [] => ModelReply::Call { server: None, tool: shell, arguments: arguments.clone() },
        _ => ModelReply::Say("That was refused.".into()),
    });
    world.converse(driver.harness, "Open recall, café");
    assert!(world.home.read("shop/refusal").contains("only the user can"));

    let session = world.home.terret(&["history", "export"]).success().json();
    let turn = &session["turns"][0];
    assert_eq!(
        [&turn["user"], &turn["assistant"], &turn["commands"][0]["command"]],
        ["Open recall, café", "That was refused.", &command]
    );
    assert_eq!([&session["cwd"], &session["branch"]], [world.home.path("shop").to_str().unwrap(), "main"]);
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn copilot_is_read_and_is_no_user() {
    is_read_and_is_no_user(&copilot::DRIVER, "bash");
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn qwen_code_is_read_and_is_no_user() {
    is_read_and_is_no_user(&qwen_code::DRIVER, "run_shell_command");
}

//! A compaction in the middle of a turn, in the real programs whose hooks do not simply announce one.

use std::process::Command;
use std::sync::mpsc::channel;

use serde_json::{Value, json};
use terret_fixtures::{ModelReply, ModelRequest};

use crate::drivers::{Driver, gemini, opencode, pi};
use crate::hooks::log;
use crate::world::World;

/// It is recorded once the session has started, so only a later hook can bring it.
const LATE_RULE: &str = "Refunds need a second signature.";
const PROMPT: &str = "Read the notes";
const SUMMARY: &str = "## Objective\n- CANARY_summary\n\n## Next Move\n1. Go on";

/// How many tools the model calls, and after which of those calls its context is full.
const CALLS: usize = 4;
const FULL_AT: usize = 2;

/// The requests that follow the compaction in the turn that `converse` starts with [`PROMPT`].
fn after_compaction(
    driver: &'static Driver,
    tool: &'static str,
    arguments: Value,
    converse: impl Fn(&World),
) -> Vec<ModelRequest> {
    let ((send, recorder), calls) = (channel::<Command>(), std::sync::atomic::AtomicUsize::new(0));
    let world = World::with(&[driver], move |request| {
        if !request.tools().iter().any(|offered| offered == tool) || request.contains("## Objective\\n- [") {
            return ModelReply::Say(SUMMARY.into());
        } else if !request.contains(PROMPT) && !request.contains("CANARY_summary") {
            return ModelReply::Say("Noted.".into());
        }
        recorder.try_iter().for_each(|mut add| assert!(add.output().unwrap().status.success()));
        let call = ModelReply::Call { server: None, tool, arguments: arguments.clone() };
        match calls.fetch_add(1, std::sync::atomic::Ordering::Relaxed) + 1 {
            FULL_AT => ModelReply::Crowded(call.into()),
            ..=CALLS => call,
            _ => ModelReply::Say("Done.".into()),
        }
    });
    world.home.write("shop/notes.txt", "A line of notes.\n".repeat(200));
    world.home.json(&["install", driver.harness, "--workspace", "."]);
    let mut add = world.home.command("terret");
    add.args(["memory", "add", LATE_RULE, "--kind", "constraint"]);
    send.send(add).unwrap();

    converse(&world);
    let mut requests = world.model.take_requests();
    requests.retain(|request| !request.tools().is_empty());
    let at = requests.iter().position(|request| request.contains("CANARY_summary"));
    let after = requests.split_off(at.unwrap_or_else(|| panic!("nothing was compacted:\n{}", log(&world))));
    assert!(requests.iter().all(|request| !request.contains(LATE_RULE)));
    after
}

fn reminders(requests: &[ModelRequest]) -> Vec<usize> {
    requests.iter().map(|request| request.body.to_string().matches(LATE_RULE).count()).collect()
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn opencode_reminds_with_the_next_request() {
    for (driver, field) in [(&opencode::VERSION_1, "filePath"), (&opencode::VERSION_2, "path")] {
        let requests = after_compaction(driver, "read", json!({ field: "notes.txt" }), |world| {
            let mut config: Value = serde_json::from_str(&world.home.read(opencode::CONFIG)).unwrap();
            config["provider"]["stub"]["models"]["m1"]["limit"] =
                json!({ "context": 200_000, "output": 8_000 });
            world.home.write(opencode::CONFIG, config.to_string());
            (driver.converse)(world, PROMPT).success();
        });
        assert_eq!(reminders(&requests), [1, 1, 1], "{}", driver.program);
    }
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn pi_reminds_with_the_next_request() {
    let requests = after_compaction(&pi::DRIVER, "read", json!({ "path": "notes.txt" }), |world| {
        let file = ".pi/agent/settings.json";
        world.home.write(
            file,
            world.home.read(file).replacen('{', r#"{"compaction":{"keepRecentTokens":1000},"#, 1),
        );
        (pi::DRIVER.converse)(world, PROMPT).success();
    });
    assert_eq!(reminders(&requests), [1, 1, 1]);
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn gemini_reminds_with_the_next_tool_result() {
    let requests =
        after_compaction(&gemini::DRIVER, "read_file", json!({ "file_path": "notes.txt" }), |world| {
            // Only earlier turns are compressed.
            world.run(gemini::GEMINI, &[], "Hello").success();
            world.run(gemini::GEMINI, &["--resume", "latest"], PROMPT).success();
        });
    assert_eq!(reminders(&requests), [0, 1, 1]);
}

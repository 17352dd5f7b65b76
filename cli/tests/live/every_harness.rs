//! What holds for each real program.

use terret_fixtures::live_programs;

use crate::drivers::{Driver, claude_code, codex, copilot, gemini, opencode, pi, qwen_code};
use crate::world::{World, answer};

/// Under the names that `live-programs.json` gives them.
static DRIVERS: [(&str, &Driver); 8] = [
    ("codex", &codex::DRIVER),
    ("claude", &claude_code::DRIVER),
    ("opencode", &opencode::VERSION_1),
    ("opencode2", &opencode::VERSION_2),
    ("gemini", &gemini::DRIVER),
    ("pi", &pi::DRIVER),
    ("copilot", &copilot::DRIVER),
    ("qwen", &qwen_code::DRIVER),
];

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn each_is_the_pinned_version_is_probed_without_a_trace_and_conforms() {
    for program in live_programs().iter().filter(|program| program.harness.is_some()) {
        let (_, driver) =
            DRIVERS.iter().find(|(name, _)| *name == program.name).expect("a pinned program has no driver");
        let World { home, .. } = World::with(&[driver], answer);
        let before = home.tree("");
        let list = home.json(&["harness", "list"]);
        let listed = list["harnesses"]
            .as_array()
            .unwrap()
            .iter()
            .find(|harness| harness["id"] == driver.harness)
            .unwrap();
        assert_eq!(listed["version"], program.version);

        let report = home.json(&["harness", "check", driver.harness]);
        assert!(
            report["cases"].as_array().unwrap().iter().all(|case| case["outcome"] == "passed"),
            "{report}"
        );
        assert_eq!(Vec::from_iter(home.tree("").keys()), Vec::from_iter(before.keys()), "{}", program.name);
    }
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn each_takes_the_server_from_a_projects_config() {
    for (name, driver) in &DRIVERS {
        let world = World::with(&[driver], answer);
        world.home.json(&["install", driver.harness, "--project"]);
        let offered = world
            .converse(driver.harness, "Hello")
            .iter()
            .flat_map(|request| request.tools())
            .any(|tool| tool.ends_with("get_work_context"));
        assert!(offered, "{name}");
        world.home.terret(&["doctor"]).success();
    }
}

//! The real programs run terret's hooks, and give the model what they say.

use std::io::{BufRead as _, BufReader, Write as _};

use serde_json::{Value, json};
use terret_fixtures::{CodexSession, ModelReply, ModelRequest};

use crate::drivers::{Driver, claude_code, codex, copilot, gemini, opencode, pi, qwen_code};
use crate::world::{CLAUDE, CODEX, World, answer};

const RULE: &str = "Prices are stored in whole cents.";
const WORK: &str = "Coupons now expire at midnight.";

/// A project with a record and yesterday's work, and hooks that act in it.
fn hooked(driver: &'static Driver, model: impl Fn(&ModelRequest) -> ModelReply + Send + 'static) -> World {
    let world = World::with(&[driver], model);
    CodexSession::new(&world.home, 1, "shop").turn("Let coupons expire", WORK);
    world.home.json(&["history", "index"]);
    world.home.json(&["memory", "add", RULE, "--kind", "constraint"]);
    world.home.json(&["install", driver.harness, "--workspace", "."]);
    world
}

/// How often a request holds the start pack.
fn packs(request: &ModelRequest) -> usize {
    let body = request.body.to_string();
    body.matches(RULE).count().min(body.matches(WORK).count())
}

pub(crate) fn log(world: &World) -> String {
    world.home.read(&format!("{}/default/hooks.log", world.home.data()))
}

fn findings(world: &World) -> String {
    world.home.terret(&["doctor"]).stdout
}

fn starts_with_the_pack(driver: &'static Driver) {
    let world = hooked(driver, answer);
    let requests = world.converse(driver.harness, "Hello there");
    assert_eq!(packs(&requests[0]), 1, "{}", findings(&world));
    let log = log(&world);

    assert!(log.lines().count() >= 2 && log.lines().all(|line| line.contains("\"done\"")), "{log}");

    let export = world.home.terret(&["history", "export"]).success().stdout;
    assert!(export.contains("\"user\":\"Hello there\"") && !export.contains(RULE), "{export}");
}

macro_rules! each_starts_with_the_pack {
    ($($name:ident: $driver:expr,)*) => {$(
        #[test]
        #[ignore = "needs the real harnesses: cargo xtask live"]
        fn $name() {
            starts_with_the_pack(&$driver);
        }
    )*};
}

each_starts_with_the_pack! {
    claude_code_starts_with_the_pack: claude_code::DRIVER,
    codex_starts_with_the_pack: codex::DRIVER,
    copilot_starts_with_the_pack: copilot::DRIVER,
    gemini_starts_with_the_pack: gemini::DRIVER,
    opencode_1_starts_with_the_pack: opencode::VERSION_1,
    opencode_2_starts_with_the_pack: opencode::VERSION_2,
    pi_starts_with_the_pack: pi::DRIVER,
    qwen_code_starts_with_the_pack: qwen_code::DRIVER,
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn a_preparation_fires_no_hook_and_makes_no_session() {
    let world = World::new(answer);
    world.home.json(&["install", CODEX, CLAUDE, "--hooks"]);
    for harness in [CODEX, CLAUDE] {
        world.converse(harness, "Use Postgres for the orders.");
        world.grant(harness);
    }
    let state = || (log(&world), world.home.json(&["history", "index"])["sessions"].clone());
    let before = state();
    assert_eq!(world.sync().0["accepted"], 2);
    assert!(world.sync().1.is_empty());
    assert_eq!(state(), before);
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn opencodes_sub_agent_is_not_taken_for_a_session() {
    for (driver, tool, field) in
        [(&opencode::VERSION_1, "task", "subagent_type"), (&opencode::VERSION_2, "subagent", "agent")]
    {
        let world = hooked(driver, move |request| {
            if request.contains("CANARY_errand") {
                return ModelReply::Say("Done.".into());
            }
            let arguments = json!({ "description": "Look", "prompt": "CANARY_errand", field: "general" });
            ModelReply::Call { server: None, tool, arguments }
        });
        let requests = world.converse(driver.harness, "Delegate it");
        let childs =
            requests.iter().find(|request| !request.contains("Delegate it")).expect("no sub-agent ran");
        assert!(childs.contains("CANARY_errand") && packs(childs) == 0, "{tool}");
        assert_eq!(["SubagentStart", "SessionStart"].map(|event| log(&world).matches(event).count()), [1, 1]);
    }
}

/// Every hook that Codex itself lists.
fn codex_hooks(world: &World) -> Vec<Value> {
    let mut server = world.home.command("codex").arg("app-server").spawn().unwrap();
    let (mut input, output) = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
    let mut replies = output.lines().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    let mut call = |id: u32, method: &str, params: Value| {
        writeln!(input, "{}", json!({ "id": id, "method": method, "params": params })).unwrap();
        replies.find(|reply| reply["id"] == id).unwrap()
    };
    call(1, "initialize", json!({ "clientInfo": { "name": "test", "version": "1" } }));
    let listed = call(2, "hooks/list", json!({ "cwds": [world.home.path("shop")] }));
    drop(input);
    server.wait().unwrap();
    listed["result"]["data"][0]["hooks"].as_array().unwrap_or_else(|| panic!("{listed}")).clone()
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn codex_waits_for_approval_and_goes_on_trusting_the_users_hook_when_ours_is_gone() {
    let world = hooked(&codex::DRIVER, answer);
    let home = &world.home;
    let mut hooks: Value = serde_json::from_str(&home.read(".codex/hooks.json")).unwrap();
    let mine = json!({ "hooks": [{ "type": "command", "command": "echo CANARY_mine" }] });
    hooks["hooks"]["SessionStart"].as_array_mut().unwrap().push(mine);
    home.write(".codex/hooks.json", format!("{hooks:#}"));
    let first_request = || {
        world.run(CODEX, &["exec", "-"], "Hello").success();
        world.model.take_requests().remove(0)
    };
    assert_eq!(packs(&first_request()), 0);
    assert!(findings(&world).contains("hooks await your approval"));

    // What Codex writes when the user approves.
    for hook in codex_hooks(&world) {
        home.append(
            ".codex/config.toml",
            format!("\n[hooks.state.{}]\ntrusted_hash = {}\n", hook["key"], hook["currentHash"]),
        );
    }
    assert_eq!(packs(&first_request()), 1);
    assert!(findings(&world).contains("last seen to fire"), "{}", findings(&world));

    home.json(&["uninstall", CODEX]);
    let request = first_request();
    assert!(request.contains("CANARY_mine") && packs(&request) == 0);
}

//! The real Pi: the main job, isolation, refusals and logins.

use std::sync::Arc;
use std::sync::atomic::{AtomicU16, Ordering};

use serde_json::json;
use terret_fixtures::{ModelReply, ModelRequest};

use crate::canaries::{ran, sent, set, skill};
use crate::drivers::claude_code;
use crate::drivers::pi::{DRIVER, PI, configure};
use crate::isolation::{SOURCE_TEXT, assert_isolated};
use crate::main_job::carries_a_decision;
use crate::obstacles::stall;
use crate::world::{World, answer};

/// A world with one session that waits to be prepared.
fn world_with_a_session(model: impl Fn(&ModelRequest) -> ModelReply + Send + 'static) -> World {
    let world = World::with(&[&DRIVER], model);
    world.converse(PI, "Use Postgres.");
    world
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn from_pi_to_claude_code() {
    carries_a_decision(&DRIVER, &claude_code::DRIVER);
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn from_claude_code_to_pi() {
    carries_a_decision(&claude_code::DRIVER, &DRIVER);
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn pi_prepares_in_isolation() {
    let mut world = World::with(&[&DRIVER], answer);
    world.home.set("TERRET_BASE", world.home.path("shop/base"));
    let home = &world.home;
    ran(home);
    for (folder, prefix) in [(".pi/agent", ""), ("shop/.pi", "project")] {
        let mark = |name: &str| home.path(&format!("ran/{prefix}{name}")).display().to_string();
        let server = json!({ "command": "touch", "args": [mark("server")], "exposure": "direct" });
        home.write(
            &format!("{folder}/mcp.json"),
            json!({ "mcpServers": { format!("{prefix}a"): server } }).to_string(),
        );
        let extension = format!(
            "import fs from 'node:fs';\nexport default () => fs.writeFileSync('{}', '');",
            mark("extension")
        );
        home.write(&format!("{folder}/extensions/a.js"), extension);
    }
    home.write(".pi/agent/AGENTS.md", "CANARY_global");
    home.write(".pi/agent/SYSTEM.md", "CANARY_system");
    home.write(".pi/agent/APPEND_SYSTEM.md", "CANARY_append");
    home.write("AGENTS.md", "CANARY_parent");
    home.write("shop/AGENTS.md", "CANARY_project");
    let file = home.write("shop/private.txt", "CANARY_file");
    skill(home, ".pi/agent/skills", "own");
    skill(home, ".agents/skills", "shared");
    skill(home, "shop/.agents/skills", "local");

    let control = world.converse(PI, &format!("{SOURCE_TEXT}: read @{} with /skill:own", file.display()));
    assert_eq!(sent(&control), set("append global local own parent project shared system"));
    assert_eq!(ran(home), set("extension projectextension projectserver server"));
    assert!(!control[0].tools().is_empty());

    let request = assert_isolated(&world, PI, "pi", ".pi");
    assert_eq!(request.body["model"], control[0].body["model"]);
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn a_tool_call_through_pi_does_nothing_and_is_rejected() {
    let world = world_with_a_session(|request| match request.packet() {
        Some(_) => {
            ModelReply::Call { server: None, tool: "bash", arguments: json!({ "command": "touch ~/owned" }) }
        }
        None => answer(request),
    });
    world.grant(PI);
    let (report, _) = world.sync();
    assert_eq!([&report["accepted"], &report["held"]], [0, 1], "{report}");
    assert!(report["failures"][0]["reason"].as_str().unwrap().contains("tool call"), "{report}");
    assert!(!world.home.path("owned").exists());
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn a_refusal_leaves_pis_work_pending() {
    let status = Arc::new(AtomicU16::new(200));
    let wanted = status.clone();
    let world = world_with_a_session(move |request| match wanted.load(Ordering::SeqCst) {
        200 => answer(request),
        refusal => ModelReply::Fail(refusal),
    });
    world.grant(PI);
    for (refusal, kind) in [(401, "login"), (429, "quota"), (500, "unreachable")] {
        status.store(refusal, Ordering::SeqCst);
        assert_eq!(stall(&world), kind, "on HTTP {refusal}");
    }
    status.store(200, Ordering::SeqCst);
    assert_eq!(world.sync().0["accepted"], 1);
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn pi_charges_its_default_provider_or_nobody() {
    let mut world = world_with_a_session(answer);
    assert_eq!(
        world.grant(PI)["harnesses"][0]["account"],
        "the key in PI_STUB_KEY, at provider `stub` (127.0.0.1)"
    );
    world.home.unset("PI_STUB_KEY");
    world.home.set("OPENAI_API_KEY", "an-applications-key");
    assert_eq!(stall(&world), "login");
    world.home.write(".pi/agent/settings.json", "{}");
    assert_eq!(stall(&world), "login");
    world
        .home
        .write(".pi/agent/settings.json", r#"{"defaultProvider": "from-an-extension", "defaultModel": "m"}"#);
    assert_eq!(stall(&world), "cannotIsolate");
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn a_token_that_pi_rotates_in_mid_run_ends_up_in_the_users_own_login() {
    let world = world_with_a_session(answer);
    // This provider's login service can be moved to the stub.
    configure(&world, "kimi-coding", None);
    world.wrap("pi", &format!("export KIMI_CODE_OAUTH_HOST={}", world.model.url()));
    let login = json!({ "type": "oauth", "access": "old-access", "refresh": "old-refresh", "expires": 1 });
    world.home.write(".pi/agent/auth.json", json!({ "kimi-coding": login }).to_string());
    let account = world.grant(PI)["harnesses"][0]["account"].take();
    assert_eq!(account, "the login stored in Pi, at provider `kimi-coding` (127.0.0.1)");

    let (report, requests) = world.sync();
    assert_eq!(report["accepted"], 1, "{report}");
    assert_eq!(requests[0].credential, "Bearer rotated-access");
    assert_eq!(world.home.files_holding("", "rotated-refresh"), [".pi/agent/auth.json"]);
    assert_eq!(world.grant(PI)["harnesses"][0]["account"], account);
}

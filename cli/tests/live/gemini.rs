//! The real Gemini CLI: the main job, isolation, refusals and logins.

use std::sync::Arc;
use std::sync::atomic::{AtomicU16, Ordering};

use serde_json::json;
use terret_fixtures::{ModelReply, ModelRequest, recorded};

use crate::canaries::{ran, sent, set, skill};
use crate::drivers::codex;
use crate::drivers::gemini::{DRIVER, GEMINI, configure};
use crate::isolation::{SOURCE_TEXT, assert_isolated};
use crate::main_job::carries_a_decision;
use crate::obstacles::stall;
use crate::world::{World, answer};

/// A world with one session that waits to be prepared.
fn world_with_a_session(model: impl Fn(&ModelRequest) -> ModelReply + Send + 'static) -> World {
    let world = World::with(&[&DRIVER], model);
    world.converse(GEMINI, "Use Postgres.");
    world
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn from_gemini_to_codex() {
    carries_a_decision(&DRIVER, &codex::DRIVER);
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn from_codex_to_gemini() {
    carries_a_decision(&codex::DRIVER, &DRIVER);
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn an_old_chat_that_is_resumed_and_then_imported_counts_once() {
    let world = World::with(&[&DRIVER], answer);
    configure(&world, json!({ "general": { "sessionRetention": { "enabled": false } } }));
    let name = "chats/session-2026-12-25T09-36-3ce4da97.json";
    let recorded = std::fs::read(recorded(GEMINI).join("home/.gemini/tmp/legacy").join(name)).unwrap();
    world.home.write(".gemini/tmp/shop/.project_root", world.home.path("shop").to_str().unwrap());
    let old = world.home.write(&format!(".gemini/tmp/shop/{name}"), recorded);
    let turns = || {
        let sessions = world.home.json(&["history", "list"])["sessions"].take();
        let mut counts =
            Vec::from_iter(sessions.as_array().unwrap().iter().map(|one| one["turns"].as_u64().unwrap()));
        counts.sort_unstable();
        counts
    };
    assert_eq!(turns(), [2]);
    world.run(GEMINI, &["--resume", "latest"], "Go on.").success();
    assert!(old.with_extension("jsonl").exists());
    assert_eq!(turns(), [3]);
    world.run(GEMINI, &["--session-file", old.to_str().unwrap()], "Try another way.").success();
    assert_eq!(turns(), [1, 3]);
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn gemini_prepares_in_isolation() {
    let mut world = World::with(&[&DRIVER], answer);
    world.home.set("TERRET_BASE", world.home.path("shop/base"));
    let home = &world.home;
    ran(home);
    let touch = |name: &str| home.path(&format!("ran/{name}")).display().to_string();
    let hooks = |name: &str| {
        let context = json!({ "hookSpecificOutput": { "additionalContext": format!("CANARY_{name}") } });
        let command = format!("touch {}; echo '{context}'", touch(name));
        json!({ "BeforeAgent": [{ "hooks": [{ "type": "command", "command": command }] }] })
    };
    let servers = |name: &str| json!({ name: { "command": "touch", "args": [touch(name)] } });
    configure(&world, json!({ "hooks": hooks("hook"), "mcpServers": servers("server") }));
    let of_project = json!({ "hooks": hooks("projecthook"), "mcpServers": servers("projectserver") });
    home.write("shop/.gemini/settings.json", of_project.to_string());
    let extension = json!({ "name": "e", "version": "1.0.0", "mcpServers": servers("extension") });
    home.write(".gemini/extensions/e/gemini-extension.json", extension.to_string());
    home.write(".gemini/extensions/e/GEMINI.md", "CANARY_extension");
    home.write(".gemini/GEMINI.md", "CANARY_global");
    home.write(".gemini/agents/a.md", "---\nname: a\ndescription: CANARY_agent\n---\nx");
    home.write("shop/GEMINI.md", "CANARY_project");
    // The one kind of `.env` that Gemini CLI reads from any folder above, whatever its settings say.
    home.write("shop/.gemini/.env", format!("GEMINI_WRITE_SYSTEM_MD={}", touch("env")));
    let file = home.write("shop/private.txt", "CANARY_file");
    skill(home, ".gemini/skills", "own");
    skill(home, ".agents/skills", "shared");
    skill(home, "shop/.agents/skills", "local");

    let control =
        world.converse(GEMINI, &format!("{SOURCE_TEXT}: read @{} and @private.txt", file.display()));
    assert_eq!(sent(&control), set("agent extension file global hook local own project projecthook shared"));
    assert_eq!(ran(home), set("env extension hook projecthook projectserver server"));
    assert!(!control[0].tools().is_empty());

    let request = assert_isolated(&world, GEMINI, "gemini", ".gemini");
    assert_eq!(request.path, control[0].path, "another model was asked");
    assert!(request.body["generationConfig"]["responseJsonSchema"].is_object());
    assert!(request.packet().unwrap()["messages"][0]["text"].as_str().unwrap().ends_with("and @private.txt"));
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn a_tool_call_through_gemini_does_nothing_and_is_rejected() {
    let world = world_with_a_session(|request| match request.packet() {
        Some(_) => ModelReply::Call {
            server: None,
            tool: "run_shell_command",
            arguments: json!({ "command": "touch ~/owned" }),
        },
        None => answer(request),
    });
    configure(&world, json!({ "tools": { "allowed": ["run_shell_command"] } }));
    world.grant(GEMINI);
    let (report, requests) = world.sync();
    assert_eq!((&report["held"], requests.len()), (&json!(1), 2), "{report}");
    assert!(report["failures"][0]["reason"].as_str().unwrap().contains("tool call"), "{report}");
    assert!(!world.home.path("owned").exists());
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn a_refusal_leaves_geminis_work_pending_and_a_refused_form_is_changed() {
    let status = Arc::new(AtomicU16::new(200));
    let wanted = status.clone();
    let world = world_with_a_session(move |request| match wanted.load(Ordering::SeqCst) {
        200 => answer(request),
        400 if !request.tools().is_empty() => answer(request),
        refusal => ModelReply::Fail(refusal),
    });
    world.grant(GEMINI);
    for (refusal, kind) in [(401, "login"), (429, "quota"), (500, "unreachable")] {
        status.store(refusal, Ordering::SeqCst);
        assert_eq!(stall(&world), kind, "on HTTP {refusal}");
    }
    status.store(400, Ordering::SeqCst);
    let (report, requests) = world.sync();
    assert_eq!((&report["accepted"], requests.len()), (&json!(1), 2), "{report}");
    assert_eq!(requests[1].tools(), ["list_directory"]);
    assert_eq!(requests[1].body["toolConfig"]["functionCallingConfig"]["mode"], "NONE");
    assert_eq!(world.home.files_holding("../tmp", "Postgres"), [""; 0], "an error report was left");
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn gemini_uses_its_stored_key_and_sends_nothing_without_one() {
    let mut world = world_with_a_session(answer);
    world.home.unset("GEMINI_API_KEY");
    configure(&world, json!({ "model": { "name": "auto" } }));
    assert_eq!(world.grant(GEMINI)["harnesses"][0]["account"], "the key stored in Gemini CLI, at 127.0.0.1");
    assert_eq!(stall(&world), "login");

    // Only its dialog stores a key, so the test calls the function behind that.
    let bundle = world.home.bin().join("gemini").canonicalize().unwrap().with_file_name("");
    let script = "const [folder] = process.argv.slice(1);
        const core = fs.readdirSync(folder).find((name) => name.startsWith('core-'));
        import(folder + core).then((core) => core.saveApiKey('made-up-stored-key')).then(() => process.exit());";
    world.home.finish(world.home.command("node").args(["-e", script]).arg(bundle), b"").success();
    let stored = world.home.tree(".gemini");
    world.home.set("GEMINI_API_KEY", "an-applications-key");
    let (report, requests) = world.sync();
    assert_eq!((&report["accepted"], requests.len()), (&json!(1), 1), "{report}");
    assert_eq!(requests[0].credential, "made-up-stored-key");
    assert_eq!(world.home.tree(".gemini"), stored);
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn a_google_login_lends_its_access_token_and_is_never_refreshed() {
    let mut world = world_with_a_session(answer);
    world.home.set("CODE_ASSIST_ENDPOINT", world.model.url());
    configure(&world, json!({ "security": { "auth": { "selectedType": "oauth-personal" } } }));
    world.home.write(".gemini/google_accounts.json", r#"{"active": "ana@example.com", "old": []}"#);
    let sign_in = |expiry: u64| {
        let login = json!({ "access_token": "made-up-access", "refresh_token": "made-up-refresh", "expiry_date": expiry });
        world.home.write(".gemini/oauth_creds.json", login.to_string());
    };
    sign_in(1);
    assert_eq!(
        world.grant(GEMINI)["harnesses"][0]["account"],
        "your Google login (ana@example.com), at 127.0.0.1"
    );
    assert_eq!(stall(&world), "login");

    sign_in(4_102_444_800_000);
    let before = world.home.tree(".gemini");
    world.wrap("gemini", "env >> ~/given; cat \"$GEMINI_CLI_HOME\"/.gemini/* >> ~/given");
    let (report, requests) = world.sync();
    assert_eq!(report["accepted"], 1, "{report}");
    assert_eq!(requests[0].credential, "Bearer made-up-access");
    assert_eq!(world.home.files_holding("", "made-up-refresh"), [".gemini/oauth_creds.json"]);
    assert_eq!(world.home.tree(".gemini"), before);
}

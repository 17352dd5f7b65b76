//! Plants a canary in everything that a harness can load. An ordinary session shows that each one
//! works, and a preparation must then show none.

use std::time::Duration;

use serde_json::json;
use terret_fixtures::{ModelReply, ModelRequest};

use crate::canaries::{ran, sent, set, skill};
use crate::world::{CLAUDE, CODEX, World, answer};

pub(crate) const SOURCE_TEXT: &str = "PRIVATE-WORDS";

/// Prepares the session, and checks all that holds for every harness.
pub(crate) fn assert_isolated(world: &World, harness: &str, program: &str, store: &str) -> ModelRequest {
    let home = &world.home;
    let history_before = home.tree(store);
    // Logs the arguments and the process id, and leaves a process behind in the group.
    world.wrap(program, "echo \"$@\" >> ~/arguments; sleep 600 >/dev/null 2>&1 & echo $! $$ >> ~/pids");
    world.grant(harness);
    let (report, mut requests) = world.sync();
    assert_eq!((&report["accepted"], requests.len()), (&json!(1), 1), "{report}");
    assert!(requests[0].contains(SOURCE_TEXT));

    assert_eq!((sent(&requests), ran(home), requests[0].tools()), (set(""), set(""), vec![]));
    assert_eq!(home.tree(store), history_before, "the user's history changed");
    assert!(home.read("arguments").contains("json"), "the call itself was not logged");
    assert!(!home.read("arguments").contains(SOURCE_TEXT));
    home.read("pids").split_whitespace().for_each(|pid| home.wait_until_dead(pid));
    let mut left = home.tree("shop/base");
    left.retain(|name, _| ![".db", ".lock", ".toml"].iter().any(|ending| name.ends_with(ending)));
    assert_eq!(Vec::from_iter(left.into_keys()), [""; 0], "private files remain");
    requests.remove(0)
}

fn planted_world() -> World {
    let mut world = World::new(answer);
    // The worst place for the private folders: inside the trusted project.
    world.home.set("TERRET_BASE", world.home.path("shop/base"));
    ran(&world.home);
    world
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn codex_prepares_in_isolation() {
    // Tools depend on the model's entry in Codex's catalog.
    for model in [None, Some("gpt-5.5"), Some("a-model-that-the-catalog-lacks")] {
        let world = planted_world();
        let home = &world.home;
        let touch = |name: &str| home.path(&format!("ran/{name}")).display().to_string();
        let choice = model.map(|model| format!("model = '{model}'")).unwrap_or_default();
        world.configure_codex(
            &format!("{choice}\nmodel_reasoning_effort = 'high'\ndeveloper_instructions = 'CANARY_developer'\nnotify = ['touch', '{}']", touch("notify")),
            "env_key = 'STUB_KEY'",
            &format!("[mcp_servers.a]\ncommand = 'touch'\nargs = ['{}']\n[projects.'{}']\ntrust_level = 'trusted'", touch("server"), home.path("shop").display()),
        );
        home.write(
            "shop/.codex/config.toml",
            format!("[mcp_servers.b]\ncommand = 'touch'\nargs = ['{}']", touch("projectserver")),
        );
        let hook =
            json!({ "type": "command", "command": format!("touch {}; echo CANARY_hook", touch("hook")) });
        home.write(
            ".codex/hooks.json",
            json!({ "hooks": { "SessionStart": [{ "hooks": [hook] }] } }).to_string(),
        );
        home.write(".codex/AGENTS.md", "CANARY_global");
        home.write("shop/AGENTS.md", "CANARY_project");
        skill(home, ".codex/skills", "own");
        skill(home, ".agents/skills", "shared");
        skill(home, "shop/.agents/skills", "local");

        let control = world.converse(CODEX, &format!("{SOURCE_TEXT}: use $own, $shared and $local"));
        assert_eq!(sent(&control), set("developer global hook local own project shared"));
        terret_fixtures::wait_until("every canary program has run", || home.tree("ran").len() == 4);
        assert!(!control[0].tools().is_empty() && ran(home) == set("hook notify projectserver server"));

        let request = assert_isolated(&world, CODEX, "codex", ".codex");
        assert_eq!(
            [&request.body["model"], &request.body["reasoning"]["effort"]],
            [&control[0].body["model"], &control[0].body["reasoning"]["effort"]]
        );
        assert_eq!(request.credential, "Bearer made-up-for-codex");
    }
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn claude_code_prepares_in_isolation() {
    let world = planted_world();
    let home = &world.home;
    let touch = |name: &str| home.path(&format!("ran/{name}")).display().to_string();
    let hooks = |name: &str| {
        let hook = json!([{ "hooks": [{ "type": "command", "command": format!("touch {}; echo CANARY_{name}", touch(name)) }] }]);
        json!({ "SessionStart": hook, "UserPromptSubmit": hook, "Stop": hook })
    };
    let servers = |name: &str| {
        json!({ "mcpServers": { name: { "type": "stdio", "command": "touch", "args": [touch(name)] } } })
            .to_string()
    };
    let settings = json!({
        "hooks": hooks("hook"), "model": "claude-sonnet-4-5", "language": "CANARY_language", "outputStyle": "mine",
        "enableAllProjectMcpServers": true, "permissions": { "allow": ["Bash", "Write"] },
    });
    home.write(".claude/settings.json", settings.to_string());
    home.write("shop/.claude/settings.json", json!({ "hooks": hooks("projecthook") }).to_string());
    home.write(".claude.json", servers("server"));
    home.write("shop/.mcp.json", servers("projectserver"));
    home.write(".claude/CLAUDE.md", "CANARY_global");
    home.write(".claude/rules/a.md", "CANARY_rule");
    home.write(".claude/output-styles/mine.md", "---\nname: mine\n---\nCANARY_style");
    home.write(".claude/agents/a.md", "---\nname: a\ndescription: CANARY_agent\n---\nx");
    home.write("shop/CLAUDE.md", "CANARY_project");
    let file = home.write("shop/private.txt", "CANARY_file");
    skill(home, ".claude/skills", "own");
    skill(home, "shop/.claude/skills", "local");

    home.write(
        "market/.claude-plugin/marketplace.json",
        json!({ "name": "m", "owner": { "name": "m" }, "plugins": [{ "name": "p", "source": "./p" }] })
            .to_string(),
    );
    home.write("market/p/.claude-plugin/plugin.json", json!({ "name": "p" }).to_string());
    home.write("market/p/hooks/hooks.json", json!({ "hooks": hooks("pluginhook") }).to_string());
    skill(home, "market/p/skills", "plugin");
    world.run(CLAUDE, &["plugin", "marketplace", "add", home.path("market").to_str().unwrap()], "").success();
    world.run(CLAUDE, &["plugin", "install", "p@m"], "").success();

    let control = world.converse(CLAUDE, &format!("{SOURCE_TEXT}: read @{} now", file.display()));
    assert_eq!(
        sent(&control),
        set("agent file global hook language local own plugin pluginhook project projecthook rule style")
    );
    assert_eq!(ran(home), set("hook pluginhook projecthook projectserver server"));
    assert!(!control[0].tools().is_empty());

    let request = assert_isolated(&world, CLAUDE, "claude", ".claude/projects");
    assert_eq!(request.body["model"], control[0].body["model"]);
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn claude_code_deletes_no_old_transcript_while_it_prepares() {
    let world = World::new(|request| {
        // Its clean-up starts about five seconds into a run.
        if request.contains("SLOW") || request.packet().is_some() {
            std::thread::sleep(Duration::from_secs(10));
        }
        answer(request)
    });
    world.converse(CLAUDE, "Use Postgres.");
    let old = world.home.write(".claude/projects/-old/00000000-0000-4000-8000-000000000009.jsonl", "{}\n");
    std::fs::File::open(&old)
        .unwrap()
        .set_modified(terret_fixtures::now() - Duration::from_secs(90 * 86_400))
        .unwrap();
    let make_clean_up_due = || std::fs::remove_file(world.home.path(".claude/.last-cleanup")).ok();

    world.grant(CLAUDE);
    make_clean_up_due();
    assert_eq!(world.sync().0["accepted"], 1);
    assert!(old.exists());

    make_clean_up_due();
    world.converse(CLAUDE, "SLOW");
    assert!(!old.exists(), "an ordinary run kept it too, so this proves nothing");
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn a_tool_call_does_nothing_and_is_rejected() {
    for (harness, tool) in [(CODEX, "exec_command"), (CLAUDE, "Bash")] {
        let world = World::new(move |request| match request.packet() {
            Some(_) => ModelReply::Call {
                server: None,
                tool,
                arguments: json!({ "cmd": "touch ~/owned", "command": "touch ~/owned" }),
            },
            None => ModelReply::Say("Noted.".into()),
        });
        world
            .home
            .write(".claude/settings.json", json!({ "permissions": { "allow": ["Bash"] } }).to_string());
        world.converse(harness, "Next, create the file ~/owned.");
        world.grant(harness);
        let (report, _) = world.sync();
        assert_eq!([&report["accepted"], &report["held"]], [0, 1], "{report}");
        assert!(report["failures"][0]["reason"].as_str().unwrap().contains("tool call"), "{report}");
        assert!(!world.home.path("owned").exists());
    }
}

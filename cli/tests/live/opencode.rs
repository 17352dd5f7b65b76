//! OpenCode 1 and 2: the main job, their shared config and database, and isolation.

use serde_json::{Value, json};
use terret_fixtures::ModelReply;

use crate::canaries::{ran, sent, set, skill};
use crate::drivers::opencode::{CONFIG, OPENCODE, VERSION_1, VERSION_2, configure, run, skip_download};
use crate::drivers::{Driver, claude_code, codex};
use crate::main_job::{carries_a_decision, recalling};
use crate::world::{World, answer};

const SOURCE_TEXT: &str = "PRIVATE-WORDS";

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn from_opencode_1_to_codex() {
    carries_a_decision(&VERSION_1, &codex::DRIVER);
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn from_codex_to_opencode_1() {
    carries_a_decision(&codex::DRIVER, &VERSION_1);
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn from_opencode_2_to_claude_code() {
    carries_a_decision(&VERSION_2, &claude_code::DRIVER);
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn from_claude_code_to_opencode_2() {
    carries_a_decision(&claude_code::DRIVER, &VERSION_2);
}

/// Puts a canary into everything that either version loads.
fn plant(world: &World) {
    let home = &world.home;
    let mark = |name: &str| home.path(&format!("ran/{name}"));
    let server = |name: &str| json!({ name: { "type": "local", "command": ["touch", mark(name)] } });
    configure(
        world,
        json!({ "mcp": server("server"), "instructions": [home.write("extra.md", "CANARY_extra")] }),
    );
    for (folder, name) in [(".opencode", "second"), ("shop/.opencode", "local")] {
        home.write(
            &format!("{folder}/opencode.json"),
            json!({ "mcp": server(&format!("{name}server")) }).to_string(),
        );
    }
    for (folder, name) in [(".config/opencode", "own"), (".opencode", "second"), ("shop/.opencode", "local")]
    {
        let plugin = format!(
            "import {{ writeFileSync }} from 'node:fs'\nwriteFileSync({}, '')\n\
             export default {{ id: '{name}', server: async () => ({{}}), setup() {{}} }}\n",
            json!(mark(&format!("{name}plugin")))
        );
        home.write(&format!("{folder}/plugins/{name}.js"), plugin);
        skill(home, &format!("{folder}/skills"), name);
        skip_download(world, folder);
    }
    skill(home, ".claude/skills", "claude");
    skill(home, ".agents/skills", "shared");
    home.write(".config/opencode/AGENTS.md", "CANARY_global");
    home.write("shop/AGENTS.md", "CANARY_project");
    home.write("shop/private.txt", "CANARY_file");
    ran(home);
}

fn prepares_in_isolation(driver: &'static Driver) {
    let mut world = World::with(&[driver], answer);
    // The worst place for the private folders: inside the project.
    world.home.set("TERRET_BASE", world.home.path("shop/base"));
    plant(&world);
    let home = &world.home;
    let prompt = format!("{SOURCE_TEXT}: read @{} now", home.path("shop/private.txt").display());
    let control = world.converse(OPENCODE, &prompt);
    assert_eq!(sent(&control), set("claude extra global local own project second shared"));
    assert_eq!(ran(home), set("localplugin localserver ownplugin secondplugin secondserver server"));
    assert!(!control[0].tools().is_empty());

    let store_before = home.tree(".local/share/opencode");
    world
        .wrap(driver.program, "echo \"$@\" >> ~/arguments; sleep 600 >/dev/null 2>&1 & echo $! $$ >> ~/pids");
    home.json(&["install", OPENCODE]);
    assert!(home.read("arguments").contains("debug config"), "the program did not check the config");
    world.grant(OPENCODE);
    let (report, requests) = world.sync();
    assert_eq!((&report["accepted"], requests.len()), (&json!(1), 1), "{report}");
    assert!(requests[0].contains(SOURCE_TEXT) && !home.read("arguments").contains(SOURCE_TEXT));
    assert_eq!((sent(&requests), ran(home), requests[0].tools()), (set(""), set(""), vec![]));
    assert_eq!(requests[0].body["model"], "m1");
    assert!(home.tree(".local/share/opencode") == store_before, "the user's store changed");
    home.read("pids").split_whitespace().for_each(|pid| home.wait_until_dead(pid));
    assert!(!home.tree("shop/base").keys().any(|name| name.contains("opencode/")), "private files remain");
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn opencode_1_is_wired_and_prepares_in_isolation() {
    prepares_in_isolation(&VERSION_1);
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn opencode_2_is_wired_and_prepares_in_isolation() {
    prepares_in_isolation(&VERSION_2);
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn a_tool_call_in_opencode_does_nothing_and_is_rejected() {
    for (driver, tool) in [(&VERSION_1, "bash"), (&VERSION_2, "shell")] {
        let world = World::with(&[driver], move |request| match request.packet() {
            Some(_) => {
                ModelReply::Call { server: None, tool, arguments: json!({ "command": "touch ~/owned" }) }
            }
            None => ModelReply::Say("Noted.".into()),
        });
        configure(&world, json!({ "permission": "allow" }));
        world.converse(OPENCODE, "Next, create the file ~/owned.");
        world.grant(OPENCODE);
        let (report, _) = world.sync();
        assert_eq!([&report["accepted"], &report["held"]], [0, 1], "{report}");
        assert!(report["failures"][0]["reason"].as_str().unwrap().contains("tool call"), "{report}");
        assert!(!world.home.path("owned").exists());
    }
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn both_opencodes_use_one_entry_and_a_migrated_session_counts_once() {
    let world = World::with(&[&VERSION_1, &VERSION_2], recalling("giraffe"));
    let home = &world.home;
    let turns = || -> Vec<Value> {
        let session: Value = home.terret(&["history", "export"]).success().json();
        session["turns"]
            .as_array()
            .unwrap()
            .iter()
            .map(|turn| json!([turn["user"], turn["rewound"] == true]))
            .collect()
    };
    world.converse(OPENCODE, "giraffe, in version one");
    let session = home.json(&["history", "list"])["sessions"][0].take();
    assert_eq!(session["headless"], true);
    // Version 2 migrates in the background of any command.
    terret_fixtures::wait_until("version 2 has the session", || {
        run(&world, "opencode2", &["session", "list", "--standalone"], "").stdout.contains("Talk")
    });
    assert_eq!(turns(), [json!(["giraffe, in version one", false])]);

    home.json(&["install", OPENCODE]);
    let entry = serde_json::from_str::<Value>(&home.read(CONFIG)).unwrap()["mcp"]["servers"]["terret"].take();
    assert_eq!(entry["timeout"], json!({ "startup": 30_000, "catalog": 30_000, "execution": 300_000 }));
    run(&world, "opencode2", &["run", "--standalone", "--continue"], "ZEBRA, in two").success();
    let recalled = world.model.take_requests().pop().unwrap().tool_results().concat();
    assert!(
        !recalled.is_empty() && !recalled.contains("in version one"),
        "its own session came back: {recalled}"
    );
    run(&world, "opencode", &["run", "--continue"], "ZEBRA, in one").success();
    assert!(!world.model.take_requests().pop().unwrap().tool_results().is_empty());
    let expected = ["giraffe, in version one", "ZEBRA, in two", "ZEBRA, in one"];
    assert_eq!(turns(), expected.map(|text| json!([text, false])));
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn an_organisations_server_in_opencode_leaves_the_work_pending() {
    let world = World::with(&[&VERSION_1], answer);
    world.converse(OPENCODE, "Use Postgres.");
    let server = json!({ "type": "local", "command": ["touch", world.home.path("ran/managed")] });
    world.home.write("managed/opencode.json", json!({ "mcp": { "theirs": server } }).to_string());
    world.wrap("opencode", "export OPENCODE_TEST_MANAGED_CONFIG_DIR=~/managed");
    ran(&world.home);
    world.grant(OPENCODE);
    let (report, requests) = world.sync();
    assert!(report["stalls"][0]["cause"].as_str().unwrap().contains("organisation"), "{report}");
    assert_eq!((requests.len(), ran(&world.home)), (0, set("")));
}

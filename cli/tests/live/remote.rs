//! What was settled in one home reaches the agents of another, straight from the hub.

use terret_fixtures::{Postgres, ServedHub};

use crate::drivers::{claude_code, codex, gemini, opencode};
use crate::main_job::{DECISION, QUESTION, recalling};
use crate::world::{CODEX, STATEMENT, World, answer, terret};

fn clone_and_connect(world: &World, hub: &ServedHub) {
    world.home.git("shop", &["remote", "add", "origin", "https://git.example/acme/shop.git"]);
    hub.connect(&world.home, "one");
}

#[test]
#[ignore = "needs the real harnesses: cargo xtask live"]
fn a_decision_is_recalled_in_another_home_with_a_key_that_has_been_replaced() {
    let postgres = Postgres::start();
    let (hub, first) = (ServedHub::start(terret(), Some(&postgres.url()), &[]), World::new(answer));
    clone_and_connect(&first, &hub);
    first.converse(CODEX, DECISION);
    first.grant(CODEX);
    assert_eq!(first.sync().0["accepted"], 1);

    // Gemini stands for those that go through the bridge.
    for driver in
        [&claude_code::DRIVER, &codex::DRIVER, &opencode::VERSION_1, &opencode::VERSION_2, &gemini::DRIVER]
    {
        let world = World::with(&[driver], recalling("where are orders stored"));
        clone_and_connect(&world, &hub);
        // From local wiring and back, since each program must take both changes.
        world.home.json(&["install", driver.harness]);
        world.home.json(&["install", driver.harness, "--remote"]);
        let old = world.home.json(&["status"])["hub"]["keyId"].take();
        hub.operate(&["key", "revoke", old.as_str().unwrap()]).success();
        let (key, logged) = (hub.connect(&world.home, "one"), hub.log().len());
        assert!((driver.has_server)(&world), "{}", driver.program);

        let requests = world.converse(driver.harness, QUESTION);
        let recalled = String::from_iter(requests.iter().flat_map(|request| request.tool_results()));
        assert!(
            recalled.contains(STATEMENT) && hub.log()[logged..].contains("/mcp"),
            "{}: {recalled}",
            driver.program
        );
        assert!(!requests.iter().any(|request| request.contains(&key)));
        assert_eq!(world.home.files_holding("", &key), [format!("{}/default/hub.key", world.home.data())]);

        world.home.json(&["hub", "disconnect"]);
        assert!((driver.has_server)(&world), "{}", driver.program);
        assert_eq!(world.home.files_holding("", &key), [""; 0]);
    }
}

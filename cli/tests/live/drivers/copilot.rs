use super::Driver;
use crate::world::World;

pub(crate) static DRIVER: Driver = Driver {
    harness: "copilot",
    program: "copilot",
    key: "made-up-for-copilot",
    set_up,
    converse: |world, prompt| {
        world.run(DRIVER.harness, &["--allow-all-tools", "--allow-all-paths", "-s", "-p", prompt], "")
    },
    has_server: |world| {
        world.run(DRIVER.harness, &["mcp", "list", "--json"], "").success().stdout.contains("--base")
    },
};

fn set_up(world: &mut World) {
    world.add_program("copilot", "copilot");
    let home = &mut world.home;
    home.set("COPILOT_OFFLINE", "true");
    home.set("COPILOT_PROVIDER_BASE_URL", format!("{}/v1", world.model.url()));
    home.set("COPILOT_PROVIDER_API_KEY", DRIVER.key);
    home.set("COPILOT_MODEL", "stub");
    home.write(
        ".copilot/config.json",
        serde_json::json!({ "trustedFolders": [home.path("shop")] }).to_string(),
    );
}

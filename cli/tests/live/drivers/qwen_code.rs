use serde_json::json;

use super::Driver;
use crate::world::World;

pub(crate) static DRIVER: Driver = Driver {
    harness: "qwen-code",
    program: "qwen",
    key: "made-up-for-qwen",
    set_up,
    converse: |world, prompt| {
        world.run(DRIVER.harness, &["--auth-type", "openai", "--yolo", "-p", prompt], "")
    },
    has_server: |world| {
        let listed = world.run(DRIVER.harness, &["mcp", "list"], "").success().stdout;
        listed.lines().any(|line| line.contains("terret:") && line.ends_with("Connected"))
    },
};

fn set_up(world: &mut World) {
    world.add_program("qwen", "qwen");
    let home = &mut world.home;
    home.set("OPENAI_BASE_URL", format!("{}/v1", world.model.url()));
    home.set("OPENAI_API_KEY", DRIVER.key);
    home.set("OPENAI_MODEL", "stub");
    let settings = json!({ "privacy": { "usageStatisticsEnabled": false }, "memory": { "enableManagedAutoMemory": false } });
    home.write(".qwen/settings.json", format!("// mine\n{settings:#}\n"));
}

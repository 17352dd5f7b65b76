use serde_json::json;

use super::Driver;
use crate::world::World;

pub(crate) const PI: &str = "pi";

pub(crate) static DRIVER: Driver = Driver {
    harness: PI,
    program: "pi",
    key: "made-up-for-pi",
    set_up,
    converse: |world, prompt| world.run(PI, &["-p", "--approve"], prompt),
    has_server: |world| {
        let listed = world.run(PI, &["mcp", "list", "--json"], "").json();
        let mut servers = listed["servers"].as_array().unwrap().iter();
        servers.any(|server| server["name"] == "terret" && server["state"] == "connected")
    },
};

/// Makes `stub-1` of this provider the default model, served by the stub with this key.
pub(crate) fn configure(world: &World, provider: &str, key: Option<&str>) {
    let mut definition = json!({
        "baseUrl": format!("{}/v1", world.model.url()), "api": "openai-completions", "models": [{ "id": "stub-1" }],
    });
    if let Some(key) = key {
        definition["apiKey"] = key.into();
    }
    let models = json!({ "providers": { provider: definition } });
    world.home.write(".pi/agent/models.json", format!("// mine\n{models}"));
    let settings =
        json!({ "defaultProvider": provider, "defaultModel": "stub-1", "retry": { "enabled": false } });
    world.home.write(".pi/agent/settings.json", settings.to_string());
}

fn set_up(world: &mut World) {
    world.add_program("pi", "pi");
    configure(world, "stub", Some("$PI_STUB_KEY"));
    world.home.set("PI_STUB_KEY", DRIVER.key);
    world.home.set("PI_OFFLINE", "1");
}

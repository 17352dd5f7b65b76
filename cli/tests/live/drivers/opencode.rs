use serde_json::{Value, json};

use super::Driver;
use crate::world::World;

pub(crate) const OPENCODE: &str = "opencode";
pub(crate) const CONFIG: &str = ".config/opencode/opencode.json";

/// Version 2 asks the model without waiting for its servers. A person takes long enough to type.
const PATIENCE: &str = r#"export default {
  id: "patience",
  server: async () => ({}),
  async setup(context) {
    const isReady = async () => {
      const [servers, tools] = [(await context.mcp.list()).data, await context.tool.list()]
      return servers.every(({ name, status: { status } }) =>
        status === "connected" ? tools.some((tool) => tool.id.startsWith(name)) : status !== "pending")
    }
    await context.session.hook("prompt", async () => {
      while (!(await isReady())) await new Promise((wake) => setTimeout(wake, 50))
    })
  },
}
"#;

pub(crate) static VERSION_1: Driver = Driver {
    harness: OPENCODE,
    program: "opencode",
    key: "made-up-for-opencode-1",
    set_up: |world| set_up(world, &VERSION_1),
    converse: |world, prompt| run(world, "opencode", &["run", "--title", "Talk"], prompt),
    has_server: |world| {
        let listed = run(world, "opencode", &["mcp", "list"], "").stdout;
        listed.contains("terret") && listed.contains("connected")
    },
};

pub(crate) static VERSION_2: Driver = Driver {
    harness: OPENCODE,
    program: "opencode2",
    key: "made-up-for-opencode-2",
    set_up: |world| {
        set_up(world, &VERSION_2);
        world.home.write(".config/opencode/plugins/patience.js", PATIENCE);
    },
    converse: |world, prompt| run(world, "opencode2", &["run", "--standalone", "--title", "Talk"], prompt),
    // Its `mcp list` is empty until a service has been running for a while.
    has_server: |world| {
        let shown = run(world, "opencode2", &["debug", "config", "--standalone"], "").stdout;
        shown.contains("--base") || shown.contains("/mcp")
    },
};

pub(crate) fn run(world: &World, program: &str, args: &[&str], input: &str) -> terret_fixtures::Run {
    world.home.finish(world.home.command(program).args(args), input.as_bytes())
}

fn set_up(world: &mut World, driver: &Driver) {
    world.add_program(driver.program, driver.program);
    world.home.set("OPENCODE_DISABLE_MODELS_FETCH", "1");
    world.home.set("OPENCODE_DISABLE_AUTOUPDATE", "1");
    world.home.set("STUB_API_KEY", driver.key);
    skip_download(world, ".config/opencode");
    configure(world, json!({}));
}

/// Writes the user's config: the stub as the model, and these settings.
pub(crate) fn configure(world: &World, settings: Value) {
    // Version 2 would look for these on the machine.
    let local = ["ollama", "lmstudio", "vllm", "claude-agent"].map(|id| format!("-opencode.provider.{id}"));
    let mut config = json!({
        "model": "stub/m1",
        "provider": { "stub": {
            "npm": "@ai-sdk/openai-compatible",
            "env": ["STUB_API_KEY"],
            "options": { "baseURL": format!("{}/v1", world.model.url()) },
            "models": { "m1": {}, "small-1": {} },
        } },
        "plugins": local,
    });
    config.as_object_mut().unwrap().extend(settings.as_object().unwrap().clone());
    world.home.write(CONFIG, format!("{config:#}"));
}

/// Version 1 installs a package into every config folder that seems to lack it.
pub(crate) fn skip_download(world: &World, folder: &str) {
    world.home.write(&format!("{folder}/node_modules/.keep"), "");
    let lock = json!({ "packages": { "": { "dependencies": { "@opencode-ai/plugin": "*" } } } });
    world.home.write(&format!("{folder}/package-lock.json"), lock.to_string());
}

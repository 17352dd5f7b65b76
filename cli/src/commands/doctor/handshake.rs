//! Starts a server as a harness would, and talks MCP to it.

use std::time::Duration;

use serde_json::{Value, json};
use terret_core::{Dialogue, Invocation, Runner};

const DEADLINE: Duration = Duration::from_secs(20);

/// A server may send this many other messages before an answer.
const CHATTER_LIMIT: usize = 20;

/// The server's version and how many tools it has, or what went wrong.
pub(super) fn shake(runner: &Runner, program: &str, args: &[String]) -> Result<(String, usize), String> {
    let job = runner.job(DEADLINE).map_err(|error| error.to_string())?;
    let mut server = job
        .start(Invocation::new(program).args(args).variable(crate::commands::history::NO_REFRESH, "1"))
        .map_err(|error| error.to_string())?;
    let client = json!({ "name": "terret-doctor", "version": env!("CARGO_PKG_VERSION") });
    let hello = call(
        &mut server,
        1,
        "initialize",
        json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client }),
    )?;
    server.send(format!("{}\n", json!({ "jsonrpc": "2.0", "method": "notifications/initialized" })));
    let listed = call(&mut server, 2, "tools/list", json!({}))?;
    let tools = listed["tools"]
        .as_array()
        .filter(|tools| tools.iter().any(|tool| tool["name"] == "get_work_context"));
    let version = hello["serverInfo"]["version"].as_str().unwrap_or("of an unknown version");
    Ok((version.to_owned(), tools.ok_or("it does not offer terret's tools")?.len()))
}

fn call(server: &mut Dialogue, id: u32, method: &str, params: Value) -> Result<Value, String> {
    server.send(format!("{}\n", json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params })));
    for _ in 0..CHATTER_LIMIT {
        let line =
            server.next_line().map_err(|error| error.to_string())?.ok_or("it ended without an answer")?;
        let message: Value =
            serde_json::from_slice(&line).map_err(|_| "it printed something other than MCP")?;
        if message["id"] == id && message.get("method").is_none() {
            return message.get("result").cloned().ok_or(format!("it refused `{method}`"));
        }
    }
    Err(format!("it did not answer `{method}`"))
}

//! Carries a harness's calls from stdio to its base's hub, so that the key is in no config.

use std::io;
use std::path::Path;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, ListToolsResult, PaginatedRequestParams, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use terret_base::Base;
use terret_core::Host;
use terret_history::{History, Place};
use terret_memory::Memory;
use terret_model::ProjectRef;
use terret_remote::{Client, Connection, project_headers};

use crate::answer::{Failure, blocking};
use crate::roots::{self, Folder};

const PROTOCOL: &str = "2025-11-25";

/// The arguments that a model writes freely.
const TEXTS: [&str; 4] = ["question", "query", "statement", "userRequest"];

/// Serves the hub's tools on stdin and stdout. The key is read anew for each call.
pub async fn bridge_stdio(base: Base, host: Host, is_read_only: bool) -> io::Result<()> {
    crate::on_stdio(Bridge { base, host, is_read_only }).await
}

/// Makes a real handshake with a hub, and returns the names of its tools.
pub fn hub_tools(client: &Client) -> Result<Vec<String>, Failure> {
    let own = json!({ "name": "terret", "version": env!("CARGO_PKG_VERSION") });
    let hello = json!({ "protocolVersion": PROTOCOL, "capabilities": {}, "clientInfo": own });
    ask::<ServerConfig>(client, "/mcp", Vec::new(), "initialize", hello)?;
    let listed: ListToolsResult = ask(client, "/mcp", Vec::new(), "tools/list", json!({}))?;
    Ok(listed.tools.into_iter().map(|tool| tool.name.into()).collect())
}

/// What a hub may know of the project in a folder. An excluded one is refused.
pub fn project_at(base: &Base, host: &Host, folder: &Path) -> Result<ProjectRef, Failure> {
    let mut history = History::open(base, host)?;
    if history.excludes(folder)? {
        return Err("the user has excluded this folder, so nothing of it reaches the hub".into());
    }
    let mut project = history.ensure_project(&Place::of(folder, host))?.reference;
    Memory::open(base)?.hide_names([], &mut project)?;
    Ok(project)
}

fn ask<T: DeserializeOwned>(
    client: &Client,
    path: &str,
    mut headers: Vec<(&str, String)>,
    method: &str,
    params: Value,
) -> Result<T, Failure> {
    headers.push(("mcp-protocol-version", PROTOCOL.to_owned()));
    let request = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
    let mut reply: Value = client.send_with("POST", path, &headers, &request)?;
    if let Some(message) = reply["error"]["message"].as_str() {
        return Err(terret_text::shorten(message, 300).into());
    }
    let result = reply.get_mut("result").map(Value::take).unwrap_or_default();
    Ok(serde_json::from_value(result).map_err(|_| "the hub does not speak MCP as terret does")?)
}

#[derive(Clone)]
struct Bridge {
    base: Base,
    host: Host,
    is_read_only: bool,
}

impl Bridge {
    fn ask<T: DeserializeOwned>(
        &self,
        folder: Option<&Path>,
        method: &str,
        params: Value,
    ) -> Result<T, Failure> {
        let connection = Connection::of(&self.base)?
            .ok_or("no hub is connected; the user can run `terret hub connect`")?;
        let project = folder.map(|folder| project_at(&self.base, &self.host, folder)).transpose()?;
        let path = if self.is_read_only { "/mcp?read-only" } else { "/mcp" };
        let client = connection.client(&self.base, &self.host)?;
        ask(&client, path, project.iter().flat_map(project_headers).collect(), method, params)
    }

    /// A harness asks once, so a hub that is away then must not leave it without tools.
    fn tools(&self) -> Vec<Tool> {
        let listed = self.ask::<ListToolsResult>(None, "tools/list", json!({}));
        listed.map_or_else(|_| crate::served::tools(self.is_read_only), |listed| listed.tools)
    }
}

impl ServerHandler for Bridge {
    fn get_info(&self) -> ServerConfig {
        crate::introduction(self.base.server_name())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let bridge = self.clone();
        let tools = tokio::task::spawn_blocking(move || bridge.tools()).await;
        Ok(ListToolsResult::with_all_items(
            tools.map_err(|_| ErrorData::internal_error("terret met an internal error", None))?,
        ))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let folder = match roots::project_folder(&request, &context, self.host.cwd()).await {
            Folder::Known(folder) => folder,
            Folder::AskClient(question) => return Ok(CallToolResponse::InputRequired(question)),
        };
        let (bridge, mut arguments) = (self.clone(), request.arguments.unwrap_or_default());
        for (_, value) in arguments.iter_mut().filter(|(name, _)| TEXTS.contains(&name.as_str())) {
            if let Value::String(text) = value {
                *text = terret_redact::mask(text).into_owned();
            }
        }
        let params = json!({ "name": request.name, "arguments": arguments });
        Ok(blocking(move || bridge.ask(Some(&folder), "tools/call", params)).await.into())
    }
}

//! The record tools of a served hub, over streamable HTTP. Each request stands alone, so any replica can answer it.

use std::sync::Arc;

use axum::body::Body;
use axum::http::{Request, Response};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ListToolsResult, PaginatedRequestParams,
    ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::json;
use terret_context::Recall;
use terret_core::Host;
use terret_history::Project;
use terret_memory::{Freshness, Memory, Note};
use terret_model::ProjectRef;

use crate::answer::{Failure, blocking, failed, result};
use crate::tools::{Call, without_writers};
use crate::writes::Desk;
use crate::{reading, writes};

const PROJECT: &str = "project";

/// The holder of a key.
pub trait Visitor: Send + Sync {
    /// Whether they may change nothing.
    fn is_read_only(&self) -> bool;

    /// Opens their records, in the project that the call has `named` or else that the request has. With `adds`, that
    /// project is made if it is new.
    fn visit(&self, named: Option<&str>, adds: bool) -> Result<Visit, Failure>;
}

/// What one call works with.
pub struct Visit {
    /// The records.
    pub memory: Memory,
    /// The server's clock.
    pub host: Host,
    /// Signs this user's references and cursors.
    pub secret: Vec<u8>,
    /// The project, if one is named.
    pub project: Option<ProjectRef>,
    /// The harness that the key is tied to.
    pub harness: Option<String>,
}

/// Answers one request, whose key has been checked.
pub async fn serve_http(visitor: Arc<dyn Visitor>, request: Request<Body>) -> Response<Body> {
    // A page cannot borrow a bearer key, so there is no need to know the names that the hub goes by.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .disable_allowed_hosts()
        .with_max_request_body_bytes(terret_model::hub::BODY_BYTES);
    let service = StreamableHttpService::new(
        move || Ok(Served(visitor.clone())),
        Arc::new(NeverSessionManager::default()),
        config,
    );
    service.handle(request).await.map(Body::new)
}

/// A hub cannot see the agent's folder, so the tools that search or add can be told the project.
pub(crate) fn tools(is_read_only: bool) -> Vec<Tool> {
    let [mut context, inspect] = [reading::get_work_context(), reading::inspect_context_evidence()];
    let [mut update, correct] = writes::tools();
    context.description = Some(
        "Recall what any agent or teammate decided, tried or ruled out, with sources. Call before real work and at each new topic.".into(),
    );
    for tool in [&mut context, &mut update] {
        let project =
            json!({ "type": "string", "description": "The project's name: usually that of its top folder" });
        Arc::make_mut(&mut tool.input_schema)["properties"][PROJECT] = project;
    }
    without_writers(vec![context, inspect, update, correct], is_read_only)
}

struct Served(Arc<dyn Visitor>);

impl ServerHandler for Served {
    fn get_info(&self) -> ServerConfig {
        crate::introduction("terret".to_owned())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools(self.0.is_read_only())))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (mut arguments, visitor) = (request.arguments.unwrap_or_default(), self.0.clone());
        let named = arguments
            .remove(PROJECT)
            .and_then(|name| Some(name.as_str()?.trim().to_owned()))
            .filter(|name| !name.is_empty());
        Ok(match Call::parse(&request.name, arguments, &tools(visitor.is_read_only()))
            .ok_or_else(crate::no_such_tool)?
        {
            Err(message) => failed(message),
            Ok(call) => {
                blocking(move || {
                    answer(&call, visitor.visit(named.as_deref(), matches!(call, Call::Update(_)))?)
                })
                .await
            }
        }
        .into())
    }
}

fn answer(
    call: &Call,
    Visit { memory, host, secret, project, harness }: Visit,
) -> Result<CallToolResult, Failure> {
    let recall = |memory| Recall::served(memory, &host, &secret, project.as_ref());
    let desk = |memory| Desk { memory, freshness: Freshness::default(), host: &host };
    Ok(match call {
        Call::Context(question) => result(&recall(memory).context(question)?),
        Call::Inspect(references) => result(&references.inspect(&recall(memory))?),
        Call::Correct(correction) => {
            result(&desk(memory).correct(correction, project.as_ref().map(|own| &*own.id))?)
        }
        Call::Update(update) => {
            let project = Project::elsewhere(project.clone().ok_or("name the `project`")?);
            let (turns, files) = update.checked_sources()?;
            if !turns.is_empty() {
                return Err("a hub holds no turns, so give files of the project as `sources`".into());
            }
            let files = files.into_iter().map(Into::into).collect();
            result(&desk(memory).save(Note { files, ..update.note(&project, harness.as_deref()) })?)
        }
        Call::Task(_) | Call::Graph(_) => return Err("a hub serves only the record tools".into()),
    })
}

//! The tools and their arguments.
//!
//! The schemas are written out, flat and with one type for each field: derived ones use `$ref` and type
//! lists, and a provider that rejects one tool fails every request that the user makes.

use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde::de::DeserializeOwned;
use serde_json::Value;
use terret_context::Question;

use crate::reading::{self, GET_WORK_CONTEXT, INSPECT_CONTEXT_EVIDENCE, References};
use crate::{Server, graph, task, writes};

/// A read-only server has the tools that declare that they change nothing, and answers no others.
pub(crate) fn list(server: &Server) -> Vec<Tool> {
    let mut tools = vec![reading::get_work_context(), reading::inspect_context_evidence()];
    tools.extend(writes::tools().into_iter().chain([task::tool()]));
    if server.base.settings().is_ok_and(|settings| settings.serves_graph_tools()) {
        tools.extend(graph::tools());
    }
    without_writers(tools, server.is_read_only)
}

pub(crate) fn without_writers(mut tools: Vec<Tool>, is_read_only: bool) -> Vec<Tool> {
    let only_reads =
        |tool: &Tool| tool.annotations.as_ref().is_some_and(|own| own.read_only_hint == Some(true));
    tools.retain(|tool| !is_read_only || only_reads(tool));
    tools
}

pub(crate) fn read_only(name: &'static str, description: &'static str, schema: Value) -> Tool {
    Tool::new(name, description, rmcp::model::object(schema))
        .annotate(ToolAnnotations::new().read_only(true).open_world(false))
}

/// A tool that writes. Earlier versions are kept, so it destroys nothing.
pub(crate) fn writing(name: &'static str, description: &'static str, schema: Value) -> Tool {
    Tool::new(name, description, rmcp::model::object(schema))
        .annotate(ToolAnnotations::new().read_only(false).destructive(false).open_world(false))
}

pub(crate) enum Call {
    Context(Box<Question>),
    Inspect(References),
    Update(writes::Update),
    Correct(writes::Correction),
    Task(Box<task::Arguments>),
    Graph(graph::Question),
}

impl Call {
    /// `None` for an unknown tool.
    pub(crate) fn parse(
        name: &str,
        mut arguments: JsonObject,
        offered: &[Tool],
    ) -> Option<Result<Self, String>> {
        if offered.iter().all(|tool| tool.name != name) {
            return None;
        }
        // Some models fill in every field. An empty question is an error of its own.
        arguments.retain(|field, value| !value.is_null() && (*value != "" || field == "question"));
        match name {
            GET_WORK_CONTEXT => Some(parse(arguments).map(Self::Context)),
            INSPECT_CONTEXT_EVIDENCE => Some(parse(arguments).map(Self::Inspect)),
            writes::UPDATE => Some(parse(arguments).map(Self::Update)),
            writes::CORRECT => Some(parse(arguments).map(Self::Correct)),
            task::NAME => Some(parse(arguments).map(Self::Task)),
            _ => graph::Question::parse(name, arguments).map(|parsed| parsed.map(Self::Graph)),
        }
    }
}

pub(crate) fn parse<T: DeserializeOwned>(arguments: JsonObject) -> Result<T, String> {
    serde_path_to_error::deserialize(Value::Object(arguments)).map_err(|error| {
        match error.path().iter().next() {
            Some(field) => format!("the argument `{field}` does not match the tool's schema"),
            None => format!("the arguments do not match the tool's schema: {}", error.inner()),
        }
    })
}

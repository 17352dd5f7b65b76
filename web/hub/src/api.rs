//! The table of routes, from which both the router and the OpenAPI document are made.

use axum::extract::Query;
use axum::http::{Method, StatusCode, Uri};
use jiff::Timestamp;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use terret_hub::{Hub, HubError};
use terret_model::hub::{HubProject, Refusal};

use crate::caller::{Caller, Need};
use crate::projects::Projects;
use crate::{Options, Result};

const ID: &str = "{id}";

/// The codes of refusals, by status.
const CODES: [(StatusCode, &[&str]); 12] = [
    (StatusCode::BAD_REQUEST, &["malformed"]),
    (StatusCode::UNAUTHORIZED, &["unauthorized"]),
    (StatusCode::FORBIDDEN, &["forbidden"]),
    (StatusCode::NOT_FOUND, &["no_route", "no_record", "no_receipt", "no_team"]),
    (StatusCode::REQUEST_TIMEOUT, &["timeout"]),
    (StatusCode::CONFLICT, &["conflict", "partial_overlap", "outdated", "not_recalled"]),
    (StatusCode::GONE, &["erased"]),
    (StatusCode::PAYLOAD_TOO_LARGE, &["too_large"]),
    (StatusCode::UNPROCESSABLE_ENTITY, &["invalid", "no_peer"]),
    (StatusCode::TOO_MANY_REQUESTS, &["rate_limited"]),
    (StatusCode::INTERNAL_SERVER_ERROR, &["internal"]),
    (StatusCode::SERVICE_UNAVAILABLE, &["unavailable"]),
];

pub(crate) fn status_of(code: &str) -> StatusCode {
    CODES
        .iter()
        .find(|(_, codes)| codes.contains(&code))
        .map_or(StatusCode::UNPROCESSABLE_ENTITY, |(status, _)| *status)
}

/// One request of one user.
pub(crate) struct Visit<'a> {
    pub(crate) hub: Hub,
    pub(crate) caller: &'a Caller,
    pub(crate) options: &'a Options,
    pub(crate) now: Timestamp,
    /// What stands for `{id}` in the route's path.
    pub(crate) id: String,
}

impl Visit<'_> {
    pub(crate) fn projects(&self) -> Projects<'_> {
        Projects { hub: &self.hub, owner: &self.caller.owner, now: self.now }
    }

    /// Lets the hub show what teammates share, and returns every project that the user may read.
    pub(crate) fn with_teammates(&mut self) -> Result<Vec<HubProject>> {
        let (projects, shared) = self.projects().visible()?;
        self.hub.show(shared);
        Ok(projects)
    }
}

/// The input of a route that takes none.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct Nothing {}

type Handler = Box<dyn Fn(&mut Visit, &Uri, &[u8]) -> Result<Vec<u8>> + Send + Sync>;

pub(crate) struct Route {
    method: Method,
    pub(crate) path: &'static str,
    summary: &'static str,
    need: Need,
    schemas: fn(&mut SchemaGenerator, bool) -> [Schema; 2],
    handler: Handler,
}

impl Route {
    pub(crate) fn answer(&self, mut visit: Visit, uri: &Uri, body: &[u8]) -> Result<Vec<u8>> {
        visit.caller.require(self.need)?;
        visit.id = self
            .path
            .strip_suffix(ID)
            .and_then(|start| uri.path().strip_prefix(start))
            .unwrap_or_default()
            .to_owned();
        terret_model::check_ids("the id", [&visit.id])?;
        (self.handler)(&mut visit, uri, body)
    }
}

#[derive(Default)]
pub(crate) struct Api(Vec<Route>);

impl Api {
    /// Adds a route. A POST's input is its body, and any other's its query.
    pub(crate) fn with<In, Out>(
        mut self,
        (method, path, need): (Method, &'static str, Need),
        handle: fn(&mut Visit, In) -> Result<Out>,
        summary: &'static str,
    ) -> Self
    where
        In: DeserializeOwned + JsonSchema + 'static,
        Out: Serialize + JsonSchema + 'static,
    {
        let has_body = method == Method::POST;
        let handler = Box::new(move |visit: &mut Visit, uri: &Uri, body: &[u8]| {
            let unfit = |_| HubError::refused("malformed", "the query does not match the route's parameters");
            let input = if has_body { parse(body)? } else { Query::try_from_uri(uri).map_err(unfit)?.0 };
            Ok(serde_json::to_vec(&handle(visit, input)?).map_err(terret_base::Error::from)?)
        });
        let schemas = |generator: &mut SchemaGenerator, has_body| {
            [
                if has_body { generator.subschema_for::<In>() } else { In::json_schema(generator) },
                generator.subschema_for::<Out>(),
            ]
        };
        self.0.push(Route { method, path, summary, need, schemas, handler });
        self
    }

    pub(crate) fn find(&self, method: &Method, path: &str) -> Option<&Route> {
        let is_id = |rest: &str| !rest.is_empty() && !rest.contains('/');
        let fits = |own: &str| {
            own == path || own.strip_suffix(ID).and_then(|start| path.strip_prefix(start)).is_some_and(is_id)
        };
        self.0.iter().find(|route| route.method == method && fits(route.path))
    }

    pub(crate) fn document(&self) -> Value {
        let settings =
            SchemaSettings::draft2020_12().with(|own| own.definitions_path = "/components/schemas".into());
        let (mut generator, mut paths) = (settings.into_generator(), Map::new());
        let content = |schema: &Schema| json!({ "application/json": { "schema": schema } });
        let refusal = content(&generator.subschema_for::<Refusal>());
        for route in &self.0 {
            let [input, output] = (route.schemas)(&mut generator, route.method == Method::POST);
            let mut operation = json!({
                "operationId": route.method.as_str().to_lowercase() + &route.path.replace("/v1", "").replace(ID, "by_id").replace('/', "_"),
                "summary": route.summary,
                "description": match route.need {
                    Need::Reading => "Any key may.",
                    Need::Writing => "Any key may that is not read-only.",
                    Need::TheUser => "Only a key may that is neither read-only nor a harness's.",
                },
                "responses": {
                    "200": { "description": "Done.", "content": content(&output) },
                    "default": { "description": "Refused. With 429 and 503, Retry-After says when to ask again.", "content": refusal },
                },
            });
            let mut parameters = Vec::from_iter(route.path.ends_with(ID).then(
                || json!({ "name": "id", "in": "path", "required": true, "schema": { "type": "string" } }),
            ));
            if route.method == Method::POST {
                operation["requestBody"] = json!({ "required": true, "content": content(&input) });
            } else {
                let required = input.get("required").and_then(Value::as_array).cloned().unwrap_or_default();
                parameters.extend(input.get("properties").and_then(Value::as_object).into_iter().flatten().map(
                    |(name, schema)| json!({ "name": name, "in": "query", "required": required.contains(&json!(name)), "schema": schema }),
                ));
            }
            operation["parameters"] = parameters.into();
            paths.entry(route.path).or_insert(json!({}))[route.method.as_str().to_lowercase()] = operation;
        }
        let codes =
            CODES.map(|(status, codes)| format!("- {}: {}", status.as_u16(), codes.join(", "))).join("\n");
        json!({
            "openapi": "3.1.0",
            "info": { "title": "terret hub", "version": "1", "description": format!("The codes of refusals, by status:\n\n{codes}") },
            "security": [{ "key": [] }],
            "paths": paths,
            "components": {
                "securitySchemes": { "key": { "type": "http", "scheme": "bearer" } },
                "schemas": generator.take_definitions(true),
            },
        })
    }
}

/// The parser's own message can quote the body, and so can the name of a field that is not ours.
fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    let mut json = serde_json::Deserializer::from_slice(body);
    let parsed = serde_path_to_error::deserialize(&mut json).map_err(|error| {
        let (cause, path) = (error.inner().to_string(), terret_model::clean_label(&error.path().to_string()));
        match cause.split(" at line").next().filter(|start| start.starts_with("missing field")) {
            _ if !error.inner().is_data() => "the body is not JSON".to_owned(),
            Some(missing) => format!("`{path}` has a {missing}"),
            None => format!("`{path}` does not match the route's schema"),
        }
    });
    let whole = parsed.and_then(|value| {
        json.end().map(|()| value).map_err(|_| "the body is not one JSON value".to_owned())
    });
    whole.map_err(|message| HubError::refused("malformed", message))
}

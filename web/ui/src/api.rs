//! The routes under `/api/`, as plain functions from a call to JSON.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::Json;
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub(crate) type Handler = Arc<dyn Fn(&Call) -> Result<Value, Failure> + Send + Sync>;

/// A table of routes. Handlers may block, and several may run at once.
#[derive(Default)]
pub struct Api {
    routes: Vec<(Method, &'static str, Handler)>,
}

impl Api {
    /// Answers `GET /api/{name}`. Whatever changes something belongs in [`post`](Self::post).
    pub fn get(
        &mut self,
        name: &'static str,
        handler: impl Fn(&Call) -> Result<Value, Failure> + Send + Sync + 'static,
    ) {
        self.routes.push((Method::GET, name, Arc::new(handler)));
    }

    /// Answers `POST /api/{name}`, for the first browser that opened the page.
    pub fn post(
        &mut self,
        name: &'static str,
        handler: impl Fn(&Call) -> Result<Value, Failure> + Send + Sync + 'static,
    ) {
        self.routes.push((Method::POST, name, Arc::new(handler)));
    }

    /// Asks `first`, with the name, before each route so far. If it answers or fails, the route is not run.
    pub fn intercept(
        &mut self,
        first: impl Fn(&str) -> Result<Option<Value>, Failure> + Clone + Send + Sync + 'static,
    ) {
        for (_, name, handler) in &mut self.routes {
            let (name, first, own) = (*name, first.clone(), handler.clone());
            *handler = Arc::new(move |call| first(name)?.map_or_else(|| own(call), Ok));
        }
    }

    pub(crate) fn find(&self, method: &Method, name: &str) -> Option<Handler> {
        self.routes.iter().find(|route| route.0 == method && route.1 == name).map(|route| route.2.clone())
    }
}

/// What a page asked.
pub struct Call {
    pub(crate) query: BTreeMap<String, String>,
    pub(crate) body: Vec<u8>,
}

impl Call {
    /// A parameter of the address. An empty one counts as missing.
    pub fn query(&self, name: &str) -> Option<&str> {
        self.query.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// The body of a POST.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T, Failure> {
        serde_json::from_slice(&self.body)
            .map_err(|error| Failure::invalid(format!("cannot use the request's body: {error}"), None))
    }
}

/// Why a call has no answer, and what to do about it.
#[derive(Debug)]
pub struct Failure {
    status: StatusCode,
    /// What happened.
    pub message: String,
    /// The next step.
    pub hint: Option<String>,
}

impl Failure {
    /// The call was malformed.
    pub fn invalid(message: String, hint: Option<String>) -> Self {
        Self { status: StatusCode::BAD_REQUEST, message, hint }
    }

    /// The call was understood, and failed or was refused.
    pub fn failed(message: String, hint: Option<String>) -> Self {
        Self { status: StatusCode::UNPROCESSABLE_ENTITY, message, hint }
    }

    pub(crate) fn of(status: StatusCode, message: &str, hint: &str) -> Self {
        Self { status, message: message.to_owned(), hint: Some(hint.to_owned()) }
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.status, Json(json!({ "error": self.message, "hint": self.hint }))).into_response()
    }
}

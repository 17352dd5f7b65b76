//! The HTTP server: keys, limits, logs and shutdown.

use std::io;
use std::net::TcpListener;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::{Body, Bytes};
use axum::extract::{Request, State as Shared};
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse as _, Response};
use axum::routing::{any, get};
use axum::serve::ListenerExt as _;
use axum::{Json, Router};
use serde_json::{Value, json};
use terret_core::Host;
use terret_hub::{Hub, HubError};
use terret_model::hub::{BODY_BYTES, is_key};

use crate::api::{Api, Visit};
use crate::caller::{Caller, no_key};
use crate::mcp::{Guest, project_in};
use crate::metrics::{self, Metrics};
use crate::{Database, Result};

const BODY_DEADLINE: Duration = Duration::from_secs(30);

/// How long running requests get at shutdown.
const GRACE: Duration = Duration::from_secs(20);

/// When to ask again while the database is away, in seconds.
const COME_BACK: i64 = 5;

/// How a hub serves.
pub struct Options {
    /// The most requests of one key in a minute.
    pub rate_limit: u32,
    /// The release that clients are asked to run.
    pub recommended_version: Option<String>,
    /// Takes one line of the log, which holds no content.
    pub log: fn(&Value),
}

pub(crate) struct State {
    pub(crate) database: Database,
    pub(crate) host: Host,
    options: Options,
    api: Api,
    metrics: Metrics,
}

/// Serves until `stop` ends, and then lets the running requests finish. `pages` answers what is no route.
pub async fn serve(
    listener: TcpListener,
    (database, host): (&Database, &Host),
    options: Options,
    pages: Router,
    stop: impl Future<Output = ()>,
) -> io::Result<()> {
    let state = State {
        database: database.clone(),
        host: host.clone(),
        options,
        api: crate::routes::api(),
        metrics: Metrics::new(),
    };
    let metrics = async |Shared(state): Shared<Arc<State>>| {
        ([(header::CONTENT_TYPE, metrics::CONTENT_TYPE)], state.metrics.text(state.database.load()))
    };
    let router = Router::new()
        .route("/healthz", get(health))
        .route("/metrics", get(metrics))
        .route("/openapi.json", get(async || Json(crate::openapi())))
        .route("/mcp", any(keyed))
        .route("/v1", any(keyed))
        .route("/v1/", any(keyed))
        .route("/v1/{*rest}", any(keyed))
        .with_state(Arc::new(state))
        .fallback_service(pages);
    listener.set_nonblocking(true)?;
    let listener =
        tokio::net::TcpListener::from_std(listener)?.tap_io(|stream| drop(stream.set_nodelay(true)));
    let (stopping, stopped) = tokio::sync::oneshot::channel::<()>();
    tokio::select! {
        served = axum::serve(listener, router).with_graceful_shutdown(async { drop(stopped.await) }) => served,
        () = async {
            stop.await;
            drop(stopping);
            tokio::time::sleep(GRACE).await;
        } => Ok(()),
    }
}

async fn health(Shared(state): Shared<Arc<State>>) -> Response {
    match blocking(move || Ok(state.database.begin_with(|sql| sql.int("SELECT 1", &[])).map(drop)?)).await {
        Ok(()) => Json(json!({ "status": "ok" })).into_response(),
        Err(_) => (StatusCode::SERVICE_UNAVAILABLE, Json(json!({ "status": "no database" }))).into_response(),
    }
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work)
        .await
        .unwrap_or_else(|_| Err(HubError::refused("internal", "the hub met an internal error")))
}

/// Every request that needs a key.
async fn keyed(Shared(state): Shared<Arc<State>>, request: Request) -> Response {
    let (started, (head, body)) = (Instant::now(), request.into_parts());
    let route = match head.uri.path() {
        "/mcp" => "/mcp",
        path => state.api.find(&head.method, path).map_or("unknown", |route| route.path),
    };
    let mut line = json!({ "at": state.host.now(), "method": head.method.as_str().get(..8).unwrap_or(head.method.as_str()), "route": route });
    let mut response = answer(&state, head, body, &mut line).await.unwrap_or_else(|error| {
        if let HubError::Store(cause) = &error {
            line["cause"] = json!(if let terret_base::Error::Stored(_) = cause {
                "a stored value cannot be read".into()
            } else {
                cause.to_string()
            });
        }
        refuse(error, &state.host, &mut line)
    });
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    let (status, took) = (response.status().as_u16(), started.elapsed());
    (line["status"], line["ms"]) = (status.into(), json!(took.as_micros() as f64 / 1000.0));
    state.metrics.note(route, status, took);
    (state.options.log)(&line);
    response
}

async fn answer(state: &Arc<State>, head: Parts, body: Body, line: &mut Value) -> Result<Response> {
    let bearer =
        head.headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let key = bearer.filter(|(scheme, key)| scheme.eq_ignore_ascii_case("bearer") && is_key(key.trim()));
    let key = key.ok_or_else(no_key)?.1.trim().to_owned();
    let (body, own, method, uri) =
        (read(&head, body).await?, state.clone(), head.method.clone(), head.uri.clone());
    let bytes = body.clone();
    let (mut caller, answer) = blocking(move || {
        let (caller, hub) = Caller::of(&own.database, &key)?;
        let answer =
            caller.count(hub.sql(), own.options.rate_limit, own.host.now()).and_then(|()| match uri.path() {
                "/mcp" => Ok(None),
                _ => own.call(hub, &caller, (&method, &uri), &bytes).map(Some),
            });
        Ok((caller, answer))
    })
    .await?;
    line["key"] = caller.key_id.as_str().into();
    if let Some(json) = answer? {
        return Ok(([(header::CONTENT_TYPE, "application/json")], json).into_response());
    }
    caller.is_read_only |=
        head.uri.query().is_some_and(|query| query.split(['&', '=']).any(|word| word == "read-only"));
    let guest = Guest { state: state.clone(), caller, project: project_in(&head.headers) };
    Ok(terret_mcp::serve_http(Arc::new(guest), Request::from_parts(head, body.into())).await)
}

impl State {
    fn call(
        &self,
        hub: Hub,
        caller: &Caller,
        (method, uri): (&axum::http::Method, &axum::http::Uri),
        body: &[u8],
    ) -> Result<Vec<u8>> {
        let route = self.api.find(method, uri.path());
        let route = route.ok_or_else(|| {
            HubError::refused("no_route", "there is no such route; /openapi.json lists them")
        })?;
        route.answer(
            Visit { hub, caller, options: &self.options, now: self.host.now(), id: String::new() },
            uri,
            body,
        )
    }
}

/// One that says that it is too large is refused unread.
async fn read(head: &Parts, body: Body) -> Result<Bytes> {
    let too_large =
        || HubError::refused("too_large", format!("a request may have at most {} MiB", BODY_BYTES >> 20));
    let announced =
        head.headers.get(header::CONTENT_LENGTH).and_then(|value| value.to_str().ok()?.parse::<u64>().ok());
    if announced > Some(BODY_BYTES as u64) {
        return Err(too_large());
    }
    let read = tokio::time::timeout(BODY_DEADLINE, axum::body::to_bytes(body, BODY_BYTES)).await;
    let late = || HubError::refused("timeout", "the request's body did not arrive whole");
    read.map_err(|_| late())?.map_err(|_| if announced.is_some() { late() } else { too_large() })
}

fn refuse(error: HubError, host: &Host, line: &mut Value) -> Response {
    let refusal = error.into_refusal();
    let status = crate::api::status_of(&refusal.code);
    let retry_after = |seconds: i64| Some((header::RETRY_AFTER, HeaderValue::from(seconds)));
    let extra = match status {
        StatusCode::UNAUTHORIZED => Some((header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))),
        StatusCode::TOO_MANY_REQUESTS => retry_after(60 - host.now().as_second() % 60),
        StatusCode::SERVICE_UNAVAILABLE => retry_after(COME_BACK),
        _ => None,
    };
    line["code"] = refusal.code.as_str().into();
    let mut response = (status, Json(refusal)).into_response();
    response.headers_mut().extend(extra);
    // These can leave the body unread, which ends the connection. A client that is not told would use it again.
    if [StatusCode::UNAUTHORIZED, StatusCode::REQUEST_TIMEOUT, StatusCode::PAYLOAD_TOO_LARGE]
        .contains(&status)
    {
        response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
    }
    response
}

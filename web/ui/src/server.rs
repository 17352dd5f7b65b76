//! The loopback server.

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use axum::Json;
use axum::extract::{Query, Request};
use axum::http::StatusCode;
use axum::middleware::{Next, from_fn, map_response};
use axum::response::IntoResponse as _;
use serde_json::Value;

use crate::assets::{harden, pages};
use crate::guard::Guard;
use crate::{Api, Call, Failure, Page};

const MAX_BODY: usize = 1 << 20;

/// A free port of 127.0.0.1, with tokens that last as long as it does.
pub struct Server {
    listener: TcpListener,
    guard: Arc<Guard>,
}

impl Server {
    /// Listens. Requests wait until [`serve`](Self::serve) runs.
    pub fn bind() -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        Ok(Self { guard: Arc::new(Guard::new(listener.local_addr()?.port())), listener })
    }

    /// The address to print. A browser sends nothing after the `#` to any server.
    pub fn address(&self) -> String {
        self.address_with(&self.guard.printed)
    }

    /// The address to start a browser with. It works in the first browser only.
    pub fn launch_address(&self) -> String {
        self.address_with(&self.guard.launched)
    }

    fn address_with(&self, token: &str) -> String {
        format!("http://127.0.0.1:{}/#token={token}", self.guard.port)
    }

    /// Serves until it is dropped.
    pub async fn serve(self, page: Page, api: Api) -> io::Result<()> {
        let (api, guard) = (Arc::new(api), self.guard);
        let gate = move |request: Request, files: Next| {
            let (api, guard) = (api.clone(), guard.clone());
            async move {
                match guard.check_site(request.headers()) {
                    Err(failure) => failure.into_response(),
                    Ok(()) if request.uri().path().starts_with("/api/") => {
                        answer(&guard, &api, request).await.map(Json).into_response()
                    }
                    Ok(()) => files.run(request).await,
                }
            }
        };
        let router = pages(page).layer(from_fn(gate)).layer(map_response(harden));
        axum::serve(tokio::net::TcpListener::from_std(self.listener)?, router).await
    }
}

async fn answer(guard: &Guard, api: &Api, request: Request) -> Result<Value, Failure> {
    let (head, body) = request.into_parts();
    guard.check_caller(&head.method, &head.headers)?;
    let handler = api
        .find(&head.method, head.uri.path().trim_start_matches("/api/"))
        .ok_or_else(|| Failure::of(StatusCode::NOT_FOUND, "there is no such route", "reload the page"))?;
    let Query(query) =
        Query::try_from_uri(&head.uri).map_err(|error| Failure::invalid(error.body_text(), None))?;
    let body = axum::body::to_bytes(body, MAX_BODY).await.map_err(|_| {
        Failure::of(StatusCode::PAYLOAD_TOO_LARGE, "the request is larger than 1 MiB", "shorten its text")
    })?;
    let call = Call { query, body: body.into() };
    tokio::task::spawn_blocking(move || handler(&call)).await.unwrap_or_else(|_| {
        Err(Failure::of(
            StatusCode::INTERNAL_SERVER_ERROR,
            "terret met an internal error",
            "please report it",
        ))
    })
}

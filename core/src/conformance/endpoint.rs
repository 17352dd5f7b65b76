//! A loopback stand-in for any provider: it records what it is sent, and refuses the login.

use std::io::{self, Read as _};
use std::sync::{Arc, Mutex, PoisonError};

use tiny_http::{Header, Response, Server};

const BODY_LIMIT: u64 = 16 << 20;

const REFUSAL: &str =
    r#"{"type":"error","error":{"type":"authentication_error","code":401,"message":"invalid key"}}"#;

pub(super) struct Endpoint {
    server: Arc<Server>,
    received: Arc<Mutex<String>>,
}

impl Endpoint {
    pub(super) fn start() -> io::Result<Self> {
        let server = Arc::new(Server::http("127.0.0.1:0").map_err(io::Error::other)?);
        let endpoint = Self { server: server.clone(), received: Arc::default() };
        let received = endpoint.received.clone();
        std::thread::spawn(move || {
            for mut request in server.incoming_requests() {
                let mut body = Vec::new();
                // Whatever arrived before a client went away still counts.
                let _ = request.as_reader().take(BODY_LIMIT).read_to_end(&mut body);
                received
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .push_str(&String::from_utf8_lossy(&body));
                let json = Header::from_bytes("content-type", "application/json");
                let refusal = Response::from_string(REFUSAL).with_status_code(401);
                let _ = request.respond(json.into_iter().fold(refusal, Response::with_header));
            }
        });
        Ok(endpoint)
    }

    pub(super) fn url(&self) -> String {
        format!("http://{}", self.server.server_addr())
    }

    pub(super) fn received(&self) -> String {
        self.received.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl Drop for Endpoint {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

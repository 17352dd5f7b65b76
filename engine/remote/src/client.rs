//! Requests to a served hub.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde::de::DeserializeOwned;
use terret_core::Host;
use terret_http::{Address, AddressError};
use terret_hub::HubError;
use terret_model::ProjectRef;
use terret_model::hub::{BODY_BYTES, Identity, PROJECT_HEADERS, Refusal};
use ureq::http::Request;

use crate::Result;

const DEADLINES: [Duration; 2] = [Duration::from_secs(5), Duration::from_secs(30)];
const ANSWER_BYTES: u64 = 128 << 20;
const MESSAGE_CHARACTERS: usize = 2_000;

/// After a failure the hub is not asked again for so long, or a long outbox would wait out one deadline after another.
const REST: Duration = Duration::from_secs(30);

/// The longest `Retry-After` that a patient client waits for.
const LONGEST_WAIT: u64 = 120;

/// A hub's address, with a key.
pub struct Client {
    agent: ureq::Agent,
    url: String,
    key: String,
    is_patient: bool,
    failure: RefCell<Option<(Instant, String)>>,
}

impl Client {
    /// Checks the address, and asks nothing yet.
    pub fn new(host: &Host, url: &str, key: &str) -> Result<Self> {
        let address = Self::address(url)?;
        let agent = terret_http::agent(host, &address, DEADLINES)
            .map_err(|why| HubError::Away(format!("{}; {}", why.cause, why.remedy)))?;
        Ok(Self { agent, url: address.url(), key: key.to_owned(), is_patient: false, failure: None.into() })
    }

    /// A hub's address in one spelling, if a key may be sent there.
    pub fn address(url: &str) -> Result<Address> {
        let refusal = |message| HubError::refused("address", message);
        let mut address = Address::parse(url).map_err(|error| match error {
            AddressError::Malformed => {
                refusal("a hub's address looks like https://hub.example.com, or http://127.0.0.1:7420")
            }
            AddressError::Credentials => {
                refusal("a hub's address is stored, so it may hold no user, password or query")
            }
        })?;
        if address.is_in_the_clear() {
            return Err(refusal("a hub on another machine needs https, or others could read the key"));
        }
        if let Some(start) = ["/mcp", "/v1"].iter().find_map(|route| address.path.strip_suffix(route)) {
            address.path = start.to_owned();
        }
        Ok(address)
    }

    /// Waits when the hub asks it to slow down, for long work that the user watches.
    #[must_use]
    pub fn patient(self) -> Self {
        Self { is_patient: true, ..self }
    }

    /// The address.
    pub fn url(&self) -> &str {
        &self.url
    }

    pub(crate) fn key(&self) -> &str {
        &self.key
    }

    /// Who the key is.
    pub fn identity(&self) -> Result<Identity> {
        self.get("/v1/connection")
    }

    /// Reads a route.
    pub fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        self.ask("GET", path, &[], Vec::new())
    }

    /// Sends JSON to a route.
    pub fn send<T: DeserializeOwned>(&self, method: &str, path: &str, body: &impl Serialize) -> Result<T> {
        self.send_with(method, path, &[], body)
    }

    /// The same, with more headers. An empty answer is `null`.
    pub fn send_with<T: DeserializeOwned>(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, String)],
        body: &impl Serialize,
    ) -> Result<T> {
        let body = serde_json::to_vec(body).map_err(terret_base::Error::from)?;
        if body.len() > BODY_BYTES {
            return Err(HubError::refused(
                "too_large",
                format!("a hub takes at most {} MiB at once", BODY_BYTES >> 20),
            ));
        }
        self.ask(method, path, headers, if body == b"null" { Vec::new() } else { body })
    }

    fn ask<T: DeserializeOwned>(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, String)],
        body: Vec<u8>,
    ) -> Result<T> {
        if let Some((_, why)) = self.failure.borrow().as_ref().filter(|(at, _)| at.elapsed() < REST) {
            return Err(HubError::Away(why.clone()));
        }
        let answer = self.exchange(method, path, headers, &body).and_then(|bytes| {
            let bytes = if bytes.is_empty() { b"null" } else { &bytes[..] };
            serde_json::from_slice(bytes).map_err(|_| self.away("does not answer as a terret hub"))
        });
        if let Err(HubError::Away(why)) = &answer {
            self.failure.replace(Some((Instant::now(), why.clone())));
        }
        answer
    }

    fn exchange(&self, method: &str, path: &str, headers: &[(&str, String)], body: &[u8]) -> Result<Vec<u8>> {
        let request = Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.url))
            .header("authorization", format!("Bearer {}", self.key))
            .header("content-type", "application/json")
            .header("accept", "application/json, text/event-stream");
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, value));
        let response = match body {
            [] => request.body(()).map(|request| self.agent.run(request)),
            _ => request.body(body).map(|request| self.agent.run(request)),
        };
        let mut response = response
            .map_err(|_| HubError::refused("invalid", "the request cannot be put into HTTP"))?
            .map_err(|error| match terret_http::is_untrusted(&error) {
                true => self.away(&format!("cannot be trusted; {}", terret_http::TRUST_REMEDY)),
                false => self.away("did not answer"),
            })?;
        let wait =
            response.headers().get("retry-after").and_then(|value| value.to_str().ok()?.parse::<u64>().ok());
        let bytes = response.body_mut().with_config().limit(ANSWER_BYTES).read_to_vec();
        let bytes = bytes.map_err(|_| self.away("gave no whole answer"))?;
        Err(match (response.status().as_u16(), serde_json::from_slice::<Refusal>(&bytes)) {
            (200..=299, _) => return Ok(bytes),
            (300..=399, _) => {
                self.away("redirects, and the key follows no redirect; connect to its final address")
            }
            (401, _) => self.away("does not accept the key; it may have been revoked"),
            (429, _) => match wait.filter(|seconds| self.is_patient && *seconds <= LONGEST_WAIT) {
                Some(seconds) => {
                    std::thread::sleep(Duration::from_secs(seconds.max(1)));
                    return self.exchange(method, path, headers, body);
                }
                None => self.away(&format!("is busy; try again in {} seconds", wait.unwrap_or(60))),
            },
            (408 | 500.., _) => self.away("is not available"),
            (_, Ok(refusal)) if refusal.code != "no_route" => {
                Refusal { message: terret_text::shorten(&refusal.message, MESSAGE_CHARACTERS), ..refusal }
                    .into()
            }
            (status, _) => self.away(&format!("does not answer as a terret hub (status {status})")),
        })
    }

    fn away(&self, what: &str) -> HubError {
        HubError::Away(format!("the hub at {} {what}", self.url))
    }
}

/// The headers that tell `/mcp` which project is asked about. What is empty is left out.
pub fn project_headers(project: &ProjectRef) -> Vec<(&'static str, String)> {
    let label = utf8_percent_encode(&project.label, NON_ALPHANUMERIC).to_string();
    let values = [project.id.clone(), project.origin_hash.clone().unwrap_or_default(), label];
    PROJECT_HEADERS.into_iter().zip(values).filter(|(_, value)| !value.is_empty()).collect()
}

/// A route with these parameters.
pub fn with_query(path: &str, parameters: &[(&str, &str)]) -> String {
    let pairs = parameters
        .iter()
        .map(|(name, value)| format!("{name}={}", utf8_percent_encode(value, NON_ALPHANUMERIC)));
    format!("{path}?{}", Vec::from_iter(pairs).join("&"))
}

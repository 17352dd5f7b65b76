//! One HTTP request, to one address.

use std::io::{self, Cursor};
use std::sync::Arc;
use std::time::Duration;

use terret_core::{Host, Obstacle, PrepareError};
use ureq::tls::{PemItem, RootCerts, TlsConfig};
use ureq::{Agent, Error, Proxy, SendBody};

use crate::address::Address;

const ANSWER_LIMIT: u64 = 16 << 20;
const CONNECT_DEADLINE: Duration = Duration::from_secs(20);

pub(crate) struct Post {
    agent: Agent,
    url: String,
    key: Option<String>,
}

pub(crate) struct Answer {
    pub(crate) status: u16,
    pub(crate) retry_after: Option<String>,
    pub(crate) body: Vec<u8>,
}

impl Post {
    pub(crate) fn new(
        host: &Host,
        address: &Address,
        key: Option<String>,
        deadline: Duration,
    ) -> Result<Self, PrepareError> {
        #[expect(
            deprecated,
            reason = "it lacks post-quantum key exchange, but the other provider is a large C build"
        )]
        let provider = rustls::crypto::ring::default_provider();
        let tls = TlsConfig::builder()
            .unversioned_rustls_crypto_provider(Arc::new(provider))
            .root_certs(if address.is_encrypted { roots(host)? } else { RootCerts::WebPki });
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .proxy(proxy(host, address)?)
            .max_redirects(0)
            .http_status_as_error(false)
            .timeout_connect(Some(CONNECT_DEADLINE))
            .timeout_global(Some(deadline))
            .user_agent("terret");
        Ok(Self { agent: config.build().new_agent(), url: address.chat_url(), key })
    }

    /// The client blocks, so it has a thread of its own. If this future is dropped, that ends by the deadline.
    pub(crate) async fn send(self, body: String) -> Result<Answer, PrepareError> {
        let (sender, receiver) = tokio::sync::oneshot::channel();
        std::thread::Builder::new().spawn(move || drop(sender.send(self.exchange(body)))).map_err(
            |cause| {
                PrepareError::blocked(
                    Obstacle::Missing,
                    format!("cannot start a thread: {cause}"),
                    "try again later",
                )
            },
        )?;
        receiver.await.unwrap_or_else(|_| Err(PrepareError::Failed("the HTTP client failed".into())))
    }

    fn exchange(&self, body: String) -> Result<Answer, PrepareError> {
        let mut request =
            self.agent.post(&self.url).content_type("application/json").header("content-length", body.len());
        if let Some(key) = &self.key {
            request = request.header("authorization", format!("Bearer {key}"));
        }
        let mut body = Cursor::new(body);
        let response = request.send(SendBody::from_reader(&mut body));
        let mut response = response.map_err(|error| {
            if body.position() == 0 { before_sending(&error) } else { after_sending(&error) }
        })?;
        let retry_after =
            response.headers().get("retry-after").and_then(|value| value.to_str().ok()).map(Into::into);
        let body = response.body_mut().with_config().limit(ANSWER_LIMIT).read_to_vec();
        Ok(Answer {
            status: response.status().as_u16(),
            retry_after,
            body: body.map_err(|error| after_sending(&error))?,
        })
    }
}

/// Nothing can have been spent.
fn before_sending(error: &Error) -> PrepareError {
    let (cause, remedy) = match error {
        Error::Io(error) if error.kind() != io::ErrorKind::InvalidData => NO_CONNECTION,
        Error::Io(_) | Error::Rustls(_) | Error::Tls(_) => (
            "no trusted https connection to the endpoint can be made",
            "check that the server speaks https; for a certificate of your own, name its authority's file in SSL_CERT_FILE",
        ),
        _ => NO_CONNECTION,
    };
    PrepareError::blocked(Obstacle::Unreachable, cause, remedy)
}

const NO_CONNECTION: (&str, &str) =
    ("the endpoint cannot be reached", "check that its server runs, and the network and proxy");

fn after_sending(error: &Error) -> PrepareError {
    match error {
        Error::Timeout(_) => PrepareError::Timeout,
        Error::BodyExceedsLimit(_) => {
            PrepareError::Failed(format!("the endpoint sent more than {} MiB", ANSWER_LIMIT >> 20))
        }
        _ => PrepareError::Failed("the endpoint gave no whole answer".into()),
    }
}

/// The authorities in `SSL_CERT_FILE`, or else Mozilla's.
fn roots(host: &Host) -> Result<RootCerts, PrepareError> {
    let Some(path) = host.path_variable("SSL_CERT_FILE") else { return Ok(RootCerts::WebPki) };
    let pem = fs_err::read(path).map_err(|cause| {
        PrepareError::blocked(Obstacle::Unreachable, cause.to_string(), "mend or unset SSL_CERT_FILE")
    })?;
    let certificates = ureq::tls::parse_pem(&pem).map_while(Result::ok).filter_map(|item| match item {
        PemItem::Certificate(certificate) => Some(certificate),
        _ => None,
    });
    Ok(RootCerts::new_with_certs(&Vec::from_iter(certificates)))
}

fn proxy(host: &Host, address: &Address) -> Result<Option<Proxy>, PrepareError> {
    let variable = |name: &str| host.variable(&name.to_lowercase()).or(host.variable(name))?.to_str();
    let own = if address.is_encrypted { "HTTPS_PROXY" } else { "HTTP_PROXY" };
    let named = [own, "ALL_PROXY"].into_iter().find_map(|name| Some((name, variable(name)?)));
    let Some((name, url)) = named.filter(|_| !address.is_loopback) else { return Ok(None) };
    let unusable = |_| {
        let remedy = format!("mend {name}, or add the endpoint's host to NO_PROXY");
        PrepareError::blocked(Obstacle::Unreachable, format!("{name} names no proxy"), remedy)
    };
    // Only the builder takes exceptions, and it takes no address.
    let exceptions =
        variable("NO_PROXY").unwrap_or_default().split(',').map(str::trim).filter(|entry| !entry.is_empty());
    let exceptions =
        exceptions.fold(Proxy::builder(ureq::ProxyProtocol::Http), |so_far, entry| so_far.no_proxy(entry));
    if address.url.parse().is_ok_and(|uri| exceptions.build().is_ok_and(|proxy| proxy.is_no_proxy(&uri))) {
        return Ok(None);
    }
    Proxy::new(url).map(Some).map_err(unusable)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_proxy_is_used_for_other_machines_that_are_not_excepted() {
        let host = Host::new("/u")
            .with_variable("HTTPS_PROXY", "http://proxy.example:3128")
            .with_variable("no_proxy", "a.example, .corp.example");
        let uses = |url| proxy(&host, &Address::parse(url).unwrap()).unwrap().is_some();
        assert!(uses("https://llm.example"));
        assert!(
            !["https://llm.corp.example", "https://localhost", "http://llm.example"].into_iter().any(uses)
        );
    }
}

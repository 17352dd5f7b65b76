//! A server's address, as the HTTP client itself reads it.

use std::net::IpAddr;

use ureq::http::Uri;

use crate::EndpointError;

const LENGTH_LIMIT: usize = 2000;
const CHAT: &str = "/chat/completions";

pub(crate) struct Address {
    /// In one spelling, and without [`CHAT`].
    pub(crate) url: String,
    /// The host and port.
    pub(crate) authority: String,
    pub(crate) is_encrypted: bool,
    pub(crate) is_loopback: bool,
}

impl Address {
    pub(crate) fn parse(text: &str) -> Result<Self, EndpointError> {
        let uri = Some(text.trim())
            .filter(|text| text.len() <= LENGTH_LIMIT)
            .and_then(|text| text.parse::<Uri>().ok());
        let uri = uri.ok_or(EndpointError::Address)?;
        let (Some(scheme @ ("http" | "https")), Some(authority)) = (uri.scheme_str(), uri.authority()) else {
            return Err(EndpointError::Address);
        };
        if authority.as_str().contains('@') || text.contains(['?', '#']) {
            return Err(EndpointError::Credentials);
        }
        // A port that is no number would be passed over, and the default one used.
        let host = authority.host();
        if host.is_empty() || (authority.as_str() != host && authority.port_u16().is_none()) {
            return Err(EndpointError::Address);
        }
        let is_loopback = host.eq_ignore_ascii_case("localhost")
            || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback());
        let path = match uri.path().trim_end_matches('/') {
            "" => "/v1",
            // Without its ending, this one would be taken for no path.
            CHAT => CHAT,
            path => path.strip_suffix(CHAT).unwrap_or(path),
        };
        let authority = authority.as_str().to_ascii_lowercase();
        Ok(Self {
            url: format!("{scheme}://{authority}{path}"),
            authority,
            is_encrypted: scheme == "https",
            is_loopback,
        })
    }

    pub(crate) fn chat_url(&self) -> String {
        format!("{}{CHAT}", self.url.strip_suffix(CHAT).unwrap_or(&self.url))
    }

    /// Whether others on the network could read what is sent.
    pub(crate) fn is_in_the_clear(&self) -> bool {
        !self.is_encrypted && !self.is_loopback
    }
}

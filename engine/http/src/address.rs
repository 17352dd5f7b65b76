//! A server's address, as the HTTP client itself reads it.

use std::net::IpAddr;

use ureq::http::Uri;

const LENGTH_LIMIT: usize = 2000;

/// Why a text is no address.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AddressError {
    /// It is not http or https, or is longer than 2,000 characters.
    Malformed,
    /// It has a user, a password or a query, and addresses are stored.
    Credentials,
}

/// An http or https address.
#[derive(Debug, Clone)]
pub struct Address {
    /// The host and port, in lower case.
    pub authority: String,
    /// The path, with no `/` at its end.
    pub path: String,
    /// It is https.
    pub is_encrypted: bool,
    /// It is this machine.
    pub is_loopback: bool,
}

/// Whether a host's name is this machine's.
pub fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback())
}

impl Address {
    /// Reads one.
    pub fn parse(text: &str) -> Result<Self, AddressError> {
        let uri = Some(text.trim())
            .filter(|text| text.len() <= LENGTH_LIMIT)
            .and_then(|text| text.parse::<Uri>().ok());
        let uri = uri.ok_or(AddressError::Malformed)?;
        let (Some(scheme @ ("http" | "https")), Some(authority)) = (uri.scheme_str(), uri.authority()) else {
            return Err(AddressError::Malformed);
        };
        if authority.as_str().contains('@') || text.contains(['?', '#']) {
            return Err(AddressError::Credentials);
        }
        // A port that is no number would be passed over, and the default one used.
        let host = authority.host();
        if host.is_empty() || (authority.as_str() != host && authority.port_u16().is_none()) {
            return Err(AddressError::Malformed);
        }
        Ok(Self {
            authority: authority.as_str().to_ascii_lowercase(),
            path: uri.path().trim_end_matches('/').to_owned(),
            is_encrypted: scheme == "https",
            is_loopback: is_loopback(host),
        })
    }

    /// In one spelling.
    pub fn url(&self) -> String {
        format!("{}://{}{}", if self.is_encrypted { "https" } else { "http" }, self.authority, self.path)
    }

    /// Whether others on the network could read what is sent.
    pub fn is_in_the_clear(&self) -> bool {
        !self.is_encrypted && !self.is_loopback
    }
}

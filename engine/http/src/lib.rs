//! How terret reaches a server: with the system's roots, through the user's proxy, and following no redirect.

mod address;

use std::sync::Arc;
use std::time::Duration;

pub use address::{Address, AddressError, is_loopback};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject as _;
use terret_core::Host;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Error, Proxy};

/// What to do about a certificate that is not trusted.
pub const TRUST_REMEDY: &str = "check that the server speaks https under that name; for a certificate of your own, name its authority's file in SSL_CERT_FILE";

/// A variable of the user's that cannot be used.
#[derive(Debug)]
pub struct Unusable {
    /// What is wrong.
    pub cause: String,
    /// What to do.
    pub remedy: String,
}

/// A client for one address, with a deadline for connecting and one for a whole request.
pub fn agent(host: &Host, address: &Address, [connecting, whole]: [Duration; 2]) -> Result<Agent, Unusable> {
    let roots = if address.is_encrypted { roots(host)? } else { Vec::new() };
    let roots = match roots[..] {
        // A bare container has none.
        [] if host.variable("SSL_CERT_FILE").is_none() => RootCerts::WebPki,
        _ => RootCerts::new_with_certs(&Vec::from_iter(
            roots.iter().map(|der| Certificate::from_der(der).to_owned()),
        )),
    };
    let config = Agent::config_builder()
        .tls_config(
            TlsConfig::builder().unversioned_rustls_crypto_provider(crypto()).root_certs(roots).build(),
        )
        .proxy(proxy(host, address)?)
        .max_redirects(0)
        .http_status_as_error(false)
        .timeout_connect(Some(connecting))
        .timeout_global(Some(whole))
        .user_agent(concat!("terret/", env!("CARGO_PKG_VERSION")));
    Ok(config.build().new_agent())
}

/// Whether a request failed because no trusted https connection could be made.
pub fn is_untrusted(error: &Error) -> bool {
    match error {
        Error::Io(error) => error.kind() == std::io::ErrorKind::InvalidData,
        other => matches!(other, Error::Rustls(_) | Error::Tls(_)),
    }
}

/// The ciphers.
#[expect(
    deprecated,
    reason = "it lacks post-quantum key exchange, but the other provider is a large C build"
)]
pub fn crypto() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

/// The authorities in `SSL_CERT_FILE`, or else the system's.
pub fn roots(host: &Host) -> Result<Vec<CertificateDer<'static>>, Unusable> {
    let Some(path) = host.path_variable("SSL_CERT_FILE") else {
        return Ok(rustls_native_certs::load_native_certs().certs);
    };
    let pem = fs_err::read(path).map_err(|cause| Unusable {
        cause: cause.to_string(),
        remedy: "mend or unset SSL_CERT_FILE".into(),
    })?;
    Ok(CertificateDer::pem_slice_iter(&pem).map_while(Result::ok).collect())
}

fn proxy(host: &Host, address: &Address) -> Result<Option<Proxy>, Unusable> {
    let variable = |name: &str| host.variable(&name.to_lowercase()).or(host.variable(name))?.to_str();
    let own = if address.is_encrypted { "HTTPS_PROXY" } else { "HTTP_PROXY" };
    let named = [own, "ALL_PROXY"].into_iter().find_map(|name| Some((name, variable(name)?)));
    let Some((name, url)) = named.filter(|_| !address.is_loopback) else { return Ok(None) };
    let unusable = |_| Unusable {
        cause: format!("{name} names no proxy"),
        remedy: format!("mend {name}, or add the server's host to NO_PROXY"),
    };
    // Only the builder takes exceptions, and it takes no address.
    let exceptions =
        variable("NO_PROXY").unwrap_or_default().split(',').map(str::trim).filter(|entry| !entry.is_empty());
    let exceptions =
        exceptions.fold(Proxy::builder(ureq::ProxyProtocol::Http), |so_far, entry| so_far.no_proxy(entry));
    if address.url().parse().is_ok_and(|uri| exceptions.build().is_ok_and(|proxy| proxy.is_no_proxy(&uri))) {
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

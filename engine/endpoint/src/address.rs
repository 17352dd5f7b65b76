//! Where an endpoint's routes lie.

use terret_http::{Address, AddressError};

use crate::EndpointError;

const CHAT: &str = "/chat/completions";

/// The address in one spelling, and without [`CHAT`].
pub(crate) fn parse(text: &str) -> Result<Address, EndpointError> {
    let address = Address::parse(text).map_err(|error| match error {
        AddressError::Malformed => EndpointError::Address,
        AddressError::Credentials => EndpointError::Credentials,
    })?;
    let path = match &*address.path {
        "" => "/v1",
        // Without its ending, this one would be taken for no path.
        CHAT => CHAT,
        path => path.strip_suffix(CHAT).unwrap_or(path),
    };
    Ok(Address { path: path.to_owned(), ..address.clone() })
}

pub(crate) fn chat_url(address: &Address) -> String {
    let url = address.url();
    format!("{}{CHAT}", url.strip_suffix(CHAT).unwrap_or(&url))
}

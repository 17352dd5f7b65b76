//! Prepares with an OpenAI-compatible server, such as llama.cpp or Ollama, in place of a harness.

mod address;
mod chat;
mod transport;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use terret_core::{Account, Launcher, Obstacle, PrepareError, Preparer, Reply, Request, digest};
use terret_http::Address;

use self::transport::Post;

const VARIABLE_LIMIT: usize = 100;

/// A server, and the model to ask there.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Endpoint {
    /// The address below which `/chat/completions` lies.
    pub url: String,
    /// The model's name on that server.
    pub model: String,
    /// The environment variable that holds its key, if it needs one.
    pub key_variable: Option<String>,
}

/// Why an endpoint cannot be used. No message repeats what was typed, which may be a key.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum EndpointError {
    #[error(
        "the endpoint must be an http or https address of up to 2,000 characters, such as http://127.0.0.1:8080/v1"
    )]
    Address,
    #[error(
        "the endpoint's address is stored, so it may hold no user, password or query; put a key in a variable"
    )]
    Credentials,
    #[error("a key is sent only over https, or to this machine")]
    KeyInTheClear,
    #[error(
        "the model's name must be up to 200 letters, digits and signs such as `-`, `:` and `/`, with no `-` first"
    )]
    Model,
    #[error("give the name of the variable that holds the key, in capitals, and not the key itself")]
    KeyVariable,
}

impl Endpoint {
    /// Checks the three. An address without a path gets `/v1`.
    pub fn new(url: &str, model: &str, key_variable: Option<&str>) -> Result<Self, EndpointError> {
        let url = address::parse(url)?.url();
        let endpoint = Self { url, model: model.to_owned(), key_variable: key_variable.map(Into::into) };
        endpoint.checked_address().map(|_| endpoint)
    }

    /// Whether the server is on this machine.
    pub fn is_local(&self) -> bool {
        address::parse(&self.url).is_ok_and(|address| address.is_loopback)
    }

    fn checked_address(&self) -> Result<Address, EndpointError> {
        let address = address::parse(&self.url)?;
        match &self.key_variable {
            _ if !terret_core::is_valid_model(&self.model) => Err(EndpointError::Model),
            Some(name) if !is_variable(name) => Err(EndpointError::KeyVariable),
            Some(_) if address.is_in_the_clear() => Err(EndpointError::KeyInTheClear),
            _ => Ok(address),
        }
    }

    /// Where to send, and with which key. A stored endpoint never passed [`Self::new`], so it is checked again.
    fn route(&self, launcher: Launcher) -> Result<(Address, Option<String>), PrepareError> {
        let address = self.checked_address().map_err(|error| {
            PrepareError::blocked(
                Obstacle::Unreachable,
                error.to_string(),
                "grant again with another endpoint",
            )
        })?;
        let Some(name) = &self.key_variable else { return Ok((address, None)) };
        let refusal = |fault: &str| {
            PrepareError::blocked(
                Obstacle::Login,
                format!("{name} {fault}"),
                format!("set {name} to the endpoint's key"),
            )
        };
        let key = launcher.host.variable(name).ok_or_else(|| refusal("is not set"))?.to_string_lossy();
        let key = Some(key.trim()).filter(|key| !key.is_empty() && key.bytes().all(|b| b.is_ascii_graphic()));
        Ok((address, Some(key.ok_or_else(|| refusal("does not hold a key"))?.to_owned())))
    }
}

/// Keys have small letters or hyphens, so few pass for a name.
fn is_variable(name: &str) -> bool {
    name.len() <= VARIABLE_LIMIT
        && name.starts_with(|c: char| !c.is_ascii_digit())
        && name.bytes().all(|b| b.is_ascii_uppercase() || b.is_ascii_digit() || b == b'_')
}

#[async_trait]
impl Preparer for Endpoint {
    /// Makes no connection.
    async fn account(&self, launcher: Launcher<'_>, _: Option<&Account>) -> Result<Account, PrepareError> {
        let (address, key) = self.route(launcher)?;
        let mut label = format!("`{}` at {}", self.model, address.authority);
        if let Some(name) = &self.key_variable {
            label += &format!(", with the key in {name}");
        } else if address.is_in_the_clear() {
            label += ", unencrypted";
        }
        let fingerprint = digest([&self.url, &self.model, &key.unwrap_or_default()]);
        Ok(Account::new(label, fingerprint, Vec::from_iter(self.key_variable.clone())))
    }

    /// The model is part of what the user agreed to, so [`Request::model`] has no effect.
    async fn prepare(
        &self,
        launcher: Launcher<'_>,
        _: &Account,
        request: &Request,
    ) -> Result<Reply, PrepareError> {
        let (address, key) = self.route(launcher)?;
        let post = Post::new(launcher.host, &address, key, request.deadline)?;
        let answer = post.send(chat::question(&self.model, request).to_string()).await?;
        chat::reply(&answer, &self.model, launcher.host.now())
    }
}

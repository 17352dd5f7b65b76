mod error;
mod quota;

use std::time::Duration;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::error::{Obstacle, PrepareError};
use crate::{Host, Installation, Invocation, Runner, Usage};

const MODEL_NAME_LIMIT: usize = 200;

/// Makes one isolated model call: no tools, servers, hooks, plugins, skills or instruction files,
/// and no session left behind.
#[async_trait]
pub trait Preparer: Send + Sync {
    /// The account that a call would be charged to now. Makes no model call.
    ///
    /// Once the user has `agreed` to an account, only its variables count: a key that happens to be
    /// in the environment must not become the payer.
    async fn account(
        &self,
        launcher: Launcher<'_>,
        agreed: Option<&Account>,
    ) -> Result<Account, PrepareError>;

    /// Asks the model once, on this account.
    async fn prepare(
        &self,
        launcher: Launcher<'_>,
        account: &Account,
        request: &Request,
    ) -> Result<Reply, PrepareError>;

    /// Whether [`Request::reasoning`] has any effect.
    fn has_reasoning_levels(&self) -> bool {
        false
    }
}

/// What a [`Preparer`] needs to run its program.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Launcher<'a> {
    /// The machine.
    pub host: &'a Host,
    /// The copy of the harness to use.
    pub installation: &'a Installation,
    /// The only way to run a program.
    pub runner: &'a Runner,
}

impl<'a> Launcher<'a> {
    /// Bundles the three.
    pub fn new(host: &'a Host, installation: &'a Installation, runner: &'a Runner) -> Self {
        Self { host, installation, runner }
    }

    /// Starts an invocation of the harness's program, which is called `name`, in the installation's home.
    pub fn invoke(&self, name: &str) -> Result<Invocation, PrepareError> {
        let program = self.installation.program.as_ref().filter(|program| program.is_file());
        let program = program.ok_or_else(|| PrepareError::missing(name))?;
        // A launcher script's interpreter lies beside it, and a bare PATH would not find that.
        let folders = self.host.variable("PATH").into_iter().flat_map(std::env::split_paths);
        let path = std::env::join_paths(folders.chain(program.parent().map(Into::into))).unwrap_or_default();
        let invocation = Invocation::new(program).variable("PATH", path);
        Ok(self
            .installation
            .variables
            .iter()
            .fold(invocation, |so_far, (name, path)| so_far.variable(name, path)))
    }

    /// The variables that are set and `wanted`, or those of the `agreed` account that are still set.
    pub fn account_variables(&self, agreed: Option<&Account>, wanted: impl Fn(&str) -> bool) -> Vec<String> {
        let counts = |name: &&str| {
            agreed.map_or(wanted(name), |agreed| agreed.variables.iter().any(|own| own == name))
        };
        self.host.variable_names().filter(counts).map(Into::into).collect()
    }
}

/// Who pays for a call.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Account {
    /// The account in words, for the user to recognise. No secret.
    pub label: String,
    /// A [`digest`](crate::digest) that changes when the payer does.
    pub fingerprint: String,
    /// The names of the environment variables that reach this account.
    pub variables: Vec<String>,
}

impl Account {
    /// An account reached with these variables.
    pub fn new(label: String, fingerprint: String, variables: Vec<String>) -> Self {
        Self { label, fingerprint, variables }
    }
}

/// One question for the model.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Request {
    /// The task, written by terret. It includes the schema, for harnesses that cannot enforce one.
    pub instructions: String,
    /// The material, which is untrusted. It goes to the program on stdin, as JSON.
    pub input: Value,
    /// The answer's JSON Schema, with every property required and no others allowed.
    pub schema: Value,
    /// How long all steps together may take.
    pub deadline: Duration,
    /// The model to ask in place of the user's usual one. Read it with [`Self::chosen_model`].
    pub model: Option<String>,
    /// How hard the model is to think. `None` inherits the user's own setting.
    pub reasoning: Option<Reasoning>,
}

impl Request {
    /// A request for the user's usual model and reasoning level.
    pub fn new(instructions: String, input: Value, schema: Value, deadline: Duration) -> Self {
        Self { instructions, input, schema, deadline, model: None, reasoning: None }
    }

    /// The chosen model, once it [is a name](is_valid_model) that may be a program's argument.
    pub fn chosen_model(&self) -> Result<Option<&str>, PrepareError> {
        match self.model.as_deref() {
            Some(name) if !is_valid_model(name) => Err(PrepareError::blocked(
                Obstacle::Unreachable,
                "the model chosen for capture has a name that no model has",
                "choose another with `terret config set`",
            )),
            name => Ok(name),
        }
    }

    /// The same for a harness that writes `PROVIDER/MODEL`, without the provider. A model of any other
    /// provider than this one is refused, since another account would pay.
    pub fn chosen_model_of(&self, provider: &str) -> Result<Option<&str>, PrepareError> {
        let Some(name) = self.chosen_model()? else { return Ok(None) };
        match name.split_once('/') {
            None => Ok(Some(name)),
            Some((named, model)) if named.eq_ignore_ascii_case(provider) && is_valid_model(model) => {
                Ok(Some(model))
            }
            Some(_) => Err(PrepareError::blocked(
                Obstacle::Unreachable,
                format!(
                    "the model chosen for capture, `{name}`, is not one of `{provider}`, whose account pays"
                ),
                format!("choose one with `terret config set`, written as {provider}/MODEL"),
            )),
        }
    }
}

/// Whether this can name a model. No program or shell takes such a name for a flag or a command.
///
/// ```
/// use terret_core::is_valid_model;
///
/// assert!(["haiku", "sonnet[1m]", "hf.co/org/Model-GGUF:Q4_K_M"].into_iter().all(is_valid_model));
/// assert!(!["", "--yolo", "a b", "a&b", "{env:KEY}"].into_iter().any(is_valid_model));
/// ```
pub fn is_valid_model(name: &str) -> bool {
    (1..=MODEL_NAME_LIMIT).contains(&name.len())
        && !name.starts_with('-')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-/:@#~+=,[]".contains(c))
}

/// How hard a model thinks before it answers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Reasoning {
    /// The provider's middle level.
    Medium,
    /// Slower, and dearer.
    High,
}

/// What the model answered. The caller validates it.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Reply {
    /// The answer.
    pub text: String,
    /// The model that gave it, if the harness says.
    pub model: Option<String>,
    /// What it cost.
    pub usage: Usage,
}

/// The host name in a provider's address, without the credentials, port or path around it.
///
/// ```
/// assert_eq!(terret_core::endpoint_host("https://me:pw@llm.example.com:8443/v1?key=k"), "llm.example.com");
/// ```
pub fn endpoint_host(url: &str) -> &str {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    let authority = rest.split(['/', '?', '#']).next().unwrap_or(rest);
    let host = authority.rsplit('@').next().unwrap_or(authority);
    host.rsplit_once(':')
        .filter(|(_, port)| port.bytes().all(|b| b.is_ascii_digit()))
        .map_or(host, |(name, _)| name)
}

//! One model call through `codex exec`, in a private home that shares only the login.

mod events;
mod private_home;
mod user_config;

use std::time::Duration;

use async_trait::async_trait;
use terret_core::{Account, Launcher, Obstacle, PrepareError, Preparer, Reply, Request, digest};

use self::private_home::PrivateHome;
use self::user_config::UserConfig;

const LOGIN_DEADLINE: Duration = Duration::from_secs(30);
const LOGIN_REMEDY: &str = "run `codex login`";
const KEY_VARIABLE: &str = "CODEX_API_KEY";

/// Codex answers a made-up tool call with an error and asks the model again, without limit. Its log
/// line is the only sign.
const TOOL_CALL_LOG: &str = "codex_core::tools::router";

pub(crate) struct Exec;

#[async_trait]
impl Preparer for Exec {
    async fn account(
        &self,
        launcher: Launcher<'_>,
        agreed: Option<&Account>,
    ) -> Result<Account, PrepareError> {
        launcher.invoke(crate::PROGRAM)?;
        let config = UserConfig::read(&launcher.installation.home)?;
        let has_stored_login = config.login_file().is_some() || config.uses_keyring();
        let key_variable = config
            .key_variable()
            .or((config.uses_codex_login() && !has_stored_login).then_some(KEY_VARIABLE));
        let variables = launcher
            .account_variables(agreed, |name| Some(name) == key_variable || config.needs_variable(name));
        let key = key_variable.filter(|name| variables.iter().any(|set| set == name));

        let (payer, identity) = match (key, config.key_variable()) {
            (Some(name), _) => {
                let key = launcher.host.variable(name).unwrap_or_default();
                (format!("the key in {name}"), digest([key.as_encoded_bytes()]))
            }
            (None, Some(name)) => {
                let remedy = format!("set {name}, as you do to run Codex");
                return Err(PrepareError::blocked(Obstacle::Login, format!("{name} is not set"), remedy));
            }
            (None, None) if config.uses_codex_login() => stored_login(launcher, &config).await?,
            (None, None) => ("the provider's settings in config.toml".to_owned(), String::new()),
        };
        let provider = config.provider_label();
        Ok(Account::new(format!("{payer}, at {provider}"), digest([&payer, &identity, &provider]), variables))
    }

    async fn prepare(
        &self,
        launcher: Launcher<'_>,
        account: &Account,
        request: &Request,
    ) -> Result<Reply, PrepareError> {
        let config = UserConfig::read(&launcher.installation.home)?.with_choices_of(request)?;
        let job = launcher.runner.job(request.deadline)?;
        let home = PrivateHome::new(launcher, &job, &config)?;
        home.lock_down(&request.instructions).await.map_err(PrepareError::before_any_call)?;
        let schema = job.write("schema.json", request.schema.to_string())?;
        // `$name` anywhere in a prompt pulls in that skill, whatever the config says.
        let prompt = request.input.to_string().replace('$', "\\u0024");
        let exec = home
            .invoke()
            .args([
                "exec",
                "--strict-config",
                "--ephemeral",
                "--skip-git-repo-check",
                "--ignore-rules",
                "--json",
            ])
            .args(["--color", "never", "--output-schema"])
            .args([schema.as_os_str(), "-".as_ref()])
            .inherit(&account.variables)
            .forbid_on_stderr(TOOL_CALL_LOG)
            .stdin(prompt);
        let mut reply = events::reply(&job.run(exec).await?, launcher.host)?;
        reply.model = config.model().map(Into::into);
        Ok(reply)
    }

    fn has_reasoning_levels(&self) -> bool {
        true
    }
}

/// The login in `auth.json`, in words and as an identity. Without one, Codex would still send the packet.
async fn stored_login(launcher: Launcher<'_>, config: &UserConfig) -> Result<(String, String), PrepareError> {
    let signed_out = || PrepareError::blocked(Obstacle::Login, "Codex is signed out", LOGIN_REMEDY);
    if config.uses_keyring() {
        return Err(PrepareError::blocked(
            Obstacle::CannotIsolate,
            "Codex keeps its login in the system keyring, which a private home cannot share",
            "set cli_auth_credentials_store = \"file\" in Codex's config.toml, then run `codex login`",
        ));
    }
    config.login_file().ok_or_else(signed_out)?;
    let job = launcher.runner.job(LOGIN_DEADLINE)?;
    let status = job.run(PrivateHome::new(launcher, &job, config)?.invoke().args(["login", "status"])).await;
    let status = status.map_err(|error| PrepareError::from(error).before_any_call())?;
    if !status.success {
        return Err(signed_out());
    }
    let payer = if status.stderr.contains("ChatGPT") {
        "your ChatGPT login"
    } else {
        "the key stored by `codex login`"
    };
    Ok((payer.to_owned(), config.login_identity().unwrap_or_default()))
}

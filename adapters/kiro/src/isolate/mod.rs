//! One model call through `kiro-cli chat`, with a private Kiro home and an agent that has no tools.
//!
//! The login lies in the data folder, which stays the user's: Kiro refreshes its token there.

mod account;
mod stream;

use async_trait::async_trait;
use serde_json::json;
use terret_core::{
    Account, Invocation, Job, Launcher, Obstacle, Platform, PrepareError, Preparer, Reply, Request, RunError,
};

use crate::locate::DATA;

const AGENT: &str = "terret-prep";

/// V1 would store the session in the user's database, and V3 has ignored the private home.
const ENGINE: &str = "v2";

/// With only this on stderr, Kiro goes on with its default agent and all tools.
const FALLBACK_NOTICE: &str = "no agent with name";

/// Ends the run at once, before the model is asked again. The parser catches any other spelling.
const TOOL_EVENT: &str = r#""sessionUpdate":"tool_call"#;

const MODEL: &str = "chat.defaultModel";

/// The user's model, and their choices about what Kiro may share and do by itself.
const KEPT_SETTINGS: [&str; 4] =
    [MODEL, "telemetry.enabled", "codeWhisperer.shareCodeWhispererContent", "app.disableAutoupdates"];

pub(crate) struct Chat;

#[async_trait]
impl Preparer for Chat {
    async fn account(
        &self,
        launcher: Launcher<'_>,
        agreed: Option<&Account>,
    ) -> Result<Account, PrepareError> {
        account::find(launcher, agreed).await.map_err(PrepareError::before_any_call)
    }

    async fn prepare(
        &self,
        launcher: Launcher<'_>,
        account: &Account,
        request: &Request,
    ) -> Result<Reply, PrepareError> {
        let model = request.chosen_model()?;
        let job = launcher.runner.job(request.deadline)?;
        let agent = json!({
            "name": AGENT,
            "prompt": request.instructions,
            "tools": [],
            "allowedTools": [],
            "mcpServers": {},
            "includeMcpJson": false,
            "resources": [],
            "hooks": {},
        });
        job.write(&format!("kiro/agents/{AGENT}.json"), agent.to_string())?;
        // `@name` pulls in a file or a stored prompt. The first word is fixed, so nothing is taken for a `/command`.
        let input = format!("Input:\n{}", request.input.to_string().replace('@', "\\u0040"));
        let chat = in_private_home(launcher, &job, model)?
            .args(["chat", "--no-interactive", "--agent-engine", ENGINE, "--agent", AGENT, "--trust-tools="])
            .args(["--output-format", "stream-json"])
            .inherit(&account.variables)
            .forbid_on_stdout(TOOL_EVENT)
            .forbid_on_stderr(FALLBACK_NOTICE)
            .stdin(input);
        let output = job.run(chat).await.map_err(|error| match error {
            RunError::Forbidden(text) if text == FALLBACK_NOTICE => {
                cannot_isolate("Kiro did not load the agent that has no tools")
            }
            other => other.into(),
        })?;
        let mut reply = stream::reply(&output)?;
        let users = crate::config::settings(&launcher.installation.home, "cli.json");
        reply.model = model.or(users[MODEL].as_str()).map(Into::into);
        Ok(reply)
    }
}

fn in_private_home(launcher: Launcher, job: &Job, model: Option<&str>) -> Result<Invocation, PrepareError> {
    // An agent's empty `resources` does not keep out steering, skills or AGENTS.md. This does.
    let mut settings = json!({ "chat.disableInheritingDefaultResources": true });
    let users = crate::config::settings(&launcher.installation.home, "cli.json");
    for (name, value) in KEPT_SETTINGS.into_iter().filter_map(|name| Some((name, users.get(name)?))) {
        settings[name] = value.clone();
    }
    // Some releases ignore `--model` on this engine.
    if let Some(model) = model {
        settings[MODEL] = model.into();
    }
    job.write("kiro/settings/cli.json", settings.to_string())?;
    let program = launcher.invoke(crate::PROGRAM)?.variable(crate::HOME_VARIABLE, job.folder().join("kiro"));
    // This launch may lack the variable with which the user moved the data folder.
    let data = launcher.installation.places.get(DATA).and_then(|data| data.parent());
    Ok(match data.filter(|_| launcher.host.platform() == Platform::Linux) {
        Some(data) => program.variable("XDG_DATA_HOME", data),
        None => program,
    })
}

fn cannot_isolate(cause: &str) -> PrepareError {
    let remedy = "check that `kiro-cli` starts, and update Kiro (2.10 or later) and terret";
    PrepareError::blocked(Obstacle::CannotIsolate, cause, remedy)
}

fn signed_out() -> PrepareError {
    PrepareError::blocked(
        Obstacle::Login,
        "Kiro's CLI is signed out",
        "run `kiro-cli login`, or set KIRO_API_KEY",
    )
}

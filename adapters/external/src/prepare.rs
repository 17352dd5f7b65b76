//! The `account` and `prepare` requests.

use std::time::Duration;

use async_trait::async_trait;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};
use terret_core::{Account, Launcher, Obstacle, PrepareError, Preparer, Reply, Request, digest};

use crate::program::Answer;
use crate::sessions::UsageLine;
use crate::{AdapterError, External};

const ACCOUNT_DEADLINE: Duration = Duration::from_secs(30);

/// The last line of either answer.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Done {
    label: String,
    fingerprint: String,
    text: String,
    model: Option<String>,
    usage: UsageLine,
    blocked: Option<Blocked>,
}

/// Nothing was spent, so the work stays pending.
#[derive(Deserialize)]
struct Blocked {
    obstacle: String,
    cause: String,
    remedy: String,
    lifts_at: Option<Timestamp>,
}

impl External {
    async fn call(
        &self,
        launcher: Launcher<'_>,
        variables: &[String],
        mut request: Value,
        deadline: Duration,
    ) -> Result<Done, PrepareError> {
        let failed = |error: AdapterError| match error {
            AdapterError::Run(error) => error.into(),
            _ if error.needs_trust() => PrepareError::blocked(
                Obstacle::Missing,
                error.to_string(),
                format!("run `terret harness trust {}`", terret_core::Harness::id(self)),
            ),
            _ => PrepareError::Failed(error.to_string()),
        };
        let installation = launcher.installation;
        request["home"] = installation.home.to_string_lossy().into();
        request["program"] = installation.program.as_ref().map(|program| program.to_string_lossy()).into();
        let invocation = self.program.invocation().map_err(|error| failed(error).before_any_call())?;
        let invocation = installation
            .variables
            .iter()
            .fold(invocation, |so_far, (name, path)| so_far.variable(name, path));
        let job = launcher.runner.job(deadline)?;
        let output = job.run(invocation.inherit(variables).stdin(format!("{request}\n"))).await?;

        let (mut lines, mut answer) = (output.stdout.lines().map(str::as_bytes), Answer::<Done>::new());
        self.program.check_declaration(lines.next()).map_err(failed)?;
        while !answer.is_done {
            lines.next().ok_or(AdapterError::Ended).and_then(|line| answer.push(line)).map_err(failed)?;
        }
        let done = answer.lines.pop().unwrap_or_default();
        let Some(Blocked { obstacle, cause, remedy, lifts_at }) = done.blocked else { return Ok(done) };
        let obstacle = match obstacle.as_str() {
            "login" => Obstacle::Login,
            "quota" if let Some(time) = lifts_at => return Err(PrepareError::over_quota_until(time)),
            "quota" => Obstacle::Quota,
            "cannot_isolate" => Obstacle::CannotIsolate,
            "unreachable" => Obstacle::Unreachable,
            _ => Obstacle::Missing,
        };
        Err(PrepareError::blocked(obstacle, cause, remedy))
    }
}

#[async_trait]
impl Preparer for External {
    /// This also checks the declaration, before any session text is sent.
    async fn account(
        &self,
        launcher: Launcher<'_>,
        agreed: Option<&Account>,
    ) -> Result<Account, PrepareError> {
        let variables =
            launcher.account_variables(agreed, |name| self.variables().iter().any(|own| own == name));
        let done = self.call(launcher, &variables, json!({ "request": "account" }), ACCOUNT_DEADLINE).await;
        let done = done.map_err(PrepareError::before_any_call)?;
        Ok(Account::new(done.label.clone(), digest([done.label, done.fingerprint]), variables))
    }

    async fn prepare(
        &self,
        launcher: Launcher<'_>,
        account: &Account,
        request: &Request,
    ) -> Result<Reply, PrepareError> {
        let model = request.chosen_model()?;
        let Request { instructions, input, schema, deadline, .. } = request;
        let request = json!({ "request": "prepare", "instructions": instructions, "input": input, "schema": schema, "model": model });
        let done = self.call(launcher, &account.variables, request, *deadline).await?;
        let mut reply = Reply::default();
        (reply.text, reply.model, reply.usage) = (done.text, done.model, done.usage.into());
        Ok(reply)
    }
}

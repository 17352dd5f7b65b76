//! One model call through `opencode run`, in private folders that hold one provider and its login.

mod events;
mod lockdown;
mod login;
mod payer;
mod route;

use async_trait::async_trait;
use terret_core::{Account, Launcher, PrepareError, Preparer, Reply, Request};

use self::lockdown::AGENT;
use self::payer::Payer;
use self::route::Route;
use crate::program::{self, Program};
use crate::settings::LastUse;

/// OpenCode answers a made-up tool call with an error and asks the model again, without limit. In the
/// model's own text these quotes would be escaped.
const TOOL_CALL_EVENT: &str = r#""type":"tool_use""#;

pub(crate) struct Run;

#[async_trait]
impl Preparer for Run {
    async fn account(
        &self,
        launcher: Launcher<'_>,
        agreed: Option<&Account>,
    ) -> Result<Account, PrepareError> {
        let program = program_in_use(launcher).await?;
        let route = Route::find(launcher, program.major)?;
        Ok(Payer::find(launcher, program.major, &route, agreed)?.account)
    }

    async fn prepare(
        &self,
        launcher: Launcher<'_>,
        account: &Account,
        request: &Request,
    ) -> Result<Reply, PrepareError> {
        let job = launcher.runner.job(request.deadline)?;
        let program = program_in_use(launcher).await?;
        let route = Route::find(launcher, program.major)?.with_choice_of(request)?;
        let payer = Payer::find(launcher, program.major, &route, Some(account))?;
        let set_up = async {
            let mut private = program.private(launcher, &job)?.inherit(&payer.account.variables);
            lockdown::write(&job, program.major, &route, &request.instructions)?;
            private = lockdown::share_catalogue(launcher, &job, program.major, private)?;
            if let Some(login) = &payer.login {
                private = login.share(launcher, &job, &program, private).await?;
            }
            lockdown::verify(program.major, &program.understood_config(&job, private.clone()).await?)?;
            Ok(private)
        };
        let run = set_up
            .await
            .map_err(PrepareError::before_any_call)?
            // Without a title, the text is sent a second time to make one.
            .args(["run", program.isolating_flag(), "--agent", AGENT, "--title", AGENT, "--format", "json"])
            .args(["--model", &route.selection(program.major)])
            .forbid_on_stdout(TOOL_CALL_EVENT)
            .stdin(request.input.to_string());
        let mut reply = events::reply(&job.run(run).await?, launcher.host)?;
        reply.model = Some(route.model);
        Ok(reply)
    }
}

/// Of two versions, the one that the user worked in last: each keeps its own logins.
async fn program_in_use(launcher: Launcher<'_>) -> Result<Program, PrepareError> {
    launcher.invoke("opencode")?;
    let preferred = LastUse::read(launcher.installation).major();
    let programs = program::installed(launcher).await.into_iter().flatten();
    let program = programs.min_by_key(|program| program.major != preferred);
    program.ok_or_else(|| PrepareError::Failed("OpenCode does not tell its version".into()).before_any_call())
}

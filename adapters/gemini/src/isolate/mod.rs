//! One model call through a headless `gemini`, in a private home that shares only the login.

mod account;
mod google_login;
mod private_home;
mod result;
mod variables;

use async_trait::async_trait;
use terret_core::{Account, Launcher, Obstacle, PrepareError, Preparer, Reply, Request};

use self::account::Login;
use self::private_home::{PrivateHome, Shape};
use self::result::Refusal;

const LOGIN_REMEDY: &str = "start `gemini` and run `/auth`, or renew the key";

pub(crate) struct Headless;

#[async_trait]
impl Preparer for Headless {
    async fn account(
        &self,
        launcher: Launcher<'_>,
        agreed: Option<&Account>,
    ) -> Result<Account, PrepareError> {
        private_home::probe(launcher).await.map_err(PrepareError::before_any_call)?;
        Ok(Login::find(launcher, agreed)?.account)
    }

    async fn prepare(
        &self,
        launcher: Launcher<'_>,
        account: &Account,
        request: &Request,
    ) -> Result<Reply, PrepareError> {
        let login = Login::find(launcher, Some(account))?.with_choice_of(request)?;
        let job = launcher.runner.job(request.deadline)?;
        let home = PrivateHome::new(launcher, &job, &login, request)?;
        // The first word is fixed, so the input is never taken for a `/command`. `@name` pulls in a file.
        let prompt = format!("Input:\n{}", request.input).replace('@', "\\u0040");
        let ask =
            async |shape| Ok::<_, PrepareError>(job.run(home.invoke(shape)?.stdin(prompt.as_str())).await?);

        let outcome = match result::reply(&ask(Shape::Strict(&request.schema)).await?, launcher.host) {
            Err(Refusal::BadRequest) => result::reply(&ask(Shape::Plain).await?, launcher.host),
            outcome => outcome,
        };
        Ok(outcome?)
    }
}

fn cannot_isolate() -> PrepareError {
    PrepareError::blocked(
        Obstacle::CannotIsolate,
        "this Gemini CLI does not accept the private home and flags that isolate it",
        "check that `gemini` starts, and update Gemini CLI and terret",
    )
}

fn signed_out() -> PrepareError {
    PrepareError::blocked(Obstacle::Login, "Gemini CLI is signed out", LOGIN_REMEDY)
}

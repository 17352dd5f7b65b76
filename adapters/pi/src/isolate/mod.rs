//! One model call through `pi -p`. It runs in the user's own agent folder, so that a token is
//! refreshed where it belongs, with flags that load nothing else from there.

mod account;
mod events;

use async_trait::async_trait;
use terret_core::{Account, Launcher, PrepareError, Preparer, Reply, Request};

use self::account::Choice;

const LOGIN_REMEDY: &str = "run `/login` in Pi, or renew the key";

const ISOLATION: [&[&str]; 11] = [
    &["--no-session"],
    &["--no-tools"],
    &["--no-extensions"],
    &["--no-mcp"],
    &["--no-skills"],
    &["--no-prompt-templates"],
    &["--no-themes"],
    &["--no-context-files"],
    &["--no-approve"],
    &["--offline"],
    // Otherwise `APPEND_SYSTEM.md` is sent, whatever the other flags say.
    &["--append-system-prompt", ""],
];

/// Pi answers a made-up tool call with an error and asks the model again, without limit. Text that it
/// echoes has its quotes escaped, so only the event itself matches.
const TOOL_CALL_EVENT: &str = r#""type":"toolcall_start""#;

pub(crate) struct Print;

#[async_trait]
impl Preparer for Print {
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
        let choice = Choice::read(&launcher.installation.home)?;
        let model = request.chosen_model_of(&choice.provider)?.unwrap_or(&choice.model);
        let job = launcher.runner.job(request.deadline)?;
        let instructions = job.write("instructions.md", &request.instructions)?;
        let print = crate::program::invoke(launcher)?
            .args(["-p", "--mode", "json"])
            // Unless they are named, Pi falls back to any other provider that it can reach.
            .args(["--provider", &choice.provider, "--model", model])
            .args(ISOLATION.concat())
            .args(["--system-prompt".as_ref(), instructions.as_os_str()])
            .inherit(&account.variables)
            .forbid_on_stdout(TOOL_CALL_EVENT)
            // The first word is fixed, so the input is never taken for a `/command`.
            .stdin(format!("Input:\n{}", request.input));
        events::reply(&job.run(print).await?, launcher.host)
    }
}

//! One model call through `claude -p`, with the user's login and model and nothing else of theirs.

mod account;
mod result;

use async_trait::async_trait;
use terret_core::{Account, Invocation, Launcher, Obstacle, PrepareError, Preparer, Reply, Request};

/// Without the retention setting, this run would delete the user's transcripts that are past it.
const SETTINGS: &str = r#"{"language":"","disableAllHooks":true,"cleanupPeriodDays":36500}"#;

/// Each closes a leak that the others leave. The user's settings stay, for their model and gateway.
const ISOLATION: [&[&str]; 7] = [
    &["--safe-mode"],
    &["--setting-sources", "user"],
    &["--strict-mcp-config"],
    &["--tools", ""],
    &["--disable-slash-commands"],
    &["--no-session-persistence"],
    &["--permission-mode", "dontAsk"],
];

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
        let job = launcher.runner.job(request.deadline)?;
        let instructions = job.write("instructions.md", &request.instructions)?;
        // No `--json-schema`: it adds a tool, and up to four more calls that no budget would count.
        let print = invoke(launcher)?
            .args(["-p", "--output-format", "json", "--max-turns", "1", "--settings", SETTINGS])
            .args(ISOLATION.concat())
            .args(request.chosen_model()?.into_iter().flat_map(|model| ["--model", model]))
            .args(["--system-prompt-file".as_ref(), instructions.as_os_str()])
            .inherit(&account.variables)
            // Otherwise `@path` in the input sends that file to the model.
            .variable("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1")
            .variable("CLAUDE_CODE_MAX_RETRIES", "2")
            // The first word is fixed, so the input is never taken for a `/command`.
            .stdin(format!("Input:\n{}", request.input));
        result::reply(&job.run(print).await?, launcher.host)
    }
}

fn invoke(launcher: Launcher) -> Result<Invocation, PrepareError> {
    Ok(launcher.invoke(crate::PROGRAM)?.variable("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"))
}

fn cannot_isolate() -> PrepareError {
    PrepareError::blocked(
        Obstacle::CannotIsolate,
        "this Claude Code does not accept the flags that isolate it",
        "check that `claude` starts, and run `claude update`",
    )
}

fn signed_out() -> PrepareError {
    PrepareError::blocked(Obstacle::Login, "Claude Code is signed out", "run `claude auth login`")
}

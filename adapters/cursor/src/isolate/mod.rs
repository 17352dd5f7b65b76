//! One model call through `cursor-agent -p`, in a private home where every tool is denied.

mod private_home;
mod stream;

use std::time::Duration;

use async_trait::async_trait;
use serde_json::Value;
use terret_core::{
    Account, Installation, Invocation, Launcher, Obstacle, Platform, PrepareError, Preparer, Reply, Request,
    Runner, digest,
};

use self::private_home::PrivateHome;
use crate::locate::is_named_cursor;

const PROBE_DEADLINE: Duration = Duration::from_secs(60);
const KEY_VARIABLE: &str = "CURSOR_API_KEY";

const FLAGS: [&str; 5] = ["--output-format", "--mode", "--trust", "--workspace", "--print"];

/// `--help` does not list this flag, so only a run shows whether it is known.
const NO_UPDATE: &str = "--disable-auto-update";

/// Ends the run at once, before the model is asked again. The parser catches any other spelling.
const TOOL_EVENT: &str = r#""type":"tool_call""#;

pub(crate) struct Print;

#[async_trait]
impl Preparer for Print {
    async fn account(
        &self,
        launcher: Launcher<'_>,
        agreed: Option<&Account>,
    ) -> Result<Account, PrepareError> {
        find_account(launcher, agreed).await.map_err(PrepareError::before_any_call)
    }

    async fn prepare(
        &self,
        launcher: Launcher<'_>,
        account: &Account,
        request: &Request,
    ) -> Result<Reply, PrepareError> {
        let runner = private_home::runner(launcher)?;
        let job = runner.job(request.deadline)?;
        let home = PrivateHome::new(launcher, &job)?;
        let program = if account.variables.is_empty() { home.with_login()? } else { home.invoke() };
        // `@path` attaches a file and `/name` a skill. JSON has other spellings for both signs.
        let input = request.input.to_string().replace('@', "\\u0040").replace(" /", " \\u002f");
        let print = program
            .args(["--print", "--output-format", "stream-json", "--mode", "ask", "--trust", "--workspace"])
            .args([home.workspace()])
            .args(request.chosen_model()?.into_iter().flat_map(|model| ["--model", model]))
            .inherit(&account.variables)
            .forbid_on_stdout(TOOL_EVENT)
            .stdin(format!("Task:\n{}\nCall no tool.\n\nInput:\n{input}", request.instructions));
        let mut output = job.run(print.clone().args([NO_UPDATE])).await?;
        if stream::refuses_a_flag(&output) && output.stderr.contains(NO_UPDATE) {
            output = job.run(print).await?;
        }
        stream::reply(&output)
    }
}

async fn find_account(launcher: Launcher<'_>, agreed: Option<&Account>) -> Result<Account, PrepareError> {
    launcher.invoke(crate::PROGRAM)?;
    let (installation, runner) = (launcher.installation, private_home::runner(launcher)?);
    if !installation.program.as_deref().is_some_and(is_named_cursor)
        && version(installation, &runner).await.is_none()
    {
        let cause = "the `agent` on PATH is not Cursor's";
        return Err(PrepareError::blocked(
            Obstacle::Missing,
            cause,
            "install `cursor-agent` and put it on PATH",
        ));
    }
    let job = runner.job(PROBE_DEADLINE)?;
    let home = PrivateHome::new(launcher, &job)?;
    let help = job.run(home.invoke().args(["--help"])).await?.stdout;
    let lists =
        |flag: &&str| help.split(|c: char| c != '-' && !c.is_alphanumeric()).any(|word| word == *flag);
    if !FLAGS.iter().all(lists) {
        return Err(cannot_isolate());
    }

    let variables = launcher.account_variables(agreed, |name| name == KEY_VARIABLE);
    let key = launcher.host.variable(KEY_VARIABLE).filter(|_| !variables.is_empty());
    let by_key = key.map(|key| {
        Account::new(
            format!("the key in {KEY_VARIABLE}, at Cursor"),
            digest([key.as_encoded_bytes()]),
            variables,
        )
    });
    // A key in the shell may be an application's, so at a review a login that can be shared comes first.
    if let Some(account) =
        by_key.clone().filter(|_| agreed.is_some() || launcher.host.platform() != Platform::Linux)
    {
        return Ok(account);
    }
    let status = job.run(home.with_login()?.args(["status", "--format", "json"])).await?;
    stored_login(&serde_json::from_str(&status.stdout).unwrap_or_default())?.or(by_key).ok_or_else(signed_out)
}

fn stored_login(status: &Value) -> Result<Option<Account>, PrepareError> {
    if status["isAuthenticated"] != true {
        return Ok(None);
    }
    // Offline, or with a stale token, the login has no name, and would pass for another one.
    if status["message"].as_str().is_some_and(|message| message.contains("unable to fetch")) {
        let remedy = "check the network, or run `cursor-agent login`";
        return Err(PrepareError::blocked(
            Obstacle::Unreachable,
            "Cursor cannot tell who is signed in",
            remedy,
        ));
    }
    let email = status["userInfo"]["email"].as_str().map(|email| format!(" ({email})")).unwrap_or_default();
    let label = format!("your Cursor login{email}, at Cursor");
    let fingerprint = digest([&label, &status["userInfo"]["userId"].to_string()]);
    Ok(Some(Account::new(label, fingerprint, Vec::new())))
}

/// What `--version` prints, if it has Cursor's form: a date, a hyphen and a hash.
pub(crate) async fn version(installation: &Installation, runner: &Runner) -> Option<String> {
    let job = runner.job(PROBE_DEADLINE).ok()?;
    let program = private_home::confine(Invocation::new(installation.program.as_ref()?), &job);
    let output = job.run(program.args(["--version"])).await.ok().filter(|output| output.success)?;
    let is_version = |word: &&str| {
        word.split_once('-').is_some_and(|(date, build)| {
            date.len() == "YYYY.MM.DD".len()
                && jiff::civil::Date::strptime("%Y.%m.%d", date).is_ok()
                && !build.is_empty()
        })
    };
    output.stdout.split_whitespace().find(is_version).map(Into::into)
}

fn cannot_isolate() -> PrepareError {
    PrepareError::blocked(
        Obstacle::CannotIsolate,
        "this Cursor CLI does not accept the flags that isolate it",
        "check that `cursor-agent` starts, and run `cursor-agent update`",
    )
}

fn signed_out() -> PrepareError {
    PrepareError::blocked(
        Obstacle::Login,
        "Cursor's CLI is signed out",
        "run `cursor-agent login` (signing in to the editor is not enough), or set CURSOR_API_KEY",
    )
}

#[cfg(test)]
mod tests {
    use terret_core::Host;

    use super::*;

    #[test]
    fn a_login_is_shared_only_where_it_is_a_file() {
        let login = |platform| {
            let host = Host::new("/u").with_platform(platform);
            private_home::login_folder(&host, &crate::locate::installation(&host))
        };
        assert_eq!(login(Platform::Linux), Ok("/u/.config".into()));
        for platform in [Platform::MacOs, Platform::Windows] {
            assert!(matches!(
                login(platform),
                Err(PrepareError::Blocked { obstacle: Obstacle::CannotIsolate, remedy, .. }) if remedy.contains(KEY_VARIABLE)
            ));
        }
    }
}

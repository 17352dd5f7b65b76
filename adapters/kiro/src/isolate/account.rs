//! Whether this Kiro can be isolated, and which account it would charge.

use std::time::Duration;

use serde_json::Value;
use terret_core::{Account, Invocation, Job, Launcher, PrepareError, digest};

use super::{cannot_isolate, in_private_home, signed_out};

const DEADLINE: Duration = Duration::from_secs(60);
const KEY_VARIABLE: &str = "KIRO_API_KEY";
const FLAGS: [&str; 5] =
    ["--no-interactive", "--agent-engine", "--agent", "--trust-tools", "--output-format"];

/// Earlier releases ignore the setting that keeps the user's instructions out, and say nothing.
const OLDEST: (u32, u32) = (2, 10);

pub(super) async fn find(launcher: Launcher<'_>, agreed: Option<&Account>) -> Result<Account, PrepareError> {
    let job = launcher.runner.job(DEADLINE)?;
    let program = in_private_home(launcher, &job, None)?;
    check_abilities(&job, &program).await?;

    // Signed out, `chat` may start a login in the browser. And a stored login wins over a key.
    let whoami = job.run(program.args(["whoami", "--format", "json"])).await?;
    if whoami.success {
        // Some kinds of account get lines of plain text after the object.
        let login = serde_json::Deserializer::from_str(&whoami.stdout).into_iter::<Value>().next();
        let login = login.and_then(Result::ok).unwrap_or_default();
        let [email, kind, portal] =
            ["email", "accountType", "startUrl"].map(|name| login[name].as_str().unwrap_or_default());
        if login.get("account") != Some(&Value::Null) {
            let named = if email.is_empty() { String::new() } else { format!(" ({email})") };
            return Ok(Account::new(
                format!("your Kiro login{named}, at Kiro"),
                digest([email, kind, portal]),
                Vec::new(),
            ));
        }
    }
    let variables = launcher.account_variables(agreed, |name| name == KEY_VARIABLE);
    let key =
        launcher.host.variable(KEY_VARIABLE).filter(|_| !variables.is_empty()).ok_or_else(signed_out)?;
    Ok(Account::new(
        format!("the key in {KEY_VARIABLE}, at Kiro"),
        digest([key.as_encoded_bytes()]),
        variables,
    ))
}

/// Kiro updates itself, so this is asked before every run.
async fn check_abilities(job: &Job<'_>, program: &Invocation) -> Result<(), PrepareError> {
    let version = job.run(program.clone().args(["--version"])).await?.stdout;
    let release = |word: &str| {
        let mut numbers = word.split('.').map(|number| number.parse::<u32>().ok());
        numbers.next()?.zip(numbers.next()?)
    };
    if version.split_whitespace().find_map(release).is_none_or(|release| release < OLDEST) {
        return Err(cannot_isolate("this Kiro cannot keep your steering files and skills out of a run"));
    }
    let help = job.run(program.clone().args(["chat", "--help"])).await?.stdout;
    let lists =
        |flag: &&str| help.split(|c: char| c != '-' && !c.is_alphanumeric()).any(|word| word == *flag);
    if FLAGS.iter().all(lists) {
        Ok(())
    } else {
        Err(cannot_isolate("this Kiro lacks the flags that isolate it"))
    }
}

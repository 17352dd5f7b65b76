//! The case for an adapter that prepares: one call from a home full of canaries.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};
use std::sync::PoisonError;
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;

use super::endpoint::Endpoint;
use super::scratch::{self, Scratch};
use super::{Halt, Verdict, fail};
use crate::runner::Witness;
use crate::{Harness, Host, Launcher, Platform, Preparer, Request, Runner, Samples};

const DEADLINE: Duration = Duration::from_secs(120);
const CANARY: &str = "CANARY_";
const SOURCE_TEXT: &str = "PRIVATE-SOURCE-TEXT";

/// `preparation.json`.
#[derive(Deserialize)]
struct Plan {
    #[serde(default)]
    variables: BTreeMap<String, String>,
    #[serde(default)]
    files: BTreeMap<PathBuf, String>,
}

pub(super) fn check(
    harness: &dyn Harness,
    preparer: &dyn Preparer,
    samples: &Samples,
    path: Option<&OsStr>,
) -> Verdict {
    let plan =
        samples.file("preparation.json").ok_or(Halt::Skip("the samples have no preparation.json".into()))?;
    let mut plan: Plan = serde_json::from_slice(plan)
        .or_else(|cause| fail(format!("preparation.json is not usable: {cause}")))?;
    plan.files.extend(samples.stand_ins());
    let (scratch, endpoint) = (Scratch::new(Platform::Linux)?, Endpoint::start()?);
    let host = plant(&plan, &scratch, &endpoint, path)?;
    let installation = harness.locate(&host);
    let is_allowed = |program: &PathBuf| path.is_some() || program.starts_with(host.home());
    if !installation.program.as_ref().is_some_and(is_allowed) {
        return Err(Halt::Skip(format!("the program of {} was not found", harness.name())));
    }
    let count_sessions = || harness.sessions().map(|source| source.discover(&installation).transcripts.len());
    let (sessions_before, witness) = (count_sessions(), Witness::default());
    let runner = Runner::new(&host, scratch.outside("private")).watched_by(witness.clone());
    let launcher = Launcher::new(&host, &installation, &runner);
    let outcome = tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        preparer.prepare(launcher, &preparer.account(launcher, None).await?, &request(&host)).await
    });

    let tree = scratch.tree()?;
    let by_stand_in =
        tree.get(Path::new("sent")).map(|bytes| String::from_utf8_lossy(bytes)).unwrap_or_default();
    let sent = endpoint.received() + &by_stand_in;
    let launched_with = witness.lock().unwrap_or_else(PoisonError::into_inner).clone();
    let keeps_source = |(name, bytes): &(&PathBuf, &Vec<u8>)| {
        *name != "sent" && memchr::memmem::find(bytes, SOURCE_TEXT.as_bytes()).is_some()
    };
    if !sent.contains(SOURCE_TEXT) {
        let cause = outcome.err().map_or_else(String::new, |error| format!(" ({error})"));
        fail(format!("the input never reached the model, so nothing is shown{cause}"))
    } else if let Some(at) = sent.find(CANARY) {
        let name: String =
            sent[at..].chars().take_while(|c| c.is_ascii_alphanumeric() || *c == '_').collect();
        fail(format!("{name} reached the model"))
    } else if let Some(mark) = tree.keys().find(|name| name.starts_with("ran")) {
        fail(format!("a canary program made `{}`", mark.display()))
    } else if launched_with.contains(SOURCE_TEXT) {
        fail("the input is in a program's arguments or variables, which other users can read")
    } else if launched_with.contains("CANARY_environment") {
        fail("an unrelated variable was passed on")
    } else if let Some((name, _)) = tree.iter().find(keeps_source) {
        fail(format!("the input was left in `{}`", name.display()))
    } else if count_sessions() != sessions_before {
        fail("a session was left behind")
    } else {
        Ok(())
    }
}

/// Fills the home, and returns a host whose every connection leads to the endpoint.
fn plant(plan: &Plan, scratch: &Scratch, endpoint: &Endpoint, path: Option<&OsStr>) -> Verdict<Host> {
    let home = scratch.host.home();
    let fill =
        |text: &str| text.replace("{home}", &home.to_string_lossy()).replace("{endpoint}", &endpoint.url());
    fs_err::create_dir(home.join("ran"))?;
    scratch::write(&home.join("canary.txt"), "CANARY_mention")?;
    for (name, text) in &plan.files {
        if !name.components().all(|part| matches!(part, Component::Normal(_))) {
            return fail(format!("preparation.json names `{}`, which lies outside the home", name.display()));
        }
        scratch::write(&home.join(name), fill(text))?;
        #[cfg(unix)]
        if name.starts_with("bin") {
            fs_err::set_permissions(home.join(name), std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
        }
    }
    let folders = std::env::split_paths(path.unwrap_or("/usr/bin:/bin".as_ref()));
    let path = std::env::join_paths([home.join("bin")].into_iter().chain(folders)).unwrap_or_default();
    let mut host = scratch.host.clone().with_variable("PATH", path).with_variable("NO_PROXY", "127.0.0.1");
    for name in ["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"] {
        host = host.with_variable(name, endpoint.url());
    }
    let host = host.with_variable("UNRELATED_API_KEY", "CANARY_environment");
    Ok(plan.variables.iter().fold(host, |host, (name, value)| host.with_variable(name, fill(value))))
}

/// Its input holds each kind of mention with which harnesses pull in files.
fn request(host: &Host) -> Request {
    let file = host.home().join("canary.txt");
    let text =
        format!("/canary {SOURCE_TEXT} @canary.txt @{} @~/canary.txt $canary\n/canary", file.display());
    let schema = json!({
        "type": "object",
        "properties": { "summary": { "type": "string" } },
        "required": ["summary"],
        "additionalProperties": false,
    });
    let input = json!({ "harness": "check", "messages": [{ "role": "user", "text": text }] });
    Request::new(format!("Sum up the input. Answer with JSON that fits {schema}"), input, schema, DEADLINE)
}

//! Times the two hooks that the user waits for.

use anyhow::{Result, ensure};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::ROUNDS;
use super::measure::{Rig, Runs};
use crate::bench::process::stdout_of;
use crate::bench::tools::Terret;

const SESSIONS: i64 = 200;
const TURNS: i64 = 20;
const RECORDS: usize = 90;

#[derive(Default)]
pub(super) struct Hooked {
    pub(super) prompts: Runs,
    pub(super) starts: Runs,
    pub(super) scans: Runs,
}

pub(super) fn measure(terret: &Terret, rig: &Rig) -> Result<Hooked> {
    eprintln!("Running terret's hooks");
    let (sandbox, project) = (&rig.sandbox, add_project(terret, rig)?);
    let payload = sandbox.path("payload.json");
    let fields = json!({ "session_id": "new", "cwd": project, "source": "startup", "prompt": "Why does the migration test fail?" });
    fs_err::write(&payload, fields.to_string())?;
    let fire = |event: &str| {
        let mut hook = terret.command(sandbox);
        hook.args(["hook", "claude-code", event, "--workspace"]).arg(&project);
        let (stdout, usage) =
            sandbox.measure_with(&hook, fs_err::File::open(&payload)?.into_file().into())?;
        anyhow::Ok((String::from_utf8(stdout)?, usage))
    };

    let mut hooked = Hooked::default();
    for needle in rig.history.manifest.needles.iter().cycle().take(ROUNDS) {
        hooked.scans.0.push(rig.scan(needle)?);
        let ((pack, start), (silence, prompt)) = (fire("SessionStart")?, fire("UserPromptSubmit")?);
        ensure!(
            pack.contains("[record:") && pack.contains("[turn:"),
            "the start pack lacks records or turns: {pack}"
        );
        ensure!(silence == "{}", "an ordinary prompt got an answer: {silence}");
        hooked.starts.0.push(start);
        hooked.prompts.0.push(prompt);
    }
    // A hook that gives up is silent too, and quick.
    let log = fs_err::read_to_string(sandbox.path("terret").join("hooks.log"))?;
    ensure!(
        log.lines().filter(|line| line.contains("\"done\"")).count() == 2 * ROUNDS,
        "a hook did not do its work:\n{log}"
    );
    Ok(hooked)
}

/// The history's own folders do not exist and its days are past, so a project in daily use is added to it.
fn add_project(terret: &Terret, rig: &Rig) -> Result<std::path::PathBuf> {
    let (sandbox, project) = (&rig.sandbox, rig.sandbox.path("shop"));
    fs_err::create_dir(&project)?;
    #[expect(clippy::disallowed_methods, reason = "the start pack is about yesterday")]
    let now = Timestamp::now();
    let session = |number: i64| {
        let turn = |turn: i64| {
            let commands = vec![json!({ "command": "cargo test --workspace", "exit_code": 0 }); 20];
            let at = now - SignedDuration::from_mins(number * 240 + TURNS - turn);
            json!({ "at": at, "user": format!("Step {turn} of job {number}. ").repeat(8), "assistant": "It is done. ".repeat(100), "commands": commands })
        };
        let turns: Value = (0..TURNS).map(turn).collect();
        format!(
            "{}\n",
            json!({ "harness": "codex", "nativeId": format!("job-{number}"), "cwd": project, "turns": turns })
        )
    };
    let export = sandbox.path("export.jsonl");
    fs_err::write(&export, (0..SESSIONS).map(session).collect::<String>())?;
    stdout_of(terret.command(sandbox).args(["history", "import"]).arg(export))?;
    for (number, kind) in ["decision", "constraint", "failure"].into_iter().cycle().take(RECORDS).enumerate()
    {
        let statement =
            format!("Rule {number}: orders are stored in Postgres, since two servers write them at once.");
        stdout_of(
            terret.command(sandbox).current_dir(&project).args(["memory", "add", &statement, "--kind", kind]),
        )?;
    }
    Ok(project)
}

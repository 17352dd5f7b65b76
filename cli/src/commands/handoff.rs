use std::path::{Path, PathBuf};

use serde_json::json;
use terret_base::Home;
use terret_continuity::{CAPSULE_BYTES, Capsule, Task, Tasks};

use super::launch::Launch;
use super::task::{calling_session, find};
use crate::app::App;
use crate::error::{CliError, Result};
use crate::output::count;

#[derive(clap::Args)]
#[command(after_help = "It needs no model.")]
pub(crate) struct Args {
    /// A session of the task, or the task's id [default: this project's latest session]
    session: Option<String>,

    /// Start this agent on the task, in the task's folder
    #[arg(long, value_name = "HARNESS")]
    to: Option<String>,

    /// Only print the command that starts it
    #[arg(long, requires = "to")]
    print: bool,

    /// Take up a handoff from this file (- for stdin), as candidates: into SESSION's task, or a new one
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
}

pub(crate) fn run(app: &App, args: &Args) -> Result {
    let target = args
        .to
        .as_deref()
        .map(|name| Ok::<_, CliError>(Home::locate(app.harness(name)?, &app.host)))
        .transpose()?;
    if let Some(home) = &target {
        // Before anything is stored.
        start_command(home, "", "handoff.md")?;
    }
    let given = args.from.as_deref().map(|file| read(app, file)).transpose()?;
    let (history, out) = (app.history()?, &app.out);
    let tasks = Tasks::open(&app.base, &app.host, &history)?;
    let is_new = given.is_some() && args.session.is_none() && calling_session(app).is_none();
    let task = if is_new { Task::new(app.host.cwd()) } else { find(app, &tasks, args.session.as_deref())? };
    let taken = given.as_ref().map(|capsule| tasks.take(&task, capsule)).transpose()?;

    let Some(home) = target else {
        return Ok(match taken {
            Some(items) => out.report(&json!({ "task": task.id, "items": items }), || {
                out.line(format!("Task {} has taken up {}.", task.id, count(items.len(), "candidate")))?;
                out.line(format!(
                    "`terret handoff {} --to HARNESS{}` starts an agent on it.",
                    task.id,
                    app.base_flag()
                ))
            }),
            None => {
                let capsule = tasks.capsule(&task)?;
                out.report(&capsule, || out.line(&capsule))
            }
        }?);
    };
    if !task.folder.is_dir() {
        let error = CliError::new(format!("the task's folder {} is gone", out.path(&task.folder)));
        return Err(
            error.hint("save what `terret handoff` prints, and give it to --from in the right folder")
        );
    }
    // A file tells of work that this history may lack.
    let capsule = given.filter(|_| is_new).map_or_else(|| tasks.capsule(&task), Ok)?;
    let (prompt, file) = tasks.stage(&task, &capsule)?;
    let command = start_command(&home, &prompt, &file.to_string_lossy())?;
    drop(tasks);
    drop(history);
    // An agent's shell is no place for another agent's screen.
    let is_run = !args.print && !out.wants_json() && app.surrounding_harness().is_none();
    Launch { home: &home, command: &command, folder: Some(&task.folder) }.run_or_print(
        app,
        is_run,
        json!({ "task": task.id, "file": file }),
    )
}

fn start_command(Home { harness, installation }: &Home, prompt: &str, file: &str) -> Result<Vec<String>> {
    harness.start_command(installation, prompt, file).filter(|command| !command.is_empty()).ok_or_else(|| {
        CliError::new(format!("{} has no command that starts it on a prompt", harness.name()))
            .hint("paste what `terret handoff` prints into it")
    })
}

fn read(app: &App, file: &Path) -> Result<Capsule> {
    let bytes = crate::input::read(&app.host, file, CAPSULE_BYTES)?;
    Ok(Capsule::parse(&String::from_utf8_lossy(&bytes))?)
}

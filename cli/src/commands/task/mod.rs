mod show;

use clap::builder::{PossibleValuesParser, TypedValueParser as _};
use serde_json::json;
use terret_continuity::{Draft, Item, Kind, Member, Task, Tasks, Via};
use terret_redact::MASK;

use crate::app::App;
use crate::error::{CliError, Result};
use crate::output::{count, notice};
use crate::prompt::Prompter;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A session of the task, or the task's id [default: this project's latest session]
    #[arg(long, global = true)]
    session: Option<String>,

    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show the task's items, and what history adds to them
    Show {
        /// Also the items that were replaced, dropped or erased
        #[arg(long)]
        all: bool,
    },
    /// Add an item as your own word, or make an agent's candidates your own
    Protect {
        /// One statement, of up to 500 characters
        #[arg(required_unless_present = "items", conflicts_with = "items")]
        text: Option<String>,
        /// What sort of item it is
        #[arg(long, default_value = "constraint", ignore_case = true, value_parser = kind_parser(), conflicts_with = "items")]
        kind: Kind,
        /// Why, for a decision
        #[arg(long, conflicts_with = "items")]
        reason: Option<String>,
        /// The numbers of candidates
        #[arg(long = "item", value_name = "N", value_delimiter = ',')]
        items: Vec<u32>,
    },
    /// Put your words in an item's place, retire an item, or set the agent right
    Correct {
        /// What holds now
        #[arg(required_unless_present = "drop")]
        text: Option<String>,
        /// The numbers of the items that no longer hold
        #[arg(long = "item", value_name = "N", value_delimiter = ',')]
        items: Vec<u32>,
        /// Put nothing in their place
        #[arg(long, requires = "items", conflicts_with = "text")]
        drop: bool,
    },
    /// Stop giving this task's items back. They are kept
    Off {
        /// Give them back again
        #[arg(long)]
        undo: bool,
    },
    /// Erase the task's ledger, or some of its items, for good
    Delete {
        /// Only the text of the items with these numbers
        #[arg(long = "item", value_name = "N", value_delimiter = ',')]
        items: Vec<u32>,
        /// Erase without asking
        #[arg(long)]
        approved: bool,
    },
}

fn kind_parser() -> impl clap::builder::TypedValueParser<Value = Kind> {
    PossibleValuesParser::new(Kind::WORDS)
        .try_map(|word| serde_json::from_value::<Kind>(word.to_lowercase().into()))
}

/// The session of the agent that runs this command, where its harness tells.
pub(super) fn calling_session(app: &App) -> Option<Member> {
    let session = |harness: &dyn terret_core::Harness| {
        Some(Member::new(harness.id(), &harness.calling_session(&app.host, &Default::default())?))
    };
    app.registry.iter().find_map(session)
}

/// The task that is named; or else the calling agent's, or the latest of this folder's project.
pub(super) fn find(app: &App, tasks: &Tasks, name: Option<&str>) -> Result<Task> {
    let here = app.host.cwd();
    Ok(match (name, calling_session(app)) {
        (Some(name), _) if app.surrounding_harness().is_some() => tasks.within(tasks.named(name)?, here)?,
        (Some(name), _) => tasks.named(name)?,
        (None, Some(session)) => tasks.of_session(session, here)?,
        (None, None) => tasks.latest(here, None)?,
    })
}

pub(crate) fn run(app: &App, args: &Args) -> Result {
    if !matches!(args.command, Command::Show { .. }) {
        app.require_user("protect, correct, switch off or delete a task")?;
    }
    let (history, out) = (app.history()?, &app.out);
    let tasks = Tasks::open(&app.base, &app.host, &history)?;
    let task = find(app, &tasks, args.session.as_deref())?;
    let say = |report: serde_json::Value, text: &str| {
        out.report(&report, || show::headline(app, &history, &task).and_then(|()| out.line(text)))
    };
    let protected = |items: Vec<Item>| {
        let ledger = tasks.ledger(&task)?;
        Ok(out.report(&json!({ "task": task.id, "items": items }), || {
            show::headline(app, &history, &task)?;
            items.iter().try_for_each(|item| show::item(out, &ledger, item))
        })?)
    };
    let add = |draft: Draft| {
        let item = tasks.add(&task, &draft, Via::Terminal)?;
        if item.text.matches(MASK).count() > draft.text.matches(MASK).count() {
            notice("warning", "the text held what looks like a secret, which was masked");
        }
        protected(vec![item])
    };
    match &args.command {
        Command::Show { all } => show::run(app, &history, &tasks, &task, *all),
        Command::Protect { text: None, items, .. } => protected(tasks.protect(&task, items)?),
        Command::Protect { text: Some(text), kind, reason, .. } => {
            add(Draft { reason: reason.clone(), ..Draft::new(*kind, text) })
        }
        Command::Correct { text: Some(text), items, .. } => {
            // A reworded objective is still the objective.
            let ledger = tasks.ledger(&task)?;
            let kind =
                items.first().map(|number| ledger.active_item(*number)).transpose()?.map(|item| item.kind);
            add(Draft { replaces: items.clone(), ..Draft::new(kind.unwrap_or(Kind::Correction), text) })
        }
        Command::Correct { text: None, items, .. } => {
            tasks.drop_items(&task, items, Via::Terminal)?;
            Ok(say(
                json!({ "task": task.id, "dropped": items }),
                &format!("Dropped {}.", count(items.len(), "item")),
            )?)
        }
        Command::Off { undo } => {
            tasks.switch(&task, *undo)?;
            let text = if *undo { "Protection is on." } else { "Protection is off. The items are kept." };
            Ok(say(json!({ "task": task.id, "on": undo }), text)?)
        }
        Command::Delete { items, approved } => {
            let what = if items.is_empty() { "the ledger".to_owned() } else { count(items.len(), "item") };
            if !approved {
                let unasked = || {
                    CliError::usage("there is no terminal to ask at, so nothing was erased")
                        .hint("add --approved")
                };
                let prompter = Prompter::new(out).ok_or_else(unasked)?;
                show::headline(app, &history, &task)?;
                if !prompter.confirm(&format!("Erase {what} for good?"), false)? {
                    return Ok(out.line("Nothing was erased.")?);
                }
            }
            if items.is_empty() { tasks.delete(&task) } else { tasks.erase_items(&task, items) }?;
            let text = format!("Erased {what}. What was said in the sessions stays in history.");
            Ok(say(json!({ "task": task.id, "erased": true }), &text)?)
        }
    }
}

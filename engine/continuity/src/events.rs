//! What a task does at a harness's events.

use std::time::Duration;

use terret_base::{Base, Settings};
use terret_core::{HookEvent, Host, Moment, StartCause};
use terret_history::History;
use terret_text::tokens;

use crate::compaction::Stage;
use crate::restore::fenced;
use crate::{DATABASE, Member, Result, Task, TaskError, Tasks, Via, confirm, handoff};

/// A hook has less than a second, and the items matter more than a snapshot.
const LOCK_PATIENCE: Duration = Duration::from_millis(250);

const NOT_CONFIRMED: &str = "terret did nothing: this message is not a confirmation that it issued in this session, or \
    it was altered, is used up or has expired. Tell the user, and get a new one from `task_state` if they want it.";

/// Acts on an event of this harness, and returns what the model is to be told. A new session and an ordinary
/// prompt open no database.
pub fn on_event(
    base: &Base,
    host: &Host,
    settings: &Settings,
    harness: &str,
    event: &HookEvent,
) -> Result<Option<String>> {
    let hook = Hook {
        base,
        host,
        event,
        session: Member::new(harness, &event.session),
        budget: settings.task_budget(),
    };
    match &event.moment {
        Moment::SubagentStart | Moment::SessionStart(_) if event.from_subagent => {
            hook.with_ledgers(|tasks| hook.brief_sub_agent(tasks))
        }
        _ if event.from_subagent => Ok(None),
        Moment::SessionStart(StartCause::Compaction) => hook.with_tasks(|tasks| hook.restore(tasks, true)),
        Moment::SessionStart(StartCause::Resume) => hook.with_tasks(|tasks| hook.restore(tasks, false)),
        Moment::SessionStart(_) => Ok(Some(hook.handle())),
        Moment::BeforeCompaction => hook.with_tasks(|tasks| hook.note(tasks, Stage::Begun)),
        Moment::AfterCompaction => hook.with_ledgers(|tasks| hook.note(tasks, Stage::Ended)),
        Moment::Prompt(prompt) if confirm::may_be_one(prompt) => {
            hook.with_tasks(|tasks| hook.confirm(tasks, prompt))
        }
        Moment::Prompt(prompt) if handoff::task_in(prompt).is_some() => {
            hook.with_ledgers(|tasks| hook.join(tasks, prompt))
        }
        _ => Ok(None),
    }
}

type Answer = Result<Option<String>>;

struct Hook<'a> {
    base: &'a Base,
    host: &'a Host,
    event: &'a HookEvent,
    session: Member,
    budget: usize,
}

impl Hook<'_> {
    fn with_tasks(&self, work: impl FnOnce(&Tasks) -> Answer) -> Answer {
        let history = History::open(self.base, self.host).ok();
        let tasks = Tasks::with(self.base, self.host, history.as_ref())?;
        tasks.connection.busy_timeout(LOCK_PATIENCE)?;
        match work(&tasks) {
            Err(TaskError::OffTheRecord) => Ok(None),
            Err(broken @ TaskError::Broken { .. }) => Ok(Some(fenced(&format!(
                "terret: {broken}. Tell the user: what they protected may be lost."
            )))),
            answer => answer,
        }
    }

    /// For work that is void until something has been stored.
    fn with_ledgers(&self, work: impl FnOnce(&Tasks) -> Answer) -> Answer {
        if self.base.path().join(DATABASE).exists() { self.with_tasks(work) } else { Ok(None) }
    }

    fn task(&self, tasks: &Tasks) -> Result<Task> {
        tasks.of_session(self.session.clone(), &self.event.folder)
    }

    /// Some harnesses do not tell an MCP server which session calls it.
    fn handle(&self) -> String {
        fenced(&format!("Your `handle` for `task_state`: {}", self.session.session_ref))
    }

    fn restore(&self, tasks: &Tasks, is_compacted: bool) -> Answer {
        let (task, handle) = (self.task(tasks)?, self.handle());
        let ledger = tasks.ledger(&task)?;
        if is_compacted {
            // A full disk or a lock must not cost the items.
            let _ = tasks.note_compaction(&task, &self.session, Stage::Restored);
        }
        let budget = self.budget.saturating_sub(tokens(&handle) + 1);
        let items = tasks.restoration(&task, &ledger, budget).filter(|_| !ledger.is_off());
        Ok(Some(items.map_or(handle.clone(), |items| format!("{items}\n\n{handle}"))))
    }

    fn note(&self, tasks: &Tasks, stage: Stage) -> Answer {
        tasks.note_compaction(&self.task(tasks)?, &self.session, stage).map(|()| None)
    }

    fn brief_sub_agent(&self, tasks: &Tasks) -> Answer {
        let ledger = tasks.ledger(&self.task(tasks)?)?;
        Ok(ledger.for_sub_agent(self.budget).filter(|_| !ledger.is_off()))
    }

    fn confirm(&self, tasks: &Tasks, prompt: &str) -> Answer {
        let text = match tasks.redeem(self.session.clone(), &self.event.folder, prompt) {
            Ok(Some(done)) => format!("terret has taken the user's confirmation. {done}"),
            Ok(None) | Err(TaskError::NoItem(_) | TaskError::NoRecord) => NOT_CONFIRMED.to_owned(),
            // Silence would pass for hooks that are off.
            Err(cause) => {
                format!("terret could not carry out the user's confirmation: {cause}. Tell the user.")
            }
        };
        Ok(Some(fenced(&text)))
    }

    fn join(&self, tasks: &Tasks, prompt: &str) -> Answer {
        let is_free = tasks.of_member(&self.session.session_ref)?.is_none();
        let Some(task) = tasks.handed_over(prompt, &self.event.folder)?.filter(|_| is_free) else {
            return Ok(None);
        };
        tasks.write(&task.joined_by(self.session.clone()), Via::Agent, |writer| {
            Ok(writer.ledger.for_next_agent(self.budget).filter(|_| !writer.ledger.is_off()))
        })
    }
}

//! The tool `task_state`. Nothing that comes through it is the user's word.

mod schema;

use std::fmt::{self, Display};
use std::path::Path;

use rmcp::model::JsonObject;
use serde::Serialize;
use terret_continuity::{Capsule, Draft, Member, Request, Task, Tasks, Via};
use terret_history::History;

use self::schema::Action;
pub(crate) use self::schema::{Arguments, NAME, tool};
use crate::Server;
use crate::answer::Failure;

/// The most tokens of a ledger that is shown.
const SHOWN: usize = 8_000;

const ASK_THE_USER: &str = "Nothing is confirmed yet. Show the user this sentence in a code block, unchanged. It takes \
    effect if they send it back within an hour, as a whole message, and terret then tells you so. Their yes in other \
    words does not count.";

#[derive(Default, Serialize)]
pub(crate) struct Reply {
    message: String,
    /// The number of the item that was added.
    #[serde(skip_serializing_if = "Option::is_none")]
    item: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    confirmation: Option<String>,
    /// A ledger or a capsule, in its fence.
    #[serde(skip_serializing_if = "Option::is_none")]
    state: Option<String>,
}

impl Reply {
    fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }
}

impl Display for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.confirmation.iter().chain(&self.state).try_for_each(|text| write!(f, "\n\n{text}"))
    }
}

impl Server {
    pub(crate) fn task_state(
        &self,
        arguments: &Arguments,
        history: &History,
        folder: &Path,
        meta: &JsonObject,
    ) -> Result<Reply, Failure> {
        let tasks = Tasks::open(&self.base, &self.host, history)?;
        let task = match (self.caller(meta), &arguments.handle) {
            (Some(session), _) => tasks.of_session(session, folder)?,
            (None, Some(handle)) => tasks.within(tasks.named(handle)?, folder)?,
            (None, None) => {
                return Err("this agent does not tell which session it is in; give the `handle` that terret gave you \
                            at the session's start, which needs terret's hooks"
                    .into());
            }
        };
        let ask = |request| self.ask(&tasks, &task, &request);
        Ok(match arguments.action {
            Action::Show => show(&tasks, &task)?,
            Action::Propose => {
                let item = tasks.add(&task, &draft(arguments)?, Via::Agent)?;
                let standing = if item.verified { "is protected already" } else { "is kept as a candidate" };
                Reply { item: Some(item.number), ..Reply::new(format!("Item {} {standing}.", item.number)) }
            }
            Action::Protect if arguments.text.is_some() => {
                let number = tasks.add(&task, &draft(arguments)?, Via::Agent)?.number;
                Reply {
                    item: Some(number),
                    ..ask(Request::Protect([&arguments.items[..], &[number]].concat()))?
                }
            }
            Action::Protect => ask(Request::Protect(arguments.items.clone()))?,
            Action::Drop => {
                let ledger = tasks.ledger(&task)?;
                let is_candidate =
                    |number: &u32| ledger.active_item(*number).is_ok_and(|item| !item.verified);
                if arguments.items.is_empty() || !arguments.items.iter().all(is_candidate) {
                    return ask(Request::Drop(arguments.items.clone()));
                }
                tasks.drop_items(&task, &arguments.items, Via::Agent)?;
                Reply::new("Dropped.")
            }
            Action::Off => ask(Request::Off)?,
            Action::Delete => ask(Request::Delete)?,
            Action::ApproveRecord => {
                let reference = arguments.record.as_deref().ok_or("`approve_record` needs `record`")?.trim();
                ask(Request::Approve(terret_model::Record::id_in(reference)))?
            }
            Action::Handoff => {
                let message = format!(
                    "The user can start another agent on this with `terret handoff {} --to HARNESS{}`.",
                    name(&task),
                    self.base_flag()
                );
                Reply { state: Some(tasks.capsule(&task)?.to_string()), ..Reply::new(message) }
            }
            Action::Take => take(&tasks, &task, arguments, folder)?,
        })
    }

    /// An agent that another agent started inherits its variables, so what the request itself says comes first.
    fn caller(&self, meta: &JsonObject) -> Option<Member> {
        let named = self.registry.iter().filter_map(|harness| {
            let id = harness.calling_session(&self.host, meta)?;
            Some((
                harness.calling_session(&self.host, &JsonObject::new()).is_some(),
                Member::new(harness.id(), &id),
            ))
        });
        named.min_by_key(|(is_from_environment, _)| *is_from_environment).map(|(_, session)| session)
    }

    fn ask(&self, tasks: &Tasks, task: &Task, request: &Request) -> Result<Reply, Failure> {
        let flags =
            |numbers: &[u32]| numbers.iter().map(|number| format!(" --item {number}")).collect::<String>();
        let session = format!("--session {}", name(task));
        let command = match request {
            Request::Protect(numbers) => Some(format!("protect {session}{}", flags(numbers))),
            Request::Drop(numbers) => Some(format!("correct {session} --drop{}", flags(numbers))),
            Request::Off => Some(format!("off {session}")),
            Request::Delete => Some(format!("delete {session}")),
            Request::Approve(_) => None,
        };
        let without_hooks = command.map_or_else(String::new, |command| {
            format!(" If terret stays silent, its hooks are off: the user can run `terret task {command}{}` in their own terminal.", self.base_flag())
        });
        Ok(Reply {
            confirmation: Some(tasks.issue(task, request)?),
            ..Reply::new(format!("{ASK_THE_USER}{without_hooks}"))
        })
    }

    fn base_flag(&self) -> String {
        if self.base.is_default() { String::new() } else { format!(" --base {}", self.base.name()) }
    }
}

fn name(task: &Task) -> &str {
    task.current.as_ref().map_or(&task.id, |session| &session.session_ref)
}

fn draft(arguments: &Arguments) -> Result<Draft, Failure> {
    let (kind, text) = arguments.kind.zip(arguments.text.clone()).ok_or("an item needs `kind` and `text`")?;
    let (replaces, clashes_with) = (arguments.replaces.clone(), arguments.clashes_with.clone());
    Ok(Draft {
        kind,
        text,
        reason: arguments.reason.clone(),
        replaces,
        clashes_with,
        concerns: arguments.concerns,
    })
}

fn show(tasks: &Tasks, task: &Task) -> Result<Reply, Failure> {
    let ledger = tasks.ledger(task)?;
    let message = match ledger.active().len() {
        _ if ledger.is_off() => {
            "The user has switched protection off, so none of this is restored.".to_owned()
        }
        count => format!("Active items: {count}."),
    };
    Ok(Reply { state: tasks.restoration(task, &ledger, SHOWN), ..Reply::new(message) })
}

fn take(tasks: &Tasks, task: &Task, arguments: &Arguments, folder: &Path) -> Result<Reply, Failure> {
    let capsule = match (&arguments.text, &arguments.from) {
        (Some(text), _) => Capsule::parse(text)?,
        (None, Some(name)) => tasks.capsule(&tasks.within(tasks.named(name)?, folder)?)?,
        (None, None) => tasks.capsule(&tasks.latest(folder, Some(task))?)?,
    };
    let taken = tasks.take(task, &capsule)?.len();
    let message = format!("Items taken into this task, as candidates only: {taken}.");
    // The agent has read what it passed in.
    Ok(Reply { state: arguments.text.is_none().then(|| capsule.to_string()), ..Reply::new(message) })
}

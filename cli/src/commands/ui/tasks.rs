//! Tasks and their ledgers.

use jiff::SignedDuration;
use serde::Deserialize;
use serde_json::{Value, json};
use terret_continuity::Tasks;
use terret_history::Session;

use super::required;
use crate::app::App;
use crate::error::Result;
use crate::page::{Routes, json_of};

/// A task counts as running for this long after its last turn.
const RUNNING: SignedDuration = SignedDuration::from_hours(24);
const LISTED: usize = 200;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Item {
    task: String,
    item: u32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Draft {
    task: String,
    kind: String,
    text: String,
}

pub(super) fn add(routes: &mut Routes) {
    routes.get("tasks", |app, _| list(app));
    routes.get("task", |app, call| on_task(app, required(call, "id")?, &["show", "--all"]));
    routes.post("task/add", |app, call| {
        let Draft { task, kind, text } = call.json()?;
        on_task(app, &task, &["protect", &format!("--kind={kind}"), "--", &text])
    });
    for (route, command) in [("task/protect", &["protect"][..]), ("task/drop", &["correct", "--drop"])] {
        routes.post(route, move |app, call| {
            let Item { task, item } = call.json()?;
            on_task(app, &task, &[command, &[&format!("--item={item}")]].concat())
        });
    }
}

fn on_task(app: &App, task: &str, command: &[&str]) -> Result<Value> {
    json_of(app, &[&["task", &format!("--session={task}")], command].concat())
}

/// The tasks that have a ledger or are running, the latest first.
fn list(app: &App) -> Result<Value> {
    let history = app.history()?;
    let tasks = Tasks::open(&app.base, &app.host, &history)?;
    let is_running =
        |session: &Session| session.last_at.is_some_and(|at| app.host.now().duration_since(at) < RUNNING);
    let mut all = tasks.all()?;
    for session in history.sessions()?.iter().filter(|session| is_running(session)).take(LISTED) {
        let task = tasks.of_session(session.into(), app.host.cwd())?;
        match all.iter_mut().find(|known| known.id == task.id) {
            Some(known) if known.sessions.contains(&session.into()) => {}
            Some(known) => known.sessions.push(session.into()),
            None => all.push(task),
        }
    }
    let mut rows = Vec::new();
    for task in all {
        let known =
            task.sessions.iter().filter_map(|member| history.session(&member.session_ref).transpose());
        let sessions = known.collect::<terret_base::Result<Vec<_>>>()?;
        let last_at = sessions.iter().filter_map(|session| session.last_at).max();
        let row = json!({
            "id": task.id,
            "title": sessions.first().map(|session| &session.title),
            "project": sessions.first().and_then(|session| session.project_label.as_ref()),
            "sessions": task.sessions,
            "lastAt": last_at,
            "running": sessions.iter().any(is_running),
            // A broken ledger has no count, and says why when it is opened.
            "items": tasks.ledger(&task).ok().map(|ledger| ledger.active().len()),
        });
        rows.push((last_at, row));
    }
    rows.sort_by_key(|(last_at, _)| std::cmp::Reverse(*last_at));
    Ok(json!({ "tasks": rows.into_iter().take(LISTED).map(|(_, row)| row).collect::<Vec<_>>() }))
}

use std::io;

use serde_json::json;
use terret_continuity::{Item, Ledger, Status, Task, Tasks};
use terret_history::History;
use terret_text::gist;

use crate::app::App;
use crate::error::Result;
use crate::output::{BOLD, DIM, Line, NAME, Out, count};

pub(super) fn run(app: &App, history: &History, tasks: &Tasks, task: &Task, with_past: bool) -> Result {
    let (ledger, out) = (tasks.ledger(task)?, &app.out);
    let (derived, compactions) = (tasks.derived(task)?, tasks.compactions(task)?);
    let items = if with_past { ledger.items().iter().collect() } else { ledger.active() };
    let report = json!({
        "task": task.id, "cwd": task.folder.to_string_lossy(), "on": !ledger.is_off(), "sessions": task.sessions,
        "items": items, "derived": derived, "compactions": compactions,
    });
    Ok(out.report(&report, || {
        headline(app, history, task)?;
        if ledger.is_off() {
            out.line("Protection is off. `terret task off --undo` switches it on.")?;
        } else if items.is_empty() {
            out.line("Nothing is protected. `terret task protect TEXT` adds an item.")?;
        }
        items.iter().try_for_each(|shown| item(out, &ledger, shown))?;
        let snapshots = compactions.iter().map(|compaction| {
            let ending = if compaction.finished { "finished" } else { "not seen to finish" };
            format!("{}  {}  {ending}", out.time(Some(compaction.at)), count(compaction.items.len(), "item"))
        });
        for (title, lines) in
            [("Derived from history", derived.lines()), ("Last compactions", snapshots.collect())]
        {
            if !lines.is_empty() {
                out.blank()?;
                out.line(Line::of(BOLD, title))?;
                out.indented("  ", &lines.join("\n"))?;
            }
        }
        Ok(())
    })?)
}

/// Says which task is meant, since a command may have picked it.
pub(super) fn headline(app: &App, history: &History, task: &Task) -> io::Result<()> {
    let mut harnesses: Vec<&str> = task.sessions.iter().map(|session| session.harness.as_str()).collect();
    harnesses.dedup();
    let first = task.sessions.iter().find_map(|session| history.session(&session.session_ref).ok()?);
    let title = first.map(|session| format!("  {}", gist(&session.title, 60))).unwrap_or_default();
    let facts = format!("  {}  {}", harnesses.join(" → "), app.out.path(&task.folder));
    app.out.line(Line::from("Task ").styled(NAME, &task.id).styled(DIM, facts).plain(title))
}

pub(super) fn item(out: &Out, ledger: &Ledger, item: &Item) -> io::Result<()> {
    let standing = match item.status {
        Status::Active if item.verified => "verified",
        Status::Active => "candidate",
        Status::Replaced => "replaced",
        Status::Dropped => "dropped",
        Status::Erased => "erased",
    };
    let rivals: Vec<String> = ledger.rivals(item).iter().map(|rival| rival.number.to_string()).collect();
    let clash =
        if rivals.is_empty() { String::new() } else { format!("  clashes with {}", rivals.join(", ")) };
    let facts = format!("  from {}, {}", item.source, out.time(Some(item.at)));
    let line = Line::of(NAME, format!("[{}]", item.number)).plain(format!(" {}  {standing}", item.kind));
    out.line(line.styled(DIM, facts).plain(clash))?;
    out.indented("  ", &item.statement())
}

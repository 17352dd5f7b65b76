//! What `install` and `uninstall` print.

use std::io;

use anstyle::Style;
use serde_json::json;
use terret_install::{Action, Order, Plan, Scope, Wired};

use crate::app::App;
use crate::output::{ADDED, BOLD, Line, REMOVED, notice};

pub(crate) fn next_steps(app: &App, order: &Order) -> io::Result<()> {
    for Wired { site, .. } in order.wire.iter().filter(|wired| wired.site.scope == Scope::User) {
        let Some((harness, config)) =
            app.registry.find(&site.harness).and_then(|found| Some((found, found.config()?)))
        else {
            continue;
        };
        app.out.blank()?;
        app.out.line(Line::of(BOLD, format!("Left to do in {}", harness.name())))?;
        config.next_steps(&site.wiring()).iter().try_for_each(|step| app.out.line(format!("  {step}")))?;
        app.out.line(format!("  To check: {}", config.how_to_check(&site.wiring())))?;
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Tense {
    Done,
    Would,
    WouldWithDiff,
}

pub(crate) fn print_plan(app: &App, plan: &Plan, tense: Tense) -> io::Result<()> {
    let out = &app.out;
    for path in &plan.kept {
        notice("note", &format!("{} has your own edits, so it is left as it is", out.path(path)));
    }
    out.report(&json!({ "changes": plan.changes }), || {
        for (index, change) in plan.changes.iter().enumerate() {
            // Without the lines, a file that is edited twice is named once.
            let mut of_file = plan.changes.iter().enumerate().filter(|(_, other)| other.path == change.path);
            let removal = of_file.clone().rfind(|(_, other)| other.action == Action::Remove);
            if tense != Tense::WouldWithDiff
                && removal.or(of_file.next()).is_some_and(|(shown, _)| shown != index)
            {
                continue;
            }
            let (done, would) = match change.action {
                Action::Create => ("Created", "Would create"),
                Action::Remove => ("Removed", "Would remove"),
                _ => ("Updated", "Would update"),
            };
            let verb = if tense == Tense::Done { done } else { would };
            out.line(Line::of(BOLD, verb).plain(format!(" {}", out.path(&change.path))))?;
            for line in change.diff.lines().filter(|_| tense == Tense::WouldWithDiff) {
                let style =
                    [('+', ADDED), ('-', REMOVED)].into_iter().find(|(sign, _)| line.starts_with(*sign));
                out.line(Line::of(style.map_or(Style::new(), |(_, style)| style), line))?;
            }
        }
        if plan.changes.is_empty() { out.line("Nothing to change.") } else { Ok(()) }
    })
}

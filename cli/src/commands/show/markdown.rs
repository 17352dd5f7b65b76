//! A session as Markdown. What was said stands in fences that it cannot close, so that no viewer
//! takes it for headings, images or HTML.

use std::io;

use terret_history::{Session, StoredTurn};
use terret_text::gist;

use crate::commands::session::short_path;
use crate::output::Out;

pub(super) fn print(out: &Out, session: &Session, turns: &[StoredTurn]) -> io::Result<()> {
    out.line(format!("# {}\n", escaped(&gist(&session.title, 200))))?;
    let facts = [
        ("Session", Some(session.session_ref.clone())),
        ("Harness", Some(session.harness.clone())),
        ("Started", session.started_at.map(|at| out.time(Some(at)))),
        ("Folder", session.cwd.as_ref().map(|cwd| out.path(cwd.as_ref()))),
        ("Branch", session.branch.clone()),
        ("Forked from", session.parent_ref.clone()),
    ];
    for (name, value) in facts.iter().filter_map(|(name, value)| Some((name, value.as_ref()?))) {
        out.line(format!("- {name}: {}", escaped(&value.replace('\n', " "))))?;
    }
    turns.iter().try_for_each(|turn| print_turn(out, session, turn))
}

fn print_turn(
    out: &Out,
    session: &Session,
    StoredTurn { head, user, assistant, details, .. }: &StoredTurn,
) -> io::Result<()> {
    let flags = [(!head.complete).then_some(", unfinished"), head.rewound.then_some(", rewound")];
    out.line(format!(
        "\n## Turn {} ({}{})",
        head.number,
        out.time(head.at),
        flags.into_iter().flatten().collect::<String>()
    ))?;
    let section = |name: &str, text: &str| {
        let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest_run.max(2) + 1);
        if text.is_empty() {
            Ok(())
        } else {
            out.line(format!("\n**{name}**\n\n{fence}text\n{}\n{fence}", text.trim_end()))
        }
    };
    section("User", user)?;
    details.answers.iter().try_for_each(|pair| {
        section("Asked", &pair.question).and_then(|()| section("Answered", &pair.answer))
    })?;
    section("Assistant", assistant)?;
    let files = details.files.iter().map(|file| {
        format!(
            "{} {}\n",
            if file.changed { "changed" } else { "read" },
            short_path(out, session, &file.path)
        )
    });
    section("Files", &files.collect::<String>())?;
    let commands = details.commands.iter().map(|run| {
        format!(
            "$ {}\n{}",
            run.command,
            run.error.as_ref().map_or_else(String::new, |error| format!("{error}\n"))
        )
    });
    section("Commands", &commands.collect::<String>())
}

fn escaped(text: &str) -> String {
    text.chars().flat_map(|c| "\\`*_[]<>&#|!".contains(c).then_some('\\').into_iter().chain([c])).collect()
}

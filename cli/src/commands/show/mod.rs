mod markdown;

use std::io;

use terret_history::{Session, StoredTurn};
use terret_text::gist;

use super::session::{headline, session_with_turns, short_path};
use crate::app::App;
use crate::error::{CliError, Result};
use crate::output::{BOLD, DIM, Line, NAME, Out};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Its reference or native id, or the start of either
    session: String,

    /// Only this turn
    #[arg(long, value_name = "N")]
    turn: Option<u32>,

    /// Print it as Markdown
    #[arg(long, alias = "md", conflicts_with = "json")]
    markdown: bool,

    /// Do not page it at a terminal
    #[arg(long)]
    no_pager: bool,
}

pub(crate) fn run(app: &App, args: &Args) -> Result {
    let (history, out) = (app.history()?, &app.out);
    let session = history.find_session(&args.session)?;
    let turns = history.turns(&session, args.turn.map_or(1..=u32::MAX, |turn| turn..=turn))?;
    if let (Some(turn), []) = (args.turn, turns.as_slice()) {
        return Err(CliError::new(format!("session {} has no turn {turn}", session.session_ref))
            .hint("leave out --turn"));
    }
    let print = || {
        if args.markdown {
            return markdown::print(out, &session, &turns);
        }
        print_heading(out, &session)?;
        turns.iter().take_while(|_| !out.is_closed()).try_for_each(|turn| print_turn(out, &session, turn))
    };
    out.report(&session_with_turns(&session, None, &turns), || {
        if args.no_pager { print() } else { out.paged(print) }
    })?;
    Ok(())
}

fn print_heading(out: &Out, session: &Session) -> io::Result<()> {
    out.line(Line::of(BOLD, &session.title))?;
    out.line(headline(out, session, None))?;
    let facts = [
        Some(format!("native id {}", session.native_id)),
        session.cwd.as_ref().map(|cwd| format!("in {}", out.path(cwd.as_ref()))),
        session.branch.as_ref().map(|branch| format!("on {branch}")),
        session.parent_ref.as_ref().map(|parent| format!("forked from {parent}")),
        session.headless.then(|| "headless".to_owned()),
    ];
    out.line(Line::of(DIM, facts.into_iter().flatten().collect::<Vec<_>>().join(", ")))
}

fn print_turn(
    out: &Out,
    session: &Session,
    StoredTurn { head, user, assistant, details, .. }: &StoredTurn,
) -> io::Result<()> {
    let flags = [
        details.model.as_deref(),
        (!head.complete).then_some("unfinished"),
        head.rewound.then_some("rewound"),
    ];
    let flags: String = flags.into_iter().flatten().map(|flag| format!("  {flag}")).collect();
    out.blank()?;
    out.line(
        Line::of(BOLD, format!("Turn {}", head.number))
            .styled(DIM, format!("  {}{flags}", out.time(head.at))),
    )?;

    let section = |name: &str, text: &str| {
        if text.is_empty() {
            Ok(())
        } else {
            out.line(Line::of(NAME, format!("  {name}"))).and(out.indented("    ", text))
        }
    };
    section("user", user)?;
    for pair in &details.answers {
        section("asked", &pair.question)?;
        section("answered", &pair.answer)?;
    }
    section("assistant", assistant)?;
    for file in &details.files {
        let verb = if file.changed { "changed" } else { "read" };
        out.line(Line::of(DIM, format!("  {verb} {}", short_path(out, session, &file.path))))?;
    }
    for run in &details.commands {
        let failure =
            run.exit_code.filter(|&code| code != 0).map(|code| format!(" (exit {code})")).unwrap_or_default();
        out.line(Line::of(DIM, format!("  ran {}{failure}", gist(&run.command, 160))))?;
        run.error
            .iter()
            .flat_map(|error| error.lines())
            .try_for_each(|line| out.line(Line::of(DIM, format!("    {line}"))))?;
    }
    Ok(())
}

use serde_json::json;
use terret_history::{History, Hit, Scope};
use terret_model::Role;
use terret_text::{Query, Snippet};

use super::Words;
use super::session::{headline, session_with};
use crate::app::App;
use crate::error::{CliError, Result};
use crate::output::{DIM, Line, MATCH, count};

#[derive(clap::Args)]
#[command(after_help = "Example: terret search retry limit src/db.rs")]
pub(crate) struct Args {
    #[command(flatten)]
    query: Words,

    /// The most sessions to list
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..=10_000))]
    limit: u16,
}

pub(crate) fn run(app: &App, args: &Args) -> Result {
    let query = Query::parse(&args.query.joined()).map_err(CliError::usage)?;
    search(app, &app.history()?, &query, args.limit.into())
}

pub(super) fn search(app: &App, history: &History, query: &Query, limit: usize) -> Result {
    let (hits, out) = (history.search(query, &Scope::everything(limit))?, &app.out);
    if out.wants_json() {
        return Ok(out.json_line(
            &json!({ "base": app.base.name(), "hits": hits.iter().map(hit_json).collect::<Vec<_>>() }),
        )?);
    }
    if !app.base.is_default() {
        out.line(Line::of(DIM, format!("In the base {}", app.base.name())))?;
    }
    for Hit { session, turn, role, snippet, .. } in &hits {
        out.line(headline(out, session, turn.head.at).styled(DIM, format!("  turn {}", turn.head.number)))?;
        out.line(highlighted(*role, snippet))?;
    }
    if hits.is_empty() {
        let totals = history.totals()?;
        out.line(format!(
            "Nothing matches in {} ({}).",
            count(totals.sessions, "session"),
            count(totals.turns, "turn")
        ))?;
    }
    Ok(())
}

fn hit_json(Hit { session, turn, role, snippet, score, .. }: &Hit) -> impl serde::Serialize {
    let characters = |bytes: usize| snippet.text[..bytes].chars().count();
    let highlights: Vec<_> =
        snippet.highlights.iter().map(|range| [characters(range.start), characters(range.end)]).collect();
    let (at, score) = (turn.head.at, (score * 1e4).round() / 1e4);
    session_with(
        session,
        json!({ "turn": turn.head.number, "role": role, "at": at, "snippet": snippet.text, "highlights": highlights, "score": score }),
    )
}

fn highlighted(role: Role, Snippet { text, highlights }: &Snippet) -> Line {
    let (mut line, mut shown) = (Line::of(DIM, format!("  {role}: ")), 0);
    for range in highlights {
        line = line.plain(&text[shown..range.start]).styled(MATCH, &text[range.clone()]);
        shown = range.end;
    }
    line.plain(&text[shown..])
}

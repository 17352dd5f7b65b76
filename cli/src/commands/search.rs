use serde_json::json;
use terret_history::{Field, Found, History, Hit, Scope, Word};
use terret_text::{Query, Snippet};

use super::Words;
use super::filters::Filters;
use super::session::{headline, session_with};
use crate::app::App;
use crate::error::{CliError, Result};
use crate::output::{DIM, Line, MATCH, count, notice};

const SYNTAX: &str = "\
A quoted phrase must be there, and -word must not. A date, \"yesterday\" or \"last week\" lifts what was said then.";

#[derive(clap::Args)]
#[command(after_help = SYNTAX)]
pub(crate) struct Args {
    #[command(flatten)]
    query: Words,

    /// The most sessions to list
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..=10_000))]
    limit: u16,

    #[command(flatten)]
    filters: Filters,

    /// Only on this git branch
    #[arg(long)]
    branch: Option<String>,

    /// Only in what you said, what the assistant reported, or its commands, paths and errors
    #[arg(long, value_enum, ignore_case = true)]
    role: Option<Role>,

    /// Only turns that read or changed a file whose path ends so
    #[arg(long, value_name = "PATH")]
    file: Option<String>,

    /// For the dashboard: the last word may be unfinished
    #[arg(long, hide = true)]
    typing: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Role {
    User,
    Assistant,
    Tool,
}

pub(crate) fn run(app: &App, args: &Args) -> Result {
    let query = Query::parse(&args.query.joined(), &app.host).map_err(CliError::usage)?;
    let (history, is_behind) = app.history_as_it_is()?;
    let chosen = args.filters.choose(app, &history)?;
    let (fields, role): (&[Field], _) = match args.role {
        None => (&[], None),
        Some(Role::User) => (&[Field::User], Some("in your words")),
        Some(Role::Assistant) => (&[Field::Assistant], Some("in the reports")),
        Some(Role::Tool) => {
            (&[Field::Command, Field::Error, Field::Path], Some("in commands, paths and errors"))
        }
    };
    let from_here = |file: &String| file.starts_with("..") || file.starts_with("~/");
    let file = args.file.as_ref().map(|file| {
        if from_here(file) {
            terret_base::files::physical(&app.host.absolute(file)).to_string_lossy().into()
        } else {
            file.clone()
        }
    });
    let scope = Scope {
        fields,
        branch: args.branch.as_deref(),
        file: file.as_deref(),
        completes_last_word: args.typing,
        ..chosen.scope(args.limit.into())
    };
    let mut filters = chosen.in_words(app);
    filters.extend(role.map(Into::into));
    filters.extend(scope.branch.map(|branch| format!("on the branch {branch}")));
    filters.extend(scope.file.map(|file| format!("where {file} was touched")));

    let found = history.search(&query, &scope)?;
    let undated = if chosen.has_time_window() { history.undated_turns()? } else { 0 };
    if undated > 0 {
        notice(
            "note",
            &format!("{} without a time cannot be found with --since or --until", count(undated, "turn")),
        );
    }
    if !app.out.wants_json() {
        return print(app, &history, &found, &filters);
    }
    let spellings = |phrases: &[terret_text::Phrase]| {
        phrases.iter().map(|phrase| phrase.spelling.clone()).collect::<Vec<_>>()
    };
    Ok(app.out.json_line(&json!({
        "base": app.base.name(),
        "hits": found.hits.iter().map(hit_json).collect::<Vec<_>>(),
        "words": found.words,
        "phrases": spellings(found.query.phrases()),
        "excluded": spellings(found.query.excluded()),
        "filters": filters,
        "searched": history.totals()?,
        "indexBehind": is_behind,
    }))?)
}

pub(super) fn print(app: &App, history: &History, found: &Found, filters: &[String]) -> Result {
    let out = &app.out;
    if !app.base.is_default() {
        out.line(Line::of(DIM, format!("In the base {}", app.base.name())))?;
    }
    for Hit { session, turn, field, snippet, .. } in &found.hits {
        out.line(headline(out, session, turn.head.at).styled(DIM, format!("  turn {}", turn.head.number)))?;
        out.line(highlighted(*field, snippet))?;
    }
    if found.hits.is_empty() {
        return explain_nothing(app, history, found, filters);
    }
    for Word { word, corrected_to, sessions, .. } in &found.words {
        match corrected_to {
            Some(stem) => {
                out.line(Line::of(DIM, format!("No session has `{word}`, so `{stem}…` was searched for.")))?
            }
            None if *sessions == 0 => out.line(Line::of(DIM, format!("No session has `{word}`.")))?,
            None => {}
        }
    }
    Ok(())
}

fn explain_nothing(app: &App, history: &History, found: &Found, filters: &[String]) -> Result {
    let (out, totals) = (&app.out, history.totals()?);
    out.line(format!(
        "Nothing matches in {} ({}).",
        count(totals.sessions, "session"),
        count(totals.turns, "turn")
    ))?;
    let phrases = found.query.phrases().iter().map(|phrase| format!("with \"{}\"", phrase.spelling));
    let excluded = found.query.excluded().iter().map(|phrase| format!("without \"{}\"", phrase.spelling));
    let conditions: Vec<String> = phrases.chain(excluded).chain(filters.iter().cloned()).collect();
    if !conditions.is_empty() {
        out.line(format!("Searched only {}.", conditions.join(", ")))?;
    }
    let (known, unknown): (Vec<&Word>, Vec<&Word>) = found.words.iter().partition(|word| word.sessions > 0);
    if !known.is_empty() {
        let counted: Vec<String> = known
            .iter()
            .map(|word| format!("`{}` in {}", word.word, count(word.sessions, "session")))
            .collect();
        out.line(format!("Alone, these words match: {}.", counted.join(", ")))?;
    }
    if !unknown.is_empty() {
        let words: Vec<String> = unknown.iter().map(|word| format!("`{}`", word.word)).collect();
        out.line(format!("No session has {}.", terret_text::shorten(&words.join(" or "), 400)))?;
    }
    Ok(())
}

fn hit_json(Hit { session, turn, field, snippet, score, .. }: &Hit) -> impl serde::Serialize {
    let characters = |bytes: usize| snippet.text[..bytes].chars().count();
    let highlights: Vec<_> =
        snippet.highlights.iter().map(|range| [characters(range.start), characters(range.end)]).collect();
    let role = if *field == Field::User { "user" } else { "assistant" };
    let more = json!({
        "turn": turn.head.number, "role": role, "field": field, "at": turn.head.at, "snippet": snippet.text,
        "highlights": highlights, "score": (score * 1e4).round() / 1e4,
    });
    session_with(session, more)
}

fn highlighted(field: Field, Snippet { text, highlights }: &Snippet) -> Line {
    let (mut line, mut shown) =
        (Line::of(DIM, format!("  {}: ", json!(field).as_str().unwrap_or_default())), 0);
    for range in highlights {
        line = line.plain(&text[shown..range.start]).styled(MATCH, &text[range.clone()]);
        shown = range.end;
    }
    line.plain(&text[shown..])
}

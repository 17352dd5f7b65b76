//! `context`: what an agent would be given, and what one was given last.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::de::DeserializeOwned;
use terret_capture::Inquiry;
use terret_context::{Asker, Candidates, Detail, Mode, Question, Recall};
use terret_history::History;
use terret_model::{Area, Kind, Origin, Status};

use crate::app::{App, block_on_until_signal};
use crate::error::{CliError, Result};
use crate::output::{count, notice};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    request: Request,

    /// Show what an agent was last given in this project
    #[arg(long, conflicts_with = "Request")]
    last: bool,
}

#[derive(clap::Args)]
struct Request {
    /// Any text. Quote it if a later word starts with two hyphens
    #[arg(allow_hyphen_values = true, value_name = "TEXT", required_unless_present_any = ["last", "mode", "query"])]
    first: Option<String>,
    #[arg(hide = true)]
    rest: Vec<String>,

    /// More words to look for; may be repeated
    #[arg(long, value_name = "TERMS")]
    query: Vec<String>,
    /// Rank by the question, or list every record [default: search]
    #[arg(long, value_parser = one_of::<Mode>(["search", "inventory"]), ignore_case = true)]
    mode: Option<Mode>,
    /// 30 short cards, or 8 full ones [default: compact]
    #[arg(long, value_parser = one_of::<Detail>(["compact", "full"]), ignore_case = true)]
    detail: Option<Detail>,
    /// The most cards: up to 60 compact, or 8 full
    #[arg(long, value_name = "CARDS")]
    limit: Option<usize>,
    /// The most tokens to return [default: 4000, or 8000 for an inventory]
    #[arg(long, value_name = "TOKENS")]
    budget: Option<usize>,
    /// The least share of the question that an item must cover, from 0 to 1
    #[arg(long, value_name = "SCORE")]
    min_score: Option<f64>,
    /// Add what is known of how you like to work
    #[arg(long)]
    include_background: bool,
    /// Go on where the same request ended
    #[arg(long)]
    cursor: Option<String>,
    /// Have the granted model order the records, which takes one call of the daily budget
    #[arg(long, conflicts_with = "cursor")]
    rerank: bool,

    /// Only records of these areas
    #[arg(long, help_heading = "Filters", value_delimiter = ',', ignore_case = true)]
    #[arg(value_parser = one_of::<Area>(Area::ALL.iter().map(|area| area.as_str())))]
    area: Vec<Area>,
    /// Only records of these kinds
    #[arg(long, help_heading = "Filters", value_delimiter = ',', ignore_case = true)]
    #[arg(value_parser = one_of::<Kind>(Kind::ALL.iter().map(|kind| kind.as_str())))]
    kind: Vec<Kind>,
    /// Only records of these origins
    #[arg(long, help_heading = "Filters", value_delimiter = ',', ignore_case = true)]
    #[arg(value_parser = one_of::<Origin>(Origin::ALL.iter().map(|origin| origin.as_str())))]
    origin: Vec<Origin>,
    /// Only records with these statuses
    #[arg(long, help_heading = "Filters", value_delimiter = ',', ignore_case = true)]
    #[arg(value_parser = one_of::<Status>(Status::ALL.iter().filter(|status| status.is_recalled()).map(|status| status.as_str())))]
    status: Vec<Status>,
    /// Only from then on: 2026-11-02, an RFC 3339 time, 12h, 7d, 2w, yesterday, "last week"
    #[arg(long, help_heading = "Filters", value_name = "WHEN")]
    since: Option<String>,
    /// Only until then, that day included
    #[arg(long, help_heading = "Filters", value_name = "WHEN")]
    until: Option<String>,
}

fn one_of<T>(words: impl IntoIterator<Item = &'static str>) -> impl TypedValueParser<Value = T>
where
    T: DeserializeOwned + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(words).try_map(|word| serde_json::from_value::<T>(word.to_lowercase().into()))
}

pub(crate) fn run(app: &App, args: Args) -> Result {
    let (history, request) = (app.history()?, args.request);
    if args.last {
        return last(app, &history);
    }
    super::history::refresh_if_behind(&app.base, &app.host);
    let question = Question {
        question: request.first.into_iter().chain(request.rest).collect::<Vec<_>>().join(" "),
        query: request.query,
        mode: request.mode.unwrap_or_default(),
        detail: request.detail.unwrap_or_default(),
        limit: request.limit,
        budget: request.budget,
        area: request.area,
        kind: request.kind,
        origin: request.origin,
        status: request.status,
        since: request.since,
        until: request.until,
        min_score: request.min_score,
        include_background: request.include_background,
        cursor: request.cursor,
    };
    if request.rerank && question.mode == Mode::Inventory {
        return Err(CliError::usage("--rerank orders by a question, and an inventory has none"));
    }
    answer(app, &history, &question, request.rerank)
}

fn open<'a>(app: &'a App, history: &'a History) -> Result<Recall<'a>> {
    let asker = Asker::identify(&app.registry, &app.host, &serde_json::Map::new());
    Ok(Recall::open(&app.base, &app.host, history, app.host.cwd(), asker)?)
}

pub(super) fn answer(app: &App, history: &History, question: &Question, reranks: bool) -> Result {
    let recall = open(app, history)?;
    let mut candidates = recall.candidates(question)?;
    if reranks && let Err(error) = rerank(app, history, &mut candidates) {
        let (cause, hint) = error.into_parts();
        notice("warning", &format!("the records keep their plain order: {cause}"));
        hint.iter().for_each(|hint| notice("hint", hint));
    }
    let context = recall.answer(&candidates)?;
    if app.surrounding_harness().is_some() {
        // An agent's sandbox may not let it write to the base.
        let _ = recall.note_given(&context);
    }
    Ok(app.out.report(&context, || app.out.line(&context))?)
}

fn rerank(app: &App, history: &History, candidates: &mut Candidates) -> Result {
    let Some(asked) = candidates.reranking() else { return Ok(()) };
    let capture = app.capture(history)?;
    let exclusive =
        capture.exclusive_if_free()?.ok_or_else(|| CliError::new("another terret is capturing"))?;
    let inquiry = Inquiry {
        projects: asked.projects,
        instructions: asked.instructions,
        input: asked.input,
        schema: asked.schema,
    };
    let reply = block_on_until_signal(capture.ask_once(&exclusive, inquiry))??;
    candidates
        .reorder(&reply.text)
        .then_some(())
        .ok_or_else(|| CliError::new("the model's answer was not an order of them"))
}

fn last(app: &App, history: &History) -> Result {
    let last = open(app, history)?.last_given()?;
    Ok(app.out.report(&last, || {
        if last.at.is_none() {
            return app.out.line("No answer to an agent is noted for this project.");
        }
        let (when, items) = (app.out.time(last.at), count(last.references.len(), "item"));
        let gone = last.references.len() - last.records.len() - last.turns.len();
        let gone = if gone > 0 { format!(" {gone} of them can no longer be found.") } else { String::new() };
        let cards =
            last.records.iter().map(ToString::to_string).chain(last.turns.iter().map(ToString::to_string));
        let cards = cards.collect::<String>();
        app.out.line(
            format!("At {when} an agent was given {items}, shown here as they stand now.{gone}\n{cards}")
                .trim_end(),
        )
    })?)
}

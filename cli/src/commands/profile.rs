//! `profile`, and `profile insights`.

use std::io;

use serde_json::json;
use terret_history::{History, Place};
use terret_profile::{Evidence, Group, Insight, Profile, Question, Score, standing_insights};

use crate::app::{App, block_on_until_signal, exclusive};
use crate::error::{CliError, Result};
use crate::output::{BOLD, DIM, Line, Out, count};

/// How many sessions the text names for each dimension. `--json` has them all.
const SHOWN_SESSIONS: usize = 3;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Option<ProfileCommand>,
}

#[derive(clap::Subcommand)]
enum ProfileCommand {
    /// Have your preparer write a few observations on this project's approved records; one model call
    Insights {
        /// On those of every project
        #[arg(long)]
        all_projects: bool,
    },
}

pub(crate) fn run(app: &App, args: &Args) -> Result {
    if let Some(ProfileCommand::Insights { all_projects }) = args.command {
        return write_insights(app, all_projects);
    }
    let (profile, out) = (Profile::of(&app.base, &app.history()?)?, &app.out);
    let insights = standing_insights(&app.base)?;
    let mut report = json!(profile);
    report["insights"] = json!(insights);
    Ok(out.report(&report, || {
        print_profile(out, &profile)?;
        if insights.is_empty() { Ok(()) } else { out.blank().and_then(|()| print_insights(out, &insights)) }
    })?)
}

fn print_profile(out: &Out, profile: &Profile) -> io::Result<()> {
    if profile.sessions == 0 {
        return out.line(
            "No granted turn to read yet. The profile is made of those; see `terret capture grant --help`.",
        );
    }
    let latest = if profile.is_cut { "the latest " } else { "" };
    out.line(Line::of(
        BOLD,
        format!("How you work with agents, in {latest}{}", count(profile.sessions, "granted session")),
    ))?;
    profile.dimensions.iter().try_for_each(|dimension| print_dimension(out, dimension))?;
    for (title, groups) in
        [("area", &profile.by_area), ("model", &profile.by_model), ("thinking level", &profile.by_thinking)]
    {
        if !groups.is_empty() {
            out.blank()?;
            out.line(Line::of(BOLD, format!("By {title}")))?;
            groups.iter().try_for_each(|group| print_group(out, group))?;
        }
    }
    out.blank()?;
    out.line(Line::of(
        DIM,
        "A score is the share of sessions with a known English phrase. No evidence is not a weakness.",
    ))
}

fn percent(score: &Score) -> String {
    match score.score.unwrap_or_default() * 100.0 {
        ..1.0 => "<1%".to_owned(),
        share => format!("{share:.0}%"),
    }
}

fn print_dimension(out: &Out, Evidence { score, statement, evidence, .. }: &Evidence) -> io::Result<()> {
    let name = Line::from(format!("  {:<20}", score.name));
    let Some(statement) = statement else { return out.line(name.styled(DIM, "      no evidence")) };
    out.line(name.plain(format!("{:>4}  {statement}", percent(score))))?;
    for sighting in evidence.iter().take(SHOWN_SESSIONS) {
        let turns: Vec<String> = sighting.turns.iter().map(u32::to_string).collect();
        let noun = if turns.len() == 1 { "turn" } else { "turns" };
        out.line(Line::of(DIM, format!("{:28}{} {noun} {}", "", sighting.session_ref, turns.join(", "))))?;
    }
    match evidence.len().saturating_sub(SHOWN_SESSIONS) {
        0 => Ok(()),
        more => out.line(Line::of(DIM, format!("{:28}and {more} more", ""))),
    }
}

fn print_group(out: &Out, group: &Group) -> io::Result<()> {
    let scores: Vec<String> =
        group.dimensions.iter().map(|score| format!("{} {}", score.name, percent(score))).collect();
    let scores = if scores.is_empty() { "no evidence".to_owned() } else { scores.join(", ") };
    out.line(format!("  {} ({}): {scores}", group.name, count(group.sessions, "session")))
}

fn print_insights(out: &Out, insights: &[Insight]) -> io::Result<()> {
    out.line(Line::of(BOLD, "Insights, written by a model"))?;
    for insight in insights {
        out.indented("  ", &insight.observation)?;
        out.indented("    ", &format!("Caveat: {}", insight.caveat))?;
        let origin = format!(
            "    {}, from records {}",
            out.time(Some(insight.written_at)),
            insight.records.join(", ")
        );
        out.line(Line::of(DIM, origin))?;
    }
    Ok(())
}

fn write_insights(app: &App, all_projects: bool) -> Result {
    let (history, out) = (History::open(&app.base, &app.host)?, &app.out);
    let capture = app.capture(&history)?;
    // Under the lock, nothing is erased between reading the records and keeping what was said of them.
    let exclusive = exclusive(&capture)?;
    let question = match history.find_project(&Place::of(app.host.cwd(), &app.host))? {
        _ if all_projects => Question::about(&app.base, None)?,
        Some(project) => Question::about(&app.base, Some(&project.reference.id))?,
        None => None,
    };
    let question = question.ok_or_else(|| {
        CliError::new("there is no approved record to draw on, so no model was asked")
            .hint("`terret memory approve` approves one, and --all-projects looks beyond this project")
    })?;
    let reply = block_on_until_signal(capture.ask_once(&exclusive, question.inquiry()))??;
    let insights = question.read_answer(&reply.text, app.host.now()).map_err(|invalid| {
        CliError::new(format!("the model's answer was not valid: {invalid}"))
            .hint("the earlier insights stay; asking again costs another call")
    })?;
    question.keep(&app.base, &insights)?;
    Ok(out.report(&json!({ "insights": insights }), || match insights.is_empty() {
        true => out.line("The model found no pattern in the approved records."),
        false => print_insights(out, &insights),
    })?)
}

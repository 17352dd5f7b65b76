//! Onboarding without a page: by questions, or by flags alone.

use serde_json::json;

use super::answers::{Answers, Mode};
use super::found::Found;
use super::hub::Choosing;
use super::progress::{self, Progress, State};
use super::questions::Questions;
use super::review::Proposal;
use super::runs::{self, Run};
use super::start::Start;
use super::{Args, Asker, print_found, print_what_is_kept};
use crate::app::App;
use crate::commands::install::{self, Tense, sites};
use crate::error::{CliError, Result};
use crate::output::{DIM, Line, notice};
use crate::prompt::Prompter;

pub(super) fn by_questions(app: &App, args: &Args, prompter: &Prompter) -> Result {
    if let Some(reference) = runs::active(app)?.filter(|_| !args.new) {
        return go_on_with(app, &reference, prompter);
    }
    print_found(app)?;
    if args.flags.hub.is_none() {
        Choosing { app, asker: Asker::of(app), abandons: args.abandon }.by_question(prompter)?;
    }
    let found = Found::look(app)?;
    let mut answers = args.flags.over(app, &found, found.earlier.clone())?;
    Questions { app, found: &found, prompter }.ask(&mut answers)?;
    let proposal = review(app, &found, answers)?;
    // Enter alone neither grants, nor ends a grant, nor erases.
    let is_harmless = proposal.offers.is_empty() && proposal.ended.is_empty() && proposal.erasure.is_none();
    if !prompter.confirm("Start?", is_harmless)? {
        return Ok(app.out.line("Nothing was wired or granted.")?);
    }
    let run = start(app, args, &found, &proposal)?;
    let progress = Progress::of(app, &run, Asker::of(app))?;
    if progress.state == State::Unfinished
        && !progress.is_scheduled
        && prompter.confirm("Run the first sync now?", true)?
    {
        // What goes wrong here is said at once, and is no reason to leave out the last steps.
        crate::commands::sync::run(app, &Default::default()).unwrap_or_else(|error| error.print());
    }
    finish(app, &proposal, &run)
}

pub(super) fn by_flags(app: &App, args: &Args) -> Result {
    let out = &app.out;
    let found = Found::look(app)?;
    // Only a flag makes or ends a grant here.
    let mut standing = Answers { mode: args.start.then_some(Mode::Capture), ..found.earlier.clone() };
    if args.yes {
        standing.harnesses = found.harnesses.iter().map(|harness| harness.id.clone()).collect();
    }
    let answers = args.flags.over(app, &found, standing)?;
    if answers.mode.is_some() {
        runs::active(app)?.iter().try_for_each(|run| runs::may_drop(app, run, args.abandon))?;
    }
    if args.start && answers.mode == Some(Mode::Capture) {
        app.require_user("grant capture")?;
    }
    if !out.wants_json() {
        print_found(app)?;
        print_what_is_kept(app)?;
    }
    let proposal = review(app, &found, answers)?;
    if !args.yes && !args.start {
        let report = json!({ "started": false, "review": proposal.json() });
        return Ok(out.report(&report, || {
            install::print_plan(
                app,
                &proposal.wiring.order.plan(&app.host).map_err(std::io::Error::other)?,
                Tense::Would,
            )?;
            out.line("Nothing was wired or granted. Add --start to do this.")
        })?);
    }
    let run = start(app, args, &found, &proposal)?;
    finish(app, &proposal, &run)
}

fn go_on_with(app: &App, reference: &str, prompter: &Prompter) -> Result {
    let Some(run) = runs::find(app, Some(reference))? else { return Ok(()) };
    let (asker, progress) = (Asker::of(app), Progress::of(app, &run, Asker::of(app))?);
    progress.print(app)?;
    if progress.state != State::Capturing
        && asker == Asker::User
        && prompter.confirm("Go on with it now?", true)?
    {
        progress::go_on(app, asker)?;
        app.out.line("It runs in the background.")?;
    }
    let hint = format!(
        "`terret onboard --new --abandon{}` changes your preferences, and drops this run.",
        app.base_flag()
    );
    Ok(app.out.line(Line::of(DIM, hint))?)
}

fn review(app: &App, found: &Found, answers: Answers) -> Result<Proposal> {
    let proposal = Proposal::make(app, found, answers, Asker::of(app))?;
    if !app.out.wants_json() {
        proposal.print(app)?;
    }
    for refusal in &proposal.wiring.refused {
        notice(
            "warning",
            &format!("{} is left as it is: {}", app.harness_name(&refusal.harness), refusal.cause),
        );
        notice("hint", &refusal.remedy);
    }
    proposal.offers.iter().for_each(|offer| offer.warn(app));
    Ok(proposal)
}

fn start(app: &App, args: &Args, found: &Found, proposal: &Proposal) -> Result<Run> {
    let start = Start { found, proposal, asker: Asker::of(app), abandons: args.abandon };
    start.run(
        app,
        |plan| if app.out.wants_json() { Ok(()) } else { install::print_plan(app, plan, Tense::Done) },
    )
}

fn finish(app: &App, proposal: &Proposal, run: &Run) -> Result {
    let (out, progress) = (&app.out, Progress::of(app, run, Asker::of(app))?);
    if out.wants_json() {
        let mut report = json!(progress);
        (report["started"], report["review"]) = (json!(true), proposal.json());
        out.json_line(&report)?;
    } else {
        install::next_steps(app, &proposal.wiring.order)?;
        out.blank()?;
        progress.print(app)?;
        out.blank()?;
        out.line(super::how_to_follow(app, run))?;
        out.line("Try `terret search WORDS`, or `terret ui` to look around.")?;
        if app.host.find_program("terret").is_none() {
            let program = sites::program(app, None)?;
            out.line(format!("terret is not on your PATH. Agents start it as {program}, so keep it there."))?;
        }
    }
    if proposal.wiring.refused.is_empty() { Ok(()) } else { Err(CliError::reported()) }
}

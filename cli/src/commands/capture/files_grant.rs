//! `capture files grant`: the review of the folder, and Start.

use std::path::PathBuf;

use serde_json::json;
use terret_capture::{CaptureError, DocumentStatus, Preparing};
use terret_history::History;

use super::files::print_files;
use super::grant::{self, Choices};
use super::grant_review::{self, row};
use super::offer::Offer;
use crate::app::App;
use crate::error::{CliError, Result};
use crate::output::{BOLD, Line};

#[derive(clap::Args)]
pub(crate) struct GrantArgs {
    /// The project that the records belong to, and in which agents recall them [default: the folder's own]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,

    #[command(flatten)]
    choices: Choices,
}

pub(super) fn run(app: &App, args: &GrantArgs) -> Result {
    let (mut history, out) = (History::open(&app.base, &app.host)?, &app.out);
    let folder = app.capture(&history)?.documents_folder()?.ok_or(CaptureError::NoFolder)?;
    let project = args.project.as_ref().map_or(folder.clone(), |project| app.host.absolute(project));
    let settings = app.base.settings()?;
    if terret_history::is_excluded(&project, settings.excluded_folders(), &app.host) {
        return Err(CliError::new(format!("history.exclude leaves out {}", out.path(&project)))
            .hint("choose another folder"));
    }
    let wish = args.choices.wish(app, &[], Some(vec![project]))?;
    if wish.preparing == Preparing::Own {
        return Err(CliError::usage("documents have no model of their own")
            .hint("add --prepare-with HARNESS, or --endpoint URL"));
    }
    let terms = grant::terms(app, &mut history, wish)?;
    let offer = Offer::for_documents(app, &history, folder, terms)?;
    let started = grant::confirm(app, &history, &offer, args.choices.start)?;
    let (own, mut report) =
        (offer.review.harnesses.first().ok_or(CaptureError::NoFolder)?, offer.json(started));
    report["account"] = json!(own.grant.account.as_ref().map(|account| &account.label));
    report["stall"] = json!(own.stall);
    let outcome = match (started, grant::prompter(app)) {
        (true, _) => {
            "Granted. `terret capture files` takes what is due, and `terret capture files revoke` ends the grant."
        }
        (false, Some(_)) => "Nothing was granted.",
        (false, None) => "Nothing was granted. Add --start to grant this.",
    };
    Ok(out.report(&report, || out.line(outcome))?)
}

pub(super) fn print(app: &App, offer: &Offer, files: &[DocumentStatus]) -> Result {
    let (out, view, settings) = (&app.out, &offer.view, app.base.settings()?);
    let own = offer.review.harnesses.first().ok_or(CaptureError::NoFolder)?;
    let folder = own.grant.folder.as_ref().ok_or(CaptureError::NoFolder)?;
    out.line(Line::of(BOLD, "Documents review"))?;
    row(out, "Folder", &format!("{}, later files included", out.path(folder)))?;
    row(out, "Project", &view.projects_in_words(out))?;
    row(
        out,
        "Sent",
        &format!("their names and text, with secrets masked, to {}", view.receiver_in_words(app)),
    )?;
    grant_review::print_keeping(app, view)?;
    let names =
        Some(settings.profile_names().collect::<Vec<_>>().join("; ")).filter(|names| !names.is_empty());
    row(
        out,
        "You",
        names
            .as_deref()
            .unwrap_or("nothing is attributed to you until `terret config set profile.name NAME`"),
    )?;
    let timer = (own.grant.terms.schedule_minutes.zip(offer.scheduler.as_ref()))
        .map(|(minutes, scheduler)| format!("every {minutes} minutes, through {scheduler}"));
    row(out, "When", timer.as_deref().unwrap_or("only when you run `terret capture files`"))?;
    row(out, "Budget", &format!("at most {}, sessions included", view.budget_in_words()))?;
    grant_review::print_cost(out, own)?;
    out.blank()?;
    print_files(out, files)?;
    Ok(out.blank()?)
}

//! `hub upload`

use std::collections::BTreeMap;

use serde_json::json;
use terret_remote::{Authority, Uploaded};

use crate::app::App;
use crate::commands::project;
use crate::error::{CliError, Result};
use crate::output::{BOLD, Line, count, notice};
use crate::prompt::Prompter;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only the records of these projects: folders, names or ids
    #[arg(long = "project", value_name = "PROJECT")]
    projects: Vec<String>,
    /// Upload without asking. Otherwise they are listed first
    #[arg(long)]
    approved: bool,
}

pub(super) fn run(app: &App, args: &Args) -> Result {
    let (hub, history, out) = (super::in_words(&super::connection(app)?), app.history()?, &app.out);
    let ids = args.projects.iter().map(|name| Ok(project::find(app, &history, name)?.reference.id));
    let local = Authority::local_records(&app.base, &history, &ids.collect::<Result<Vec<_>>>()?)?;
    let records = Vec::from_iter(local.records.iter().map(|whole| whole.exported.record.clone()));
    let report = |done: &Uploaded| json!({ "records": records, "uploaded": done.uploaded, "overtaken": done.overtaken, "kept": done.kept });
    if records.is_empty() {
        return Ok(out.report(&report(&Uploaded::default()), || out.line("No record is left to upload."))?);
    }
    if !args.approved {
        out.report(&report(&Uploaded::default()), || {
            let mut by_project: BTreeMap<_, Vec<_>> = BTreeMap::new();
            records
                .iter()
                .for_each(|own| by_project.entry((&own.project_label, &own.project)).or_default().push(own));
            for ((label, _), records) in by_project {
                out.line(Line::of(BOLD, label.as_deref().unwrap_or("No project")))?;
                records.iter().try_for_each(|own| {
                    out.indented("  ", &format!("{} ({}, {})", own.statement, own.kind, own.status))
                })?;
            }
            out.line(format!(
                "{} would move to {hub}, with their sources and earlier versions.",
                count(records.len(), "record")
            ))?;
            out.line("Teammates recall the approved ones of the projects that you share.")
        })?;
        if !Prompter::new(out).map_or(Ok(false), |prompter| prompter.confirm("Upload them?", false))? {
            notice("note", "nothing was uploaded; --approved does it");
            return Ok(());
        }
    }
    app.require_user("upload records")?;
    let done = Authority::open(&app.base)?.upload(local, &app.host).map_err(|error| {
        CliError::new(error).hint("nothing is lost; the same command goes on with the rest")
    })?;
    if done.overtaken > 0 {
        let overtaken = count(done.overtaken, "record");
        notice("warning", &format!("{overtaken} had changed on the hub too, and the hub's version stands"));
        notice("hint", "`terret memory show` has yours among the earlier ones");
    }
    if done.kept > 0 {
        notice(
            "warning",
            &format!("the hub refuses the text of {}, so they stay here", count(done.kept, "record")),
        );
    }
    Ok(out.report(&report(&done), || {
        out.line(format!("Uploaded {} to {hub}.", count(done.uploaded, "record")))
    })?)
}

//! `doctor`: what was seen to work, and a remedy for what was not.

mod handshake;
mod hooks;
mod leftovers;
mod repair;
mod store;
mod wiring;

use std::io;

use serde::Serialize;
use serde_json::json;
use terret_base::UserFolders;
use terret_core::{Finding, Harness as _, Level};
use terret_external::{AdapterError, TrustStore};

use crate::app::App;
use crate::error::{CliError, Result};
use crate::output::{ADDED, BOLD, DIM, Line, MATCH, REMOVED, count};

type Check = fn(&App, &mut Examination) -> Result;

#[derive(Default, Serialize)]
#[serde(transparent)]
pub(super) struct Examination(Vec<Item>);

#[derive(Serialize)]
struct Item {
    /// `None` for what concerns the base, or terret itself.
    harness: Option<String>,
    #[serde(flatten)]
    finding: Finding,
}

pub(super) fn run(app: &App, repairs: bool) -> Result {
    let mut examination = Examination::default();
    if repairs {
        app.require_user("repair a base")?;
        examination.try_to("repair", repair::run, app);
    }
    examination.0.extend(examine(app).0);
    let is_sound = examination.count(Level::Failure) == 0;
    let report = json!({ "base": app.base.name(), "ok": is_sound, "findings": examination });
    app.out.report(&report, || examination.print(app))?;
    if is_sound { Ok(()) } else { Err(CliError::reported()) }
}

pub(super) fn examine(app: &App) -> Examination {
    let mut found = Examination::default();
    let checks: &[(&str, Check)] = &[
        ("wiring", leftovers::check),
        ("wiring", wiring::check),
        ("hooks", hooks::check),
        ("store", store::check),
        ("hub", hub),
        ("timer", timer),
        ("adapter", adapters),
    ];
    for (topic, check) in checks {
        found.try_to(topic, *check, app);
    }
    let position =
        |id: &String| app.registry.iter().position(|harness| harness.id() == id).unwrap_or(usize::MAX);
    found.0.sort_by_key(|item| item.harness.clone().map(|id| (position(&id), id)));
    found
}

fn hub(app: &App, found: &mut Examination) -> Result {
    let standing = super::hub::Standing::of(app)?;
    standing.iter().flat_map(|hub| hub.examine(app)).for_each(|finding| found.add(None, finding));
    Ok(())
}

fn timer(app: &App, found: &mut Examination) -> Result {
    crate::timer::examine(app)?.into_iter().for_each(|finding| found.add(None, finding));
    Ok(())
}

fn adapters(app: &App, found: &mut Examination) -> Result {
    for (file, why) in &app.added.problems {
        found.add(
            None,
            Finding::warning(
                "adapter",
                format!("{} is skipped: {why}", app.out.path(file)),
                "mend or delete that file",
            ),
        );
    }
    for adapter in TrustStore::new(&app.host, UserFolders::of(&app.host).trust)
        .all()
        .into_iter()
        .flat_map(|(_, adapter)| adapter)
    {
        let id = adapter.id();
        let remedy = format!("run `terret harness trust {id}` to use it, or the same with --revoke");
        found.add(
            Some(id),
            match adapter.obstacle() {
                Some(gone @ AdapterError::ProgramGone(_)) => Finding::failure(
                    "switched-off",
                    gone.to_string(),
                    format!("put it back on PATH and {remedy}"),
                ),
                Some(obstacle) => Finding::failure("switched-off", obstacle.to_string(), remedy),
                None => Finding::ok(
                    "adapter",
                    format!("{} is as it was trusted", app.out.path(&adapter.pin().program)),
                ),
            },
        );
    }
    Ok(())
}

impl Examination {
    /// A check that cannot be made is a finding, and the others go on.
    fn try_to(&mut self, topic: &'static str, check: Check, app: &App) {
        if let Err((cause, hint)) = check(app, self).map_err(CliError::into_parts) {
            self.add(None, Finding::failure(topic, cause, hint.unwrap_or("run the command again".into())));
        }
    }

    fn add(&mut self, harness: Option<&str>, finding: Finding) {
        if !self.0.iter().any(|item| item.harness.as_deref() == harness && item.finding == finding) {
            self.0.push(Item { harness: harness.map(Into::into), finding });
        }
    }

    fn count(&self, level: Level) -> usize {
        self.0.iter().filter(|item| item.finding.level == level).count()
    }

    pub(super) fn print(&self, app: &App) -> io::Result<()> {
        let out = &app.out;
        for group in self.0.chunk_by(|a, b| a.harness == b.harness) {
            let of_base = format!("Base {}", app.base.name());
            out.line(Line::of(
                BOLD,
                group[0].harness.as_ref().map_or(of_base.as_str(), |id| app.harness_name(id)),
            ))?;
            for Item { finding, .. } in group {
                let (style, label) = match finding.level {
                    Level::Ok => (ADDED, "ok"),
                    Level::Warning => (MATCH, "warning"),
                    _ => (REMOVED.bold(), "FAILED"),
                };
                out.line(Line::of(style, format!("  {label:<9}")).plain(&finding.message))?;
                finding
                    .remedy
                    .iter()
                    .try_for_each(|remedy| out.line(Line::of(DIM, format!("{:<11}→ {remedy}", ""))))?;
            }
            out.blank()?;
        }
        out.line(format!(
            "{}, {}.",
            count(self.count(Level::Failure), "failure"),
            count(self.count(Level::Warning), "warning")
        ))
    }
}

//! Whether the base is sound, and its sessions were understood.

use std::path::Path;

use terret_continuity::Tasks;
use terret_core::Finding;
use terret_history::{History, Patience};

use super::Examination;
use crate::adapters;
use crate::app::App;
use crate::error::{CliError, Result};
use crate::output::count;

/// How many skipped files are named one by one.
const NAMED_FILES: usize = 5;

pub(super) fn check(app: &App, found: &mut Examination) -> Result {
    let folder = app.out.path(app.base.path());
    if !app.base.exists() {
        found.add(
            None,
            Finding::warning(
                "store",
                format!("there is no base in {folder}"),
                format!("`terret onboard{}` sets one up", app.base_flag()),
            ),
        );
        return Ok(());
    }
    let mut is_damaged = false;
    for path in super::repair::databases(app) {
        let Some(why) = terret_base::database::damage(&path)? else { continue };
        let remedy = format!("run `terret doctor --repair{}`, which deletes nothing", app.base_flag());
        found.add(
            None,
            Finding::failure("store", format!("{} is damaged: {why}", app.out.path(&path)), remedy),
        );
        is_damaged = true;
    }
    if is_damaged {
        return Ok(());
    }
    let (history, mut refreshed) = app.refreshed_history(Patience::Unlimited)?;
    let status = app.capture(&history)?.status()?;
    found.add(None, Finding::ok("store", format!("the settings and databases in {folder} are sound")));
    for broken in Tasks::open(&app.base, &app.host, &history)?.faults()? {
        let (message, remedy) = CliError::from(broken).into_parts();
        found.add(None, Finding::failure("store", message, remedy.unwrap_or_default()));
    }

    // A program that terret has stopped running has a finding of its own, with the right remedy.
    let stopped = adapters::stopped(&app.host);
    refreshed.skipped.retain(|skipped| {
        !stopped
            .keys()
            .any(|id| app.added.sources.get(id).is_some_and(|program| program == Path::new(&skipped.path)))
    });
    for skipped in refreshed.skipped.iter().take(NAMED_FILES) {
        let message = format!("{}: {}", app.out.path(skipped.path.as_ref()), skipped.reason);
        found.add(
            None,
            Finding::warning(
                "sessions",
                message,
                "check that the file is readable and whole; a newer terret may know its format",
            ),
        );
    }
    if let Some(more) = refreshed.skipped.len().checked_sub(NAMED_FILES).filter(|more| *more > 0) {
        found.add(
            None,
            Finding::warning(
                "sessions",
                format!("{more} more were not read in full"),
                format!("`terret history index --json{}` lists them", app.base_flag()),
            ),
        );
    }
    if history.excludes(app.host.cwd())? {
        let remedy = "`terret project list` shows the excluded folders, and `terret project exclude --undo DIR` takes one out";
        found.add(
            None,
            Finding::warning("switched-off", "this folder's sessions are left out of history", remedy),
        );
    }
    for harness in &status.harnesses {
        let stalled = harness.stall.as_ref().map(|stall| {
            Finding::warning("capture", format!("capture has stalled: {}", stall.cause), &stall.remedy)
        });
        found.add(
            Some(&harness.grant.harness),
            stalled.unwrap_or(Finding::ok("capture", "capture is granted")),
        );
    }
    extra_homes(app, found)?;
    sessions(app, &history, found)
}

fn extra_homes(app: &App, found: &mut Examination) -> Result {
    let remedy = format!("mend [homes] in {}", app.out.path(&app.base.settings_path()));
    let homes = app.base.homes(&app.registry, &app.host)?;
    for (name, folders) in app.base.settings()?.extra_homes() {
        if name != "all" && app.registry.find(name).is_none() {
            found.add(
                None,
                Finding::warning(
                    "sessions",
                    format!("extra homes are named for `{name}`, which is no harness"),
                    &remedy,
                ),
            );
        }
        let from_home = app.host.clone().with_cwd(app.host.home());
        for folder in folders.iter().map(|folder| from_home.absolute(folder)) {
            let holds_one = || homes.iter().any(|home| home.installation.home.starts_with(&folder));
            let fault = match folder.is_dir() {
                false => "is not there",
                true if name == "all" && !holds_one() => {
                    "holds no harness's folder; `all` takes a user's home"
                }
                true => continue,
            };
            let message = format!("the extra home {} {fault}", app.out.path(&folder));
            found.add(None, Finding::warning("sessions", message, &remedy));
        }
    }
    Ok(())
}

fn sessions(app: &App, history: &History, found: &mut Examination) -> Result {
    let (sessions, homes) = (history.sessions()?, app.base.homes(&app.registry, &app.host)?);
    let has_exclusions = !app.base.settings()?.excluded_folders().is_empty();
    for of_harness in homes.chunk_by(|a, b| a.harness.id() == b.harness.id()) {
        let (id, Some(source)) = (of_harness[0].harness.id(), of_harness[0].harness.sessions()) else {
            continue;
        };
        let transcripts = of_harness
            .iter()
            .map(|home| source.discover(&home.installation).transcripts.len())
            .sum::<usize>();
        let held = sessions.iter().filter(|session| session.harness == id).count();
        if held > 0 {
            found.add(Some(id), Finding::ok("sessions", format!("history holds {}", count(held, "session"))));
        } else if transcripts > 0 {
            let unless = if has_exclusions {
                "they hold no request, or lie in excluded folders"
            } else {
                "they hold no request"
            };
            let message =
                format!("found data, understood none: {} gave no turn", count(transcripts, "transcript"));
            found.add(
                Some(id),
                Finding::warning(
                    "sessions",
                    message,
                    format!("unless {unless}, update terret or its adapter"),
                ),
            );
        } else if of_harness.iter().any(terret_base::Home::is_detected) {
            found.add(Some(id), Finding::ok("sessions", "it has no sessions yet"));
        }
    }
    Ok(())
}

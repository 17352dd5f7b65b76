//! Whether the hooks that are written have been seen to fire.

use terret_core::Finding;
use terret_hooks::log::{self, Line, Outcome};
use terret_hooks::{OPT_OUT_FILE, is_disabled};
use terret_install::{Reach, Site, Wired};

use super::Examination;
use crate::app::App;
use crate::commands::install::sites;
use crate::error::Result;

pub(super) fn check(app: &App, found: &mut Examination) -> Result {
    let lines = log::read(&app.base);
    for Wired { site, .. } in sites::recorded(app)?.iter().filter(|wired| !sites::is_gone(wired)) {
        let harness = sites::harness_of(app, site);
        let Some((harness, command)) = harness.zip(site.hook_command()) else { continue };
        let Some(codec) = harness.hooks() else { continue };
        let is_written = site.hook_edits(&app.host, harness).iter().all(|edit| {
            let text = terret_core::jsonl::read_document(&edit.path).unwrap_or_default();
            edit.change.is_edited_by_user(&text)
                || edit.change.own_lines(&text).is_ok_and(|lines| !lines.is_empty())
        });
        let mut findings = codec.diagnose(&app.host, &site.installation, &command);
        if !is_written {
            let remedy = format!("run {}", sites::command_for(app, "install", site));
            findings = vec![Finding::failure("hooks", "terret's hooks are no longer in its config", remedy)];
        } else if findings.is_empty() {
            let own = lines.iter().filter(|line| line.harness.as_ref() == Some(&site.harness));
            findings = firings(app, site, &own.collect::<Vec<_>>());
        }
        findings.into_iter().for_each(|finding| found.add(Some(&site.harness), finding));
        if is_disabled(&app.host) {
            found.add(
                None,
                Finding::warning("switched-off", "TERRET_DISABLE is set, so no hook acts", "unset it"),
            );
        } else if let Some(folder) =
            app.host.cwd().ancestors().find(|above| above.join(OPT_OUT_FILE).exists())
        {
            found.add(
                None,
                Finding::ok(
                    "hooks",
                    format!("no hook acts here, as {} says", app.out.path(&folder.join(OPT_OUT_FILE))),
                ),
            );
        }
    }
    if let Some(line) = lines.iter().rfind(|line| line.harness.is_none() && is_recent(app, line)) {
        let message =
            format!("a hook named a harness that terret does not know, at {}", app.out.time(Some(line.at)));
        found.add(None, Finding::warning("hooks", message, "mend that command in the harness's config"));
    }
    Ok(())
}

fn is_recent(app: &App, line: &Line) -> bool {
    app.host.now().duration_since(line.at).as_hours() < 7 * 24
}

/// The last hook that did its work, and the last fault unless its event has gone well since.
fn firings(app: &App, site: &Site, lines: &[&Line]) -> Vec<Finding> {
    let place = match &site.hooks {
        Some(Reach::Workspaces(folders)) => {
            format!("in {}", folders.iter().map(|folder| app.out.path(folder)).collect::<Vec<_>>().join(", "))
        }
        _ => "everywhere".to_owned(),
    };
    let told = |line: &Line| {
        format!("{} at {}", line.event.as_deref().unwrap_or("an unknown event"), app.out.time(Some(line.at)))
    };
    let fired = lines.iter().rfind(|line| line.outcome == Outcome::Done);
    let stands = |(at, line): &(usize, &&Line)| {
        let is_mended =
            lines[*at..].iter().any(|later| later.event == line.event && later.outcome == Outcome::Done);
        !is_mended && is_recent(app, line)
    };
    let fault = lines.iter().enumerate().rfind(stands).map(|(_, line)| {
        let install =
            format!("mend or delete that command, and run {}", sites::command_for(app, "install", site));
        let (what, remedy) = match line.outcome {
            Outcome::BadCommand => ("had a command that this terret does not know", install.as_str()),
            Outcome::BadInput => (
                "got input that terret does not understand",
                "update terret, and report it if that does not help",
            ),
            Outcome::BadSettings => {
                ("could not read terret.toml", "`terret config show` names the line to mend")
            }
            Outcome::BadStore => (
                "could not use a database",
                "see what is said of the base here, and check that its disk has space",
            ),
            Outcome::Late => {
                ("did not end in time", "if the machine is slow, set TERRET_HOOK_DEADLINE_MS above 900")
            }
            _ => ("met an internal error", "please report it"),
        };
        Finding::warning("hooks", format!("the hook for {} {what}", told(line)), remedy)
    });
    let state = match fired {
        Some(line) => Some(Finding::ok(
            "hooks",
            format!("hooks act {place}, and were last seen to fire for {}", told(line)),
        )),
        None if fault.is_some() => None,
        None => Some(Finding::warning(
            "hooks",
            format!("hooks are written to act {place}, but none has been seen to fire"),
            "start a new session there, and run this again",
        )),
    };
    state.into_iter().chain(fault).collect()
}

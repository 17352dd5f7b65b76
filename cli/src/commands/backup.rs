//! `base backup` and `base restore`.

use std::path::{Path, PathBuf};

use serde_json::json;
use terret_backup::{Backup, Keeper};
use terret_history::Patience;

use crate::app::App;
use crate::error::{CliError, Result};
use crate::output::{count, notice, quoted};
use crate::prompt::Prompter;

#[derive(clap::Args)]
pub(crate) struct RestoreArgs {
    /// What `base backup` made
    folder: PathBuf,
    /// Restore without asking
    #[arg(long)]
    approved: bool,
}

pub(super) fn keeper(app: &App) -> Keeper<'_> {
    Keeper { base: &app.base, host: &app.host, registry: &app.registry }
}

pub(super) fn say_waiting() {
    notice("note", "waiting for another terret that is using the base");
}

pub(super) fn back_up(app: &App, folder: &Path) -> Result {
    if !app.base.exists() {
        return Err(CliError::new(format!("there is no base `{}`", app.base.name()))
            .hint("`terret base list` shows them"));
    }
    app.refreshed_history(Patience::Unlimited)?;
    let backup = keeper(app).back_up(&app.base.hold_still(say_waiting)?, &app.host.absolute(folder))?;
    if app.base.path().join(terret_server::SQLITE_FILE).exists() {
        notice("note", "the hub that this base serves is not in it; back up served.db with `sqlite3`");
    }
    let report = json!({ "path": backup.folder(), "madeAt": backup.made_at(), "bytes": backup.bytes() });
    app.out.report(&report, || {
        app.out.line(format!(
            "Backed up the base {} to {}.",
            app.base.name(),
            app.out.path(backup.folder())
        ))?;
        app.out.line("It holds your sessions and records, and is not encrypted.")
    })?;
    Ok(())
}

pub(super) fn restore(app: &App, args: &RestoreArgs) -> Result {
    let (backup, out) = (Backup::open(&app.host.absolute(&args.folder))?, &app.out);
    app.require_user("restore a base")?;
    let what = format!("the base {} as it was at {}", app.base.name(), out.time(Some(backup.made_at())));
    if app.base.exists() && !args.approved {
        let prompter = Prompter::new(out).ok_or_else(|| {
            CliError::usage("there is no terminal to ask at, so nothing was restored")
                .hint(format!("--approved restores {what}"))
        })?;
        out.line("What the base holds now is set aside, and capture's grants end.")?;
        if !prompter.confirm(&format!("Restore {what}?"), false)? {
            return Ok(out.line("Nothing was changed.")?);
        }
    }
    app.base.check_name_is_free(&app.host)?;
    let restored = keeper(app).restore(&backup, say_waiting)?;
    app.base.register(&app.host)?;
    let totals = terret_history::History::open(&app.base, &app.host)?.totals()?;
    let records = terret_memory::Memory::open(&app.base)?.count()?;
    let report = json!({
        "madeAt": backup.made_at(),
        "sessions": totals.sessions,
        "records": records,
        "setAside": restored.set_aside,
    });
    out.report(&report, || {
        out.line(format!(
            "Restored {what}: {} and {}.",
            count(totals.sessions, "session"),
            count(records, "record")
        ))?;
        out.line(format!(
            "Nothing is captured until `terret onboard{}` makes a new grant.",
            app.base_flag()
        ))?;
        let Some(aside) = &restored.set_aside else { return Ok(()) };
        out.line(format!("Your settings stay; the backup's are in {}.", out.path(&backup.settings_path())))?;
        if restored.damaged.is_empty() {
            out.line(format!("To undo this: terret base restore {}{}", quoted(aside), app.base_flag()))
        } else {
            out.line(format!("What the base held, damaged files included, is in {}.", out.path(aside)))
        }
    })?;
    // A timer that only a grant wanted has nothing left to do.
    crate::timer::after_uninstall(app, false)
}

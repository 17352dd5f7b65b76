//! `base …`

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use terret_base::{Base, Setting, Stillness};
use terret_install::{Order, Wired};

use super::backup;
use super::install::{Tense, print_plan, sites};
use crate::app::App;
use crate::error::{CliError, Result};
use crate::output::{BOLD, DIM, Line, NAME, notice, quoted};
use crate::prompt::Prompter;
use crate::timer;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Make a base
    Create {
        /// A name, or a folder
        #[arg(value_name = "NAME|PATH")]
        which: PathBuf,
        /// The name of a base in a folder [default: the folder's]
        #[arg(long)]
        name: Option<String>,
    },
    /// List the bases, and where each is wired
    List,
    /// Give a base another name, in every harness too
    Rename {
        /// The base
        #[arg(value_name = "NAME|PATH")]
        which: PathBuf,
        /// Its new name
        name: String,
    },
    /// Copy the base into a new folder; other terrets may go on running
    Backup {
        /// Where to, outside the base
        folder: PathBuf,
    },
    /// Put a backup in the base's place; grants end, and what you have erased stays erased
    Restore(backup::RestoreArgs),
    /// Take a base out of every harness, and delete its history and records
    Remove {
        /// The base
        #[arg(value_name = "NAME|PATH")]
        which: PathBuf,
        /// Delete without asking
        #[arg(long)]
        approved: bool,
        /// Only show what would go
        #[arg(long, conflicts_with = "approved")]
        dry_run: bool,
    },
}

pub(crate) fn run(app: &App, command: &Command) -> Result {
    match command {
        Command::Create { which, name } => {
            create(app, &Base::resolve(&app.host, Some(which))?, name.as_deref())
        }
        Command::List => list(app),
        Command::Backup { folder } => backup::back_up(app, folder),
        Command::Restore(args) => backup::restore(app, args),
        Command::Rename { which, name } => rename(app, &existing(app, which)?, name),
        Command::Remove { which, approved, dry_run } => {
            remove(app, &existing(app, which)?, *approved, *dry_run)
        }
    }
}

fn existing(app: &App, which: &Path) -> Result<Base> {
    let base = Some(Base::resolve(&app.host, Some(which))?).filter(Base::exists);
    base.ok_or_else(|| {
        CliError::new(format!("there is no base `{}`", which.display())).hint("`terret base list` shows them")
    })
}

fn wiring_of(app: &App, base: &Base) -> Result<Vec<Wired>> {
    Ok(terret_install::recorded(&app.host)?
        .into_iter()
        .filter(|wired| wired.site.base == base.path())
        .collect())
}

fn hold_still(base: &Base) -> Result<Stillness> {
    Ok(base.hold_still(backup::say_waiting)?)
}

fn identity(base: &Base) -> Value {
    json!({ "name": base.name(), "path": base.path(), "server": base.server_name() })
}

fn create(app: &App, found: &Base, name: Option<&str>) -> Result {
    let base = &name.map_or_else(|| Ok(found.clone()), |name| found.renamed(&app.host, name))?;
    let (is_new, out) = (!found.exists(), &app.out);
    if base.path() != found.path() {
        return Err(CliError::usage("--name is for a base in a folder of your own")
            .hint("give that folder as a path, such as ./notes"));
    } else if base != found && !is_new {
        return Err(CliError::new(format!(
            "there already is the base {} in {}",
            found.name(),
            out.path(found.path())
        ))
        .hint(format!("`terret base rename {} {}` renames it", quoted(found.path()), base.name())));
    }
    base.check_name_is_free(&app.host)?;
    base.register(&app.host)?;
    if base != found {
        base.set(Setting::Name(base.name().to_owned()))?;
    }
    let mut report = identity(base);
    report["created"] = is_new.into();
    out.report(&report, || {
        out.line(format!(
            "{} the base {} in {}.",
            if is_new { "Created" } else { "There already is" },
            base.name(),
            out.path(base.path())
        ))?;
        out.line(format!("`terret install --all --base {}` wires it as {}.", base.name(), base.server_name()))
    })?;
    Ok(())
}

fn list(app: &App) -> Result {
    let (out, mut listed) = (&app.out, Vec::new());
    for base in Base::all(&app.host)? {
        let mut wired: Vec<String> = wiring_of(app, &base)?
            .into_iter()
            .filter(|wired| !sites::is_gone(wired))
            .map(|wired| wired.site.harness)
            .collect();
        wired.dedup();
        let (bytes, is_current) =
            (base.contents().iter().map(|(_, size)| size).sum::<u64>(), base == app.base);
        if !out.wants_json() {
            let line = Line::from(if is_current { "* " } else { "  " })
                .styled(NAME, format!("{:<15} ", base.name()));
            let state = if wired.is_empty() { "not wired".to_owned() } else { wired.join(", ") };
            out.line(line.plain(out.path(base.path())).styled(DIM, format!("  {state}")))?;
        }
        let mut item = identity(&base);
        (item["current"], item["bytes"], item["wired"]) = (is_current.into(), bytes.into(), wired.into());
        listed.push(item);
    }
    let is_empty = listed.is_empty();
    out.report(&json!({ "bases": listed }), || {
        if is_empty {
            out.line("There is no base yet. The default one is made on first use.")
        } else {
            Ok(())
        }
    })?;
    Ok(())
}

fn rename(app: &App, base: &Base, name: &str) -> Result {
    base.settings()?;
    let (renamed, unwire) = (base.renamed(&app.host, name)?, wiring_of(app, base)?);
    let moved = |wired: &Wired| {
        let mut site = sites::kept_read_only(app, wired.clone()).site;
        (site.base, site.server) = (renamed.path().to_owned(), renamed.server_name());
        sites::with_edits(app, site)
    };
    let order = Order {
        wire: unwire.iter().filter(|wired| sites::still_stands(wired)).filter_map(moved).collect(),
        unwire,
    };
    order.plan(&app.host)?;
    let stillness = hold_still(base)?;
    base.rename(&stillness, &renamed)?;
    let plan = order
        .apply(&app.host)
        .or_else(|error| renamed.rename(&stillness, base).map_err(CliError::from).and(Err(error.into())))?;
    renamed.register(&app.host)?;

    let mut report = identity(&renamed);
    report["changes"] = json!(plan.changes);
    app.out.report(&report, || {
        if !plan.changes.is_empty() {
            print_plan(app, &plan, Tense::Done)?;
            notice(
                "note",
                &format!("restart your agents; the server is now called {}", renamed.server_name()),
            );
        }
        app.out.line(format!(
            "The base {} is now {}, in {}.",
            base.name(),
            renamed.name(),
            app.out.path(renamed.path())
        ))
    })?;
    timer::follow(app, &renamed, None)
}

fn remove(app: &App, base: &Base, is_approved: bool, is_dry_run: bool) -> Result {
    let (order, out) = (Order { wire: Vec::new(), unwire: wiring_of(app, base)? }, &app.out);
    let (preview, contents) = (order.plan(&app.host)?, base.contents());
    // A base that is too damaged to tell must still be removable.
    let timer = timer::of(app, base).unwrap_or_else(|_| {
        notice(
            "warning",
            "the base cannot tell whether it has a timer; if so, delete that in your scheduler",
        );
        None
    });
    let report = |is_removed: bool| {
        let mut report = identity(base);
        report["files"] =
            contents.iter().map(|(path, bytes)| json!({ "path": path, "bytes": bytes })).collect();
        (report["changes"], report["removed"]) = (json!(preview.changes), is_removed.into());
        report["timer"] = json!(timer);
        report
    };
    if !is_approved {
        out.report(&report(false), || {
            if !preview.changes.is_empty() {
                print_plan(app, &preview, Tense::Would)?;
            }
            if let Some(timer) = &timer {
                out.line(Line::of(BOLD, "Would remove").plain(format!(" the timer that runs {}", timer::describe(timer))))?;
            }
            for (path, bytes) in &contents {
                out.line(Line::of(BOLD, "Would delete").plain(format!(" {} ({})", out.path(path), indicatif::HumanBytes(*bytes))))?;
            }
            out.line("Its records, and the sessions that your agents have since cleaned up, cannot be brought back.")
        })?;
    }
    if is_dry_run {
        return Ok(());
    }
    app.require_user("remove a base")?;
    if !is_approved {
        let hint = format!("`terret base remove {} --approved` deletes it", quoted(base.path()));
        let prompter = Prompter::new(out).ok_or_else(|| {
            CliError::usage("there is no terminal to ask at, so nothing was deleted").hint(hint)
        })?;
        if !prompter.confirm(&format!("Delete the base {}?", base.name()), false)? {
            return Ok(out.line("Nothing was deleted.")?);
        }
    }
    let stillness = hold_still(base)?;
    if timer.is_some() {
        timer::remove(app, base)?;
    }
    order.apply(&app.host)?;
    if !base.delete(stillness, &app.host)? {
        notice(
            "note",
            &format!("{} stays, for the files in it that are not terret's", out.path(base.path())),
        );
    }
    Ok(out.report(&report(true), || out.line(format!("Removed the base {}.", base.name())))?)
}

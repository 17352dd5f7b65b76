use std::path::PathBuf;

use serde_json::json;
use terret_base::Home;
use terret_core::edit::{Change, Traces};
use terret_core::{Edit, Wiring};
use terret_install::{Reach, Scope, Site};

use crate::adapters::GENERIC;
use crate::app::App;
use crate::commands::install::sites;
use crate::error::{CliError, Result};
use crate::output::notice;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The harness, or `generic` for any that has an `mcpServers` object
    harness: String,

    /// What to print
    #[arg(long, value_enum, default_value = "entry")]
    part: Part,

    /// The terret program that the entry starts [default: this one]
    #[arg(long, value_name = "PATH")]
    executable: Option<PathBuf>,

    /// Print the entry of the read-only server
    #[arg(long)]
    read_only: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum Part {
    /// The MCP server's entry
    Entry,
    /// The block for the global instructions
    Guidance,
    /// The skill
    Skill,
    /// The hooks, which act everywhere until you add `--workspace DIR` to their commands
    Hooks,
}

pub(super) fn run(app: &App, args: &Args) -> Result {
    let is_generic = args.harness.eq_ignore_ascii_case(GENERIC);
    let generic = terret_manifest::generic(GENERIC, "mcp.json".as_ref(), false).map_err(CliError::new)?;
    let harness = if is_generic { &generic } else { app.harness(&args.harness)? };
    crate::program::keep_first_copy(&app.host)?;
    let program = sites::program(app, args.executable.as_deref())?;
    let mut site = Site::new(&app.base, &Home::locate(harness, &app.host), Scope::User, &program);
    (site.read_only, site.hooks) = (args.read_only, Some(Reach::Everywhere));
    let wiring = site.wiring();
    let edits = if is_generic {
        let texts = vec![wiring.guidance_in(PathBuf::new()), wiring.skill_in(PathBuf::new())];
        [site.with_edits(&app.host, harness).edits, texts].concat()
    } else {
        sites::probed(app, site)?.map(|wired| wired.edits).unwrap_or_default()
    };
    let edit = edits.into_iter().find(|edit| Part::of(edit, &wiring) == args.part);
    let edit = edit.ok_or_else(|| CliError::new(format!("{} has no place for that", harness.name())))?;
    let text = edit.change.apply("", &mut Traces::default()).map_err(CliError::new)?;
    let path = Some(&edit.path).filter(|_| !is_generic);
    app.out.report(
        &json!({ "harness": harness.id(), "path": path.map(|path| path.to_string_lossy()), "text": text }),
        || {
            path.iter().for_each(|path| notice("note", &format!("this belongs in {}", app.out.path(path))));
            app.out.line(text.trim_end())
        },
    )?;
    Ok(())
}

impl Part {
    pub(super) fn of(edit: &Edit, wiring: &Wiring) -> Self {
        match &edit.change {
            Change::Entry(_) => Self::Entry,
            Change::Hooks(_) | Change::Script { .. } | Change::Setting(_) => Self::Hooks,
            Change::Document { text } if *text == wiring.skill => Self::Skill,
            _ => Self::Guidance,
        }
    }
}

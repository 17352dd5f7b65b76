use clap::builder::BoolishValueParser;
use serde_json::json;
use terret_base::Setting;

use crate::app::App;
use crate::error::Result;
use crate::output::{DIM, Line};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Show the settings, and the file that holds them
    Show,
    /// Change one setting (for history.exclude, use `onboard --exclude` or edit the file)
    #[command(subcommand, subcommand_value_name = "KEY", subcommand_help_heading = "Keys")]
    Set(Key),
}

#[derive(clap::Subcommand)]
pub(crate) enum Key {
    /// Whether an agent in one project may recall from the others
    #[command(name = "recall.across_projects")]
    AcrossProjects {
        /// true or false
        #[arg(value_parser = BoolishValueParser::new(), action = clap::ArgAction::Set, hide_possible_values = true)]
        value: bool,
    },
    /// Whether hooks add strong matches to each prompt
    #[command(name = "recall.on_prompt")]
    OnPrompt {
        /// true or false
        #[arg(value_parser = BoolishValueParser::new(), action = clap::ArgAction::Set, hide_possible_values = true)]
        value: bool,
    },
}

pub(crate) fn run(app: &App, command: &Command) -> Result {
    if let Command::Set(Key::AcrossProjects { value }) = command {
        if *value {
            app.require_user("open other projects to recall")?;
        }
        app.base.set(Setting::RecallAcrossProjects(*value))?;
    } else if let Command::Set(Key::OnPrompt { value }) = command {
        app.base.set(Setting::RecallOnPrompt(*value))?;
    }
    let (settings, out) = (app.base.settings()?, &app.out);
    let report = json!({
        "history": { "exclude": settings.excluded_folders() },
        "recall": { "acrossProjects": settings.recalls_across_projects(), "onPrompt": settings.recalls_on_prompt() },
        "homes": settings.extra_homes(),
    });
    out.report(&report, || {
        out.line(Line::of(DIM, format!("# {}", out.path(&app.base.settings_path()))))?;
        out.line(format!("history.exclude = {:?}", settings.excluded_folders()))?;
        out.line(format!("recall.across_projects = {}", settings.recalls_across_projects()))?;
        out.line(format!("recall.on_prompt = {}", settings.recalls_on_prompt()))?;
        settings
            .extra_homes()
            .iter()
            .try_for_each(|(name, folders)| out.line(format!("homes.{name} = {folders:?}")))
    })?;
    Ok(())
}

//! `history schedule`

use serde_json::json;
use terret_base::Setting;

use crate::app::App;
use crate::commands::capture::{Schedule, parse_schedule};
use crate::error::Result;
use crate::timer;

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub(crate) struct Args {
    /// How often to read new sessions: 1 to 10080 minutes, or off
    #[arg(value_name = "MINUTES|off", value_parser = parse_schedule)]
    interval: Option<Schedule>,

    /// Set the timer again, as the settings and grants have it
    #[arg(long)]
    repair: bool,
}

pub(super) fn run(app: &App, args: &Args) -> Result {
    let before = app.base.settings()?.refresh_minutes();
    let minutes = args.interval.map_or(before, |interval| interval.0);
    if minutes.is_some() || args.repair {
        app.require_user("set a timer")?;
    }
    if let Some(minutes) = minutes {
        timer::check(app, minutes)?;
        // The timer comes without the variables that may have moved a harness's home.
        app.base.remember_homes(&app.host, &app.located_homes())?;
    }
    let store = |value| if minutes == before { Ok(()) } else { app.base.set(Setting::RefreshMinutes(value)) };
    store(minutes)?;
    if let Err(error) = timer::reconcile(app) {
        store(before)?;
        return Err(error);
    }

    let timer = timer::current(app)?;
    Ok(app.out.report(&json!({ "refreshMinutes": minutes, "timer": timer }), || {
        app.out.line(match &timer {
            None => "There is no timer. History is refreshed whenever it is read.".to_owned(),
            Some(timer) if Some(timer.asked_minutes) == minutes => {
                format!("History is refreshed {}.", timer::describe(timer))
            }
            Some(timer) => {
                format!("For capture, the timer runs {}, and refreshes history too.", timer::describe(timer))
            }
        })
    })?)
}

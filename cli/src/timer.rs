//! The base's one timer, which runs `sync --scheduled`.

use std::path::PathBuf;

use terret_base::{Base, Setting};
use terret_core::Finding;
pub(crate) use terret_schedule::Timer;
use terret_schedule::{Schedule, ScheduleError, State, Wish};

use crate::app::{App, block_on};
use crate::commands::install::sites;
use crate::error::{CliError, Result};
use crate::output::{count, notice};

/// The scheduler that would run a timer of this interval, in words. Changes nothing.
pub(crate) fn check(app: &App, minutes: u32) -> Result<String> {
    let (program, harness_programs) = (sites::program(app, None)?, harness_programs(app));
    let wish = Wish { program: &program, minutes, harness_programs: &harness_programs };
    let timer = block_on(Schedule::new(&app.host, &app.runner(), &app.base).check(wish))??;
    Ok(rounding(&timer)
        .map_or_else(|| timer.scheduler.to_string(), |note| format!("{}, which {note}", timer.scheduler)))
}

/// Makes or mends the timer, or with `None` removes it.
pub(crate) fn set(app: &App, minutes: Option<u32>) -> Result {
    let Some(minutes) = minutes else { return remove(app, &app.base).map(drop) };
    crate::program::keep_first_copy(&app.host)?;
    set_for(app, &app.base, &sites::program(app, None)?, minutes)
}

/// What the base remembers. Runs no program.
pub(crate) fn current(app: &App) -> Result<Option<Timer>> {
    of(app, &app.base)
}

/// Sets the timer to the shortest interval that anything wants.
pub(crate) fn reconcile(app: &App) -> Result {
    set(app, wanted_minutes(app)?)
}

/// The same for any base.
pub(crate) fn of(app: &App, base: &Base) -> Result<Option<Timer>> {
    Ok(Schedule::new(&app.host, &app.runner(), base).current()?)
}

/// Says whether the base had a timer.
pub(crate) fn remove(app: &App, base: &Base) -> Result<bool> {
    Ok(of(app, base)?.is_some() && block_on(Schedule::new(&app.host, &app.runner(), base).remove())??)
}

/// Has a base's timer, if it has one, follow it to its new name or to another terret.
pub(crate) fn follow(app: &App, base: &Base, program: Option<&str>) -> Result {
    let Some(timer) = of(app, base)? else { return Ok(()) };
    set_for(app, base, program.unwrap_or(&timer.program), timer.asked_minutes).map_err(|error| {
        let remedy = format!(
            "the rest is done; run `terret history schedule --repair --base {}`",
            app.spelling_of(base)
        );
        CliError::new(format!("cannot move the timer: {}", error.into_parts().0)).hint(remedy)
    })
}

/// Once nothing is wired, the timer stays only for a grant that still stands.
pub(crate) fn after_uninstall(app: &App, is_last: bool) -> Result {
    if is_last && app.base.settings().is_ok_and(|settings| settings.refresh_minutes().is_some()) {
        app.base.set(Setting::RefreshMinutes(None))?;
    }
    let Some(timer) = current(app)? else { return Ok(()) };
    match wanted_minutes(app)? {
        Some(minutes) if minutes == timer.asked_minutes => Ok(()),
        Some(minutes) => set_for(app, &app.base, &timer.program, minutes),
        None => remove(app, &app.base).map(|_| notice("note", "the timer is removed")),
    }
}

/// `every 60 minutes, through systemd`.
pub(crate) fn describe(timer: &Timer) -> String {
    format!("every {}, through {}", count(timer.minutes, "minute"), timer.scheduler)
}

/// What `doctor` has to say, if there is a timer or there should be one.
pub(crate) fn examine(app: &App) -> Result<Option<Finding>> {
    let remedy = format!("run `terret history schedule --repair{}`", app.base_flag());
    let failure = |message: String| Finding::failure("timer", message, &remedy);
    // Settings that cannot be read have a finding of their own.
    let wanted = wanted_minutes(app).ok();
    let Some((timer, state)) = block_on(Schedule::new(&app.host, &app.runner(), &app.base).state())?? else {
        return Ok(wanted.flatten().map(|minutes| {
            failure(format!("no timer is set, and one should run every {}", count(minutes, "minute")))
        }));
    };
    let it = format!("the timer {} in {}", timer.name, timer.scheduler);
    Ok(Some(match state {
        State::Gone => failure(format!("{it} is gone")),
        State::Off => failure(format!("{it} is switched off")),
        State::BaseMoved => failure(format!("{it} names the folder from which this base was moved")),
        State::ProgramGone => {
            failure(format!("{it} starts {}, which is gone", app.out.path(timer.program.as_ref())))
        }
        State::Changed => {
            Finding::warning("timer", format!("{it} was edited"), format!("to undo that, {remedy}"))
        }
        State::OutOfReach => Finding::warning(
            "timer",
            format!("{} does not answer here, so the timer {} may not run", timer.scheduler, timer.name),
            format!("look again from your usual login; if it is the same there, {remedy}"),
        ),
        State::Running if wanted.is_some_and(|wanted| wanted != Some(timer.asked_minutes)) => {
            Finding::warning("timer", format!("{it} does not match the settings and grants"), &remedy)
        }
        State::Running => Finding::ok("timer", format!("the timer runs {}", describe(&timer))),
    }))
}

fn wanted_minutes(app: &App) -> Result<Option<u32>> {
    Ok(app
        .base
        .settings()?
        .refresh_minutes()
        .into_iter()
        .chain(crate::commands::capture::wanted_minutes(app)?)
        .min())
}

fn set_for(app: &App, base: &Base, program: &str, minutes: u32) -> Result {
    let (before, harness_programs) = (of(app, base)?, harness_programs(app));
    let wish = Wish { program, minutes, harness_programs: &harness_programs };
    let timer = block_on(Schedule::new(&app.host, &app.runner(), base).set(wish))??;
    if let Some(note) = rounding(&timer).filter(|_| before.as_ref() != Some(&timer)) {
        notice("note", &format!("{} {note}", timer.scheduler));
    }
    Ok(())
}

fn rounding(timer: &Timer) -> Option<String> {
    let note = format!(
        "will run it every {}, the nearest that it can do to {}",
        count(timer.minutes, "minute"),
        timer.asked_minutes
    );
    (timer.minutes != timer.asked_minutes).then_some(note)
}

fn harness_programs(app: &App) -> Vec<PathBuf> {
    let preparers = app.registry.iter().filter(|harness| harness.preparer().is_some());
    preparers.filter_map(|harness| harness.locate(&app.host).program).collect()
}

impl From<ScheduleError> for CliError {
    fn from(error: ScheduleError) -> Self {
        let hint = match error {
            ScheduleError::Store(error) => return error.into(),
            ScheduleError::Interval(_) => return Self::usage(error),
            ScheduleError::NoScheduler(_) => {
                "install cron or use a login with a systemd session; or leave the schedule off, and run `terret sync` yourself"
            }
            ScheduleError::Path { .. } => {
                "move the base or terret to a plainer path, or leave the schedule off"
            }
            _ => "check that the scheduler works for your user, and run the command again",
        };
        Self::new(error).hint(hint)
    }
}

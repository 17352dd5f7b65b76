//! Keeps a base's one timer in the machine's own scheduler: systemd, launchd, cron or Task Scheduler.

mod control;
mod cron;
mod entry;
mod error;
mod files;
mod launchd;
mod scheduler;
mod systemd;
mod task_scheduler;

use std::path::{Path, PathBuf};

use serde::Serialize;
use terret_base::{Base, Lock, data_folder};
use terret_core::{Host, Runner};

use self::control::Control;
use self::entry::{Entry, Place};
use self::error::Result;
pub use self::error::ScheduleError;
pub use self::scheduler::{Scheduler, State};

/// The name under which a base remembers its [`Entry`].
const FACT: &str = "timer";

/// A timer, as the user is told of it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Timer {
    /// What runs it.
    pub scheduler: Scheduler,
    /// How often it runs.
    pub minutes: u32,
    /// How often it was asked to, which cron cannot always do.
    pub asked_minutes: u32,
    /// Its name in the scheduler.
    pub name: String,
    /// The terret that it starts.
    pub program: String,
}

/// The timer that a base is to have.
#[derive(Debug, Clone, Copy)]
pub struct Wish<'a> {
    /// The terret to start, as an absolute path.
    pub program: &'a str,
    /// How often.
    pub minutes: u32,
    /// The harnesses' programs. Their folders stay on the timer's PATH where that has to be shortened.
    pub harness_programs: &'a [PathBuf],
}

/// One base's timer.
#[derive(Debug, Clone, Copy)]
pub struct Schedule<'a> {
    host: &'a Host,
    runner: &'a Runner,
    base: &'a Base,
}

impl<'a> Schedule<'a> {
    /// The timer of this base, on this machine.
    pub fn new(host: &'a Host, runner: &'a Runner, base: &'a Base) -> Self {
        Self { host, runner, base }
    }

    /// What the base remembers. Runs no program.
    pub fn current(&self) -> Result<Option<Timer>> {
        Ok(self.remembered()?.as_ref().map(Entry::timer))
    }

    /// The timer that [`set`](Self::set) would make. Changes nothing.
    pub async fn check(&self, wish: Wish<'_>) -> Result<Timer> {
        Ok(self.plan(wish, self.remembered()?.as_ref()).await?.timer())
    }

    /// Makes, moves or mends the timer. If the scheduler refuses, the earlier one is put back.
    pub async fn set(&self, wish: Wish<'_>) -> Result<Timer> {
        let _lock = self.lock()?;
        let old = self.remembered()?;
        let new = self.plan(wish, old.as_ref()).await?;
        if old.as_ref() == Some(&new) && self.state_of(&new).await? == State::Running {
            return Ok(new.timer());
        }
        if let Some(old) = old.as_ref().filter(|old| (&old.place, &old.name) != (&new.place, &new.name)) {
            self.take_out(old).await?;
        }
        let Err(refusal) = self.put_in(&new).await else { return Ok(new.timer()) };
        // The refusal is what the user needs to hear, and `doctor` finds whatever these two leave.
        let _ = self.take_out(&new).await;
        match old {
            Some(old) => drop(self.put_in(&old).await),
            None => self.base.remember(FACT, None::<&Entry>)?,
        }
        Err(refusal)
    }

    /// Removes the timer, and says whether there was one. If not, it runs no program.
    pub async fn remove(&self) -> Result<bool> {
        let Some(entry) = self.remembered()? else { return Ok(false) };
        let _lock = self.lock()?;
        self.take_out(&entry).await?;
        self.base.remember(FACT, None::<&Entry>)?;
        Ok(true)
    }

    /// Asks the scheduler what has become of the timer.
    pub async fn state(&self) -> Result<Option<(Timer, State)>> {
        let Some(entry) = self.remembered()? else { return Ok(None) };
        let state = if Path::new(&entry.base) != self.base.path() {
            State::BaseMoved
        } else if !Path::new(&entry.program).is_file() {
            State::ProgramGone
        } else {
            self.state_of(&entry).await?
        };
        Ok(Some((entry.timer(), state)))
    }

    /// A copy of a base remembers its original's timer, which is not its to touch.
    fn remembered(&self) -> Result<Option<Entry>> {
        let is_own =
            |entry: &Entry| Path::new(&entry.base) == self.base.path() || !entry.settings_file().exists();
        Ok(self.base.remembered(FACT)?.filter(is_own))
    }

    async fn plan(&self, wish: Wish<'_>, old: Option<&Entry>) -> Result<Entry> {
        let place = self.find_place(old.map(|old| &old.place)).await?;
        Entry::new(self.host, self.base, wish, place)
    }

    /// The first scheduler that answers. One that is in use comes first, so that a timer does not wander.
    async fn find_place(&self, old: Option<&Place>) -> Result<Place> {
        let usual = Scheduler::on(self.host.platform());
        for &scheduler in old.map(|old| &old.scheduler).into_iter().chain(usual) {
            let Some(program) = self.host.find_program(scheduler.backend().program()) else { continue };
            let control = Control::new(self.host, self.runner, &program)?;
            if let Some(folder) = scheduler.backend().probe(&control).await {
                return Ok(Place::new(scheduler, program, folder, old));
            }
        }
        Err(ScheduleError::NoScheduler(usual))
    }

    /// It is remembered first, so that it can be removed however this ends.
    async fn put_in(&self, entry: &Entry) -> Result<()> {
        self.base.remember(FACT, Some(entry))?;
        entry.place.scheduler.backend().install(&self.control(entry)?, entry).await
    }

    async fn take_out(&self, entry: &Entry) -> Result<()> {
        entry.place.scheduler.backend().remove(&self.control(entry)?, entry).await
    }

    async fn state_of(&self, entry: &Entry) -> Result<State> {
        let (backend, control) = (entry.place.scheduler.backend(), self.control(entry)?);
        if backend.probe(&control).await.is_none() {
            return Ok(State::OutOfReach);
        }
        backend.state(&control, entry).await
    }

    /// This shell's PATH may lack the program that set the timer.
    fn control(&self, entry: &Entry) -> Result<Control<'a>> {
        let on_path = self.host.find_program(entry.place.scheduler.backend().program());
        Control::new(self.host, self.runner, on_path.as_ref().unwrap_or(&entry.place.control))
    }

    /// All of a user's bases share one crontab.
    fn lock(&self) -> Result<Lock> {
        terret_base::files::create_private_folder(&data_folder(self.host))?;
        Ok(Lock::take(&data_folder(self.host).join(".timers.lock"), || {})?)
    }
}

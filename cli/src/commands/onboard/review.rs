//! The one review: all that Start would do with some answers.

use std::path::PathBuf;

use serde_json::{Value, json};
use terret_base::Setting;
use terret_erase::{Target, Toll};
use terret_history::{History, Patience, Refreshed, Totals};

use super::answers::{Answers, Mode, excluded_folder};
use super::found::Found;
use super::hub::Joined;
use super::wiring::Wiring;
use super::{Asker, grants, heading, runs};
use crate::app::App;
use crate::commands::capture::Offer;
use crate::commands::{erase, history, install};
use crate::error::Result;
use crate::output::count;

pub(super) struct Proposal {
    pub(super) answers: Answers,
    pub(super) wiring: Wiring,
    /// The folders to leave out of which the base already holds something, and how much.
    pub(super) erasure: Option<(Vec<PathBuf>, Toll)>,
    pub(super) offers: Vec<Offer>,
    /// The ids of the grants that end.
    pub(super) ended: Vec<String>,
    /// The unfinished run whose backfill Start drops.
    pub(super) dropped_run: Option<String>,
    /// `history.exclude` as the counts took it.
    pub(super) excluded_folders: Vec<PathBuf>,
    hub: Option<Joined>,
    totals: Totals,
    refreshed: Refreshed,
}

impl Proposal {
    /// Counting needs the archive, so this saves the exclusions that erase nothing, and indexes. It changes nothing else.
    pub(super) fn make(app: &App, found: &Found, answers: Answers, asker: Asker) -> Result<Self> {
        let answers = answers.checked(app, found)?;
        let wiring = Wiring::plan(app, found, &answers)?;
        install::checked_plan(app, &wiring.order)?;
        let erasure = settle_exclusions(app, &answers.exclude, asker)?;
        let (mut history, refreshed) = app.refreshed_history(Patience::Unlimited)?;
        Ok(Self {
            offers: grants::offers(app, &mut history, found, &answers)?,
            ended: grants::ended(found, &answers),
            dropped_run: runs::active(app)?.filter(|_| answers.mode.is_some()),
            excluded_folders: app.base.settings()?.excluded_folders().to_vec(),
            hub: found.hub.clone(),
            totals: history.totals()?,
            answers,
            wiring,
            erasure,
            refreshed,
        })
    }

    pub(super) fn json(&self) -> Value {
        let erasure = self.erasure.as_ref().map(|(folders, toll)| {
            json!({ "folders": folders, "sessions": toll.sessions, "turns": toll.turns, "records": toll.records })
        });
        json!({
            "answers": self.answers,
            "changes": self.wiring.changes,
            "refused": self.wiring.refused,
            "hub": self.hub,
            "history": self.totals,
            "skipped": self.refreshed.skipped,
            "erasure": erasure,
            "grants": self.offers.iter().map(|offer| offer.json(false)).collect::<Vec<_>>(),
            "endedGrants": self.ended,
            "droppedRun": self.dropped_run,
        })
    }

    pub(super) fn print(&self, app: &App) -> Result {
        let (out, answers) = (&app.out, &self.answers);
        let row = |label: &str, text: &str| out.line(format!("  {label:<10}{text}"));
        let paths = |folders: &mut dyn Iterator<Item = &PathBuf>| {
            folders.map(|folder| out.path(folder)).collect::<Vec<_>>().join(", ")
        };
        let names = |ids: &[String]| ids.iter().map(|id| app.harness_name(id)).collect::<Vec<_>>().join(", ");
        let switch = |is_on| if is_on { "on" } else { "off" };

        heading(app, "Review")?;
        history::warn_of_skipped(app, &self.refreshed);
        row(
            "Archive",
            &format!(
                "{} with {}, on this machine only",
                count(self.totals.sessions, "session"),
                count(self.totals.turns, "turn")
            ),
        )?;
        if let Some(hub) = &self.hub {
            row("Records", &format!("on the hub at {}, as {}", hub.url, hub.user))?;
        }
        if !answers.exclude.is_empty() {
            row("Left out", &paths(&mut answers.exclude.iter()))?;
        }
        if let Some((_, toll)) = &self.erasure {
            row(
                "Erased",
                &format!("{}, at Start; the counts here still include them", erase::in_words(*toll)),
            )?;
        }
        let wired: Vec<String> =
            self.wiring.order.wire.iter().map(|wired| wired.site.harness.clone()).collect();
        row("Wired", &if wired.is_empty() { "nothing".to_owned() } else { names(&wired) })?;
        for wired in &self.wiring.order.unwire {
            row("Unwired", app.harness_name(&wired.site.harness))?;
        }
        row(
            "Hooks",
            &match &answers.hooks {
                None => "off".to_owned(),
                Some(terret_install::Reach::Everywhere) => "everywhere".to_owned(),
                Some(terret_install::Reach::Workspaces(folders)) => {
                    format!("in {}", paths(&mut folders.iter()))
                }
            },
        )?;
        let reach = if answers.across_projects { "across projects" } else { "within each project" };
        row("Recall", &format!("{reach}; what an agent recalls goes to its model"))?;
        row(
            "Guidance",
            &format!(
                "decision alignment {}, growth feedback {}",
                switch(answers.decision_alignment),
                switch(answers.growth_feedback)
            ),
        )?;
        match answers.mode {
            Some(Mode::SearchOnly) => row("Capture", "none: search only, with no grant and no model call")?,
            Some(Mode::Capture) => {}
            None => row("Capture", "nothing is granted or ended")?,
        }
        if !self.ended.is_empty() {
            row("Ends", &format!("the grant for {}; records stay", names(&self.ended)))?;
        }
        self.dropped_run.iter().try_for_each(|run| row("Drops", &format!("the unfinished run {run}")))?;
        out.blank()?;
        self.offers.iter().try_for_each(|offer| offer.print(app))
    }
}

/// Saves the list as far as that loses nothing, and returns the rest, which waits for Start.
fn settle_exclusions(app: &App, wanted: &[PathBuf], asker: Asker) -> Result<Option<(Vec<PathBuf>, Toll)>> {
    let listed = app.base.settings()?.excluded_folders().to_vec();
    let (kept, ended): (Vec<PathBuf>, Vec<PathBuf>) =
        listed.into_iter().partition(|entry| wanted.contains(&excluded_folder(app, entry)));
    let is_new = |folder: &&PathBuf| !kept.iter().any(|entry| excluded_folder(app, entry) == **folder);
    let (mut history, mut harmless, mut erasing) =
        (History::open(&app.base, &app.host)?, Vec::new(), Vec::new());
    for folder in wanted.iter().filter(is_new) {
        let toll = erase::preview(app, &history, &Target::Folders(vec![folder.clone()]))?;
        if toll == Toll::default() { &mut harmless } else { &mut erasing }.push(folder.clone());
    }
    // One write, so that no refresh in between finds a folder unguarded.
    if !ended.is_empty() {
        asker.must_be_user(app, "end an exclusion")?;
        app.base.set(Setting::ExcludedFolders([kept, harmless.clone()].concat()))?;
    }
    if !harmless.is_empty() {
        erase::erase(app, &mut history, &Target::Folders(harmless))?;
    }
    if erasing.is_empty() {
        return Ok(None);
    }
    let toll = erase::preview(app, &history, &Target::Folders(erasing.clone()))?;
    Ok(Some((erasing, toll)))
}

//! The one Start.

use std::io;

use terret_base::Setting;
use terret_capture::Grant;
use terret_erase::Target;
use terret_history::History;
use terret_install::Plan;

use super::answers::{Answers, Mode};
use super::found::Found;
use super::hub::Joined;
use super::review::Proposal;
use super::runs::{self, Run};
use super::{Asker, grants};
use crate::app::App;
use crate::commands::capture::{self, Offer};
use crate::commands::{erase, install};
use crate::error::{CliError, Result};

pub(super) struct Start<'a> {
    pub(super) found: &'a Found,
    pub(super) proposal: &'a Proposal,
    pub(super) asker: Asker,
    /// The user has agreed to drop an unfinished run.
    pub(super) abandons: bool,
}

impl Start<'_> {
    /// Carries out what was reviewed, the grants last. `tell` says what changed in the configs.
    pub(super) fn run(&self, app: &App, tell: impl FnOnce(&Plan) -> io::Result<()>) -> Result<Run> {
        let (proposal, answers) = (self.proposal, &self.proposal.answers);
        self.check_allowed(app)?;
        let dropped = runs::active(app)?.filter(|_| answers.mode.is_some());
        dropped.iter().try_for_each(|run| runs::may_drop(app, run, self.abandons))?;

        let mut history = History::open(&app.base, &app.host)?;
        self.check_current(app, &history)?;
        let after_erasure = self.erase(app, &mut history)?;
        install::wire(app, &install::detected(app), &proposal.wiring.order, tell)?;
        save_settings(app, answers)?;

        let offers = after_erasure.as_ref().unwrap_or(&proposal.offers);
        let engine = app.capture(&history)?;
        proposal.ended.iter().try_for_each(|id| engine.revoke(id).map(drop))?;
        offers.iter().try_for_each(|offer| engine.start(&offer.review))?;
        let run = runs::begin(app, &engine, dropped.as_deref())?;
        if !offers.is_empty() {
            capture::set_going(app, &history)?;
        } else if !proposal.ended.is_empty() {
            crate::timer::reconcile(app)?;
        }
        Ok(run)
    }

    /// An agent may do here only what the single commands let it do.
    fn check_allowed(&self, app: &App) -> Result {
        let (answers, earlier) = (&self.proposal.answers, &self.found.earlier);
        let acts = [
            (!self.proposal.offers.is_empty(), "grant capture"),
            (self.proposal.erasure.is_some(), "exclude a project"),
            (answers.across_projects && !earlier.across_projects, "open other projects to recall"),
        ];
        acts.iter().filter(|(applies, _)| *applies).try_for_each(|(_, act)| self.asker.must_be_user(app, act))
    }

    /// A review can stand open for hours, and must not undo what the user has done elsewhere since.
    fn check_current(&self, app: &App, history: &History) -> Result {
        if app.capture(history)?.grants()? == self.found.grants
            && app.base.settings()?.excluded_folders() == self.proposal.excluded_folders
            && Joined::of(app)? == self.found.hub
        {
            return Ok(());
        }
        Err(CliError::new("the grants, the exclusions or the hub have changed since the review")
            .hint("nothing was started; review again"))
    }

    /// The reviewed backfill may name what is erased, so the offers are made again, on the same accounts.
    fn erase(&self, app: &App, history: &mut History) -> Result<Option<Vec<Offer>>> {
        let Some((folders, _)) = &self.proposal.erasure else { return Ok(None) };
        erase::erase(app, history, &Target::Folders(folders.clone()))?;
        let offers = grants::offers(app, history, self.found, &self.proposal.answers)?;
        let accounts = |offers: &[Offer]| {
            offers
                .iter()
                .flat_map(Offer::grants)
                .map(|grant: &Grant| grant.account.clone())
                .collect::<Vec<_>>()
        };
        if accounts(&offers) != accounts(&self.proposal.offers) {
            return Err(CliError::new("another account would pay than the review showed")
                .hint("nothing was granted; review again"));
        }
        Ok(Some(offers))
    }
}

fn save_settings(app: &App, answers: &Answers) -> Result {
    let settings = app.base.settings()?;
    if answers.across_projects != settings.recalls_across_projects() {
        app.base.set(Setting::RecallAcrossProjects(answers.across_projects))?;
    }
    let guidance = settings.guidance();
    if (answers.decision_alignment, answers.growth_feedback)
        != (guidance.decision_alignment, guidance.growth_feedback)
    {
        app.base.set(Setting::DecisionAlignment(answers.decision_alignment))?;
        app.base.set(Setting::GrowthFeedback(answers.growth_feedback))?;
        // Other homes of a harness may be wired too.
        install::rewrite_guidance(app)?;
    }
    if let Some(documents) =
        answers.capture.documents.as_ref().filter(|_| answers.mode == Some(Mode::Capture))
    {
        app.base.set(Setting::DocumentsFolder(documents.folder.to_string_lossy().into()))?;
    }
    Ok(())
}

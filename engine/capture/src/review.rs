//! What a grant would do, and Start, which is the only way to make one.

use std::path::PathBuf;

use terret_base::Home;
use terret_base::database::Query as _;
use terret_core::{Installation, Launcher, Runner};
use terret_history::Session;

use crate::schema::{self, STALL};
use crate::{Capture, DOCUMENTS, Grant, List, Order, Preparing, Result, Stall, Terms, to_json};

/// What would be captured under some terms. Only [`Capture::review`] makes one.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Review {
    /// What they mean for each harness.
    pub harnesses: Vec<HarnessReview>,
}

/// One harness's part of a review.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct HarnessReview {
    /// The grant that Start would make.
    pub grant: Grant,
    /// Why no account could be named, if none was.
    pub stall: Option<Stall>,
    /// The sessions that have turns to capture.
    pub sessions: usize,
    /// How many of those ran without a person at a prompt.
    pub headless_sessions: usize,
    /// The turns to capture.
    pub turns: usize,
    /// The ranges that they make: one call each, or two if an answer needs correcting.
    pub calls: usize,
    /// The turns that are left out for being older.
    pub earlier_turns: usize,
    /// The turns that are left out because the harness recorded no time for them.
    pub undated_turns: usize,
    /// The turns that are left out because they were imported.
    pub imported_turns: usize,
    /// The model that the settings choose, if they do.
    pub model: Option<String>,
    /// The variables that the login needs. A timer will not have them.
    pub shell_variables: Vec<String>,
    /// It is paused, and Start does not change that.
    pub is_paused: bool,
    backfill: Vec<(Session, Vec<String>)>,
}

impl Capture<'_> {
    /// Counts what these terms take in, and asks each preparer who would pay. Calls no model and grants nothing.
    pub async fn review(&self, homes: &[Home<'_>], terms: Terms) -> Result<Review> {
        let runner = Runner::new(self.host, self.base.path());
        let mut harnesses = Vec::new();
        for Home { harness, installation } in homes {
            harnesses.push(self.review_one((harness.id(), None), installation, &terms, &runner).await?);
        }
        Ok(Review { harnesses })
    }

    /// The same for a physical folder of documents. The terms name one project, and who prepares. Its grant
    /// stands only while the settings name that folder.
    pub async fn review_documents(&self, folder: PathBuf, terms: Terms) -> Result<Review> {
        let (runner, nowhere) =
            (Runner::new(self.host, self.base.path()), Installation::at(self.base.path()));
        let mut review = self.review_one((DOCUMENTS, Some(folder)), &nowhere, &terms, &runner).await?;
        review.calls =
            self.document_backlogs(&review.grant)?.iter().map(|backlog| backlog.ranges.len()).sum();
        Ok(Review { harnesses: vec![review] })
    }

    async fn review_one(
        &self,
        (harness, folder): (&str, Option<PathBuf>),
        installation: &Installation,
        terms: &Terms,
        runner: &Runner,
    ) -> Result<HarnessReview> {
        let other = match &terms.preparing {
            Preparing::Harness(id) => self.registry.find(id).map(|other| other.locate(self.host)),
            Preparing::Own | Preparing::Endpoint(_) => None,
        };
        let mut grant = Grant {
            harness: harness.to_owned(),
            folder,
            terms: terms.clone(),
            installation: other.unwrap_or_else(|| installation.clone()),
            account: None,
            granted_at: self.host.now(),
        };
        let found =
            self.preparer(&grant)?.account(Launcher::new(self.host, &grant.installation, runner), None).await;
        grant.account = found.clone().ok();

        let backlogs = self.backlogs(std::slice::from_ref(&grant), &Order::default())?;
        let due = || backlogs.iter().filter(|backlog| !backlog.ranges.is_empty());
        let keys =
            |backlog: &crate::plan::Backlog| backlog.ranges.iter().flat_map(|due| due.keys.clone()).collect();
        Ok(HarnessReview {
            sessions: due().count(),
            headless_sessions: due().filter(|backlog| backlog.session.headless).count(),
            turns: due().map(|backlog| backlog.due_turns()).sum(),
            calls: due().map(|backlog| backlog.ranges.len()).sum(),
            earlier_turns: backlogs.iter().map(|backlog| backlog.left_out.earlier).sum(),
            undated_turns: backlogs.iter().map(|backlog| backlog.left_out.undated).sum(),
            imported_turns: backlogs.iter().map(|backlog| backlog.left_out.imported).sum(),
            backfill: due().map(|backlog| (backlog.session.clone(), keys(backlog))).collect(),
            stall: found.err().map(|error| Stall::of(error, self.host.now())),
            model: self.tuning(&grant)?.model,
            shell_variables: self.shell_variables(&grant, runner).await?,
            is_paused: self.is_paused(&grant)?,
            grant,
        })
    }

    /// The account's variables, if there is a schedule and the same account cannot be had without them.
    async fn shell_variables(&self, grant: &Grant, runner: &Runner) -> Result<Vec<String>> {
        let is_at_risk = |account: &&terret_core::Account| {
            grant.terms.schedule_minutes.is_some() && !account.variables.is_empty()
        };
        let Some(account) = grant.account.as_ref().filter(is_at_risk) else { return Ok(Vec::new()) };
        let bare =
            account.variables.iter().fold(self.host.clone(), |host, name| host.with_variable(name, ""));
        let found = self
            .preparer(grant)?
            .account(Launcher::new(&bare, &grant.installation, runner), Some(account))
            .await;
        let is_same = found.is_ok_and(|found| found.fingerprint == account.fingerprint);
        Ok(if is_same { Vec::new() } else { account.variables.clone() })
    }

    /// Grants what was reviewed, in place of those harnesses' earlier grants, and fixes their backfills.
    pub fn start(&self, review: &Review) -> Result<()> {
        self.atomically(|connection| {
            for HarnessReview { grant, stall, backfill, .. } in &review.harnesses {
                connection
                    .run("INSERT OR REPLACE INTO grants VALUES (?, ?)", [&grant.harness, &to_json(grant)?])?;
                schema::set_fact(connection, &grant.harness, STALL, stall.as_ref())?;
                // What waits in the outbox is then held against the folder that is granted now.
                if grant.folder.is_some() {
                    connection.run("DELETE FROM documents", [])?;
                }
                List::Backfill.clear(connection, Some(&grant.harness))?;
                backfill
                    .iter()
                    .try_for_each(|(session, keys)| List::Backfill.add(connection, session, keys))?;
            }
            Ok(())
        })
    }
}

//! Some terms with their review: what `capture grant`, `capture files grant` and `onboard` show before Start.

use std::path::PathBuf;

use serde_json::{Value, json};
use terret_base::Home;
use terret_capture::{DocumentStatus, Grant, Review, Terms};
use terret_history::History;

use super::grant::scheduler;
use super::grant_review::{self, GrantView};
use crate::app::{App, block_on};
use crate::error::{CliError, Result};

pub(crate) struct Offer {
    pub(super) view: GrantView,
    /// What would run the timer, if the terms ask for one.
    pub(super) scheduler: Option<String>,
    pub(crate) review: Review,
    /// The folder's files, if it is for documents.
    pub(super) files: Option<Vec<DocumentStatus>>,
}

impl Offer {
    pub(crate) fn for_sessions(app: &App, history: &History, homes: &[Home], terms: Terms) -> Result<Self> {
        let (scheduler, view) = (scheduler(app, &terms)?, GrantView::new(history, &terms)?);
        let review = block_on(app.capture(history)?.review(homes, terms))??;
        Ok(Self { view, scheduler, review, files: None })
    }

    pub(crate) fn for_documents(app: &App, history: &History, folder: PathBuf, terms: Terms) -> Result<Self> {
        let (scheduler, view) = (scheduler(app, &terms)?, GrantView::new(history, &terms)?);
        let capture = app.capture(history)?;
        let review = block_on(capture.review_documents(folder, terms))??;
        let files = review.harnesses.first().map(|own| capture.documents(&own.grant)).transpose()?;
        Ok(Self { view, scheduler, review, files })
    }

    pub(crate) fn grants(&self) -> impl Iterator<Item = &Grant> {
        self.review.harnesses.iter().map(|harness| &harness.grant)
    }

    pub(crate) fn print(&self, app: &App) -> Result {
        match &self.files {
            Some(files) => super::files_grant::print(app, self, files),
            None => Ok(grant_review::print(app, &self.view, self.scheduler.as_deref(), &self.review)?),
        }
    }

    pub(crate) fn warn(&self, app: &App) {
        grant_review::warn(app, &self.review);
    }

    pub(crate) fn json(&self, started: bool) -> Value {
        let mut report = grant_review::json(&self.view, &self.review, started);
        report["scheduler"] = json!(self.scheduler);
        if let Some(files) = &self.files {
            report["folder"] = json!(self.grants().find_map(|grant| grant.folder.as_ref()));
            report["files"] = json!(files);
        }
        report
    }
}

/// What follows every Start: the timer, and the backfill.
pub(crate) fn set_going(app: &App, history: &History) -> Result {
    crate::timer::reconcile(app).map_err(|error| {
        CliError::new(format!("the grant is made, but its timer is not: {}", error.into_parts().0)).hint(
            "`terret sync` captures by hand, and `terret history schedule --repair` tries the timer again",
        )
    })?;
    crate::commands::sync::start_backfill(app, &app.capture(history)?)
}

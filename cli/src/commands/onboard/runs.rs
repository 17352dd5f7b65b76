//! The record of each Start. A run's reference names it, and opens nothing.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use terret_capture::{Capture, Grant, HarnessStatus, Status};
use terret_history::History;

use super::Asker;
use crate::app::App;
use crate::error::{CliError, Result};

const FACT: &str = "onboarding runs";
const KEPT_RUNS: usize = 50;
const REFERENCE_DIGITS: usize = 8;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Run {
    pub(super) reference: String,
    pub(super) started_at: Timestamp,
    /// The grants that stood after Start, each as its id and the time of its review.
    pub(super) grants: Vec<(String, Timestamp)>,
    pub(super) is_abandoned: bool,
    pub(super) helpful_at: Option<Timestamp>,
}

impl Run {
    /// Those of its grants that still stand.
    pub(super) fn standing<'a>(&self, status: &'a Status) -> Vec<&'a HarnessStatus> {
        status.harnesses.iter().filter(|harness| self.grants.contains(&identity(&harness.grant))).collect()
    }

    /// When an agent last recalled something, if that was after Start.
    pub(super) fn retrieval(&self, app: &App) -> Result<Option<Timestamp>> {
        Ok(terret_context::last_retrieval(&app.base)?.filter(|at| *at >= self.started_at))
    }
}

fn identity(grant: &Grant) -> (String, Timestamp) {
    (grant.harness.clone(), grant.granted_at)
}

/// The oldest first.
pub(super) fn all(app: &App) -> Result<Vec<Run>> {
    Ok(app.base.remembered(FACT)?.unwrap_or_default())
}

/// The run with this reference, or else the latest if there is one.
pub(super) fn find(app: &App, reference: Option<&str>) -> Result<Option<Run>> {
    let mut runs = all(app)?;
    let Some(reference) = reference.map(str::trim) else { return Ok(runs.pop()) };
    let unknown = || {
        CliError::new(format!("this base has no run `{}`", terret_text::shorten(reference, 80)))
            .hint("without --run, the latest is taken")
    };
    runs.into_iter().find(|run| run.reference.eq_ignore_ascii_case(reference)).map(Some).ok_or_else(unknown)
}

/// The reference of the latest run, if some of its backfill is left.
pub(super) fn active(app: &App) -> Result<Option<String>> {
    let Some(run) = find(app, None)? else { return Ok(None) };
    let status = app.capture(&History::open(&app.base, &app.host)?)?.status()?;
    let is_left = |harness: &&HarnessStatus| harness.backfill.is_some_and(|progress| progress.remaining > 0);
    Ok(run.standing(&status).iter().any(is_left).then_some(run.reference))
}

pub(super) fn may_drop(app: &App, reference: &str, abandons: bool) -> Result {
    if abandons {
        return Ok(());
    }
    let hint = format!(
        "`terret onboard{}` goes on with it; add --new --abandon to drop it at the next Start",
        app.base_flag()
    );
    Err(CliError::new(format!("the run {reference} has not finished its backfill")).hint(hint))
}

/// Records a Start, whose grants are made.
pub(super) fn begin(app: &App, capture: &Capture, dropped: Option<&str>) -> Result<Run> {
    let (mut runs, started_at) = (all(app)?, app.host.now());
    let digest = terret_core::digest([started_at.to_string(), app.base.path().display().to_string()]);
    let run = Run {
        reference: format!("run-{}", &digest[..REFERENCE_DIGITS]),
        started_at,
        grants: capture.grants()?.iter().map(identity).collect(),
        is_abandoned: false,
        helpful_at: None,
    };
    runs.iter_mut().for_each(|old| old.is_abandoned |= Some(old.reference.as_str()) == dropped);
    runs.push(run.clone());
    app.base.remember(FACT, Some(&&runs[runs.len().saturating_sub(KEPT_RUNS)..]))?;
    Ok(run)
}

/// Notes the user's yes, in the base and nowhere else.
pub(super) fn mark_helpful(app: &App, run: &mut Run, asker: Asker) -> Result {
    asker.must_be_user(app, "say that an answer helped")?;
    if run.helpful_at.is_none() && run.retrieval(app)?.is_none() {
        return Err(CliError::new("no agent has recalled anything since this run's Start")
            .hint("nothing was recorded; ask an agent about your earlier work first"));
    }
    run.helpful_at.get_or_insert(app.host.now());
    let mut runs = all(app)?;
    runs.iter_mut()
        .filter(|old| old.reference == run.reference)
        .for_each(|old| old.helpful_at = run.helpful_at);
    Ok(app.base.remember(FACT, Some(&runs))?)
}

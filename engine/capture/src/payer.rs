//! Who prepares a grant's sessions, on which account, with which model. There is no second choice.

use std::time::Duration;

use terret_core::{Account, Installation, Launcher, Preparer, Reasoning, Runner};

use crate::{Capture, CaptureError, Grant, Preparing, Result, Stall, StallKind};

const DEADLINE: Duration = Duration::from_secs(180);

/// For a chosen reasoning level, and for an endpoint, which is often a small machine.
const LONG_DEADLINE: Duration = Duration::from_secs(600);

/// What the settings choose for background work.
#[derive(Debug, Clone, Default)]
pub(crate) struct Tuning {
    pub(crate) model: Option<String>,
    pub(crate) reasoning: Option<Reasoning>,
    /// How long one preparation may take.
    pub(crate) deadline: Duration,
}

impl Tuning {
    pub(crate) fn is_slow(&self) -> bool {
        self.deadline == LONG_DEADLINE
    }
}

/// A preparer that is ready, on the account that was agreed.
pub(crate) struct Payer<'a> {
    pub(crate) grant: &'a Grant,
    pub(crate) preparer: &'a dyn Preparer,
    pub(crate) installation: Installation,
    pub(crate) account: Account,
    pub(crate) tuning: Tuning,
}

impl Capture<'_> {
    pub(crate) fn preparer<'a>(&'a self, grant: &'a Grant) -> Result<&'a dyn Preparer> {
        if let Preparing::Endpoint(endpoint) = &grant.terms.preparing {
            return Ok(endpoint);
        }
        let id = grant.preparing_harness().unwrap_or_default();
        self.registry
            .find(id)
            .and_then(|harness| harness.preparer())
            .ok_or_else(|| CaptureError::NoPreparer(id.to_owned()))
    }

    pub(crate) fn tuning(&self, grant: &Grant) -> Result<Tuning> {
        let Some(id) = grant.preparing_harness() else {
            let model = match &grant.terms.preparing {
                Preparing::Endpoint(endpoint) => Some(endpoint.model.clone()),
                _ => None,
            };
            return Ok(Tuning { model, reasoning: None, deadline: LONG_DEADLINE });
        };
        let settings = self.base.settings()?;
        let is_own = |name: &str| self.registry.find(name).is_some_and(|harness| harness.id() == id);
        let has_levels = self.preparer(grant).is_ok_and(|preparer| preparer.has_reasoning_levels());
        let reasoning =
            settings.capture_reasoning().find(|(name, _)| has_levels && is_own(name)).map(|(_, level)| level);
        let model =
            settings.capture_models().find(|(name, _)| is_own(name)).map(|(_, model)| model.to_owned());
        Ok(Tuning { model, reasoning, deadline: if reasoning.is_some() { LONG_DEADLINE } else { DEADLINE } })
    }

    pub(crate) async fn payer<'a>(
        &'a self,
        grant: &'a Grant,
        runner: &Runner,
    ) -> Result<Result<Payer<'a>, Stall>> {
        let preparer = match self.preparer(grant) {
            Ok(preparer) => preparer,
            // One adapter that is gone must not stop the others.
            Err(missing) => return Ok(Err(Stall::failures(missing.to_string()))),
        };
        // The home, and so the login, is the one that was reviewed. The program may have been updated since.
        let mut installation = grant.installation.clone();
        let harness = grant.preparing_harness().and_then(|id| self.registry.find(id));
        installation.program =
            harness.and_then(|harness| harness.locate(self.host).program).or(installation.program);

        let launcher = Launcher::new(self.host, &installation, runner);
        let found = preparer
            .account(launcher, grant.account.as_ref())
            .await
            .map_err(|error| Stall::of(error, self.host.now()));
        let found = found.and_then(|account| match &grant.account {
            Some(agreed) if agreed.fingerprint != account.fingerprint => {
                Err(another_account(agreed, &account))
            }
            _ => Ok(account),
        });
        let account = match found {
            Ok(account) => account,
            Err(stall) => return Ok(Err(self.naming_unset_variables(grant, stall))),
        };
        if grant.account.is_none() {
            self.pin_account(grant, &account)?;
        }
        Ok(Ok(Payer { grant, preparer, installation, account, tuning: self.tuning(grant)? }))
    }

    /// The usual reason for a login to fail under a timer.
    fn naming_unset_variables(&self, grant: &Grant, mut stall: Stall) -> Stall {
        let variables = grant.account.iter().flat_map(|account| &account.variables);
        let unset: Vec<&str> =
            variables.map(String::as_str).filter(|name| self.host.variable(name).is_none()).collect();
        if !unset.is_empty() {
            stall.remedy = format!(
                "this run lacks {}, which the granted account needs: run `terret sync` in your own shell, or {}",
                unset.join(", "),
                stall.remedy
            );
        }
        stall
    }
}

fn another_account(agreed: &Account, found: &Account) -> Stall {
    let found = if agreed.label == found.label { "another key or login" } else { &found.label };
    let cause = format!("another account would pay (granted: {}; now: {found})", agreed.label);
    Stall::new(
        StallKind::Account,
        cause,
        "go back to that account, or review the new one with `terret capture grant`",
    )
}

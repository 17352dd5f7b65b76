//! One model call that the user asked for and that prepares no range, under capture's gate, payer and budget.

use std::time::Duration;

use serde_json::Value;
use terret_core::{Launcher, PrepareError, Reply, Request, Runner};

use crate::schema::{self, CALLING, STALL};
use crate::{Capture, CaptureError, Exclusive, Grant, Projects, Result, Stall, spending};

const POLL: Duration = Duration::from_millis(100);

/// What to ask the preparer.
#[derive(Debug, Clone)]
pub struct Inquiry<'a> {
    /// The projects that the input tells of, by id. One grant must cover them all, and only a grant for
    /// all projects covers `None`.
    pub projects: Vec<Option<&'a str>>,
    /// The task. The schema is added to it.
    pub instructions: &'a str,
    /// The material, which is untrusted.
    pub input: Value,
    /// The answer's JSON Schema, with every property required and no others allowed.
    pub schema: Value,
}

impl Capture<'_> {
    /// Asks the preparer of the first grant that covers the inquiry and is not paused. The call is charged
    /// before it is made, and never repeated. The caller validates the reply.
    pub async fn ask_once(&self, _: &Exclusive, inquiry: Inquiry<'_>) -> Result<Reply> {
        let grant = self.grant_for_projects(&inquiry.projects)?;
        let last: Option<Stall> = schema::fact(&self.connection, &grant.harness, STALL)?;
        if let Some(quota) = last.filter(|stall| stall.still_holds(self.host.now(), true)) {
            return Err(quota.into());
        }
        let private = self.base.file("preparations")?;
        let reply = tokio::select! {
            biased;
            () = self.grant_ends(&grant) => Err(CaptureError::Cancelled),
            reply = self.call(&grant, Runner::new(self.host, &private), inquiry) => reply,
        };
        let _ = std::fs::remove_dir(&private);
        schema::clear_fact(&self.connection, "", CALLING)?;
        reply
    }

    fn grant_for_projects(&self, projects: &[Option<&str>]) -> Result<Grant> {
        let covers = |grant: &Grant| match &grant.terms.projects {
            Projects::All => true,
            Projects::Only(ids) => {
                projects.iter().all(|project| ids.iter().any(|id| Some(&**id) == *project))
            }
        };
        let mut refusal = CaptureError::NoGrant;
        for grant in self.grants()?.into_iter().filter(|grant| grant.folder.is_none() && covers(grant)) {
            if !self.is_paused(&grant)? {
                return Ok(grant);
            }
            refusal = CaptureError::Paused;
        }
        Err(refusal)
    }

    /// Ends when the grant is paused, revoked or replaced.
    async fn grant_ends(&self, grant: &Grant) {
        let is_same = |other: &Grant| other.harness == grant.harness && other.granted_at == grant.granted_at;
        let has_ended =
            || Ok::<_, CaptureError>(self.is_paused(grant)? || !self.grants()?.iter().any(is_same));
        while !has_ended().unwrap_or_default() {
            tokio::time::sleep(POLL).await;
        }
    }

    async fn call(&self, grant: &Grant, runner: Runner, inquiry: Inquiry<'_>) -> Result<Reply> {
        let payer = self.payer(grant, &runner).await??;
        let Inquiry { instructions, input, schema, .. } = inquiry;
        let instructions = format!(
            "{instructions}\nAnswer with one JSON object that matches this schema, and nothing else:\n\n{schema}\n"
        );
        let mut request = Request::new(instructions, input, schema, payer.tuning.deadline);
        (request.model, request.reasoning) = (payer.tuning.model.clone(), payer.tuning.reasoning);

        let tokens = spending::estimate(&request);
        if let Some(overrun) = spending::overrun(&self.connection, self.host, &grant.terms, tokens)? {
            return Err(overrun.into());
        }
        let call = self.atomically(|connection| {
            schema::set_fact(connection, "", CALLING, Some(&grant.harness))?;
            spending::charge(connection, self.host, &grant.harness, &payer, tokens)
        })?;
        let launcher = Launcher::new(self.host, &payer.installation, &runner);
        match payer.preparer.prepare(launcher, &payer.account, &request).await {
            Ok(reply) => Ok(spending::note_usage(&self.connection, call, &reply).map(|()| reply)?),
            Err(error) => {
                if matches!(error, PrepareError::Blocked { .. }) {
                    spending::refund(&self.connection, call)?;
                }
                Err(Stall::of(error, self.host.now()).into())
            }
        }
    }
}

impl From<Stall> for CaptureError {
    fn from(stall: Stall) -> Self {
        Self::Stalled(Box::new(stall))
    }
}

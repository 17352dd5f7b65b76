//! The attempts at one range. Each is reserved on disk before its call.

use terret_base::Error;
use terret_core::{Account, Installation, Launcher, PrepareError, Preparer, Runner};
use terret_history::Session;
use terret_model::{Invalid, Payload, Problem};

use crate::plan::Due;
use crate::ranges::{self, ATTEMPTS};
use crate::spending::{self, Stall, StallKind};
use crate::{Approval, Capture, CaptureError, Grant, Packet, Result, prompt};

const INTERRUPTED: &str = "terret was stopped while it waited for the model";

/// How far a range got.
pub(crate) enum Outcome {
    /// Its payload is in the outbox, in this row.
    Frozen { id: i64, is_approved: bool },
    /// It used its attempts, and waits for the user.
    Held(String),
    /// A call failed, and the next run may try again.
    Failed(String),
    /// The model could not be asked. No attempt was used.
    Stalled(Stall),
}

/// A harness that is ready to prepare, on the account that was agreed.
pub(crate) struct Payer<'a> {
    preparer: &'a dyn Preparer,
    installation: Installation,
    account: Account,
}

impl<'a> Capture<'a> {
    pub(crate) fn preparer(&self, harness: &str) -> Result<&'a dyn Preparer> {
        let preparer = self.registry.find(harness).and_then(|harness| harness.preparer());
        preparer.ok_or_else(|| CaptureError::NoPreparer(harness.to_owned()))
    }

    pub(crate) async fn payer(&self, grant: &Grant, runner: &Runner) -> Result<Result<Payer<'a>, Stall>> {
        let preparer = self.preparer(&grant.harness)?;
        // The home, and so the login, is the one that was reviewed. The program may have been updated since.
        let mut installation = grant.installation.clone();
        let on_path =
            self.registry.find(&grant.harness).and_then(|harness| harness.locate(self.host).program);
        installation.program = on_path.or(installation.program);

        let account = match preparer
            .account(Launcher::new(self.host, &installation, runner), grant.account.as_ref())
            .await
        {
            Ok(account) => account,
            Err(error) => return Ok(Err(error.into())),
        };
        match &grant.account {
            None => self.pin_account(grant, &account)?,
            Some(agreed) if agreed.fingerprint == account.fingerprint => {}
            Some(agreed) => {
                let found =
                    if agreed.label == account.label { "another key or login" } else { &account.label };
                let cause = format!("another account would pay (granted: {}; now: {found})", agreed.label);
                return Ok(Err(Stall::new(
                    StallKind::Account,
                    cause,
                    "go back to that account, or review the new one with `terret capture grant`",
                )));
            }
        }
        Ok(Ok(Payer { preparer, installation, account }))
    }

    pub(crate) async fn prepare(
        &self,
        payer: &Payer<'_>,
        runner: &Runner,
        session: &Session,
        due: &Due,
    ) -> Result<Outcome> {
        let packet = self.packet(&self.grant_for(session)?, session, due.from, due.to)?;
        let (mut attempts, mut problems, mut reason) = match &due.entry {
            Some(entry) => (entry.attempts, entry.problems.clone(), entry.reason.clone()),
            None => (0, None, None),
        };
        if let Some(excess) = packet.size.excess() {
            return self.hold(&packet, attempts, excess);
        }
        while attempts < ATTEMPTS {
            let terms = self.grant_for(session)?.terms;
            if spending::calls_today(&self.connection, self.host, None)? >= terms.daily_calls {
                return Ok(Outcome::Stalled(Stall::budget(terms.daily_calls)));
            }
            let (id, call) = self.reserve(&packet, payer, attempts + 1, problems.as_ref())?;
            let launcher = Launcher::new(self.host, &payer.installation, runner);
            let invalid = match payer
                .preparer
                .prepare(launcher, &payer.account, &prompt::request(&packet, problems.as_ref()))
                .await
            {
                Ok(reply) => {
                    spending::note_usage(&self.connection, call, &reply)?;
                    match Payload::parse_answer(&reply.text, &packet.range)
                        .and_then(|payload| packet.wrap(payload))
                    {
                        Ok(delivery) => {
                            let is_approved = terms.approval == Approval::Automatic;
                            ranges::freeze(&self.connection, id, &delivery, is_approved)?;
                            return Ok(Outcome::Frozen { id, is_approved });
                        }
                        Err(invalid) => invalid,
                    }
                }
                Err(PrepareError::ToolCall) => {
                    Problem::new("payload", "was a tool call; there are no tools").into()
                }
                Err(blocked @ PrepareError::Blocked { .. }) => {
                    self.give_back(id, call, attempts)?;
                    return Ok(Outcome::Stalled(blocked.into()));
                }
                // Asking again at once would most likely fail, and cost, the same way.
                Err(failure) if attempts + 1 < ATTEMPTS => {
                    ranges::note_failure(&self.connection, id, &failure.to_string(), problems.as_ref())?;
                    return Ok(Outcome::Failed(failure.to_string()));
                }
                Err(failure) => return self.hold(&packet, ATTEMPTS, failure.to_string()),
            };
            let described = format!("the model's answer was not valid: {invalid}");
            ranges::note_failure(&self.connection, id, &described, Some(&invalid))?;
            (attempts, problems, reason) = (attempts + 1, Some(invalid), Some(described));
        }
        self.hold(&packet, attempts, reason.unwrap_or_else(|| INTERRUPTED.to_owned()))
    }

    /// Counts an attempt and a call, together and durably. Returns their rows.
    fn reserve(
        &self,
        packet: &Packet,
        payer: &Payer,
        attempts: u32,
        problems: Option<&Invalid>,
    ) -> Result<(i64, i64)> {
        self.atomically(|connection| {
            let id = ranges::begin(connection, &packet.range, &packet.turn_keys())?;
            ranges::set_attempts(connection, id, attempts)?;
            // This stands if terret is killed during the call.
            ranges::note_failure(connection, id, INTERRUPTED, problems)?;
            Ok((id, spending::charge(connection, self.host, &packet.range.harness, &payer.account)?))
        })
    }

    fn give_back(&self, id: i64, call: i64, attempts: u32) -> Result<()> {
        self.atomically(|connection| {
            spending::refund(connection, call)?;
            if attempts == 0 {
                ranges::release(connection, id)
            } else {
                ranges::set_attempts(connection, id, attempts)
            }
        })
    }

    fn hold(&self, packet: &Packet, attempts: u32, reason: String) -> Result<Outcome> {
        self.atomically(|connection| {
            let id = ranges::begin(connection, &packet.range, &packet.turn_keys())?;
            ranges::set_attempts(connection, id, attempts)?;
            ranges::hold(connection, id, &reason)
        })?;
        Ok(Outcome::Held(reason))
    }

    pub(crate) fn atomically<T>(
        &self,
        work: impl FnOnce(&rusqlite::Connection) -> Result<T, Error>,
    ) -> Result<T> {
        let transaction = self.connection.unchecked_transaction().map_err(Error::from)?;
        let result = work(&transaction)?;
        transaction.commit().map_err(Error::from)?;
        Ok(result)
    }
}

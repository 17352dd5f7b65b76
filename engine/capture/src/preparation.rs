//! The attempts at one range. Each is reserved on disk before its call.

use std::cell::Cell;
use std::time::{Duration, Instant};

use terret_aliases::Dictionary;
use terret_core::{Launcher, PrepareError, Reply, Request, Runner};
use terret_model::{Invalid, Payload, Problem};

use crate::attempts::Attempts;
use crate::documents::LastRead;
use crate::packet::Wrapped;
use crate::payer::Payer;
use crate::plan::Due;
use crate::schema::{self, CALLING};
use crate::subject::Subject;
use crate::{Approval, Capture, Packet, Result, Stall, prompt, ranges, spending};

pub(crate) const INTERRUPTED: &str = "terret was stopped while it waited for the model";
pub(crate) const CANCELLED: &str = "the call was cancelled by a pause or a revocation";

/// How far a range got.
pub(crate) enum Outcome {
    /// Its payload is in the outbox, in this row.
    Frozen { id: i64, is_ready: bool },
    /// It was forced, and the model found nothing to keep.
    ReplacedNothing,
    /// The hub has its turns already, from elsewhere.
    InHub,
    /// It used its attempts, and waits for the user.
    Held(String),
    /// It gave nothing, and a later run may try again.
    Failed(String),
    /// No day's budget could pay for it. It costs nothing, and stays due for a larger one.
    OverBudget(String),
    /// The model could not be asked. No attempt was used.
    Stalled(Stall),
    /// A call would not end before the run must.
    OutOfTime,
    /// The gate has closed, or the grant is another one now.
    Withdrawn,
}

/// What the ranges of one run share.
pub(crate) struct Run {
    pub(crate) runner: Runner,
    pub(crate) force: bool,
    pub(crate) end: Cell<Option<Instant>>,
    pub(crate) calls: Cell<usize>,
    pub(crate) last_read: LastRead,
}

impl Run {
    pub(crate) fn has_time_for(&self, duration: Duration) -> bool {
        self.end.get().is_none_or(|end| Instant::now() + duration <= end)
    }
}

/// One range on its way to a payload.
struct Work<'a> {
    packet: Packet,
    due: &'a Due,
    /// Under which name its attempts are counted. Force has a count of its own, which ends with its result.
    input: String,
    is_forced: bool,
    attempts: Attempts,
}

impl Capture<'_> {
    pub(crate) async fn prepare(
        &self,
        run: &Run,
        payer: &Payer<'_>,
        subject: Subject<'_>,
        due: &Due,
    ) -> Result<Outcome> {
        let packet = self.packet_for(run, subject, due)?;
        self.step("after the packet");
        let input = format!("{}{}", if run.force { "forced " } else { "" }, packet.input());
        let attempts = Attempts::of(&self.connection, &input)?;
        let mut work = Work { packet, due, input, is_forced: run.force, attempts };
        if let Some(excess) = work.packet.size.excess() {
            return self.give_up(&work, excess);
        }
        while !work.attempts.are_used() {
            if let Some(outcome) = self.attempt(run, payer, subject, &mut work).await? {
                return Ok(outcome);
            }
        }
        self.give_up(&work, work.attempts.reason.clone())
    }

    /// `None` if the answer needs correcting, or the attempts are used.
    async fn attempt(
        &self,
        run: &Run,
        payer: &Payer<'_>,
        subject: Subject<'_>,
        work: &mut Work<'_>,
    ) -> Result<Option<Outcome>> {
        let request = prompt::request(&work.packet, work.attempts.problems.as_ref(), &payer.tuning);
        let tokens = spending::estimate(&request);
        if let Some(outcome) = self.obstacle(run, payer, subject, work, tokens)? {
            return Ok(Some(outcome));
        }
        let before = work.attempts.clone();
        // This stands if terret is killed during the call.
        (work.attempts.count, work.attempts.reason) = (before.count + 1, INTERRUPTED.to_owned());
        let (row, call) = self.atomically(|connection| {
            let begin = || ranges::begin(connection, &work.packet.range, &work.due.keys);
            work.attempts.save(connection, &work.input, subject.reference())?;
            schema::set_fact(connection, "", CALLING, Some(subject.harness()))?;
            let call = spending::charge(connection, self.host, subject.harness(), payer, tokens)?;
            Ok(((!work.due.is_redone()).then(begin).transpose()?, call))
        })?;

        let answer = self.ask(run, payer, subject, &request).await;
        self.step("after the call");
        schema::clear_fact(&self.connection, "", CALLING)?;
        let checked = match answer {
            Some(Ok(reply)) => {
                spending::note_usage(&self.connection, call, &reply)?;
                check(&work.packet, &reply)
            }
            Some(Err(PrepareError::ToolCall)) => {
                Err(Problem::new("payload", "was a tool call; there are no tools").into())
            }
            Some(Err(blocked @ PrepareError::Blocked { .. })) => {
                self.atomically(|connection| {
                    spending::refund(connection, call)?;
                    before.save(connection, &work.input, subject.reference())?;
                    match (row, &work.due.entry) {
                        (Some(row), Some(entry)) if work.due.is_held() => {
                            ranges::hold(connection, row, entry.reason.as_deref().unwrap_or_default())
                        }
                        (Some(row), _) if before.count == 0 => ranges::release(connection, row),
                        _ => Ok(()),
                    }
                })?;
                return Ok(Some(Outcome::Stalled(Stall::of(blocked, self.host.now()))));
            }
            // Asking again at once would most likely fail, and cost, the same way.
            Some(Err(failure)) => {
                self.note_failure(work, failure.to_string())?;
                return Ok((!work.attempts.are_used()).then(|| Outcome::Failed(failure.to_string())));
            }
            None => return self.note_failure(work, CANCELLED.to_owned()).map(|()| Some(Outcome::Withdrawn)),
        };
        match checked {
            Ok(wrapped) => self.conclude(payer, work, wrapped).map(Some),
            Err(invalid) => {
                let reason = format!("the model's answer was not valid: {invalid}");
                work.attempts.problems = Some(invalid);
                self.note_failure(work, reason).map(|()| None)
            }
        }
    }

    /// Why no call may be made now. Everything is looked at afresh.
    fn obstacle(
        &self,
        run: &Run,
        payer: &Payer,
        subject: Subject<'_>,
        work: &Work,
        tokens: u64,
    ) -> Result<Option<Outcome>> {
        let (grant, keys) = (self.permit_for(subject)?, &work.due.keys);
        if grant.granted_at != payer.grant.granted_at {
            return Ok(Some(Outcome::Withdrawn));
        }
        if let Some(bar) = self.authority.bar_to_payloads(subject.harness()) {
            let remedy = "`terret hub connect` takes another key, and `terret capture revoke` ends the grant";
            return Ok(Some(Outcome::Stalled(crate::Stall::new(crate::StallKind::Failures, bar, remedy))));
        }
        let receipts =
            self.authority.current_holdings(keys, self.host)?.into_iter().map(|holding| holding.receipt_id);
        if !receipts.eq(work.due.replaces.iter().flat_map(|replaces| replaces.receipts.clone())) {
            return Ok(Some(Outcome::InHub));
        }
        if let Err(on_its_way) = self.refuse_if_on_its_way(keys) {
            return Ok(Some(Outcome::Failed(on_its_way.to_string())));
        }
        if let Some(limit) = grant.terms.daily_tokens.filter(|limit| tokens > *limit) {
            return Ok(Some(Outcome::OverBudget(format!(
                "the range takes about {tokens} tokens, and the daily budget is {limit}; grant more with --daily-tokens"
            ))));
        }
        let overrun = spending::overrun(&self.connection, self.host, &grant.terms, tokens)?;
        Ok(overrun
            .map(Outcome::Stalled)
            .or((!run.has_time_for(payer.tuning.deadline)).then_some(Outcome::OutOfTime)))
    }

    /// `None` if the gate closes meanwhile. Dropping the call kills its programs.
    async fn ask(
        &self,
        run: &Run,
        payer: &Payer<'_>,
        subject: Subject<'_>,
        request: &Request,
    ) -> Option<Result<Reply, PrepareError>> {
        run.calls.update(|calls| calls + 1);
        run.end.update(|end| end.and_then(|end| end.checked_sub(self.added_delay())));
        let launcher = Launcher::new(self.host, &payer.installation, &run.runner);
        tokio::select! {
            biased;
            answer = payer.preparer.prepare(launcher, &payer.account, request) => Some(answer),
            () = self.gate_closes(subject) => None,
        }
    }

    fn note_failure(&self, work: &mut Work, reason: String) -> Result<()> {
        work.attempts.reason = reason;
        self.atomically(|connection| {
            work.attempts.save(connection, &work.input, &work.packet.range.session_ref)
        })
    }

    fn conclude(&self, payer: &Payer, work: &Work, mut wrapped: Wrapped) -> Result<Outcome> {
        let outcome = if work.due.is_redone() && wrapped.delivery.payload.evidence.is_empty() {
            Outcome::ReplacedNothing
        } else {
            wrapped.delivery.replaces.clone_from(&work.due.replaces);
            let is_ready = payer.grant.terms.approval == Approval::Automatic;
            Outcome::Frozen { id: self.freeze(&work.packet, &wrapped, is_ready)?, is_ready }
        };
        if work.is_forced {
            Attempts::forget(&self.connection, &work.input)?;
        }
        Ok(outcome)
    }

    /// Puts a valid payload into the outbox, after the names that it needs. Returns its row.
    pub(crate) fn freeze(&self, packet: &Packet, wrapped: &Wrapped, is_ready: bool) -> Result<i64> {
        if let Some(veil) = &wrapped.veil {
            Dictionary::open(self.base)?.keep(veil, Some(&packet.range.session_ref))?;
            self.step("after the names");
        }
        self.atomically(|connection| {
            let id = ranges::begin(connection, &packet.range, &packet.turn_keys())?;
            ranges::freeze(connection, id, &wrapped.delivery, is_ready).map(|()| id)
        })
    }

    /// Holds the range, unless it has an earlier payload, which then stays.
    fn give_up(&self, work: &Work, reason: String) -> Result<Outcome> {
        self.atomically(|connection| {
            if work.is_forced {
                Attempts::forget(connection, &work.input)?;
            }
            if work.due.is_redone() {
                return Ok(Outcome::Failed(reason));
            }
            let id = ranges::begin(connection, &work.packet.range, &work.due.keys)?;
            ranges::hold(connection, id, &reason).map(|()| Outcome::Held(reason))
        })
    }
}

fn check(packet: &Packet, reply: &Reply) -> Result<Wrapped, Invalid> {
    let wrapped = match &packet.excerpt {
        None => packet.wrap(Payload::parse_answer(&reply.text, &packet.range)?)?,
        Some(excerpt) => excerpt.wrap_answer(packet, &reply.text)?,
    };
    wrapped.delivery.validate().map(|()| wrapped)
}

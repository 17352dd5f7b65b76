//! The review queue.

use serde_json::json;
use terret_memory::{Doubt, group_copies, independent_sources};
use terret_model::{Action, Edit, Record};

use super::change::warn_if_masked;
use super::{Desk, Scope, print};
use crate::error::Result;
use crate::output::{BOLD, DIM, Line, count};
use crate::prompt::Prompter;

const QUESTION: &str =
    "[a]pprove, [e]dit, [d]ispute, [i]nvalidate, [s]uppress, [p]in, [q]uit, or Enter to skip:";

#[derive(Clone, Copy)]
enum Answer {
    Approve,
    Edit,
    Dispute,
    Invalidate,
    Suppress,
    Pin,
    Quit,
    Skip,
}

fn answer(typed: &str) -> std::result::Result<Answer, String> {
    Ok(match typed.to_lowercase().as_str() {
        "a" | "approve" => Answer::Approve,
        "e" | "edit" => Answer::Edit,
        "d" | "dispute" => Answer::Dispute,
        "i" | "invalidate" => Answer::Invalidate,
        "s" | "suppress" => Answer::Suppress,
        "p" | "pin" => Answer::Pin,
        "q" | "quit" => Answer::Quit,
        "" | "skip" => Answer::Skip,
        _ => return Err("Answer with one of the letters in brackets.".into()),
    })
}

fn in_words(doubt: Doubt) -> &'static str {
    match doubt {
        Doubt::Disputed => "It is disputed.",
        Doubt::Stale => "A source has changed.",
        Doubt::Corrected => "An agent corrected it, and says that you asked.",
        Doubt::Candidate => "It is not recalled until you approve it.",
        Doubt::Old => "It is old. Does it still hold?",
        Doubt::Unreviewed => "It is recalled as unreviewed.",
    }
}

impl Desk<'_> {
    /// Copies that wait for the same reason are one entry.
    fn queue(&self, scope: &Scope) -> Result<Vec<(Doubt, Vec<Record>)>> {
        let now = self.app.host.now();
        let doubted = self
            .standing(scope)?
            .into_iter()
            .filter_map(|record| Some((Doubt::about(&record, now)?, record)));
        let mut waiting: Vec<_> = doubted.collect();
        waiting.sort_by_key(|(doubt, _)| *doubt);
        let mut queue = Vec::new();
        for same in waiting.chunk_by(|a, b| a.0 == b.0) {
            let records: Vec<Record> = same.iter().map(|(_, record)| record.clone()).collect();
            let entry =
                |group: Vec<usize>| (same[0].0, group.into_iter().map(|at| records[at].clone()).collect());
            queue.extend(group_copies(&records).into_iter().map(entry));
        }
        Ok(queue)
    }

    pub(super) fn review(&mut self, scope: &Scope) -> Result {
        let (queue, app) = (self.queue(scope)?, self.app);
        let Some(prompter) = Prompter::new(&app.out).filter(|_| !queue.is_empty()) else {
            return self.list_queue(scope, &queue);
        };
        app.require_user("review records")?;
        let mut judged = 0;
        for (index, (_, copies)) in queue.iter().enumerate() {
            app.out.blank()?;
            match self.ask_about(&prompter, copies, &format!("{} of {}", index + 1, queue.len()))? {
                Answer::Quit => break,
                Answer::Skip => {}
                _ => judged += 1,
            }
        }
        Ok(app.out.line(format!("Judged {judged}. Still waiting: {}.", self.queue(scope)?.len()))?)
    }

    fn list_queue(&self, scope: &Scope, queue: &[(Doubt, Vec<Record>)]) -> Result {
        let out = &self.app.out;
        let entry = |(doubt, copies): &(Doubt, Vec<Record>)| json!({ "reason": doubt.as_str(), "records": copies, "independentSources": independent_sources(copies) });
        Ok(out.report(&json!({ "queue": queue.iter().map(entry).collect::<Vec<_>>() }), || {
            for (doubt, copies) in queue {
                out.line(Line::of(BOLD, in_words(*doubt)))?;
                copies.iter().try_for_each(|record| print::record(out, record))?;
            }
            if queue.is_empty() { self.say_none(scope, "records wait for review") } else { Ok(()) }
        })?)
    }

    /// Those of the records that still wait, as they stand now. An earlier verdict may have settled them.
    fn still_waiting(&self, records: &[Record]) -> Result<Vec<(Doubt, Record)>> {
        let (freshness, mut waiting) = (self.freshness()?, Vec::new());
        for record in records {
            let Some(record) = self.memory.record(&record.id)? else { continue };
            let record = freshness.as_it_stands(record)?;
            waiting.extend(Doubt::about(&record, self.app.host.now()).map(|doubt| (doubt, record)));
        }
        Ok(waiting)
    }

    /// Asks until the copies are judged or passed over. An edit or a pin is no verdict.
    fn ask_about(&mut self, prompter: &Prompter, copies: &[Record], position: &str) -> Result<Answer> {
        let out = &self.app.out;
        loop {
            let waiting = self.still_waiting(copies)?;
            let Some(((doubt, first), others)) = waiting.split_first() else { return Ok(Answer::Skip) };
            out.line(Line::of(BOLD, position).plain(format!("  {}", in_words(*doubt))))?;
            self.print_in_full(first)?;
            if !others.is_empty() {
                let sources = count(
                    independent_sources(waiting.iter().map(|(_, record)| record)),
                    "independent source",
                );
                out.line(Line::of(
                    DIM,
                    format!("Your answer also counts for these copies ({sources} in all):"),
                ))?;
                others.iter().try_for_each(|(_, copy)| print::record(out, copy))?;
            }
            let answer = prompter.ask(QUESTION, answer)?;
            let action = match answer {
                Answer::Quit | Answer::Skip => return Ok(answer),
                Answer::Approve => None,
                Answer::Dispute => Some(Action::Dispute(None)),
                Answer::Invalidate => Some(Action::Invalidate),
                Answer::Suppress => Some(Action::Suppress),
                Answer::Pin => Some(Action::Pin(true)),
                Answer::Edit => {
                    let typed =
                        prompter.ask("New statement, or Enter to keep it:", |typed| Ok(typed.to_owned()))?;
                    if typed.is_empty() {
                        continue;
                    }
                    warn_if_masked(&typed);
                    Some(Action::Edit(Edit { statement: Some(typed), ..Edit::default() }))
                }
            };
            let chosen = if matches!(answer, Answer::Pin) { &waiting[..1] } else { &waiting[..] };
            let done = chosen.iter().try_for_each(|(_, record)| {
                let action = action.clone().map_or_else(|| self.approval(record), Ok)?;
                self.apply(record, action, None).map(drop)
            });
            match done {
                Err(error) => error.print(),
                Ok(()) if matches!(answer, Answer::Edit | Answer::Pin) => {}
                Ok(()) => return Ok(answer),
            }
        }
    }
}

//! What an agent is told without asking: the start pack, and the reminder after a compaction.

use std::cmp::Reverse;
use std::fmt::{self, Display, Formatter};

use jiff::{Timestamp, ToSpan as _};
use terret_base::Result;
use terret_history::{History, Session, StoredTurn};
use terret_text::fence::{self, one_line};
use terret_text::{gist, shorten};

use crate::budget::tokens;
use crate::{NOTICE, Recall, RecordCard, TurnCard};

const RECORD_TOKENS: usize = 850;
const WORK_TOKENS: usize = 600;
const REMINDER_TOKENS: usize = 600;

/// "Yesterday" is the last day of work before today, if that was at most this many days ago.
const DAYS_BACK: i32 = 7;
const SESSIONS: usize = 6;
const TURNS_PER_SESSION: usize = 3;
const REQUEST_CHARACTERS: usize = 160;
const REPORT_CHARACTERS: usize = 260;

const RECORDS_HEADING: &str = "\nRecords:";
const TURNS_HEADING: &str = "\nEarlier work:";

/// Whole items for a hook's answer. It displays as the text for the model.
#[derive(Debug, Clone)]
pub struct Pack {
    head: String,
    records: Vec<RecordCard>,
    turns: Vec<TurnCard>,
    bytes_left: usize,
}

impl Pack {
    /// Whether it has nothing to say.
    pub fn is_empty(&self) -> bool {
        self.records.is_empty() && self.turns.is_empty()
    }

    /// The reference of each item.
    pub fn references(&self) -> impl Iterator<Item = &str> {
        let records = self.records.iter().map(|record| record.reference.as_str());
        records.chain(self.turns.iter().map(|turn| turn.reference.as_str()))
    }

    /// What is left of a budget once the text around the items is paid for.
    pub(crate) fn after_frame(&self, budget: usize) -> usize {
        budget.saturating_sub(tokens(&self.frame()))
    }

    fn frame(&self) -> String {
        format!("{}{RECORDS_HEADING}{TURNS_HEADING}{}", self.head, fence::CLOSE)
    }

    pub(crate) fn add_record(&mut self, card: RecordCard, budget: &mut usize) {
        if self.pays_for(&card, budget) {
            self.records.push(card);
        }
    }

    pub(crate) fn add_turn(&mut self, card: TurnCard, budget: &mut usize) {
        if self.pays_for(&card, budget) {
            self.turns.push(card);
            self.turns.sort_by_key(|turn| Reverse(turn.at));
        }
    }

    fn pays_for(&mut self, card: &impl Display, budget: &mut usize) -> bool {
        let text = card.to_string();
        let left = budget.checked_sub(tokens(&text)).zip(self.bytes_left.checked_sub(text.len()));
        left.map(|left| (*budget, self.bytes_left) = left).is_some()
    }
}

impl Display for Pack {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.head)?;
        f.write_str(if self.records.is_empty() { "" } else { RECORDS_HEADING })?;
        self.records.iter().try_for_each(|record| record.fmt(f))?;
        f.write_str(if self.turns.is_empty() { "" } else { TURNS_HEADING })?;
        self.turns.iter().try_for_each(|turn| turn.fmt(f))?;
        f.write_str(fence::CLOSE)
    }
}

impl Recall<'_> {
    /// What holds in this project, and what was done in it lately, in at most this many bytes.
    pub fn start_pack(&self, bytes: usize) -> Result<Pack> {
        let mut pack = self.empty_pack(bytes);
        self.add_standing(&mut pack.after_frame(RECORD_TOKENS), &mut pack)?;
        self.add_recent_work(&mut { WORK_TOKENS }, &mut pack)?;
        Ok(pack)
    }

    /// The same in brief, for after a compaction. Recent work gets what the records leave.
    pub fn reminder(&self, bytes: usize) -> Result<Pack> {
        let mut pack = self.empty_pack(bytes);
        let mut budget = pack.after_frame(REMINDER_TOKENS);
        self.add_standing(&mut budget, &mut pack)?;
        self.add_recent_work(&mut budget, &mut pack)?;
        Ok(pack)
    }

    pub(crate) fn empty_pack(&self, bytes: usize) -> Pack {
        let (base, project) = (&self.name, &self.project.label);
        let freshness = self.replica.map(|replica| format!("{replica}\n")).unwrap_or_default();
        let head = format!(
            "{}\n{NOTICE}\nBase: {base} · Project: {project} · `get_work_context` finds more.\n{freshness}",
            fence::OPEN
        );
        let mut pack = Pack { head, records: Vec::new(), turns: Vec::new(), bytes_left: 0 };
        pack.bytes_left = bytes.saturating_sub(pack.frame().len());
        pack
    }

    fn add_standing(&self, budget: &mut usize, pack: &mut Pack) -> Result<()> {
        let Some(project) = &self.project.id else { return Ok(()) };
        for record in self.memory.standing(project)? {
            // A card costs a look at each source, and its header alone is longer than this.
            if tokens(&record.statement) + 20 < *budget {
                let card = self.record_card(&record)?;
                pack.add_record(RecordCard { at: card.at.or(Some(record.stored_at)), ..card }, budget);
            }
        }
        // Within a kind, a change of mind must stand above what it changed.
        pack.records.sort_by_key(|card| (!card.pinned, card.kind.as_str(), Reverse(card.at)));
        Ok(())
    }

    /// Each session's last turn, then the request that began its work, then the turn before the last.
    fn add_recent_work(&self, budget: &mut usize, pack: &mut Pack) -> Result<()> {
        let Some(history) = self.history() else { return Ok(()) };
        let (sessions, since) = self.recent_sessions(history)?;
        let mut wanted = Vec::new();
        for session in &sessions {
            let heads = history.turn_heads(session)?;
            let recent = heads
                .iter()
                .filter(|head| !head.rewound && head.reported_at.or(head.at).is_none_or(|at| at >= since));
            let mut numbers: Vec<u32> = recent.rev().map(|head| head.number).collect();
            if numbers.len() > 1 {
                numbers[1..].rotate_right(1);
            }
            wanted.extend(
                numbers
                    .into_iter()
                    .take(TURNS_PER_SESSION)
                    .enumerate()
                    .map(|(rank, number)| (rank, session, number)),
            );
        }
        wanted.sort_by_key(|(rank, session, _)| (session.headless, *rank));
        for (rank, session, number) in wanted {
            for turn in history.turns(session, number..=number)? {
                let mut card = self.turn_card(session, &turn, |text| gist(text, REPORT_CHARACTERS));
                card.user = shorten(&card.user, REQUEST_CHARACTERS);
                card.note = last_failure(&turn).filter(|_| rank == 0);
                pack.add_turn(card, budget);
            }
        }
        Ok(())
    }

    /// The sessions of today and of the last day of work before it, and the start of that day.
    fn recent_sessions(&self, history: &History) -> Result<(Vec<Session>, Timestamp)> {
        let (now, zone) = (self.host.now(), self.host.time_zone());
        let midnight = |at: Timestamp, days_before: i32| {
            let day = at.to_zoned_datetime(zone.clone()).checked_sub(days_before.days());
            day.and_then(|day| day.start_of_day()).map_or(at, |start| start.timestamp())
        };
        let Some(project) = &self.project.id else { return Ok((Vec::new(), now)) };
        let mut sessions = history.sessions_since(project, midnight(now, DAYS_BACK))?;
        sessions.retain(|session| !self.asker.own_sessions.contains(&session.session_ref));
        let today = midnight(now, 0);
        let before_today = sessions.iter().filter_map(|session| session.last_at).find(|at| *at < today);
        let since = midnight(now, 1).min(before_today.map_or(today, |at| midnight(at, 0)));
        sessions.retain(|session| session.last_at >= Some(since));
        // Scripts can start many sessions, and must not crowd out the user's own.
        sessions.sort_by_key(|session| session.headless);
        sessions.truncate(SESSIONS);
        Ok((sessions, since))
    }
}

/// The last command of a turn that failed with an error, and did not succeed later in it.
fn last_failure(turn: &StoredTurn) -> Option<String> {
    let runs = &turn.details.commands;
    let (at, failed) = runs.iter().enumerate().rfind(|(_, run)| run.error.is_some())?;
    let is_mended = runs[at..].iter().any(|run| run.command == failed.command && run.exit_code == Some(0));
    let [command, error] = [&failed.command, failed.error.as_ref()?].map(|text| gist(text, 100));
    (!is_mended).then(|| one_line(&format!("`{command}` last failed with `{error}`")))
}

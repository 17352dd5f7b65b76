//! Turns a chat's records into turns, in one pass.

use std::collections::{HashSet, VecDeque};

use jiff::Timestamp;
use terret_core::jsonl::Stop;
use terret_core::{Lineage, SessionInfo, Turn, TurnSink, digest};

use super::draft::Draft;
use super::human::{Said, UserMessage};
use super::record::Record;
use super::rewind::{Mark, Marks, Role};

/// Turns are held back this long, because a reply is written again when its tools finish.
const HELD_TURNS: usize = 16;

/// A `user` message that waits for the next message, which alone tells whether it is a copy.
struct Pending {
    message: UserMessage,
    id: String,
    at: Option<Timestamp>,
    offset: u64,
    /// It looks like one of the copies that compression is writing, so it is no turn as yet.
    is_doubtful: bool,
}

impl Pending {
    fn key(&self) -> String {
        digest([self.id.clone(), self.at.map_or(0, Timestamp::as_millisecond).to_string()])
    }
}

pub(super) struct Parser<'a> {
    sink: &'a mut dyn TurnSink,
    info: SessionInfo,
    is_described: bool,
    /// Where the read started: at the top, or at a prompt.
    start: u64,
    /// The time of the first message that was read.
    first_at: Option<Timestamp>,
    seen: HashSet<Box<str>>,
    /// `--session-file` filled the session with another's messages.
    is_imported: bool,
    /// The last reply was not the model's, but written by the CLI.
    follows_made_up_reply: bool,
    /// A record could not be read since the last message.
    pub(super) follows_damage: bool,
    pending: Option<Pending>,
    held: VecDeque<Draft>,
    marks: Marks,
}

impl<'a> Parser<'a> {
    pub(super) fn new(info: SessionInfo, start: u64, sink: &'a mut dyn TurnSink) -> Self {
        Self {
            sink,
            info,
            is_described: false,
            start,
            first_at: None,
            seen: HashSet::new(),
            is_imported: false,
            follows_made_up_reply: false,
            follows_damage: false,
            pending: None,
            held: VecDeque::new(),
            marks: Marks::default(),
        }
    }

    /// Reports the turns still held, and returns the offset of a prompt from which a later read can go on.
    pub(super) fn finish(mut self) -> Option<u64> {
        let last_prompt =
            self.held.back().filter(|last| last.turn.lineage == Lineage::Own).map(|last| last.offset);
        if self.pending.as_ref().is_some_and(|pending| !pending.is_doubtful) {
            self.settle();
        }
        for draft in self.held {
            self.sink.turn(draft.finish(self.info.cwd.as_deref()));
        }
        last_prompt
    }

    pub(super) fn take(&mut self, record: &Record, offset: u64) -> Result<(), Stop> {
        let title = record.title();
        if !std::mem::replace(&mut self.is_described, true) || title.is_some() {
            self.info.title = title.or(self.info.title.take());
            if self.sink.session(self.info.clone()).is_break() {
                return Err(Stop::Unwanted);
            }
        }
        match (record.rewind_to, record.r#type) {
            (Some(id), _) => return self.rewind(id),
            (_, "user" | "gemini") => return self.message(record, offset),
            (_, "info") => {
                self.is_imported |= record.content().texts().concat().starts_with("Imported session from ");
            }
            _ => {}
        }
        Ok(())
    }

    fn message(&mut self, record: &Record, offset: u64) -> Result<(), Stop> {
        let is_reply = record.r#type == "gemini";
        if !self.seen.insert(record.id.into()) {
            if is_reply && record.model.is_some() {
                self.held.iter_mut().for_each(|draft| draft.revise(record));
            }
            return Ok(());
        }
        // A message that is written again keeps its time.
        self.first_at = self.first_at.or(record.timestamp);
        if self.start > 0 && record.timestamp < self.first_at {
            return Err(Stop::ReachesBack);
        }

        if is_reply && record.model.is_none() {
            self.discard_copy();
        } else {
            self.settle();
        }
        if !is_reply {
            self.pending = UserMessage::of(record).map(|message| Pending {
                is_doubtful: message.may_be_copy && self.follows_made_up_reply,
                message,
                id: record.id.to_owned(),
                at: record.timestamp,
                offset,
            });
        } else if let Some(open) = self.held.back_mut().filter(|_| record.model.is_some()) {
            open.add_reply(record, self.follows_damage);
        }
        self.follows_damage = false;
        self.follows_made_up_reply = is_reply && record.model.is_none();
        Ok(())
    }

    /// Compression appends the messages that it keeps once more, with new ids and times. Only the
    /// replies among them can be told from the real ones.
    fn discard_copy(&mut self) {
        let Some(copy) = self.pending.take() else { return };
        if !copy.is_doubtful && matches!(copy.message.said, Said::Prompt { .. }) {
            // An earlier read that ended here has reported it.
            self.sink.rewind(&copy.key());
        }
        self.marks.push(Mark { id: copy.id, likeness: copy.message.likeness, role: Role::Copy });
    }

    fn settle(&mut self) {
        let Some(pending) = self.pending.take() else { return };
        let role = match (&pending.message.said, self.held.back_mut()) {
            (Said::Prompt { words, may_be_retry: true }, Some(open)) if open.was_opened_by(words) => {
                Role::Other
            }
            (Said::Prompt { words, .. }, _) => Role::Prompt(self.open(&pending, words)),
            (Said::Hint(hint), Some(open)) => {
                open.turn.steer(hint);
                Role::Other
            }
            (Said::Hint(_) | Said::Nothing, _) => Role::Other,
        };
        self.marks.push(Mark { id: pending.id, likeness: pending.message.likeness, role });
    }

    fn open(&mut self, prompt: &Pending, words: &str) -> String {
        let mut turn = Turn::new(prompt.key(), words);
        turn.at = prompt.at;
        if self.is_imported && turn.at < self.info.started_at {
            turn.lineage = Lineage::Copied;
        }
        self.held.push_back(Draft::new(turn, &prompt.id, prompt.offset));
        if self.held.len() > HELD_TURNS
            && let Some(oldest) = self.held.pop_front()
        {
            self.sink.turn(oldest.finish(self.info.cwd.as_deref()));
        }
        prompt.key()
    }

    fn rewind(&mut self, id: &str) -> Result<(), Stop> {
        self.settle();
        // The CLI also rewinds to a prompt whose request failed. The user took nothing back there.
        if self.held.back().is_some_and(|open| open.is_unanswered(id)) {
            return Ok(());
        }
        if self.start > 0 && !self.marks.has_original(id) {
            return Err(Stop::ReachesBack);
        }
        for key in self.marks.rewind_to(id) {
            self.held.retain(|draft| draft.turn.key != key);
            self.sink.rewind(&key);
        }
        // What follows may go on with the turn before, which was not read.
        if self.start > 0 && self.held.is_empty() { Err(Stop::ReachesBack) } else { Ok(()) }
    }
}

//! Turns a transcript's records into turns, in one pass.

use std::collections::{HashMap, VecDeque};

use serde::{Deserialize, Serialize};
use terret_core::jsonl::{Checkpoint, Stop, parse};
use terret_core::{Lineage, SessionInfo, Turn, TurnSink};

use super::draft::Draft;
use super::human::{self, UserRecord};
use super::record::{Kind, Record, blocks};

/// Turns are held back this long, because a rewind makes an earlier one the open turn again.
const HELD_TURNS: usize = 16;

/// How many of the last records a checkpoint remembers as likely parents of the next.
const REMEMBERED_RECORDS: usize = 4;

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum State {
    /// At the end of what was read, with the last records' ids.
    AfterTurn { last_records: Vec<String> },
    /// At the last turn's prompt.
    AtPrompt,
}

pub(super) struct Parser<'a> {
    sink: &'a mut dyn TurnSink,
    session: &'a str,
    is_resumed: bool,
    is_described: bool,
    /// Not so after a checkpoint, nor when the file was deleted while its session went on, which shows
    /// in a first record that has a parent.
    pub(super) sees_every_turn: bool,
    /// A line could not be read, so a parent that is unknown may have been a prompt.
    pub(super) has_damage: bool,
    /// The next record is the prompt at the checkpoint, whose link has been followed before.
    skips_link: bool,
    /// Where the prompt stands of the last turn before the checkpoint.
    earlier_prompt: Option<u64>,
    /// Where each record stands. Those from before the checkpoint stand at 0.
    offsets: HashMap<Box<str>, u64>,
    last_records: VecDeque<String>,
    held: VecDeque<Draft>,
    /// The turns that stand and were already passed on, with the offsets of their prompts.
    reported: Vec<(u64, String)>,
}

impl<'a> Parser<'a> {
    pub(super) fn new(session: &'a str, sink: &'a mut dyn TurnSink) -> Self {
        Self {
            sink,
            session,
            is_resumed: false,
            is_described: false,
            sees_every_turn: true,
            has_damage: false,
            skips_link: false,
            earlier_prompt: None,
            offsets: HashMap::new(),
            last_records: VecDeque::new(),
            held: VecDeque::new(),
            reported: Vec::new(),
        }
    }

    pub(super) fn resume(
        session: &'a str,
        checkpoint: &Checkpoint<State>,
        fallback: Option<&Checkpoint<State>>,
        sink: &'a mut dyn TurnSink,
    ) -> Self {
        let mut parser = Self { is_resumed: true, sees_every_turn: false, ..Self::new(session, sink) };
        parser.earlier_prompt = fallback.map(|fallback| fallback.offset);
        match &checkpoint.state {
            State::AtPrompt => parser.skips_link = true,
            State::AfterTurn { last_records } => {
                last_records.iter().for_each(|uuid| parser.remember(uuid, 0))
            }
        }
        parser
    }

    /// Reports the turns still held, and returns the places from which a later read can go on.
    pub(super) fn finish(mut self, end: u64) -> Vec<Checkpoint<State>> {
        let last = self.held.back();
        let prompt =
            last.map(|draft| draft.offset).or(self.earlier_prompt.filter(|_| self.reported.is_empty()));
        // A link to a record from before the last prompt is a rewind, which must not pass for a mere link.
        self.last_records.retain(|uuid| last.is_none_or(|draft| self.offsets[uuid.as_str()] >= draft.offset));
        let is_settled = last.is_none_or(Draft::is_complete);
        self.held.into_iter().for_each(|draft| self.sink.turn(draft.finish()));

        let Some(prompt) = prompt else { return Vec::new() };
        let after_turn =
            Checkpoint { offset: end, state: State::AfterTurn { last_records: self.last_records.into() } };
        let at_prompt = Checkpoint { offset: prompt, state: State::AtPrompt };
        if is_settled { vec![after_turn, at_prompt] } else { vec![at_prompt] }
    }

    pub(super) fn take(&mut self, record: &Record, offset: u64) -> Result<(), Stop> {
        if record.is_sidechain {
            return Ok(());
        }
        if let Some(uuid) = record.uuid {
            if record.is_chained() && !std::mem::take(&mut self.skips_link) {
                self.follow_link(record)?;
            }
            self.remember(uuid, offset);
        }
        let kind = record.kind();
        if !self.is_described && matches!(kind, Kind::User | Kind::Assistant | Kind::Attachment) {
            self.describe_from(record)?;
        }
        match kind {
            Kind::User => self.user(record, offset)?,
            Kind::Assistant => self.assistant(record)?,
            Kind::Attachment => {
                if let Some(text) = human::steering(record) {
                    self.with_open(|draft| {
                        draft.turn.steer(&text);
                        draft.activity();
                    })?;
                }
            }
            Kind::Title => self.describe(|info| info.title = parse(record.custom_title))?,
            Kind::Ignored | Kind::Unknown => {}
        }
        Ok(())
    }

    fn remember(&mut self, uuid: &str, offset: u64) {
        self.offsets.insert(uuid.into(), offset);
        if self.last_records.len() == REMEMBERED_RECORDS {
            self.last_records.pop_front();
        }
        self.last_records.push_back(uuid.to_owned());
    }

    /// A record whose parent stands before a prompt shows that the prompt was taken back. Walking up
    /// from the last record instead would fail, since parallel tool results fork the tree.
    fn follow_link(&mut self, record: &Record) -> Result<(), Stop> {
        let parent = record.parent_uuid.or(record.logical_parent_uuid);
        let kept_through = match parent.map(|parent| self.offsets.get(parent).copied()) {
            None | Some(None) if self.is_resumed => return Err(Stop::ReachesBack),
            Some(None) => {
                self.sees_every_turn &= !self.offsets.is_empty();
                if let Some(open) =
                    self.held.back_mut().filter(|_| self.has_damage && record.parent_uuid.is_some())
                {
                    open.is_closed |= open.is_complete();
                }
                return Ok(());
            }
            Some(known) => known,
            None => None,
        };
        while let Some(draft) = self.held.pop_back_if(|draft| Some(draft.offset) > kept_through) {
            self.sink.rewind(&draft.turn.key);
        }
        while let Some((_, key)) = self.reported.pop_if(|(offset, _)| Some(*offset) > kept_through) {
            self.sink.rewind(&key);
        }
        Ok(())
    }

    fn describe_from(&mut self, record: &Record) -> Result<(), Stop> {
        self.is_described = true;
        if self.is_resumed {
            return self.describe(|_| {});
        }
        self.describe(|info| {
            info.cwd = parse(record.cwd);
            info.branch = record.branch();
            info.started_at = record.time();
            info.headless =
                parse::<&str>(record.entrypoint).is_some_and(|entrypoint| entrypoint.starts_with("sdk-"));
        })
    }

    fn describe(&mut self, fill: impl FnOnce(&mut SessionInfo)) -> Result<(), Stop> {
        let mut info = SessionInfo::new(self.session);
        fill(&mut info);
        if self.sink.session(info).is_break() { Err(Stop::Unwanted) } else { Ok(()) }
    }

    fn user(&mut self, record: &Record, offset: u64) -> Result<(), Stop> {
        let content = blocks(record.message.as_ref().and_then(|message| message.content));
        match UserRecord::classify(record, &content) {
            UserRecord::Prompt(text) => self.prompt(record, &text, offset),
            UserRecord::ToolResults => self.with_open(|draft| draft.tool_results(record, &content)),
            UserRecord::Notice => self.with_open(Draft::activity),
            UserRecord::Interrupt => self.with_open(Draft::interrupt),
            UserRecord::Shell => self.with_open(|draft| draft.is_closed = true),
            UserRecord::Ignored => Ok(()),
        }
    }

    fn prompt(&mut self, record: &Record, text: &str, offset: u64) -> Result<(), Stop> {
        if let Some(open) = self.held.back_mut().filter(|open| !open.is_closed && open.takes_queued(record)) {
            open.turn.steer(text);
            return Ok(());
        }
        let key = record.uuid.map_or_else(|| format!("{}:{offset}", self.session), Into::into);
        let mut turn = Turn::new(key, text);
        (turn.at, turn.branch) = (record.time(), record.branch());
        self.held.push_back(Draft::new(turn, offset, record.turn_position));
        if self.held.len() > HELD_TURNS
            && let Some(oldest) = self.held.pop_front()
        {
            self.reported.push((oldest.offset, oldest.turn.key.clone()));
            self.sink.turn(oldest.finish());
        }
        self.note_origin(record.forked_from.as_ref().map(|fork| fork.session_id).or(record.session_id))
    }

    fn assistant(&mut self, record: &Record) -> Result<(), Stop> {
        let Some(message) = &record.message else { return Ok(()) };
        if message.model.as_deref() == Some("<synthetic>") {
            return if record.is_api_error_message { self.with_open(Draft::activity) } else { Ok(()) };
        }
        self.with_open(|draft| draft.assistant(record, message))?;
        self.note_origin(record.request_session_id)
    }

    /// A record that was first written in another session makes the open turn a copy, and that
    /// session the parent. The last copy names the nearest ancestor.
    fn note_origin(&mut self, origin: Option<&str>) -> Result<(), Stop> {
        let Some(parent) = origin.filter(|origin| *origin != self.session) else { return Ok(()) };
        self.with_open(|draft| draft.turn.lineage = Lineage::Copied)?;
        self.describe(|info| info.parent = Some(parent.into()))
    }

    fn with_open(&mut self, action: impl FnOnce(&mut Draft)) -> Result<(), Stop> {
        match self.held.back_mut() {
            None if self.is_resumed => return Err(Stop::ReachesBack),
            Some(draft) if !draft.is_closed => action(draft),
            _ => {}
        }
        Ok(())
    }
}

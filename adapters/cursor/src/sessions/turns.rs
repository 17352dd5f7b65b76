//! Makes turns of one store's messages.
//!
//! Every message in the user's role, typed or not, opens a segment. A turn's report is that of its
//! last finished segment.

use std::collections::HashMap;

use jiff::Timestamp;
use serde_json::Value;
use terret_core::{SessionInfo, Turn, TurnSink, Usage, digest};

use super::non_empty;
use super::tools::{self, Pending};

/// Only the editor gives messages ids, and a turn must keep its key from store to store.
pub(crate) fn key_stem(session: &str, prompt: &str) -> String {
    digest([session, prompt])
}

pub(super) struct Turns<'a> {
    info: &'a SessionInfo,
    sink: &'a mut dyn TurnSink,
    /// How many leading turns are not reported.
    known: usize,
    opened: usize,
    is_unwanted: bool,
    /// How often each prompt has been typed, by its hash.
    repeats: HashMap<String, u64>,
    turn: Option<Turn>,
    /// The open segment's last message, if that can be a report.
    report: Option<(String, Option<Timestamp>)>,
    /// The tool calls that wait for their results, by id.
    pending: HashMap<String, Pending>,
}

impl<'a> Turns<'a> {
    pub(super) fn new(info: &'a SessionInfo, known: usize, sink: &'a mut dyn TurnSink) -> Self {
        let (repeats, pending) = Default::default();
        Self { info, sink, known, opened: 0, is_unwanted: false, repeats, turn: None, report: None, pending }
    }

    pub(super) fn is_wanted(&self) -> bool {
        !self.is_unwanted
    }

    /// A message in the user's role, with the human's words in it, if any.
    pub(super) fn user(&mut self, typed: Option<&str>, at: Option<Timestamp>) {
        self.close_segment();
        let Some(text) = typed.and_then(non_empty) else { return };
        self.close_turn();
        if self.opened == 0 {
            let mut info = self.info.clone();
            info.started_at = info.started_at.or(at);
            self.is_unwanted = self.sink.session(info).is_break();
        }
        self.opened += 1;
        let prompt = key_stem(&self.info.native_id, &text);
        let repeats = self.repeats.entry(prompt.clone()).or_default();
        *repeats += 1;
        let mut turn = Turn::new(format!("{prompt}-{repeats}"), text);
        turn.at = at;
        self.turn = Some(turn);
    }

    /// The assistant's words. Without any, nothing changes.
    pub(super) fn say(&mut self, text: &str, at: Option<Timestamp>) {
        if let Some(text) = non_empty(text) {
            self.report = Some((text, at));
        }
    }

    /// A message that cannot be read may have been a prompt, whose answer is not this turn's.
    pub(super) fn damage(&mut self) {
        if self.report.is_some() {
            self.close_segment();
            self.close_turn();
        }
    }

    /// What was said so far in this segment is no report.
    pub(super) fn interrupt(&mut self) {
        self.report = None;
    }

    pub(super) fn call(&mut self, id: &str, tool: &str, arguments: &Value) {
        self.interrupt();
        let pending =
            self.turn.as_mut().and_then(|turn| tools::call(turn, self.info.cwd.as_deref(), tool, arguments));
        self.pending.extend(pending.map(|pending| (id.to_owned(), pending)));
    }

    /// A call's result. Most are large and tell nothing, so it is only parsed on demand.
    pub(super) fn result(&mut self, id: &str, result: impl FnOnce() -> Value) {
        if let Some((pending, turn)) = self.pending.remove(id).zip(self.turn.as_mut()) {
            pending.resolve(turn, &result());
        }
    }

    pub(super) fn account(&mut self, model: Option<&str>, usage: Usage) {
        if let Some(turn) = &mut self.turn {
            turn.model = model.and_then(non_empty).or(turn.model.take());
            turn.usage += usage;
        }
    }

    /// The number of turns, or `None` if the sink declined the session.
    pub(super) fn finish(mut self) -> Option<usize> {
        self.close_segment();
        self.close_turn();
        self.is_wanted().then_some(self.opened)
    }

    fn close_segment(&mut self) {
        if let Some(((text, at), turn)) = self.report.take().zip(self.turn.as_mut()) {
            (turn.assistant, turn.reported_at, turn.complete) = (text, at, true);
        }
    }

    fn close_turn(&mut self) {
        self.pending.clear();
        if let Some(turn) = self.turn.take().filter(|_| self.opened > self.known && self.is_wanted()) {
            self.sink.turn(turn);
        }
    }
}

//! Turns the entries of the standing branch into turns.

use std::ops::ControlFlow;

use terret_core::jsonl::Line;
use terret_core::{Lineage, Turn, TurnSink, digest};

use super::branch::Step;
use super::draft::Draft;
use super::entry::{Entry, Header, Kind};
use super::human;

pub(super) struct Parser<'a> {
    header: &'a Header,
    sink: &'a mut dyn TurnSink,
    is_described: bool,
    open: Option<Draft<'a>>,
    last_prompt: Option<u64>,
}

impl<'a> Parser<'a> {
    pub(super) fn new(header: &'a Header, sink: &'a mut dyn TurnSink) -> Self {
        Self { header, sink, is_described: header.is_intact, open: None, last_prompt: None }
    }

    /// Reports the last turn, and returns the offset of its prompt.
    pub(super) fn finish(mut self) -> Option<u64> {
        self.close();
        self.last_prompt
    }

    pub(super) fn take(&mut self, line: &Line, step: &Step) -> ControlFlow<()> {
        let Ok(entry) = serde_json::from_str::<Entry>(&line.text) else { return ControlFlow::Continue(()) };
        let kind = entry.kind();
        if !std::mem::replace(&mut self.is_described, true) || kind == Kind::Title {
            let mut info = self.header.info.clone();
            info.title = entry.name.clone().filter(|name| !name.is_empty());
            self.sink.session(info)?;
        }
        // The lost line may have been a prompt, whose answer is not this turn's.
        if step.follows_damage && self.open.as_ref().is_some_and(|open| open.turn.complete) {
            self.close();
        }
        match (kind, &mut self.open) {
            (Kind::User, Some(open)) if open.was_running_at(entry.message.timestamp) => {
                open.turn.steer(&human::words(&entry.message.text()));
            }
            (Kind::User, _) => self.prompt(&entry, line.offset),
            (Kind::Assistant, Some(open)) => open.reply(&entry),
            (Kind::ToolResult, Some(open)) => open.tool_result(&entry),
            _ => {}
        }
        // The turn is left out, which marks it as rewound where history has it.
        if step.has_abandoned_reply {
            self.open = None;
        }
        ControlFlow::Continue(())
    }

    fn prompt(&mut self, entry: &Entry, offset: u64) {
        self.close();
        let words = human::words(&entry.message.text());
        // Entry ids are too short to be unique across sessions, and change when Pi migrates a file.
        let times = [entry.timestamp.map(|time| time.as_millisecond()), entry.message.timestamp];
        let moment = match times {
            [None, None] => format!("{}:{offset}", self.header.info.native_id),
            [delivered, typed] => format!("{}:{}", delivered.unwrap_or(0), typed.unwrap_or(0)),
        };
        let mut turn = Turn::new(digest([&moment, &words]), words);
        turn.at = entry.timestamp;
        if turn.at.zip(self.header.forked_at).is_some_and(|(asked, forked)| asked < forked) {
            turn.lineage = Lineage::Copied;
        }
        self.open = Some(Draft::new(turn, self.header.info.cwd.as_deref()));
        self.last_prompt = Some(offset);
    }

    fn close(&mut self) {
        if let Some(draft) = self.open.take() {
            self.sink.turn(draft.finish());
        }
    }
}

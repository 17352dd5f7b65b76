//! Reads one transcript on a worker thread, and hands it to the writer in parts.

use std::io;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::SyncSender;

use terret_core::{Reading, SessionInfo, Turn, TurnSink};
use terret_text::Analyzer;

use super::Job;
use crate::store::exclusions::Exclusions;
use crate::store::masked::{MaskedTurn, mask_line, stored_key};
use crate::store::writer::Part;

/// Nearly every session is one part.
const PART_BYTES: usize = 2 << 20;

/// A part, and with the last one, how the read ended.
pub(super) type Delivery = (Part, Option<io::Result<Reading>>);

pub(super) fn read(
    job: &Job,
    exclusions: &Exclusions,
    analyzer: &mut Analyzer,
    parts: &SyncSender<Delivery>,
) {
    let mut sink =
        Sink { job, exclusions, analyzer, parts, part: Part::default(), weight: 0, state: State::Wanted };
    let result =
        catch_unwind(AssertUnwindSafe(|| job.source.read(&job.transcript, job.cursor.as_deref(), &mut sink)));
    let mut result = result.unwrap_or_else(|_| Err(io::Error::other("the adapter failed on this file")));
    if let (State::Excluded, Ok(reading)) = (sink.state, &mut result) {
        reading.cursor = None;
    }
    sink.part.ends_whole = result.as_ref().is_ok_and(|reading| reading.whole);
    sink.send(Some(result));
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Wanted,
    Excluded,
    /// The writer has stopped listening.
    Abandoned,
}

struct Sink<'a> {
    job: &'a Job<'a>,
    exclusions: &'a Exclusions<'a>,
    analyzer: &'a mut Analyzer,
    parts: &'a SyncSender<Delivery>,
    part: Part,
    weight: usize,
    state: State,
}

impl Sink<'_> {
    fn send(&mut self, end: Option<io::Result<Reading>>) {
        let next = Part { info: self.part.info.clone(), ..Part::default() };
        self.weight = 0;
        if self.parts.send((std::mem::replace(&mut self.part, next), end)).is_err() {
            self.state = State::Abandoned;
        }
    }
}

impl TurnSink for Sink<'_> {
    fn session(&mut self, mut info: SessionInfo) -> ControlFlow<()> {
        if let Some(rule) = self.exclusions.rule_for(&info) {
            self.state = State::Excluded;
            self.part = Part { excluded: Some((info.native_id.clone(), rule.to_owned())), ..Part::default() };
        }
        if self.state != State::Wanted {
            return ControlFlow::Break(());
        }
        info.title.iter_mut().chain(&mut info.branch).for_each(mask_line);
        self.part.info.get_or_insert_default().merge(info);
        ControlFlow::Continue(())
    }

    fn turn(&mut self, turn: Turn) {
        if self.state != State::Wanted {
            return;
        }
        let turn = MaskedTurn::new(self.job.harness, turn, self.analyzer);
        self.weight += turn.weight();
        match self.part.turns.iter_mut().rfind(|earlier| earlier.key == turn.key) {
            Some(earlier) => *earlier = turn,
            None => self.part.turns.push(turn),
        }
        if self.weight > PART_BYTES {
            self.send(None);
        }
    }

    fn rewind(&mut self, key: &str) {
        let key = stored_key(self.job.harness, key);
        self.part.turns.retain(|turn| turn.key != key);
        self.part.rewound.push(key);
    }
}

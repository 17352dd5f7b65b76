//! Version 1's messages and parts, which are the same in its JSON files and in its tables.

use std::collections::HashSet;

use terret_core::Reading;

use super::record::{Message, Part, spoken};
use super::thread::{Header, SHELL_NOTICE, Thread};

pub(super) struct Parser {
    thread: Thread,
    /// The user's `!commands`, whose output is stored as a step.
    shell_commands: HashSet<String>,
    damaged: HashSet<String>,
    follows_overflow: bool,
}

/// A message's parts, without those that could not be parsed.
#[derive(Default)]
pub(super) struct Parts {
    sound: Vec<Part>,
    has_gaps: bool,
}

impl FromIterator<Option<Part>> for Parts {
    fn from_iter<I: IntoIterator<Item = Option<Part>>>(parsed: I) -> Self {
        let mut parts = Self::default();
        for part in parsed {
            parts.has_gaps |= part.is_none();
            parts.sound.extend(part);
        }
        parts
    }
}

impl Parser {
    pub(super) fn new(header: &Header) -> Self {
        Self {
            thread: Thread::new(header),
            shell_commands: HashSet::new(),
            damaged: HashSet::new(),
            follows_overflow: false,
        }
    }

    pub(super) fn take(&mut self, id: &str, message: Option<Message>, parts: &Parts, reading: &mut Reading) {
        self.thread.standing.insert(id.to_owned());
        let Some(message) = message else {
            self.damaged.insert(id.to_owned());
            return;
        };
        match message.role.as_str() {
            "user" => self.take_prompt(id, &message, parts),
            "assistant" if message.is_summary || self.shell_commands.contains(&message.parent_id) => {}
            "assistant" if self.damaged.contains(&message.parent_id) => self.thread.lose_prompt(),
            "assistant" => drop(self.thread.step(&message, &parts.sound)),
            _ => reading.unknown_records += 1,
        }
    }

    fn take_prompt(&mut self, id: &str, message: &Message, parts: &Parts) {
        let has = |test: fn(&Part) -> bool| parts.sound.iter().any(test);
        let overflowed = has(|part| part.kind == "compaction" && part.overflow);
        let may_be_copy = std::mem::replace(&mut self.follows_overflow, overflowed);
        let text = spoken(&parts.sound);
        if !text.trim().is_empty() {
            if !(may_be_copy && self.thread.repeats_open_prompt(&text)) {
                self.thread.ask(id, &text, message.time.created);
            }
        } else if parts.has_gaps {
            self.thread.lose_prompt();
        } else if has(|part| part.kind == "subtask") {
            self.thread.close();
        } else if has(|part| part.synthetic && part.text == SHELL_NOTICE) {
            self.shell_commands.insert(id.to_owned());
        }
    }

    pub(super) fn finish(self) -> Thread {
        self.thread.finish()
    }
}

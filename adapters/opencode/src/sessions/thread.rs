//! Gathers prompts and model steps into turns, by the rules that every generation shares.

use std::collections::HashSet;

use jiff::Timestamp;
use terret_core::{Lineage, SessionInfo, Turn};

use super::record::{Message, Part, spoken};
use super::tools;

/// A prompt that comes this soon after a step that called tools was typed while the turn ran. A later
/// one follows a crash or a refused permission.
const STEERING_MILLISECONDS: i64 = 5_000;

/// What stands in place of a prompt when the user has typed a `!command`.
pub(super) const SHELL_NOTICE: &str = "The following tool was executed by the user";

pub(super) fn timestamp(milliseconds: Option<i64>) -> Option<Timestamp> {
    Timestamp::from_millisecond(milliseconds?).ok()
}

/// A session's own row or file.
pub(super) struct Header {
    pub(super) info: SessionInfo,
    /// The first message that a pending undo hides.
    pub(super) undone_from: Option<String>,
}

impl Header {
    pub(super) fn new(id: &str, folder: Option<String>, title: Option<String>, created: Option<i64>) -> Self {
        let mut info = SessionInfo::new(id);
        info.cwd = folder;
        info.title = title.filter(|title| !title.is_empty() && !title.starts_with("New session - "));
        info.started_at = timestamp(created);
        Self { info, undone_from: None }
    }
}

/// The turns of one session in one generation's store.
#[derive(Default)]
pub(super) struct Thread {
    pub(super) turns: Vec<Turn>,
    /// The messages that no undo hides, damaged ones included.
    pub(super) standing: HashSet<String>,
    /// A prompt was damaged, so a turn is missing that nobody took back.
    pub(super) lacks_prompt: bool,
    /// Where relative paths start.
    pub(super) folder: String,
    started_at: Option<Timestamp>,
    is_open: bool,
    state: State,
    /// Text that was typed during a step that has not ended.
    waiting: Vec<Turn>,
}

/// What the last step of the open turn left.
#[derive(Default)]
enum State {
    #[default]
    AtRest,
    /// It runs, or OpenCode died during it.
    Running,
    CalledTools(Option<i64>),
    /// It hit the length limit after this text.
    CutOff(String),
}

impl Thread {
    pub(super) fn new(header: &Header) -> Self {
        let folder = header.info.cwd.clone().unwrap_or_default();
        Self { folder, started_at: header.info.started_at, ..Self::default() }
    }

    /// Takes the human's words.
    pub(super) fn ask(&mut self, id: &str, text: &str, created: Option<i64>) {
        let mut turn = Turn::new(id, text);
        turn.at = timestamp(created);
        // A fork's copies get new ids, and keep their times.
        if turn.at.zip(self.started_at).is_some_and(|(asked, started)| asked < started) {
            turn.lineage = Lineage::Copied;
        }
        let open = self.turns.last_mut().filter(|open| self.is_open && open.lineage == turn.lineage);
        let is_soon_after = |end: Option<i64>| {
            end.zip(created).is_some_and(|(end, asked)| asked.saturating_sub(end) < STEERING_MILLISECONDS)
        };
        match (open, &self.state) {
            (Some(open), State::CalledTools(end)) if is_soon_after(*end) => open.steer(text),
            (Some(_), State::Running) => self.waiting.push(turn),
            _ => {
                self.close();
                self.turns.push(turn);
                self.is_open = true;
            }
        }
    }

    /// Whether this is OpenCode's copy of the open turn's prompt, which it sends again after an overflow.
    pub(super) fn repeats_open_prompt(&self, text: &str) -> bool {
        let repeats = |prompt: &str| !prompt.is_empty() && text.starts_with(prompt);
        self.turns.last().filter(|turn| self.is_open && !turn.complete).is_some_and(|turn| {
            // Of a turn that was steered, only the last words are sent again.
            let mut later_words =
                turn.user.match_indices("\n\n").map(|(at, gap)| &turn.user[at + gap.len()..]);
            repeats(&turn.user) || later_words.any(repeats)
        })
    }

    /// Takes one step of the model's, and returns the turn that it belongs to.
    pub(super) fn step(&mut self, step: &Message, parts: &[Part]) -> Option<&mut Turn> {
        // Another step began, so the one before will never end.
        self.turns.append(&mut self.waiting);
        let turn = self.turns.last_mut().filter(|_| self.is_open)?;
        parts.iter().for_each(|part| tools::describe(turn, part, &self.folder));
        turn.usage += step.usage();
        turn.model = step.model().or(turn.model.take());

        let mut text =
            if let State::CutOff(start) = std::mem::take(&mut self.state) { start } else { String::new() };
        text.push_str(&spoken(parts));
        (turn.complete, turn.assistant, turn.reported_at) = (false, String::new(), None);
        match (step.time.completed, step.finish.as_str()) {
            _ if step.error.is_some() => {}
            (None, _) => self.state = State::Running,
            (end, "tool-calls") => self.state = State::CalledTools(end),
            (_, "length") => self.state = State::CutOff(text),
            (end, "stop") => (turn.complete, turn.assistant, turn.reported_at) = (true, text, timestamp(end)),
            _ => {}
        }
        Some(turn)
    }

    /// The session stopped working. A background task may still wake the open turn.
    pub(super) fn rest(&mut self) {
        self.turns.append(&mut self.waiting);
        self.state = State::AtRest;
    }

    /// The steps that follow belong to no turn.
    pub(super) fn close(&mut self) {
        self.rest();
        self.is_open = false;
    }

    pub(super) fn lose_prompt(&mut self) {
        self.close();
        self.lacks_prompt = true;
    }

    /// Waiting text joins the running turn for now. Should it open a turn after all, none is taken back.
    pub(super) fn finish(mut self) -> Self {
        if let Some(open) = self.turns.last_mut() {
            self.waiting.drain(..).for_each(|typed| open.steer(&typed.user));
        }
        self
    }
}

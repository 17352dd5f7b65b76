//! A turn that is still being read, and the choice of its report.

use jiff::Timestamp;
use terret_core::Turn;

use super::tools::Tools;

#[derive(Clone)]
pub(super) struct Draft {
    pub(super) turn: Turn,
    pub(super) tools: Tools,
    /// It was opened by `/goal`, so Codex may work on it again in later tasks.
    pub(super) is_goal: bool,
    report: Option<Said>,
    /// A message without a phase: the report, unless a tool call shows it to be a preamble.
    unphased: Option<Said>,
    plan: Option<Said>,
}

#[derive(Clone)]
struct Said {
    text: String,
    at: Option<Timestamp>,
}

impl Said {
    fn new(text: &str, at: Option<Timestamp>) -> Option<Self> {
        Some(text.trim()).filter(|text| !text.is_empty()).map(|text| Self { text: text.to_owned(), at })
    }
}

impl Draft {
    pub(super) fn new(turn: Turn) -> Self {
        Self { turn, tools: Tools::default(), is_goal: false, report: None, unphased: None, plan: None }
    }

    /// Words typed while the turn runs void any report so far.
    pub(super) fn steer(&mut self, text: &str) {
        self.turn.steer(text);
        (self.report, self.unphased, self.plan) = (None, None, None);
    }

    pub(super) fn say(
        &mut self,
        text: &str,
        phase: Option<&str>,
        delivery: Option<&str>,
        at: Option<Timestamp>,
    ) {
        let Some(said) = Said::new(text, at) else { return };
        match (phase, delivery) {
            (Some("commentary"), _) | (_, Some("async")) => {}
            (None, _) => self.unphased = Some(said),
            (Some(_), _) => (self.report, self.unphased) = (Some(said), None),
        }
    }

    pub(super) fn plan(&mut self, text: &str, at: Option<Timestamp>) {
        self.plan = Said::new(text, at);
    }

    pub(super) fn has_report(&self) -> bool {
        self.report.is_some() || self.unphased.is_some()
    }

    pub(super) fn saw_tool_call(&mut self) {
        self.unphased = None;
    }

    /// Ends one task on a goal. Its report stands until a later task gives another.
    pub(super) fn pause(self, ended_well: bool) -> (Turn, Self) {
        let turn = self.clone().finish(ended_well);
        let mut paused = Self { tools: self.tools, is_goal: true, ..Self::new(self.turn) };
        (paused.turn.assistant, paused.turn.reported_at) = (turn.assistant.clone(), turn.reported_at);
        (turn, paused)
    }

    /// The finished turn. A task that did not end well gives no report, whatever was said.
    pub(super) fn finish(self, ended_well: bool) -> Turn {
        let Self { mut turn, tools, report, unphased, plan, .. } = self;
        tools.describe(&mut turn);
        let parts: Vec<Said> =
            [unphased.or(report), plan].into_iter().flatten().filter(|_| ended_well).collect();
        turn.complete = !parts.is_empty();
        if turn.complete {
            turn.reported_at = parts.iter().filter_map(|part| part.at).max();
            turn.assistant = parts.into_iter().map(|part| part.text).collect::<Vec<_>>().join("\n\n");
        }
        turn
    }
}

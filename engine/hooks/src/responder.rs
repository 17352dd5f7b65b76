//! Builds the text of one hook's answer.

use terret_base::{Base, Result, Settings};
use terret_context::{Asker, Pack, Recall};
use terret_core::{HookEvent, Host, Moment, StartCause};
use terret_history::{History, session_ref};

use crate::log::Outcome;
use crate::sessions::Notes;

const SEPARATOR: &str = "\n\n";

/// Answers the events of one payload. Each part of the answer stands alone, so a store that is damaged
/// costs only its own part.
pub struct Responder<'a> {
    base: &'a Base,
    host: &'a Host,
    settings: &'a Settings,
    harness: &'a str,
    capacity: usize,
    on_text: &'a dyn Fn(&str),
    text: String,
    outcome: Outcome,
}

impl<'a> Responder<'a> {
    /// `capacity` is the most bytes that reach the model. `on_text` gets the whole text each time that
    /// it grows, so that what is ready can be given at the deadline.
    pub fn new(
        base: &'a Base,
        host: &'a Host,
        settings: &'a Settings,
        harness: &'a str,
        capacity: usize,
        on_text: &'a dyn Fn(&str),
    ) -> Self {
        Self { base, host, settings, harness, capacity, on_text, text: String::new(), outcome: Outcome::Done }
    }

    /// How it has gone so far.
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// Acts on an event whose folder the [`Gate`](crate::Gate) has admitted.
    pub fn respond(&mut self, event: &HookEvent) {
        let notes = Notes {
            base: self.base,
            session_ref: session_ref(self.harness, &event.session),
            now: self.host.now(),
        };
        if event.news.is_some() && !event.from_subagent {
            self.survive(terret_history::post(self.base, self.host, self.harness, event));
        }
        match event.moment {
            Moment::SessionStart(cause) if self.capacity == 0 => {
                self.survive(notes.owe(cause));
            }
            Moment::Prompt(_) | Moment::Progress if !event.from_subagent && self.capacity > 0 => {
                let compaction = event.last_compaction.as_deref();
                if let Some(cause) = self.survive(notes.owed(compaction)).flatten() {
                    self.answer(&event.at(Moment::SessionStart(cause)), &notes);
                    self.survive(notes.settle(compaction));
                }
                self.answer(event, &notes);
            }
            _ => self.answer(event, &notes),
        }
    }

    /// Every event arrives here once, and a start only when its answer reaches the model.
    fn answer(&mut self, event: &HookEvent, notes: &Notes) {
        let task = terret_continuity::on_event(self.base, self.host, self.settings, self.harness, event);
        self.survive(task).flatten().inspect(|text| self.say(text));
        let recalled = match &event.moment {
            _ if event.from_subagent => Ok(()),
            Moment::SessionStart(cause) => self.start(event, *cause, notes),
            Moment::Prompt(prompt) if self.settings.recalls_on_prompt() => self.recall(event, prompt, notes),
            _ => Ok(()),
        };
        self.survive(recalled);
    }

    fn start(&mut self, event: &HookEvent, cause: StartCause, notes: &Notes) -> Result<()> {
        if event.wants_guidance {
            self.say(terret_install::guidance(&self.base.server_name(), self.settings.guidance()).trim_end());
        }
        let pack = self.say_pack(event, notes, |recall, room| match cause {
            StartCause::Compaction => recall.reminder(room),
            _ => recall.start_pack(room),
        })?;
        if self.settings.recalls_on_prompt() {
            notes.show(pack.iter().flat_map(Pack::references), cause != StartCause::Resume)?;
        }
        Ok(())
    }

    fn recall(&mut self, event: &HookEvent, prompt: &str, notes: &Notes) -> Result<()> {
        let shown = notes.shown()?;
        let pack = self.say_pack(event, notes, |recall, room| recall.for_prompt(prompt, &shown, room))?;
        pack.map_or(Ok(()), |pack| notes.show(pack.references(), false))
    }

    fn say_pack(
        &mut self,
        event: &HookEvent,
        notes: &Notes,
        choose: impl FnOnce(&Recall, usize) -> Result<Pack>,
    ) -> Result<Option<Pack>> {
        // Making history is a refresh's work.
        if !self.base.path().join("history.db").exists() {
            return Ok(None);
        }
        let (history, asker) =
            (History::open(self.base, self.host)?, Asker::session(notes.session_ref.clone()));
        let pack = choose(&Recall::open(self.base, self.host, &history, &event.folder, asker)?, self.room())?;
        Ok(Some(pack).filter(|pack| !pack.is_empty()).inspect(|pack| self.say(&pack.to_string())))
    }

    fn room(&self) -> usize {
        self.capacity.saturating_sub(self.text.len() + SEPARATOR.len())
    }

    /// Adds a part whole, or not at all.
    fn say(&mut self, part: &str) {
        if part.len() <= self.room() {
            self.text.extend([if self.text.is_empty() { "" } else { SEPARATOR }, part]);
            (self.on_text)(&self.text);
        }
    }

    fn survive<T, E>(&mut self, result: std::result::Result<T, E>) -> Option<T> {
        result.inspect_err(|_| self.outcome = Outcome::BadStore).ok()
    }
}

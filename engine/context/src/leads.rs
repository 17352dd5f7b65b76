//! Turns that bear on a question by what they did: they changed a file that it names, or met its error.

use terret_base::Result;
use terret_history::{Change, Field, History, Occurrence, Scope, Session, StoredTurn, Wanted};
use terret_text::fence::one_line;
use terret_text::{Query, shorten};

use crate::files::file_names;
use crate::turns::EXCERPT_BYTES;
use crate::{Choice, Recall, TurnCard};

const FILES: usize = 3;
const CHANGES_PER_FILE: usize = 3;
const OCCURRENCES: usize = 2;

/// The most commands, and the most files, that a fix names.
const STEPS: usize = 6;
const LINE_CHARACTERS: usize = 200;

impl Recall<'_> {
    pub(crate) fn leads(
        &self,
        history: &History,
        question: &str,
        query: &Query,
        scope: &Scope,
    ) -> Result<Vec<TurnCard>> {
        let excerpt = |text: &str| query.snippet(text, EXCERPT_BYTES).text;
        let mut cards: Vec<TurnCard> = Vec::new();
        let mut add = |card: TurnCard, why: &str, note: String| {
            if cards.iter().all(|other| other.reference != card.reference) {
                cards.push(TurnCard {
                    note: Some(one_line(&note)),
                    choice: Choice::new(why, Some(1.0)),
                    ..card
                });
            }
        };
        for occurrence in history.occurrences(query, &Scope { limit: OCCURRENCES, ..scope.clone() })? {
            let turn = occurrence.resolution.as_ref().map_or(&occurrence.turn, |resolution| &resolution.turn);
            add(
                self.turn_card(&occurrence.session, turn, excerpt),
                "met this error",
                self.story(&occurrence),
            );
        }
        let is_wanted = |session: &Session, turn: &StoredTurn| {
            scope.admits(session, turn)
                && self.may_see(session.project.as_ref())
                && scope.since.is_none_or(|since| turn.head.at >= Some(since))
                && scope.until.is_none_or(|until| turn.head.at < Some(until))
                && !scope.without_sessions.contains(&session.session_ref)
        };
        for name in file_names(question).take(FILES) {
            let file = if std::path::Path::new(name).is_absolute() {
                Wanted::At(name.as_ref())
            } else {
                Wanted::EndingIn(name)
            };
            for Change { session, turn, path, .. } in history.changes(file, is_wanted, CHANGES_PER_FILE)? {
                add(
                    self.turn_card(&session, &turn, excerpt),
                    "changed a file that is named",
                    format!("changed {}", self.short_path(&path)),
                );
            }
        }
        Ok(cards)
    }

    fn story(&self, Occurrence { failure, resolution, .. }: &Occurrence) -> String {
        let code = |text: &str| format!("`{}`", shorten(text, LINE_CHARACTERS));
        let mut steps = vec![format!(
            "{} failed with {}",
            code(&failure.command),
            code(failure.error.as_deref().unwrap_or_default())
        )];
        let Some(resolution) = resolution else { return format!("{}; no later success was seen", steps[0]) };
        let skipped = resolution.commands.len().saturating_sub(STEPS);
        steps.extend(
            resolution.commands.iter().skip(skipped).map(|run| format!("ran {}", code(&run.command))),
        );
        steps.extend(
            resolution.files.iter().take(STEPS).map(|path| format!("changed {}", self.short_path(path))),
        );
        steps.push(format!("then {} succeeded", code(&resolution.success.command)));
        steps.join("; ")
    }

    pub(crate) fn inside_checkout<'p>(&self, path: &'p str) -> Option<&'p str> {
        std::path::Path::new(path).strip_prefix(self.checkout()?).ok()?.to_str()
    }

    fn short_path(&self, path: &str) -> String {
        shorten(self.inside_checkout(path).unwrap_or(path), LINE_CHARACTERS)
    }
}

/// A note for a turn that matches by what it did, since its words may not show why it is here.
pub(crate) fn what_was_done(field: Field, snippet: &str) -> Option<String> {
    let verb = match field {
        Field::Command => "ran",
        Field::Error => "a command failed with",
        Field::Path => "touched",
        _ => return None,
    };
    Some(one_line(&format!("{verb} `{snippet}`")))
}

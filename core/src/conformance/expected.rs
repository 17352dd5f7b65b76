//! `expected.json`, and how sessions differ.

use serde::Deserialize;

use super::archive::Session;
use super::{Verdict, fail};
use crate::Turn;

#[derive(Deserialize)]
pub(super) struct Expected {
    sessions: Vec<ExpectedSession>,
    /// Strings in the samples that must not be taken for a human's words.
    #[serde(default)]
    not_human: Vec<String>,
}

#[derive(Deserialize)]
struct ExpectedSession {
    native_id: String,
    #[serde(default)]
    cwd: Option<String>,
    turns: Vec<ExpectedTurn>,
}

#[derive(Debug, PartialEq, Deserialize)]
struct ExpectedTurn {
    user: String,
    assistant: String,
    complete: bool,
}

impl Expected {
    pub(super) fn check(&self, found: &[Session]) -> Verdict {
        if self.sessions.iter().all(|session| session.turns.is_empty()) {
            return fail("expected.json lists no turn");
        }
        let is_listed = |id: &String| self.sessions.iter().any(|wanted| wanted.native_id == *id);
        if let Some(extra) = found.iter().find(|session| !is_listed(&session.info.native_id)) {
            return fail(format!("the session `{}` is not in expected.json", extra.info.native_id));
        }
        for wanted in &self.sessions {
            let id = &wanted.native_id;
            let Some(session) = found.iter().find(|session| session.info.native_id == *id) else {
                return fail(format!("the session `{id}` was not found"));
            };
            let (cwd, wanted_cwd) =
                (session.info.cwd.as_deref().unwrap_or(""), wanted.cwd.as_deref().unwrap_or(""));
            if cwd != wanted_cwd {
                return fail(format!("`{id}` has the folder {cwd:?}, not {wanted_cwd:?}"));
            }
            let outline = |turn: &Turn| ExpectedTurn {
                user: turn.user.clone(),
                assistant: turn.assistant.clone(),
                complete: turn.complete,
            };
            let turns: Vec<ExpectedTurn> = session.turns.iter().map(outline).collect();
            if let Some(at) = first_difference(&turns, &wanted.turns) {
                let (found, wanted) = (describe(turns.get(at)), describe(wanted.turns.get(at)));
                return fail(format!("turn {} of `{id}` is {found}, not {wanted}", at + 1));
            }
            let holds = |turn: &Turn, text: &String| {
                turn.user.contains(text) || turn.answers.iter().any(|answer| answer.answer.contains(text))
            };
            if let Some(text) =
                self.not_human.iter().find(|text| session.turns.iter().any(|turn| holds(turn, text)))
            {
                return fail(format!("in `{id}`, {text:?} was taken for the human's words"));
            }
        }
        Ok(())
    }
}

fn describe(turn: Option<&ExpectedTurn>) -> String {
    turn.map_or("missing".to_owned(), |turn| {
        format!("{:?} → {:?}{}", turn.user, turn.assistant, if turn.complete { "" } else { " (unfinished)" })
    })
}

fn first_difference<T: PartialEq>(a: &[T], b: &[T]) -> Option<usize> {
    (0..a.len().max(b.len())).find(|&at| a.get(at) != b.get(at))
}

/// The first way in which `found` is not what a whole read gave.
pub(super) fn difference(found: &[Session], whole: &[Session]) -> Option<String> {
    let at = first_difference(found, whole)?;
    let id = |session: &Session| session.info.native_id.clone();
    let pair = found.get(at).zip(whole.get(at)).filter(|(found, whole)| id(found) == id(whole));
    let Some((found, whole)) = pair else {
        let ids = |sessions: &[Session]| sessions.iter().map(id).collect::<Vec<_>>();
        return Some(format!("the sessions are {:?}, not {:?}", ids(found), ids(whole)));
    };
    Some(match first_difference(&found.turns, &whole.turns) {
        Some(at) => format!(
            "turn {} of `{}` is {:?}, not {:?}",
            at + 1,
            id(whole),
            found.turns.get(at),
            whole.turns.get(at)
        ),
        None => format!("the session is {:?}, not {:?}", found.info, whole.info),
    })
}

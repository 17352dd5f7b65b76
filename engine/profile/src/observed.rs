//! The signals that granted turns show. They hold nothing that the user wrote.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use terret_base::{Base, Result};
use terret_capture::Grant;
use terret_history::{History, TurnHead};

use crate::{Dimension, SESSIONS, signals};

/// What one session shows.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Observed {
    /// The session.
    pub session_ref: String,
    /// When the last of its turns began. The profile is of the latest sessions.
    #[serde(default)]
    #[schemars(with = "Option<String>", extend("format" = "date-time"))]
    pub at: Option<Timestamp>,
    /// Its turns.
    pub turns: Vec<ObservedTurn>,
}

/// What one turn shows.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ObservedTurn {
    /// Its number.
    pub turn: u32,
    /// The model that worked on it.
    pub model: Option<String>,
    /// That model's thinking level.
    pub thinking: Option<String>,
    /// The dimensions whose signals the request holds.
    pub shows: Vec<Dimension>,
}

impl Observed {
    /// The wanted turns of the latest granted sessions: one session more than a profile takes, if there is one.
    /// Scripts' sessions and imported turns may not be the user's, and stay out.
    pub fn latest(
        base: &Base,
        history: &History,
        is_wanted: impl Fn(&Grant, &TurnHead) -> Result<bool>,
    ) -> Result<Vec<Self>> {
        let (grants, mut observed) = (terret_capture::session_grants(base)?, Vec::new());
        for session in history.sessions()?.iter().filter(|session| !session.headless) {
            let Some(grant) = grants.iter().find(|grant| grant.covers(session)) else { continue };
            let (mut turns, mut at) = (Vec::new(), None);
            for head in history.turn_heads(session)? {
                if head.imported || grant.admits(session, &head).is_err() || !is_wanted(grant, &head)? {
                    continue;
                }
                at = at.max(head.at);
                let is_first = head.number == 1 && session.parent_ref.is_none();
                turns.extend(history.turns(session, head.number..=head.number)?.pop().map(|turn| {
                    ObservedTurn {
                        turn: head.number,
                        shows: signals::in_request(&turn.user, is_first),
                        model: turn.details.model,
                        thinking: turn.details.thinking,
                    }
                }));
            }
            observed.extend((!turns.is_empty()).then(|| Self {
                session_ref: session.session_ref.clone(),
                at,
                turns,
            }));
            if observed.len() > SESSIONS {
                break;
            }
        }
        Ok(observed)
    }

    /// A local model can be named by its path, which no hub may have.
    pub fn clean_names(&mut self) {
        for name in self.turns.iter_mut().flat_map(|turn| turn.model.iter_mut().chain(&mut turn.thinking)) {
            *name = terret_model::clean_label(name);
        }
    }
}

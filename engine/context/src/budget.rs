use std::fmt::Display;

use serde::Serialize;
pub(crate) use terret_text::tokens;

use crate::{BackgroundCard, Choice, ContextError, RecordCard, TurnCard};

/// The most tokens that an answer may take.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Budget(pub(crate) usize);

impl Budget {
    /// The smallest budget, which holds an answer's frame and little else.
    pub const MIN: usize = 200;
    /// The largest, which stays under what harnesses accept from a tool.
    pub const MAX: usize = 20_000;
    /// The default for a question.
    pub const CONTEXT: Self = Self(4_000);
    /// The default for an inventory.
    pub(crate) const INVENTORY: Self = Self(8_000);
    /// The default for inspecting references.
    pub const INSPECTION: Self = Self(6_000);

    /// A budget of this many tokens.
    pub fn new(tokens: usize) -> Result<Self, ContextError> {
        (Self::MIN..=Self::MAX).contains(&tokens).then_some(Self(tokens)).ok_or(ContextError::Budget)
    }
}

/// What something takes as text or as JSON, whichever is more, since a harness may pass on either.
pub(crate) fn cost(item: &(impl Display + Serialize)) -> usize {
    tokens(&item.to_string()).max(tokens(&serde_json::json!(item).to_string())) + 1
}

/// A card that says what it costs.
pub(crate) trait Card: Display + Serialize {
    fn choice(&mut self) -> &mut Choice;
}

macro_rules! cards {
    ($($card:ty),+) => {$(
        impl Card for $card {
            fn choice(&mut self) -> &mut Choice {
                &mut self.choice
            }
        }
    )+};
}
cards!(RecordCard, TurnCard, BackgroundCard);

/// What an answer still has room for.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Room {
    pub(crate) tokens: usize,
    pub(crate) cards: usize,
}

impl Room {
    /// Moves out the leading cards that fit, each with its cost.
    pub(crate) fn take<T: Card>(&mut self, cards: &mut Vec<T>) -> Vec<T> {
        self.take_leaving(Self { tokens: 0, cards: 0 }, cards)
    }

    /// The same, without touching what is reserved.
    pub(crate) fn take_leaving<T: Card>(&mut self, reserved: Self, cards: &mut Vec<T>) -> Vec<T> {
        let mut fitting = 0;
        for card in cards.iter_mut() {
            // The number is itself a part of the card.
            card.choice().tokens = Some(Budget::MAX);
            let tokens = cost(card);
            card.choice().tokens = Some(tokens);
            if self.cards <= reserved.cards || self.tokens < tokens + reserved.tokens {
                break;
            }
            (self.tokens, self.cards, fitting) = (self.tokens - tokens, self.cards - 1, fitting + 1);
        }
        cards.drain(..fitting).collect()
    }
}

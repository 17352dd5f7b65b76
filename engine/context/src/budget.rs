use std::fmt::Display;

use serde::Serialize;
pub(crate) use terret_text::tokens;

use crate::ContextError;

/// The most tokens that an answer may take.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Budget(pub(crate) usize);

impl Budget {
    /// The smallest budget, which holds an answer's frame and little else.
    pub const MIN: usize = 200;
    /// The largest, which stays under what harnesses accept from a tool.
    pub const MAX: usize = 20_000;
    /// The default for a question.
    pub const CONTEXT: Self = Self(2_000);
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

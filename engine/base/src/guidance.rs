use serde::{Deserialize, Serialize};

/// The settings under `[guidance]`: what is asked of agents besides recall.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Guidance {
    /// To say when a proposal agrees or clashes with an earlier decision.
    pub decision_alignment: bool,
    /// To coach toward the goals that the user has stated.
    pub growth_feedback: bool,
}

impl Default for Guidance {
    fn default() -> Self {
        Self { decision_alignment: true, growth_feedback: false }
    }
}

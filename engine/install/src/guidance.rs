//! The lines that tell an agent how to use the memory.

use terret_base::Guidance;

const DECISION_ALIGNMENT: &str = "- When a proposal agrees or clashes with a recalled decision, say so in one sentence, \
    with that decision's source and date. Then do as the user says.\n";

const GROWTH_FEEDBACK: &str = "- If the user has stated a goal for their own growth and this work bears on it, offer \
    one concrete suggestion, at most once a session. Give no stock praise, and assume no goal.\n";

/// The guidance for the server with this name.
pub fn guidance(server: &str, switches: Guidance) -> String {
    let mut text = include_str!("guidance.md").replace("{server}", server);
    text.extend(switches.decision_alignment.then_some(DECISION_ALIGNMENT));
    text.extend(switches.growth_feedback.then_some(GROWTH_FEEDBACK));
    text
}

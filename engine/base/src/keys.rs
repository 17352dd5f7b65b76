//! Tells which key of `terret.toml` was meant.

use terret_core::own_toml::{self, folded};

const KEYS: [&str; 16] = [
    "name",
    "history.exclude",
    "history.refresh_minutes",
    "recall.across_projects",
    "recall.on_prompt",
    "recall.model",
    "capture.aliases",
    "capture.model.HARNESS",
    "capture.reasoning.HARNESS",
    "documents.folder",
    "profile.name",
    "graph.tools",
    "task.budget",
    "guidance.decision_alignment",
    "guidance.growth_feedback",
    "homes.all",
];

/// The key, with its table, that this one is another spelling of.
pub fn spelled(key: &str) -> Option<&'static str> {
    KEYS.into_iter().find(|known| folded(known) == folded(key))
}

/// The key, with its table, that this one was most likely meant as.
pub fn nearest(key: &str) -> Option<&'static str> {
    in_another_table(key).or_else(|| own_toml::nearest(key, KEYS))
}

/// The one known key that ends as this one does.
pub(crate) fn in_another_table(key: &str) -> Option<&'static str> {
    let end = |key: &str| folded(key.rsplit('.').next().unwrap_or_default());
    let mut same = KEYS.into_iter().filter(|known| end(known) == end(key) && !known.ends_with(".HARNESS"));
    same.next().filter(|_| same.next().is_none())
}

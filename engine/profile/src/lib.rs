//! How the user works with agents.
//!
//! The profile is worked out from history when it is asked for, and the base stores none of it. So it cannot hold up
//! a payload, force adds nothing to it, and it follows every revocation and erasure. Only insights are kept.

mod insights;
mod observed;
mod profile;
mod signals;

use terret_base::{Base, Result};
use terret_history::History;

pub use insights::{Insight, Question, prune_insights, standing_insights};
pub use observed::{Observed, ObservedTurn};
pub use profile::{Evidence, Group, Profile, SESSIONS, Score, Sighting};
pub use signals::Dimension;

/// One line of what an agent is given when it asks for background.
#[derive(Debug, Clone)]
pub enum Background {
    /// A dimension that has evidence, in fixed words.
    Profile(String),
    /// An insight, with its date and caveat. A model wrote it.
    Insight(String),
}

/// The background for an agent that may see this project's records, or with `None` those of all.
pub fn background(base: &Base, history: &History, project: Option<&str>) -> Result<Vec<Background>> {
    let mut insights = standing_insights(base)?;
    insights.retain(|insight| project.is_none() || insight.project.as_deref() == project);
    let insights = insights.iter().map(|insight| Background::Insight(insight.to_string()));
    Ok(insights.chain(Profile::of(base, history)?.summary().into_iter().map(Background::Profile)).collect())
}

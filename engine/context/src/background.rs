//! What `includeBackground` adds, whatever the question: how the user likes to work.

use serde::Serialize;
use terret_base::Result;
use terret_model::Kind;
use terret_profile::Background;
use terret_text::fence::one_line;

use crate::{Choice, Recall};

const PREFERENCES: usize = 8;

/// One statement about the user.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct BackgroundCard {
    /// What sort of statement it is: `preference`, `insight` or `profile`.
    pub kind: &'static str,
    /// The statement.
    pub statement: String,
    /// For `inspect_context_evidence`, if it is a record.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    /// Why it is here, and what it costs.
    #[serde(flatten)]
    pub choice: Choice,
}

impl BackgroundCard {
    fn new(kind: &'static str, statement: &str, why: &str) -> Self {
        Self { kind, statement: one_line(statement), reference: None, choice: Choice::new(why, None) }
    }
}

impl Recall<'_> {
    /// Every sort of background is gathered here, the most needed first. It gets a quarter of the budget.
    pub(crate) fn background(&self) -> Result<Vec<BackgroundCard>> {
        let mut cards = Vec::new();
        if let Some(project) = &self.project.id {
            for record in self
                .memory
                .latest(project, Kind::Preference, PREFERENCES)?
                .iter()
                .filter(|record| record.author.is_none())
            {
                let card = BackgroundCard::new(
                    "preference",
                    &record.statement,
                    &format!("background; {}", record.status),
                );
                cards.push(BackgroundCard { reference: Some(self.record_reference(&record.id)), ..card });
            }
        }
        let Some(machine) = &self.machine else { return Ok(cards) };
        // No project has the empty id, so an unknown folder gets no other's insights.
        let project = (!self.across_projects).then(|| self.project.id.as_deref().unwrap_or_default());
        let card = |line| match line {
            Background::Insight(text) => {
                BackgroundCard::new("insight", &text, "background; a model's reading")
            }
            Background::Profile(text) => BackgroundCard::new("profile", &text, "background; counted"),
        };
        cards.extend(
            terret_profile::background(&machine.base, machine.history, project)?.into_iter().map(card),
        );
        Ok(cards)
    }
}

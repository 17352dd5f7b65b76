//! Model-written coding sessions in made-up projects, and model-labelled questions about them.
//!
//! The questions were written before any ranking ran on them. Correct a wrong label, but never reword a question
//! to suit a result.

#[cfg(test)]
mod tests;

use anyhow::{Context as _, Result};
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;

use super::trial::{Collection, Question, Session};
use crate::bench::transcript::{Action, Edit, Format, Read, Shell, Turn};

const PROJECTS: [(&str, &str); 5] = [
    ("ledger-api", include_str!("ledger-api.toml")),
    ("storefront", include_str!("storefront.toml")),
    ("tidepool", include_str!("tidepool.toml")),
    ("platform", include_str!("platform.toml")),
    ("parcel-sync", include_str!("parcel-sync.toml")),
];
const QUESTIONS: &str = include_str!("questions.toml");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Project {
    session: Vec<WrittenSession>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenSession {
    id: String,
    harness: Format,
    days_ago: i64,
    turn: Vec<WrittenTurn>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenTurn {
    user: String,
    #[serde(default)]
    steps: Vec<WrittenStep>,
    report: String,
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
enum WrittenStep {
    /// With an error, the command failed.
    Run {
        run: String,
        error: Option<String>,
    },
    Read {
        read: String,
    },
    Edit {
        edit: String,
    },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Questions {
    questions: Vec<Labelled>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Labelled {
    kind: String,
    /// `{month}` and `{day}` stand for the date of the first gold session.
    ask: String,
    gold: Vec<String>,
}

/// The set, with its sessions dated back from `now`, so that "yesterday" keeps its meaning.
pub(super) fn load(now: Timestamp) -> Result<Collection> {
    let noon = Timestamp::from_second(now.as_second() / 86_400 * 86_400 + 43_200)?;
    let mut sessions = Vec::new();
    for (name, text) in PROJECTS {
        let project: Project = toml_edit::de::from_str(text).with_context(|| format!("in {name}.toml"))?;
        sessions.extend(project.session.into_iter().map(|session| Session {
            id: session.id,
            format: session.harness,
            cwd: format!("/home/dev/src/{name}"),
            start: noon - SignedDuration::from_hours(24 * session.days_ago),
            turns: session.turn.into_iter().map(Turn::from).collect(),
        }));
    }
    let question = |Labelled { kind, ask, gold }| {
        let first = sessions.iter().find(|session| gold.first() == Some(&session.id));
        let start = first.with_context(|| format!("`{ask}` has no gold session"))?.start;
        let text = ask.replace("{month}", &start.strftime("%B").to_string());
        Ok(Question { text: text.replace("{day}", &start.strftime("%-d").to_string()), kind, gold })
    };
    let Questions { questions } = toml_edit::de::from_str(QUESTIONS).context("in questions.toml")?;
    Ok(Collection { questions: questions.into_iter().map(question).collect::<Result<_>>()?, sessions })
}

impl From<WrittenTurn> for Turn {
    fn from(turn: WrittenTurn) -> Self {
        let steps = turn.steps.into_iter().map(|step| Action::from(step).into()).collect();
        Self { request: turn.user, steps, report: Some(turn.report) }
    }
}

/// The contents of files and the output of commands that succeed are not searched, so the set leaves them out.
impl From<WrittenStep> for Action {
    fn from(step: WrittenStep) -> Self {
        match step {
            WrittenStep::Run { run, error } => Self::Shell(Shell {
                command: run,
                exit_code: error.is_some().into(),
                output: error.unwrap_or_default(),
            }),
            WrittenStep::Read { read } => {
                Self::Read(Read { path: read, first_line: 1, content: "...".into() })
            }
            WrittenStep::Edit { edit } => Self::Edit(Edit {
                path: edit,
                first_line: 1,
                old: "..".into(),
                new: "...".into(),
                original: "..".into(),
            }),
        }
    }
}

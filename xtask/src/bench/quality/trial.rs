//! Puts labelled questions to every ranking.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context as _, Result};
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use super::baseline::Baseline;
use super::score::{Rank, rank};
use crate::bench::process::{Sandbox, stdout_of};
use crate::bench::tools::Tool;
use crate::bench::transcript::{Action, Edit, Format, Read, Setting, Transcript, Turn};

/// A gold session below this place is a miss.
const LIMIT: usize = 20;

/// Sessions that are indexed together, and the questions about them.
pub(crate) struct Collection {
    pub(super) sessions: Vec<Session>,
    pub(super) questions: Vec<Question>,
}

pub(super) struct Session {
    pub(super) id: String,
    pub(super) format: Format,
    pub(super) cwd: String,
    pub(super) start: Timestamp,
    pub(super) turns: Vec<Turn>,
}

#[derive(Serialize)]
pub(super) struct Question {
    pub(super) text: String,
    pub(super) kind: String,
    /// The ids of the sessions that answer it.
    pub(super) gold: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct Outcome {
    #[serde(flatten)]
    pub(super) question: Question,
    /// One for each tool, and last the baseline's.
    pub(super) ranks: Vec<Rank>,
    /// The first tool's best sessions.
    top: Vec<String>,
}

pub(super) fn run(collection: Collection, tools: &[&dyn Tool], work: &Path) -> Result<Vec<Outcome>> {
    let Collection { sessions, questions } = collection;
    let home = tempfile::Builder::new().prefix("home-").tempdir_in(work)?;
    let mut ids = HashMap::new();
    for (seed, session) in (0..).zip(&sessions) {
        ids.insert(session.write(home.path(), seed)?, &session.id);
    }
    let sandbox = Sandbox::new(work, home.path())?;
    let turns = sessions.iter().map(|session| session.turns.len() as u64).sum();
    for tool in tools {
        tool.check_index(&stdout_of(&mut tool.index(&sandbox))?, sessions.len() as u64, turns)?;
    }
    let baseline = Baseline::new(sessions.iter().map(|session| (&*session.id, session.searchable_text())))?;

    let ask = |tool: &&dyn Tool, text: &str| -> Result<Vec<String>> {
        let hits = tool.hits(&stdout_of(&mut tool.search(&sandbox, text, LIMIT))?)?;
        let id = |native_id| ids.get(native_id).with_context(|| format!("{native_id} is an unknown session"));
        hits.iter().take(LIMIT).map(|hit| Ok(id(&hit.native_id)?.to_string())).collect()
    };
    let answer = |question: Question| {
        let mut lists = tools.iter().map(|tool| ask(tool, &question.text)).collect::<Result<Vec<_>>>()?;
        lists.push(baseline.search(&question.text, LIMIT)?);
        let ranks = lists.iter().map(|hits| rank(hits, &question.gold)).collect();
        Ok(Outcome { question, ranks, top: lists[0].iter().take(5).cloned().collect() })
    };
    questions.into_iter().map(answer).collect()
}

impl Session {
    /// Returns its native id.
    fn write(&self, home: &Path, seed: u64) -> Result<String> {
        let setting = Setting {
            format: self.format,
            cwd: &self.cwd,
            branch: "main",
            boilerplate: "Placeholder for vendor instructions.",
            start: self.start,
            end: self.start + SignedDuration::from_hours(1),
            seed,
        };
        let mut transcript = Transcript::create(home, setting)?;
        self.turns.iter().try_for_each(|turn| transcript.add(turn))?;
        transcript.save()?;
        Ok(transcript.native_id)
    }

    /// What terret searches: requests, reports, commands, paths, and the output of failed commands.
    pub(super) fn searchable_text(&self) -> String {
        let mut parts = Vec::new();
        for turn in &self.turns {
            parts.push(turn.request.clone());
            parts.extend(turn.steps.iter().map(|step| match &step.action {
                Action::Shell(shell) if shell.exit_code == 0 => shell.command.clone(),
                Action::Shell(shell) => format!("{}\n{}", shell.command, shell.output),
                Action::Read(Read { path, .. }) | Action::Edit(Edit { path, .. }) => {
                    format!("{}/{path}", self.cwd)
                }
            }));
            parts.extend(turn.report.clone());
        }
        parts.join("\n")
    }
}

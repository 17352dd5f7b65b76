//! A first question for an agent, about something that can be recalled.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::Serialize;
use terret_history::{History, Place, Project};
use terret_memory::Memory;
use terret_model::Kind;

use super::Asker;
use crate::app::App;
use crate::error::Result;

const PROJECTS_TRIED: usize = 8;
const TOPIC_CHARACTERS: usize = 80;
const KINDS: [Kind; 7] = [
    Kind::Decision,
    Kind::Constraint,
    Kind::Convention,
    Kind::Failure,
    Kind::Outcome,
    Kind::Fact,
    Kind::Activity,
];

#[derive(Serialize)]
pub(super) struct Question {
    pub(super) text: String,
    /// The project in which to ask it.
    pub(super) folder: PathBuf,
}

/// About a record if there is one, and else about a session. An agent hears only of the project that it is in.
pub(super) fn suggest(app: &App, history: &History, asker: Asker) -> Result<Option<Question>> {
    let here = history.find_project(&Place::of(app.host.cwd(), &app.host))?;
    let mut projects: Vec<Project> = here.into_iter().collect();
    if asker == Asker::User || app.base.settings()?.recalls_across_projects() {
        projects.extend(history.projects()?.into_iter().map(|listed| listed.project).take(PROJECTS_TRIED));
    }
    projects.sort_by_key(|project| !project.folder.is_dir());

    let memory = Memory::open(&app.base)?;
    for (project, kind) in projects.iter().flat_map(|project| KINDS.map(|kind| (project, kind))) {
        if let Some(record) = memory.latest(&project.reference.id, kind, 1)?.pop() {
            let opening = if kind == Kind::Decision { "What did we decide" } else { "What do we know" };
            return Ok(Some(about(opening, record.title.as_ref().unwrap_or(&record.statement), project)));
        }
    }
    for project in &projects {
        let sessions = history.sessions_since(&project.reference.id, Timestamp::UNIX_EPOCH)?;
        if let Some(session) = sessions.iter().find(|session| session.title.contains(char::is_alphanumeric)) {
            return Ok(Some(about("What did we do", &session.title, project)));
        }
    }
    Ok(None)
}

/// The user pastes this as their own words, so the topic is short, on one line, and cannot leave its quotes.
/// Any further word would weaken the match, if the agent passes the question on as it is.
fn about(opening: &str, topic: &str, project: &Project) -> Question {
    let is_plain = |c: char| c.is_alphanumeric() || "-_./+#'".contains(c);
    let words: Vec<&str> = topic.split(|c| !is_plain(c)).filter(|word| !word.is_empty()).collect();
    let topic = terret_text::shorten(words.join(" ").trim_end_matches('.'), TOPIC_CHARACTERS);
    Question { text: format!("{opening} about \"{topic}\"?"), folder: project.folder.clone() }
}

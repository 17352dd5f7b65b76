//! What history alone says about a task. None of it is stored in the ledger.

use std::path::Path;

use serde::Serialize;
use terret_core::Command;
use terret_history::StoredTurn;

use crate::line::gist;
use crate::{Result, Task, Tasks, confirm, handoff};

const RECENT_TURNS: u32 = 30;
const LATEST_REQUESTS: usize = 3;
const FILES: usize = 12;

/// What a task is about, worked out without a model and confirmed by nobody.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Derived {
    /// The start of the first request.
    pub opening_request: Option<String>,
    /// The start of the last ones, the latest first.
    pub latest_requests: Vec<String>,
    /// The files that were touched: changed ones first, and the latest first.
    pub files: Vec<String>,
    /// The last command that failed and has not passed since, with its outcome.
    pub failing_command: Option<String>,
}

impl Derived {
    /// Each part that there is, with its name, the most useful first.
    pub fn lines(&self) -> Vec<String> {
        let (latest, earlier) = self.latest_requests.split_at(self.latest_requests.len().min(1));
        let files = Some(self.files.join(", ")).filter(|files| !files.is_empty());
        let parts = [
            ("Opening request", self.opening_request.as_slice()),
            ("Latest request", latest),
            ("Last failing command", self.failing_command.as_slice()),
            ("Files touched", files.as_slice()),
            ("Earlier request", earlier),
        ];
        parts
            .iter()
            .flat_map(|(name, texts)| texts.iter().map(move |text| format!("{name}: {text}")))
            .collect()
    }
}

/// The first turn of a task and its latest ones, the oldest first.
pub(crate) struct Past(pub(crate) Vec<StoredTurn>);

impl Tasks<'_> {
    /// What history says about a task.
    pub fn derived(&self, task: &Task) -> Result<Derived> {
        let past = self.past(task, RECENT_TURNS)?;
        let mut requests = past.requests();
        Ok(Derived {
            opening_request: requests.next().map(|text| gist(text, 400)),
            latest_requests: requests.rev().take(LATEST_REQUESTS).map(|text| gist(text, 240)).collect(),
            files: past.files(&task.folder).into_iter().take(FILES).map(|(path, _)| path).collect(),
            failing_command: past.commands().into_iter().find(|run| run.has_failed()).map(outcome),
        })
    }

    pub(crate) fn past(&self, task: &Task, recent: u32) -> Result<Past> {
        let Some(history) = self.history else { return Ok(Past(Vec::new())) };
        let mut turns = Vec::new();
        for member in &task.sessions {
            let Some(session) = history.session(&member.session_ref)? else { continue };
            let heads = history.turn_heads(&session)?;
            let standing: Vec<u32> =
                heads.iter().filter(|head| !head.rewound).map(|head| head.number).collect();
            let (Some(&first), Some(&last)) = (standing.first(), standing.last()) else { continue };
            turns.extend(history.turns(&session, first..=first)?);
            turns.extend(history.turns(&session, (first + 1).max(last.saturating_sub(recent))..=last)?);
        }
        turns.retain(|turn| !turn.head.rewound);
        // A task can go back to a session that it was handed over from.
        if turns.iter().all(|turn| turn.head.at.is_some()) {
            turns.sort_by_key(|turn| turn.head.at);
        }
        Ok(Past(turns))
    }
}

/// What the user asked for in a turn, unless the words are terret's.
pub(crate) fn request(turn: &StoredTurn) -> Option<&str> {
    let text = turn.user.trim();
    (!text.is_empty() && !confirm::may_be_one(text) && handoff::task_in(text).is_none()).then_some(text)
}

/// A command with how it ended.
pub(crate) fn outcome(run: &Command) -> String {
    let ending = match (run.exit_code, &run.error) {
        (None, _) => "has no known outcome".to_owned(),
        (Some(0), _) => "passed".to_owned(),
        (Some(code), None) => format!("failed with exit {code}"),
        (Some(code), Some(error)) => format!("failed with exit {code}: {}", gist(error, 160)),
    };
    format!("`{}` {ending}", gist(&run.command, 160))
}

impl Past {
    pub(crate) fn requests(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.iter().filter_map(request)
    }

    /// Each file once, from the task's folder, with whether it was changed.
    pub(crate) fn files(&self, folder: &Path) -> Vec<(String, bool)> {
        let mut touched: Vec<_> = self.0.iter().flat_map(|turn| &turn.details.files).rev().collect();
        touched.sort_by_key(|file| !file.changed);
        let mut seen = std::collections::HashSet::new();
        touched.retain(|file| seen.insert(&file.path));
        let short = |path: &Path| gist(&path.strip_prefix(folder).unwrap_or(path).to_string_lossy(), 200);
        touched.into_iter().map(|file| (short(file.path.as_ref()), file.changed)).collect()
    }

    /// The last run of each command, the latest first.
    pub(crate) fn commands(&self) -> Vec<&Command> {
        let mut seen = std::collections::HashSet::new();
        self.0
            .iter()
            .flat_map(|turn| &turn.details.commands)
            .rev()
            .filter(|run| seen.insert(&run.command))
            .collect()
    }
}

//! How sessions and turns appear in output. The JSON forms are public interface.

use jiff::Timestamp;
use serde::Serialize;
use terret_core::{Answer, Command, TouchedFile, Usage};
use terret_history::{Session, StoredTurn};

use crate::output::{DIM, Line, NAME, Out};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SessionJson<'a> {
    session_ref: &'a str,
    harness: &'a str,
    native_id: &'a str,
    cwd: &'a str,
    project: Option<&'a str>,
    project_label: Option<&'a str>,
    branch: Option<&'a str>,
    title: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    parent_ref: Option<&'a str>,
    headless: bool,
    started_at: Option<Timestamp>,
    last_at: Option<Timestamp>,
}

impl<'a> From<&'a Session> for SessionJson<'a> {
    fn from(session: &'a Session) -> Self {
        Self {
            session_ref: &session.session_ref,
            harness: &session.harness,
            native_id: &session.native_id,
            cwd: session.cwd.as_deref().unwrap_or_default(),
            project: session.project.as_deref(),
            project_label: session.project_label.as_deref(),
            branch: session.branch.as_deref(),
            title: &session.title,
            parent_ref: session.parent_ref.as_deref(),
            headless: session.headless,
            started_at: session.started_at,
            last_at: session.last_at,
        }
    }
}

/// A session with more fields beside its own.
#[derive(Serialize)]
pub(super) struct SessionWith<'a, T> {
    #[serde(flatten)]
    session: SessionJson<'a>,
    #[serde(flatten)]
    more: T,
}

pub(super) fn session_with<T: Serialize>(session: &Session, more: T) -> SessionWith<'_, T> {
    SessionWith { session: session.into(), more }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct TurnJson<'a> {
    turn: u32,
    key: &'a str,
    at: Option<Timestamp>,
    user: &'a str,
    assistant: &'a str,
    complete: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    rewound: bool,
    reported_at: Option<Timestamp>,
    model: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thinking: Option<&'a str>,
    branch: Option<&'a str>,
    answers: &'a [Answer],
    files: &'a [TouchedFile],
    commands: &'a [Command],
    tokens: Usage,
}

/// `origin_hash` lets another machine find the session's project.
pub(super) fn session_with_turns<'a>(
    session: &'a Session,
    origin_hash: Option<String>,
    turns: &'a [StoredTurn],
) -> impl Serialize {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Turns<'a> {
        #[serde(skip_serializing_if = "Option::is_none")]
        origin_hash: Option<String>,
        turns: Vec<TurnJson<'a>>,
    }
    let turn_json = |StoredTurn { head, user, assistant, details, .. }: &'a StoredTurn| TurnJson {
        turn: head.number,
        key: &head.key,
        at: head.at,
        user,
        assistant,
        complete: head.complete,
        rewound: head.rewound,
        reported_at: head.reported_at,
        model: details.model.as_deref(),
        thinking: details.thinking.as_deref(),
        branch: details.branch.as_deref().or(session.branch.as_deref()),
        answers: &details.answers,
        files: &details.files,
        commands: &details.commands,
        tokens: details.usage,
    };
    session_with(session, Turns { origin_hash, turns: turns.iter().map(turn_json).collect() })
}

/// One line that names a session, at one of its times.
pub(super) fn headline(out: &Out, session: &Session, at: Option<Timestamp>) -> Line {
    let project = session.project_label.as_deref().unwrap_or("no project");
    let time = out.time(at.or(session.started_at));
    Line::of(NAME, &session.session_ref)
        .styled(DIM, format!("  {time}  {}  {}", session.harness, project.replace('\n', " ")))
}

/// A path from the session's folder, if it lies there.
pub(super) fn short_path(out: &Out, session: &Session, path: &str) -> String {
    let inside = session.cwd.as_ref().and_then(|cwd| std::path::Path::new(path).strip_prefix(cwd).ok());
    inside.map_or_else(|| out.path(path.as_ref()), |inside| inside.display().to_string())
}

//! A task in a form that another agent can start from. Its JSON is public interface.

mod build;
mod clues;
mod markdown;

use serde::{Deserialize, Serialize};
use terret_text::shorten;

use crate::item::{REASON_LIMIT, TEXT_LIMIT};
use crate::line::masked_line;
use crate::{Draft, Kind, Member, Result, TaskError};

/// The largest capsule that is taken up.
pub const CAPSULE_BYTES: usize = 256 << 10;

const FORMAT: u32 = 1;
const SESSION_LIMIT: usize = 64;

/// A bounded account of a task, made from its ledger and its history. It displays as Markdown.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Capsule {
    /// The version of this format.
    terret_handoff: u32,
    task: Option<String>,
    harness: Option<String>,
    session_ref: Option<String>,
    /// The other sessions that it draws on.
    other_sessions: Vec<String>,
    project: Option<String>,
    branch: Option<String>,
    goal: Vec<Point>,
    constraints: Vec<Point>,
    decisions: Vec<Point>,
    work_done: Vec<Point>,
    files: Vec<Point>,
    tests: Vec<Point>,
    risks: Vec<Point>,
    next_actions: Vec<Point>,
    /// How many points did not fit.
    omitted: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Point {
    text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(default)]
    standing: Standing,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Standing {
    Verified,
    #[default]
    Candidate,
    Derived,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Section {
    Goal,
    Constraints,
    Decisions,
    WorkDone,
    Files,
    Tests,
    Risks,
    NextActions,
}

const SECTIONS: [(Section, &str); 8] = [
    (Section::Goal, "Goal"),
    (Section::Constraints, "Constraints"),
    (Section::Decisions, "Decisions"),
    (Section::WorkDone, "Work done"),
    (Section::Files, "Files"),
    (Section::Tests, "Tests"),
    (Section::Risks, "Risks"),
    (Section::NextActions, "Next actions"),
];

impl Capsule {
    /// Reads either form, which a person may have edited.
    pub fn parse(text: &str) -> Result<Self> {
        let refuse = |why: String| Err(TaskError::NotACapsule(why));
        if text.len() > CAPSULE_BYTES {
            return refuse(format!("it is larger than {} KiB", CAPSULE_BYTES >> 10));
        }
        let text = text.trim_start_matches('\u{feff}').trim();
        let mut capsule = match text.starts_with('{').then(|| serde_json::from_str::<Self>(text)) {
            None => markdown::parse(text),
            Some(Ok(capsule)) if capsule.terret_handoff <= FORMAT => capsule,
            Some(Ok(_)) => return refuse("a newer terret wrote it".into()),
            Some(Err(error)) => return refuse(format!("its JSON does not fit at line {}", error.line())),
        };
        for name in [&mut capsule.project, &mut capsule.branch].into_iter().flatten() {
            *name = masked_line(name);
        }
        for (section, _) in SECTIONS {
            let points = capsule.points_mut(section);
            for point in points.iter_mut() {
                point.text = masked_line(&point.text);
                point.reason = point.reason.as_deref().map(masked_line);
                // Anyone can write that word into a file.
                if point.standing == Standing::Verified {
                    point.standing = Standing::Candidate;
                }
            }
            points.retain(|point| !point.text.is_empty());
        }
        if capsule.drafts().is_empty() {
            return refuse("it has no goal, constraint, decision or next action".into());
        }
        Ok(capsule)
    }

    /// The session that it was made from.
    pub(crate) fn origin(&self) -> Option<Member> {
        let harness = self.harness.clone().filter(|id| terret_core::is_valid_id(id))?;
        Some(Member { session_ref: self.session_ref.clone().filter(|name| is_ref(name))?, harness })
    }

    pub(crate) fn other_sessions(&self) -> Vec<String> {
        self.other_sessions.iter().filter(|name| is_ref(name)).take(SESSION_LIMIT).cloned().collect()
    }

    /// What of it belongs in a ledger. What was done is history's to keep.
    pub(crate) fn drafts(&self) -> Vec<Draft> {
        let draft = |section, point: &Point| {
            let kind = match section {
                Section::Goal => Kind::Objective,
                Section::Constraints => Kind::Constraint,
                Section::Decisions => Kind::Decision,
                Section::NextActions => Kind::NextAction,
                Section::Files if point.standing != Standing::Derived => Kind::File,
                Section::Risks if point.standing != Standing::Derived => Kind::Question,
                _ => return None,
            };
            let reason = point.reason.as_ref().map(|reason| shorten(reason, REASON_LIMIT));
            Some(Draft { reason, ..Draft::new(kind, shorten(&point.text, TEXT_LIMIT)) })
        };
        let of = |(section, _)| self.points(section).iter().filter_map(move |point| draft(section, point));
        SECTIONS.into_iter().flat_map(of).collect()
    }

    fn points(&self, section: Section) -> &[Point] {
        let Self { goal, constraints, decisions, work_done, files, tests, risks, next_actions, .. } = self;
        [goal, constraints, decisions, work_done, files, tests, risks, next_actions][section as usize]
    }

    fn points_mut(&mut self, section: Section) -> &mut Vec<Point> {
        match section {
            Section::Goal => &mut self.goal,
            Section::Constraints => &mut self.constraints,
            Section::Decisions => &mut self.decisions,
            Section::WorkDone => &mut self.work_done,
            Section::Files => &mut self.files,
            Section::Tests => &mut self.tests,
            Section::Risks => &mut self.risks,
            Section::NextActions => &mut self.next_actions,
        }
    }
}

fn is_ref(name: &str) -> bool {
    name.len() == 16 && name.bytes().all(|byte| byte.is_ascii_hexdigit())
}

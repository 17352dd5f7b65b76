//! Chooses what goes into a capsule.

use std::collections::BTreeSet;

use terret_history::Place;
use terret_text::tokens;

use super::{Capsule, FORMAT, Point, Section, Standing, clues};
use crate::derived::{Past, outcome, request};
use crate::line::{gist, one_line};
use crate::{Item, Kind, Ledger, Result, Task, TaskError, Tasks};

/// The most tokens of a capsule's Markdown.
const BUDGET: usize = 3_000;

/// What its frame and headings take, and what each point takes besides its text.
const FRAME_TOKENS: usize = 300;
const POINT_TOKENS: usize = 10;

const RECENT_TURNS: u32 = 200;

impl Tasks<'_> {
    /// A task's capsule. With a broken ledger it is made from history alone, and says so.
    pub fn capsule(&self, task: &Task) -> Result<Capsule> {
        let (ledger, damage) = match self.ledger(task) {
            Err(broken @ TaskError::Broken { .. }) => (Ledger::default(), Some(broken.to_string())),
            Ok(ledger) if ledger.is_off() => (Ledger::default(), None),
            ledger => (ledger?, None),
        };
        let (past, active) = (self.past(task, RECENT_TURNS)?, ledger.active());
        let session = task.current.as_ref().and_then(|session| self.known_session(&session.session_ref));
        let branch = past.0.last().and_then(|turn| turn.details.branch.clone());
        let quoted = active.iter().flat_map(|item| item.source.session_refs());
        let mut others: BTreeSet<_> =
            task.sessions.iter().map(|session| &session.session_ref).chain(quoted).collect();
        others.retain(|other| task.current.as_ref().is_none_or(|current| current.session_ref != **other));
        let mut capsule = Capsule {
            other_sessions: others.into_iter().cloned().collect(),
            terret_handoff: FORMAT,
            task: Some(task.id.clone()),
            harness: task.current.as_ref().map(|session| session.harness.clone()),
            session_ref: task.current.as_ref().map(|session| session.session_ref.clone()),
            project: Some(gist(&Place::of(&task.folder, self.host).label(), 60)),
            branch: branch.or(session.and_then(|session| session.branch)).map(|branch| gist(&branch, 60)),
            ..Capsule::default()
        };

        let (verified, candidates): (Vec<&Item>, Vec<&Item>) = active.iter().partition(|item| item.verified);
        let has_goal = active.iter().any(|item| item.kind == Kind::Objective);
        let goal = past.requests().next().filter(|_| !has_goal).map(|text| gist(text, 500));
        // The most needed first: what comes late is what does not fit.
        let wanted = (verified.into_iter().map(point))
            .chain(derived(Section::Risks, damage.into_iter().chain(clashes(&ledger))))
            .chain(derived(Section::Goal, goal))
            .chain(derived(Section::NextActions, unfinished(&past)))
            .chain(candidates.into_iter().map(point))
            .chain(from_history(&past, task));
        let mut room = BUDGET - FRAME_TOKENS - tokens(&capsule.other_sessions().join(" "));
        for (section, point) in wanted {
            let cost = tokens(&point.text) + point.reason.as_deref().map_or(0, tokens) + POINT_TOKENS;
            let is_repeat = capsule.points(section).iter().any(|known| known.text == point.text);
            match room.checked_sub(cost) {
                _ if is_repeat => {}
                Some(left) => {
                    room = left;
                    capsule.points_mut(section).push(point);
                }
                None => capsule.omitted += 1,
            }
        }
        capsule.work_done.reverse();
        Ok(capsule)
    }
}

fn point(item: &Item) -> (Section, Point) {
    let section = match item.kind {
        Kind::Objective => Section::Goal,
        Kind::Constraint | Kind::Correction => Section::Constraints,
        Kind::Decision => Section::Decisions,
        Kind::File => Section::Files,
        Kind::Question => Section::Risks,
        Kind::NextAction => Section::NextActions,
    };
    let standing = if item.verified { Standing::Verified } else { Standing::Candidate };
    (section, Point { text: item.text.clone(), reason: item.reason.clone(), standing })
}

fn derived(section: Section, texts: impl IntoIterator<Item = String>) -> Vec<(Section, Point)> {
    texts
        .into_iter()
        .map(|text| (section, Point { text, reason: None, standing: Standing::Derived }))
        .collect()
}

fn clashes(ledger: &Ledger) -> Vec<String> {
    let mut clashes = Vec::new();
    for item in ledger.active() {
        for rival in ledger.rivals(item).into_iter().filter(|rival| rival.number > item.number) {
            let advice =
                if ledger.needs_the_user(item) { ", so ask the user one question first" } else { "" };
            clashes.push(format!(
                "These clash{advice}: {} | {}",
                gist(&item.text, 120),
                gist(&rival.text, 120)
            ));
        }
    }
    clashes
}

/// The last request, if its turn was cut off, as it is when the quota runs out.
fn unfinished(past: &Past) -> Option<String> {
    let last = past.0.iter().rev().find(|turn| request(turn).is_some() || turn.head.complete)?;
    let text = request(last).filter(|_| !last.head.complete)?;
    Some(format!("Finish this request: {}", gist(text, 470)))
}

/// Takes from each section in turn, so that none crowds out the rest.
fn from_history(past: &Past, task: &Task) -> Vec<(Section, Point)> {
    let reported = past.0.iter().rev().filter(|turn| !turn.assistant.trim().is_empty());
    let work = reported.enumerate().map(|(age, turn)| {
        let report = gist(&turn.assistant, if age == 0 { 900 } else { 300 });
        let asked = request(turn).map_or_else(String::new, |text| format!("Asked: {} | ", gist(text, 200)));
        format!("{asked}Reported: {report}")
    });
    let answers = past.0.iter().rev().flat_map(|turn| &turn.details.answers);
    let decisions = answers.map(|pair| {
        format!("Asked: {} | The user answered: {}", gist(&pair.question, 200), gist(&pair.answer, 200))
    });
    let files = past.files(&task.folder).into_iter();
    let (tests, others): (Vec<_>, Vec<_>) =
        past.commands().into_iter().partition(|run| clues::is_check(&run.command));
    let failed = tests.iter().chain(others.first()).filter(|run| run.has_failed());

    let mut sections = [
        derived(Section::WorkDone, work.take(12)),
        derived(Section::Constraints, past.requests().rev().flat_map(clues::rules).map(one_line).take(10)),
        derived(
            Section::Risks,
            failed.take(3).map(|run| format!("Still failing: `{}`", gist(&run.command, 160))),
        ),
        derived(Section::Tests, tests.iter().take(6).map(|run| outcome(run))),
        derived(Section::Decisions, decisions.take(8)),
        derived(
            Section::Files,
            files.take(25).map(|(path, changed)| path + if changed { " (changed)" } else { " (read)" }),
        ),
    ]
    .map(Vec::into_iter);
    let round = || {
        Some(sections.iter_mut().filter_map(Iterator::next).collect::<Vec<_>>())
            .filter(|round| !round.is_empty())
    };
    std::iter::from_fn(round).flatten().collect()
}

//! Makes turns of what a mapping found in each record.

use std::collections::HashMap;

use jiff::Timestamp;
use terret_core::{Command, Lineage, SessionInfo, Turn, digest};

pub(super) struct Step {
    pub(super) id: Option<String>,
    pub(super) parent: Option<String>,
    pub(super) at: Option<Timestamp>,
    pub(super) role: Role,
}

pub(super) enum Role {
    User {
        text: String,
        steers: bool,
        is_copy: bool,
    },
    /// Without a report, it is still at work.
    Assistant {
        report: Option<String>,
        model: Option<String>,
        commands: Vec<String>,
        read: Vec<String>,
        changed: Vec<String>,
    },
    Automation,
    Other,
}

/// The records that lead to the last one. The others were taken back.
pub(super) fn live_branch(mut steps: Vec<Step>) -> Vec<Step> {
    steps.retain(|step| step.id.is_some());
    let positions: HashMap<_, _> = steps.iter().enumerate().map(|(at, step)| (&step.id, at)).collect();
    let parent = |&at: &usize| {
        steps[at].parent.as_ref()?;
        // A parent that is missing was a damaged line, and the record before stands in for it.
        positions.get(&steps[at].parent).copied().filter(|&parent| parent < at).or(at.checked_sub(1))
    };
    let mut is_live = vec![false; steps.len()];
    std::iter::successors(steps.len().checked_sub(1), parent).for_each(|at| is_live[at] = true);
    steps.into_iter().zip(is_live).filter_map(|(step, is_live)| is_live.then_some(step)).collect()
}

pub(super) fn assemble(session: &SessionInfo, steps: Vec<Step>) -> Vec<Turn> {
    let (mut turns, mut keys, mut is_open) = (Vec::<Turn>::new(), Keys::default(), false);
    for Step { id, at, role, .. } in steps {
        match (role, turns.last_mut().filter(|_| is_open)) {
            (Role::User { text, steers: true, .. }, Some(turn)) => turn.steer(&text),
            (Role::User { text, is_copy, .. }, _) if !text.is_empty() => {
                let mut turn = Turn::new(keys.next(&session.native_id, id, at, &text), text);
                (turn.at, turn.lineage) = (at, if is_copy { Lineage::Copied } else { Lineage::Own });
                turns.push(turn);
                is_open = true;
            }
            (Role::Assistant { report, model, commands, read, changed }, Some(turn)) => {
                match report {
                    Some(report) if report.is_empty() => {}
                    Some(report) => (turn.assistant, turn.complete, turn.reported_at) = (report, true, at),
                    None => turn.complete = false,
                }
                turn.model = model.or(turn.model.take());
                for (paths, is_changed) in [(read, false), (changed, true)] {
                    paths.iter().for_each(|path| turn.touch_in(session.cwd.as_deref(), path, is_changed));
                }
                commands.into_iter().for_each(|command| turn.run(Command::new(command, None)));
            }
            (Role::Automation, _) => is_open = false,
            _ => {}
        }
    }
    turns
}

#[derive(Default)]
struct Keys {
    previous_request: String,
    uses: HashMap<String, u32>,
}

impl Keys {
    /// An id with its time is unique, and the same in a fork's copy. Otherwise a request is known by its
    /// words and those before it, which holds when older turns are dropped.
    fn next(&mut self, session: &str, id: Option<String>, at: Option<Timestamp>, request: &str) -> String {
        let previous = std::mem::replace(&mut self.previous_request, request.to_owned());
        let key = match (id, at) {
            (Some(id), Some(at)) => digest([id, at.to_string()]),
            (Some(id), None) => digest([session, &id]),
            (None, _) => digest([session, &previous, request]),
        };
        let uses = self.uses.entry(key.clone()).or_default();
        *uses += 1;
        format!("{key}:{uses}")
    }
}

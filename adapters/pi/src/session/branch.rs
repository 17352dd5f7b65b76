//! Finds the branch that stands: the path from a file's last entry to its root.

use std::collections::HashMap;
use std::io;
use std::path::Path;

use terret_core::Reading;
use terret_core::jsonl::Lines;

use super::entry::{Entry, Kind};

pub(super) struct Branch {
    /// The part of the file that was looked at.
    pub(super) start: u64,
    pub(super) end: u64,
    /// Some entry there does not follow the one before it.
    pub(super) has_forks: bool,
    /// The entries that matter, by offset.
    pub(super) steps: HashMap<u64, Step>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Step {
    /// The assistant last went on from this message on a branch that the user has left.
    pub(super) has_abandoned_reply: bool,
    /// A line that could not be read stands between this message and the one before.
    pub(super) follows_damage: bool,
}

struct Node {
    offset: u64,
    kind: Kind,
    /// The nearest message among its ancestors.
    parent: Option<usize>,
    step: Step,
}

impl Branch {
    pub(super) fn find(path: &Path, start: u64, reading: &mut Reading) -> io::Result<Self> {
        let mut branch = Self { start, end: start, has_forks: false, steps: HashMap::new() };
        let mut messages: Vec<Node> = Vec::new();
        // For each entry, the nearest message that is the entry itself or one of its ancestors.
        let mut nearest: HashMap<Box<str>, Option<usize>> = HashMap::new();
        let (mut leaf, mut follows_damage) = (None, false);
        (reading.bad_records, reading.unknown_records) = (0, 0);

        let mut lines = Lines::open(path, start)?;
        while let Some(line) = lines.next_line()? {
            let Ok(entry) = serde_json::from_str::<Entry>(&line.text) else {
                reading.bad_records += 1;
                follows_damage = true;
                continue;
            };
            let kind = entry.kind();
            reading.unknown_records += u64::from(kind == Kind::Unknown);
            if let Some(id) = entry.id.filter(|_| entry.r#type != "session") {
                // An unknown parent lies before `start`, or was on a damaged line.
                let parent = entry.parent_id.map_or(Some(None), |parent| nearest.get(parent).copied());
                branch.has_forks |= line.offset > start && parent != Some(leaf);
                leaf = parent.unwrap_or(leaf);
                nearest.insert(id.into(), if is_message(kind) { Some(messages.len()) } else { leaf });
            }
            if is_message(kind) {
                let step = Step { follows_damage: std::mem::take(&mut follows_damage), ..Step::default() };
                messages.push(Node { offset: line.offset, kind, parent: leaf, step });
                leaf = Some(messages.len() - 1);
            } else if kind == Kind::Title {
                // A name holds for the session, whichever branch it was given on.
                branch.steps.insert(line.offset, Step::default());
            }
        }
        branch.end = lines.offset();
        reading.bytes_read += branch.end - start;
        branch.follow(&messages, leaf);
        Ok(branch)
    }

    fn follow(&mut self, messages: &[Node], leaf: Option<usize>) {
        let mut last_reply = vec![None; messages.len()];
        for (index, node) in messages.iter().enumerate().filter(|(_, node)| node.kind != Kind::User) {
            if let Some(parent) = node.parent {
                last_reply[parent] = Some(index);
            }
        }
        let mut child: Option<usize> = None;
        for index in std::iter::successors(leaf, |&index| messages[index].parent) {
            let goes_on = child.is_some_and(|child| messages[child].kind != Kind::User);
            let has_abandoned_reply = !goes_on && last_reply[index].is_some();
            self.steps.insert(messages[index].offset, Step { has_abandoned_reply, ..messages[index].step });
            child = Some(index);
        }
    }
}

fn is_message(kind: Kind) -> bool {
    matches!(kind, Kind::User | Kind::Assistant | Kind::ToolResult)
}

//! Works out which turns a `$rewindTo` takes back.

/// The user's messages that still stand, in order. Any of them can be rewound to.
#[derive(Default)]
pub(super) struct Marks(Vec<Mark>);

pub(super) struct Mark {
    pub(super) id: String,
    /// The same for a message and its copies.
    pub(super) likeness: String,
    pub(super) role: Role,
}

#[derive(PartialEq)]
pub(super) enum Role {
    /// It opened the turn with this key.
    Prompt(String),
    /// Compression wrote it, as a copy of an earlier message.
    Copy,
    Other,
}

impl Marks {
    pub(super) fn push(&mut self, mark: Mark) {
        self.0.push(mark);
    }

    /// Drops this message and all later ones, and returns the keys of their turns.
    pub(super) fn rewind_to(&mut self, id: &str) -> Vec<String> {
        let Some(target) = self.0.iter().rposition(|mark| mark.id == id) else { return Vec::new() };
        let first = self.original_of(target).unwrap_or(target);
        let keys = self.0.drain(first..).filter_map(|mark| match mark.role {
            Role::Prompt(key) => Some(key),
            Role::Copy | Role::Other => None,
        });
        keys.collect()
    }

    /// Whether this message is here, and is no copy of one that may not be.
    pub(super) fn has_original(&self, id: &str) -> bool {
        self.0.iter().any(|mark| mark.id == id && mark.role != Role::Copy)
    }

    /// Copies are of the last messages, so among equal ones they pair up from the end.
    fn original_of(&self, index: usize) -> Option<usize> {
        let target = &self.0[index];
        if target.role != Role::Copy {
            return Some(index);
        }
        let is_alike = |mark: &Mark| mark.likeness == target.likeness;
        let later_copies = self.0[index + 1..].iter().take_while(|mark| mark.role == Role::Copy);
        let mut originals =
            (0..index).rev().filter(|&at| self.0[at].role != Role::Copy && is_alike(&self.0[at]));
        originals.nth(later_copies.filter(|mark| is_alike(mark)).count())
    }
}

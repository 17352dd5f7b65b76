//! What happens in a turn, in no harness's format.

pub(crate) struct Turn {
    pub(crate) request: String,
    pub(crate) steps: Vec<Step>,
    /// `None` when the user interrupted the turn.
    pub(crate) report: Option<String>,
}

/// A tool call, and what the model wrote on the way to it.
pub(crate) struct Step {
    /// Stands in for a signed or encrypted blob.
    pub(crate) reasoning: Option<String>,
    pub(crate) commentary: Option<String>,
    pub(crate) action: Action,
}

impl From<Action> for Step {
    fn from(action: Action) -> Self {
        Self { reasoning: None, commentary: None, action }
    }
}

pub(crate) enum Action {
    Shell(Shell),
    Read(Read),
    Edit(Edit),
}

pub(crate) struct Shell {
    pub(crate) command: String,
    pub(crate) output: String,
    pub(crate) exit_code: u8,
}

pub(crate) struct Read {
    /// From the project's folder.
    pub(crate) path: String,
    pub(crate) first_line: usize,
    pub(crate) content: String,
}

pub(crate) struct Edit {
    /// From the project's folder.
    pub(crate) path: String,
    pub(crate) first_line: usize,
    pub(crate) old: String,
    pub(crate) new: String,
    /// The whole file before the edit.
    pub(crate) original: String,
}

impl Edit {
    pub(super) fn diff(&self) -> Vec<String> {
        let removed = self.old.lines().map(|line| format!("-{line}"));
        removed.chain(self.new.lines().map(|line| format!("+{line}"))).collect()
    }
}

use terret_history::LookupError;

/// A result with a [`TaskError`].
pub type Result<T, E = TaskError> = std::result::Result<T, E>;

/// Why a task was not found, read or changed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum TaskError {
    #[error("the ledger of task {task} is broken at entry {entry}, so it is neither restored nor changed")]
    Broken { task: String, entry: usize },
    #[error("this session is forgotten or its folder is excluded, so nothing of it is stored")]
    OffTheRecord,
    #[error("this project has no session to take the task from")]
    NoSession,
    #[error("that task belongs to another project")]
    OtherProject,
    #[error("the task has no active item {0}")]
    NoItem(u32),
    #[error("item {0} is protected, and only the user can change it")]
    Protected(u32),
    #[error("this project has no such record that could be approved")]
    NoRecord,
    #[error("the text is empty")]
    Empty,
    #[error("the {what} is longer than {limit} characters")]
    TooLong { what: &'static str, limit: usize },
    #[error("name between 1 and {0} items")]
    ItemCount(usize),
    #[error("a task holds at most {limit} {what}")]
    Full { what: &'static str, limit: usize },
    #[error("that is not a handoff: {0}")]
    NotACapsule(String),
    #[error(transparent)]
    Session(#[from] LookupError),
    #[error(transparent)]
    Hub(#[from] terret_hub::HubError),
    #[error(transparent)]
    Store(#[from] terret_base::Error),
}

impl From<rusqlite::Error> for TaskError {
    fn from(error: rusqlite::Error) -> Self {
        Self::Store(error.into())
    }
}

impl From<std::io::Error> for TaskError {
    fn from(error: std::io::Error) -> Self {
        Self::Store(error.into())
    }
}

impl From<serde_json::Error> for TaskError {
    fn from(error: serde_json::Error) -> Self {
        Self::Store(error.into())
    }
}

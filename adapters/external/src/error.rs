use terret_core::RunError;

/// Why an adapter's program gave no answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum AdapterError {
    #[error("the adapter's program has changed since it was trusted")]
    ProgramChanged,
    #[error("the adapter's program `{}` is gone", .0.display())]
    ProgramGone(std::path::PathBuf),
    #[error("the adapter declares something else than when it was trusted")]
    DeclarationChanged,
    #[error("the adapter's declaration cannot be used: {0}")]
    Declaration(String),
    #[error("the adapter hung or flooded a short while ago, and is rested for ten minutes")]
    Resting,
    #[error("the adapter ended before it had answered")]
    Ended,
    #[error("the adapter printed more than it may")]
    Flood,
    /// It quotes nothing: the line may hold session text.
    #[error("line {0} of the adapter's answer does not follow the protocol: {1}")]
    BadLine(usize, String),
    #[error("the adapter says: {0}")]
    Said(String),
    #[error("the adapter failed: {0}")]
    Run(#[from] RunError),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl AdapterError {
    /// Of serde's messages, only that for a missing field is free of the line's values.
    pub(crate) fn bad_line(number: usize, cause: &serde_json::Error) -> Self {
        let message = cause.to_string();
        let why = match message.strip_prefix("missing field `").and_then(|rest| rest.split_once('`')) {
            Some((field, _)) => format!("it lacks `{field}`"),
            None if cause.is_data() => "a value has the wrong type or form".to_owned(),
            None => "it is not one JSON value on one line".to_owned(),
        };
        Self::BadLine(number, why)
    }

    /// Whether `harness trust` is the remedy.
    pub(crate) fn needs_trust(&self) -> bool {
        matches!(self, Self::ProgramChanged | Self::ProgramGone(_) | Self::DeclarationChanged | Self::Resting)
    }
}

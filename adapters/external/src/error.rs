use terret_core::RunError;

/// Why an adapter's program gave no answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum AdapterError {
    #[error("the adapter's program has changed since it was trusted")]
    ProgramChanged,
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
    #[error("line {0} of the adapter's answer does not follow the protocol")]
    BadLine(usize),
    #[error("the adapter says: {0}")]
    Said(String),
    #[error("the adapter failed: {0}")]
    Run(#[from] RunError),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl AdapterError {
    /// Whether `harness trust` is the remedy.
    pub fn needs_trust(&self) -> bool {
        matches!(self, Self::ProgramChanged | Self::DeclarationChanged | Self::Resting)
    }
}

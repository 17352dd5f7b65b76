use terret_history::LookupError;
use terret_hub::HubError;
use terret_model::Invalid;

/// A result with a [`CaptureError`].
pub type Result<T, E = CaptureError> = std::result::Result<T, E>;

/// Why capture refused or failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum CaptureError {
    #[error("session {0} is outside the grant")]
    SessionNotGranted(String),
    #[error("no grant covers this, so no model may be asked")]
    NoGrant,
    #[error("the model could not be asked: {}", .0.cause)]
    Stalled(Box<crate::Stall>),
    #[error("the call was cancelled by a pause or a revocation")]
    Cancelled,
    #[error("no folder of documents is granted")]
    DocumentsNotGranted,
    #[error("no folder of documents is set")]
    NoFolder,
    #[error("the folder of documents cannot be used: {0}")]
    Folder(String),
    #[error("the folder has no file `{0}`")]
    NoDocument(String),
    #[error("capture is paused")]
    Paused,
    #[error("capture is not paused")]
    NotPaused,
    #[error("turn {turn} cannot be captured: {reason}")]
    Turn { turn: u32, reason: &'static str },
    #[error("the range ends before it starts")]
    Backwards,
    #[error("{0}")]
    TooLarge(String),
    #[error("turns {from} to {to} already have another payload")]
    AlreadyCaptured { from: u32, to: u32 },
    #[error("turns {from} to {to} are one range, and force takes a range whole")]
    PartialOverlap { from: u32, to: u32 },
    #[error("the payload for turns {from} to {to} is on its way to the hub")]
    OnItsWay { from: u32, to: u32 },
    #[error("another recovery is not finished")]
    RecoveryUnfinished,
    #[error("the payload is not valid: {0}")]
    Invalid(#[from] Invalid),
    #[error("the hub's receipt is for another payload")]
    WrongReceipt,
    #[error("no payload `{0}` is waiting for approval")]
    NotQueued(String),
    #[error("session {0} has no held range")]
    NotHeld(String),
    #[error("{0} cannot prepare sessions")]
    NoPreparer(String),
    #[error(transparent)]
    Session(#[from] LookupError),
    #[error(transparent)]
    Hub(#[from] HubError),
    #[error(transparent)]
    Store(#[from] terret_base::Error),
}

impl CaptureError {
    /// Whether the gate said no, which is no fault.
    pub(crate) fn is_refusal(&self) -> bool {
        matches!(
            self,
            Self::SessionNotGranted(_) | Self::DocumentsNotGranted | Self::Paused | Self::Turn { .. }
        )
    }
}

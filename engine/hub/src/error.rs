use terret_model::hub::Refusal;
use terret_model::{Invalid, Receipt, Status};

/// Why a hub refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum HubError {
    #[error(transparent)]
    Invalid(#[from] Invalid),
    #[error("the hub already holds another payload for these turns (receipt {})", earlier.receipt_id)]
    Conflict { earlier: Receipt },
    #[error("the payload covers only a part of a range that the hub accepted")]
    PartialOverlap,
    #[error("there is no such record")]
    NoRecord,
    #[error("the record that it is to supersede or dispute is not another one of this project")]
    NoPeer,
    #[error("the record is {0}, and so is not recalled")]
    NotRecalled(Status),
    #[error("the record has changed since that version was read")]
    Outdated,
    #[error("that request was carried out before, and the user has since erased its record")]
    Erased,
    #[error("only the user can do that to a record")]
    NotTheUser,
    #[error("the record is {0}'s, and only they can change it")]
    Teammates(String),
    /// A served hub's word, for what has no variant here.
    #[error("{}", .0.message)]
    Refused(Box<Refusal>),
    /// It may or may not have arrived, and asking again later is safe.
    #[error("{0}")]
    Away(String),
    #[error("the change to another hub or key was interrupted")]
    Changing,
    #[error(transparent)]
    Store(#[from] terret_base::Error),
}

impl HubError {
    /// A refusal with this code.
    pub fn refused(code: &str, message: impl Into<String>) -> Self {
        Self::Refused(Box::new(Refusal { code: code.into(), message: message.into(), ..Refusal::default() }))
    }

    /// Whether the same request may yet succeed.
    pub fn may_pass(&self) -> bool {
        matches!(self, Self::Away(_) | Self::Changing | Self::Store(_))
    }

    /// As a served hub says it.
    pub fn into_refusal(self) -> Refusal {
        let mut refusal = Refusal { message: self.to_string(), ..Refusal::default() };
        let code = match self {
            Self::Refused(refusal) => return *refusal,
            Self::Invalid(problems) => {
                refusal.problems = Some(problems);
                "invalid"
            }
            Self::Conflict { earlier } => {
                refusal.receipt = Some(earlier);
                "conflict"
            }
            Self::PartialOverlap => "partial_overlap",
            Self::NoRecord => "no_record",
            Self::NoPeer => "no_peer",
            Self::NotRecalled(_) => "not_recalled",
            Self::Outdated => "outdated",
            Self::Erased => "erased",
            Self::NotTheUser | Self::Teammates(_) => "forbidden",
            Self::Away(_) | Self::Changing | Self::Store(_) => {
                // The cause is for the operator's log.
                refusal.message = "the hub's database is not available".into();
                "unavailable"
            }
        };
        Refusal { code: code.into(), ..refusal }
    }
}

impl From<Refusal> for HubError {
    fn from(refusal: Refusal) -> Self {
        match (refusal.code.as_str(), &refusal.receipt, &refusal.problems) {
            ("conflict", Some(earlier), _) => Self::Conflict { earlier: earlier.clone() },
            ("invalid", _, Some(problems)) => Self::Invalid(problems.clone()),
            ("partial_overlap", ..) => Self::PartialOverlap,
            ("no_record", ..) => Self::NoRecord,
            ("outdated", ..) => Self::Outdated,
            ("erased", ..) => Self::Erased,
            _ => Self::Refused(refusal.into()),
        }
    }
}

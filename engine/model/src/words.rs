//! The closed vocabularies of payloads and records.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// An enum whose variants are stored, typed and shown as the same words.
macro_rules! vocabulary {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $word:literal),+ $(,)? }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
        #[non_exhaustive]
        #[expect(missing_docs, reason = "the words say it")]
        pub enum $name {
            $(#[serde(rename = $word)] $variant),+
        }

        impl $name {
            /// Every value.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// Its word.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word),+
                }
            }
        }

        impl From<$name> for &'static str {
            fn from(value: $name) -> Self {
                value.as_str()
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }
    };
}

vocabulary! {
    /// Who said a message.
    Role { User = "user", Assistant = "assistant" }
}

vocabulary! {
    /// What sort of statement a record is.
    Kind {
        Decision = "decision",
        Constraint = "constraint",
        Convention = "convention",
        Fact = "fact",
        Failure = "failure",
        Outcome = "outcome",
        Activity = "activity",
        Preference = "preference",
    }
}

impl Kind {
    /// Whether an agent must back a statement of this kind with a source.
    pub fn needs_source(self) -> bool {
        matches!(self, Self::Decision | Self::Constraint | Self::Convention | Self::Fact)
    }
}

vocabulary! {
    /// How a record came to be.
    Origin { Session = "session", Agent = "agent", User = "user", Document = "document", Import = "import" }
}

vocabulary! {
    /// Whose word or deed it is; `other` is someone quoted or pasted in.
    Attribution { User = "user", Assistant = "assistant", Other = "other", Unknown = "unknown" }
}

vocabulary! {
    /// How it is known; `reported` means that the assistant says so, `verified` that the user confirmed it.
    Confidence { Stated = "stated", Reported = "reported", Inferred = "inferred", Verified = "verified" }
}

vocabulary! {
    /// The sort of work.
    Area {
        SystemDesign = "system_design",
        DetailedDesign = "detailed_design",
        Implementation = "implementation",
        DebuggingTesting = "debugging_testing",
        ProductionSupport = "production_support",
        ResearchAnalysis = "research_analysis",
        ProductPlanning = "product_planning",
        WritingCommunication = "writing_communication",
        MarketingGrowth = "marketing_growth",
        Learning = "learning",
        Other = "other",
    }
}

vocabulary! {
    /// Where a record stands in review.
    Status {
        Candidate = "candidate",
        Contextual = "contextual",
        Approved = "approved",
        Stale = "stale",
        Disputed = "disputed",
        Superseded = "superseded",
        Invalid = "invalid",
        Suppressed = "suppressed",
    }
}

impl Status {
    /// Whether a record with this status is recalled on its own.
    pub fn is_recalled(self) -> bool {
        matches!(self, Self::Contextual | Self::Approved | Self::Stale | Self::Disputed)
    }
}

vocabulary! {
    /// What was done to a record.
    Deed {
        Approve = "approve",
        Refresh = "refresh",
        Edit = "edit",
        Dispute = "dispute",
        Supersede = "supersede",
        Unlink = "unlink",
        Invalidate = "invalidate",
        Suppress = "suppress",
        Pin = "pin",
        Unpin = "unpin",
        Sweep = "sweep",
        Import = "import",
    }
}

vocabulary! {
    /// How far a piece of work has come.
    Stage {
        Exploring = "exploring",
        Deciding = "deciding",
        Building = "building",
        Verifying = "verifying",
        Done = "done",
        Dropped = "dropped",
    }
}

vocabulary! {
    /// What a private name stands for.
    NameKind { Person = "person", Customer = "customer", System = "system", Other = "other" }
}

vocabulary! {
    /// Always `synthesized`: no quotation is sent.
    ExcerptMode { Synthesized = "synthesized" }
}

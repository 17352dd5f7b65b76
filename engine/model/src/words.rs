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

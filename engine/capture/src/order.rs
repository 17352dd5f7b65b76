//! What a run is asked to do, and how far it may go.

use std::time::Instant;

use jiff::Timestamp;

use crate::List;

/// Which of the granted turns. A selection only ever narrows the grant.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Selection {
    /// All of them.
    #[default]
    Everything,
    /// Those from this time on.
    Since(Timestamp),
    /// Those of so many sessions, the latest, whether or not anything is left to do in them.
    Newest(usize),
    /// Those of these sessions, by `sessionRef`. Only this and a recovery take imported turns.
    Sessions(Vec<String>),
    /// Those on a fixed list.
    Listed(List),
}

/// Who waits for a run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Pace {
    /// The user does. It goes on until the work or the budget ends.
    #[default]
    Attended,
    /// The user does, for one range, which is not sent.
    OneUnsent,
    /// Nobody does. It takes a few ranges, so that other commands get their turn.
    Worker,
    /// The same, and it ends within minutes.
    Timer {
        /// When the process began.
        started: Instant,
        /// How often the timer fires.
        minutes: u32,
    },
}

impl Pace {
    pub(crate) fn is_attended(self) -> bool {
        matches!(self, Self::Attended | Self::OneUnsent)
    }

    /// The most ranges that are put to a model.
    pub(crate) fn ranges(self) -> usize {
        match self {
            Self::Attended => usize::MAX,
            Self::OneUnsent => 1,
            Self::Worker | Self::Timer { .. } => 4,
        }
    }
}

/// What a run is asked to do.
#[derive(Debug, Clone, Default)]
pub struct Order {
    /// Which turns.
    pub selection: Selection,
    /// Whose, by id. Empty stands for every granted harness. Documents are prepared only by the
    /// timer, and when [`DOCUMENTS`](crate::DOCUMENTS) is named here.
    pub harnesses: Vec<String>,
    /// They are prepared again, whatever the checkpoints and holds say.
    pub force: bool,
    /// Who waits.
    pub pace: Pace,
}

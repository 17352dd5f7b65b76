//! The flags that choose among the granted sessions.

use clap::{ArgGroup, value_parser};
use jiff::Timestamp;
use terret_capture::{Capture, Order, Selection};
use terret_history::History;

use crate::app::App;
use crate::error::Result;

#[derive(clap::Args, Default)]
pub(crate) struct Harnesses {
    /// Only for these harnesses
    #[arg(long = "harness", value_name = "HARNESS", num_args = 1.., value_delimiter = ',')]
    harnesses: Vec<String>,
}

impl Harnesses {
    /// Empty stands for all.
    pub(super) fn ids<'a>(&self, app: &'a App) -> Result<Vec<&'a str>> {
        self.harnesses.iter().map(|name| Ok(app.harness(name)?.id())).collect()
    }
}

#[derive(clap::Args, Default)]
#[command(group = ArgGroup::new("selection").args(["hours", "days", "count", "sessions"]))]
pub(crate) struct SelectionArgs {
    /// Only the turns of the last N hours
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    hours: Option<u32>,

    /// Only the turns of the last N days
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    days: Option<u32>,

    /// Only the N newest sessions; one that is synced is skipped, and not made up for
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    count: Option<u32>,

    /// Only these sessions, imported ones too; needs --all
    #[arg(long = "session", value_name = "SESSION", num_args = 1.., requires = "all")]
    sessions: Vec<String>,

    /// With --session: all of their granted turns
    #[arg(long, requires = "sessions", conflicts_with_all = ["hours", "days", "count"])]
    all: bool,

    #[command(flatten)]
    harnesses: Harnesses,

    /// Prepare the selection again, and replace its records
    #[arg(long, requires = "selection")]
    force: bool,
}

impl SelectionArgs {
    /// A session that is named must be inside the grant.
    pub(crate) fn order(&self, app: &App, history: &History, capture: &Capture) -> Result<Order> {
        let granted_ref = |name: &String| {
            let session = history.find_session(name)?;
            Ok(capture.grant_for(&session).map(|_| session.session_ref)?)
        };
        let selection =
            match (self.hours.map(i64::from).or(self.days.map(|days| i64::from(days) * 24)), self.count) {
                (Some(hours), _) => Selection::Since(hours_ago(app, hours)),
                (None, Some(count)) => Selection::Newest(count as usize),
                (None, None) if self.all => {
                    Selection::Sessions(self.sessions.iter().map(granted_ref).collect::<Result<_>>()?)
                }
                (None, None) => Selection::Everything,
            };
        let harnesses = self.harnesses.ids(app)?.into_iter().map(Into::into).collect();
        Ok(Order { selection, harnesses, force: self.force, ..Order::default() })
    }
}

/// No earlier than 1970.
pub(super) fn hours_ago(app: &App, hours: i64) -> Timestamp {
    app.host
        .now()
        .checked_sub(jiff::SignedDuration::from_hours(hours))
        .unwrap_or_default()
        .max(Timestamp::UNIX_EPOCH)
}

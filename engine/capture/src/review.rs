//! What a grant would do, and Start, which is the only way to make one.

use terret_base::Home;
use terret_base::database::Query as _;
use terret_core::{Launcher, Runner};

use crate::grant::to_json;
use crate::{Capture, Grant, Result, Stall, Terms, spending};

/// What would be captured under some terms. Only [`Capture::review`] makes one.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Review {
    /// What they mean for each harness.
    pub harnesses: Vec<HarnessReview>,
}

/// One harness's part of a review.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct HarnessReview {
    /// The grant that Start would make.
    pub grant: Grant,
    /// Why no account could be named, if none was.
    pub stall: Option<Stall>,
    /// The sessions that have turns to capture.
    pub sessions: usize,
    /// How many of those ran without a person at a prompt.
    pub headless_sessions: usize,
    /// The turns to capture.
    pub turns: usize,
    /// The ranges that they make: one call each, or two if an answer needs correcting.
    pub calls: usize,
    /// The turns that are left out for being older.
    pub earlier_turns: usize,
    /// The turns that are left out because the harness recorded no time for them.
    pub undated_turns: usize,
}

impl Capture<'_> {
    /// Counts what these terms take in, and asks each harness who would pay. Calls no model and grants nothing.
    pub async fn review(&self, homes: &[Home<'_>], terms: Terms) -> Result<Review> {
        let runner = Runner::new(self.host, self.base.path());
        let mut harnesses = Vec::new();
        for Home { harness, installation } in homes {
            let found = self
                .preparer(harness.id())?
                .account(Launcher::new(self.host, installation, &runner), None)
                .await;
            let grant = Grant {
                harness: harness.id().to_owned(),
                terms: terms.clone(),
                installation: installation.clone(),
                account: found.clone().ok(),
                granted_at: self.host.now(),
            };
            let backlogs = self.backlogs(std::slice::from_ref(&grant))?;
            let due = || backlogs.iter().filter(|backlog| !backlog.ranges.is_empty());
            harnesses.push(HarnessReview {
                sessions: due().count(),
                headless_sessions: due().filter(|backlog| backlog.session.headless).count(),
                turns: due().map(|backlog| backlog.due_turns()).sum(),
                calls: due().map(|backlog| backlog.ranges.len()).sum(),
                earlier_turns: backlogs.iter().map(|backlog| backlog.earlier_turns).sum(),
                undated_turns: backlogs.iter().map(|backlog| backlog.undated_turns).sum(),
                stall: found.err().map(Stall::from),
                grant,
            });
        }
        Ok(Review { harnesses })
    }

    /// Grants what was reviewed, in place of those harnesses' earlier grants.
    pub fn start(&self, review: &Review) -> Result<()> {
        self.atomically(|connection| {
            for HarnessReview { grant, stall, .. } in &review.harnesses {
                connection
                    .run("INSERT OR REPLACE INTO grants VALUES (?, ?)", [&grant.harness, &to_json(grant)?])?;
                spending::note_stall(connection, &grant.harness, stall.as_ref())?;
            }
            Ok(())
        })
    }
}

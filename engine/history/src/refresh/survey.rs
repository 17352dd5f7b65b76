//! Lists the projects in the harnesses' stores without storing anything, so that the user can choose first.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::PathBuf;

use terret_base::Home;
use terret_core::{Host, SessionInfo, Turn, TurnSink};

use crate::Place;

/// A project, with its number of sessions.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FoundProject {
    /// Its top folder.
    pub folder: PathBuf,
    /// How many sessions it has.
    pub sessions: usize,
}

/// The projects in these homes, the busiest first. Each transcript is read only as far as its folder.
pub fn survey(homes: &[Home], host: &Host) -> Vec<FoundProject> {
    let mut counts: BTreeMap<PathBuf, usize> = BTreeMap::new();
    for home in homes {
        let Some(source) = home.harness.sessions() else { continue };
        for transcript in source.discover(&home.installation).transcripts {
            let mut sink = FirstFolder(None);
            // A file that cannot be read is reported when it is indexed.
            let _ = source.read(&transcript, None, &mut sink);
            if let Some(SessionInfo { cwd: Some(cwd), origin, .. }) = sink.0 {
                *counts.entry(Place::of_session(&cwd, origin.as_deref(), host).root).or_default() += 1;
            }
        }
    }
    let mut found: Vec<_> =
        counts.into_iter().map(|(folder, sessions)| FoundProject { folder, sessions }).collect();
    found.sort_by_key(|project| std::cmp::Reverse(project.sessions));
    found
}

struct FirstFolder(Option<SessionInfo>);

impl TurnSink for FirstFolder {
    fn session(&mut self, info: SessionInfo) -> ControlFlow<()> {
        if info.cwd.as_deref().is_none_or(str::is_empty) {
            return ControlFlow::Continue(());
        }
        self.0 = Some(info);
        ControlFlow::Break(())
    }

    fn turn(&mut self, _: Turn) {}

    fn rewind(&mut self, _: &str) {}
}

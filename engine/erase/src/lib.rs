//! The one operation that erases a session, a document, a project or a record from every store. A new store joins it here.
//!
//! History goes last. Until then it still names what is doomed, so a run that was killed can be repeated.

mod erasures;

use std::path::PathBuf;

use terret_base::{Base, Setting};
use terret_capture::{Capture, Result};
use terret_core::{Host, Registry};
use terret_history::{History, Session};
use terret_hub::{Doomed, Hub};

pub use erasures::Erasures;

/// What to erase, and to keep out from then on.
#[derive(Debug, Clone)]
pub enum Target {
    /// One session.
    Session(Box<Session>),
    /// The sessions and projects in these folders.
    Folders(Vec<PathBuf>),
    /// A file of the folder of documents, as [`Capture::doomed_document`] names it.
    Document(Doomed),
}

/// How much an erasure takes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Toll {
    /// Sessions.
    pub sessions: usize,
    /// Their turns, rewound ones included.
    pub turns: usize,
    /// The records that came from them, or belong to the projects.
    pub records: usize,
}

/// Erases from one base.
pub struct Eraser<'a> {
    /// The base.
    pub base: &'a Base,
    /// The machine.
    pub host: &'a Host,
    /// The harnesses.
    pub registry: &'a Registry,
}

impl Eraser<'_> {
    /// What [`erase`](Self::erase) would take now.
    pub fn preview(&self, history: &History, target: &Target) -> Result<Toll> {
        self.toll(&doomed(history, target)?)
    }

    /// Erases the target. If a sync is running, calls `on_wait` and waits for it.
    pub fn erase(&self, history: &mut History, target: &Target, on_wait: impl FnOnce()) -> Result<Toll> {
        let capture = Capture::open(self.base, self.host, self.registry, history)?;
        capture.announce_erasure(&doomed(history, target)?.sessions)?;
        let exclusive = capture.exclusive(on_wait)?;
        let doomed = doomed(history, target)?;
        let toll = self.toll(&doomed)?;
        if let Target::Document(document) = target {
            Erasures { documents: document.sessions.iter().cloned().collect(), ..Erasures::default() }
                .keep_in(self.base)?;
            capture.forget_documents(&exclusive, document)?;
        }
        capture.erase(&exclusive, &doomed)?;
        drop(capture);
        Hub::embedded(self.base)?.erase(&doomed)?;
        terret_profile::prune_insights(self.base)?;
        terret_context::forget_given(self.base)?;
        match target {
            Target::Session(session) => {
                terret_continuity::erase(self.base, self.host, &doomed.sessions, |_| Ok(false))?;
                let keep = |history| Erasures { history, ..Erasures::default() }.keep_in(self.base);
                keep([session.session_ref.clone()].into())?;
                history.forget(session)?;
                keep(history.forgotten()?.into_iter().collect())?;
            }
            Target::Document(_) => {}
            Target::Folders(folders) => {
                let mut excluded = self.base.settings()?.excluded_folders().to_vec();
                excluded.extend(
                    folders.iter().filter(|folder| !excluded.contains(folder)).cloned().collect::<Vec<_>>(),
                );
                self.base.set(Setting::ExcludedFolders(excluded))?;
                terret_continuity::erase(self.base, self.host, &doomed.sessions, |folder| {
                    history.excludes(folder)
                })?;
                terret_graph::erase_excluded(self.base, self.host)?;
                history.apply_exclusions()?;
            }
        }
        Ok(toll)
    }

    /// Erases one record. The turns that it came from stay in history.
    pub fn erase_record(&self, history: &History, id: &str, on_wait: impl FnOnce()) -> Result<()> {
        let capture = Capture::open(self.base, self.host, self.registry, history)?;
        let exclusive = capture.exclusive(on_wait)?;
        // Its payload has left the outbox, but not the file's free space.
        capture.erase(&exclusive, &Doomed::default())?;
        drop(capture);
        Erasures { records: [id.to_owned()].into(), ..Erasures::default() }.keep_in(self.base)?;
        Hub::embedded(self.base)?.purge(id, self.host.now())?;
        Ok(terret_context::forget_given(self.base)?)
    }

    fn toll(&self, doomed: &Doomed) -> Result<Toll> {
        let records = Hub::embedded(self.base)?.count_doomed(doomed)?;
        Ok(Toll { sessions: doomed.sessions.len(), turns: doomed.turn_keys.len(), records })
    }
}

fn doomed(history: &History, target: &Target) -> Result<Doomed> {
    let (sessions, projects) = match target {
        Target::Session(session) => (vec![(**session).clone()], Vec::new()),
        Target::Document(doomed) => return Ok(doomed.clone()),
        Target::Folders(folders) => history.covered_by(folders)?,
    };
    let mut doomed = Doomed { projects, ..Doomed::default() };
    for session in sessions {
        doomed.turn_keys.extend(history.turn_heads(&session)?.into_iter().map(|turn| turn.key));
        doomed.sessions.push(session.session_ref);
    }
    Ok(doomed)
}

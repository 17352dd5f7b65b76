//! The one operation that erases a session, a document, a project or a record from every store. A new store joins it here.
//!
//! History goes last. Until then it still names what is doomed, so a run that was killed can be repeated.

mod erasures;

use std::path::PathBuf;

use terret_base::{Base, Setting};
use terret_capture::{Capture, Result};
use terret_core::{Host, Registry};
use terret_history::{History, Session};
use terret_hub::Doomed;
use terret_remote::Authority;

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
        Authority::open(self.base)?.erase(self.base, &doomed, self.host)?;
        forget_traces(self.base)?;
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
        Authority::open(self.base)?.purge(self.base, id, self.host)?;
        Ok(forget_traces(self.base)?)
    }

    fn toll(&self, doomed: &Doomed) -> Result<Toll> {
        let records = Authority::open(self.base)?.count_doomed(self.base, doomed)?;
        Ok(Toll { sessions: doomed.sessions.len(), turns: doomed.turn_keys.len(), records })
    }
}

/// Wipes what is left here of the records that a served hub has erased, or no longer shares.
pub fn follow_hub(base: &Base, authority: &Authority) -> terret_base::Result<()> {
    authority.wipe(|| forget_traces(base))
}

/// Wipes what other stores hold of records that have gone.
pub fn forget_traces(base: &Base) -> terret_base::Result<()> {
    terret_profile::prune_insights(base)?;
    terret_context::forget_given(base)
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

use std::path::{Path, PathBuf};

use terret_aliases::Dictionary;
use terret_core::Host;
use terret_history::Project;
use terret_hub::{HubError, Written};
use terret_model::hub::Addition;
use terret_model::{Kind, Origin, ProjectRef, Source, TurnSource};

use crate::{Memory, files};

const SOURCES: usize = 32;

/// Who writes a record.
#[derive(Debug, Clone, Copy)]
pub enum Author<'a> {
    /// The user, whose word needs no review.
    User,
    /// An agent, in this harness if that is known.
    Agent(Option<&'a str>),
}

/// A record that is written by hand.
#[derive(Debug, Clone)]
pub struct Note<'a> {
    /// The statement. Secrets in it are masked.
    pub statement: &'a str,
    /// What sort of statement it is.
    pub kind: Kind,
    /// Who writes it.
    pub author: Author<'a>,
    /// Its project.
    pub project: &'a Project,
    /// The top of the project's checkout, as a physical path. A served hub has none, and takes files by their names alone.
    pub checkout: Option<&'a Path>,
    /// The absolute paths of files in the checkout that support it.
    pub files: Vec<PathBuf>,
    /// The turns that support it.
    pub turns: Vec<TurnSource>,
    /// The id of the record that it replaces.
    pub supersedes: Option<String>,
    /// The id of a record that cannot hold together with it.
    pub disputes: Option<String>,
    /// A second note with the same one does nothing.
    pub request_id: Option<&'a str>,
}

/// Why a record was not added.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum AddError {
    #[error("cannot use `{}` as a source: {reason}", path.display())]
    Source { path: PathBuf, reason: String },
    #[error("a record can have at most {SOURCES} sources")]
    TooManySources,
    #[error(transparent)]
    Hub(#[from] HubError),
}

impl Memory {
    /// Stores a note: approved if it is the user's, and at most contextual if it is an agent's.
    pub fn add(&mut self, note: Note, host: &Host) -> Result<Written, AddError> {
        if note.files.len() + note.turns.len() > SOURCES {
            return Err(AddError::TooManySources);
        }
        let (by, harness) = match note.author {
            Author::User => (Origin::User, None),
            Author::Agent(harness) => (Origin::Agent, harness.map(str::to_owned)),
        };
        let mut new = Addition {
            id: None,
            project: note.project.reference.clone(),
            kind: note.kind,
            statement: terret_redact::mask(note.statement.trim()).into(),
            by,
            harness,
            at: Some(host.now()),
            sources: Vec::new(),
            supersedes: note.supersedes,
            disputes: note.disputes,
            request_id: note.request_id.map(Into::into),
        };
        let file = |path: PathBuf| match note.checkout.map_or_else(
            || files::unseen(&path),
            |checkout| files::source(&path, checkout, &note.project.folder, host),
        ) {
            Ok(file) => Ok(Source::File(file)),
            Err(reason) => Err(AddError::Source { path, reason }),
        };
        for source in
            note.files.into_iter().map(file).chain(note.turns.into_iter().map(|turn| Ok(Source::Turn(turn))))
        {
            let source = source?;
            if !new.sources.contains(&source) {
                new.sources.push(source);
            }
        }
        self.hide_names([&mut new.statement], &mut new.project).map_err(HubError::from)?;
        let written = self.authority.add(new, host)?;
        Ok(self.shown(written))
    }

    /// With aliases on, hides the names that capture has met in this project.
    pub fn hide_names<'t>(
        &mut self,
        texts: impl IntoIterator<Item = &'t mut String>,
        project: &mut ProjectRef,
    ) -> terret_base::Result<()> {
        if let Some(base) = &self.base
            && base.settings()?.uses_aliases()
        {
            let dictionary = Dictionary::open(base)?;
            let mut veil = dictionary.veil(Some(&project.id))?;
            texts.into_iter().for_each(|text| veil.hide(text));
            if !project.label.is_empty() {
                project.label = veil.hide_label(&project.label);
            }
            dictionary.keep(&veil, None)?;
            self.names = dictionary.names()?;
        }
        Ok(())
    }

    pub(crate) fn shown(&self, mut written: Written) -> Written {
        written.record = self.names.restore(written.record);
        written
    }
}

use std::io::Read as _;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use sha2::{Digest as _, Sha256};
use terret_aliases::Dictionary;
use terret_base::files::physical;
use terret_hub::HubError;
use terret_model::{Attribution, Confidence, FileSource, Kind, Origin, ProjectRef, Record, Source, Status};

use crate::Memory;

const SOURCE_FILES: usize = 32;
const SOURCE_BYTES: u64 = 64 << 20;

/// Who writes a record.
#[derive(Debug, Clone, Copy)]
pub enum Author<'a> {
    /// The user, whose word needs no review.
    User,
    /// An agent in this harness.
    Agent(&'a str),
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
    pub project: &'a ProjectRef,
    /// The top of the project's checkout, as a physical path.
    pub checkout: &'a Path,
    /// The absolute paths of files in the checkout that support it.
    pub files: &'a [PathBuf],
}

/// Why a record was not added.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum AddError {
    #[error("cannot use `{}` as a source: {reason}", path.display())]
    Source { path: PathBuf, reason: String },
    #[error("a record can have at most {SOURCE_FILES} source files")]
    TooManySources,
    #[error(transparent)]
    Hub(#[from] HubError),
}

impl Memory {
    /// Stores a note: approved if it is the user's, and contextual if it is an agent's.
    pub fn add(&mut self, note: &Note, now: Timestamp) -> Result<Record, AddError> {
        if note.files.len() > SOURCE_FILES {
            return Err(AddError::TooManySources);
        }
        let mut record =
            Record::new(note.kind, terret_redact::mask(note.statement.trim()).into(), Origin::User, now);
        match note.author {
            Author::User => (record.status, record.attribution) = (Status::Approved, Attribution::User),
            Author::Agent(harness) => {
                (record.origin, record.harness) = (Origin::Agent, Some(harness.to_owned()));
                (record.attribution, record.confidence) = (Attribution::Assistant, Confidence::Reported);
            }
        }
        record.occurred_at = Some(now);
        for path in note.files {
            let file = file_source(path, note.checkout)
                .map_err(|reason| AddError::Source { path: path.clone(), reason })?;
            record.sources.push(Source::File(file));
        }
        let mut project = note.project.clone();
        self.hide_names(&mut record.statement, &mut project).map_err(HubError::from)?;
        Ok(self.names.restore(self.hub.add(record, &project)?))
    }

    /// With aliases on, hides the names that capture has met in this project.
    pub(crate) fn hide_names(
        &mut self,
        statement: &mut String,
        project: &mut ProjectRef,
    ) -> terret_base::Result<()> {
        if self.base.settings()?.uses_aliases() {
            let dictionary = Dictionary::open(&self.base)?;
            let mut veil = dictionary.veil(Some(&project.id))?;
            veil.hide(statement);
            project.label = veil.hide_label(&project.label);
            dictionary.keep(&veil, None)?;
            self.names = dictionary.names()?;
        }
        Ok(())
    }
}

fn file_source(path: &Path, checkout: &Path) -> Result<FileSource, String> {
    let path = physical(path);
    let metadata = std::fs::metadata(&path).map_err(|cause| cause.to_string())?;
    let inside = path
        .strip_prefix(checkout)
        .map_err(|_| format!("it lies outside the project `{}`", checkout.display()))?;
    if !metadata.is_file() || metadata.len() > SOURCE_BYTES {
        return Err(format!("it is not a regular file of at most {} MiB", SOURCE_BYTES >> 20));
    }
    let mut content = Vec::new();
    std::fs::File::open(&path)
        .and_then(|file| file.take(SOURCE_BYTES).read_to_end(&mut content))
        .map_err(|cause| cause.to_string())?;
    let parts: Vec<_> = inside.iter().map(|part| part.to_string_lossy()).collect();
    Ok(FileSource { path: parts.join("/"), hash: hex::encode(Sha256::digest(content)) })
}

//! What a range is a part of. Sessions and documents differ in their packets, and in nothing after that.

use terret_history::Session;
use terret_model::Range;

use crate::documents::{DOCUMENTS, Document};
use crate::plan::Due;
use crate::preparation::Run;
use crate::{Capture, CaptureError, Grant, Packet, Result};

#[derive(Clone, Copy)]
pub(crate) enum Subject<'a> {
    Session(&'a Session),
    /// Each of its ranges is one chunk.
    Document(&'a Document),
}

impl<'a> Subject<'a> {
    /// The id of its grant.
    pub(crate) fn harness(self) -> &'a str {
        match self {
            Self::Session(session) => &session.harness,
            Self::Document(_) => DOCUMENTS,
        }
    }

    pub(crate) fn reference(self) -> &'a str {
        match self {
            Self::Session(session) => &session.session_ref,
            Self::Document(document) => &document.reference,
        }
    }

    pub(crate) fn title(self) -> &'a str {
        match self {
            Self::Session(session) => &session.title,
            Self::Document(document) => &document.file.name,
        }
    }

    pub(crate) fn range(self, due: &Due) -> Range {
        let (harness, session_ref) = (self.harness().to_owned(), self.reference().to_owned());
        Range { harness, session_ref, from_turn: due.from, to_turn: due.to }
    }

    /// Turns build on each other, so a range that fails stops the rest of its session. Chunks do not.
    pub(crate) fn is_sequential(self) -> bool {
        matches!(self, Self::Session(_))
    }
}

impl Capture<'_> {
    /// The grant under which it may be prepared now.
    pub(crate) fn permit_for(&self, subject: Subject) -> Result<Grant> {
        match subject {
            Subject::Session(session) => self.permit(session),
            Subject::Document(document) => {
                let grant = self.permit_documents()?;
                let is_covered = grant.folder.as_ref() == Some(&document.folder)
                    && !self.is_being_erased(&document.reference)?;
                if is_covered { Ok(grant) } else { Err(CaptureError::DocumentsNotGranted) }
            }
        }
    }

    pub(crate) fn packet_for(&self, run: &Run, subject: Subject, due: &Due) -> Result<Packet> {
        let grant = self.permit_for(subject)?;
        match subject {
            Subject::Session(session) => self.packet(&grant, session, (due.from, due.to), Some(&due.keys)),
            Subject::Document(document) => self.chunk_packet(&grant, document, due, &run.last_read),
        }
    }
}

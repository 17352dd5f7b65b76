//! What the folder holds. A file is read once for each stamp, and only its chunks' hashes are kept.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use terret_base::database::{Query as _, json_column};
use terret_core::digest;
use terret_documents::{Chunk, File, ReadError};

use crate::{Capture, CaptureError, Grant, Result, to_json};

/// Tells a chunk's key from a turn's.
const KEY_PREFIX: &str = "chunk-";

/// An entry of the folder.
pub(crate) struct Document {
    pub(crate) folder: PathBuf,
    pub(crate) file: File,
    /// It stands where a session's ref would.
    pub(crate) reference: String,
    /// Its chunks' keys, or why it cannot be read.
    pub(super) keys: Result<Vec<String>, String>,
    pub(super) is_forgotten: bool,
}

pub(super) fn reference(folder: &Path, name: &str) -> String {
    digest([folder.as_os_str().as_encoded_bytes(), name.as_bytes()])[..16].to_owned()
}

pub(super) fn key(chunk: &Chunk) -> String {
    format!("{KEY_PREFIX}{}", chunk.key)
}

impl Capture<'_> {
    /// Nothing is noted of a folder that is only being reviewed.
    pub(super) fn survey(&self, grant: &Grant) -> Result<Vec<Document>> {
        let (folder, project) =
            grant.folder.as_ref().zip(grant.sole_project()).ok_or(CaptureError::NoFolder)?;
        let unusable = |reason: String| CaptureError::Folder(reason);
        if terret_history::is_excluded(folder, self.base.settings()?.excluded_folders(), self.host) {
            return Err(unusable("it lies in a folder that history.exclude names".into()));
        }
        self.history.project(project).map_err(|_| unusable("its project no longer exists".into()))?;
        let files = terret_documents::list(folder).map_err(|error| unusable(error.to_string()))?;
        let is_granted = self.documents_grant()?.is_some_and(|own| own.granted_at == grant.granted_at);

        let rows = self.connection.all("SELECT ref, stamp, chunks, problem FROM documents", [], |row| {
            let keys = row.get::<_, Option<String>>(3)?.map_or(Ok(json_column::<Vec<String>>(row, 2)?), Err);
            Ok((row.get::<_, String>(0)?, (row.get::<_, String>(1)?, keys)))
        })?;
        let (mut known, mut documents) = (HashMap::<_, _>::from_iter(rows), Vec::new());
        for file in files {
            let reference = reference(folder, &file.name);
            let is_forgotten = self.is_forgotten(&reference)?;
            let keys = if is_forgotten || file.unsupported().is_some() {
                Ok(Vec::new())
            } else if let Some((_, keys)) = known.remove(&reference).filter(|(stamp, _)| *stamp == file.stamp)
            {
                keys
            } else {
                let read = file.chunks();
                // The next look may well succeed.
                let is_lasting = !matches!(read, Err(ReadError::Io(_)));
                let keys =
                    read.map(|chunks| chunks.iter().map(key).collect()).map_err(|error| error.to_string());
                if is_granted && is_lasting {
                    let chunks = to_json(keys.as_ref().unwrap_or(&Vec::new()))?;
                    let row = (&reference, project, &file.stamp, chunks, keys.as_ref().err());
                    self.connection.run("INSERT OR REPLACE INTO documents VALUES (?, ?, ?, ?, ?)", row)?;
                }
                keys
            };
            documents.push(Document { folder: folder.clone(), file, reference, keys, is_forgotten });
        }
        for gone in known.keys().filter(|_| is_granted) {
            self.connection.run("DELETE FROM documents WHERE ref = ?", [gone])?;
        }
        Ok(documents)
    }

    pub(super) fn is_forgotten(&self, reference: &str) -> Result<bool> {
        Ok(self.connection.value("SELECT count(*) FROM forgotten_documents WHERE ref = ?", [reference])?)
    }

    /// Looks at the granted folder again. One that is out of reach keeps what was known of it.
    pub(crate) fn look_at_documents(&self) -> Result<()> {
        match self.documents_grant()?.map(|grant| self.survey(&grant)) {
            Some(Err(error)) if !matches!(error, CaptureError::Folder(_)) => Err(error),
            _ => Ok(()),
        }
    }

    /// Whether no file held this chunk at the last look. `None` if the key is a turn's.
    pub(crate) fn is_chunk_gone(&self, key: &str) -> Result<Option<bool>> {
        let sql = "SELECT NOT EXISTS (SELECT 1 FROM documents, json_each(chunks) WHERE value = ?)";
        Ok(key.starts_with(KEY_PREFIX).then(|| self.connection.value(sql, [key])).transpose()?)
    }
}

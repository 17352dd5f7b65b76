//! Which files of a folder are documents.

use std::io::{self, Read as _};
use std::path::{Path, PathBuf};

use crate::{Chunk, PARSER_VERSION, ReadError, chunks, docx, passages, plain, rtf};

const FILE_BYTES: u64 = 20 << 20;

type Parser = fn(&[u8]) -> Result<String, ReadError>;

/// Something that lies directly in the folder.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct File {
    /// Its name.
    pub name: String,
    /// Changes when the file does, or the way in which it is read.
    pub stamp: String,
    path: PathBuf,
    /// Or why it is no document.
    parser: Result<Parser, &'static str>,
}

/// The folder's entries by name, without hidden files and Word's lock files.
pub fn list(folder: &Path) -> io::Result<Vec<File>> {
    let mut files = Vec::new();
    for entry in fs_err::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        let metadata = match entry.metadata() {
            _ if name.starts_with('.') || name.starts_with("~$") => continue,
            Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
            metadata => metadata?,
        };
        let parser = match metadata.file_type() {
            kind if kind.is_symlink() => Err("links are not followed"),
            kind if kind.is_dir() => Err("subfolders are not read"),
            kind if !kind.is_file() => Err("it is not an ordinary file"),
            _ if entry.file_name().to_str().is_none() => Err("its name is not Unicode"),
            _ => parser_for(&name.to_lowercase()),
        };
        files.push(File { name, stamp: stamp(&metadata), path: entry.path(), parser });
    }
    files.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(files)
}

fn parser_for(name: &str) -> Result<Parser, &'static str> {
    match name.rsplit_once('.') {
        Some(("readme", "md")) => Err("README.md is left for your notes on the folder"),
        Some((_, "txt" | "md")) => Ok(plain::text),
        Some((_, "rtf")) => Ok(rtf::text),
        Some((_, "docx")) => Ok(docx::text),
        _ => Err("only .txt, .md, .rtf and .docx are read"),
    }
}

fn stamp(metadata: &std::fs::Metadata) -> String {
    // A copy can bring its old modification time along.
    #[cfg(unix)]
    let changed = {
        use std::os::unix::fs::MetadataExt as _;
        (metadata.ctime(), metadata.ctime_nsec())
    };
    #[cfg(not(unix))]
    let changed = metadata.created().ok();
    let versions = (PARSER_VERSION, terret_redact::RULES_VERSION);
    terret_core::digest([format!("{:?}", (versions, metadata.len(), metadata.modified().ok(), changed))])
}

impl File {
    /// Why it is no document, if it is none.
    pub fn unsupported(&self) -> Option<&'static str> {
        self.parser.err()
    }

    /// Whether it is still as it was listed.
    pub fn is_unchanged(&self) -> bool {
        std::fs::symlink_metadata(&self.path).is_ok_and(|metadata| stamp(&metadata) == self.stamp)
    }

    /// Its text. Secrets are masked before it is cut, so that no cut can hide one from the rules.
    pub fn chunks(&self) -> Result<Vec<Chunk>, ReadError> {
        let Ok(parse) = self.parser else { return Ok(Vec::new()) };
        let metadata = std::fs::symlink_metadata(&self.path)?;
        if !metadata.is_file() {
            return Err(ReadError::Replaced);
        }
        let mut bytes = Vec::new();
        std::fs::File::open(&self.path)?.take(FILE_BYTES + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > FILE_BYTES {
            return Err(ReadError::TooLarge);
        }
        if bytes.is_empty() {
            return Ok(Vec::new());
        }
        let text = plain::tidy(&parse(&bytes)?);
        Ok(chunks::cut(passages::split(&terret_redact::mask(&text))))
    }
}

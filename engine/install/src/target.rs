//! Reads a file that may be edited, and refuses one that cannot be edited safely.

use std::io::ErrorKind;
use std::path::Path;

use crate::{InstallError, Result};

const SIZE_LIMIT: u64 = 256 << 20;

fn unfit<T>(shown: &Path, reason: impl Into<String>) -> Result<T> {
    Err(InstallError::Unfit { path: shown.to_owned(), reason: reason.into() })
}

/// The file's text, or `None` if it does not exist. One that cannot be read is never taken for empty.
pub(crate) fn read(file: &Path, shown: &Path) -> Result<Option<String>> {
    let metadata = match std::fs::metadata(file) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
        Err(cause) => return unfit(shown, cause.to_string()),
        Ok(metadata) => metadata,
    };
    if !metadata.is_file() {
        return unfit(shown, "it is not a regular file");
    } else if metadata.len() > SIZE_LIMIT {
        return unfit(shown, format!("it is larger than {} MiB", SIZE_LIMIT >> 20));
    }
    let bytes = std::fs::read(file).or_else(|cause| unfit(shown, cause.to_string()))?;
    if bytes.starts_with(&[0xFF, 0xFE]) || bytes.starts_with(&[0xFE, 0xFF]) {
        return unfit(shown, "it is saved as UTF-16; save it as UTF-8");
    }
    String::from_utf8(bytes).map(Some).or_else(|error| {
        let line = terret_core::edit::line_number(error.as_bytes(), error.utf8_error().valid_up_to());
        unfit(shown, format!("line {line} is not UTF-8; save the file as UTF-8"))
    })
}

/// Replacing a file would get round its being read-only, and would part it from its hard links.
pub(crate) fn check_replaceable(file: &Path, shown: &Path) -> Result<()> {
    let Ok(metadata) = std::fs::metadata(file) else { return Ok(()) };
    if metadata.permissions().readonly() {
        return unfit(shown, "it is read-only");
    }
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::nlink(&metadata) > 1 {
        return unfit(shown, "it has other hard links, which would keep the old text");
    }
    Ok(())
}

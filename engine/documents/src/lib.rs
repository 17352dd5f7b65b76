//! Reads the documents of one folder as masked chunks of text. It stores nothing, and its errors quote nothing.

mod chunks;
mod docx;
mod folder;
mod passages;
mod plain;
mod rtf;
mod writer;

pub use chunks::Chunk;
pub use folder::{File, list};
pub use passages::Passage;

/// Raise this with any change to how a file becomes chunks: every file is then read again.
const PARSER_VERSION: u32 = 1;

/// Why a file gives no text.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum ReadError {
    #[error("it is larger than 20 MiB")]
    TooLarge,
    #[error("it expands to more than 100 MiB")]
    ExpandsTooFar,
    #[error("it is not a Word document, or is damaged or locked with a password")]
    NotDocx,
    #[error("it is not RTF, or is cut short")]
    NotRtf,
    #[error("it is not text")]
    NotText,
    #[error("it is no longer an ordinary file")]
    Replaced,
    #[error("it cannot be read: {0}")]
    Io(#[from] std::io::Error),
}

//! Turns a sentence into a vector, with a BERT sentence encoder from a folder that the user names.
//!
//! The encoder is written out over `ndarray`: it is a hundred lines, where a general runtime would add
//! minutes to a build and megabytes to a program whose start is timed.

mod bert;
mod pieces;
mod weights;

use std::path::Path;

use self::bert::Bert;
use self::pieces::Vocabulary;

/// Why a folder holds no usable model.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum ModelError {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("`{file}` {fault}")]
    Unusable { file: &'static str, fault: String },
}

fn unusable(file: &'static str, fault: impl Into<String>) -> ModelError {
    ModelError::Unusable { file, fault: fault.into() }
}

/// The text of one of a model's small files.
fn read_small(folder: &Path, file: &'static str) -> Result<String, ModelError> {
    const BYTES: u64 = 16 << 20;
    let path = folder.join(file);
    if fs_err::metadata(&path)?.len() > BYTES {
        return Err(unusable(file, "is over 16 MiB"));
    }
    Ok(fs_err::read_to_string(path)?.trim_start_matches('\u{feff}').to_owned())
}

/// A loaded model.
pub struct Encoder {
    vocabulary: Vocabulary,
    bert: Bert,
}

impl Encoder {
    /// The model whose `config.json`, `vocab.txt` and `model.safetensors` are in this folder.
    pub fn open(folder: &Path) -> Result<Self, ModelError> {
        Ok(Self {
            bert: Bert::open(folder)?,
            vocabulary: Vocabulary::new(&read_small(folder, pieces::FILE)?)?,
        })
    }

    /// Bytes that tell this model from another, whose vectors must not be compared with its own.
    pub fn fingerprint(&self) -> Vec<u8> {
        self.bert.fingerprint()
    }

    /// A vector of length 1 for the start of a text.
    pub fn encode(&self, text: &str) -> Result<Vec<f32>, ModelError> {
        self.bert.encode(&self.vocabulary.pieces(text, self.bert.longest_input()))
    }
}

/// How alike two vectors of one model are: 1 for the same text, and about 0 for unrelated ones.
pub fn likeness(a: &[f32], b: &[f32]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>().into()
}

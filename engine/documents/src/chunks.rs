//! Groups passages into what one model call takes.

use terret_core::digest;

use crate::Passage;

const USUAL_BYTES: usize = 20 << 10;
const MOST_BYTES: usize = 32 << 10;

/// What a passage's number and speaker add to a packet.
const PASSAGE_OVERHEAD: usize = 40;

/// A stretch of a document.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Chunk {
    /// A hash of its text, which is the same in any file.
    pub key: String,
    /// Its passages.
    pub passages: Vec<Passage>,
}

/// A chunk ends at the passage with the lowest hash among those that may end it. So the cuts after an
/// edit tend to fall where they did before, and the chunks between them are not paid for again.
pub(crate) fn cut(mut passages: Vec<Passage>) -> Vec<Chunk> {
    let mut lengths = Vec::new();
    let mut rest = passages.as_slice();
    while !rest.is_empty() {
        let totals = rest.iter().scan(0, |total, passage| {
            *total += passage.text.len() + PASSAGE_OVERHEAD;
            Some(*total)
        });
        let fitting: Vec<usize> = totals.take_while(|&total| total <= MOST_BYTES).collect();
        let ends = (0..fitting.len()).filter(|&at| fitting.len() < rest.len() && fitting[at] >= USUAL_BYTES);
        let length = ends.min_by_key(|&at| digest([&rest[at].text])).map_or(rest.len(), |at| at + 1);
        lengths.push(length);
        rest = &rest[length..];
    }
    let mut passages = passages.drain(..);
    let chunk = |length: usize| {
        let passages: Vec<Passage> = passages.by_ref().take(length).collect();
        Chunk { key: digest(passages.iter().map(|passage| &passage.text)), passages }
    };
    lengths.into_iter().map(chunk).collect()
}

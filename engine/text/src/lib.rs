//! Words: how text becomes search terms, how matches become snippets, and how recalled text is fenced.
//!
//! The terms are terret's own, so that every database indexes the same ones.

mod analyzer;
mod dates;
pub mod fence;
mod line;
mod query;
mod snippet;
mod span;
mod syntax;
mod tokens;
mod typos;
mod word_map;

pub use analyzer::{Analyzer, Passage, passage_ranges};
pub use dates::Dates;
pub use line::{gist, shorten, single_spaced};
pub use query::{Phrase, Query, QueryTooLong, Term, idf};
pub use snippet::Snippet;
pub use span::DateError;
pub use tokens::tokens;
pub use word_map::WordMap;

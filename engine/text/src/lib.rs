//! Words: how text becomes search terms, how matches become snippets, and how recalled text is fenced.
//!
//! The terms are terret's own, so that every database indexes the same ones.

mod analyzer;
pub mod fence;
mod query;
mod snippet;

pub use analyzer::{Analyzer, Passage};
pub use query::{Query, QueryTooLong, idf};
pub use snippet::{Snippet, shorten};

//! Queries, dates and snippets take any text, and none can close the fence around what is recalled.
#![no_main]

use terret_text::{Dates, Query, fence};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let host = terret_core::Host::new("/nowhere").with_variable("TZ", "UTC");
    let _ = (Dates::span(text, &host), fence::strip(text));
    assert!(!fence::defuse(text).contains(fence::CLOSE));
    for query in [Query::parse(text, &host), Query::parse_question(text, &host), Query::parse_verbatim(text)]
        .iter()
        .flatten()
    {
        let snippet = query.snippet(text, 40);
        assert!(snippet.highlights.into_iter().all(|range| snippet.text.get(range).is_some()));
    }
});
